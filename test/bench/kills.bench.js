/** Moves messages from Classic to Artemis and back, kills the process again and again, and has the Java client count them. */
import assert from 'node:assert/strict';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commandLineFor } from '../support/commandLine.js';
import { consumeWithJava, sendWithJava } from '../support/javaClient.js';
import { benchmark, count, note, scaled } from './measure.js';
import { stockClassic } from './seed.js';

const [total, killsEachWay] = [scaled(10_000), scaled(25)];

const step = 500;

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;

await benchmark(async ({ broker, classic, goal }) => {
  const [artemis, activemq] = await Promise.all([broker({ retention: false }), classic(stockClassic)]);
  const cli = await commandLineFor({
    connections: [artemis.connection(), activemq.connection({ brokerUrl: activemq.brokerUrl })],
  });
  for (const each of [artemis, activemq]) await each.createQueue('orders');
  const bodies = Array.from({ length: total }, (_, n) => `order ${n}`);
  await sendWithJava(activemq, 'openwire', 'orders', bodies);
  let [kills, onBoth] = [0, 0];

  /** Kills come in turn a random moment after the target has taken more, and a random moment before it would have. */
  async function moveThroughKills(from, to) {
    const place = [
      '--connection',
      from.name,
      '--queue',
      'orders',
      '--target-connection',
      to.name,
      '--target',
      'orders',
    ];
    let command = ['move', ...place, '--all', '--reason', 'a benchmark'];
    let untilArrival;
    for (let left = killsEachWay; left > 0; left--) {
      const before = await to.count('orders');
      // A run's first step is large, so kills after an arrival alone would use up the messages.
      const isLate = left === killsEachWay || (left % 2 === 1 && total - before > 4 * step);
      const [run, began] = [cli.start(...command, '--yes'), performance.now()];
      const share = total - before > 2 * step ? 0.6 + 0.4 * random() : 0.5 * random();
      const until = isLate ? Infinity : began + share * untilArrival;
      while (run.child.exitCode === null && performance.now() < until && (await to.count('orders')) <= before)
        await sleep(2);
      if (isLate) {
        untilArrival = performance.now() - began;
        await sleep(random() * 100);
      }
      run.child.kill('SIGKILL');
      const { status, out, err } = await run.ended;
      assert.equal(status, null, `It ended before its kill: ${err}${out}`);
      kills++;
      if ((await from.count('orders')) + (await to.count('orders')) > total) onBoth++;
      // Its locks would otherwise take ten seconds to lapse.
      for (const name of readdirSync(cli.storage, { recursive: true }))
        if (name.endsWith('.lock')) utimesSync(join(cli.storage, name), 0, 0);
      if (command[0] === 'move') command = ['resume-job', '--job', (await cli.json('list-jobs')).rows[0].id];
    }
    const report = await cli.json(...command, '--yes');
    assert.deepEqual([report.status, report.done, await from.count('orders')], ['completed', total, 0]);
  }
  try {
    await moveThroughKills(activemq, artemis);
    await moveThroughKills(artemis, activemq);
  } finally {
    await cli.dispose();
  }

  const arrived = (await consumeWithJava(activemq, 'openwire', 'orders', await activemq.count('orders'))).map(
    ({ body }) => body,
  );
  const distinct = new Set(arrived);
  note(`${kills} kills, of which ${onBoth} left messages on both brokers`);
  const work = `Move ${count(total)} from Classic to Artemis and back through ${kills} kills`;
  goal(`${work}, lost`, bodies.filter((body) => !distinct.has(body)).length, { atMost: 0 });
  goal(`${work}, doubled`, arrived.length - distinct.size, { atMost: 0 });
  assert.deepEqual(arrived, bodies, 'They are out of order.');
});
