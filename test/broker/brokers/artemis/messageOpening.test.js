import assert from 'node:assert/strict';
import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import rhea from 'rhea';
import { idText } from '../../../../src/model/message/valueText.ts';
import { browsingOf, signal } from '../../../support/artemisBrowsing.js';
import { allVersions, dataBody, sharedBroker, types, versions } from '../../../support/brokers.js';

const hash = (data) => createHash('sha256').update(data).digest('hex');
const content = ({ message: { body } }) => body.text ?? Buffer.from(body.bytes).toString();
const property = ({ properties }, name) => properties.find((field) => field.name === name)?.value.value;
const joins = (opened) => opened.map((each) => each.join);
const assertMatched = (opened) =>
  assert.deepEqual(
    opened.map((each) => [each.join, each.notice]),
    opened.map(() => ['matched', null]),
  );

for (const version of allVersions) {
  describe(`opening messages of every protocol on ${version}`, () => {
    it('gives each row its own body, properties and id', async () => {
      const broker = await sharedBroker(version);
      const reader = await browsingOf(broker);
      try {
        const address = broker.unique('five');
        const queue = await broker.createQueue(`${address}.sub`, { address, routingType: 'multicast' });
        const multicast = { multicast: true };
        const headers = { correlationId: 'c'.repeat(300), type: 'order', replyTo: 'answers' };
        const properties = (from) => ({
          from,
          n: 7,
          big: 9223372036854775807n,
          f: { float: 1.1 },
          d: 2.5,
          none: null,
          JMSXGroupID: 'g',
        });
        const expectedIds = await broker.sendCore(
          address,
          [
            { text: 'core', properties: properties('core'), ...headers },
            { text: 'core, no id', noId: true },
          ],
          multicast,
        );
        await broker.send(
          address,
          [{ message_id: 'order-1', body: 'amqp', application_properties: { from: 'amqp' } }, 'amqp, no id'],
          multicast,
        );
        await broker.sendStomp(
          address,
          [{ body: 'stomp', headers: { from: 'stomp' } }, Buffer.from('stomp bytes')],
          multicast,
        );
        await broker.sendMqtt(address.replace('.', '/'), ['mqtt 1', 'mqtt 2']);
        const bodies = ['core', 'core, no id', 'amqp', 'amqp, no id', 'stomp', 'stomp bytes', 'mqtt 1', 'mqtt 2'];
        if (broker.ports.openwire) {
          expectedIds.push(
            ...(await broker.sendOpenWire(
              address,
              [{ text: 'openwire', properties: properties('openwire'), ...headers }],
              multicast,
            )),
          );
          bodies.push('openwire');
        }
        await broker.waitForCount(queue, bodies.length);
        const before = await broker.counts(queue);

        const opened = await reader.openEach(queue);
        assertMatched(opened);
        assert.deepEqual(opened.map(content).sort(), bodies.sort());
        const byBody = new Map(opened.map((each) => [content(each), each]));
        for (const from of ['core', 'amqp', 'stomp', 'openwire'].filter((name) => byBody.has(name))) {
          assert.deepEqual(
            [property(byBody.get(from).row, 'from'), property(byBody.get(from).message, 'from')],
            [from, from],
          );
        }
        const idOf = (body) => idText(byBody.get(body).row.messageId);
        assert.deepEqual(['core', 'amqp', 'amqp, no id', 'stomp', 'mqtt 1'].map(idOf), [
          expectedIds[0],
          'order-1',
          null,
          null,
          null,
        ]);
        if (broker.ports.openwire)
          assert.deepEqual(
            [idOf('openwire'), idText(byBody.get('openwire').message.messageId)],
            [expectedIds[2], expectedIds[2]],
          );

        const prints = opened.map(({ message }) => JSON.parse(JSON.stringify(reader.browsing.fingerprintOf(message))));
        const resolved = await reader.browsing.resolve(await reader.queue(queue), prints, signal);
        assert.deepEqual(
          resolved.map((each) => each.row?.brokerId),
          opened.map((each) => each.row.brokerId),
        );
        assert.deepEqual(await broker.counts(queue), before);
      } finally {
        await reader.close();
      }
    });
  });
}

for (const version of versions) {
  describe(`opening messages on ${version}`, () => {
    let broker, reader, managementOnly;
    before(async () => {
      broker = await sharedBroker(version);
      reader = await browsingOf(broker);
      managementOnly = await browsingOf(broker, { amqpUrl: undefined });
    });
    after(() => Promise.all([reader.close(), managementOnly.close()]));

    it('reaches each oddly named queue alone', async () => {
      const prefix = broker.unique('odd');
      const names = ['<u>q</u>', 'a:b', 'a/b', 'a,b=c', 'a"b', 'a\\b', 'a b', 'a!b', 'TMP.*'].map(
        (name) => `${prefix}.${name}`,
      );
      // Newer brokers refuse a send to a wildcard address, but not a move.
      const feeder = await broker.newQueue('feeder');
      for (const name of names) {
        await broker.send(feeder, { body: name });
        await broker
          .queue(feeder)
          .exec('moveMessages(java.lang.String,java.lang.String)', '', await broker.createQueue(name));
      }
      for (const name of names) {
        const opened = await reader.openEach(name);
        assertMatched(opened);
        assert.deepEqual(opened.map(content), [name]);
      }
      assert.deepEqual(
        (await broker.read('QueueNames')).filter((name) => name.startsWith(prefix)).sort(),
        names.sort(),
      );
    });

    it('lists 20 MB messages with their sizes, opens them whole, and can be cancelled', async () => {
      const queue = await broker.newQueue('large');
      const texts = [0, 1, 2, 3].map(() => randomBytes(10 * 1024 * 1024).toString('hex'));
      await broker.send(
        queue,
        texts.slice(0, 3).map((body, n) => ({ body, message_id: n === 0 ? 'first' : undefined })),
      );
      await broker.sendCore(queue, [{ text: texts[3] }]);
      const { rows } = await reader.page(queue);
      assert.deepEqual(
        rows.map((row) => [row.size >= 20 * 1024 * 1024, row.preview]),
        texts.map(() => [true, null]),
      );
      await assert.rejects(reader.open(queue, rows[2], AbortSignal.timeout(60)), { kind: 'cancelled' });
      const opened = await reader.openEach(queue);
      assert.deepEqual(
        opened.map((each) => hash(content(each))),
        texts.map(hash),
      );
      assert.deepEqual(joins(opened), ['matched', 'position', 'position', 'matched']);
      await broker.queue(queue).exec('removeAllMessages()');
    });

    it('opens a large message that was moved', async () => {
      const [source, target] = [await broker.newQueue('source'), await broker.newQueue('target')];
      await broker.send(source, [{ body: 'l'.repeat(300_000), message_id: 'large' }]);
      await broker.sendCore(source, [{ bytes: Buffer.alloc(300_000, 'c') }]);
      await broker.queue(source).exec('moveMessages(java.lang.String,java.lang.String)', '', target);
      const opened = await reader.openEach(target);
      assertMatched(opened);
      assert.deepEqual(
        opened.map((each) => content(each).length),
        [300_000, 300_000],
      );
    });

    it('gives long values whole, and marks them as cut without a messaging port', async () => {
      const queue = await broker.newQueue('long');
      const [text, stack] = [`a${'🙂'.repeat(2500)}`, `a${'🙂'.repeat(2000)}`];
      await broker.send(queue, { body: text, application_properties: { stack } });
      await broker.sendCore(queue, [
        { text, properties: { stack } },
        { bytes: Buffer.from(text), properties: { stack } },
      ]);
      const opened = await reader.openEach(queue);
      assertMatched(opened);
      for (const each of opened)
        assert.deepEqual(
          [content(each), property(each.message, 'stack'), each.message.incomplete],
          [text, stack, undefined],
        );
      for (const each of await managementOnly.openEach(queue)) {
        assert.deepEqual([each.join, each.message.incomplete, each.raw], ['listing', 'cut', null]);
        assert.match(each.notice, /names none\. Add "brokerUrl" or "amqpUrl"/);
      }
    });

    it('calls a listed message whole only where the listing proves it', async () => {
      const queue = await broker.newQueue('short');
      const send = (body, application_properties) =>
        broker.send(queue, { message_id: 'm', creation_time: new Date(), body, application_properties });
      await send('hello', { tenant: 'acme', n: types.wrap_int(7), d: types.wrap_double(2) });
      await send(dataBody([0, 92, 200, 65]));
      await broker.sendCore(queue, [
        { text: 'hello', properties: { n: 7 } },
        { bytes: Buffer.alloc(255) },
        { bytes: Buffer.alloc(257) },
        { map: { a: 1 } },
      ]);
      await send('hidden property', { key: Buffer.from('ab') });
      await send('unsigned property', { n: types.wrap_uint(7) });
      const opened = await managementOnly.openEach(queue);
      assert.deepEqual(
        opened.map((each) => each.message.incomplete ?? 'whole'),
        ['whole', 'cut', 'whole', 'whole', 'cut', 'cut', 'cut', 'cut'],
      );
      assert.deepEqual([...opened[1].message.body.bytes], [0, 92, 200, 65]);
    });

    it('names each type of body, and tells empty from absent', async () => {
      const queue = await broker.newQueue('kinds');
      await broker.sendCore(queue, [
        { text: 't' },
        { bytes: Buffer.from('b') },
        { map: { a: 1 } },
        { stream: [1] },
        { object: 'o' },
        {},
        { text: '' },
      ]);
      const object = { body: dataBody([0xac, 0xed]), content_type: 'application/x-java-serialized-object' };
      await broker.send(
        queue,
        ['t', { body: dataBody('b') }, { body: { a: 1 } }, { body: [1] }, object].map((message, n) => ({
          message_id: `m${n}`,
          ...(n ? message : { body: message }),
        })),
      );
      const opened = await reader.openEach(queue);
      assertMatched(opened);
      const kinds = ['text', 'bytes', 'map', 'list', 'object'];
      assert.deepEqual(
        opened.map((each) => each.message.body.kind),
        [...kinds, 'none', 'text', ...kinds],
      );
      assert.deepEqual(
        opened.map((each) => each.row.bodyKind),
        [...kinds, 'none', 'text', ...kinds],
      );
    });

    it('changes no byte, digit or character, with or without ids', async () => {
      const queue = await broker.newQueue('exact');
      const bytes = [
        Buffer.from('Grüße', 'latin1'),
        Buffer.from('\ufeffПривет'),
        gzipSync('zipped'),
        randomBytes(3000),
      ];
      const sent = [
        { body: '{"id":9007199254740993,"p":1.10}' },
        { body: 'Привет 🙂', application_properties: { город: 'Київ', mode: 'PERSISTENT' } },
        ...bytes.map((each) => ({ body: dataBody(each) })),
        { body: dataBody('{}'), content_type: 'application/json' },
        { body: rhea.message.data_sections([Buffer.from('two '), Buffer.from('sections')]), message_id: 'sections' },
        ...[
          "it's",
          'ID:x',
          'ключ',
          7,
          rhea.string_to_uuid(randomUUID()),
          types.wrap_binary(Buffer.from([0, 92, 255])),
        ].map((message_id) => ({ message_id, body: 'id' })),
        {
          body: 7,
          correlation_id: 9,
          application_properties: {
            u: types.wrap_uint(1),
            s: types.wrap_symbol('s'),
            t: types.wrap_timestamp(1),
            e: '',
            z: null,
            nan: types.wrap_double(NaN),
            c: types.wrap_char(65),
          },
        },
      ].map((message) => rhea.message.encode(message));
      await broker.send(queue, sent);
      const opened = await reader.openEach(queue);
      assertMatched(opened);
      assert.deepEqual(
        opened.map((each) => Buffer.from(each.raw)),
        sent,
      );
    });

    it('opens compressed Core bodies whole, which AMQP gives cut', async () => {
      const queue = await broker.newQueue('compressed');
      const sent = ['b'.repeat(300_000), 't'.repeat(300_000)];
      await broker.sendCore(queue, [{ bytes: Buffer.from(sent[0]) }, { text: sent[1] }], { compress: true });
      const opened = await reader.openEach(queue);
      assertMatched(opened);
      assert.deepEqual(opened.map(content).map(hash), sent.map(hash));
      const [delivered] = await broker.browse(queue);
      assert.ok(delivered.body.content.length < 300_000);
    });
  });
}
