export { runTool } from './runTool';
export { tools } from './tools';
