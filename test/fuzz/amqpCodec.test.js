import assert from 'node:assert/strict';
import fc from 'fast-check';
import rhea from 'rhea';
import { withoutBrokerKeys } from '../../src/brokers/artemis/brokerKeys.ts';
import { decodeUtf8, encodeUtf8 } from '../../src/base/utf8.ts';
import { QueuescopeError } from '../../src/base/errors.ts';
import { emptyMessage } from '../../src/model/message/message.ts';
import { valueText } from '../../src/model/message/valueText.ts';
import {
  decodeMessage,
  encodeMessage,
  sectionBounds,
  sectionPayload,
  spliceMessage,
} from '../../src/transport/amqp/codec/index.ts';
import * as any from '../support/messageArbitraries.js';

const hex = (text) => Uint8Array.from(Buffer.from(text.replaceAll(' ', ''), 'hex'));
const names = (fields) => fields.map(({ name }) => name);
const word = fc.string({ unit: 'grapheme' });
const safe = (type, min, max) =>
  fc.integer({ min, max }).map((plain) => ({ plain, value: { type, value: BigInt(plain) } }));
const direct = (type, content) => content.map((plain) => ({ plain, value: { type, value: plain } }));

/** Values that rhea holds exactly, each as rhea's plain value and as ours. */
const shared = fc.oneof(
  safe('byte', -128, 127),
  safe('ubyte', 0, 255),
  safe('short', -32768, 32767),
  safe('ushort', 0, 65535),
  safe('int', -(2 ** 31), 2 ** 31 - 1),
  safe('uint', 0, 2 ** 32 - 1),
  safe('long', -(2 ** 50), 2 ** 50),
  safe('ulong', 0, 2 ** 50),
  direct('boolean', fc.boolean()),
  direct('float', fc.float()),
  direct('double', fc.double()),
  direct('string', word),
  direct('symbol', fc.string()),
  fc
    .uint8Array({ maxLength: 400, size: 'max' })
    .map((value) => ({ plain: Buffer.from(value), value: { type: 'binary', value } })),
);
const wrap = ({ plain, value }) => rhea.types[`wrap_${value.type}`](plain);

describe('the AMQP codec', () => {
  it('reads what rhea writes', () => {
    fc.assert(
      fc.property(fc.array(shared), word, fc.nat(9), (items, text, priority) => {
        const message = decodeMessage(
          rhea.message.encode({
            priority,
            durable: true,
            message_id: text,
            subject: text,
            creation_time: new Date(1700000000123),
            application_properties: Object.fromEntries(items.map((item, at) => [`p${at}`, wrap(item)])),
            body: rhea.types.wrap_list(items.map(wrap)),
          }),
        );
        const values = items.map(({ value }) => value);
        assert.deepEqual(
          message.properties.map(({ value }) => value),
          values,
        );
        assert.deepEqual(message.body, { kind: 'list', items: values });
        assert.deepEqual(
          [message.priority, message.durable, message.messageId.value, message.subject, message.timestamp],
          [priority, true, text, text, 1700000000123],
        );
      }),
      any.seeded(200),
    );
  });

  it('writes what rhea reads', () => {
    fc.assert(
      fc.property(fc.array(shared), word, (items, text) => {
        const properties = items.map(({ value }, at) => ({ name: `p${at}`, value }));
        const raw = encodeMessage({
          ...emptyMessage(),
          properties,
          groupId: text,
          timeToLive: 9,
          delay: 500,
          routingType: 'anycast',
          body: { kind: 'text', text },
        });
        const read = rhea.message.decode(Buffer.from(raw));
        assert.deepEqual(
          Object.values(read.application_properties ?? {}),
          items.map(({ plain }) => plain),
        );
        assert.deepEqual([read.body, read.group_id, read.ttl], [text, text, 9]);
        assert.deepEqual(read.message_annotations, { 'x-opt-delivery-delay': 500, 'x-opt-routing-type': 1 });
      }),
      any.seeded(200),
    );
  });

  it('keeps every type through encoding and decoding', () => {
    fc.assert(
      fc.property(any.message, (message) => assert.deepEqual(decodeMessage(encodeMessage(message)), message)),
      any.seeded(400),
    );
  });

  it('keeps every digit of 64-bit numbers, and the bytes of a string that is not UTF-8', () => {
    assert.equal(valueText(decodeMessage(hex('005377 81 7fffffffffffffff')).body.value), '9223372036854775807');
    assert.equal(valueText(decodeMessage(hex('005377 80 ffffffffffffffff')).body.value), '18446744073709551615');
    fc.assert(
      fc.property(fc.uint8Array(), (bytes) => assert.deepEqual(encodeUtf8(decodeUtf8(bytes)), bytes)),
      any.seeded(500),
    );
  });

  it('finds sections by symbolic descriptors, and the bytes of a body without decoding', () => {
    const raw = hex(`005370 45 00a310${Buffer.from('amqp:data:binary').toString('hex')} a002 0102`);
    const sections = sectionBounds(raw);
    assert.deepEqual(names(sections), ['header', 'data']);
    assert.deepEqual(sectionPayload(raw, sections[1]), hex('0102'));
  });

  it('names the cause for cut, oversized and too deeply nested input', () => {
    assert.throws(() => decodeMessage(hex('005377 b1 ffffffff 41')), /ends inside/);
    assert.throws(() => decodeMessage(hex('005377 d0 00000004 ffffffff')), /more items than it has bytes/);
    assert.throws(() => decodeMessage(hex('005377 f0 00000005 ffffffff 40')), /more than 2,000,000 values/);
    assert.throws(() => decodeMessage(hex(`005377 ${'0040'.repeat(50_000)}40`)), /more than 100 deep/);
    assert.throws(() => decodeMessage(hex('005377 ff')), /0xff at byte 3 is not a type/);
  });

  it('either reads a damaged message or refuses it with its own error', () => {
    fc.assert(
      fc.property(
        any.message,
        fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 }),
        (message, damage) => {
          const raw = encodeMessage(message);
          for (const [at, byte] of damage) raw[at % raw.length] = byte;
          try {
            decodeMessage(raw);
          } catch (error) {
            assert.ok(error instanceof QueuescopeError, error);
          }
        },
      ),
      any.seeded(400),
    );
  });

  it('refuses to encode a cut or masked message', () => {
    assert.throws(() => encodeMessage({ ...emptyMessage(), incomplete: 'masked' }), /incomplete \(masked\)/);
    assert.throws(
      () => encodeMessage({ ...emptyMessage(), properties: [{ name: 'a', value: { type: 'null' }, cut: true }] }),
      /incomplete \(cut\)/,
    );
  });
});

describe('splicing', () => {
  it('changes what is named and nothing else', () => {
    fc.assert(
      fc.property(any.message, any.value, (message, value) => {
        const raw = encodeMessage(message);
        assert.deepEqual(spliceMessage(raw, { fields: {}, properties: { drop: ['absent'] } }), raw);
        const added = { name: 'added', value };
        const changes = {
          fields: { address: 'elsewhere', priority: null },
          properties: { drop: names(message.properties.slice(0, 1)), set: [added] },
        };
        assert.deepEqual(decodeMessage(spliceMessage(raw, changes)), {
          ...message,
          address: 'elsewhere',
          priority: null,
          properties: [...message.properties.slice(1), added],
        });
      }),
      any.seeded(200),
    );
  });

  it('copies the encoding of other values, the body and the footer', () => {
    const tail = '005375 b0 00000001 07 005378 c10100';
    const spliced = spliceMessage(hex(`005374 c1 0a 04 a10161 5405 a10162 41 ${tail}`), {
      properties: { drop: ['b'] },
    });
    assert.deepEqual(spliced, hex(`005374 d1 00000009 00000002 a10161 5405 ${tail}`));
  });
});

describe("Artemis's own keys", () => {
  const raw = rhea.message.encode({
    ttl: 5,
    delivery_count: 3,
    absolute_expiry_time: new Date(9),
    priority: 7,
    body: 'b',
    message_annotations: { 'x-opt-ORIG-ADDRESS': 'orders', 'x-opt-delivery-time': 1, 'x-opt-jms-msg-type': 5 },
    application_properties: {
      _AMQ_ORIG_QUEUE: 'billing',
      _AMQ_DUPL_ID: 'd',
      _AMQ_LARGE_SIZE: 1,
      JMSXDeliveryCount: null,
      tenant: 'a',
    },
  });

  for (const [keepOrigin, kept] of [
    [false, []],
    [true, ['x-opt-ORIG-ADDRESS', 'x-opt-ORIG-QUEUE']],
  ]) {
    it(`go from bytes and from a message alike, ${keepOrigin ? 'but for the origin, as annotations' : 'the origin too'}`, () => {
      for (const message of [
        decodeMessage(withoutBrokerKeys(raw, { keepOrigin })),
        withoutBrokerKeys(decodeMessage(raw), { keepOrigin }),
      ]) {
        assert.deepEqual(names(message.properties), ['tenant']);
        assert.deepEqual(names(message.annotations).sort(), [...kept, 'x-opt-jms-msg-type']);
        assert.deepEqual(
          [message.timeToLive, message.expiration, message.deliveryCount, message.priority],
          [undefined, null, null, 7],
        );
      }
    });
  }
});
