import type { Manifest } from '../../engine/manifest';
import { openTailMessage, readTail, startTail, stopTail } from './commands';
import { tailService } from './tails';

export const manifest = {
  commands: [startTail, readTail, openTailMessage, stopTail],
  start: [tailService],
} satisfies Manifest;
