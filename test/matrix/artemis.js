/** All that is run on one Artemis distribution. Its log is checked last. */
import assert from 'node:assert/strict';
import { adapterContract } from '../support/adapterContract.js';
import { artemisFixture, artemisOffers } from '../support/adapterContractArtemis.js';
import { startBroker } from '../support/brokers.js';
import { jmsSuite } from '../support/jmsSuite.js';
import { failingQueue } from '../support/writes.js';
import { releaseDifferences } from './artemisDifferences.js';

/** Warnings about what the tests' own clients do. */
const provoked = [
  'AMQ222149', // a dead letter
  'AMQ222038', // paging starts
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
    for (const [route, overrides] of Object.entries({
      'its console': {},
      'AMQP alone': { managementUrl: undefined },
    })) {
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
    });

    releaseDifferences(() => broker);

    describe('its log', () => {
      it('holds no error, and no warning that Queuescope caused', async () => {
        const lines = (await broker.log()).slice(startUp).split('\n');
        const complaints = lines.filter((line) => /^[\d-]+ [\d:,]+ (ERROR|WARN) /.test(line));
        assert.ok(complaints.length > 0, 'The dead letters left no warning, so the log is not being read.');
        const unexpected = complaints.filter((line) => !provoked.some((code) => line.includes(code)));
        assert.deepEqual(
          unexpected.slice(0, 10).map((line) => line.slice(0, 300)),
          [],
        );
      });
    });
  });
}
