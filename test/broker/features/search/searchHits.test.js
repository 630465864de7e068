import assert from 'node:assert/strict';
import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { SearchSession } from '../../../../src/features/search/ui/session.ts';
import { dataBody, eventually, sharedBroker } from '../../../support/brokers.js';
import { collectGarbage } from '../../../support/garbage.js';
import { idsOf, linesOf, numbered, searchingProducts, startSearch } from '../../../support/searching.js';

describe('what becomes of a hit', () => {
  const productOn = searchingProducts();
  const padding = '.'.repeat(3000);
  let broker, product;
  const refsOf = async (queue, term) =>
    (await product.run('search', { queues: [queue], term })).hits.map(({ ref }) => ref);
  const bodies = async (queue) => (await broker.browse(queue)).map(({ body }) => body.replace(padding, ''));
  before(async () => {
    broker = await sharedBroker();
    product = productOn(broker.connection());
  });

  it('moves and deletes exactly the hits, with or without an id', async () => {
    const [queue, target] = [await broker.newQueue('hits'), await broker.newQueue('target')];
    await broker.send(queue, [...numbered(3), 'no id', 'no id either']);
    await broker.sendStomp(queue, ['stomp one', 'stomp two']);
    assert.equal(
      (await product.run('move', { queue, target, reason: 'test', refs: await refsOf(queue, 'body 1') })).done,
      1,
    );
    const refs = [...(await refsOf(queue, 'either')), ...(await refsOf(queue, 'stomp one'))];
    assert.equal((await product.run('delete', { queue, refs, reason: 'test' })).done, 2);
    assert.deepEqual(
      [await bodies(queue), await bodies(target)],
      [['body 0', 'body 2', 'no id', 'stomp two'], ['body 1']],
    );
  });

  it('frees 256 MB of hits when their page closes, and keeps the one that was opened', async () => {
    const queue = await broker.newQueue('heavy');
    const body = dataBody(Buffer.alloc(1024 * 1024, 'pin '));
    for (let sent = 0; sent < 260; sent += 20)
      await broker.send(
        queue,
        numbered(20, (n) => ({ body, durable: false, message_id: `m${sent + n}` })),
      );
    const own = productOn(broker.connection(), { settings: { 'search.previewBytes': 1024 * 1024 } });
    const megabytes = () => {
      collectGarbage();
      const { heapUsed, external } = process.memoryUsage();
      return (heapUsed + external) / 2 ** 20;
    };
    const [session, search] = [new SearchSession(), startSearch(own, [queue], { term: 'pin' })];
    session.show(search);
    await search.settled();
    assert.equal(search.stop, 'maxBufferMegabytes');
    const [opened, other] = search.results.hits.slice(-2).map(({ row }) => row.ref);
    await own.run('openMessage', { queue, ref: opened });
    const held = megabytes();
    session.dispose();
    await eventually(() => assert.ok(held - megabytes() > 200, `${held} MB became ${megabytes()}`));
    assert.ok((await own.run('openMessage', { queue, ref: opened })).messageId);
    await assert.rejects(own.run('openMessage', { queue, ref: other }), /has expired/);
    await broker.queue(queue).exec('removeAllMessages()');
  });

  it('shows a hit that has a lookalike, and will not change either', async () => {
    const queue = await broker.newQueue('twins');
    await broker.send(
      queue,
      ['hay', 'pin'].map((end) => ({ message_id: 'same', body: padding + end })),
    );
    const refs = await refsOf(queue, 'pin');
    assert.equal((await product.run('openMessage', { queue, ref: refs[0] })).body.text, `${padding}pin`);
    await assert.rejects(product.run('delete', { queue, refs, reason: 'test' }), /2 messages that could be it/);
    assert.deepEqual(await bodies(queue), ['hay', 'pin']);
  });

  it('does not take the lookalike that is left for a hit that has gone', async () => {
    const queue = await broker.newQueue('left');
    await broker.send(
      queue,
      ['pin', 'hay'].map((end) => ({ message_id: 'same', body: padding + end })),
    );
    const refs = await refsOf(queue, 'pin');
    await broker.consume(queue, 1);
    await assert.rejects(product.run('openMessage', { queue, ref: refs[0] }), /no longer waiting.*Search again/);
    const report = await product.run('delete', { queue, refs, reason: 'test' });
    assert.deepEqual([report.done, report.skipped, await bodies(queue)], [0, 1, ['hay']]);
  });

  it('says to search again once newer results have taken the memory of a reference', async () => {
    const queue = await broker.newQueue('expiry');
    await broker.send(
      queue,
      numbered(12, () => ({ body: 'x'.repeat(60_000) })),
    );
    const small = productOn(broker.connection(), { settings: { 'search.maxBufferMegabytes': 1 } });
    const search = () => small.run('search', { queues: [queue] });
    const [first, second] = [await search(), await search()];
    await assert.rejects(small.run('openMessage', { queue, ref: first.hits[0].ref }), /expired.*search again/);
    assert.equal((await small.run('openMessage', { queue, ref: second.hits[0].ref })).messageId, 'm0');
  });

  describe('under masking', () => {
    const card = '4111 1111 1111 1111';
    const file = { masking: [{ property: 'ssn' }, { property: 'subject' }] };
    let queue;
    before(async () => {
      queue = await broker.newQueue('secrets');
      const body = `{"ssn":"${'0'.repeat(20_000)}-planted-6789","card":"${card}","note":"gift"}`;
      await broker.send(queue, [
        { message_id: 'text', correlation_id: 'ann@example.com', application_properties: { ssn: '123-planted' }, body },
        { message_id: 'gzip', body: dataBody(gzipSync(body)) },
        { message_id: 'map', body: { ssn: 'planted', card, note: 'gift' } },
      ]);
    });

    it('finds a secret for a user with content access, and still keeps it out of the results', async () => {
      const trusted = productOn(broker.connection(), { file });
      for (const term of ['planted', '1111', 'gift']) {
        const search = startSearch(trusted, [queue], { term });
        await search.settled();
        const excerpts = search.results.hits.map(({ excerpt }) => excerpt);
        assert.deepEqual(
          excerpts.map(({ text, match }) => match && text.slice(...match)),
          Array(3).fill(term === 'gift' ? term : null),
        );
        assert.doesNotMatch(JSON.stringify(excerpts), /planted|1111|6789|0000/);
      }
      const stored = await readdir(trusted.storage, { recursive: true, withFileTypes: true });
      const texts = stored
        .filter((each) => each.isFile())
        .map((each) => readFile(path.join(each.parentPath, each.name), 'utf8'));
      const kept = (await Promise.all(texts)).join();
      assert.match(kept, /"action":"search"/);
      assert.doesNotMatch(kept, /planted|gift/);
    });

    it('lets nothing hidden be guessed without content access, and exports it masked', async () => {
      const limited = productOn(broker.connection({ access: [{ queues: '*', allow: ['browse', 'payload'] }] }), {
        file,
      });
      const search = (args) => limited.run('search', { queues: [queue], ...args });
      for (const args of [
        { term: 'gift', fields: ['payload'] },
        { term: 'planted', fields: ['messageId', 'properties'] },
        { term: '$.note', mode: 'jsonPath' },
        { payload: 'gift' },
        { property: { name: 'ssn' } },
        { selector: "ssn LIKE '1%'" },
        { selector: "JMSCorrelationID IN ('ann@example.com')" },
        { selector: "JMSType LIKE 'a%'" },
      ]) {
        await assert.rejects(search(args), /needs "content" access/);
      }
      for (const args of [{ term: 'gift' }, { term: 'ann@' }, { correlationId: 'ann@example.com' }]) {
        assert.deepEqual((await search(args)).hits, []);
      }
      const narrowed = await search({ term: 'gzip' });
      assert.deepEqual([idsOf(narrowed), narrowed.complete], [['gzip'], false]);
      assert.equal((await search({ term: 'gzip', fields: ['messageId'] })).complete, true);
      assert.ok(
        (await limited.run('readAudit')).rows.some(
          ({ action, outcome }) => action === 'search' && outcome === 'refused',
        ),
      );

      assert.equal((await limited.run('export', { queue, file: 'masked.messages.jsonl' })).masked, 3);
      const lines = await linesOf(limited, 'masked.messages.jsonl');
      assert.deepEqual(
        lines.map(({ incomplete }) => incomplete),
        ['masked', 'masked', 'masked'],
      );
      assert.doesNotMatch(JSON.stringify(lines), /planted|1111|ann@|H4sI/);
    });
  });
});
