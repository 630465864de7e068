/** How a move grows with the queue, and what an undo costs. */
import assert from 'node:assert/strict';
import { benchmark, count, describe, measure, note, race, scaled } from './measure.js';
import { fill } from './seed.js';

const [few, many] = [scaled(10_000), scaled(100_000)];

await benchmark(async ({ broker, product, goal }) => {
  const artemis = await broker({ fullJit: true, retention: false, heap: '4g' });
  const ours = product({ connections: [artemis.connection()] });
  const write = async (name, args, total) => {
    const report = await ours.run(name, { reason: 'a benchmark', ...args });
    assert.deepEqual([report.status, report.done], ['completed', total]);
    return report;
  };
  /** Each round moves the messages back to where the round before took them from. */
  const shuttle = async (total) => {
    const queues = [await fill(artemis, artemis.unique('here'), total), await artemis.newQueue('there')];
    const move = async () => {
      await write('move', { queue: queues[0], all: true, target: queues[1] }, total);
      assert.equal(await artemis.count(queues.reverse()[0]), total);
    };
    return Object.assign(move, { queues });
  };
  const [small, large] = [await shuttle(few), await shuttle(many)];

  // Resident memory seldom shrinks, so only the first run of each size shows what it needs.
  const first = [await measure(small), await measure(large)];
  note(describe(`first move of ${count(few)}`, first[0]));
  note(describe(`first move of ${count(many)}`, first[1]));
  const times = await race({ [count(few)]: small, [count(many)]: large }, { rounds: 3, warmUps: 0 });
  const work = `Move ${count(many)} messages`;
  goal(`${work}, against ${count(few)}`, times[count(many)].ms / times[count(few)].ms, { atMost: 12, unit: 'x' });
  goal(`${work}, more memory than ${count(few)}`, first[1].peakMb - first[0].peakMb, { atMost: 150, unit: 'MB' });
  goal(`${work}, longest block`, times[count(many)].blockedMs, { atMost: 100, unit: 'ms' });
  goal('The first move, longest block', first[0].blockedMs, { atMost: 100, unit: 'ms' });

  const purge = await measure(() => write('purge', { queue: large.queues[0] }, many));
  note(describe(`purge of ${count(many)} with a safety copy`, purge));
  goal(`Purge ${count(many)} messages, longest block`, purge.blockedMs, { atMost: 100, unit: 'ms' });
  const restore = await measure(() => write('restore', { job: purge.result.id }, many));
  note(describe('its restore', restore));
  goal(`Restore ${count(many)} messages, longest block`, restore.blockedMs, { atMost: 100, unit: 'ms' });
  await artemis.waitForCount(large.queues[0], many);
});
