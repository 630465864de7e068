/** A move between two Artemis brokers with an item report, against `artemis transfer`. Both run as whole processes. */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { commandLineFor } from '../support/commandLine.js';
import { unpack } from '../support/distribution.js';
import { sendWithJava } from '../support/javaClient.js';
import { benchmark, count, note, race, scaled } from './measure.js';
import { orderBody } from './seed.js';

const total = scaled(100_000);
const perSend = 5000;
/** The process reports its own peak of resident memory, in kB, as it ends. */
const peakReport = "process.on('exit',()=>process.stderr.write('peak='+process.resourceUsage().maxRSS))";

await benchmark(async ({ broker, goal }) => {
  const options = { fullJit: true, retention: false, heap: '2g' };
  const brokers = await Promise.all(['east', 'west'].map((name) => broker({ ...options, name })));
  const cli = await commandLineFor({ connections: brokers.map((each) => each.connection()) });
  const tool = path.join(await unpack('artemis', '2.40.0'), 'bin/artemis');
  const [from, to] = brokers;
  for (const each of brokers) await each.createQueue('orders');
  const refill = async () => {
    await to.queue('orders').exec('removeAllMessages()');
    for (let sent = 0; sent < total; sent += perSend) {
      const order = (_, at) => ({
        text: orderBody(sent + at),
        properties: { tenant: `tenant-${at % 20}`, attempt: at % 3 },
      });
      await sendWithJava(from, 'core', 'orders', Array.from({ length: Math.min(perSend, total - sent) }, order));
    }
    await from.waitForCount('orders', total);
  };
  const arrived = async () => assert.deepEqual([await from.count('orders'), await to.count('orders')], [0, total]);
  const side = (name, { brokerUrl, user, password }) =>
    Object.entries({ url: brokerUrl, user, password, queue: 'orders' }).flatMap(([key, value]) => [
      `--${name}-${key}`,
      value,
    ]);

  const peaks = [];
  const times = await race(
    {
      'artemis transfer': async () => {
        const ending = ['--receive-timeout', '0'];
        await promisify(execFile)(tool, ['transfer', ...side('source', from), ...side('target', to), ...ending]);
        await arrived();
      },
      'queuescope move': async () => {
        const source = ['--connection', from.name, '--queue', 'orders', '--all'];
        const target = ['--target-connection', to.name, '--target', 'orders'];
        const env = { NODE_OPTIONS: `--import=data:text/javascript,${peakReport}` };
        const { status, out, err } = await cli.run(
          'move',
          ...source,
          ...target,
          '--reason',
          'a benchmark',
          '--yes',
          '--json',
          { env },
        );
        assert.deepEqual([status, JSON.parse(out).done], [0, total], err);
        peaks.push((Number(/peak=(\d+)/.exec(err)[1]) * 1024) / 1e6);
        await arrived();
      },
    },
    { rounds: 3, before: refill },
  ).finally(() => cli.dispose());
  const work = `Move ${count(total)} between two brokers`;
  note(`peaks of resident memory: ${peaks.map(Math.round).join(', ')} MB`);
  goal(`${work}, against artemis transfer`, times['queuescope move'].ms / times['artemis transfer'].ms, {
    atMost: 1,
    unit: 'x',
  });
  goal(`${work}, the whole process`, Math.max(...peaks), { atMost: 250, unit: 'MB' });
});
