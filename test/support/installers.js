/** Installs a browser or an editor, once for each user. Each gives the program's path, or throws its cause in one line. */
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { cacheFolder } from '../../src/features/lab/downloads.ts';
import { findProgram, runProgram } from '../../src/features/lab/programs.ts';
import { never } from './javaClasses.js';

/** The UI tests know this workbench's markup. */
const vscodeVersion = '1.114.0';
/** How long a download may be silent. A network that drops packets would otherwise hold up the next way for minutes. */
const silenceMs = 10_000;

async function run(program, args) {
  const { ok, output } = await runProgram(program, args, { signal: never, timeoutMs: 20 * 60_000 });
  if (ok) return;
  const lines = stripVTControlCharacters(output)
    .trim()
    .split(/\s*\n\s*/);
  const cause = lines.find((line) => /^E:|\berror\b|^critical/i.test(line)) ?? lines.at(-1);
  throw new Error(cause.slice(0, 300) || `${path.basename(program)} failed`);
}

/** A download may lack the system's libraries, and Ubuntu's package is only a pointer to a snap. */
async function startable(browser) {
  // On Windows this would open a window.
  if (process.platform !== 'win32') await run(browser, ['--version']);
  return browser;
}

export async function playwrightChromium() {
  const browser = (await import('playwright-core')).chromium.executablePath();
  if (!existsSync(browser)) {
    console.log("Downloading Playwright's Chromium, which happens once.");
    process.env.PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT ??= String(silenceMs);
    // Otherwise it removes the browsers that it takes other projects to have finished with.
    process.env.PLAYWRIGHT_SKIP_BROWSER_GC ??= '1';
    const manifest = createRequire(import.meta.url).resolve('playwright-core/package.json');
    await run(process.execPath, [path.join(path.dirname(manifest), 'cli.js'), 'install', '--no-shell', 'chromium']);
  }
  return startable(browser);
}

export async function aptChromium() {
  const apt = findProgram('apt-get');
  if (!apt) throw new Error('there is no apt-get');
  const asRoot = process.getuid() === 0 ? [] : ['sudo', '--non-interactive'];
  const [program, ...words] = [...asRoot, 'env', 'DEBIAN_FRONTEND=noninteractive', apt, '-qq'];
  console.log('Installing Chromium with apt-get, which happens once.');
  // One broken source fails the update, while the others may still serve the package.
  await run(program, [...words, 'update']).catch(() => undefined);
  const flags = ['-y', '--no-upgrade', '--no-install-recommends', '-o', 'DPkg::Lock::Timeout=120'];
  await run(program, [...words, 'install', ...flags, 'chromium', 'fonts-dejavu-core']);
  return startable(findProgram('chromium', ['/usr/bin']) ?? 'chromium-browser');
}

/** Microsoft's name for the server that comes with the web workbench. */
export function serverBuild({ platform, arch } = process) {
  return platform === 'darwin' && arch === 'x64' ? 'server-darwin-web' : `server-${platform}-${arch}-web`;
}

export async function vscodeServer() {
  const { downloadAndUnzipVSCode, ProgressReportStage } = await import('@vscode/test-electron');
  const cachePath = path.join(cacheFolder(), 'vscode');
  await mkdir(cachePath, { recursive: true });
  let cause;
  const reporter = {
    error: (error) => (cause = error),
    report({ stage }) {
      if (stage !== ProgressReportStage.ResolvingCDNLocation) return;
      console.log('Downloading VS Code Server, which happens once. Its licence: https://aka.ms/vscode-server-license');
    },
  };
  const options = { version: vscodeVersion, platform: serverBuild(), cachePath, timeout: silenceMs, reporter };
  return downloadAndUnzipVSCode(options).catch((error) => Promise.reject(cause ?? error));
}

const condaPrefix = () => path.join(cacheFolder(), 'code-server');
const condaFinished = () => path.join(condaPrefix(), 'installed');

/** What an earlier `condaCodeServer` left, if anything. */
export function earlierCodeServer() {
  return existsSync(condaFinished()) ? path.join(condaPrefix(), 'bin/code-server') : undefined;
}

export async function condaCodeServer() {
  const conda = findProgram('micromamba') ?? findProgram('mamba') ?? findProgram('conda');
  if (!conda) throw new Error('there is no micromamba, mamba or conda');
  console.log('Installing code-server from conda-forge, which happens once.');
  await run(conda, [
    'create',
    '-y',
    '-q',
    '-p',
    condaPrefix(),
    '--override-channels',
    '-c',
    'conda-forge',
    'code-server',
  ]);
  await writeFile(condaFinished(), '');
  return earlierCodeServer();
}
