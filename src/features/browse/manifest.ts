import { hasConnections, inTreeTitle, onTreeRow, rowIs, rowIsNot } from '../../engine/commands/menus';
import type { Manifest } from '../../engine/manifest';
import {
  browse,
  count,
  listAddresses,
  listConsumers,
  listDiverts,
  listGroups,
  listInFlight,
  listQueues,
  listScheduled,
  openMessage,
} from './commands';

/** One of a pair of toggle commands, shown while the other's state applies. */
const toggle = (group: string, when: string) => ({ palette: when, menus: [inTreeTitle(group, when)] });
const isBroker = rowIs('broker', 'node');

export const manifest = {
  commands: [
    listQueues,
    listAddresses,
    listDiverts,
    listConsumers,
    browse,
    openMessage,
    listScheduled,
    listInFlight,
    listGroups,
    count,
  ],
  editorCommands: {
    goToQueue: {
      title: 'Go to Queue…',
      description: 'Opens a queue of any connection.',
      icon: 'go-to-search',
      menus: [inTreeTitle('1_go@1')],
    },
    refresh: {
      title: 'Refresh',
      description: 'Reads one connection again, or all.',
      icon: 'refresh',
      menus: [inTreeTitle('navigation@3', hasConnections), onTreeRow('1_look@2', isBroker)],
    },
    filter: {
      title: 'Filter Brokers View…',
      description: 'Shows only the names that hold some words.',
      icon: 'filter',
      menus: [inTreeTitle('navigation@2', hasConnections, '!queuescope.filtered')],
    },
    clearFilter: {
      title: 'Clear Filter',
      description: 'Shows every name again.',
      icon: 'filter-filled',
      ...toggle('navigation@2', 'queuescope.filtered'),
    },
    sortByName: {
      title: 'Sort by Name',
      description: 'Sorts the tree by name.',
      ...toggle('2_view@1', 'config.queuescope.sortBy == depth'),
    },
    sortByDepth: {
      title: 'Sort by Depth',
      description: 'Puts the deepest queues first.',
      ...toggle('2_view@1', 'config.queuescope.sortBy != depth'),
    },
    foldNames: {
      title: 'Fold Dotted Names into Folders',
      description: 'Groups the tree by the parts of dotted names.',
      ...toggle('2_view@1', '!config.queuescope.foldNames'),
    },
    unfoldNames: {
      title: 'Show Names Without Folders',
      description: 'Lists whole names in the tree.',
      ...toggle('2_view@1', 'config.queuescope.foldNames'),
    },
    showInternal: {
      title: 'Show Internal Objects',
      description: 'Shows what a broker keeps for itself.',
      ...toggle('2_view@2', '!config.queuescope.showInternal'),
    },
    hideInternal: {
      title: 'Hide Internal Objects',
      description: 'Hides what a broker keeps for itself.',
      ...toggle('2_view@2', 'config.queuescope.showInternal'),
    },
    startAutoRefresh: {
      title: 'Turn Auto-Refresh On',
      description: 'Refreshes what is visible.',
      ...toggle('2_view@3', '!config.queuescope.autoRefresh'),
    },
    stopAutoRefresh: {
      title: 'Turn Auto-Refresh Off',
      description: 'Refreshes only when asked.',
      ...toggle('2_view@3', 'config.queuescope.autoRefresh'),
    },
    addFavourite: {
      title: 'Add to Favourites',
      description: 'Makes a queue a favourite.',
      icon: 'star-empty',
      menus: [onTreeRow('2_keep@1', rowIs('queue'), rowIsNot('favourite'))],
    },
    removeFavourite: {
      title: 'Remove from Favourites',
      description: 'Takes a queue out of the favourites.',
      icon: 'star-full',
      menus: [onTreeRow('2_keep@1', rowIs('queue'), rowIs('favourite'))],
    },
    openBroker: {
      title: 'Open Broker Overview',
      description: "Opens a broker's page.",
      icon: 'dashboard',
      menus: [onTreeRow('inline@1', isBroker), onTreeRow('1_look@1', isBroker)],
    },
    openQueue: { title: 'Open Queue…', description: "Opens a queue's page." },
    openAddress: { title: 'Open Address…', description: "Opens an address's page." },
    showRoute: {
      title: 'Show Route Map',
      description: "Shows where an address's messages go.",
      menus: [onTreeRow('1_look@2', rowIs('address'))],
    },
    openPage: { title: 'Open Page', description: 'Opens the page that a route names.', palette: false },
    openBody: { title: 'Open Message Body…', description: 'Opens a body in an editor tab.' },
    compareMessages: { title: 'Compare Two Messages…', description: 'Opens two messages in the diff editor.' },
    allowBodies: { title: 'Allow Whole Bodies Again…', description: 'Lifts a stop on reading whole bodies.' },
  },
  contributes: {
    views: { queuescope: [{ id: 'queuescope.brokers', name: 'Brokers', icon: 'media/activity.svg' }] },
    viewsWelcome: [
      {
        view: 'queuescope.brokers',
        when: 'queuescope.connections == none',
        contents: [
          'Connect to a broker to see its queues and read its messages.',
          '[Add Connection](command:queuescope.addConnection)',
          'No broker at hand? The lab is a real one on this machine, with messages to look at. It needs Java and Maven.',
          '[Start Lab](command:queuescope.startLab)',
        ].join('\n'),
      },
      {
        view: 'queuescope.brokers',
        when: 'queuescope.connections == none && !isWorkspaceTrusted',
        contents:
          'This workspace is not trusted, so its connection file is not read.\n[Manage Workspace Trust](command:workbench.trust.manage)',
      },
    ],
  },
} satisfies Manifest;
