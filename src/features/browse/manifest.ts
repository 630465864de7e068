import type { Manifest } from '../../engine/manifest';
import { readCommands } from './commands';

export const manifest: Manifest = {
  commands: ({ reads, audit }) => readCommands(reads, audit),
};
