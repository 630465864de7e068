/** An exact retry with an item report, against reading the rows and calling the broker's own retry blindly. */
import assert from 'node:assert/strict';
import { benchmark, count, note, race, scaled } from './measure.js';
import { fill, order } from './seed.js';

const total = scaled(10_000);
const shapes = {
  'with message ids': order,
  'without message ids': (n) => ({ ...order(n), message_id: undefined }),
};

await benchmark(async ({ broker, product, goal }) => {
  for (const version of ['2.57', '2.44']) {
    const artemis = await broker({ version, fullJit: true, retention: false });
    const ours = product({ connections: [artemis.connection()] });
    for (const [shape, make] of Object.entries(shapes)) {
      const [queue, dlq] = [artemis.unique('orders'), await artemis.newQueue('failed')];
      await artemis.addressSettings(queue, { deadLetterAddress: dlq });
      await fill(artemis, queue, total, make);
      const failAll = async () => {
        await artemis.waitForCount(queue, total);
        await artemis.queue(queue).exec('sendMessagesToDeadLetterAddress(java.lang.String)', '');
        await artemis.waitForCount(dlq, total);
      };
      const contestants = {
        'rows, then retryMessages()': async () => {
          const rows = await artemis.queue(dlq).exec('browse(int,int,java.lang.String)', 1, total, '');
          assert.deepEqual([rows.length, await artemis.queue(dlq).exec('retryMessages()')], [total, total]);
        },
        Queuescope: async () => assert.equal((await ours.run('retry', { queue: dlq, all: true })).done, total),
      };
      const { Queuescope, ...blind } = await race(contestants, { before: failAll });
      const work = `Retry ${count(total)} dead letters ${shape} on ${version}`;
      goal(work, Queuescope.ms / Object.values(blind)[0].ms, { atMost: 4, unit: 'x' });
      goal(`${work}, longest block`, Queuescope.blockedMs, { atMost: 100, unit: 'ms' });

      if (make !== order) continue;
      await failAll();
      for (const ratePerSecond of [50, 500]) {
        const limit = Math.min(ratePerSecond * 8, total >> 1);
        const { startedAt, endedAt, done } = await ours.run('retry', { queue: dlq, all: true, limit, ratePerSecond });
        const rate = (done * 1000) / (Date.parse(endedAt) - Date.parse(startedAt));
        note(`${count(done)} at ${ratePerSecond} a second ran at ${rate.toFixed(1)}`);
        goal(`Retry at ${ratePerSecond} a second on ${version}, off by`, Math.abs(rate / ratePerSecond - 1) * 100, {
          atMost: 10,
          unit: '%',
        });
      }
    }
    await artemis.shutDown();
  }
});
