import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createHash } from 'node:crypto';
import os from 'node:os';
import path from 'node:path';
import { rename } from '../../base/patientFiles';
import { QueuescopeError } from '../../base/errors';
import { findMaven, runProgram } from './programs';

export type ReportProgress = (message: string) => void;

/** One folder for each user, outside any checkout. */
export function cacheFolder(): string {
  const { QUEUESCOPE_CACHE, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (QUEUESCOPE_CACHE) return path.resolve(QUEUESCOPE_CACHE);
  const usual = path.join(os.homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return path.join(XDG_CACHE_HOME || LOCALAPPDATA || usual, 'queuescope');
}

/**
 * A cache folder that `fill` makes on first use, and again when `recipe` changes.
 * It appears whole or not at all, so that a cancelled download or a second process does no harm.
 */
export async function cached(name: string, recipe: string, fill: (folder: string) => Promise<void>): Promise<string> {
  const folder = path.join(cacheFolder(), `${name}-${createHash('sha256').update(recipe).digest('hex').slice(0, 8)}`);
  if (existsSync(folder)) return folder;
  await mkdir(cacheFolder(), { recursive: true });
  const partial = await mkdtemp(`${folder}.partial-`);
  try {
    await fill(partial);
    await rename(partial, folder).catch((error: unknown) => {
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(partial, { recursive: true, force: true, maxRetries: 5 });
  }
  return folder;
}

/** `group:artifact:version[:type:classifier]`. One with a classifier is self-contained, and comes alone. */
function dependency(coordinates: string): string {
  const parts = coordinates.split(':');
  const tags = ['groupId', 'artifactId', 'version', 'type', 'classifier'].slice(0, parts.length);
  const alone = '<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>';
  const fields = tags.map((tag, index) => `<${tag}>${parts[index]}</${tag}>`).join('');
  return `<dependency>${fields}${parts.length > 3 ? alone : ''}</dependency>`;
}

/** The folder that holds these artifacts and all that they need. Maven follows the user's own mirror and proxy. */
export async function download(
  name: string,
  artifacts: string[],
  signal: AbortSignal,
  progress: ReportProgress = () => undefined,
): Promise<string> {
  const pom = `<project><modelVersion>4.0.0</modelVersion>
<groupId>queuescope</groupId><artifactId>lab</artifactId><version>1</version><packaging>pom</packaging>
<dependencies>${artifacts.map(dependency).join('\n')}</dependencies></project>`;
  const folder = await cached(name, pom, async (cwd) => {
    const maven = findMaven();
    progress(`Downloading ${name}, which happens once`);
    await writeFile(path.join(cwd, 'pom.xml'), pom);
    const goal = ['-B', 'dependency:copy-dependencies', '-DincludeScope=runtime', '-DoutputDirectory=lib'];
    const { ok, output } = await runProgram(maven, goal, {
      cwd,
      signal,
      timeoutMs: 20 * 60_000,
      onLine: (line) => {
        const file = /Downloading from .*\/([\w.-]+\.(?:jar|pom|gz))\s*$/.exec(line)?.[1];
        if (file) progress(`Downloading ${file}`);
      },
    });
    if (ok) return;
    const reason = /\[ERROR\] (.+)/.exec(output)?.[1] ?? output.trim().slice(-300);
    throw new QueuescopeError(
      'unreachable',
      `Maven could not download ${name}: ${reason.slice(0, 500)}`,
      "Check the network, and the mirror or proxy in Maven's settings.xml.",
    );
  });
  return path.join(folder, 'lib');
}
