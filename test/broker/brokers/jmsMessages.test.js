import { classicJmsSetup } from '../../support/adapterContractClassic.js';
import { bodySuite } from '../../support/bodySuite.js';
import { sharedBroker } from '../../support/brokers.js';
import { sharedClassic } from '../../support/classic.js';
import { jmsSuite } from '../../support/jmsSuite.js';
import { failingQueue } from '../../support/writes.js';

const setups = [
  {
    title: 'Artemis 2.57, by brokerUrl alone',
    clients: ['core', 'qpid'],
    start: () => sharedBroker('2.57'),
    urls: ({ brokerUrl }) => ({ brokerUrl, amqpUrl: undefined }),
    queues: failingQueue,
  },
  {
    title: 'Artemis 2.44, by amqpUrl alone',
    clients: ['core', 'openwire', 'qpid'],
    start: () => sharedBroker('2.44'),
    urls: ({ amqpUrl }) => ({ brokerUrl: undefined, amqpUrl }),
    queues: failingQueue,
  },
  { ...classicJmsSetup, start: sharedClassic },
];

setups.forEach(jmsSuite);

bodySuite({ title: 'Artemis 2.57', client: 'core', start: () => sharedBroker('2.57') });
bodySuite({ title: 'Classic', client: 'openwire', start: sharedClassic });
