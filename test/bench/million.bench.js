// A queue of a million messages of 1 KiB that pages to disk: searching it, cancelling that, and opening it.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { bareSocket, ours } from './contestants.js';
import { benchmark, count, measure, note, race, scaled } from './measure.js';
import { fill, pagingSettings } from './seed.js';

const [deep, tenth] = [scaled(1_000_000), scaled(100_000)];

await benchmark(async ({ broker, product, goal }) => {
  const artemis = await broker({ fullJit: true, heap: '3g', retention: false, addressSettings: pagingSettings });
  const queuescope = product({ connections: [artemis.connection()] });
  await fill(artemis, 'shallow', 1000);
  await fill(artemis, 'paged.tenth', tenth);
  await fill(artemis, 'paged.deep', deep);
  assert.equal(await artemis.address('paged.deep').read('Paging'), true);

  // The smaller goes first, since a process keeps memory that it has once needed.
  const small = await measure(() => ours(queuescope, 'paged.tenth', tenth));
  const large = await measure(() => ours(queuescope, 'paged.deep', deep));
  goal('Memory for ten times the messages, above the smaller search', large.peakMb - small.peakMb, {
    atMost: 150,
    unit: 'MB',
  });

  note(`${count(deep)} paged messages, and a tenth of them`);
  const times = await race(
    {
      'bare socket': () => bareSocket(artemis, 'paged.deep', deep),
      ours: () => ours(queuescope, 'paged.deep', deep),
      'ours, a tenth': () => ours(queuescope, 'paged.tenth', tenth),
    },
    { rounds: 3, warmUps: 0 },
  );
  goal('Search of paged messages, against a bare socket', times.ours.ms / times['bare socket'].ms, {
    atMost: 1.5,
    unit: 'x',
  });
  goal('Time for ten times the messages', times.ours.ms / times['ours, a tenth'].ms, { atMost: 12, unit: 'x' });

  const controller = new AbortController();
  const search = queuescope.run('search', { queues: ['paged.deep'], term: 'none', maxScanned: deep }, controller);
  await sleep(times.ours.ms / 3);
  const cancel = await measure(() => (controller.abort(), search));
  assert.ok(!cancel.result.complete && cancel.result.scanned > 0);
  goal('Cancel', cancel.ms, { atMost: 200, unit: 'ms' });

  const firstPage = (queue, total) => async () => {
    const page = await queuescope.run('browse', { queue });
    assert.deepEqual([page.rows.length, page.total], [50, total]);
  };
  const pages = await race(
    { 'first page of 1,000': firstPage('shallow', 1000), 'first page, paging': firstPage('paged.deep', deep) },
    { rounds: 15, warmUps: 10 },
  );
  const [shallow, paging] = Object.values(pages);
  goal('First page of the paging queue, against one of 1,000', paging.ms / shallow.ms, { atMost: 3, unit: 'x' });
  goal('Longest block of the host', Math.max(large.blockedMs, times.ours.blockedMs, paging.blockedMs), {
    atMost: 100,
    unit: 'ms',
  });
});
