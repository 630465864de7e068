import type { Manifest } from '../../engine/manifest';
import { watchCommands } from './commands';
import { watchService } from './watches';

export const manifest: Manifest = {
  commands: (engine) => watchCommands(engine.get(watchService), engine.reads),
  start: [watchService],
};
