import { onTreeRow, rowIs } from '../../engine/commands/menus';
import type { Manifest } from '../../engine/manifest';
import { exportMessages, search } from './commands';
import { pathCounts } from './pathCounts';
import { searchSettings } from './settings';

export const manifest = {
  commands: [search, exportMessages],
  editorCommands: {
    searchHere: {
      title: search.title,
      description: 'Opens the search form on a broker or a queue.',
      icon: 'search',
      palette: false,
      menus: [onTreeRow('1_look@7', rowIs('broker', 'node', 'queues', 'queue'), rowIs('searchable'))],
    },
  },
  start: [pathCounts],
  settings: searchSettings,
} satisfies Manifest;
