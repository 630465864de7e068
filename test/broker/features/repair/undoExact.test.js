/** An undo that was promised brings back what was there, past whatever lies on the way, and wherever it is wanted. */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, sharedBroker, startBroker, types, versions } from '../../../support/brokers.js';
import { sharedClassic } from '../../../support/classic.js';
import { browseWithJava, consumeWithJava, rejectWithJava, sendWithJava } from '../../../support/javaClient.js';
import {
  assertReport,
  bodies,
  failingQueue,
  filledQueue,
  names,
  numbered,
  scheduledFor,
  withDeadLetters,
  writingOn,
  writingProduct,
} from '../../../support/writes.js';

const hour = 3_600_000;
const undone = async (product, action, args, done) => {
  const report = await product.write(action, args);
  assertReport(report, { status: 'completed', done, safetyCopy: true });
  assertReport(await product.write('restore', { job: report.id }), { status: 'completed', done });
};
const scheduledOn = async (broker, queue) =>
  JSON.parse(await broker.queue(queue).exec('listScheduledMessagesAsJSON()')).sort((a, b) => a.n - b.n);
const dueOf = (map) => map._AMQ_SCHED_DELIVERY ?? map['x-opt-delivery-time'];
const essence = (map) => [map.n, map.userID, dueOf(map), map.expiration, map.timestamp, map._AMQ_ORIG_QUEUE];

async function purgesScheduled(broker, product) {
  const later = numbered(
    3,
    (n) => ({ ...scheduledFor(hour + n * 1000), absolute_expiry_time: new Date(Date.now() + 9 * hour) }),
    5,
  );
  const queue = await filledQueue(broker, [...numbered(5), ...later]);
  const core = [8, 9].map((n) => ({ text: `m${n}`, properties: { n }, delay: hour, timeToLive: 9 * hour }));
  await broker.sendCore(queue, core);
  const before = (await scheduledOn(broker, queue)).map(essence);
  await undone(product, 'purge', { queue, safetyCopy: true }, 10);
  assert.deepEqual((await scheduledOn(broker, queue)).map(essence), before);
  assert.deepEqual(await bodies(broker, queue), names(5));
  await undone(product, 'cancelScheduled', { queue, selector: 'n = 5 OR n = 8' }, 2);
  await undone(product, 'deleteQueue', { queue }, 10);
  assert.deepEqual((await scheduledOn(broker, queue)).map(essence), before);
  await broker.queue(queue).exec('deliverScheduledMessages(java.lang.String)', '');
  assert.deepEqual((await bodies(broker, queue)).sort(), names(10));
  const own = (await product.run('listJobs')).rows.map(({ id }) => `queuescope.aside.${id}`);
  assert.deepEqual(
    (await broker.read('AddressNames')).filter((name) => own.includes(name)),
    [],
  );
}

async function restoresWildcard(broker, product) {
  const root = broker.unique('prices');
  const multicast = { routingType: 'multicast' };
  const queue = await broker.newQueue('all', { address: `${root}.#`, ...multicast });
  const other = await broker.newQueue('eur', { address: `${root}.eur`, ...multicast });
  const expiry = new Date(Date.now() + hour);
  await broker.send(
    `${root}.eur`,
    numbered(2, () => ({ to: `${root}.eur`, absolute_expiry_time: expiry })),
    { multicast: true },
  );
  await broker.sendCore(`${root}.eur`, { text: 'm2', timeToLive: hour }, { multicast: true });
  const forTopics = () => ({ message_annotations: { 'x-opt-jms-dest': types.wrap_byte(1) } });
  await broker.send(`${root}.usd`, numbered(1, forTopics, 3), { multicast: true });
  await broker.exec('deleteAddress(java.lang.String)', `${root}.usd`).catch(() => undefined);
  const seen = async () => (await broker.browse(queue)).map((each) => [each.body, each.to, each.absolute_expiry_time]);
  const before = await seen();
  await undone(product, 'purge', { queue }, 4);
  const after = await seen();
  assert.deepEqual([after.slice(0, 3), after[3][0], await bodies(broker, other)], [before.slice(0, 3), 'm3', names(3)]);
}

for (const version of versions) {
  describe(`exact undo, on ${version}`, () => {
    let broker, product;
    writingOn(version, (...given) => ([broker, product] = given));

    it('restores a subscription on a wildcard address, and no other', () => restoresWildcard(broker, product));
    it('brings scheduled messages back with their due times and expiry', () => purgesScheduled(broker, product));

    it('copies a small share of a deep queue, and only that, in order', async () => {
      const longId = (n) => ({ message_id: `a-long-id-that-fills-a-filter-quickly-${n}`, durable: false });
      const queue = await filledQueue(broker, numbered(6500, longId));
      await undone(product, 'delete', { queue, selector: 'n >= 100 AND n < 1400' }, 1300);
      assert.deepEqual(await bodies(broker, queue), [...names(100), ...names(5100, 1400), ...names(1300, 100)]);
    });

    it('brings back messages that waited for redelivery, still waiting', async () => {
      const { queue } = await failingQueue(broker, { settings: { redeliveryDelay: hour, maxDeliveryAttempts: 5 } });
      await broker.send(queue, numbered(10));
      await rejectWithJava(broker, 'core', queue, 5, { selector: 'n < 5' });
      await eventually(async () => assert.equal((await broker.counts(queue)).scheduled, 5));
      await undone(product, 'purge', { queue, safetyCopy: true }, 10);
      const { messages, scheduled } = await broker.counts(queue);
      assert.deepEqual([messages, scheduled], [10, 5]);
    });

    it('makes a paused and disabled queue again as it was, and restores into a disabled one', async () => {
      const queue = await filledQueue(broker, numbered(3));
      await broker.queue(queue).exec('pause(boolean)', true);
      await broker.queue(queue).exec('disable()');
      for (const action of ['deleteQueue', 'purge']) {
        await undone(product, action, { queue }, 3);
        const state = await broker.queue(queue).read(['Paused', 'PersistedPause', 'Enabled']);
        assert.deepEqual(
          [state, await bodies(broker, queue)],
          [{ Paused: true, PersistedPause: true, Enabled: false }, names(3)],
        );
      }
    });

    it('keeps in the copy what would lose its expiry on the way, until the way is free', async () => {
      const expiry = new Date(Date.now() + hour);
      const queue = await filledQueue(
        broker,
        numbered(2, (n) => n === 0 && { absolute_expiry_time: expiry }),
      );
      const [name, elsewhere] = [broker.unique('away'), await broker.newQueue()];
      await broker.createDivert({ name, address: queue, forwardingAddress: elsewhere, exclusive: true });
      const { id: job } = await product.write('purge', { queue });
      const promise = product.modal();
      const first = await product.write('restore', { job });
      assertReport(first, { done: 1, skipped: 1 });
      assert.match(first.items[0].reason, new RegExp(`its expiry.*the divert ${name}`));
      assert.match(promise, /1 message with an expiry can be restored only/);
      await broker.exec('destroyDivert(java.lang.String)', name);
      assertReport(await product.write('restore', { job }), { status: 'completed', done: 1 });
      const seen = (await broker.browse(queue)).map((each) => [each.body, each.absolute_expiry_time]);
      assert.deepEqual(
        [seen, await broker.count(elsewhere)],
        [
          [
            ['m1', undefined],
            ['m0', expiry],
          ],
          0,
        ],
      );
    });

    it('resends to one queue past a divert that copies, and can bring the original back', async () => {
      const { queue, dlq } = await withDeadLetters(broker, numbered(1));
      const audit = await broker.newQueue('audit');
      await broker.createDivert({ address: queue, forwardingAddress: audit });
      const [ref] = await product.refsOf(dlq);
      const args = { queue: dlq, ref, target: queue, removeOriginal: true, message: { body: { text: 'mended' } } };
      await undone(product, 'editAndResend', args, 1);
      await product.write('send', { queue, message: { body: { text: 'later' }, delay: hour } });
      const brief = product.write('send', { queue, message: { body: { text: 'brief' }, timeToLive: hour } });
      await assert.rejects(brief, new RegExp(`could reach ${audit}`));
      assert.deepEqual(await Promise.all([queue, audit, dlq].map((each) => bodies(broker, each))), [
        ['mended'],
        [],
        ['m0'],
      ]);
      assert.equal((await broker.counts(queue)).scheduled, 1);
    });
  });
}

describe('exact undo, on a version without the broker’s copy', () => {
  let broker, product;
  before(async () => {
    broker = await startBroker({ version: '2.33' });
    product = writingProduct({ connections: [broker.connection()] });
  });
  after(async () => (product?.dispose(), broker?.stop()));

  it('restores a filtered queue, a wildcard subscription and scheduled messages', async () => {
    const queue = await filledQueue(broker, numbered(3), { filter: 'n < 9' });
    await broker.sendCore(queue, { text: 'm3', properties: { n: 3 } });
    await undone(product, 'delete', { queue, all: true }, 4);
    assert.deepEqual(await bodies(broker, queue), names(4));
    await restoresWildcard(broker, product);
    await purgesScheduled(broker, product);
  });

  it('parks dead letters, and promises no undo that would cost them their origin', async () => {
    const { queue, dlq } = await withDeadLetters(broker, numbered(4));
    assertReport(await product.write('park', { queue: dlq, selector: 'n < 2' }), { done: 2 });
    assertReport(await product.write('retry', { queue: `${dlq}.parked`, all: true }), { done: 2 });
    assert.deepEqual(await bodies(broker, queue), names(2));
    const divert = ['away', 'away', dlq, queue, true, null, null];
    await broker.exec(
      `createDivert(${Array(4).fill('java.lang.String')},boolean,java.lang.String,java.lang.String)`,
      ...divert,
    );
    await product.refuses('purge', { queue: dlq, safetyCopy: true }, /cannot get past the divert away with its origin/);
  });
});

describe('a user who may not create a temporary queue', () => {
  it('is promised no undo that would need one', async () => {
    const broker = await sharedBroker('2.40');
    const { user: amqpUser, password: amqpPassword } = broker.viewer;
    const product = writingProduct({ connections: [broker.connection({ amqpUser, amqpPassword })] });
    try {
      const queue = await filledQueue(broker, numbered(1));
      await broker.exec(
        `addSecuritySettings(${Array(9).fill('java.lang.String')})`,
        queue,
        ...Array(8).fill('amq,viewer'),
      );
      await undone(product, 'delete', { queue, all: true }, 1);
      const divert = { name: broker.unique('away'), address: queue, forwardingAddress: await broker.newQueue() };
      await broker.createDivert({ ...divert, exclusive: true });
      await product.refuses('delete', { queue, all: true, safetyCopy: true }, /may not create a temporary queue/);
      assert.equal(await broker.count(queue), 1);
    } finally {
      product.dispose();
    }
  });
});

describe('a safety copy belongs to its messages', () => {
  let artemis, older, classic, product;
  const connect = (overrides) => ({
    connections: [
      artemis.connection({ name: 'shop', ...overrides }),
      older.connection({ name: 'older' }),
      classic.connection({ name: 'classic', brokerUrl: classic.brokerUrl }),
    ],
  });
  before(
    async () =>
      ([artemis, older, classic] = await Promise.all([sharedBroker(), sharedBroker('2.44'), sharedClassic()])),
  );
  beforeEach(() => (product = writingProduct(connect())));
  afterEach(() => product.dispose());

  it('is listed and restored after a rename, and from another folder', async () => {
    const queues = [await filledQueue(artemis, numbered(3)), await filledQueue(artemis, numbered(3))];
    const jobs = [
      (await product.write('purge', { queue: queues[0] })).id,
      (await product.write('purge', { queue: queues[1] })).id,
    ];
    product.load(connect({ name: 'renamed' }));
    assert.equal((await product.run('listSafetyCopies')).rows.length, 2);
    assertReport(await product.write('restore', { job: jobs[0], connection: undefined }), { done: 3 });
    const other = writingProduct(connect(), { storage: product.storage });
    assertReport(await other.write('restore', { job: jobs[1] }).finally(() => other.dispose()), { done: 3 });
    assert.doesNotMatch(other.modal(), /another broker/);
    for (const queue of queues) assert.deepEqual(await bodies(artemis, queue), names(3));
  });

  it('goes to another queue, broker or kind of broker, or into a file, under the rules of its source', async () => {
    const { queue, dlq } = await failingQueue(artemis);
    const purge = async () => {
      await artemis.sendCore(queue, [{ map: { total: 7n }, properties: { quantity: 7 } }, 'plain']);
      await artemis.reject(queue, 2);
      await artemis.waitForCount(dlq, 2);
      return (await product.write('purge', { queue: dlq })).id;
    };
    const [job, side] = [await purge(), await artemis.newQueue('side')];
    product.load(connect({ access: [{ queues: dlq, allow: ['browse', 'payload', 'manage'] }] }));
    await product.refuses('restore', { job, target: side }, /needs "content" access/);
    await product.refuses('restore', { job, connection: 'older' }, /needs "content" access/);
    await assert.rejects(
      product.run('exportSafetyCopy', { job, file: 'copy.messages.jsonl' }),
      /needs "content" access/,
    );
    product.load(connect());
    assert.equal((await product.run('exportSafetyCopy', { job, file: 'copy.messages.jsonl' })).written, 2);
    const [first] = readFileSync(join(product.folder, 'copy.messages.jsonl'), 'utf8').split('\n');
    assert.deepEqual(JSON.parse(first).origin, { address: queue, queue });

    assertReport(await product.write('restore', { job, target: side }), { status: 'completed', done: 2 });
    assert.match(product.modal(), new RegExp(`taken from ${dlq} on "shop", and its messages go to another queue`));
    await product.refuses('restore', { job }, /restored already/);
    const [original] = await browseWithJava(artemis, 'core', side, 2);
    for (const [connection, broker, client] of [
      ['older', older, 'core'],
      ['classic', classic, 'openwire'],
    ]) {
      const target = await broker.newQueue('elsewhere');
      assertReport(await product.write('restore', { job: await purge(), connection, target }), { done: 2 });
      assert.match(product.modal(), /another broker/);
      const [seen] = await consumeWithJava(broker, client, target, 2);
      assert.deepEqual([seen.class, seen.body, seen.properties.quantity], ['map', original.body, 7]);
    }
  });

  it('brings a cancelled message back to the scheduler of Classic, and a paused queue back paused', async () => {
    const [on, queue] = [{ connection: 'classic' }, await classic.newQueue('later')];
    const properties = { AMQ_SCHEDULED_DELAY: BigInt(hour), quantity: 7 };
    await sendWithJava(classic, 'openwire', queue, [{ text: 'later', properties }, 'now']);
    const scheduler = classic.mbean(`${classic.objectName},service=JobScheduler,name=JMS`);
    const jobs = async () =>
      Object.values(await scheduler.exec('getAllJobs(boolean)', true)).filter((job) => job.destinationName === queue);
    const [before] = await jobs();
    const { id } = await product.write('cancelScheduled', { ...on, queue, all: true });
    assert.deepEqual(await jobs(), []);
    assertReport(await product.write('restore', { ...on, job: id }), { status: 'completed', done: 1 });
    const [after, ...more] = await jobs();
    assert.deepEqual(more, []);
    assert.ok(Math.abs(Date.parse(after.next) - Date.parse(before.next)) < 60_000);
    await scheduler.exec('removeJob(java.lang.String)', after.jobId);

    await classic.queue(queue).exec('pause()');
    const deletion = await product.write('deleteQueue', { ...on, queue });
    assertReport(await product.write('restore', { ...on, job: deletion.id }), { done: 1 });
    assert.deepEqual(await classic.queue(queue).read(['Paused', 'QueueSize']), { Paused: true, QueueSize: 1 });
  });

  it('is restored on Classic after the broker has got another identity', async () => {
    const [on, queue] = [{ connection: 'classic' }, await classic.newQueue('moved')];
    await sendWithJava(classic, 'openwire', queue, names(3));
    const { id } = await product.write('purge', { ...on, queue });
    const file = join(product.storage, 'jobs', id, 'job.json');
    const stored = JSON.parse(readFileSync(file, 'utf8'));
    writeFileSync(file, JSON.stringify({ ...stored, job: { ...stored.job, broker: 'classic-on-its-old-host' } }));
    assertReport(await product.write('restore', { ...on, job: id }), { status: 'completed', done: 3 });
    assert.match(product.modal(), /under another host name/);
    assert.deepEqual(
      (await consumeWithJava(classic, 'openwire', queue, 3)).map(({ body }) => body),
      names(3),
    );
  });
});
