import assert from 'node:assert/strict';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { eventually, sharedBroker } from '../../../support/brokers.js';
import { sharedClassic } from '../../../support/classic.js';
import { commandLineFor } from '../../../support/commandLine.js';
import { env, opened } from '../../../support/editorStandIn.js';
import { consumeWithJava, deadLetterWithJava, rejectWithJava, sendWithJava } from '../../../support/javaClient.js';
import { buttonsIn, panelsFor } from '../../../support/panels.js';
import { linesOf, searchingProducts } from '../../../support/searching.js';
import { failingQueue } from '../../../support/writes.js';

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const trace = (n) =>
  `org.springframework.Wrapper: it threw\n\tat org.springframework.A.b(A.java:1)\nCaused by: com.shop.PayException: order ${n} of ann@example.com is declined\n\tat com.shop.Gateway.post(Gateway.java:88)`;
const order = (n, more) => JSON.stringify({ order: `A-${n}`, currency: ['EUR', 'USD', 'GBP'][n % 3], ...more });
/** In turn: a trace, a trace, a currency, and nothing to tell. */
const failing = (n) =>
  n % 4 < 2
    ? { text: order(n), properties: { detail: trace(n) } }
    : { text: order(n, n % 4 === 2 && { currency: 'CHF' }) };
const healthy = (n) => ({ text: order(1000 + n) });
const file = 'src/main/java/com/shop/Gateway.java';

describe('triage', () => {
  const productOn = searchingProducts();
  async function productWith(broker, entry) {
    const product = productOn(
      broker.connection({ name: 'dev', environment: 'development', brokerUrl: broker.brokerUrl, ...entry }),
    );
    await mkdir(path.dirname(path.join(product.folder, file)), { recursive: true });
    await writeFile(path.join(product.folder, file), '');
    return product;
  }
  const onArtemis = async () => ({ broker: await sharedBroker(), ...(await failingQueue(await sharedBroker())) });
  async function onClassic() {
    const broker = await sharedClassic();
    const queue = await broker.newQueue('own.orders');
    return { broker, queue, dlq: `DLQ.${queue}` };
  }

  for (const [client, place, death, timeIs] of [
    ['core', onArtemis, 'No reason recorded', 'sent'],
    ['qpid', onArtemis, 'No reason recorded', 'sent'],
    ['openwire', onClassic, 'Redelivered too often', 'failed'],
  ]) {
    it(`groups what ${client} consumers failed on, and acts on exactly one group's messages`, async () => {
      const { broker, queue, dlq } = await place();
      const ids = await deadLetterWithJava(broker, client, queue, times(80, failing));
      await broker.waitForCount(dlq, 80);
      await sendWithJava(broker, client, queue, times(100, healthy));
      const product = await productWith(broker);
      const run = (name, args) => product.run(name, { queue: dlq, ...args });

      const { failures, ...coverage } = await run('triage');
      assert.deepEqual(coverage, { scanned: 80, total: 80, complete: true });
      const [traced, swiss, rest] = failures;
      assert.deepEqual(
        failures.map(({ count, origins, exception, location, marker, timeIs }) => [
          count,
          origins,
          exception,
          location,
          marker,
          timeIs,
        ]),
        [
          [40, [queue], 'com.shop.PayException', { file, line: 88 }, null, timeIs],
          [20, [queue], null, null, { field: '$.currency', value: 'CHF' }, timeIs],
          [20, [queue], null, null, null, timeIs],
        ],
      );
      assert.match(traced.summary, /^PayException: order \* of \* is declined$/);
      assert.deepEqual([swiss.summary, rest.summary], [`${death}: $.currency = CHF`, death]);
      assert.equal(swiss.evidence, `True of 20 of the 40 without a trace, and of none of the 100 waiting on ${queue}.`);
      assert.ok(traced.first <= traced.last && Date.now() - Date.parse(traced.first) < 600_000);
      assert.deepEqual([await broker.count(queue), await broker.count(dlq)], [100, 80]);

      await consumeWithJava(broker, client, queue, 100);
      await deadLetterWithJava(broker, client, queue, times(4, failing));
      await broker.waitForCount(dlq, 84);
      const swissIds = ids.filter((_, n) => n % 4 === 2);
      const listed = await run('browse', { failure: swiss.id, offset: 15 });
      assert.deepEqual([listed.rows.map(({ messageId }) => messageId), listed.total], [swissIds.slice(15), 20]);
      assert.equal((await run('export', { failure: swiss.id, file: 'swiss.messages.jsonl' })).complete, true);
      assert.deepEqual(
        (await linesOf(product, 'swiss.messages.jsonl')).map(({ messageId }) => messageId),
        swissIds,
      );

      assert.equal((await run('retry', { failure: swiss.id, limit: 5 })).done, 5);
      assert.deepEqual(await rejectWithJava(broker, client, queue, 5), swissIds.slice(0, 5));
      await broker.waitForCount(dlq, 84);
      assert.equal((await run('retry', { failure: swiss.id })).done, 15);
      assert.match(product.confirmations.at(-1).detail, /Of those 20, it leaves out 5 that no longer wait there/);
      assert.deepEqual(
        (await consumeWithJava(broker, client, queue, 15)).map(({ messageId }) => messageId),
        swissIds.slice(5),
      );
      await assert.rejects(
        run('delete', { reason: 'Test', failure: swiss.id }),
        /No message of this failure was found waiting/,
      );

      const again = await run('triage');
      assert.deepEqual(
        again.failures.map(({ count, trend }) => [count, trend]),
        [
          [42, 'growing'],
          [27, undefined],
        ],
      );
      assert.match(again.failures[1].evidence, /Too few messages wait/);
      assert.equal((await run('delete', { reason: 'Test', failure: traced.id })).done, 40);
      const [target, at] = [await broker.newQueue('held'), new Date(Date.now() + 3_600_000).toISOString()];
      const later = await run('move', { reason: 'Test', failure: rest.id, target, at });
      assert.equal((await run('park', { reason: 'Test', failure: rest.id, limit: 12 })).done, 12);
      await product.engine.writes.schedule.runNow(later.id, product.caller);
      assert.deepEqual(
        (await consumeWithJava(broker, client, target, 8)).map(({ messageId }) => messageId),
        ids.filter((_, n) => n % 4 === 3).slice(12),
      );
      await broker.waitForCount(dlq, 9);

      await assert.rejects(product.run('delete', { reason: 'Test', queue, failure: rest.id }), /belongs to the queue/);
      await assert.rejects(run('delete', { reason: 'Test', failure: 'nothing' }), /expired or is unknown/);
      await assert.rejects(run('delete', { reason: 'Test', failure: rest.id, all: true }), /exactly one of/);
      for (const entry of await readdir(product.storage, { recursive: true, withFileTypes: true })) {
        const stored = path.join(entry.parentPath ?? entry.path, entry.name);
        if (entry.isFile() && !stored.includes('copies'))
          assert.doesNotMatch(await readFile(stored, 'utf8'), /PayException|CHF|currency/, stored);
      }
    });
  }

  for (const [client, place] of [
    ['core', onArtemis],
    ['openwire', onClassic],
  ]) {
    it(`keeps to a group of what ${client} consumers failed on, on a connection with no messaging port`, async () => {
      const { broker, queue, dlq } = await place();
      const letter = (n) => ({ text: order(n), properties: { error: n % 2 ? `Disk ${n} is full` : 'No stock' } });
      const ids = await deadLetterWithJava(broker, client, queue, times(5, letter));
      await broker.waitForCount(dlq, 5);
      const product = await productWith(broker, { brokerUrl: undefined, amqpUrl: undefined });
      const { failures } = await product.run('triage', { queue: dlq });
      assert.deepEqual(
        failures.map(({ count, summary, origins }) => [count, summary, origins]),
        [
          [3, 'No stock', [queue]],
          [2, 'Disk * is full', [queue]],
        ],
      );
      assert.equal((await product.run('retry', { queue: dlq, failure: failures[1].id })).done, 2);
      assert.deepEqual(await rejectWithJava(broker, client, queue, 2), [ids[1], ids[3]]);
      await broker.waitForCount(dlq, 5);
      const again = product.run('retry', { queue: dlq, failure: failures[1].id });
      if (client === 'core') return assert.rejects(again, /No message of this failure/);
      // Classic's management shows nothing that a message's return would change.
      assert.equal((await again).done, 2);
      assert.match(product.confirmations.at(-1).detail, /come back unchanged is taken too/);
    });
  }

  it("groups by what a listener threw, from Classic's failure cause", async () => {
    const { broker, queue, dlq } = await onClassic();
    await sendWithJava(broker, 'openwire', queue, times(3, healthy));
    await rejectWithJava(broker, 'openwire', queue, 3, { throwing: 'No price for order' });
    await broker.waitForCount(dlq, 3);
    const { failures } = await (await productWith(broker)).run('triage', { queue: dlq });
    assert.deepEqual(
      failures.map(({ count, exception, summary }) => [count, exception, summary]),
      [[3, 'java.lang.IllegalArgumentException', 'IllegalArgumentException: No price for order *']],
    );
  });

  it("takes an application's origin from its property, and tells messages without ids apart by content", async () => {
    const broker = await sharedBroker();
    const [queue, dlq, held] = await Promise.all(['orders', 'camel', 'held'].map((name) => broker.newQueue(name)));
    const letter = (n) => ({
      body: JSON.stringify({
        padding: 'x'.repeat(400),
        error: { message: n % 2 ? `Disk ${n} is full` : 'No such customer' },
      }),
      application_properties: { CamelFailureEndpoint: `jms://queue:${queue}?concurrentConsumers=2` },
    });
    await broker.send(dlq, times(7, letter));
    const product = await productWith(broker);
    const { failures } = await product.run('triage', { queue: dlq });
    assert.deepEqual(
      failures.map(({ count, summary, origins, originProperty, first }) => [
        count,
        summary,
        origins,
        originProperty,
        first,
      ]),
      [
        [4, 'No such customer'],
        [3, 'Disk * is full'],
      ].map((own) => [...own, [queue], 'CamelFailureEndpoint', null]),
    );
    await broker.send(dlq, [letter(0), letter(9)]);
    assert.equal((await product.run('resubmit', { queue: dlq, failure: failures[0].id, target: held })).done, 4);
    assert.equal(
      (await product.run('retry', { queue: dlq, failure: failures[1].id, originProperty: 'CamelFailureEndpoint' }))
        .done,
      3,
    );
    assert.deepEqual(
      (await broker.consume(queue, 3)).map(({ body }) => body),
      [1, 3, 5].map((n) => letter(n).body),
    );
  });

  it('tells expired messages by when they expired, and compares with what a tail saw', async () => {
    const { broker, queue, dlq } = await onArtemis();
    await broker.addressSettings(queue, { deadLetterAddress: dlq, expiryAddress: dlq });
    await broker.deadLetter(
      queue,
      times(12, (n) => ({ body: order(n), application_properties: { region: 'north' } })),
    );
    await broker.send(
      queue,
      times(2, (n) => ({ body: order(n) })),
    );
    await broker.queue(queue).exec('expireMessages(java.lang.String)', '');
    const product = await productWith(broker);
    await product.run('startTail', { queue });
    await sendWithJava(
      broker,
      'core',
      queue,
      times(40, (n) => ({ ...healthy(n), properties: { region: n % 2 ? 'east' : 'west' } })),
    );
    await consumeWithJava(broker, 'core', queue, 40);
    const [marked, expired] = await eventually(async () => {
      const { failures } = await product.run('triage', { queue: dlq });
      assert.match(failures[0].evidence, /True of all 12, and of none of the 40 that a tail saw/);
      return failures;
    });
    await product.run('stopTail', { address: queue });
    assert.deepEqual(marked.marker, { field: 'region', value: 'north' });
    assert.deepEqual([expired.count, expired.summary.split(':')[0], expired.timeIs], [2, 'Expired', 'failed']);
  });

  describe('of one pile', () => {
    let broker, queue, dlq, cli;
    after(() => cli?.dispose());
    before(async () => {
      ({ broker, queue, dlq } = await onArtemis());
      await deadLetterWithJava(broker, 'core', queue, times(40, failing));
      await sendWithJava(broker, 'core', queue, times(100, healthy));
    });

    it('gives no cause or marker without "content", and says so', async () => {
      const result = await (
        await productWith(broker, { access: [{ queues: '*', allow: ['browse', 'payload'] }] })
      ).run('triage', { queue: dlq });
      assert.deepEqual(
        [result.failures.map(({ count, origins }) => [count, origins]), result.complete],
        [[[40, [queue]]], false],
      );
      assert.match(result.reason, /needs "content" access/);
      const { failures } = await (
        await productWith(broker, { access: [{ queues: queue, allow: ['browse'] }] })
      ).run('triage', { queue: dlq });
      assert.match(failures[1].evidence, /Comparing them with healthy messages needs "content" access/);
      assert.doesNotMatch(JSON.stringify([result, failures[1]]), /PayException|CHF/);
    });

    it('keeps to a selector, and shows what it had read when it is cancelled', async () => {
      const product = await productWith(broker);
      const some = await product.run('triage', { queue: dlq, selector: 'detail IS NOT NULL' });
      assert.deepEqual([some.failures.map(({ count }) => count), some.total, some.complete], [[20], 20, true]);
      assert.equal((await product.run('browse', { queue: dlq, failure: some.failures[0].id })).total, 20);
      const stop = new AbortController();
      const caller = { signal: stop.signal, interactive: false, onProgress: (read) => read > 0 && stop.abort() };
      const cut = await product.engine.api.run('triage', { connection: 'dev', queue: dlq }, caller);
      assert.deepEqual([cut.complete, cut.failures.reduce((sum, { count }) => sum + count, 0)], [false, cut.scanned]);
      assert.match(cut.reason, /cancelled after \d+ of 40 messages|Not all those without a trace were compared/);
    });

    it('acts on the node that was read, where a write names none', async () => {
      const { user, password, managementUrl, brokerUrl } = broker;
      const nodes = ['a', 'b'].map((name) => ({ name, managementUrl, brokerUrl }));
      const product = productOn({ name: 'dev', environment: 'development', user, password, nodes });
      const { failures } = await product.run('triage', { queue: dlq, node: 'b' });
      const { node, done } = await product.run('retry', { queue: dlq, failure: failures[0].id, dryRun: true });
      assert.deepEqual([node, done], ['b', 20]);
    });

    it('has a tab that reads only when asked, and that Diagnose leads to', async () => {
      const product = await productWith(broker);
      const screens = await panelsFor(product);
      try {
        const page = screens.open({ page: 'queue', queue: dlq });
        await page.shows(({ tabs }) => assert.equal(tabs[0].label, 'Failures'));
        page.send({ type: 'go', route: page.frame.view.tabs[0].link });
        await page.shows(({ blocks }) => assert.equal(blocks[0].title, 'Why did these 40 messages fail?'));
        assert.doesNotMatch(JSON.stringify(await product.run('readAudit')), /triage/);
        page.press('Find the Causes');
        const [traced, swiss] = await page.shows(({ blocks }) => blocks.find(({ type }) => type === 'ranking').items);
        assert.deepEqual(
          [traced.title, traced.share, traced.place.label, swiss.title],
          ['PayException', '50%', 'Gateway.java:88', '$.currency = CHF'],
        );
        assert.equal(
          traced.timeline.bars.reduce((sum, count) => sum + count),
          20,
        );
        page.press('Retry in Steps…', { view: swiss });
        const [name, { failure, inSteps }] = await eventually(() => screens.executed.at(-1) ?? assert.fail());
        assert.deepEqual([name, failure, inSteps], ['queuescope.retry', swiss.key, true]);
        page.press('Copy as Markdown');
        await eventually(() =>
          assert.match(
            env.clipboard.text,
            /\| 20 \| PayException: order .* \| src\/main\/java\/com\/shop\/Gateway.java:88 \|/,
          ),
        );
        assert.doesNotMatch(env.clipboard.text, /ann/);
        page.press('Copy as Command');
        await eventually(() => assert.equal(env.clipboard.text, `queuescope triage --connection dev --queue ${dlq}`));
        page.press('Save a Sample as Fixture', { view: swiss });
        const { ref } = await eventually(() => {
          assert.equal(screens.executed.at(-1)[0], 'queuescope.saveAsFixture');
          return screens.executed.at(-1)[1];
        });
        assert.equal(product.engine.refs.peek(ref).row.preview.body.text, failing(2).text);
        page.send({ type: 'go', route: swiss.link });
        await page.shows(({ blocks }) => assert.equal(blocks.at(-1).rows.length, 10));
        page.press('Open a Sample');
        await eventually(() => {
          const { view } = opened.at(-1).frame;
          assert.equal(view.kind, 'Message');
          assert.match(JSON.stringify(view), /A-2\b/);
        });

        const other = screens.open({ page: 'queue', queue });
        await other.shows(({ tabs }) => assert.equal(tabs[0].label, 'Overview'));
        const diagnosis = screens.open({ page: 'diagnosis', queue });
        await diagnosis.shows((view) => assert.ok(buttonsIn(view).some(({ label }) => label === 'Find the Causes')));
        diagnosis.press('Find the Causes');
        await eventually(() => assert.equal(screens.executed.at(-1)[0], 'queuescope.triage'));
        assert.equal(
          (await product.run('triage', { queue: dlq, selector: screens.executed.at(-1)[1].selector })).scanned,
          40,
        );
      } finally {
        screens.dispose();
      }
    });

    it('prints ids that the next call of the command line takes', async () => {
      cli = await commandLineFor({
        connections: [broker.connection({ name: 'dev', environment: 'development', brokerUrl: broker.brokerUrl })],
      });
      const { failures } = await cli.json('triage', '--queue', dlq);
      assert.match(
        (await cli.run('triage', '--queue', dlq)).out,
        /^ID +COUNT +ORIGINS +FIRST +FAILURE\n.* PayException: order/,
      );
      assert.equal(
        (await cli.json('delete', '--queue', dlq, '--failure', failures[1].id, '--reason', 'Test', '--yes')).done,
        10,
      );
      assert.equal(await broker.count(dlq), 30);
    });
  });
});
