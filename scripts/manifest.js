import { readFile, readdir, writeFile } from 'node:fs/promises';

const folder = new URL('../contributions/', import.meta.url);
const manifestFile = new URL('../package.json', import.meta.url);

function merge(into, from) {
  for (const [key, value] of Object.entries(from)) {
    if (Array.isArray(value)) into[key] = [...(into[key] ?? []), ...value];
    else if (typeof value === 'object' && value !== null) into[key] = merge(into[key] ?? {}, value);
    else into[key] = value;
  }
  return into;
}

/** Each feature declares its commands, menus and settings in contributions/; package.json gets their sum. */
export async function writeManifest() {
  const parts = {};
  for (const name of (await readdir(folder)).sort()) {
    merge(parts, JSON.parse(await readFile(new URL(name, folder), 'utf8')));
  }
  const before = await readFile(manifestFile, 'utf8');
  const after = JSON.stringify({ ...JSON.parse(before), ...parts }, null, 2) + '\n';
  if (after !== before) await writeFile(manifestFile, after);
}
