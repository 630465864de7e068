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

const [leastForEach, mostInOneRun] = [150, 1000];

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

  /** Each kill comes a random moment after the target has taken a random number more. */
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
    for (let left = killsEachWay; left > 0; left--) {
      const before = await to.count('orders');
      // Steps grow fast, so a late kill can use up what the other kills need.
      const mayWait = total - before > left * leastForEach + mostInOneRun;
      const due = before + 1 + (mayWait ? Math.floor(random() * 300) : 0);
      const run = cli.start(...command, '--yes');
      const isRunning = () => run.child.exitCode === null;
      while (isRunning() && (await to.count('orders')) < due) await sleep(2);
      await sleep(random() * (mayWait ? 100 : 10));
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
