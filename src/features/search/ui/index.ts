export { askExportFile } from './exportCommand';
