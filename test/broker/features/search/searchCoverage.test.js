import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { dataBody, eventually, sharedBroker, startProxy, types, unique } from '../../../support/brokers.js';
import { idsOf, numbered, searchingProducts, startSearch } from '../../../support/searching.js';
import { isWhole } from '../../../../src/model/coverage.ts';

describe('how far a search says that it looked', () => {
  const productOn = searchingProducts();
  let broker, product, hundred;
  const noBrowser = (queue) =>
    eventually(async () => {
      const options = JSON.stringify({ field: 'queue', operation: 'EQUALS', value: queue });
      assert.equal(JSON.parse(await broker.exec('listConsumers(java.lang.String,int,int)', options, 1, 9)).count, 0);
    });

  before(async () => {
    broker = await sharedBroker();
    product = productOn(broker.connection());
    hundred = await broker.newQueue('hundred');
    await broker.send(
      hundred,
      numbered(100, (n) => ({ body: `${n % 10 ? 'hay' : 'pin'} ${'.'.repeat(30_000)}` })),
    );
  });
  after(() => broker.queue(hundred).exec('removeAllMessages()'));

  it('covers names and globs once each, and names the queues that it skipped', async () => {
    const prefix = unique('many');
    for (const name of ['a', 'b', 'empty', 'secret']) await broker.createQueue(`${prefix}.${name}`);
    for (const name of ['a', 'b', 'secret']) await broker.send(`${prefix}.${name}`, { message_id: name, body: 'pin' });
    const limited = productOn(broker.connection({ access: [{ queues: '*.secret', allow: ['send'] }] }));
    const result = await limited.run('search', { queues: [`${prefix}.*`, `${prefix}.a`, 'nowhere'], term: 'pin' });
    assert.deepEqual(
      result.hits.map(({ queue }) => queue),
      [`${prefix}.a`, `${prefix}.b`],
    );
    assert.deepEqual([result.scanned, result.total, result.complete], [2, 2, false]);
    assert.deepEqual(
      result.skipped.map(({ queue }) => queue),
      ['nowhere', `${prefix}.secret`],
    );
    assert.match(result.skipped[1].reason, /needs "browse" access/);
  });

  it('takes a queue named like a glob literally', async () => {
    const prefix = unique('TMP');
    await broker.createQueue(`${prefix}.*`, { address: unique('star') });
    await broker.send(await broker.createQueue(`${prefix}.other`), 'pin');
    assert.deepEqual(await product.run('search', { queues: [`${prefix}.*`], term: 'pin' }), {
      hits: [],
      scanned: 0,
      total: 0,
      complete: true,
    });
  });

  it('names the limit that ended it, and is complete where the queue ends at the limit', async () => {
    const run = (args, on = product) => on.run('search', { queues: [hundred], term: 'pin', ...args });
    const short = await run({ maxScanned: 99 });
    assert.deepEqual([short.hits.length, short.scanned, short.total, short.complete], [10, 99, 100, false]);
    assert.match(short.reason, /limit of 99 messages scanned \(queuescope.search.maxScanned\)/);
    assert.equal((await run({ maxScanned: 100 })).complete, true);
    const few = await run({ maxResults: 2 });
    assert.deepEqual([idsOf(few), few.scanned, few.complete], [['m0', 'm10'], 11, false]);
    assert.match(few.reason, /limit of 2 results/);

    const small = productOn(broker.connection(), { settings: { 'search.maxBufferMegabytes': 1 } });
    const full = await run({ term: '...' }, small);
    assert.ok(full.hits.length > 30 && full.hits.length < 36, String(full.hits.length));
    assert.match(full.reason, /limit of 1.0 MiB of results in memory/);
    small.settings['search.previewBytes'] = 4096;
    assert.equal((await run({ term: '...' }, small)).complete, true);
    await noBrowser(hundred);
  });

  it('continues from where it stopped, even after the head of the queue has gone', async () => {
    const queue = await broker.newQueue('continue');
    await broker.send(queue, numbered(30));
    const search = startSearch(product, [queue], { term: 'body' }, { maxScanned: 12, maxResults: 20 });
    const ids = async () => (
      await search.settled(),
      search.results.hits.map(({ row }) => row.messageId.value.slice(1)).map(Number)
    );
    const range = (from, to) => Array.from({ length: to - from }, (_, n) => from + n);
    assert.deepEqual([await ids(), search.status, search.stop], [range(0, 12), 'resting', 'maxScanned']);
    await broker.consume(queue, 5);
    search.continue();
    assert.deepEqual([await ids(), search.stop], [range(0, 20), 'maxResults']);
    search.continue();
    assert.deepEqual([await ids(), search.results.dropped, isWhole(search.coverage)], [range(20, 30), 20, true]);
  });

  it('lets go of the queue when it is cancelled at rest', async () => {
    const search = startSearch(product, [hundred], { term: 'pin' }, { maxScanned: 1 });
    await search.settled();
    search.cancel();
    assert.deepEqual([search.status, search.results.hits.length], ['ended', 1]);
    await noBrowser(hundred);
  });

  it('matches scheduled and in-flight messages by id and properties, and says so', async () => {
    const queue = await broker.newQueue('held');
    const later = { 'x-opt-delivery-time': types.wrap_long(Date.now() + 3_600_000) };
    const tagged = (n) => ({ application_properties: { tag: `pin${n}` }, message_annotations: n === 2 ? later : {} });
    await broker.send(queue, numbered(3, tagged));
    const consumer = await broker.hold(queue, 1);
    try {
      const result = await product.run('search', { queues: [queue], term: 'pin' });
      assert.deepEqual(
        result.hits.map(({ messageId, state }) => [messageId, state]),
        [
          ['m1', undefined],
          ['m2', 'scheduled'],
          ['m0', 'in-flight'],
        ],
      );
      assert.deepEqual([result.scanned, result.total, result.complete], [3, 3, false]);
      assert.match(result.reason, /1 scheduled message could be matched by id and properties only/);
      const selected = await product.run('search', { queues: [queue], selector: "tag = 'pin2'" });
      assert.deepEqual([idsOf(selected), selected.complete], [['m2'], true]);
    } finally {
      await consumer.close();
    }
  });

  it('leaves more than 10,000 scheduled messages unread until it is asked for them', async () => {
    const queue = await broker.newQueue('crowd');
    const later = { durable: false, message_annotations: { 'x-opt-delivery-delay': types.wrap_long(3_600_000) } };
    await broker.send(
      queue,
      numbered(10_001, () => later),
    );
    try {
      const args = { queues: [queue], messageId: 'm10000' };
      const spared = await product.run('search', args);
      assert.deepEqual([spared.scanned, spared.total, spared.complete], [0, 10_001, false]);
      assert.match(spared.reason, /10,001 scheduled messages went unsearched/);
      const asked = await product.run('search', { ...args, allHeld: true });
      assert.deepEqual([idsOf(asked), asked.scanned, asked.complete], [['m10000'], 10_001, true]);
    } finally {
      await broker.queue(queue).exec('removeAllMessages()');
    }
  });

  it('searches what management shows where there is no messaging port, and calls that partial', async () => {
    const blind = productOn(broker.connection({ amqpUrl: undefined }));
    const result = await blind.run('search', { queues: [hundred], term: 'PIN' });
    assert.deepEqual([result.hits.length, result.scanned, result.total, result.complete], [10, 100, 100, false]);
    assert.match(result.reason, /Only what the broker lists was searched.*Add "brokerUrl" or "amqpUrl"/);
  });

  it('does not purge a queue that a browser would purge', async () => {
    const queue = await broker.newQueue('fragile', { 'purge-on-no-consumers': true });
    const consumer = await broker.hold(queue, 0);
    await broker.send(queue, numbered(2));
    const result = await product.run('search', { queues: [queue], term: 'body 1' });
    assert.deepEqual([idsOf(result), result.complete, await broker.count(queue)], [['m1'], false, 2]);
    await consumer.close();
  });

  it('stops a runaway regular expression, and a gzip body that unpacks too far', async () => {
    const queue = await broker.newQueue('runaway');
    const bomb = dataBody(gzipSync(Buffer.alloc(32 * 1024 * 1024 + 1, 'b')));
    await broker.send(
      queue,
      numbered(3, (n) => ({ body: ['aaa', bomb, `${'a'.repeat(60)}!`][n] })),
    );
    const result = await product.run('search', { queues: [queue], term: '^(a+)+$', mode: 'regex' });
    assert.deepEqual([idsOf(result), result.scanned, result.complete], [['m0'], 2, false]);
    assert.match(result.reason, /unpacks past the limit of 32.0 MiB.*regular expression ran for 2 s/);
    await noBrowser(queue);
  });

  it('asks nothing before it scans a queue with no dead-letter queue, in production too', async () => {
    const bare = await broker.newQueue('bare');
    await broker.addressSettings(bare, { deadLetterAddress: unique('nowhere') });
    await broker.sendCore(bare, 'pin');
    const guarded = productOn(broker.connection({ environment: 'production' }));
    const { hits } = await guarded.run('search', { queues: [bare], term: 'pin', quiet: false });
    assert.deepEqual([hits.length, guarded.confirmations], [1, []]);
  });

  describe('when the network fails', () => {
    let amqp, management, proxied;
    beforeEach(async () => {
      [amqp, management] = await Promise.all([startProxy(broker.ports.amqp), startProxy(broker.ports.management)]);
      proxied = productOn(
        broker.connection({ amqpUrl: amqp.url(broker.amqpUrl), managementUrl: management.url(broker.managementUrl) }),
      );
    });
    afterEach(() => Promise.all([amqp.close(), management.close()]));
    const run = (options) => proxied.run('search', { queues: [hundred], term: 'pin' }, options);

    it('keeps its hits when the connection is cut in mid-scan, and works again afterwards', async () => {
      amqp.cutAfter(1_500_000);
      const cut = await run();
      assert.equal(cut.complete, false);
      assert.ok(cut.scanned < 100 && cut.total === 100);
      assert.equal(cut.hits.length, Math.ceil(cut.scanned / 10));
      assert.match(cut.reason, /127\.0\.0\.1/);
      assert.equal((await run()).complete, true);
      assert.equal(await broker.count(hundred), 100);
    });

    it('falls back on the listing when the AMQP port refuses, and says why', async () => {
      await amqp.close();
      const result = await run();
      assert.deepEqual([result.hits.length, result.complete], [10, false]);
      assert.match(result.reason, /Only what the broker lists.*refused/);
    });

    it('fails, rather than find nothing, when management is cut off', async () => {
      await run();
      management.cutAfter(20);
      await assert.rejects(run(), /127\.0\.0\.1/);
      assert.equal((await run()).complete, true);
    });

    it('can be cancelled while the broker is silent, and keeps the hits so far', async () => {
      const queue = await broker.newQueue('stalled');
      await broker.send(queue, numbered(3));
      const search = startSearch(proxied, [queue, hundred], { term: 'body' }, { maxScanned: 2 });
      await search.settled();
      amqp.stall();
      search.continue();
      await eventually(() => assert.equal(search.results.scanned, 3));
      search.cancel();
      assert.deepEqual([search.status, isWhole(search.coverage), search.results.hits.length], ['ended', false, 3]);
      amqp.resume();
      await eventually(() => assert.equal(amqp.open, 0));
    });
  });
});
