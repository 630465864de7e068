import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { endWithThisProcess } from '../../src/features/lab/javaProcess.ts';
import { codeServerCommand } from './editorPrograms.js';

const quietSettings = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.enableExperiments': false,
  'workbench.tips.enabled': false,
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'git.enabled': false,
  'remote.autoForwardPorts': false,
};

export async function writeSettings(folder, settings) {
  await mkdir(path.join(folder, 'data/User'), { recursive: true });
  await writeFile(
    path.join(folder, 'data/User/settings.json'),
    JSON.stringify({ ...quietSettings, ...settings }, null, 2),
  );
}

/**
 * code-server on loopback, with all its state in `folder`, which goes when this process ends.
 * Without a `password` it gives a shell to every local user: that is for tests only.
 */
export async function startCodeServer(folder, { vsix, settings, env, password, trust = false } = {}) {
  const [program, ...words] = await codeServerCommand();
  const at = (name) => path.join(folder, name);
  await writeSettings(folder, settings);
  await writeFile(at('config.yaml'), password ? `auth: password\npassword: "${password}"\n` : 'auth: none\n', {
    mode: 0o600,
  });
  // Inside an editor's terminal, these would hand the command to that editor.
  const inherited = Object.entries(process.env).filter(
    ([key]) => !/^(VSCODE_|CODE_SERVER_|(HASHED_)?PASSWORD$|PORT$)/.test(key),
  );
  const run = (args) => {
    const state = ['--config', at('config.yaml'), '--user-data-dir', at('data'), '--extensions-dir', at('extensions')];
    const child = spawn(program, [...words, ...state, '--disable-telemetry', '--disable-update-check', ...args], {
      env: {
        ...Object.fromEntries(inherited),
        EXTENSIONS_GALLERY: '{}',
        XDG_DATA_HOME: at('xdg'),
        XDG_CONFIG_HOME: at('xdg'),
        ...env,
      },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    child.output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (child.output += text));
    return child;
  };

  if (vsix) {
    const install = run(['--install-extension', vsix]);
    if ((await once(install, 'close'))[0] !== 0)
      throw new Error(`code-server could not install ${vsix}:\n${install.output}`);
  }
  const flags = ['--disable-proxy', '--ignore-last-opened', ...(trust ? [] : ['--disable-workspace-trust'])];
  const server = run(['--bind-addr', '127.0.0.1:0', ...flags]);
  const exited = once(server, 'exit');
  endWithThisProcess(server, folder, -server.pid);
  const port = await new Promise((resolve, reject) => {
    const fail = () => reject(new Error(`code-server did not start:\n${server.output}`));
    setTimeout(fail, 180_000).unref();
    exited.then(fail, fail);
    server.stdout.on('data', () => {
      const found = /HTTP server listening on http:\/\/127\.0\.0\.1:(\d+)/.exec(server.output);
      if (found) resolve(found[1]);
    });
  });
  return {
    port,
    exited,
    url: (workspace) =>
      `http://127.0.0.1:${port}/?${workspace.endsWith('.code-workspace') ? 'workspace' : 'folder'}=${encodeURIComponent(workspace)}`,
    async stop() {
      if (server.exitCode === null && server.signalCode === null) process.kill(-server.pid, 'SIGKILL');
      await exited;
    },
  };
}
