export { openTailMessage, readTail, startTail, stopTail } from './commands';
