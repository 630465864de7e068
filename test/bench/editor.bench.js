// What the installed extension costs at start-up and while idle, in a real editor.
import { setTimeout as sleep } from 'node:timers/promises';
import { startLab } from '../../src/features/lab/lab.ts';
import { startProxy } from '../support/brokers.js';
import { startEditor } from '../support/editor.js';
import { benchmark, count, note } from './measure.js';

const starts = 5;

/** As the editor's own list of running extensions gives it: loading the code, and the call of `activate`. */
async function activationMs(editor) {
  await editor.evaluate((vscode) =>
    vscode.extensions
      .getExtension('queuescope.queuescope')
      .activate()
      .then(() => 0),
  );
  await editor.command('workbench.action.showRuntimeExtensions');
  const row = editor.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: /^\s*Queuescope\s*\d/ });
  const [, ms] = /Activation: (\d+)\s*ms/.exec(await row.first().innerText());
  await editor.closeEditors();
  return Number(ms);
}

/** The longest time for which the extension host's timers could not run during `work`. */
async function blockedMs(editor, work) {
  await editor.evaluate(() => {
    const watch = (globalThis.queuescopeBench = { longest: 0, last: Date.now() });
    watch.timer = setInterval(() => {
      watch.longest = Math.max(watch.longest, Date.now() - watch.last);
      watch.last = Date.now();
    }, 10);
  });
  await work();
  return editor.evaluate(() => (clearInterval(globalThis.queuescopeBench.timer), globalThis.queuescopeBench.longest));
}

await benchmark(async ({ goal }) => {
  const lab = await startLab(new AbortController().signal, () => undefined);
  const proxy = await startProxy(Number(new URL(lab.connection.managementUrl).port));
  const connections = [{ ...lab.connection, managementUrl: proxy.url(lab.connection.managementUrl) }];
  const editor = await startEditor({
    files: { '.vscode/queuescope.json': JSON.stringify({ version: 1, connections }) },
  });
  try {
    const times = [];
    for (let start = 0; start < starts; start++) {
      await editor.reload();
      times.push(await activationMs(editor));
    }
    times.sort((a, b) => a - b);
    note(`${starts} starts, ${times[0]} to ${times.at(-1)} ms`);
    goal('Activation', times[starts >> 1], { atMost: 100, unit: 'ms' });
    goal('Requests before anything is shown', proxy.requests, { atMost: 0 });

    await sleep(5000);
    const loading = await blockedMs(editor, async () => {
      await editor.openView();
      await editor.row(/^orders,/).waitFor();
    });
    goal('The first connection, which loads its adapter, longest block', loading, { atMost: 100, unit: 'ms' });
    const before = { ...proxy };
    await sleep(60_000);
    const [requests, up, down] = ['requests', 'bytesUp', 'bytesDown'].map((key) => proxy[key] - before[key]);
    note(
      `An idle minute with the lab's tree open: ${requests} requests, ${count(up)} bytes sent, ${count(down)} received`,
    );
  } finally {
    await editor.stop();
    await lab.stop();
  }
});
