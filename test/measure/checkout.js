import { readdir, readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { ConnectionRegistry } from '../../src/engine/connections/registry.ts';
import { Discovery } from '../../src/features/code/discovery/discovery.ts';
import { isGenerated } from '../../src/base/paths.ts';
import { kindOf, largestFileBytes } from '../../src/features/code/discovery/fileKinds.ts';
import { languageOf } from '../../src/features/code/usages/usage.ts';
import { memoryFiles } from '../support/memoryFiles.js';

/** The places and brokers that the product finds in a folder, of which it reads what the editor would. */
export async function findIn(folder) {
  const files = {};
  for (const name of (await readdir(folder, { recursive: true })).sort()) {
    const file = name.replaceAll(path.sep, '/');
    if (isGenerated(file) || /(^|\/)(\.git|\.gradle|venv|site-packages)\//.test(file)) continue;
    const facts = (languageOf(file) ?? kindOf(file)) && (await stat(path.join(folder, name)));
    if (facts?.isFile() && facts.size <= largestFileBytes) files[file] = await readFile(path.join(folder, name));
  }
  const { finder, configs, sources, workspace, log } = memoryFiles(files);
  const { usages } = await finder.everywhere(null, () => undefined, new AbortController().signal);
  const places = usages.map(({ file, line, name }) => `${workspace.label(file)}:${line + 1} ${name}`);
  const brokers = await new Discovery(configs, workspace, new ConnectionRegistry(), log, sources).offers();
  return { places: [...new Set(places)], brokers };
}
