// One message of 100 MB, and 100,000 scheduled messages: the host must stay free, and Cancel must work.
import assert from 'node:assert/strict';
import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import rhea from 'rhea';
import { benchmark, describe, measure, note, scaled } from './measure.js';
import { fill, needle } from './seed.js';

const bytes = scaled(100_000_000);
const scheduled = scaled(100_000);

await benchmark(async ({ broker, product, goal }) => {
  const artemis = await broker({ fullJit: true, heap: '3g', retention: false });
  const queuescope = product({ connections: [artemis.connection()] });
  const { run, scope, caller, engine } = queuescope;
  const timed = async (name, work) => {
    const stats = await measure(work);
    note(describe(name, stats));
    goal(`Longest block of the host: ${name}`, stats.blockedMs, { atMost: 100, unit: 'ms' });
    return stats;
  };
  const cancelled = async (name, afterMs, work) => {
    const controller = new AbortController();
    const ending = work({ signal: controller.signal, interactive: false }).catch((error) => error);
    await sleep(afterMs);
    const began = performance.now();
    controller.abort();
    const end = await ending;
    assert.ok(end.kind === 'cancelled' || end.complete === false, `${name} ended before it was cancelled.`);
    goal(`Cancel: ${name}`, performance.now() - began, { atMost: 200, unit: 'ms' });
  };

  await fill(artemis, 'huge', 1, () => ({ message_id: 'huge', body: 'x'.repeat(bytes) + needle }));
  const [{ ref }] = (await run('browse', { queue: 'huge' })).rows;
  const search = (options) => run('search', { queues: ['huge'], term: needle }, options);
  const found = await timed('search one huge message', async () => assert.equal((await search()).hits.length, 1));
  await cancelled('search one huge message', found.ms / 4, search);
  await timed('export it', async () => {
    const { file } = await run('export', { queue: 'huge', file: 'huge.messages.jsonl' });
    assert.ok((await stat(file)).size > bytes);
  });
  const open = (by) => engine.reads.messages.open(scope, 'huge', ref, by);
  const opened = await timed('open it', async () =>
    assert.equal((await open(caller)).message.body.text.length, bytes + needle.length),
  );
  await cancelled('open it', opened.ms / 4, open);

  const later = { 'x-opt-delivery-delay': rhea.types.wrap_long(3_600_000) };
  await fill(artemis, 'later', scheduled, (n) => ({ message_id: `m${n}`, message_annotations: later, body: 'x' }));
  const list = (by) => engine.reads.messages.scheduled(scope, 'later', by);
  const listed = await timed('list the scheduled messages', async () =>
    assert.equal((await list(caller)).length, scheduled),
  );
  await timed('search them', async () => {
    const { hits, scanned } = await run('search', { queues: ['later'], messageId: 'm7', allHeld: true });
    assert.deepEqual([hits.length, scanned], [1, scheduled]);
  });
  await cancelled('list the scheduled messages', listed.ms / 2, list);
});
