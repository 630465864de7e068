// What the installed extension costs at start-up and while idle, in a real editor.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { startLab } from '../../src/features/lab/lab.ts';
import { startProxy } from '../support/brokers.js';
import { startEditor } from '../support/editor.js';
import { benchmark, count, note, scaled } from './measure.js';
import { releasedPackage } from './released.js';

const starts = scaled(5);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const range = (values) => `${Math.min(...values)} to ${Math.max(...values)} ms`;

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

async function fillTree(editor) {
  await editor.openView();
  await editor.row(/^orders,/).waitFor();
}

/** From the click until the row is drawn, as the page sees it. */
async function firstClickMs({ page }) {
  const icon = page.locator('.activitybar [role=tab] [aria-label^=Queuescope]').first();
  await page.evaluate(() => {
    globalThis.queuescopeFilled = new Promise((resolve) => {
      let clicked;
      document.addEventListener('pointerdown', () => (clicked = performance.now()), { capture: true, once: true });
      const look = () =>
        document.querySelector('[role=treeitem][aria-label^="orders,"]') && resolve(performance.now() - clicked);
      new MutationObserver(look).observe(document.body, {
        subtree: true,
        childList: true,
        attributeFilter: ['aria-label'],
      });
    });
  });
  await icon.click();
  return Math.round(await page.evaluate(() => globalThis.queuescopeFilled));
}

/** Each start is a new window that shows nothing of Queuescope, and then gets its first click. */
async function measureStarts(editor, requests) {
  const all = { activation: [], bytes: [], requests: [], click: [], block: [] };
  for (let start = 0; start < starts; start++) {
    await editor.reloadIdle();
    const before = requests();
    all.activation.push(await activationMs(editor));
    // The editor's own extensions are still starting.
    await sleep(5000);
    all.bytes.push(await editor.loadedBytes());
    all.requests.push(requests() - before);
    all.block.push(await blockedMs(editor, async () => all.click.push(await firstClickMs(editor))));
  }
  return all;
}

await benchmark(async ({ goal }) => {
  const vsix = await releasedPackage();
  const lab = await startLab(new AbortController().signal, () => undefined);
  const proxy = await startProxy(Number(new URL(lab.connection.managementUrl).port));
  const connections = [{ ...lab.connection, managementUrl: proxy.url(lab.connection.managementUrl) }];
  const inEditor = async (options, work) => {
    const files = { '.vscode/queuescope.json': JSON.stringify({ version: 1, connections }) };
    const editor = await startEditor({ files, ...options });
    return work(editor).finally(() => editor.stop());
  };
  try {
    // Counting timers slows the host, so it has an editor of its own. Its reads also warm the broker for the others.
    await inEditor({ env: { QUEUESCOPE_COUNT_TIMERS: '1' } }, async (editor) => {
      const timers = () => editor.evaluate(() => globalThis.queuescopeTimers);
      await editor.loadedBytes();
      await sleep(5000);
      goal('Timers set in an idle window', await timers(), { atMost: 0 });
      await fillTree(editor);
      assert.ok((await timers()) > 0, 'The timers of an open tree were not counted.');

      const before = { ...proxy };
      await sleep(scaled(60_000));
      const [requests, up, down] = ['requests', 'bytesUp', 'bytesDown'].map((key) => proxy[key] - before[key]);
      note(
        `An idle minute with the lab's tree open: ${requests} requests, ${count(up)} bytes sent, ${count(down)} received`,
      );
    });

    const measure = (editor) => measureStarts(editor, () => proxy.requests);
    const [released, ours] = [await inEditor({ vsix }, measure), await inEditor({}, measure)];
    for (const [name, { activation, click, block }] of Object.entries({
      'The first release': released,
      'This build': ours,
    }))
      note(
        `${name}, ${starts} starts: activation ${range(activation)}, first click ${range(click)}, longest block ${range(block)}`,
      );
    goal('Our code loaded in an idle window', Math.max(...ours.bytes) / 1000, { atMost: 50, unit: 'kB' });
    goal('Activation', median(ours.activation), { atMost: 30, unit: 'ms' });
    goal('Requests before anything is shown', Math.max(...ours.requests), { atMost: 0 });
    const together = median(released.activation.map((ms, start) => ms + released.click[start]));
    goal("First click to a filled tree, against the first release's activation and click", median(ours.click), {
      atMost: together,
      unit: 'ms',
    });
    goal('The first connection, which loads the product and its adapter, longest block', median(ours.block), {
      atMost: 100,
      unit: 'ms',
    });
  } finally {
    await lab.stop();
  }
});
