// Triage of 100,000 dead letters that Spring and Camel consumers made, half of them with a stack trace.
import assert from 'node:assert/strict';
import { bareCoreSocket } from './coreSocket.js';
import { checkOut, plant } from './faultyShop.js';
import { benchmark, count, describe, measure, note, race, scaled } from './measure.js';

await benchmark(async ({ broker, product, goal }) => {
  const artemis = await broker({ fullJit: true, heap: '4g', retention: false });
  const { total } = await plant(artemis, { protocol: 'core', deadLetters: 'DLQ', size: scaled(100_000) });
  const queuescope = product({ connections: [artemis.connection({ brokerUrl: artemis.brokerUrl })] });
  await checkOut(queuescope.folder);
  const bare = () => bareCoreSocket(artemis, 'DLQ', total);
  async function ours() {
    const { failures, scanned, complete } = await queuescope.run('triage', { queue: 'DLQ' });
    assert.deepEqual([failures.length, scanned, complete], [20, total, true]);
  }

  note(`${count(total)} dead letters`);
  const first = await measure(ours);
  note(describe('our first triage, with a new thread', first));
  goal('Triage, more memory', first.grewMb, { atMost: 150, unit: 'MB' });
  const times = await race({ 'bare Core socket': bare, ours }, { rounds: 5, warmUps: 1 });
  goal('Triage, against a bare Core socket', times.ours.ms / times['bare Core socket'].ms, { atMost: 3, unit: 'x' });
  goal('Longest block of the host by triage', times.ours.blockedMs, { atMost: 100, unit: 'ms' });
});
