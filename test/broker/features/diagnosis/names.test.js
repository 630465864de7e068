import assert from 'node:assert/strict';
import { eventually, sharedBroker, unique } from '../../../support/brokers.js';
import { startClassic } from '../../../support/classic.js';
import { numbered, searchingProducts } from '../../../support/searching.js';
import { stompSession } from '../../../support/textProtocols.js';

let classic;
const brokers = { Artemis: () => sharedBroker(), Classic: () => classic };

describe('names that are easy to miss', () => {
  before(async () => (classic = await startClassic({ jolokia: { maxCollectionSize: 30 } })));
  after(() => classic?.stop());

  for (const [kind, brokerOf] of Object.entries(brokers)) {
    describe(`on ${kind}`, () => {
      const productOn = searchingProducts();
      let broker, product;
      before(async () => {
        broker = await brokerOf();
        product = productOn(broker.connection());
      });
      const found = async (target, code = 'lookalike-name') =>
        (await product.run('diagnose', target)).findings.filter((finding) => finding.code === code);

      async function pointsBothWays(stranded, listened) {
        for (const [target, other] of [
          [{ queue: stranded }, listened],
          [{ address: stranded }, listened],
          [{ queue: listened }, stranded],
        ]) {
          await eventually(async () => {
            const findings = await found(target);
            assert.deepEqual(
              findings.map(({ subject, severity }) => [subject, severity]),
              [[other, 'problem']],
            );
          });
        }
      }

      it('points from waiting messages to a STOMP listener on a lookalike, and back', async () => {
        const queue = await broker.newQueue('jobs');
        await broker.send(queue, ['1', '2']);
        assert.deepEqual(await found({ queue }), []);
        // Artemis keeps the prefix in the name. Classic needs it, and a topic is the mistake there.
        const destination = kind === 'Artemis' ? `/queue/${queue}` : `/topic/${queue}`;
        const session = await stompSession(broker);
        try {
          await session.ask('SUBSCRIBE', { destination, id: '1' });
          const [{ subject, message }] = await found({ queue });
          assert.match(
            message,
            new RegExp(`queue "${queue}" has 2 messages waiting.*topic ".*${queue}" has 1 consumer`),
          );
          assert.equal((await found({ queue: subject }))[0]?.subject, queue);
          if (kind === 'Artemis') assert.equal((await found({ address: destination }))[0]?.subject, queue);
        } finally {
          await session.close();
        }
      });

      it('does the same for a prefix and for case, until the messages have a consumer', async () => {
        for (const alter of [(name) => `jms.queue.${name}`, (name) => name.toUpperCase()]) {
          const queue = await broker.newQueue('jobs');
          await broker.send(queue, '1');
          assert.equal((await found({ queue: alter(queue) }))[0]?.subject, queue);
          const listener = await broker.hold(await broker.createQueue(alter(queue)));
          await pointsBothWays(queue, alter(queue));
          const own = await broker.hold(queue);
          await eventually(async () => assert.deepEqual(await found({ queue }), []));
          await Promise.all([listener.close(), own.close()]);
        }
      });

      it('finds the dead letters of a queue that has gone', async () => {
        const queue = await broker.newQueue('gone');
        await broker.deadLetter(queue, ['1', '2']);
        await broker.exec(kind === 'Artemis' ? 'destroyQueue(java.lang.String)' : 'removeQueue', queue);
        const [finding] = await found({ queue }, 'name-gone');
        assert.match(finding.message, /no longer exists, but (ActiveMQ\.)?DLQ holds 2 messages/);
        await assert.rejects(product.run('diagnose', { queue: unique('never') }), { kind: 'not-found' });
      });
    });
  }

  describe("on a Classic past Jolokia's maxCollectionSize", () => {
    const productOn = searchingProducts();

    it('says that a list, a search and a browse are partial, and names the setting', async () => {
      const product = productOn(classic.connection());
      const queue = await classic.newQueue('long');
      await classic.send(queue, numbered(50));
      const page = await product.run('browse', { queue, limit: 50 });
      assert.equal(page.rows.length, 30);
      for (let n = 0; n < 50; n++) await classic.createQueue(`many${n}`);
      const listed = await product.run('listQueues');
      assert.equal(listed.rows.length, 30);
      const hidden = Array.from({ length: 50 }, (_, n) => `many${n}`).find(
        (name) => !listed.rows.some((row) => row.name === name),
      );
      const searched = await product.run('search', { queues: ['*'], term: 'x' });
      for (const result of [page, listed, searched]) {
        assert.equal(result.complete, false);
        assert.match(JSON.stringify(result), /maxCollectionSize is 30/);
      }
      await assert.rejects(product.run('diagnose', { queue: hidden }), /maxCollectionSize is 30/);
      assert.equal((await product.run('browse', { queue: hidden })).complete, true);
    });
  });
});
