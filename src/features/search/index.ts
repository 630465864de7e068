export { search } from './commands';
