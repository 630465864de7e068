import assert from 'node:assert/strict';
import { once } from 'node:events';
import { gzipSync } from 'node:zlib';
import rhea from 'rhea';
import { withoutBrokerKeys } from '../../../../src/brokers/artemis/brokerKeys.ts';
import { parseMessageObject, parseMessageText } from '../../../../src/model/message/readMessage.ts';
import { toMessageFile } from '../../../../src/model/message/messageFile.ts';
import { messageLine } from '../../../../src/features/send/files/messageInput.ts';
import { decodeMessage, encodeMessage } from '../../../../src/transport/amqp/codec/index.ts';
import { eventually, sharedBroker, unique, versions } from '../../../support/brokers.js';
import { sendWithJava } from '../../../support/javaClient.js';

const encoded = (file) => Buffer.from(encodeMessage(parseMessageObject(file)));

for (const version of versions) {
  describe(`message content on Artemis ${version}`, () => {
    let broker;
    before(async () => (broker = await sharedBroker(version)));
    const newQueue = async (options) => {
      const queue = unique('content');
      await broker.createQueue(queue, options);
      return queue;
    };

    it('gives the broker typed properties that its selectors match', async () => {
      const queue = await newQueue();
      const properties = { n: 7, amount: { double: 2 }, big: { long: '9223372036854775807' }, rush: true, tenant: 'é' };
      await broker.send(
        queue,
        encoded({ messageId: 'm1', priority: 8, groupId: 'g', timeToLive: 600_000, properties, body: { text: 'hi' } }),
      );
      const selector =
        "n > 5 AND amount = 2.0 AND big = 9223372036854775807 AND rush AND tenant = 'é' AND AMQPriority = 8 AND AMQGroupID = 'g' AND AMQExpiration > 0";
      assert.deepEqual(
        (await broker.browse(queue, { selector })).map(({ body }) => body),
        ['hi'],
      );
    });

    it('holds back a delayed message, and routes by the routing type', async () => {
      const address = await newQueue();
      const subscription = await newQueue({ address, routingType: 'multicast' });
      // A link's "queue" or "topic" capability would override the message, so this link has neither.
      const login = { host: '127.0.0.1', port: broker.ports.amqp, username: broker.user, password: broker.password };
      const connection = rhea.create_container().connect({ ...login, reconnect: false });
      const sender = connection.open_sender(address);
      await once(sender, 'sendable');
      for (const file of [{ routingType: 'multicast' }, { routingType: 'anycast', delay: 600_000 }]) {
        sender.send(encoded(file), undefined, 0);
        await once(sender, 'accepted');
      }
      connection.close();
      await eventually(async () => {
        assert.deepEqual([await broker.count(address), await broker.count(subscription)], [1, 1]);
        assert.equal(await broker.queue(address).read('ScheduledCount'), 1);
      });
    });

    it("keeps a Core client's bodies and types through export and send", async () => {
      const [source, target] = [await newQueue(), await newQueue()];
      const properties = {
        i: 7,
        l: 2n ** 63n - 1n,
        d: { double: 2 },
        f: { float: 0.1 },
        s: { short: 3 },
        b: { byte: -1 },
      };
      const packed = gzipSync('hello');
      const bodies = [
        { text: 'Привет 🙂' },
        { bytes: packed },
        { map: { n: 5n } },
        { stream: [1, 'a'] },
        { object: 'o' },
        {},
      ];
      await sendWithJava(
        broker,
        'core',
        source,
        bodies.map((body) => ({ ...body, properties })),
      );
      const lines = (await broker.browseRaw(source)).map((raw) => messageLine(withoutBrokerKeys(decodeMessage(raw))));
      await broker.send(
        target,
        lines.map((line) => Buffer.from(encodeMessage(parseMessageText(line)))),
      );

      const files = (await broker.browseRaw(target)).map((raw) => toMessageFile(decodeMessage(raw)));
      const typed = {
        i: 7,
        l: { long: '9223372036854775807' },
        d: { double: 2 },
        f: { float: 0.1 },
        s: { short: 3 },
        b: { byte: -1 },
      };
      assert.deepEqual(
        files.map((file) => file.properties),
        bodies.map(() => typed),
      );
      assert.deepEqual(
        files.slice(0, 4).map(({ body }) => body),
        [
          { text: 'Привет 🙂' },
          { base64: packed.toString('base64') },
          { map: { n: { long: '5' } } },
          { list: [1, 'a'] },
        ],
      );
      assert.deepEqual(
        files.map(({ body }) => body),
        lines.map((line) => JSON.parse(line).body),
      );
    });

    it('resends a dead letter that has a duplicate id, with its origin kept for filters', async () => {
      const queue = await newQueue();
      const target = await newQueue();
      await broker.send(target, { application_properties: { _AMQ_DUPL_ID: 'once' }, body: 'first' });
      const letter = parseMessageObject({
        properties: { _AMQ_DUPL_ID: 'once', _AMQ_ORIG_QUEUE: queue },
        body: { text: 'again' },
      });
      await broker.send(target, Buffer.from(withoutBrokerKeys(encodeMessage(letter), { keepOrigin: true })));
      const found = await broker.browse(target, { selector: `"m.x-opt-ORIG-QUEUE" = '${queue}'` });
      assert.deepEqual(
        found.map(({ body }) => body),
        ['again'],
      );
    });
  });
}
