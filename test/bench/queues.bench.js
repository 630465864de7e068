// A broker of 5,000 queues, each on an address of its own.
import assert from 'node:assert/strict';
import { startProxy } from '../support/brokers.js';
import { benchmark, count, note, race, scaled } from './measure.js';

const queues = scaled(5000);
const everything = JSON.stringify({ field: '', operation: '', value: '' });

await benchmark(async ({ broker, product, goal }) => {
  const names = Array.from({ length: queues }, (_, n) => `orders.region-${n}`);
  const artemis = await broker({
    fullJit: true,
    heap: '2g',
    retention: false,
    addresses: names
      .map((name) => `<address name="${name}"><anycast><queue name="${name}"/></anycast></address>`)
      .join(''),
  });
  const all = queues + 2;
  const ours = product({ connections: [artemis.connection()] });
  const refresh = async ({ engine, scope, caller }) => {
    const snapshot = await engine.reads.snapshots.read(scope, caller);
    assert.equal(snapshot.queues.filter(({ internal }) => !internal).length, all);
    assert.equal(snapshot.addresses.value.filter(({ internal }) => !internal).length, all);
  };

  const times = await race(
    {
      'one raw call': async () => {
        const reply = await artemis.exec('listQueues(java.lang.String,int,int)', everything, 1, 1_000_000);
        assert.ok(JSON.parse(reply).data.length >= all);
      },
      listQueues: async () => assert.ok((await ours.run('listQueues')).rows.length >= all),
      'a refresh of the tree': () => refresh(ours),
    },
    { rounds: 7, warmUps: 3 },
  );
  goal(`List ${count(queues)} queues, against one raw call`, times.listQueues.ms / times['one raw call'].ms, {
    atMost: 2,
    unit: 'x',
  });
  const blockedMs = Math.max(times.listQueues.blockedMs, times['a refresh of the tree'].blockedMs);
  goal('Longest block of the main thread', blockedMs, { atMost: 100, unit: 'ms' });

  const proxy = await startProxy(artemis.ports.management);
  const counted = product({ connections: [artemis.connection({ managementUrl: proxy.url(artemis.managementUrl) })] });
  await refresh(counted);
  const before = { ...proxy };
  await refresh(counted);
  const [requests, up, down] = ['requests', 'bytesUp', 'bytesDown'].map((key) => proxy[key] - before[key]);
  note(`A refresh is ${requests} requests, ${count(up)} bytes sent and ${count(down)} received`);
  goal('Bytes of a refresh, both ways', (up + down) / 1000, { atMost: 6000, unit: 'kB' });
});
