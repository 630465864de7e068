/** What the tests of Solace's bodies share. */
import { eachWith } from './standInProduct.js';
import { startSolace } from './solaceStandIn.js';

export const order = (n, more) => ({
  durable: true,
  message_id: `order-${n}`,
  correlation_id: `cart-${n}`,
  to: `topic://orders/${n % 2 ? 'eu' : 'us'}`,
  application_properties: { tenant: n % 2 ? 'acme' : 'globex', password: `hunter${n}` },
  body: JSON.stringify({ order: n, sku: `sku-${n}x` }),
  ...more,
});

export const shared = { accessType: 'non-exclusive' };

/** As `eachWith`, on a stand-in with an AMQP port. */
export function eachWithBodies() {
  const on = eachWith(() => startSolace({ amqp: {} }));
  return Object.assign(on, {
    fill(name, count, attributes = shared, collection = undefined) {
      const { spool } = on.server;
      const endpoint = spool.add(name, attributes, collection);
      for (let n = 1; n <= count; n++) spool.put(endpoint, order(n));
      return endpoint;
    },
    refs: async (queue) => (await on.rows('browse', { queue })).map(({ ref }) => ref),
    open: async (queue, at) => on.run('openMessage', { queue, ref: (await on.refs(queue))[at] }),
    find: (queue, criteria) => on.run('search', { queues: [queue], ...criteria }),
    scratchQueues: () => [...on.server.spool.queues.keys()].filter((name) => name.startsWith('queuescope.')),
  });
}
