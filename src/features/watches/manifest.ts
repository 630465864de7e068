import type { Manifest } from '../../engine/manifest';
import { listWatches, unwatch, watch } from './commands';
import { watchService } from './watches';

export const manifest = {
  commands: [watch, listWatches, unwatch],
  editorCommands: { showAlerts: { title: 'Show Raised Watches', description: 'Lists the alerts that are raised.' } },
  start: [watchService],
} satisfies Manifest;
