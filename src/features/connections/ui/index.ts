export { sharedConnectionCommands } from './commands';
