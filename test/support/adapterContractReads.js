/** What the read commands say of queues and messages that a fixture has planted. */
import assert from 'node:assert/strict';
import { eventually } from './eventually.js';

const usualOddNames = ['<u>q</u>', 'a:b', 'a/b', 'a,b=c', 'a"b', 'a\\b', 'a b', 'a!b', "a'b", 'очередь'];
const hourMs = 3_600_000;

export function readContract(on) {
  const when = (offers, title, test) => on.offers(...offers) && it(title, test);
  const rowOf = async (queue) => (await on.rows('listQueues')).find(({ name }) => name === queue);
  const idsOf = ({ rows }) => rows.map(({ messageId }) => messageId);

  async function holding(queue, count, options, work) {
    const consumer = await on.fixture.hold(queue, count, options);
    try {
      await work();
    } finally {
      await consumer.close();
    }
  }

  it('lists a queue with its depth, afresh at each call', async () => {
    const { queue } = await on.plant(3);
    const row = await rowOf(queue);
    assert.equal(row.messageCount, 3);
    assert.equal(row.consumerCount ?? 0, 0);
    assert.notEqual(row.paused, true);
    await on.fixture.send(queue, [{ id: 'late', text: 'late' }]);
    assert.equal((await rowOf(queue)).messageCount, 4);
  });

  when(['oddNames'], 'shows odd names literally, and reaches each such queue alone', async () => {
    const planted = [];
    for (const [index, start] of (on.fixture.oddNames ?? usualOddNames).entries()) {
      planted.push(await on.plant([{ id: `odd${index}`, text: start }], start));
    }
    const rows = await on.rows('listQueues');
    for (const { queue, ids } of planted) {
      assert.equal(rows.find(({ name }) => name === queue)?.messageCount, 1, queue);
      if (on.offers('browse')) assert.deepEqual(idsOf(await on.run('browse', { queue })), ids, queue);
    }
  });

  when(['addresses'], "lists a queue's address with its routing type", async () => {
    const { address, routingType } = await rowOf((await on.plant(1)).queue);
    const row = (await on.rows('listAddresses')).find(({ name }) => name === address);
    assert.deepEqual([routingType, row.routingTypes], ['anycast', ['anycast']]);
    assert.equal(row.unroutedCount ?? 0, 0);
    assert.notEqual(row.paging, true);
  });

  when(['topics'], 'lists a durable subscription as a queue whose address is its topic', async () => {
    const { topic, queue } = await on.fixture.subscribe();
    const { address, routingType } = await rowOf(queue);
    assert.deepEqual({ address, routingType }, { address: topic, routingType: 'multicast' });
  });

  when(['diverts'], 'tells a divert that moves from one that copies', async () => {
    const [address, forwardingAddress] = [(await on.plant(0)).queue, (await on.plant(0)).queue];
    const moves = await on.fixture.divert(address, forwardingAddress, { moves: true, filter: "kind = 'a'" });
    const copies = await on.fixture.divert(address, forwardingAddress, { moves: false });
    const rows = await on.rows('listDiverts');
    assert.deepEqual(
      [moves, copies].map((wanted) => rows.find(({ name }) => name === wanted)),
      [
        { name: moves, address, forwardingAddress, effect: 'moves', filter: "kind = 'a'" },
        { name: copies, address, forwardingAddress, effect: 'copies', filter: null },
      ],
    );
  });

  when(['consumers'], "lists a queue's consumers and no other's, with what they hold", async () => {
    const [{ queue }, idle] = [await on.plant(4), await on.plant(0)];
    const selector = on.offers('selectors') ? "kind = 'b'" : undefined;
    await holding(queue, 2, { selector }, async () => {
      const [consumer, ...others] = await on.rows('listConsumers', { queue });
      assert.deepEqual([consumer.queue, consumer.selector, others], [queue, selector ?? null, []]);
      assert.equal(consumer.inFlight ?? 2, 2);
      assert.ok((await on.rows('listConsumers')).some(({ id, queue: own }) => id === consumer.id && own === queue));
      assert.deepEqual(await on.rows('listConsumers', { queue: idle.queue }), []);
      assert.equal((await rowOf(queue)).consumerCount, 1);
    });
  });

  when(['browse'], 'pages through a queue in order, and gives each message a ref of its own', async () => {
    const { queue, ids } = await on.plant(7);
    const all = await on.run('browse', { queue });
    assert.deepEqual([idsOf(all), all.total, all.complete], [ids, 7, true]);
    assert.equal(new Set(all.rows.map(({ ref }) => ref)).size, 7);
    for (const [offset, limit] of [
      [0, 3],
      [2, 3],
      [6, 3],
      [7, 3],
    ]) {
      const page = await on.run('browse', { queue, offset, limit });
      assert.deepEqual([idsOf(page), page.total], [ids.slice(offset, offset + limit), 7]);
    }
    assert.deepEqual(await on.run('count', { queue }), { count: 7, complete: true, groups: [] });
  });

  when(['browse'], 'calls an empty queue empty', async () => {
    const { queue } = await on.plant(0);
    assert.deepEqual(await on.run('browse', { queue }), { rows: [], total: 0, complete: true });
    assert.equal((await on.run('count', { queue })).count, 0);
  });

  when(['browse'], 'reaches the end of a deep queue, or says that it cannot', async () => {
    const late = (_, n) => ({ id: `m${n}`, text: 'x', properties: { t: n < 420 ? 'early' : 'late' } });
    const { queue, ids } = await on.plant(Array.from({ length: 450 }, late));
    const page = await on.run('browse', { queue, offset: 440 });
    if (page.complete) assert.deepEqual([idsOf(page), page.total], [ids.slice(440), 450]);
    else assert.match(page.reason, /\d/);
    if (!on.offers('selectors')) return;
    const { count, complete, reason } = await on.run('count', { queue, selector: "t = 'late'" });
    if (complete) assert.equal(count, 30);
    else assert.match(reason, /\d/);
  });

  when(
    ['browse', 'selectors'],
    'selects by the type and value of a property, and refuses a broken selector',
    async () => {
      const { queue, ids } = await on.plant(7);
      const page = await on.run('browse', { queue, selector: "kind = 'a' AND n > 0" });
      assert.deepEqual(idsOf(page), [ids[3], ids[6]]);
      assert.equal(page.total ?? 2, 2);
      assert.equal((await on.run('count', { queue, selector: 'n >= 2' })).count, 5);
      assert.deepEqual(await on.rows('browse', { queue, selector: "kind = 'none'" }), []);
      await assert.rejects(on.run('browse', { queue, selector: 'kind = = 1' }), { kind: 'invalid-input' });
    },
  );

  when(['grouping'], 'groups by a property, largest group first', async () => {
    const { queue } = await on.plant(7);
    await on.fixture.send(queue, [{ id: 'bare', text: 'no kind' }]);
    assert.deepEqual(await on.run('count', { queue, groupBy: 'kind' }), {
      count: 8,
      complete: true,
      groups: [
        { value: 'b', count: 4 },
        { value: 'a', count: 3 },
        { value: null, count: 1 },
      ],
    });
  });

  when(['origins'], 'groups dead letters by where they failed', async () => {
    const { queue, origin } = await on.fixture.deadLetters(['a', 'b'].map((id) => ({ id, text: id })));
    assert.deepEqual((await on.run('count', { queue, groupBy: 'origin' })).groups, [{ value: origin, count: 2 }]);
  });

  when(['bodies'], 'opens whole bodies and typed properties, and changes nothing by it', async () => {
    const text = `Привет 🙂 {"id":9007199254740993,"p":1.10} ${'x'.repeat(5000)}`;
    const bytes = Buffer.from(Array.from({ length: 1000 }, (_, index) => index % 256));
    const properties = { stack: 's'.repeat(4000), n: 7, rush: true, digits: '7' };
    const { queue, ids } = await on.plant([
      { id: 't', text, properties },
      { id: 'b', bytes },
    ]);
    const opened = [];
    for (const { ref } of await on.rows('browse', { queue })) opened.push(await on.run('openMessage', { queue, ref }));
    assert.deepEqual(
      opened.map(({ body }) => body),
      [{ text }, { base64: bytes.toString('base64') }],
    );
    assert.deepEqual(
      opened.map(({ incomplete }) => incomplete),
      [undefined, undefined],
    );
    for (const [key, value] of Object.entries(properties)) assert.deepEqual(opened[0].properties[key], value, key);
    assert.deepEqual(idsOf(await on.run('browse', { queue })), ids);
    assert.equal(await on.fixture.depth(queue), 2);
    assert.deepEqual(await on.rows('listConsumers', { queue }), []);
  });

  when(['browse'], "refuses another queue's ref, and one that it never gave", async () => {
    const [one, other] = [await on.plant(1), await on.plant(1)];
    const [{ ref }] = await on.rows('browse', { queue: one.queue });
    await assert.rejects(on.run('openMessage', { queue: other.queue, ref }), { kind: 'invalid-input' });
    await assert.rejects(on.run('openMessage', { queue: one.queue, ref: 'made-up' }), { kind: 'not-found' });
  });

  when(['scheduled'], 'lists scheduled messages with their due times, apart from those that wait', async () => {
    const from = Date.now();
    const { queue, ids } = await on.plant([
      { id: 'now', text: 'now' },
      { id: 'later', text: 'later', delay: hourMs },
    ]);
    const [{ due }, ...others] = await on.rows('listScheduled', { queue });
    assert.deepEqual(others, []);
    if (on.fixture.hidesDueTimes) assert.equal(due, null);
    else assert.ok(Date.parse(due) > from + hourMs - 2000 && Date.parse(due) < Date.now() + hourMs + 2000, due);
    assert.deepEqual(idsOf(await on.run('browse', { queue })), [ids[0]]);
    assert.equal((await on.run('count', { queue })).count, 1);
    assert.equal((await rowOf(queue)).scheduledCount ?? 1, 1);
  });

  when(['inFlight'], 'names the consumer that holds each message in flight', async () => {
    const { queue, ids } = await on.plant(5);
    await holding(queue, 2, {}, async () => {
      const [{ id }] = await on.rows('listConsumers', { queue });
      assert.deepEqual(
        (await on.rows('listInFlight', { queue })).map(({ consumer }) => consumer),
        [id, id],
      );
      assert.deepEqual(idsOf(await on.run('browse', { queue })), ids.slice(2));
      const { messageCount, deliveringCount } = await rowOf(queue);
      assert.deepEqual([messageCount, deliveringCount], [5, 2]);
    });
    await eventually(async () => assert.deepEqual(await on.rows('listInFlight', { queue }), []));
  });

  when(['groups'], 'names the consumer that each group is pinned to', async () => {
    const { queue } = await on.plant([{ id: 'g', text: 'g', group: 'acme' }]);
    assert.deepEqual(await on.rows('listGroups', { queue }), []);
    await holding(queue, 1, {}, async () => {
      const [{ id }] = await on.rows('listConsumers', { queue });
      assert.deepEqual(await on.rows('listGroups', { queue }), [{ group: 'acme', consumer: id }]);
    });
  });
}
