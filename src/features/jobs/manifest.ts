import type { Manifest } from '../../engine/manifest';
import { writeCommands } from './commands';

export const manifest: Manifest = {
  commands: ({ writes }) => writeCommands(writes),
};
