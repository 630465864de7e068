import assert from 'node:assert/strict';
import { startBroker } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { settled } from '../../support/pages.js';
import { startProxy } from '../../support/tcpProxy.js';

describe('a command that opens a page', () => {
  let editor, broker, proxy, queue;
  const run = (name, args) => editor.command(`queuescope.${name}`, { connection: 'counted', ...args });
  const shown = async (name, args) => {
    await run(name, args);
    await settled(await editor.webview({ selector: 'h1' }));
    await editor.closeEditors();
  };

  /** How often each request is made to the broker while `work` runs. */
  async function requestsOf(work) {
    const before = proxy.recorded.map(({ length }) => length);
    await work();
    const counts = new Map();
    for (const [index, text] of proxy.recorded.entries()) {
      for (const [, body] of text.slice(before[index] ?? 0).matchAll(/\r\n\r\n(.*?)(?=POST \/|$)/gs))
        counts.set(body, (counts.get(body) ?? 0) + 1);
    }
    return counts;
  }

  before(async function () {
    this.timeout(editorStartMs);
    // Which requests a read makes depends on the broker's queues, so nobody else may change those.
    [broker, editor] = await Promise.all([startBroker(), sharedEditor()]);
    queue = await broker.newQueue('once');
    await broker.send(queue, ['one', 'two']);
    proxy = await startProxy(new URL(broker.managementUrl).port, { records: true });
    const managementUrl = proxy.url(broker.managementUrl);
    await editor.reset();
    await editor.command('workbench.action.closeSidebar');
    await editor.writeConnections({
      connections: [broker.connection({ name: 'counted', managementUrl, refreshSeconds: 0 })],
    });
    await eventually(() => run('listQueues', { quiet: true }));
  });
  after(async () => {
    await editor?.writeConnections({ connections: [] });
    await Promise.all([proxy?.close(), broker?.stop()]);
  });

  it('makes no request to the broker that it would not repeat by itself', async () => {
    // Each read finds its queue by name first, and so does the page for its heading.
    const findsQueue = /^\[\{[^{]*"listQueues\([^[]*\[[^[]*EQUALS[^[]*\]\}\]$/;
    const repeated = [];
    for (const [name, args] of [
      ['listQueues'],
      ['listAddresses'],
      ['listConsumers', { queue }],
      ['listScheduled', { queue }],
      ['browse', { queue }],
      ['count', { queue, groupBy: 'origin' }],
      ['diagnose', { queue }],
      ['previewRoute', { message: { address: queue, body: { text: 'three' } } }],
      ['forecastInactive'],
      ['listInactive'],
    ]) {
      const alone = await requestsOf(() => run(name, { ...args, quiet: true }));
      const together = await requestsOf(() => shown(name, args));
      assert.ok(together.size > 0, name);
      for (const [body, count] of together)
        if (count > (alone.get(body) ?? 1) && !findsQueue.test(body)) repeated.push(`${name}: ${body}`);
    }
    assert.deepEqual(repeated, []);
  });

  it('lists the jobs, the safety copies and the audit trail once', async () => {
    await editor.evaluate(() => {
      const files = process.getBuiltinModule('fs/promises');
      const { readdir } = files;
      globalThis.listed = Object.assign([], { stop: () => (files.readdir = readdir) });
      files.readdir = (folder, ...rest) => (globalThis.listed.push(String(folder)), readdir(folder, ...rest));
    });
    const listingsOf = async (folder, work) => {
      await editor.evaluate(() => void globalThis.listed.splice(0));
      await work();
      return (await editor.evaluate(() => globalThis.listed)).filter((each) => each.endsWith(folder)).length;
    };
    try {
      for (const [name, folder] of Object.entries({
        listJobs: 'jobs',
        listSafetyCopies: 'copies',
        readAudit: 'audit',
      })) {
        // The look for other windows' jobs can only add a listing.
        await eventually(async () => {
          const alone = await listingsOf(folder, () => run(name, { quiet: true }));
          assert.ok(alone > 0, name);
          assert.equal(await listingsOf(folder, () => shown(name)), alone, name);
        });
      }
    } finally {
      await editor.evaluate(() => void globalThis.listed.stop());
    }
  });
});
