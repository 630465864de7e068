export { sharedConnectionCommands } from './commands';
export { SharedStore } from './stores';
