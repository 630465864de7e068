export { openTailMessage, readTail, startTail, stopTail } from './commands';
export { tailService } from './tails';
