// Searching a million messages of 1 KiB that a Core client sent and that page to disk, and a tenth of them.
import assert from 'node:assert/strict';
import { jmsClient, ours } from './contestants.js';
import { benchmark, count, note, scaled } from './measure.js';
import { pagingSettings } from './seed.js';
import { tenfold } from './tenfold.js';

const [deep, tenth] = [scaled(1_000_000), scaled(100_000)];

await benchmark(async ({ broker, product, goal }) => {
  const artemis = await broker({ fullJit: true, heap: '3g', retention: false, addressSettings: pagingSettings });
  const queuescope = product({ connections: [artemis.connection({ brokerUrl: artemis.brokerUrl })] });
  const core = await jmsClient(artemis, 'core');
  await core.fill('paged.tenth', tenth);
  await core.fill('paged.deep', deep);
  assert.equal(await artemis.address('paged.deep').read('Paging'), true);

  note(`${count(deep)} paged Core messages, and a tenth of them`);
  await tenfold(goal, 'Search of Core messages', {
    small: () => ours(queuescope, 'paged.tenth', tenth),
    large: () => ours(queuescope, 'paged.deep', deep),
  });
});
