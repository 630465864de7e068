/** Finds or installs the editors and the browser. QUEUESCOPE_VSCODE, QUEUESCOPE_CODE_SERVER and QUEUESCOPE_CHROMIUM name others. */
import { existsSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { findProgram } from '../../src/features/lab/programs.ts';
import { firstWay } from './firstWay.js';
import * as installers from './installers.js';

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

const machine = {
  ...installers,
  named,
  installedCodeServer: () => findProgram('code-server') ?? installers.earlierCodeServer(),
  installedChromium: () =>
    firstFile([
      ...['chromium', 'chromium-browser', 'google-chrome'].map((name) => findProgram(name)),
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
    ]),
};

/** The path of a Chromium or Chrome. */
export async function provideChromium(from = machine) {
  const ways = {
    'An installed Chromium or Chrome': from.installedChromium,
    "Playwright's download": from.playwrightChromium,
    "The system's package, with apt-get": from.aptChromium,
  };
  const advice = 'Install Chromium or Chrome, and put it on PATH or name it in QUEUESCOPE_CHROMIUM.';
  return from.named('QUEUESCOPE_CHROMIUM') ?? firstWay('a browser', ways, advice);
}

/** The path of an editor that is served to a browser: code-server, or VS Code Server, whose script has the same name. */
export async function provideServedEditor(from = machine) {
  const ways = {
    'An installed code-server': from.installedCodeServer,
    "VS Code Server, by @vscode/test-electron's download": from.vscodeServer,
    "conda-forge's code-server": from.condaCodeServer,
  };
  const advice = 'Install code-server, and put it on PATH or name it in QUEUESCOPE_CODE_SERVER.';
  return from.named('QUEUESCOPE_CODE_SERVER') ?? firstWay('an editor', ways, advice);
}

/** Gets both side by side, and names them to the processes that this one starts, which then try no download again. */
export async function provideEditorPrograms() {
  const results = await Promise.allSettled([provideChromium(), provideServedEditor()]);
  const failures = results.filter(({ status }) => status === 'rejected').map(({ reason }) => reason.message);
  if (failures.length > 0) throw new Error(failures.join('\n\n'));
  [process.env.QUEUESCOPE_CHROMIUM, process.env.QUEUESCOPE_CODE_SERVER] = results.map(({ value }) => value);
}
