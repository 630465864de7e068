import { readFile, readdir, writeFile } from 'node:fs/promises';
import path from 'node:path';

/** Writes the licence of every package that these builds drew on. Each needs its metafile. */
export async function writeNotices(folder, builds) {
  const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const packages = inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const notices = ['Queuescope bundles code from the packages below, each under its own licence.'];
  for (const place of new Set(packages.sort())) {
    const { name, version, license } = JSON.parse(await readFile(path.join(place, 'package.json'), 'utf8'));
    const files = (await readdir(place)).filter((file) => /^(licen[sc]e|notice)/i.test(file));
    const texts = await Promise.all(files.map((file) => readFile(path.join(place, file), 'utf8')));
    notices.push([`${name} ${version} (${license})`, ...texts.map((text) => text.trim())].join('\n\n'));
  }
  await writeFile(path.join(folder, 'THIRD-PARTY-NOTICES.txt'), `${notices.join(`\n\n${'-'.repeat(80)}\n`)}\n`);
}
