import { readdir } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { isGenerated } from '../../base/paths';
import { formatCount } from '../../base/text';
import { groupsOf } from '../../base/yielding';
import type { SchemaProblem } from '../../model/body/schema';

export const schemaLimits = { folders: 50_000, files: 2000, fileBytes: 1024 * 1024, bytes: 16 * 1024 * 1024 };

export const isSchemaFile = (name: string): boolean => /\.(proto|avsc)$/i.test(name);

export interface Listing {
  files: string[];
  /** How many were looked in. */
  folders: number;
  problems: SchemaProblem[];
}

/** Level by level, so that a limit leaves out the deepest. It skips what is hidden, fetched or built, and follows no link to a folder. */
export async function listSchemaFiles(roots: readonly string[]): Promise<Listing> {
  const listing: Listing = { files: [], folders: 0, problems: [] };
  for (const root of roots) {
    for (let level = [root]; level.length > 0;) {
      const next: string[] = [];
      for (const folders of groupsOf(level, 32)) {
        if ((listing.folders += folders.length) > schemaLimits.folders || listing.files.length > schemaLimits.files)
          break;
        await Promise.all(
          folders.map(async (folder) => {
            for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
              if (/^(\.|(node_modules|venv|site-packages)$)/.test(entry.name)) continue;
              const path = join(folder, entry.name);
              if (entry.isDirectory()) {
                if (!isGenerated(`${relative(root, path).replaceAll(sep, '/')}/`)) next.push(path);
              } else if (isSchemaFile(entry.name)) listing.files.push(path);
            }
          }),
        );
      }
      level = next.sort();
    }
  }
  const passed = (['folders', 'files'] as const).find(
    (key) => (key === 'files' ? listing.files.length : listing.folders) > schemaLimits[key],
  );
  if (passed) {
    const message = `The search for schemas stopped at ${formatCount(schemaLimits[passed])} ${passed}, so some types may be missing.`;
    listing.problems.push({ file: roots[0] ?? '', line: 1, message });
  }
  return { ...listing, files: [...new Set(listing.files)].slice(0, schemaLimits.files).sort() };
}
