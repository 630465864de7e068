import * as z from 'zod';
import { inView, onTreeRow, rowIs } from '../../engine/commands/menus';
import { listOfRows, text } from '../../engine/commands/results';
import type { Manifest } from '../../engine/manifest';

const hasFound = 'queuescope.connections == none && queuescope.found == some';
const subject = {
  queue: text.optional().describe('The queue.'),
  address: text.optional().describe('In place of `queue`: the address.'),
};

export const manifest = {
  editorCommands: {
    chooseLensConnection: {
      title: 'Choose Connection for Lenses…',
      description: 'Sets the connection that lenses show.',
      arguments: {},
    },
    refreshLenses: { title: 'Refresh Lenses', description: "Reads the lenses' connection again.", unlisted: true },
    connectToFound: {
      title: 'Connect to a Broker Found in This Workspace…',
      description: "Adds a broker that the workspace's files name.",
      icon: 'plug',
      menus: [inView('found', 'view/item/context')('inline', 'viewItem == found')],
    },
    findUsages: {
      title: 'Find Usages',
      description: 'Lists the code that `listens`, `sends`, `names` or `declares`.',
      icon: 'references',
      menus: [onTreeRow('1_look@8', rowIs('queue', 'address'))],
      arguments: subject,
      result: listOfRows(z.object({ file: text, line: z.number(), role: text })),
    },
    copyLink: {
      title: 'Copy Link',
      description: 'Copies a link to a broker, queue or address.',
      icon: 'link',
      menus: [onTreeRow('2_keep@8', rowIs('broker', 'node', 'queue', 'address'))],
      arguments: subject,
      result: z.object({ link: text }),
    },
    openLink: {
      title: 'Open Link…',
      description: 'Opens such a link.',
      arguments: { link: text.describe('A link from `copyLink`.') },
    },
  },
  settings: {
    lenses: z.boolean().default(true).meta({
      scope: 'language-overridable',
      description: 'Show the live state of a queue above the code that names it, and on hover.',
    }),
  },
  contributes: {
    views: {
      queuescope: [
        { id: 'queuescope.found', name: 'Found in This Workspace', icon: 'media/activity.svg', when: hasFound },
      ],
    },
    viewsWelcome: [
      {
        view: 'queuescope.brokers',
        when: hasFound,
        contents:
          "This workspace's files name a broker. Nothing is dialled until you connect.\n[Connect](command:queuescope.connectToFound?%5B%7B%22seen%22%3Atrue%7D%5D)",
      },
    ],
  },
} satisfies Manifest;
