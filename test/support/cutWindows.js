/** Windows that share one storage folder, and reach a broker through lines that a test can cut. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { sharedBroker } from './brokers.js';
import { sharedClassic } from './classic.js';
import { root } from './paths.js';
import { startCutter } from './requestCutter.js';
import { failingQueue, writingProduct } from './writes.js';

/** For each kind of broker: how to get it, a queue with a dead-letter queue of its own, and the management calls to cut. */
export const kinds = {
  Artemis: {
    start: () => sharedBroker('2.57'),
    failing: failingQueue,
    calls: { remove: 'removeMessages(', retry: 'moveMessages(int', copy: 'copyMessage(' },
  },
  Classic: {
    start: sharedClassic,
    async failing(broker) {
      const queue = await broker.newQueue('own.orders');
      return { queue, dlq: await broker.createQueue(`DLQ.${queue}`) };
    },
    calls: { remove: 'removeMatchingMessages(', retry: 'MatchingMessages' },
  },
};

/** OpenWire's TransactionInfo, for a commit in one phase. */
export const isCommit = (bytes) => bytes[4] === 7 && bytes.at(-1) === 2;

/**
 * Gives `work`:
 *
 *   product                 the first window, whose lines are `management` and `messaging` (see requestCutter.js)
 *   open(overrides)         another window, on lines that nobody cuts
 *   outage(cut)             takes both lines down once that fault has happened, so that the job cannot tidy up
 *   killed(at, name, args)  runs a command in a process of its own, kills that once `at` resolves, and gives its job's id
 */
export async function withWindows(broker, work) {
  const { management: managementPort, openwire, amqp } = broker.ports;
  const isClassic = broker.endpoint.kind === 'classic';
  const management = await startCutter(managementPort);
  const messaging = await (isClassic ? startCutter(openwire, { isCommit }) : startCutter(amqp));
  const direct = isClassic ? { brokerUrl: broker.brokerUrl, amqpUrl: undefined } : {};
  const [key, url] = isClassic ? ['brokerUrl', broker.brokerUrl] : ['amqpUrl', broker.amqpUrl];
  const urls = { ...direct, managementUrl: management.url(broker.managementUrl), [key]: messaging.url(url) };
  const file = { connections: [broker.connection(urls)] };
  const product = writingProduct(file);
  const { folder, storage } = product;
  const windows = [product];
  const open = (overrides) => {
    windows.push(
      writingProduct({ connections: [broker.connection({ ...direct, ...overrides })] }, { folder, storage }),
    );
    return windows.at(-1);
  };
  const outage = (cut) => void cut.then(() => (management.down(), messaging.down()));
  const killed = async (at, name, args) => {
    const window = fork(join(root, 'test/support/otherWindow.js'), { execArgv: ['--import=tsx'] });
    const exited = once(window, 'exit');
    window.send({ file, folder, storage, name, args: { reason: 'a test', ...args } });
    await Promise.race([at, exited.then(() => Promise.reject(new Error('The window ended before its kill.')))]);
    window.kill('SIGKILL');
    await exited;
    // Its locks would otherwise take ten seconds to lapse.
    for (const name of readdirSync(storage, { recursive: true }))
      if (name.endsWith('.lock')) utimesSync(join(storage, name), 0, 0);
    return (await product.engine.writes.jobs.list())[0].id;
  };
  try {
    await work({ product, management, messaging, file, open, outage, killed });
  } finally {
    for (const window of windows) window.engine.dispose();
    for (const close of [...windows.map(({ dispose }) => dispose), management.close, messaging.close]) close();
  }
}

/** Has each window open its next confirmation before any goes on. For each it gives a call that ends the wait for it. */
export function confirmTogether(windows) {
  const arrivals = [];
  const asked = windows.map((_, at) => new Promise((resolve) => (arrivals[at] = resolve)));
  windows.forEach((window, at) => window.whileConfirming(() => (arrivals[at](), Promise.all(asked))));
  return arrivals;
}
