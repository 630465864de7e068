import { adapterContract } from '../../../support/adapterContract.js';
import { artemisFixture } from '../../../support/adapterContractArtemis.js';
import { sharedClassic } from '../../../support/classic.js';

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

adapterContract('ActiveMQ Classic with OpenWire', {
  offers,
  lacks,
  async start() {
    const broker = await sharedClassic();
    return fixtureOn(broker, { brokerUrl: broker.brokerUrl, amqpUrl: undefined });
  },
});

adapterContract('ActiveMQ Classic with AMQP', {
  offers,
  lacks,
  start: async () => ({ ...fixtureOn(await sharedClassic()), sendAs: 'amqp' }),
});

adapterContract('ActiveMQ Classic through Jolokia alone', {
  // The contract's messages have an int property, which management cannot send.
  offers: offers.filter((offer) => !['send', 'restore', 'editAndResend'].includes(offer)),
  lacks,
  start: async () => fixtureOn(await sharedClassic(), { amqpUrl: undefined }),
});
