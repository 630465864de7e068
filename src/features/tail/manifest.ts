import type { Manifest } from '../../engine/manifest';
import { tailCommands } from './commands';
import { tailService } from './tails';

export const manifest: Manifest = {
  commands: tailCommands,
  start: [tailService],
};
