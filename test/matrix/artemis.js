/** All that is run on one Artemis distribution. Its log is checked last. */
import assert from 'node:assert/strict';
import { adapterContract } from '../support/adapterContract.js';
import { artemisFixture, artemisOffers } from '../support/adapterContractArtemis.js';
import { startBroker } from '../support/brokers.js';
import { jmsSuite } from '../support/jmsSuite.js';
import { failingQueue } from '../support/writes.js';
import { releaseDifferences } from './artemisDifferences.js';

/** Warnings that any client causes. */
const provoked = [
  'AMQ222149', // a dead letter
  'AMQ222038', // paging starts
  'AMQ224108', // paging stops
  // An AMQP connection that closes in good order can overtake the closing of its session.
  'AMQ222061',
  'AMQ222107',
  'AMQ212037', // a socket closes before the broker has finished its goodbye
  'Invalid object type', // 2.19 lists a stream that it cannot convert
];

export function artemisMatrix(version, start = () => startBroker({ version, distribution: true })) {
  describe(`Artemis ${version}`, () => {
    let broker, startUp;
    before(async () => {
      broker = await start();
      startUp = (await broker.log()).length;
    });
    after(() => broker?.stop());

    const isOldest = version === '2.19';
    const routes = { 'its console': {}, ...(isOldest && { 'AMQP alone': { managementUrl: undefined } }) };
    for (const [route, overrides] of Object.entries(routes)) {
      adapterContract(route, {
        offers: artemisOffers.filter((offer) => !isOldest || offer !== 'deliverNow'),
        start: () => ({ ...artemisFixture(broker, overrides), hidesDueTimes: isOldest }),
      });
    }

    jmsSuite({
      title: 'its one port',
      clients: ['core', 'openwire', 'qpid'],
      start: () => broker,
      urls: ({ brokerUrl }) => ({ brokerUrl, amqpUrl: undefined }),
      queues: failingQueue,
      edited: /small|large text/,
      leftOut: {
        // 2.19 lists an AMQP message by converting it, and cannot convert a stream that holds bytes.
        qpid: isOldest ? /stream/ : undefined,
        // Before 2.29 the broker cuts it as it takes it in.
        openwire: isOldest || version === '2.28' ? /compressed object/ : undefined,
      },
    });

    releaseDifferences(() => broker);

    describe('its log', () => {
      it('holds no error, and no warning about our calls', async () => {
        const entries = (await broker.log()).slice(startUp).split(/^[\d-]+ [\d:,]+ /m);
        const complaints = entries.filter((entry) => /^(ERROR|WARN) /.test(entry));
        assert.ok(complaints.length > 0, 'The dead letters left no warning, so the log is not being read.');
        const unexpected = complaints.filter((entry) => !provoked.some((code) => entry.split('\n')[0].includes(code)));
        // With the top of its stack trace, since the log goes with the broker.
        assert.deepEqual([...new Set(unexpected.map((entry) => entry.slice(0, 1500)))].slice(0, 30), []);
      });
    });
  });
}
