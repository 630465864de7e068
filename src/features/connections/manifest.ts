import * as z from 'zod';
import { inTreeTitle, onTreeRow, rowIs, rowIsNot } from '../../engine/commands/menus';
import { text, textOrNull } from '../../engine/commands/results';
import type { Manifest } from '../../engine/manifest';
import { connectionSettings } from '../../engine/settings';
import { connectionJsonSchema } from '../../model/connection/jsonSchema';

const onOwnBroker = (group: string) => onTreeRow(group, rowIs('broker'), rowIsNot('lab'));
const side = z.object({ status: text, message: text });

/** A setting's schema cannot refer to a file, so each holds a copy of its part of the connection file's. */
function personal(key: string, empty: object, description: string) {
  const part = connectionJsonSchema().properties?.[key] as object;
  return { [`queuescope.${key}`]: { ...part, scope: 'application', default: empty, description } };
}

export const manifest = {
  editorCommands: {
    addConnection: {
      title: 'Add Connection',
      description: 'Asks for a broker, tests it and saves it.',
      icon: 'add',
      menus: [inTreeTitle('navigation@0')],
    },
    testConnection: {
      title: 'Test Connection',
      description: 'Tries management and messaging on every node.',
      menus: [onTreeRow('7_connection@1', rowIs('broker'))],
      arguments: {},
      result: z.object({
        connection: text,
        ok: z.boolean(),
        nodes: z.array(z.object({ node: textOrNull, management: side, messaging: side })),
      }),
    },
    editConnection: {
      title: 'Edit Connection',
      description: 'Changes one field, or opens the entry.',
      menus: [onOwnBroker('7_connection@2')],
    },
    signIn: {
      title: 'Sign In',
      description: 'Asks for the login again, and tests it.',
      icon: 'sign-in',
      menus: [onTreeRow('inline@0', rowIs('broker'), rowIs('signed-out')), onOwnBroker('7_connection@3')],
    },
    forgetPassword: {
      title: 'Forget Password',
      description: 'Drops the saved passwords and passphrase.',
      menus: [onOwnBroker('7_connection@4')],
    },
    removeConnection: {
      title: 'Remove Connection',
      description: 'Removes the entry and its saved password.',
      menus: [onOwnBroker('9_remove@1')],
    },
    reloadConnections: {
      title: 'Reload Connections',
      description: 'Reads the connection files and settings again.',
      unlisted: true,
    },
  },
  settings: connectionSettings,
  // A getter, since only the build needs the JSON Schema.
  get contributes() {
    return {
      languages: [{ id: 'jsonc', filenames: ['queuescope.json'] }],
      jsonValidation: [{ fileMatch: '**/.vscode/queuescope.json', url: './media/schemas/connections.schema.json' }],
      configuration: {
        properties: {
          ...personal(
            'connections',
            [],
            'Your personal connections. One named like a shared connection overrides its user, URLs and TLS paths.',
          ),
          ...personal(
            'environments',
            {},
            'Your own policy for each environment. Where a workspace has one too, the stricter wins.',
          ),
          ...personal('masking', [], "What to hide in message content, on top of a workspace's rules."),
        },
      },
    };
  },
} satisfies Manifest;
