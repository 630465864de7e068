#!/usr/bin/env node
// Stands in for the desktop executable under @vscode/test-electron: the same arguments, run by a served editor and Chromium.
import path from 'node:path';
import { format } from 'node:util';
import { register } from 'tsx/esm/api';

register();
const { openBrowser } = await import('./chromium.js');
const { startCodeServer } = await import('./codeServer.js');

const args = process.argv.slice(2);
const option = (name) => args.find((arg) => arg.startsWith(`--${name}=`)).slice(name.length + 3);
const workspace = args.find((arg) => !arg.startsWith('--'));

const server = await startCodeServer(path.dirname(option('user-data-dir')));
const { browser, page } = await openBrowser();
const remote = (name) => [name, `vscode-remote://127.0.0.1:${server.port}${encodeURI(option(name))}`];
const payload = JSON.stringify([remote('extensionDevelopmentPath'), remote('extensionTestsPath')]);

const startUpChatter = /additional builtin extensions|connection token|Creating a socket|grace-time|Service Worker/;
let finish;
const finished = new Promise((resolve) => (finish = resolve));
const silence = setTimeout(() => {
  console.error('The extension host has been silent for five minutes.');
  finish(1);
}, 300_000);
await page.exposeFunction('codeAutomationLog', (_type, parts) => {
  silence.refresh();
  const line = format(...parts);
  if (!startUpChatter.test(line)) console.log(line);
});
await page.exposeFunction('codeAutomationExit', finish);
await page.goto(`${server.url(workspace)}&payload=${encodeURIComponent(payload)}`, { timeout: 120_000 });

const code = await finished;
await browser.close();
await server.stop();
process.exit(code);
