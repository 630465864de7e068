// Starts the lab, and an editor on the sample workspace. Ctrl-C ends both.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { build, main, prepare, root } from './steps.js';
import { packageExtension } from './vsix.js';

const workspace = path.join(root, 'sample');
const settings = { 'workbench.startupEditor': 'readme' };

/** A profile of its own makes this a new process, which gets our variables even if VS Code is already open. */
async function openDesktop(executable, folder, env) {
  const { writeSettings } = await import('../test/support/codeServer.js');
  const { endWithThisProcess } = await import('../src/features/lab/javaProcess.ts');
  await build();
  await writeSettings(folder, settings);
  const profile = [
    `--user-data-dir=${path.join(folder, 'data')}`,
    `--extensions-dir=${path.join(folder, 'extensions')}`,
  ];
  const args = [...profile, `--extensionDevelopmentPath=${path.resolve(root)}`, '--disable-workspace-trust', workspace];
  const inherited = Object.entries(process.env).filter(([key]) => !/^(VSCODE|ELECTRON)_/.test(key));
  const editor = spawn(executable, args, { env: { ...Object.fromEntries(inherited), ...env }, stdio: 'ignore' });
  const exited = once(editor, 'exit');
  endWithThisProcess(editor, folder);
  console.log('\nVS Code is opening the sample workspace.');
  return { exited, stop: () => (editor.kill(), exited) };
}

async function serveToBrowser(folder, env) {
  const { startCodeServer } = await import('../test/support/codeServer.js');
  const password = randomBytes(12).toString('hex');
  const server = await startCodeServer(folder, { vsix: await packageExtension(folder), settings, env, password });
  console.log(`\nOpen      ${server.url(workspace)}${server.asksPassword ? `\nPassword  ${password}` : ''}`);
  return server;
}

await main(async () => {
  await prepare();
  const { startLab } = await import('../src/features/lab/lab.ts');
  const { outerLabVariable } = await import('../src/features/lab/kinds.ts');
  const { findDesktopCode } = await import('../test/support/editorPrograms.js');
  const { scratchFolder } = await import('../test/support/paths.js');

  const interrupt = new AbortController();
  const interrupted = once(interrupt.signal, 'abort');
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupt.abort());

  const lab = await startLab(interrupt.signal, (message) => console.log(message));
  const { managementUrl, amqpUrl, user, password } = lab.connection;
  console.log(`The lab runs at ${managementUrl} and ${amqpUrl}`);
  const env = { SHOP_MANAGEMENT_URL: managementUrl, SHOP_AMQP_URL: amqpUrl, SHOP_USER: user, SHOP_PASSWORD: password };
  env[outerLabVariable] = '${env:SHOP_MANAGEMENT_URL}';
  const folder = await scratchFolder('start');
  let editor;
  try {
    const desktop = findDesktopCode();
    editor = await Promise.race([
      interrupted.then(() => undefined),
      desktop ? openDesktop(desktop, folder, env) : serveToBrowser(folder, env),
    ]);
    if (editor) {
      console.log('Ctrl-C ends the editor and the lab.');
      await Promise.race([interrupted, editor.exited]);
    }
  } finally {
    await Promise.all([editor?.stop(), lab.stop()]);
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  process.exit(0);
});
