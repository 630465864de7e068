import * as z from 'zod';
import { onTreeRow, rowIs, rowIsNot } from '../engine/commands/menus';
import type { Manifest } from '../engine/manifest';

/** A theme's own colours will not do: in the default light theme, a warning is green. */
const colour = (name: string, what: string, light: string, dark: string) => ({
  id: `queuescope.${name}Foreground`,
  description: `The text and icons that mark ${what} in Queuescope's tree and pages.`,
  defaults: { light, dark, highContrast: dark, highContrastLight: light },
});

/** What the editor shell itself declares. */
export const manifest = {
  editorCommands: {
    openRow: { title: 'Open', description: 'Opens the selected row of the tree.', unlisted: true },
    showRunning: {
      title: 'Show What Is Running',
      description: 'Shows a job, tail or search that runs while its page is out of sight.',
    },
    explainRestrictions: {
      title: 'Why Are Changes Not Allowed?',
      description: 'Names the policy or access rule that keeps writes out of a menu.',
      palette: false,
      menus: [onTreeRow('4_write@20', rowIs('restricted'), rowIsNot('group'))],
    },
  },
  settings: {
    timeZone: z
      .enum(['local', 'utc'])
      .default('local')
      .meta({
        description: 'The zone in which times are shown and typed.',
        enumDescriptions: ['The zone of the machine that shows the editor.', 'Coordinated Universal Time.'],
      }),
    autoRefresh: z
      .boolean()
      .default(true)
      .describe('Refresh the tree and pages while they are visible. Watches run either way.'),
    showInternal: z.boolean().default(false).describe('Show the addresses and queues that a broker keeps for itself.'),
    foldNames: z
      .boolean()
      .default(false)
      .describe('Fold dotted names, such as orders.eu.new, into folders in the tree.'),
    sortBy: z.enum(['name', 'depth']).default('name').describe('The order of queues and addresses in the tree.'),
  },
  contributes: {
    configuration: { title: 'Queuescope' },
    colors: [
      colour('error', 'a failure', '#B3201B', '#FF8F85'),
      colour('warning', 'a warning', '#9A4F00', '#F0B04A'),
      colour('success', 'a success', '#1A6E32', '#7BCB8A'),
    ],
    viewsContainers: { activitybar: [{ id: 'queuescope', title: 'Queuescope', icon: 'media/activity.svg' }] },
    submenus: [{ id: 'queuescope.messages', label: 'Messages' }],
    menus: {
      'view/item/context': [
        { submenu: 'queuescope.messages', group: '3_send@2', when: `view == queuescope.brokers && ${rowIs('queue')}` },
      ],
    },
  },
} satisfies Manifest;
