/** fast-check generators for every AMQP type, and for whole messages. */
import fc from 'fast-check';
import { decodeUtf8 } from '../../src/base/utf8.ts';
import { bytesBody, emptyMessage, javaObjectType } from '../../src/model/message/message.ts';
import { integerRanges } from '../../src/model/message/typedValue.ts';

export const seeded = (numRuns) => ({ seed: 4471, numRuns });

const bytes = fc.oneof(fc.uint8Array(), fc.uint8Array({ minLength: 250, maxLength: 260 }));
const awkward = [
  '',
  '__proto__',
  'constructor',
  'toJSON',
  'long',
  'map',
  '7',
  '1',
  '\ufeffa',
  '${uuid}',
  'a\u2028"\\//',
];
export const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(...awkward), bytes.map(decodeUtf8));
const special = fc.constantFrom(NaN, -0, 0, 2, Infinity, -Infinity, 2 ** 70);
const exactly = (length) => fc.uint8Array({ minLength: length, maxLength: length });

const contents = {
  boolean: fc.boolean(),
  ...Object.fromEntries(Object.entries(integerRanges).map(([type, [min, max]]) => [type, fc.bigInt({ min, max })])),
  float: fc.oneof(fc.float(), special),
  double: fc.oneof(fc.double(), special),
  string: text,
  symbol: text,
  char: fc.integer({ min: 0, max: 0x10ffff }).map((point) => String.fromCodePoint(point)),
  uuid: fc.uuid(),
  binary: bytes,
  decimal32: exactly(4),
  decimal64: exactly(8),
  decimal128: exactly(16),
};
const typed = (type, content) => content.map((value) => ({ type, value }));
const scalars = {
  null: fc.constant({ type: 'null' }),
  ...Object.fromEntries(Object.entries(contents).map(([type, content]) => [type, typed(type, content)])),
};
export const scalar = (...types) =>
  fc.oneof(...(types.length ? types : Object.keys(scalars)).map((type) => scalars[type]));
const few = (item, minLength = 0) => fc.array(item, { minLength, maxLength: 4 });
const arrayOf = (of, items) => items.map((value) => ({ type: 'array', of, value }));

export const { value, list, map } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    { arbitrary: scalar(), weight: 5 },
    tie('list'),
    tie('map'),
    tie('array'),
    tie('described'),
  ),
  list: typed('list', few(tie('value'))),
  map: typed('map', fc.oneof(few(fc.tuple(scalars.string, tie('value'))), few(fc.tuple(tie('value'), tie('value'))))),
  array: fc.oneof(
    fc.oneof(...Object.keys(scalars).map((of) => arrayOf(of, few(scalars[of])))),
    arrayOf('list', few(tie('list'))),
    arrayOf(
      'described',
      few(
        scalars.int.map((value) => ({ type: 'described', descriptor: { type: 'ulong', value: 9n }, value })),
        1,
      ),
    ),
  ),
  described: fc
    .tuple(scalar('ulong', 'symbol'), tie('value'))
    .map(([descriptor, value]) => ({ type: 'described', descriptor, value })),
}));

const fields = fc.uniqueArray(
  fc.tuple(text, value).map(([name, value]) => ({ name, value })),
  { selector: ({ name }) => name, maxLength: 5 },
);
const id = fc.option(scalar('string', 'ulong', 'uuid', 'binary'));
const halves = (length) => [length >> 1, length - (length >> 1)];

const content = fc.oneof(
  fc.constantFrom({ body: { kind: 'none' } }, { body: { kind: 'none' }, bodySection: 'value' }),
  text.map((text) => ({ body: { kind: 'text', text } })),
  bytes.chain((bytes) =>
    fc
      .constantFrom({}, { bodySection: 'value' }, { bodyParts: halves(bytes.length) })
      .map((form) => ({ body: { kind: 'bytes', bytes }, ...form })),
  ),
  map.map(({ value }) => ({ body: { kind: 'map', entries: value } })),
  list.chain(({ value }) =>
    fc
      .constantFrom({}, { bodySection: 'sequence' }, { bodySection: 'sequence', bodyParts: halves(value.length) })
      .map((form) => ({ body: { kind: 'list', items: value }, ...form })),
  ),
  value
    .filter(({ type }) => !['null', 'string', 'binary', 'map', 'list'].includes(type))
    .map((value) => ({ body: { kind: 'value', value } })),
);

const envelope = fc.record(
  {
    address: text,
    messageId: id,
    correlationId: id,
    groupId: text,
    subject: text,
    replyTo: text,
    replyToGroupId: text,
    userId: bytes,
    contentType: fc.constantFrom('text/plain', javaObjectType),
    contentEncoding: text,
    priority: fc.nat(255),
    durable: fc.boolean(),
    timestamp: fc.oneof(fc.nat(), fc.maxSafeInteger()),
    timeToLive: fc.nat(),
    groupSequence: fc.nat(),
    properties: fields,
    annotations: fields,
  },
  { requiredKeys: [] },
);

export const message = fc.tuple(envelope, content).map(([envelope, content]) => {
  const whole = { ...emptyMessage(), ...envelope, ...content };
  return whole.body.kind === 'bytes' ? { ...whole, body: bytesBody(whole.body.bytes, whole.contentType) } : whole;
});
