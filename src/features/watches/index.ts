export { watch } from './commands';
export { watchService, type Alert } from './watches';
