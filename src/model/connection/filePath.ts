export const connectionFilePath = '.vscode/queuescope.json';

/**
 * Windows spells one folder `C:\work`, `c:\work` and `c:/work`. Ids and the keys of saved passwords are made from its
 * path, and those that are stored have the editor's spelling: a small drive letter, and backslashes.
 */
export function folderSpelling(path: string): string {
  return /^[a-z]:[\\/]/i.test(path) ? path.charAt(0).toLowerCase() + path.slice(1).replaceAll('/', '\\') : path;
}
