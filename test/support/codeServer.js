import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { endWithThisProcess } from '../../src/features/lab/javaProcess.ts';
import { provideServedEditor } from './editorPrograms.js';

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

export async function writeSettings(folder, settings, scope = 'User') {
  await mkdir(path.join(folder, 'data', scope), { recursive: true });
  await writeFile(
    path.join(folder, 'data', scope, 'settings.json'),
    JSON.stringify({ ...quietSettings, ...settings }, null, 2),
  );
}

/** The files at these paths from the program's folder, if all are there. */
function beside(program, ...names) {
  const files = names.map((name) => path.join(path.dirname(program), name));
  return files.every((file) => existsSync(file)) ? files : undefined;
}

/** How to run Coder's code-server. conda-forge's wrapper splits arguments at spaces, so it is passed over. */
async function asCodeServer(program, folder, { settings, password }) {
  const config = path.join(folder, 'config.yaml');
  await writeSettings(folder, settings);
  await writeFile(config, password ? `auth: password\npassword: "${password}"\n` : 'auth: none\n', { mode: 0o600 });
  return {
    command: beside(program, 'node', '../share/code-server/out/node/entry.js') ?? [program],
    always: ['--config', config, '--disable-telemetry', '--disable-update-check'],
    serve: ['--bind-addr', '127.0.0.1:0', '--disable-proxy', '--ignore-last-opened'],
    ready: /HTTP server listening on http:\/\/127\.0\.0\.1:(\d+)/,
    asksPassword: Boolean(password),
    query: '',
    hosts: [],
  };
}

/** How to run Microsoft's server. It keeps user settings in the browser, and loads each webview's frame from its CDN. */
async function asVsCodeServer(command, folder, { settings, password }) {
  const token = path.join(folder, 'token');
  await writeSettings(folder, settings, 'Machine');
  if (password) await writeFile(token, password, { mode: 0o600 });
  const login = password ? ['--connection-token-file', token] : ['--without-connection-token'];
  return {
    command,
    always: ['--server-data-dir', folder, '--telemetry-level', 'off', '--accept-server-license-terms'],
    serve: ['--host', '127.0.0.1', '--port', '0', ...login],
    ready: /Web UI available at http:\/\/localhost:(\d+)/,
    asksPassword: false,
    query: password ? `&tkn=${password}` : '',
    hosts: ['*.vscode-cdn.net'],
  };
}

/**
 * An editor served on loopback, with all its state in `folder`, which goes when this process ends.
 * Without a `password` it gives a shell to every local user: that is for tests only.
 * With one, either it `asksPassword` or its `url` holds it. `hosts` are those that its pages need besides loopback.
 */
export async function startCodeServer(folder, { vsix, env, trust = false, ...options } = {}) {
  const found = await provideServedEditor();
  const microsofts = beside(found, process.platform === 'win32' ? '../node.exe' : '../node', '../out/server-main.js');
  const how = await (microsofts ? asVsCodeServer(microsofts, folder, options) : asCodeServer(found, folder, options));
  const [program, ...words] = how.command;
  const at = (name) => path.join(folder, name);
  // Inside an editor's terminal, these would hand the command to that editor.
  const inherited = Object.entries(process.env).filter(
    ([key]) => !/^(VSCODE_|CODE_SERVER_|(HASHED_)?PASSWORD$|PORT$)/.test(key),
  );
  const run = (args) => {
    const state = ['--user-data-dir', at('data'), '--extensions-dir', at('extensions')];
    const child = spawn(program, [...words, ...state, ...how.always, ...args], {
      env: {
        ...Object.fromEntries(inherited),
        EXTENSIONS_GALLERY: '{}',
        QUEUESCOPE_HOME: at('queuescope'),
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
      throw new Error(`The editor could not install ${vsix}:\n${install.output}`);
  }
  const server = run([...how.serve, ...(trust ? [] : ['--disable-workspace-trust'])]);
  const exited = once(server, 'exit');
  endWithThisProcess(server, folder, -server.pid);
  const port = await new Promise((resolve, reject) => {
    const fail = () => reject(new Error(`The editor did not start:\n${server.output}`));
    setTimeout(fail, 180_000).unref();
    exited.then(fail, fail);
    server.stdout.on('data', () => {
      const ready = how.ready.exec(server.output);
      if (ready) resolve(ready[1]);
    });
  });
  return {
    port,
    exited,
    hosts: how.hosts,
    asksPassword: how.asksPassword,
    url: (workspace) =>
      `http://127.0.0.1:${port}/?${workspace.endsWith('.code-workspace') ? 'workspace' : 'folder'}=${encodeURIComponent(workspace)}${how.query}`,
    async stop() {
      if (server.exitCode === null && server.signalCode === null) process.kill(-server.pid, 'SIGKILL');
      await exited;
    },
  };
}
