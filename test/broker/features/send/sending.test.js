import assert from 'node:assert/strict';
import { exampleProperties, messageTextOf } from '../../../../src/features/send/ui/sendText.ts';
import { createHash, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mostMessages, mostRepeats } from '../../../../src/features/send/send.ts';
import { eventually, sharedBroker, startProxy, unique, versions } from '../../../support/brokers.js';
import { productFor } from '../../../support/product.js';

const lines = (...messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join('');
const text = (body, more) => ({ body: { text: body }, ...more });

for (const version of versions) {
  describe(`send on ${version}`, function () {
    this.timeout(120_000);
    let broker, product, queue;
    before(async () => (broker = await sharedBroker(version)));
    beforeEach(async () => {
      product = productFor({ connections: [broker.connection()] });
      queue = await broker.newQueue('send');
    });
    afterEach(() => product.dispose());
    const connect = (overrides) => product.load({ connections: [broker.connection(overrides)] });
    const write = (name, content) => (writeFileSync(join(product.folder, name), content), name);
    const bodies = async (name) => (await broker.browse(name)).map(({ body }) => body);
    const send = (message, more) => product.run('send', { message, ...more });
    const subscription = (address, more) => broker.newQueue('sub', { address, routingType: 'multicast', ...more });

    it('keeps property types, so that a numeric selector matches, and asks nothing in an open environment', async () => {
      const properties = { n: 7, d: { double: 2 }, rush: true, big: { long: '9223372036854775807' } };
      const headers = { messageId: 'm-1', correlationId: 'c-7', groupId: 'acme', priority: 7, durable: true };
      const report = await send(text('hello', { address: queue, properties, ...headers }));
      assert.deepEqual(product.confirmations, []);
      assert.deepEqual([report.action, report.status, report.planned, report.done], ['send', 'completed', 1, 1]);
      assert.equal(report.items[0].messageId, 'm-1');
      assert.deepEqual(report.notes, [`Taken by ${queue} (1).`]);
      const [row] = await broker.queue(queue).exec('browse()');
      assert.equal(row.IntProperties['applicationProperties.n'], 7);
      assert.equal(row.DoubleProperties['applicationProperties.d'], 2);
      const [got] = await broker.consume(queue, 1, { selector: 'n > 5 AND rush AND big = 9223372036854775807' });
      assert.deepEqual(
        [got.body, got.message_id, got.correlation_id, got.group_id, got.priority, got.durable],
        ['hello', 'm-1', 'c-7', 'acme', 7, true],
      );
    });

    it('sends a file in order, across addresses, with templates counting on through repeats', async () => {
      const other = await broker.newQueue('other');
      const template = (address) => text('${index}', { address, template: true, messageId: '${uuid}' });
      const file = write('a.messages.jsonl', lines(template(queue), template(other), template(queue)));
      const report = await product.run('send', { file, repeat: 10 });
      assert.deepEqual([report.status, report.done], ['completed', 30]);
      assert.deepEqual(report.notes, [`Taken by ${queue} (20) and ${other} (10).`]);
      const indices = Array.from({ length: 30 }, (_, index) => index);
      assert.deepEqual(await bodies(queue), indices.filter((index) => index % 3 !== 1).map(String));
      const ids = (await broker.browse(other)).map((message) => message.message_id);
      assert.equal(new Set(ids).size, 10);
      const reported = report.items.filter(({ target }) => target === other);
      assert.deepEqual(
        reported.map(({ messageId }) => messageId),
        ids,
      );
      assert.equal(reported[0].label, 'line 2, round 1');
    });

    it('sends more messages than a report names, all to the address that overrides theirs', async () => {
      const report = await send(text('x', { address: 'elsewhere' }), { address: queue, repeat: 10_001 });
      assert.deepEqual([report.status, report.done, report.items.length], ['completed', 10_001, 1000]);
      assert.equal(await broker.count(queue), 10_001);
      await broker.queue(queue).exec('removeAllMessages()');
    });

    it('sends nothing of a file with a bad line, and names the line', async () => {
      const good = lines(text('a', { address: queue }));
      const cases = [
        ['{"address": \n', /line 3: this is not valid JSON/],
        [lines(text('b')), /line 3: The message has no address/],
        [lines(text('b', { address: queue, incomplete: 'masked' })), /line 3: .*incomplete \(masked\)/],
        [lines(text('b', { address: queue, incomplete: 'cut' })), /line 3: .*incomplete \(cut\)/],
        [lines({ address: queue, body: { file: '../outside.bin' } }), /line 3: .*outside the workspace/],
        [lines(text('b', { address: `${queue}x` })), new RegExp(`does not exist.*Did you mean "${queue}"`)],
      ];
      for (const [bad, cause] of cases) {
        await assert.rejects(product.run('send', { file: write('b.messages.jsonl', good + good + bad) }), cause);
      }
      assert.equal((await broker.counts(queue)).added, 0);
      assert.ok(!(await broker.read('AddressNames')).includes(`${queue}x`));
    });

    it('sends a large body file byte for byte, and a delayed message as scheduled', async () => {
      const bytes = randomBytes(3_000_000);
      await send({ address: queue, body: { file: write('big.bin', bytes) } });
      const hash = (content) => createHash('sha256').update(content).digest('hex');
      assert.equal(hash((await broker.consume(queue))[0].body.content), hash(bytes));
      assert.equal((await send(text('later', { address: queue, delay: 600_000 }))).status, 'completed');
      assert.equal((await broker.counts(queue)).scheduled, 1);
      const [{ due }] = (await product.run('listScheduled', { queue })).rows;
      assert.ok(Math.abs(Date.parse(due) - Date.now() - 600_000) < 120_000, due);
    });

    it("counts each delay from its own message's turn", async () => {
      await send(text('later', { address: queue, delay: 600_000 }), { repeat: 3, ratePerSecond: 2 });
      const held = JSON.parse(await broker.queue(queue).exec('listScheduledMessagesAsJSON()'));
      const dues = held.map((each) => each['x-opt-delivery-time']);
      assert.equal(dues.length, 3);
      assert.ok(Math.max(...dues) - Math.min(...dues) >= 250, String(dues));
    });

    it('says which subscriptions took it, and skips what no filter would let in', async () => {
      const topic = unique('topic');
      const [low, high] = [
        await subscription(topic, { filter: 'n < 1' }),
        await subscription(topic, { filter: 'n > 2' }),
      ];
      const message = text('x', { address: topic, template: true, properties: { n: { int: '${index}' } } });
      const report = await send(message, { repeat: 5 });
      assert.deepEqual([report.status, report.done, report.skipped], ['partial', 3, 2]);
      assert.match(report.items[0].reason, /no queue would take it/);
      assert.deepEqual(report.notes, [`Taken by ${high} (2) and ${low} (1).`]);
      assert.deepEqual([await broker.count(low), await broker.count(high)], [1, 2]);
    });

    it('reaches one subscription alone by its queue, and both kinds of queue on an address that has both', async () => {
      const [one, two] = [await subscription(queue), await subscription(queue)];
      const counts = () => Promise.all([queue, one, two].map((name) => broker.count(name)));
      await assert.rejects(send(text('x', { address: one })), new RegExp(`send to ${queue}::${one}`));
      assert.equal((await send(text('x'), { queue: one })).status, 'completed');
      assert.deepEqual(await counts(), [0, 1, 0]);
      assert.equal((await send(text('x', { address: queue }))).status, 'completed');
      assert.deepEqual(await counts(), [1, 2, 1]);
      assert.equal((await send(text('x', { address: queue, routingType: 'anycast' }))).status, 'completed');
      assert.deepEqual(await counts(), [2, 2, 1]);
      assert.equal((await send(text('x', { address: queue, routingType: 'multicast' }))).status, 'completed');
      assert.deepEqual(await counts(), [2, 3, 2]);
    });

    it('delivers to a topic a message that a JMS client once marked for a queue', async () => {
      const topic = unique('topic');
      const name = await subscription(topic);
      const report = await send(text('x', { address: topic, annotations: { 'x-opt-jms-dest': { byte: 0 } } }));
      assert.deepEqual([report.status, await broker.count(name)], ['completed', 1]);
    });

    it('follows a divert, and shares among the anycast queues of an address', async () => {
      const address = await broker.createAddress(unique('front'), 'multicast');
      await broker.createDivert({ address, forwardingAddress: queue, exclusive: true });
      const sharer = await broker.newQueue('sharer', { address: queue });
      const report = await send(text('x', { address }), { repeat: 4 });
      assert.deepEqual(report.notes, [`Taken by ${queue} (2) and ${sharer} (2).`]);
      assert.deepEqual(await broker.address(address).read('QueueNames'), []);
    });

    it('refuses what the broker would accept and drop, or answer by creating something', async () => {
      const empty = await broker.createAddress(unique('empty'));
      const topic = await broker.createAddress(unique('topic'), 'multicast');
      const disabled = await broker.newQueue('off', { enabled: false });
      const purging = await broker.newQueue('purging', { 'purge-on-no-consumers': true });
      const odd = await broker.createQueue(`${unique('odd')}?x`);
      for (const [message, cause] of [
        [{ address: empty }, /No queue is bound/],
        [{ address: topic }, /no queue would take it \(none is bound/],
        [{ address: disabled }, /it is disabled/],
        [{ address: purging }, /keeps nothing while it has no consumer/],
        [{ address: queue, routingType: 'multicast' }, /is multicast, and the address .* is not/],
        [{ address: `${queue}::missing` }, /has no queue missing/],
        [{ address: odd }, /splits a name/],
        [{ address: 'activemq.management' }, /runs its messages as commands/],
      ]) {
        await assert.rejects(send(text('x', message)), cause);
      }
      assert.deepEqual(await broker.address(empty).read('QueueNames'), []);
      assert.deepEqual(await broker.address(queue).read('RoutingTypes'), ['ANYCAST']);
    });

    it('reports a duplicate that the broker accepted and dropped as failed', async () => {
      const report = await send(text('x', { address: queue, properties: { _AMQ_DUPL_ID: 'once' } }), { repeat: 2 });
      assert.deepEqual([report.status, report.done, report.failed], ['partial', 1, 1]);
      assert.match(report.items[0].reason, /duplicate id/);
      assert.equal(await broker.count(queue), 1);
    });

    it('stops where a full address rejects messages, and counts only those that arrived', async () => {
      await broker.addressSettings(queue, { addressFullMessagePolicy: 'FAIL', maxSizeMessages: 5 });
      const report = await send(text('secret-body', { address: queue }), { repeat: 200 });
      assert.equal(report.status, 'partial');
      assert.equal(report.done, await broker.count(queue));
      assert.ok(report.skipped > 100 && report.unknown === 0);
      assert.doesNotMatch(JSON.stringify(report), /secret-body/);
    });

    it('does not call sent what a full address accepted and dropped', async () => {
      await broker.addressSettings(queue, { addressFullMessagePolicy: 'DROP', maxSizeMessages: 2 });
      await broker.send(queue, ['a', 'b', 'c', 'd']);
      const report = await send(text('x', { address: queue }));
      assert.deepEqual([report.status, report.done], ['failed', 0]);
      assert.ok(!(await bodies(queue)).includes('x'));
    });

    it('stops at a cancel, with an exact count', async () => {
      const stop = new AbortController();
      const args = { message: text('x', { address: queue }), repeat: 5000, ratePerSecond: 50 };
      const running = product.run('send', args, { signal: stop.signal });
      await eventually(async () => assert.ok((await broker.count(queue)) > 0));
      stop.abort();
      const report = await running;
      assert.deepEqual([report.status, report.done + report.skipped], ['cancelled', 5000], report.notes.join(' '));
      assert.equal(await broker.count(queue), report.done);
    });

    it('tells sent, unsent and unknown apart when the connection is cut, and repeats nothing', async () => {
      const proxy = await startProxy(broker.ports.amqp);
      try {
        connect({ amqpUrl: proxy.url(broker.amqpUrl) });
        const running = send(text('${index}', { address: queue, template: true }), {
          repeat: 2000,
          ratePerSecond: 100,
        });
        await eventually(async () => assert.ok((await broker.count(queue)) > 0));
        proxy.cutAfter(1);
        const report = await running;
        const arrived = await bodies(queue);
        assert.equal(report.status, 'interrupted');
        assert.ok(
          report.unknown > 0 && report.done <= arrived.length && arrived.length <= report.done + report.unknown,
        );
        assert.deepEqual(
          arrived,
          arrived.map((_, index) => String(index)),
        );
      } finally {
        await proxy.close();
      }
    });

    it('changes nothing in a dry run', async () => {
      const report = await send(text('x', { address: queue }), { repeat: 3, dryRun: true });
      assert.deepEqual([report.dryRun, report.done, report.items[0].target], [true, 3, queue]);
      assert.equal(await broker.count(queue), 0);
    });

    it('confirms in a guarded environment, and sends nothing of a file that changed meanwhile', async () => {
      connect({ environment: 'production' });
      const args = { file: write('c.message.json', lines(text('a', { address: queue }))), repeat: 2 };
      await assert.rejects(product.run('send', args), /needs a reason and a change reference/);
      Object.assign(args, { reason: 'test', changeReference: 'CHG-1' });
      product.onConfirm = () => undefined;
      assert.equal(await product.run('send', args), undefined);
      assert.equal(product.confirmations[0].message, `Send 2 messages to ${queue} on "${broker.name}" (production)?`);
      product.onConfirm = ({ buttons }) => (write(args.file, lines(text('b', { address: queue }))), buttons[0]);
      const report = await product.run('send', args);
      assert.deepEqual([report.status, report.done], ['failed', 0]);
      assert.match(report.notes.join(), /changed after it was checked/);
      assert.equal(await broker.count(queue), 0);
    });

    it('needs "send" on every queue that a message can reach', async () => {
      const front = await broker.newQueue('front');
      await broker.createDivert({ address: front, forwardingAddress: queue });
      connect({ access: [{ queues: queue, allow: ['browse'] }] });
      for (const address of [queue, front]) {
        await assert.rejects(send(text('x', { address })), new RegExp(`needs "send" access to ${queue}`));
      }
      assert.equal(await broker.count(front), 0);
    });

    it('refuses arguments that are missing, at odds or past their limits', async () => {
      const message = text('x', { address: queue });
      await assert.rejects(product.run('send'), /either the argument "file" or the argument "message"/);
      await assert.rejects(send(message, { file: 'a' }), /either the argument "file"/);
      await assert.rejects(send(message, { address: queue, queue }), /either the argument "address"/);
      await assert.rejects(product.run('send', { file: '/etc/hostname', picked: true }), /no argument "picked"/);
      for (const repeat of [0, 1.5, mostRepeats + 1]) await assert.rejects(send(message, { repeat }), /"repeat"/);
      const file = write('d.messages.jsonl', lines(message).repeat(mostMessages / mostRepeats + 1));
      await assert.rejects(product.run('send', { file, repeat: mostRepeats }), /10,000,000 at most/);
    });
  });
}

describe('send with management alone', function () {
  this.timeout(120_000);
  let broker, product, queue;
  before(async () => {
    // Only the distribution lets management log a sender in.
    broker = await sharedBroker('2.40');
    product = productFor({ connections: [broker.connection({ amqpUrl: undefined })] });
    queue = await broker.newQueue('text');
  });
  after(() => product.dispose());

  it('sends text with string properties', async () => {
    const message = text('héllo', { address: queue, correlationId: 'c', properties: { n: '7' } });
    const report = await product.run('send', { message, repeat: 2 });
    assert.deepEqual([report.status, report.notes[0]], ['completed', `Taken by ${queue} (2).`]);
    assert.match(report.notes[1], /sets the message's id/);
    const [got] = await broker.consume(queue, 2);
    assert.deepEqual([got.body, got.correlation_id, got.application_properties.n], ['héllo', 'c', '7']);
  });

  it("sends the Send form's example", async () => {
    const message = messageTextOf({ body: 'x', properties: exampleProperties });
    assert.equal((await product.run('send', { queue, message })).done, 1);
    assert.equal((await broker.consume(queue, 1))[0].application_properties.tenant, 'acme');
  });

  it('refuses what only AMQP can carry', async () => {
    for (const more of [
      { body: { base64: 'AAEC' } },
      { delay: 5 },
      { timeToLive: 5 },
      { properties: { n: 7 } },
      { replyTo: 'r' },
    ]) {
      await assert.rejects(
        product.run('send', { message: text('x', { address: queue, ...more }) }),
        /Add "brokerUrl" or "amqpUrl"/,
      );
    }
  });
});
