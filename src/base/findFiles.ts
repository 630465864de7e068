import { readdir } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { isGenerated } from './paths';
import { groupsOf } from './yielding';

/**
 * Level by level, so that a limit leaves out the deepest. It skips what is hidden, fetched or built, and follows no link
 * to a folder. `folders` is how many were looked in, and either figure is past its limit where that stopped the search.
 */
export async function findFiles(
  roots: readonly string[],
  isWanted: (name: string) => boolean,
  most: { folders: number; files: number },
): Promise<{ files: string[]; folders: number }> {
  const found = { files: [] as string[], folders: 0 };
  for (const root of roots) {
    for (let level = [root]; level.length > 0;) {
      const next: string[] = [];
      for (const folders of groupsOf(level, 32)) {
        if ((found.folders += folders.length) > most.folders || found.files.length > most.files) break;
        await Promise.all(
          folders.map(async (folder) => {
            for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
              if (/^(\.|(node_modules|venv|site-packages)$)/.test(entry.name)) continue;
              const path = join(folder, entry.name);
              if (entry.isDirectory()) {
                if (!isGenerated(`${relative(root, path).replaceAll(sep, '/')}/`)) next.push(path);
              } else if (isWanted(entry.name)) found.files.push(path);
            }
          }),
        );
      }
      level = next.sort();
    }
  }
  return found;
}
