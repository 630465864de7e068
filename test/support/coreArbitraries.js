/** fast-check generators for what a Core message can hold. */
import fc from 'fast-check';
import { emptyMessage, javaObjectType } from '../../src/model/message/message.ts';
import { scalar, text } from './messageArbitraries.js';

const char = fc.nat(0xffff).map((unit) => ({ type: 'char', value: String.fromCharCode(unit) }));
/** On either side of the lengths at which a string changes its form, with half a surrogate pair too. */
export const sizedText = fc
  .tuple(fc.constantFrom(0, 8, 9, 4094, 4095), fc.constantFrom('a', 'é', 'Ж\0', '€', '🙂'))
  .map(([length, unit]) => unit.repeat(length).slice(0, length));

export const jmsValue = fc.oneof(
  {
    arbitrary: scalar('null', 'boolean', 'byte', 'short', 'int', 'long', 'float', 'double', 'string', 'binary'),
    weight: 9,
  },
  char,
);

export const fields = fc.uniqueArray(fc.record({ name: text, value: jmsValue }, { noNullPrototype: true }), {
  selector: ({ name }) => name,
  maxLength: 5,
});

const body = fc.oneof(
  fc.constant({ body: { kind: 'none' } }),
  text.map((text) => ({ body: { kind: 'text', text } })),
  fc.oneof(fc.uint8Array(), text.map(Buffer.from)).map((bytes) => ({ body: { kind: 'bytes', bytes } })),
  fc.uint8Array().map((bytes) => ({ body: { kind: 'object', bytes }, contentType: javaObjectType })),
  fields.map((all) => ({
    body: { kind: 'map', entries: all.map(({ name, value }) => [{ type: 'string', value: name }, value]) },
  })),
  fc.array(jmsValue, { maxLength: 5 }).map((items) => ({ body: { kind: 'list', items } })),
);

const word = text.filter(Boolean);
const string = (value) => ({ type: 'string', value });
const messageId = fc.oneof(
  word.map(string),
  fc.uuid({ version: [1, 4] }).map((uuid) => string(`ID:${uuid}`)),
  scalar('uuid', 'ulong', 'binary'),
  word.map((each) => ({ type: 'binary', value: Buffer.from(each) })),
);

const envelope = fc.record(
  {
    messageId,
    priority: fc.nat(9),
    durable: fc.boolean(),
    timestamp: fc.integer({ min: 1 }),
    properties: fields,
    address: text,
    correlationId: scalar('string', 'binary'),
    groupId: word,
    subject: word,
    replyTo: word,
    expiration: fc.integer({ min: 1 }),
    groupSequence: fc.integer({ min: 1 }),
  },
  { requiredKeys: ['messageId', 'priority', 'durable', 'timestamp', 'properties'] },
);

export const jmsMessage = fc
  .tuple(envelope, body)
  .map(([head, content]) => ({ ...emptyMessage(), protocol: 'jms', deliveryCount: 0, ...head, ...content }));
