// A purge with undo of a queue that is in use, timed by what its consumer receives.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { drain, startTraffic } from '../support/traffic.js';
import { benchmark, count, note, scaled } from './measure.js';
import { order, stockClassic } from './seed.js';

const backlog = scaled(5000);
const [rounds, rate] = [3, 200];
/** How long the confirmation stays open, and how long the consumer is watched after the job. */
const [readingMs, afterMs] = [2000, 1000];

await benchmark(async ({ broker, classic, product, goal }) => {
  const starts = {
    Artemis: () => broker({ version: '2.57' }),
    // The producer and the consumer speak AMQP.
    Classic: () => classic({ ...stockClassic, without: [] }),
  };
  for (const [kind, start] of Object.entries(starts)) {
    const server = await start();
    const queuescope = product({
      connections: [server.connection(kind === 'Classic' ? { brokerUrl: server.brokerUrl } : {})],
    });
    const runs = [];
    for (let round = 0; round < rounds; round++) runs.push(await purgeOnce(server, queuescope));
    const slowest = Math.min(...runs.map(({ perSecond }) => perSecond));
    goal(`The slower of producer and consumer on ${kind}`, slowest, { atLeast: rate * 0.8, unit: 'a second' });
    const latest = Math.max(...runs.map(({ lastMs }) => lastMs));
    goal(`From the confirmation to the last of the backlog that it gets on ${kind}`, latest, {
      atMost: 2000,
      unit: 'ms',
    });
  }
});

async function purgeOnce(server, queuescope) {
  const queue = await server.newQueue('busy');
  const old = Array.from({ length: backlog }, (_, n) => order(n));
  await server.send(queue, old);
  const traffic = await startTraffic(server, queue, { catchesUp: true });
  const [received, startedAt] = [[], performance.now()];
  traffic.receiver.on('message', ({ message }) => received.push({ at: performance.now(), body: message.body }));
  let confirmedAt;
  queuescope.onConfirm = async ({ buttons }) => {
    await sleep(readingMs);
    confirmedAt = performance.now();
    return buttons[0];
  };
  const report = await queuescope.run('purge', { queue, reason: 'a benchmark' });
  const endedAt = performance.now();
  await sleep(afterMs);
  const produced = Math.round((traffic.sent() * 1000) / (performance.now() - startedAt));
  const { sent, taken } = await traffic.stop();
  assert.deepEqual([report.status, report.safetyCopy], ['completed', true]);

  const inReading = received.filter(({ at }) => at > confirmedAt - readingMs && at <= confirmedAt).length;
  const perSecond = (inReading * 1000) / readingMs;
  const oldBodies = new Set(old.map(({ body }) => body));
  const late = received.filter(({ at, body }) => at > confirmedAt && oldBodies.has(body));
  // A backlog that the consumer had used up by itself would meet the goal with no purge at all.
  const waiting = backlog - received.filter(({ at, body }) => at <= confirmedAt && oldBodies.has(body)).length;
  assert.ok(waiting > late.length, 'the consumer took the whole backlog');
  assert.ok(report.done >= waiting - late.length, 'the purge left some of the backlog');
  const next = received.find(({ at, body }) => at > confirmedAt && !oldBodies.has(body));
  assert.ok(next, 'the consumer got nothing new after the purge');

  queuescope.onConfirm = ({ buttons }) => buttons[0];
  assert.equal((await queuescope.run('restore', { job: report.id })).done, report.done);
  assert.deepEqual([...taken, ...(await drain(server, queue))].sort(), [...oldBodies, ...sent].sort());

  const since = (at = confirmedAt) => Math.round(at - confirmedAt);
  note(
    `${count(report.done)} purged in ${count(since(endedAt))} ms, at ${produced} in and ${perSecond} out a second. The consumer got ${late.length} more of the backlog, ` +
      `the last after ${count(since(late.at(-1)?.at))} ms, and a new message after ${count(since(next.at))} ms`,
  );
  return { perSecond: Math.min(produced, perSecond), lastMs: since(late.at(-1)?.at) };
}
