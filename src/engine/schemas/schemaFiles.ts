import { findFiles } from '../../base/findFiles';
import { formatCount } from '../../base/text';
import type { SchemaProblem } from '../../model/body/schema';

export const schemaLimits = { folders: 50_000, files: 2000, fileBytes: 1024 * 1024, bytes: 16 * 1024 * 1024 };

export const isSchemaFile = (name: string): boolean => /\.(proto|avsc)$/i.test(name);

export interface Listing {
  files: string[];
  /** How many were looked in. */
  folders: number;
  problems: SchemaProblem[];
}

export async function listSchemaFiles(roots: readonly string[]): Promise<Listing> {
  const listing: Listing = { ...(await findFiles(roots, isSchemaFile, schemaLimits)), problems: [] };
  const passed = (['folders', 'files'] as const).find(
    (key) => (key === 'files' ? listing.files.length : listing.folders) > schemaLimits[key],
  );
  if (passed) {
    const message = `The search for schemas stopped at ${formatCount(schemaLimits[passed])} ${passed}, so some types may be missing.`;
    listing.problems.push({ file: roots[0] ?? '', line: 1, message });
  }
  return { ...listing, files: [...new Set(listing.files)].slice(0, schemaLimits.files).sort() };
}
