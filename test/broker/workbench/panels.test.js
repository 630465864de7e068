import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { watchService } from '../../../src/features/watches/watches.ts';
import { dataBody, eventually, sharedBroker, startProxy } from '../../support/brokers.js';
import { buttonsIn, panelsFor } from '../../support/panels.js';
import { root } from '../../support/paths.js';
import { productFor } from '../../support/product.js';
import { buildWorker } from '../../support/workerBundle.js';

const labelsIn = (view) => buttonsIn(view).map(({ label }) => label);
const tableIn = ({ blocks }) => blocks.findLast(({ type }) => type === 'table');
const staleMarks = ({ banners }) => banners.filter(({ text }) => /out of date/.test(text));
const numbered = (count, more) =>
  Array.from({ length: count }, (_, n) => ({ body: `m${n}`, application_properties: { n }, ...more }));

describe('what a panel shows', () => {
  let broker;
  const open = [];
  before(async () => (broker = await sharedBroker()));
  afterEach(() => open.splice(0).forEach((each) => each.dispose()));

  async function window(file, options) {
    const product = productFor(file, options);
    const screens = await panelsFor(product);
    open.push(screens, product);
    return { product, screens };
  }
  const shop = (changes) => ({ connections: [broker.connection({ name: 'shop', refreshSeconds: 1, ...changes })] });

  it('is marked once in an outage, keeps its figures, and recovers with all the rest at the first read', async () => {
    const proxy = await startProxy(broker.ports.management);
    const queue = await broker.newQueue('away');
    await broker.send(queue, numbered(3));
    // Nothing here would read the broker again within the test by itself.
    const { product, screens } = await window(
      shop({ managementUrl: proxy.url(broker.managementUrl), refreshSeconds: 600 }),
    );
    await product.run('watch', { queue, condition: 'depth' });
    const alerts = () => product.engine.get(watchService).alerts();
    const pages = [{ page: 'queue', queue, tab: 'messages' }, { page: 'diagnosis', queue }, { page: 'broker' }].map(
      (route) => screens.open(route),
    );
    const [list, , overview] = pages;
    for (const page of pages) await page.shows(() => assert.ok(page.frame.readAt));
    const blocks = pages.map(({ frame }) => frame.view.blocks);

    proxy.refusing = true;
    proxy.cut();
    overview.send({ type: 'refresh' });
    for (const [at, page] of pages.entries()) {
      await page.shows((view) => assert.deepEqual(labelsIn(staleMarks(view)), ['Try Again']));
      assert.deepEqual(page.frame.view.blocks, blocks[at]);
    }
    assert.match(alerts()[0].text, /cannot be checked/);
    assert.ok(product.engine.reads.snapshots.peek(product.scope).error);

    const late = screens.open({ page: 'queue', queue: 'DLQ', tab: 'consumers' });
    await late.shows((view) => assert.deepEqual([labelsIn(view), staleMarks(view)], [['Try Again'], []]));
    list.send({ type: 'go', route: { page: 'queue', queue, tab: 'scheduled' } });
    await list.shows(({ tabs, blocks: [{ tone }] }) => assert.deepEqual([tabs.length > 3, tone], [true, 'error']));
    list.send({ type: 'go', route: { page: 'queue', queue, tab: 'messages' } });
    await list.shows((view) => assert.deepEqual([tableIn(view).rows.length, staleMarks(view).length], [3, 1]));
    list.press('Try Again');
    await eventually(() => assert.match(screens.notices.join(), /closed the connection/));

    proxy.refusing = false;
    list.press('Try Again');
    await late.shows((view) => assert.ok(tableIn(view)));
    for (const page of pages) await page.shows((view) => assert.deepEqual(staleMarks(view), []));
    await eventually(() => assert.deepEqual(alerts(), []));
    assert.equal(product.engine.reads.snapshots.peek(product.scope).error, undefined);
    await proxy.close();
  });

  it('says that Scheduled, In flight, Groups and a diagnosis have changed, and offers no Close on a consumer that left', async () => {
    const { product, screens } = await window(shop());
    const [later, held, grouped] = await Promise.all(['later', 'held', 'grouped'].map((name) => broker.newQueue(name)));
    const delayed = { message_annotations: { 'x-opt-delivery-delay': 3_600_000 } };
    await broker.send(later, numbered(1, delayed));
    await broker.send(held, numbered(1));
    await broker.send(grouped, numbered(1, { group_id: 'a' }));
    const consumers = [await broker.hold(held, 1), await broker.hold(grouped, 1)];
    const tabs = [
      [later, 'scheduled'],
      [held, 'in-flight'],
      [grouped, 'groups'],
    ].map(([queue, tab]) => screens.open({ page: 'queue', queue, tab }));
    const diagnosis = screens.open({ page: 'diagnosis', queue: held });
    const marks = (view) => labelsIn(view).filter((label) => /changed/.test(label));
    const closes = (view) => labelsIn(view).filter((label) => /^Close Consumer/.test(label)).length;
    for (const page of tabs)
      await page.shows((view) => assert.deepEqual([tableIn(view).rows.length, marks(view)], [1, []]));
    await diagnosis.shows((view) => assert.deepEqual([view.blocks[0].type, marks(view)], ['outcome', []]));
    assert.equal(closes(tabs[1].frame.view), 1);

    await broker.send(later, numbered(1, delayed));
    for (const consumer of consumers) await consumer.close();
    for (const page of [...tabs, diagnosis]) await page.shows((view) => assert.equal(marks(view).length, 1));
    await tabs[1].shows((view) => assert.equal(closes(view), 0));
    const { rows } = await product.run('readAudit', { connection: undefined });
    assert.deepEqual(rows.map(({ action }) => action).sort(), ['listGroups', 'listInFlight', 'listScheduled']);

    for (const page of [...tabs, diagnosis]) page.press(marks(page.frame.view)[0]);
    for (const [at, count] of [2, 0, 0].entries()) {
      await tabs[at].shows((view) => {
        const counted = view.tabs.find(({ current }) => current).count ?? 0;
        assert.deepEqual([tableIn(view).rows.length, counted, marks(view)], [count, count, []]);
      });
    }
    await diagnosis.shows((view) => assert.deepEqual(marks(view), []));
  });

  it("acts on a search hit's menu from many drawings ago, and says so once the hit has gone", async () => {
    await buildWorker();
    const queue = await broker.newQueue('hits');
    await broker.send(queue, numbered(2));
    const { screens } = await window(shop());
    const page = screens.open({ page: 'search' });
    const search = (term) => page.press('Search', { values: { queues: queue, term } });
    await page.shows((view) => assert.ok(tableIn(view)));
    search('m1');
    await page.shows((view) => assert.ok(labelsIn(view).includes('Delete')));
    const old = { view: page.frame.view, rows: [tableIn(page.frame.view).rows[0].key] };
    for (let n = 0; n < 8; n++) {
      const { frame } = page;
      page.send({ type: 'back' });
      await page.shows(() => assert.notEqual(page.frame, frame));
    }
    page.press('Delete', old);
    assert.deepEqual(
      screens.executed.map(([command, { refs }]) => [command, refs]),
      [['queuescope.delete', old.rows]],
    );
    search('nothing');
    await page.shows(({ blocks }) => assert.equal(blocks.at(-1).title, 'No message matches.'));
    page.press('Delete', old);
    await eventually(() => assert.match(screens.notices.join(), /"Delete" no longer applies/));
  });

  it("marks a hit that was moved from its queue's own list, and says where others may have left", async () => {
    await buildWorker();
    const [queue, aside] = await Promise.all(['left', 'aside'].map((name) => broker.newQueue(name)));
    const messages = numbered(4).map((each, n) => ({ ...each, message_id: `id-${n}`, creation_time: new Date() }));
    await broker.send(queue, messages);
    const { product, screens } = await window(shop());
    const page = screens.open({ page: 'search' });
    const state = (view) => {
      const { rows, groups, actions } = tableIn(view);
      return [rows.map(({ gone }) => gone ?? false), groups?.[0].note, labelsIn(actions)];
    };
    await page.shows((view) => assert.ok(tableIn(view)));
    page.press('Search', { values: { queues: queue, term: 'm' } });
    await page.shows((view) => assert.ok(labelsIn(view).includes('Delete')));

    const { rows } = await product.run('browse', { queue });
    screens.jobEnded(await product.run('move', { queue, refs: [rows[1].ref], target: aside, reason: 'test' }));
    await product.engine.reads.snapshots.read(product.scope, product.caller);
    await page.shows((view) => assert.deepEqual(state(view), [[false, true, false, false], '4 matches', []]));

    screens.jobEnded(await product.run('delete', { queue, selector: 'n = 0', reason: 'test' }));
    await page.shows((view) => assert.deepEqual(state(view), [[true, true, false, false], '4 matches', []]));

    const again = 'Queue has changed: search again';
    await broker.queue(queue).exec('removeMessages(java.lang.String)', 'n = 3');
    await page.shows((view) => assert.deepEqual(state(view).slice(1), ['4 matches, some may have left', [again]]));
    page.press(again);
    await page.shows((view) => assert.deepEqual(state(view), [[false], '1 match', []]));
  });

  it("says that Search's queues and a costly list of consumers have changed, and counts the consumers that it lists", async () => {
    const queue = await broker.newQueue('watched');
    await broker.send(queue, numbered(2));
    const { product, screens } = await window(shop());
    const { stats } = product.engine.reads;
    const { offer, queue: readQueue } = { offer: stats.offer.bind(stats), queue: stats.queue.bind(stats) };
    // As on a broker that lists consumers queue by queue, and whose count was read just before one came.
    stats.offer = (...args) => offer(...args).then((own) => ({ ...own, has: { ...own.has, consumerList: false } }));
    stats.queue = async (...args) => ({ ...(await readQueue(...args)), consumerCount: 0 });
    const lists = [{ page: 'search' }, { page: 'broker', tab: 'consumers' }].map((route) => screens.open(route));
    const rowsOf = (view) => tableIn(view).rows.filter((row) => JSON.stringify(row).includes(queue));
    const before = [];
    for (const page of lists) await page.shows((view) => before.push(rowsOf(view)));

    const consumer = await broker.hold(queue, 1);
    const mark = 'List has changed: read again';
    for (const [at, page] of lists.entries()) {
      await page.shows((view) => assert.deepEqual([labelsIn(view).includes(mark), rowsOf(view)], [true, before[at]]));
      // Other queues of this broker may have caused the mark, and may cause the next.
      await page.shows((view) => {
        if (labelsIn(view).includes(mark)) page.press(mark);
        assert.notDeepEqual(rowsOf(view), before[at]);
      });
    }
    await screens.open({ page: 'queue', queue, tab: 'consumers' }).shows((view) => {
      assert.deepEqual([tableIn(view).rows.length, view.tabs.find(({ current }) => current).count], [1, 1]);
    });
    await consumer.close();
  });

  it('lists a producer while it is attached', async () => {
    const queue = await broker.newQueue('fed');
    const { screens } = await window(shop());
    const page = screens.open({ page: 'broker', tab: 'producers' });
    const lists = (count) =>
      page.shows((view) =>
        assert.equal(tableIn(view).rows.filter((row) => JSON.stringify(row).includes(queue)).length, count),
      );
    await lists(0);
    const consumer = await broker.hold(queue, 0);
    try {
      consumer.receiver.connection.open_sender(queue).once('sendable', ({ sender }) => sender.send({ body: 'm' }));
      await lists(1);
    } finally {
      await consumer.close();
    }
    await lists(0);
  });

  it("charts a queue's depth and rates as they change, with the time to drain", async () => {
    const queue = await broker.newQueue('draining');
    await broker.send(queue, numbered(10));
    const { screens } = await window(shop());
    const page = screens.open({ page: 'queue', queue, tab: 'overview' });
    const charts = (check) =>
      page.shows(({ blocks }) =>
        check(...blocks.flatMap((block) => block.blocks ?? []).filter(({ type }) => type === 'lines')),
      );
    await charts(({ series: [{ values }] }) => assert.equal(values.at(-1), 10));
    await broker.consume(queue, 4);
    await charts(({ series: [{ values }], note }, { series: [, out] }) => {
      assert.deepEqual([values[0], values.at(-1)], [10, 6]);
      assert.match(note, /^Drains in about \d/);
      assert.ok(out.values.some((rate) => rate > 0));
    });
    await broker.consume(queue, 6);
    await charts(({ note }) => assert.equal(note, 'No backlog'));
  });

  it("says in a count and a pinned column that a body's type was guessed, until the file names it", async () => {
    await buildWorker();
    const queue = await broker.newQueue('guessed');
    await broker.send(queue, [{ body: dataBody([8, 4]) }, '{"n":4}']);
    for (const bodies of [[], [{ queues: queue, type: 'A' }]]) {
      const { product, screens } = await window({ ...shop(), bodies });
      const types = 'syntax = "proto3"; message A { int32 n = 1; } message B { int32 other = 1; }';
      writeFileSync(join(product.folder, 'types.proto'), types);
      const guesses = 1 - bodies.length;
      const { groups, reason = '' } = await product.run('count', { queue, groupBy: '$.n' });
      assert.deepEqual(
        [groups, /^The type of 1 message was guessed/.test(reason)],
        [[{ value: '4', count: 2 }], guesses > 0],
      );
      await product.engine.preferences.setPinned(product.scope.connection, queue, ['$.n']);
      await screens.open({ page: 'queue', queue, tab: 'messages' }).shows((view) => {
        const marks = tableIn(view).rows.map((row) => Number(JSON.stringify(row).includes('"Type guessed"')));
        assert.deepEqual(marks, [guesses, 0]);
      });
    }
  });

  it('keeps its selector through a rename and a reload, after which a message leads to its queue', async () => {
    const queue = await broker.newQueue('kept');
    await broker.send(queue, numbered(3));
    const { product, screens } = await window(shop());
    const list = screens.open({ page: 'queue', queue, tab: 'messages' });
    await list.shows((view) => assert.equal(tableIn(view).rows.length, 3));
    list.press('Apply', { values: { selector: 'n = 1' } });
    await list.shows((view) => assert.equal(tableIn(view).rows.length, 1));
    const { saved } = list.frame;
    const message = screens.open(tableIn(list.frame.view).rows[0].link);
    await message.shows(({ blocks }) => assert.match(JSON.stringify(blocks), /"m1"/));

    product.load(shop({ name: 'store' }));
    await list.shows((view) => assert.deepEqual([view.crumbs[0].label, tableIn(view).rows.length], ['store', 1]));
    await message.shows(({ crumbs, blocks }) => assert.match(JSON.stringify([crumbs, blocks]), /"store".*"m1"/));

    const reloaded = (await window(shop({ name: 'store' }), { state: product.state, folder: product.folder })).screens;
    await reloaded.restore(saved).shows((view) => assert.equal(tableIn(view).rows.length, 1));
    const lapsed = reloaded.restore(message.frame.saved);
    await lapsed.shows((view) => assert.deepEqual(labelsIn(view), [`Open ${queue}`]));
    lapsed.press(`Open ${queue}`);
    await lapsed.shows((view) => assert.equal(tableIn(view).rows.length, 3));
  });

  it('is restored from each version of what the editor keeps', async () => {
    const { screens } = await window({ connections: [] });
    const samples = JSON.parse(readFileSync(join(root, 'test/samples/saved-pages.json'), 'utf8'));
    const pages = samples.map(screens.restore);
    for (const [at, selector] of ['', "tenant = 'acme'"].entries())
      await pages[at].shows(() => assert.deepEqual(pages[at].frame.saved, { ...samples[1], state: { selector } }));
  });
});
