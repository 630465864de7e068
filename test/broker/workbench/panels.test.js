import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { watchService } from '../../../src/features/watches/watches.ts';
import { eventually, sharedBroker, startProxy } from '../../support/brokers.js';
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
