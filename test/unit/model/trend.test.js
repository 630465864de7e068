import assert from 'node:assert/strict';
import { Keepers } from '../../../src/engine/reads/keepers.ts';
import { QueuescopeError } from '../../../src/base/errors.ts';
import { trendBlocks } from '../../../src/features/browse/ui/pages/trend.ts';
import { Trends } from '../../../src/model/trend.ts';
import { queueMarks } from '../../../src/model/view/marks.ts';
import { fold } from '../../../src/workbench/tree/folders.ts';

const queueOf = (name, waiting, more) => ({
  ...{ name, address: name, messageCount: waiting + (more?.deliveringCount ?? 0), waitingCount: waiting },
  ...{ deliveringCount: 0, consumerCount: 1, added: waiting, acknowledged: 0, lastValueKey: null, ...more },
});
const labels = (queue) => queueMarks(queue).map(({ label }) => label);

/** Reads a queue every ten seconds. Each reading is `[waiting, acknowledged]`. */
function watched(readings, more) {
  const trends = new Trends();
  let queue;
  readings.forEach(([waiting, acknowledged = 0], index) => {
    queue = queueOf('q', waiting, { acknowledged, added: waiting + acknowledged, ...more });
    trends.add(index * 10_000, [queue]);
  });
  const [depth, rates] = trendBlocks(queue, trends.of(queue))[0].blocks;
  return { marks: labels(queue), note: depth.note, depth, rates };
}
const steps = (count, reading) => Array.from({ length: count }, (_, n) => reading(n));

describe('a queue that has been watched', () => {
  it('is marked as soon as its consumer is seen to take nothing, and no longer once the backlog shrinks', () => {
    assert.deepEqual(watched([[18]]).marks, []);
    const { marks, note } = watched([[18], [18]]);
    assert.deepEqual([marks, note], [['Not draining'], 'Not draining for 10 s']);
    assert.deepEqual(watched([[18], [18], [17, 1]]).marks, []);
  });

  it('gives a consumer that holds messages a minute, and marks one that falls behind', () => {
    const holding = (count) =>
      watched(
        steps(count, () => [5]),
        { deliveringCount: 1 },
      ).marks;
    assert.deepEqual([holding(6), holding(7)], [[], ['Not draining']]);
    const { marks, note } = watched(steps(8, (n) => [1000 + n * 20, n * 50]));
    assert.deepEqual([marks, note], [['Not draining'], 'Growing by 2.0/s']);
  });

  it('is not marked for the few messages that pass through, for a pause, or for last values', () => {
    const { marks, note } = watched(steps(9, (n) => [3, n * 500]));
    assert.deepEqual([marks, note], [[], 'Consumers keep up']);
    assert.deepEqual(watched([[5], [5]], { paused: true }).marks, ['Paused']);
    assert.deepEqual(watched([[5], [5]], { lastValueKey: 'sku' }).marks, []);
  });

  it('gives the time to drain by how fast the backlog falls, also just after it rose', () => {
    assert.equal(watched(steps(4, (n) => [1500 - n * 100, n * 300])).note, 'Drains in about 2 min');
    assert.equal(watched([[0], [900], [800, 100], [700, 200]]).note, 'Drains in about 1 min 10 s');
  });

  it('charts depth and rates, with no rate across a reset of the counters', () => {
    const { depth, rates } = watched([
      [10, 100],
      [20, 150],
      [20, 0],
    ]);
    assert.deepEqual(depth.series[0].values, [10, 20, 20]);
    assert.deepEqual(
      rates.series.map(({ values }) => values),
      [
        [6, 6, null],
        [5, 5, null],
      ],
    );
  });

  it('keeps two readings of a quiet stretch, and a bounded number of a busy one', () => {
    assert.deepEqual(watched(steps(1000, () => [4])).depth.times, [0, 9_990_000]);
    assert.equal(watched(steps(1000, (n) => [n])).depth.times.length, 360);
  });
});

describe('the queues that keep failed messages', () => {
  const all = () =>
    ['orders', 'failed', 'failed.parked', 'DLQ', 'late'].map((name) => queueOf(name, 2, { consumerCount: 0 }));

  it('are known by the settings and not by their names, which are read once', async () => {
    const [keepers, asked] = [new Keepers(), []];
    const read = async (names) => (
      asked.push(names),
      names.map(() => ({ deadLetterAddress: 'failed', expiryAddress: 'late' }))
    );
    for (const queues of [all(), all()]) {
      await keepers.mark(queues, read);
      assert.deepEqual(queues.flatMap(labels), [
        'No consumer',
        'Dead letters',
        'Dead letters',
        'No consumer',
        'Expired',
      ]);
    }
    assert.equal(asked.length, 1);
  });

  it('are found among more addresses than one reading asks about, the likeliest first', async () => {
    const idle = (name, more) => queueOf(name, 2, { consumerCount: 0, ...more });
    const many = Array.from({ length: 300 }, (_, n) => idle(`q${n}`, { killed: n === 299 ? 1 : 0 }));
    const queues = [...many, idle('failed'), idle('dead.q299'), idle('dead.q200')];
    const own = { q299: 'dead.q299', q200: 'dead.q200' };
    const [keepers, asked] = [new Keepers(), []];
    const read = async (names) => {
      asked.push(names.length);
      return names.map((name) => ({ deadLetterAddress: own[name] ?? 'failed', expiryAddress: null }));
    };
    await keepers.mark(queues, read);
    assert.deepEqual(queues.slice(300, 302).flatMap(labels), ['Dead letters', 'Dead letters']);
    for (let reading = 0; reading < 5; reading++) await keepers.mark(queues, read);
    assert.deepEqual(asked, [100, 100, 100, 4]);
    assert.deepEqual([...new Set(many.flatMap(labels))], ['No consumer']);
    assert.deepEqual(labels(queues.at(-1)), ['Dead letters']);
  });

  it('go unmarked where the role may not read settings', async () => {
    const queues = all();
    await new Keepers().mark(queues, () => Promise.reject(new QueuescopeError('not-permitted', 'No.')));
    assert.deepEqual([...new Set(queues.flatMap(labels))], ['No consumer']);
  });
});

describe('dotted names in the tree', () => {
  const level = (names, prefix) =>
    fold(names, String, prefix).map((each) => each.item ?? [each.prefix, each.members.length]);

  it('fold where two share a start, through the levels that all share, and in their order', () => {
    const names = ['shop.eu.a', 'orders', 'orders.audit', 'orders.review', 'lone.one', 'shop.eu.b.x', 'shop.eu.b.y'];
    assert.deepEqual(level(names), [['shop.eu.', 3], 'orders', ['orders.', 2], 'lone.one']);
    assert.deepEqual(
      level(
        names.filter((name) => name.startsWith('shop')),
        'shop.eu.',
      ),
      ['shop.eu.a', ['shop.eu.b.', 2]],
    );
  });

  it('leave no row without a label', () => {
    assert.deepEqual(level(['.a', '.b', 'x.', 'x.']), ['.a', '.b', 'x.', 'x.']);
  });
});
