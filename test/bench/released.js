import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { root } from '../support/paths.js';

const firstRelease = '31bafd3';

/** The package of the first release, built once from this clone's history. */
export async function releasedPackage() {
  const folder = path.join(root, '.cache', `release-${firstRelease}`);
  const vsix = `${folder}.vsix`;
  if (existsSync(vsix)) return vsix;
  await mkdir(folder, { recursive: true });
  const run = (command, args, cwd) => execFileSync(command, args, { cwd, shell: process.platform === 'win32' });
  run('git', ['archive', '--output', path.join(folder, 'source.tar'), firstRelease], root);
  run('tar', ['-xf', 'source.tar'], folder);
  await rm(path.join(folder, 'source.tar'));
  run('npm', ['ci', '--no-audit', '--no-fund'], folder);
  run('npm', ['run', 'package'], folder);
  await rename(
    path.join(
      folder,
      (await readdir(folder)).find((name) => name.endsWith('.vsix')),
    ),
    vsix,
  );
  await rm(folder, { recursive: true });
  return vsix;
}
