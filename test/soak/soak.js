/**
 * Refreshes, opens and closes for a long time on a broker of its own, and fails if anything piles up.
 *
 *   node --expose-gc --import tsx test/soak/soak.js MINUTES [SECONDS_BETWEEN_ROUNDS]
 *
 * One product stays open throughout, with a connection through Jolokia and one through AMQP alone.
 * Messages keep passing through the queue, and a second product comes and goes as another window would.
 */
import { subscribe } from 'node:diagnostics_channel';
import { setTimeout as delay } from 'node:timers/promises';
import { eventually, startBroker } from '../support/brokers.js';
import { productFor } from '../support/product.js';

const [minutes, pauseSeconds = 3] = process.argv.slice(2).map(Number);
if (!(minutes > 0) || !(pauseSeconds >= 0) || !globalThis.gc) {
  console.error('Usage: node --expose-gc --import tsx test/soak/soak.js MINUTES [SECONDS_BETWEEN_ROUNDS]');
  process.exit(2);
}

const samples = 20;
/** Refs are kept for an hour, so the heap can be level only in a run whose first half is that long. */
const heapMiB = minutes >= 120 ? 1 : 10;
/** How far each figure may rise from the second quarter of the run to the last. */
const slack = { heapMiB, outsideHeapMiB: 10, sockets: 2, consumers: 0, connections: 2, queues: 0, addresses: 0 };

let sockets = 0;
subscribe('net.client.socket', ({ socket }) => {
  sockets++;
  socket.once('close', () => sockets--);
});

const broker = await startBroker({ heap: '512m', retention: false });
const file = {
  connections: [broker.connection({ name: 'jolokia' }), broker.connection({ name: 'amqp', managementUrl: undefined })],
};
const product = productFor(file);
const queue = await broker.createQueue('orders');
let sent = 0;
const order = () => ({
  message_id: `order-${++sent}`,
  body: 'x'.repeat(2000),
  application_properties: { tenant: `t${sent % 4}` },
});
await broker.send(queue, Array.from({ length: 100 }, order));

async function round(number) {
  const connection = file.connections[number % 2].name;
  const run = (name, args, options) => product.run(name, { connection, ...args }, options);
  for (const list of ['listQueues', 'listAddresses', 'listDiverts', 'listConsumers']) await run(list);
  const { rows } = await run('browse', { queue });
  await run('openMessage', { queue, ref: rows[number % rows.length].ref });
  await run('count', { queue, groupBy: 'tenant' });
  if (number % 5 === 0) {
    await run('diagnose', { queue });
    await run('openMessage', { queue, ref: rows[0].ref }, { signal: AbortSignal.timeout(number % 30) }).catch(
      (error) => {
        if (error.kind !== 'cancelled') throw error;
      },
    );
  }
  const tailed = number % 7 === 0;
  if (tailed) await run('startTail', { address: queue });
  await broker.send(queue, order());
  await broker.consume(queue);
  if (tailed) {
    await eventually(async () =>
      run('openTailMessage', { address: queue, ref: (await run('readTail', { address: queue })).rows[0].ref }),
    );
    await run('stopTail', { address: queue });
  }
  if (number % 11 === 0) {
    const other = productFor(file);
    await other.run('browse', { connection, queue }).finally(other.dispose);
  }
}

async function measure() {
  await delay(1000);
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  const open = sockets;
  const stats = await broker.read(['ConnectionCount', 'QueueCount', 'AddressCount']);
  const inMiB = (bytes) => Math.round((bytes / 1024 ** 2) * 10) / 10;
  return {
    heapMiB: inMiB(heapUsed),
    outsideHeapMiB: inMiB(external),
    residentMiB: inMiB(rss),
    sockets: open,
    consumers: JSON.parse(await broker.exec('listAllConsumersAsJSON()')).length,
    connections: stats.ConnectionCount,
    queues: stats.QueueCount,
    addresses: stats.AddressCount,
  };
}

const start = Date.now();
const taken = [];
let rounds = 0;
let failures = 0;
while (taken.length < samples) {
  await round(rounds++).catch((error) => {
    failures++;
    console.error(`Round ${rounds}: ${error.message}`);
  });
  if (Date.now() - start >= ((taken.length + 1) * minutes * 60_000) / samples) {
    taken.push(await measure());
    console.log(JSON.stringify({ minute: Math.round((Date.now() - start) / 6000) / 10, rounds, ...taken.at(-1) }));
  }
  await delay(pauseSeconds * 1000);
}
product.dispose();
const closed = await measure();
await broker.stop();

const most = (key, quarter) =>
  Math.max(...taken.slice((quarter * samples) / 4, ((quarter + 1) * samples) / 4).map((sample) => sample[key]));
const report = Object.keys(closed).map((key) => ({
  figure: key,
  'second quarter': most(key, 1),
  'last quarter': most(key, 3),
  'after closing': closed[key],
  flat: key in slack ? most(key, 3) <= most(key, 1) + slack[key] : undefined,
}));
console.table(report);
console.log(`${rounds} rounds in ${minutes} minutes, of which ${failures} failed.`);
const leftOpen = closed.sockets + closed.consumers + closed.connections;
process.exit(failures > 0 || leftOpen > 0 || report.some(({ flat }) => flat === false) ? 1 : 0);
