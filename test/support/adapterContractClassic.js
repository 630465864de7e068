import { adapterContract } from './adapterContract.js';
import { artemisFixture } from './adapterContractArtemis.js';

const offers = [
  ...['oddNames', 'addresses', 'topics', 'consumers', 'browse', 'bodies', 'selectors', 'grouping'],
  ...['scheduled', 'groups', 'origins'],
  ...['send', 'purge', 'delete', 'restore', 'move', 'resubmit', 'retry', 'editAndResend', 'pause', 'deleteQueue'],
];
const lacks = ['listDiverts', 'listInFlight', 'deliverNow'];

/** Sending, holding and reading are plain AMQP, which is the same on both brokers. */
function fixtureOn(broker, overrides) {
  const common = artemisFixture(broker, overrides);
  return {
    ...common,
    // No client can send to a name with a comma, which the broker reads as a list.
    oddNames: ['<u>q</u>', 'a:b', 'a/b', 'a=c', 'a"b', 'a\\b', 'a b', 'a!b', "a'b", 'a*', 'очередь'],
    exists: async (queue) => (await broker.queueNames()).includes(queue),
    async subscribe() {
      const [topic, queue] = [broker.unique('topic'), broker.unique('subscription')];
      await broker.subscribe(topic, 'contract', queue);
      return { topic, queue };
    },
    async deadLetters(messages) {
      const origin = await broker.newQueue('own');
      await common.send(origin, messages);
      await broker.reject(origin, messages.length);
      await broker.waitForCount(`DLQ.${origin}`, messages.length);
      return { queue: `DLQ.${origin}`, origin };
    },
  };
}

/** The contract on each way to connect. `start()` resolves to a running broker. */
export function classicContracts(start, { namesJobDestinations = true } = {}) {
  const withoutOpenWire = offers.filter((offer) => namesJobDestinations || offer !== 'scheduled');
  adapterContract('ActiveMQ Classic with OpenWire', {
    offers,
    lacks,
    async start() {
      const broker = await start();
      return fixtureOn(broker, { brokerUrl: broker.brokerUrl, amqpUrl: undefined });
    },
  });

  adapterContract('ActiveMQ Classic with AMQP', {
    offers: withoutOpenWire,
    lacks,
    start: async () => ({ ...fixtureOn(await start()), sendAs: 'amqp' }),
  });

  adapterContract('ActiveMQ Classic through Jolokia alone', {
    // The contract's messages have an int property, which management cannot send.
    offers: withoutOpenWire.filter((offer) => !['send', 'restore', 'editAndResend'].includes(offer)),
    lacks,
    start: async () => fixtureOn(await start(), { amqpUrl: undefined }),
  });
}

/** For `jmsSuite`, which also needs `start`. */
export const classicJmsSetup = {
  title: 'Classic, by brokerUrl alone',
  clients: ['openwire', 'qpid'],
  urls: ({ brokerUrl }) => ({ brokerUrl, amqpUrl: undefined }),
  deadLettersArePersistent: true,
  async queues(broker) {
    const queue = await broker.newQueue('own');
    return { queue, dlq: await broker.createQueue(`DLQ.${queue}`) };
  },
};
