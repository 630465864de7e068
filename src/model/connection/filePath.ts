export const connectionFilePath = '.vscode/queuescope.json';
