// Exporting 10,000 and 100,000 messages of 1 KiB.
import assert from 'node:assert/strict';
import { createReadStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { benchmark, count, measure, race, scaled } from './measure.js';
import { fill } from './seed.js';

const sizes = [scaled(10_000), scaled(100_000)];

await benchmark(async ({ broker, product, goal }) => {
  const artemis = await broker({ fullJit: true, retention: false });
  const queuescope = product({ connections: [artemis.connection()] });
  const file = path.join(queuescope.folder, 'out.messages.jsonl');
  for (const size of sizes) await fill(artemis, `q${size}`, size);
  const exportOf = (size) => async () => {
    const { written, complete } = await queuescope.run('export', { queue: `q${size}`, file });
    assert.deepEqual([written, complete], [size, true]);
  };
  const clear = () => rm(file, { force: true });

  // The smaller goes first, since a process keeps memory that it has once needed.
  const small = await measure(exportOf(sizes[0]));
  await clear();
  const large = await measure(exportOf(sizes[1]));
  let lines = 0;
  for await (const chunk of createReadStream(file, 'latin1')) lines += chunk.split('\n').length - 1;
  assert.equal(lines, sizes[1]);

  const contestants = Object.fromEntries(sizes.map((size) => [`export ${count(size)}`, exportOf(size)]));
  const [few, many] = Object.values(await race(contestants, { rounds: 3, before: clear }));
  goal('Export of ten times the messages', many.ms / few.ms, { atMost: 12, unit: 'x' });
  goal('Memory for that, above the smaller export', large.peakMb - small.peakMb, { atMost: 150, unit: 'MB' });
  goal('Longest block of the host by an export', Math.max(large.blockedMs, many.blockedMs), {
    atMost: 100,
    unit: 'ms',
  });
});
