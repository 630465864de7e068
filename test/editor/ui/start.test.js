import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cp, rm, symlink } from 'node:fs/promises';
import path from 'node:path';
import { openBrowser } from '../../support/chromium.js';
import { editorStartMs, eventually } from '../../support/editor.js';
import { root, scratchFolder } from '../../support/paths.js';
import { Workbench } from '../../support/workbench.js';

describe('npm start', () => {
  let folder, start, exited, browser;
  after(async () => {
    await browser?.close();
    start?.kill('SIGINT');
    await exited;
    if (folder) await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  });

  it('serves a connected editor behind a password, and Ctrl-C ends it and the lab', async function () {
    this.timeout(editorStartMs);
    // It rewrites dist/, which other suites are reading, so it runs in a copy.
    folder = await scratchFolder('clone');
    const filter = (file) => !['node_modules', '.git', '.cache', 'dist'].includes(path.relative(root, file));
    await cp(root, folder, { recursive: true, preserveTimestamps: true, filter });
    await symlink(path.join(root, 'node_modules'), path.join(folder, 'node_modules'), 'junction');
    const env = { ...process.env, DISPLAY: '', WAYLAND_DISPLAY: '', QUEUESCOPE_VSCODE: '' };
    start = spawn(process.execPath, ['scripts/start.js'], { cwd: folder, env });
    exited = once(start, 'exit');
    let output = '';
    for (const stream of [start.stdout, start.stderr]) stream.on('data', (text) => (output += text));
    const ready = /Ctrl-C ends/;
    await eventually(() => assert.ok(start.exitCode !== null || ready.test(output), output), editorStartMs / 2);
    assert.match(output, ready);
    const [, lab, address, password] = /The lab runs at (\S+)[^]*Open +(\S+)(?:\nPassword +(\S+))?/.exec(output);
    assert.equal(new URL(address).hostname, '127.0.0.1');

    const opened = await openBrowser();
    browser = opened.browser;
    const editor = new Workbench(opened.page);
    await editor.page.goto(address);
    if (password) {
      await editor.page.locator('input[type=password]').fill(password);
      await editor.page.keyboard.press('Enter');
    } else {
      // VS Code Server takes its secret in the address.
      assert.equal((await fetch(new URL(address).origin)).status, 403);
    }
    await editor.page.locator('.activitybar').getByRole('tab', { name: 'Queuescope' }).click({ timeout: 120_000 });
    await editor.row(/^DLQ, 115/).waitFor();
    await editor.screenshot('npm start');
    await editor.palette('Queuescope: Get Started');
    await editor.page.locator('.getting-started-step').getByRole('button', { name: 'Start Lab', exact: true }).click();
    await editor.webview({ selector: 'h1:text-is("shop")' });

    start.kill('SIGINT');
    assert.deepEqual(await exited, [0, null]);
    for (const url of [lab, address]) await assert.rejects(fetch(url), /fetch failed/);
  });
});
