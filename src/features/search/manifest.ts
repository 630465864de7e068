import type { Manifest } from '../../engine/manifest';
import { searchCommands } from './commands';
import { searchService } from './service';

export const manifest: Manifest = {
  commands: (engine) => searchCommands(engine.get(searchService).searches, engine.get(searchService).exports),
};
