// Whole processes, from start to exit, on the 2.40 distribution with 50 queues.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { commandLineFor } from '../support/commandLine.js';
import { unpack } from '../support/distribution.js';
import { benchmark, race } from './measure.js';

await benchmark(async ({ broker, goal }) => {
  const artemis = await broker({ version: '2.40' });
  for (let n = 0; n < 48; n++) await artemis.createQueue(`orders.${n}`);
  const cli = await commandLineFor({ connections: [artemis.connection()] });
  const login = ['--url', artemis.brokerUrl, '--user', artemis.user, '--password', artemis.password];
  const times = await race(
    {
      'artemis queue stat': async () => {
        const tool = path.join(await unpack('artemis', '2.40.0'), 'bin/artemis');
        assert.match(
          (await promisify(execFile)(tool, ['queue', 'stat', ...login, '--maxRows', '100'])).stdout,
          /orders\.47/,
        );
      },
      'queuescope list-queues': async () => assert.match((await cli.run('list-queues')).out, /orders\.47/),
    },
    { rounds: 7, warmUps: 2 },
  ).finally(() => cli.dispose());
  const speed = times['artemis queue stat'].ms / times['queuescope list-queues'].ms;
  goal('queuescope list-queues, against artemis queue stat', speed, { atLeast: 4, unit: 'x' });
});
