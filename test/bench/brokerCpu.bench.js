// What a job on a tenth of a queue costs the broker, for a queue and for one ten times as deep.
import assert from 'node:assert/strict';
import { benchmark, count, note, scaled } from './measure.js';
import { fill, order, pagingSettings } from './seed.js';

const sizes = [scaled(10_000), scaled(100_000)];
const aTenth = "tenant IN ('tenant-3', 'tenant-13')";

await benchmark(async ({ broker, product, goal }) => {
  const artemis = await broker({ fullJit: true, heap: '3g', retention: false, addressSettings: pagingSettings });
  const ours = product({ connections: [artemis.connection()] });
  const cpuMs = async () => (await artemis.mbean('java.lang:type=OperatingSystem').read('ProcessCpuTime')) / 1e6;
  const drop = (queue) => artemis.exec('destroyQueue(java.lang.String,boolean,boolean)', queue, true, true);

  const works = {
    async 'Delete by selector with a consumer attached'(size) {
      const queue = await fill(artemis, artemis.unique('orders'), size);
      const consumer = await artemis.hold(queue);
      return { action: 'delete', queue, end: () => consumer.close().then(() => drop(queue)) };
    },
    async 'Retry from a paging queue'(size) {
      const [origin, queue] = [artemis.unique('orders'), await artemis.newQueue('paged')];
      await artemis.addressSettings(origin, { deadLetterAddress: queue });
      await fill(artemis, origin, size, order);
      await artemis.queue(origin).exec('sendMessagesToDeadLetterAddress(java.lang.String)', '');
      await artemis.waitForCount(queue, size);
      return { action: 'retry', queue, end: () => Promise.all([origin, queue].map(drop)) };
    },
  };
  for (const [work, prepare] of Object.entries(works)) {
    const costs = [];
    // The first two rounds warm the broker up.
    for (const size of [sizes[0], sizes[0], ...sizes]) {
      const { action, queue, end } = await prepare(size);
      await artemis.mbean('java.lang:type=Memory').exec('gc()');
      const [before, began] = [await cpuMs(), performance.now()];
      const { status, done } = await ours.run(action, { queue, selector: aTenth, reason: 'a benchmark' });
      costs.push((await cpuMs()) - before);
      assert.deepEqual([status, done], ['completed', size / 10]);
      note(
        `${count(done)} of ${count(size)}: ${count(Math.round(performance.now() - began))} ms, broker CPU ${count(costs.at(-1))} ms`,
      );
      await end();
    }
    goal(`${work}, broker CPU for ten times the size`, costs.at(-1) / costs.at(-2), { atMost: 12, unit: 'x' });
  }
});
