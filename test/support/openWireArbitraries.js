/** fast-check generators for what an OpenWire message can hold. */
import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { emptyMessage } from '../../src/model/message/message.ts';
import { toRecord } from '../../src/transport/openwire/message.ts';
import { messageTypes } from '../../src/transport/openwire/record.ts';
import { scalar } from './messageArbitraries.js';

const unit = fc.oneof(fc.constantFrom(...'aB1:é Жß\0', '🙂'), fc.nat(0xffff).map(String.fromCharCode));
/** Any Java string: with NUL, and with surrogates that have no partner. */
export const javaText = fc.string({ unit });
const typed = (type, content) => content.map((value) => ({ type, value }));
const few = (item) => fc.array(item, { maxLength: 4 });

const simple = fc.oneof(
  scalar('null', 'boolean', 'byte', 'short', 'int', 'long', 'float', 'double', 'binary'),
  typed('char', fc.nat(0xffff).map(String.fromCharCode)),
  typed('string', javaText),
);
const entriesOf = (value) => few(fc.tuple(typed('string', javaText), value));
export const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    { arbitrary: simple, weight: 4 },
    typed('list', few(tie('value'))),
    typed('map', entriesOf(tie('value'))),
  ),
}));
export const fields = few(fc.tuple(javaText, value).map(([name, value]) => ({ name, value })));

const body = fc.oneof(
  fc.constant({ kind: 'none' }),
  javaText.map((text) => ({ kind: 'text', text })),
  fc.oneof(fc.uint8Array(), javaText.map(Buffer.from)).map((bytes) => ({ kind: 'bytes', bytes })),
  entriesOf(value).map((entries) => ({ kind: 'map', entries })),
  few(simple).map((items) => ({ kind: 'list', items })),
);
const id = fc.oneof(
  scalar('ulong', 'uuid', 'binary'),
  typed('string', fc.oneof(javaText, fc.constant('AMQP_ULONG:5'))),
);
const name = fc.string({ unit, minLength: 1 });

export const jmsMessage = fc
  .record(
    {
      address: name,
      messageId: id,
      correlationId: id,
      groupId: javaText,
      groupSequence: fc.integer({ min: 1 }),
      subject: javaText,
      replyTo: fc
        .tuple(fc.constantFrom('queue', 'topic', 'temp-queue', 'temp-topic'), name)
        .map((parts) => parts.join('://')),
      priority: fc.nat(9),
      durable: fc.boolean(),
      timestamp: fc.integer({ min: 1, max: 2 ** 50 }),
      expiration: fc.integer({ min: 1, max: 2 ** 50 }),
      properties: fields,
      body,
    },
    { requiredKeys: ['address', 'priority', 'durable', 'timestamp', 'body'] },
  )
  .map((own) => ({ ...emptyMessage(), ...own }));

/** As a Java client compresses it. */
export function compressed(record) {
  const { type, content } = record;
  if (!content?.length) return record;
  const size = Buffer.alloc(type === messageTypes.bytes ? 4 : 0);
  if (size.length > 0) size.writeInt32BE(content.length);
  return { ...record, compressed: true, content: Buffer.concat([size, deflateSync(content)]) };
}

const counter = fc.bigInt({ min: 0n, max: 2n ** 63n - 1n });
export const key = fc.record(
  { connection: name.map((host) => `ID:${host}`), session: counter, producer: counter, sequence: counter },
  { noNullPrototype: true },
);

/** A message as the broker holds it. */
export const record = fc.tuple(jmsMessage, key, fc.option(name), fc.nat(4)).map(([message, key, origin, oneInFive]) => {
  const stored = { ...toRecord(message), key, originalDestination: origin && `queue://${origin}`, arrivedAt: 7 };
  return { ...(oneInFive ? stored : compressed(stored)), destination: `queue://${message.address}` };
});
