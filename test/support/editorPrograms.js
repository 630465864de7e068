/** Finds the editors and the browser. QUEUESCOPE_VSCODE, QUEUESCOPE_CODE_SERVER and QUEUESCOPE_CHROMIUM name others. */
import { existsSync, realpathSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { cacheFolder } from '../../src/features/lab/downloads.ts';
import { findProgram } from '../../src/features/lab/programs.ts';
import { mustRun } from './javaClasses.js';

const firstFile = (files) => files.find((file) => file && existsSync(file) && statSync(file).isFile());

function named(variable) {
  const file = process.env[variable];
  if (file && !existsSync(file)) throw new Error(`${variable} names ${file}, which does not exist.`);
  return file || undefined;
}

/** Desktop VS Code's own executable. `code` is only a script that starts it and returns. */
export function findDesktopCode() {
  const { DISPLAY, WAYLAND_DISPLAY, QUEUESCOPE_VSCODE } = process.env;
  if (QUEUESCOPE_VSCODE) return named('QUEUESCOPE_VSCODE');
  const script = findProgram('code');
  if (!script || (process.platform === 'linux' && !DISPLAY && !WAYLAND_DISPLAY)) return undefined;
  const places = ['../code', '../Code.exe', '../../../MacOS/Code', '../../../MacOS/Electron'];
  return firstFile(places.map((place) => path.join(path.dirname(realpathSync(script)), place)));
}

async function installCodeServer() {
  const prefix = path.join(cacheFolder(), 'code-server');
  const finished = path.join(prefix, 'installed');
  if (!existsSync(finished)) {
    const conda = findProgram('micromamba') ?? findProgram('mamba') ?? findProgram('conda');
    if (!conda) {
      throw new Error(
        'This needs code-server. Put it on PATH or name it in QUEUESCOPE_CODE_SERVER, or install micromamba, which will fetch it.',
      );
    }
    console.log('Installing code-server from conda-forge, which happens once.');
    await mustRun(conda, [
      'create',
      '-y',
      '-q',
      '-p',
      prefix,
      '--override-channels',
      '-c',
      'conda-forge',
      'code-server',
    ]);
    await writeFile(finished, '');
  }
  return path.join(prefix, 'bin/code-server');
}

/** The words that start code-server. conda-forge's wrapper splits arguments at spaces, so it is passed over. */
export async function codeServerCommand() {
  const program = named('QUEUESCOPE_CODE_SERVER') ?? findProgram('code-server') ?? (await installCodeServer());
  const direct = ['node', '../share/code-server/out/node/entry.js'].map((file) =>
    path.join(path.dirname(program), file),
  );
  return direct.every((file) => existsSync(file)) ? direct : [program];
}

export function findChromium() {
  const found = firstFile([
    named('QUEUESCOPE_CHROMIUM'),
    ...['chromium', 'chromium-browser', 'google-chrome'].map((name) => findProgram(name)),
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  ]);
  if (found) return found;
  throw new Error('The editor tests need Chromium or Chrome. Install one, or name it in QUEUESCOPE_CHROMIUM.');
}
