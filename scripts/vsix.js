import { readFile, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { build, root } from './steps.js';

const sizeLimit = 3_000_000;
const readJson = async (...parts) => JSON.parse(await readFile(path.join(root, ...parts), 'utf8'));

/** Makes a production build, packs it into `folder`, and returns the file's path. */
export async function packageExtension(folder) {
  await rm(path.join(root, 'dist'), { recursive: true, force: true });
  await build('--production');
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
