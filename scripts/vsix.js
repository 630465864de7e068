import { readFile, readdir, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { build, root } from './steps.js';

const sizeLimit = 3_000_000;
const readJson = async (...parts) => JSON.parse(await readFile(path.join(root, ...parts), 'utf8'));

/** The licence of every package that the bundles may draw on. */
async function thirdPartyNotices() {
  const notices = ['Queuescope bundles code from the packages below, each under its own licence.'];
  for (const [folder, { dev, devOptional, optional }] of Object.entries(
    (await readJson('package-lock.json')).packages,
  )) {
    if (!folder || dev || devOptional || optional || folder.includes('@types/')) continue;
    const { name, version, license } = await readJson(folder, 'package.json');
    const files = (await readdir(path.join(root, folder))).filter((file) => /^(licen[sc]e|notice)/i.test(file));
    const texts = await Promise.all(files.map((file) => readFile(path.join(root, folder, file), 'utf8')));
    notices.push([`${name} ${version} (${license})`, ...texts.map((text) => text.trim())].join('\n\n'));
  }
  return `${notices.join(`\n\n${'-'.repeat(80)}\n`)}\n`;
}

/** Makes a production build, packs it into `folder`, and returns the file's path. */
export async function packageExtension(folder) {
  await rm(path.join(root, 'dist'), { recursive: true, force: true });
  await build('--production');
  await writeFile(path.join(root, 'dist/THIRD-PARTY-NOTICES.txt'), await thirdPartyNotices());
  const { name, version } = await readJson('package.json');
  const packagePath = path.join(folder, `${name}-${version}.vsix`);
  const { createVSIX } = await import('@vscode/vsce');
  await createVSIX({
    cwd: root,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
  const { size } = await stat(packagePath);
  if (size >= sizeLimit) throw new Error(`${packagePath} has ${size} bytes, and must stay under ${sizeLimit}.`);
  return packagePath;
}
