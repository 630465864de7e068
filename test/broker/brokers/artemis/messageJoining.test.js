import assert from 'node:assert/strict';
import { all, browsingOf, signal } from '../../../support/artemisBrowsing.js';
import { sharedBroker, versions } from '../../../support/brokers.js';

const content = ({ message: { body } }) => body.text ?? Buffer.from(body.bytes).toString();
const assertMatched = (opened) =>
  assert.deepEqual(
    opened.map((each) => [each.join, each.notice]),
    opened.map(() => ['matched', null]),
  );

for (const version of versions) {
  describe(`tying bodies to their rows on ${version}`, () => {
    let broker, reader;
    before(async () => {
      broker = await sharedBroker(version);
      reader = await browsingOf(broker);
    });
    after(() => reader.close());

    describe('with lookalikes that differ only past what a row shows', () => {
      const twin = (n) => ({ message_id: 'same', body: `${'x'.repeat(2000)}${n}` });
      let queue;
      beforeEach(async () => broker.send((queue = await broker.newQueue('twins')), [0, 1, 2].map(twin)));

      it('joins by position, and says so', async () => {
        const opened = await reader.openEach(queue);
        assert.deepEqual(
          opened.map((each) => [each.join, content(each).at(-1)]),
          [
            ['position', '0'],
            ['position', '1'],
            ['position', '2'],
          ],
        );
        assert.match(opened[0].notice, /3 messages .* by position/);
      });

      it('never gives the body of a lookalike for a message that has gone', async () => {
        const { rows } = await reader.page(queue);
        await broker.consume(queue);
        await broker.waitForCount(queue, 2);
        await assert.rejects(reader.open(queue, rows[0]), { kind: 'not-found' });
        assert.equal(content(await reader.open(queue, rows[1])).at(-1), '1');
      });

      it('gives no body where one lookalike leaves and another comes between listing and browsing', async () => {
        const { rows } = await reader.page(queue);
        const racing = await browsingOf(broker);
        const take = racing.browsing.ports.amqp.take.bind(racing.browsing.ports.amqp);
        racing.browsing.ports.amqp.take = async (ownSignal) => {
          await broker.consume(queue);
          await broker.send(queue, twin(3));
          return take(ownSignal);
        };
        const opened = await racing.open(queue, rows[1]).finally(racing.close);
        assert.deepEqual([opened.join, opened.message.incomplete, racing.harm.size], ['listing', 'cut', 0]);
        assert.match(opened.notice, /changed while it was read/);
      });

      it('refuses to resolve one of them', async () => {
        const print = reader.browsing.fingerprintOf(reader.browsing.decode((await reader.stream(queue)).raws[1]));
        const [resolution] = await reader.browsing.resolve(await reader.queue(queue), [print], signal);
        assert.deepEqual([resolution.status, resolution.candidates.length], ['ambiguous', 3]);
      });
    });

    it('does not take an id-less message that jumps the queue for the one that was listed', async () => {
      const queue = await broker.newQueue('jumped');
      await broker.send(queue, 'listed');
      const racing = await browsingOf(broker);
      const take = racing.browsing.ports.amqp.take.bind(racing.browsing.ports.amqp);
      racing.browsing.ports.amqp.take = async (ownSignal) => {
        await broker.send(queue, { body: 'urgent', priority: 9 });
        return take(ownSignal);
      };
      const opened = await racing.openEach(queue).finally(racing.close);
      assertMatched(opened);
      assert.deepEqual(opened.map(content), ['listed']);
    });

    it('does not resolve a message that has gone to its id-less neighbour', async () => {
      const queue = await broker.newQueue('gone');
      await broker.send(queue, ['first', 'second']);
      const prints = (await reader.stream(queue)).raws.map((raw) =>
        reader.browsing.fingerprintOf(reader.browsing.decode(raw)),
      );
      await broker.consume(queue);
      await broker.waitForCount(queue, 1);
      const resolved = await reader.browsing.resolve(await reader.queue(queue), prints, signal);
      assert.deepEqual(
        resolved.map((each) => each.status),
        ['gone', 'one'],
      );
    });

    it('opens an id-less message of a deep queue without reading all of it', async () => {
      const name = await broker.newQueue('deep');
      await broker.send(
        name,
        Array.from({ length: 11_000 }, (_, n) => ({ durable: false, body: `${'.'.repeat(300)}${n}` })),
      );
      const [row] = (await reader.page(name, { offset: 42, limit: 1 })).rows;
      const counting = await browsingOf(broker);
      const call = counting.node.management.call.bind(counting.node.management);
      let pages = 0;
      counting.node.management.call = (resource, signature, ...rest) => {
        if (signature.startsWith('browse')) pages++;
        return call(resource, signature, ...rest);
      };
      const opened = await counting.open(name, row).finally(counting.close);
      assert.deepEqual([content(opened).slice(300), opened.join, pages], ['42', 'position', 1]);
      await broker.queue(name).exec('removeAllMessages()');
    });

    it('gives only right bodies, and sees no harm, while a producer and a consumer are at work', async () => {
      const name = await broker.newQueue('busy');
      let sent = 0;
      const more = (count) =>
        broker.send(
          name,
          Array.from({ length: count }, () => ({ durable: false, body: `${sent}${'.'.repeat(300)}${sent++}` })),
        );
      await more(400);
      const consumer = await broker.hold(name);
      let busy = true;
      const traffic = (async () => {
        while (busy) {
          await Promise.all([more(3), consumer.take(3)]);
          consumer.accept();
        }
      })();
      try {
        for (let round = 0; round < 4; round++) {
          const [row] = (await reader.page(name, { offset: 350, limit: 1 })).rows;
          const opened = await reader.open(name, row);
          assert.deepEqual(
            [opened.join, content(opened).split('.').at(-1)],
            ['matched', row.preview.body.text.split('.')[0]],
          );
        }
        assert.ok((await reader.stream(name)).summary.seen >= 350);
        assert.equal(reader.harm.get(name), undefined);
      } finally {
        busy = false;
        await traffic.finally(consumer.close);
      }
    });

    it('opens thousands of rows in order in one browse, and names those that have gone', async () => {
      const name = await broker.newQueue('many');
      const body = (n) => `${n % 3 ? n : 'twin'}${'.'.repeat(300)}${n}`;
      await broker.send(
        name,
        Array.from({ length: 3000 }, (_, n) => ({
          durable: false,
          body: body(n),
          message_id: n % 2 ? `m${n}` : undefined,
        })),
      );
      const queue = await reader.queue(name);
      const rows = (await all(reader.browsing.rows(queue, {}, signal))).flat();
      await broker.consume(name, 2);
      await broker.waitForCount(name, 2998);
      const results = await all(reader.browsing.openMany(queue, rows, signal));
      assert.deepEqual(
        results.map((each) => each.row.brokerId),
        rows.map((row) => row.brokerId),
      );
      assert.deepEqual(
        results.map((each) => (each.join === 'gone' ? 'gone' : content(each))),
        rows.map((_, n) => (n < 2 ? 'gone' : body(n))),
      );
      await broker.queue(name).exec('removeAllMessages()');
    });
  });
}
