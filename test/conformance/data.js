import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** The vendors' files. Their licences keep them out of this project, so a variable names their folder. */

const given = process.env.QUEUESCOPE_SPEC_DATA;
const folder = resolve(given ?? '');
if (!given || !['solace/spec', 'solace/replies', 'ftl'].every((part) => existsSync(join(folder, part)))) {
  const problem = given ? `${folder} does not have` : 'QUEUESCOPE_SPEC_DATA is not set. It must name a folder with';
  throw new Error(`${problem} solace/spec, solace/replies and ftl. See CONTRIBUTING.md.`);
}

export const textOf = (path) => readFileSync(join(folder, path), 'utf8');
export const jsonFilesIn = (path) =>
  readdirSync(join(folder, path))
    .filter((name) => name.endsWith('.json'))
    .sort();
