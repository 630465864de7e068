import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { bodyRoutes } from '../../../support/bodyRoutes.js';
import { eventually } from '../../../support/eventually.js';
import { root } from '../../../support/paths.js';
import { eachWithBodies, order, shared } from '../../../support/solaceBodies.js';
import { content } from '../../../support/solaceSpool.js';
import { sempError } from '../../../support/solaceStandIn.js';
import { startProxy } from '../../../support/tcpProxy.js';

describe('writes that involve bodies on Solace', () => {
  const on = eachWithBodies();
  const idsOn = (endpoint) => on.server.spool.read(endpoint).map(({ message_id }) => message_id);
  const audit = async () => (await on.run('readAudit', { connection: undefined })).rows;
  afterEach(() => assert.deepEqual([on.server.amqp.harm, on.scratchQueues()], [[], []]));

  describe('the proof', () => {
    it('is confirmed and audited, and then lets exclusive queues be browsed until the broker’s port changes', async () => {
      on.fill('orders', 2, {});
      assert.equal((await on.write('proveBrowsing')).status, 'completed');
      assert.match(on.asked(), /exclusive queue[^]*queuescope\.scratch\./);
      assert.deepEqual(
        (await audit()).map(({ action, outcome }) => `${action} ${outcome}`),
        ['proveBrowsing completed', 'proveBrowsing started'],
      );
      on.product.engine.connections.reconnect();
      assert.equal((await on.open('orders', 1)).messageId, 'order-2');
      on.product.load({ connections: [on.server.connection({ amqpUrl: 'amqp://127.0.0.1:1' })] });
      await assert.rejects(on.find('orders', { payload: 'sku' }), /Prove Browsing/);
    });

    it('needs no right to publish', async () => {
      on.server.amqp.mayPublish = false;
      assert.equal((await on.write('proveBrowsing')).done, 1);
    });

    for (const copyMode of ['refuses', 'ignores', 'echoes']) {
      it(`fails where the broker ${copyMode} copy mode, and no other queue is then attached to`, async () => {
        on.server.amqp.copyMode = copyMode;
        on.fill('orders', 1);
        const { failed, items } = await on.write('proveBrowsing');
        assert.equal(failed, 1);
        assert.match(items[0].reason, /(refuses to browse|would consume)[^]*Fetch Bodies/);
        assert.equal((await on.open('orders', 0)).incomplete, 'cut');
        assert.deepEqual(
          on.server.amqp.attaches.filter(({ name }) => name === 'orders'),
          [],
        );
      });
    }
  });

  describe('a fetch', () => {
    beforeEach(() => (on.server.amqp.copyMode = 'echoes'));

    it('reads the chosen messages through a scratch queue, and leaves theirs as it was', async () => {
      const queue = on.fill('orders', 3, {});
      const before = structuredClone(queue.msgs);
      const report = await on.write('fetchBodies', { queue: 'orders', refs: (await on.refs('orders')).slice(1) });
      assert.deepEqual([report.status, report.done, (await audit())[0].action], ['completed', 2, 'fetchBodies']);
      assert.deepEqual(
        [(await on.open('orders', 2)).messageId, (await on.open('orders', 0)).incomplete],
        ['order-3', 'cut'],
      );
      const { engine, scope, caller } = on.product;
      const { notice } = await engine.reads.messages.browse(scope, 'orders', { offset: 0, limit: 9 }, caller);
      assert.match(notice, /Only the messages that were fetched/);
      const some = await on.find('orders', { term: 'sku' });
      assert.deepEqual([some.hits.length, some.complete], [2, false]);
      assert.match(some.reason, /Only 2 of 3 messages/);
      await on.write('fetchBodies', { queue: 'orders', all: true });
      const { written, complete } = await on.run('export', { queue: 'orders', file: 'a.messages.jsonl' });
      assert.deepEqual([written, complete, structuredClone(queue.msgs)], [3, true, before]);

      const [{ ref }] = (await on.find('orders', { term: 'sku-2x' })).hits;
      const { id } = await on.write('delete', { queue: 'orders', refs: [ref] });
      assert.deepEqual(idsOn(queue), ['order-1', 'order-3']);
      await on.write('restore', { job: id });
      assert.deepEqual(idsOn(queue), ['order-1', 'order-3', 'order-2']);
    });

    it('exports just what it fetched to a new file, without which the command line has no use for it', async () => {
      on.fill('orders', 3, {});
      on.product.engine.host.isBrief = true;
      const fetch = (args) => on.write('fetchBodies', { queue: 'orders', all: true, limit: 2, ...args });
      await assert.rejects(fetch(), /Give "file"/);
      const { status, notes } = await fetch({ file: 'a.messages.jsonl' });
      const lines = readFileSync(join(on.product.folder, 'a.messages.jsonl'), 'utf8').trim().split('\n');
      assert.deepEqual(
        [status, notes, lines.map((line) => JSON.parse(line).body.text)],
        ['completed', ['Wrote 2 messages to the file.'], [order(1).body, order(2).body]],
      );
      const writes = on.server.writes().length;
      await assert.rejects(fetch({ file: 'a.messages.jsonl' }), /exists/);
      assert.equal(on.server.writes().length, writes);
    });

    it('lets nobody else bind to its queue, and nothing be fetched, moved or copied out of one', async () => {
      const { spool } = on.server;
      on.fill('orders', 1, {});
      let made;
      on.server.fault(/copyMsg/, { run: () => (made = spool.queues.get(on.scratchQueues()[0]).data) });
      await on.write('fetchBodies', { queue: 'orders', all: true });
      assert.deepEqual([made.owner, made.permission, made.maxBindCount], ['reader', 'no-access', 1]);
      const { name: queue } = on.fill('queuescope.scratch.left', 1);
      for (const [name, args] of [['fetchBodies'], ['move', { target: 'orders' }], ['resubmit', { target: 'orders' }]])
        await assert.rejects(on.write(name, { queue, all: true, ...args }), /is a scratch queue/);
      spool.queues.delete(queue);
    });

    it('reads a topic endpoint, and skips what a consumer takes meanwhile', async () => {
      const endpoint = on.fill('audit', 3, {}, 'topicEndpoints');
      on.server.fault(/^POST/, { run: () => on.server.spool.consume(endpoint) });
      const { done, skipped } = await on.write('fetchBodies', { queue: 'audit', all: true });
      assert.deepEqual([done, skipped, (await on.open('audit', 0)).messageId], [2, 1, 'order-2']);
    });

    it('takes no other message on the scratch queue for the copy', async () => {
      on.fill('orders', 1, {});
      const { spool } = on.server;
      on.server.fault(/copyMsg/, { run: () => spool.put(spool.queues.get(on.scratchQueues()[0]), order(7)) });
      assert.equal((await on.write('fetchBodies', { queue: 'orders', all: true })).failed, 1);
      assert.equal((await on.open('orders', 0)).incomplete, 'cut');
    });

    it('is refused by policy, access rules, the login and the version, and is not run dry or unconfirmed', async () => {
      on.fill('orders', 1, {});
      const fetch = (args) => on.write('fetchBodies', { queue: 'orders', all: true, ...args });
      assert.equal((await fetch({ dryRun: true })).dryRun, true);
      on.product.onConfirm = () => undefined;
      assert.equal(await fetch(), undefined);
      for (const [changes, server, reason] of [
        [{ readOnly: true }, {}, /read-only/],
        [{ access: [{ queues: '*', allow: ['browse', 'manage'] }] }, {}, /"payload" access/],
        [{ access: [{ queues: '*', allow: ['browse', 'payload'] }] }, {}, /"manage" access/],
        [{}, { sempVersion: '2.28' }, /needs SEMP 2\.29/],
        [{}, { accessLevel: 'read-only' }, /read-write access/],
      ]) {
        Object.assign(on.server, server);
        on.connect(changes);
        await assert.rejects(fetch(), reason);
        assert.equal((await audit())[0].outcome, 'refused');
      }
      await assert.rejects(on.find('orders', { payload: 'sku' }), /Nor can they be fetched[^]*read-write access/);
      assert.deepEqual(on.server.writes(), []);
    });

    it('removes its queue after a cut, and says so where it cannot', async () => {
      on.fill('orders', 2, {});
      const mend = on.server.fault(/copyMsg/, { skip: 1, run: () => on.server.amqp.cut() });
      const cut = await on.write('fetchBodies', { queue: 'orders', all: true });
      assert.deepEqual([cut.done, cut.failed, on.scratchQueues()], [1, 1, []]);
      mend();
      on.server.fault(/^DELETE/, { times: 1, reply: sempError(2, 'Busy', 503) });
      const stuck = await on.write('fetchBodies', { queue: 'orders', all: true });
      assert.match(stuck.notes.join(), /scratch queue \S+ could not be removed/);
      on.product.engine.connections.reconnect();
      await on.rows('listQueues');
      await eventually(() => assert.deepEqual(on.scratchQueues(), []));
    });

    it('has its queue removed after a crash, by the next window that connects, to any node', async function () {
      this.timeout(60_000);
      on.fill('orders', 2, {});
      const { folder, storage } = on.product;
      const copying = new Promise((run) => on.server.fault(/copyMsg/, { after: true, stall: true, run }));
      const child = fork(join(root, 'test/support/otherWindow.js'), { execArgv: ['--import', 'tsx'] });
      const args = { queue: 'orders', all: true };
      const mate = await startProxy(Number(new URL(on.server.url).port));
      const managementUrl = mate.url(on.server.url);
      child.send({
        file: { connections: [on.server.connection({ managementUrl })] },
        folder,
        storage,
        name: 'fetchBodies',
        args,
      });
      await copying;
      child.kill('SIGKILL');
      await once(child, 'exit');
      await mate.close();
      assert.equal(on.scratchQueues().length, 1);
      await on.rows('listQueues');
      await eventually(async () => assert.match((await audit())[0].detail, /had been left behind, and was removed/));
    });
  });

  it('are reported by the live check, which writes only where it is told to', async () => {
    on.fill('orders', 1);
    const routes = async (writes) => (await bodyRoutes(on.product, { writes })).join('\n');
    assert.match(await routes(false), /exclusive queue: not tried.*\n.*queue: yes, on orders\nFetch: not tried/);
    assert.deepEqual(on.server.writes(), []);
    on.server.amqp.copyMode = 'ignores';
    on.connect();
    assert.match(await routes(true), /exclusive queue: no\..*\n.*queue: no\..*would consume.*\nFetch: yes/);
  });

  describe('a send', () => {
    const message = { messageId: 'new', properties: { n: 1 }, body: { text: 'hello' } };

    it('reaches one queue, whatever its name, and is counted there', async () => {
      for (const queue of ['orders/new', '#DEAD_MSG_QUEUE']) {
        const endpoint = on.fill(queue, 0, {});
        assert.equal((await on.write('send', { queue, message, repeat: 2 })).done, 2);
        const [{ to, body, durable, application_properties }] = on.server.spool.read(endpoint);
        assert.deepEqual(
          [endpoint.msgs.length, to, body, durable, application_properties],
          [2, `queue://${queue}`, 'hello', true, { n: 1 }],
        );
      }
    });

    it('is refused where it could not arrive as asked', async () => {
      on.fill('orders', 0);
      on.fill('shut', 0, { ingressEnabled: false });
      on.fill('full', 1, { maxMsgSpoolUsage: 0 });
      on.fill('audit', 0, { destinationTopic: 'orders/eu' }, 'topicEndpoints');
      for (const [args, reason] of [
        [{ queue: 'missing' }, /does not exist/],
        [{ queue: 'shut' }, /disabled/],
        [{ queue: 'full' }, /only its last message/],
        [{ queue: 'audit' }, /to a queue only/],
        [{ address: 'orders/eu' }, /to a queue only/],
        [{ queue: 'orders', message: { ...message, delay: 1000 } }, /Remove "delay"/],
      ])
        await assert.rejects(on.write('send', { message, ...args }), reason);
      assert.deepEqual(on.server.amqp.logins, []);
    });

    it('resends an edit, and removes the original only once that has arrived', async () => {
      const queue = on.fill('orders', 2);
      const edit = async (at) =>
        on.write('editAndResend', {
          queue: 'orders',
          ref: (await on.refs('orders'))[at],
          decoded: { order: 10 },
          removeOriginal: true,
        });
      on.server.amqp.discards = true;
      assert.deepEqual([(await edit(1)).unknown, idsOn(queue)], [1, ['order-1', 'order-2']]);
      on.server.amqp.discards = false;
      const report = await edit(0);
      const [, { body, correlation_id }] = on.server.spool.read(queue);
      assert.deepEqual([report.done, report.safetyCopy, idsOn(queue)], [1, true, ['order-2', 'order-1']]);
      assert.deepEqual([JSON.parse(body), correlation_id], [{ order: 10 }, 'cart-1']);
    });
  });

  describe('a safety copy', () => {
    const bytesOn = ({ msgs }) => msgs.map((message) => message[content].toString('hex'));

    it('brings back a purge byte for byte, and a deleted queue with its settings', async () => {
      const queue = on.fill('orders', 7, { ...shared, maxRedeliveryCount: 3, respectTtlEnabled: true, owner: 'shop' });
      const before = bytesOn(queue);
      const purge = await on.write('purge', { queue: 'orders' });
      assert.match(on.asked(), /safety copy of 7 messages[^]*anew over AMQP/);
      assert.equal(queue.msgs.length, 0);
      assert.equal((await on.write('restore', { job: purge.id })).done, 7);
      assert.deepEqual(bytesOn(queue), before);

      const deletion = await on.write('deleteQueue', { queue: 'orders' });
      assert.match(on.asked(), /no subscription/);
      assert.equal(on.server.spool.queues.size, 0);
      assert.equal((await on.write('restore', { job: deletion.id })).done, 7);
      const again = on.server.spool.queues.get('orders');
      const settingsOf = ({ data }) => [
        data.accessType,
        data.maxRedeliveryCount,
        data.respectTtlEnabled,
        data.owner,
        data.permission,
      ];
      assert.deepEqual([bytesOn(again), settingsOf(again)], [before, settingsOf(queue)]);
    });

    it('is not promised where the bodies cannot be had', async () => {
      on.fill('exclusive', 1, {});
      on.fill('orders', 1);
      on.server.amqp.copyMode = 'refuses';
      for (const queue of ['exclusive', 'orders']) {
        await assert.rejects(
          on.write('delete', { queue, all: true, safetyCopy: true }),
          /No safety copy[^]*Fetch Bodies/,
        );
        assert.deepEqual(
          [(await on.write('delete', { queue, all: true })).safetyCopy, /no undo/.test(on.asked())],
          [false, true],
        );
      }
    });
  });
});
