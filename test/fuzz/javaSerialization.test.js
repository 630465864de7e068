import assert from 'node:assert/strict';
import fc from 'fast-check';
import { readOpenData } from '../../src/transport/javaOpenData.ts';
import { BodyReader } from '../../src/model/body/reader.ts';
import { createMasker } from '../../src/model/masking/masker.ts';
import { javaLimits, readJava } from '../../src/model/body/java/stream.ts';

const bytes = (...parts) =>
  Buffer.concat(parts.flat().map((part) => Buffer.from(typeof part === 'number' ? [part] : part)));
const unsigned = (value, width) =>
  Buffer.from(
    BigInt.asUintN(8 * width, BigInt(value))
      .toString(16)
      .padStart(2 * width, '0'),
    'hex',
  );

function utf(text) {
  const encoded = text.split('').flatMap((character) => {
    const unit = character.charCodeAt(0);
    if (unit > 0 && unit < 0x80) return [unit];
    const last = 0x80 | (unit & 63);
    return unit < 0x800 ? [0xc0 | (unit >> 6), last] : [0xe0 | (unit >> 12), 0x80 | ((unit >> 6) & 63), last];
  });
  return bytes(unsigned(encoded.length, 2), Buffer.from(encoded));
}

const nothing = bytes(0x70);
const stream = (...items) => bytes(0xac, 0xed, 0, 5, items);
const string = (text) => bytes(0x74, utf(text));
const reference = (handle) => bytes(0x71, unsigned(0x7e0000 + handle, 4));
const field = ([type, name]) => bytes(type, utf(name), type === 'L' ? string('Ljava/lang/Object;') : []);
const type = (name, { flags = 2, fields = [], parent = nothing } = {}) =>
  bytes(0x72, utf(name), Buffer.alloc(8), flags, unsigned(fields.length, 2), fields.map(field), 0x78, parent);
const array = (items, of = type('[Ljava.lang.Object;')) => bytes(0x75, of, unsigned(items.length, 4), items);
const long = (value) => bytes(0x73, type('java.lang.Long', { fields: [['J', 'value']] }), unsigned(value, 8));
const map = (entries) =>
  bytes(0x73, type('java.util.TreeMap', { flags: 3 }), 0x77, 4, unsigned(entries.length, 4), entries.flat(), 0x78);
const composite = (entries) =>
  bytes(0x73, type('javax.management.openmbean.CompositeDataSupport', { fields: [['L', 'contents']] }), map(entries));

function encode(value) {
  if (value === null) return nothing;
  if (typeof value === 'string') return string(value);
  if (typeof value !== 'object') return long(value);
  if (Array.isArray(value)) return array(value.map(encode));
  return composite(Object.entries(value).map(([key, item]) => [string(key), encode(item)]));
}

const text = fc.string({
  unit: fc.oneof(
    fc.constantFrom('\0', 'a', 'é', '\ud83d', '🙂'),
    fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
  ),
});
const { value: values } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      fc.constant(null),
      text,
      fc.maxSafeInteger(),
      fc.bigInt(2n ** 53n, 2n ** 63n - 1n),
      fc.bigInt(-(2n ** 63n), -(2n ** 53n)),
    ),
    fc.array(tie('value'), { maxLength: 4 }),
    fc
      .array(fc.tuple(fc.oneof(text, fc.constant('__proto__')), tie('value')), { maxLength: 4 })
      .map(Object.fromEntries),
  ),
}));

const refused = (data, kind, message) => assert.throws(() => readOpenData(data), { kind, message });

describe('a Java object in a body', () => {
  const reader = new BodyReader();
  const read = (...parts) => reader.read({ body: { kind: 'object', bytes: stream(0x73, ...parts) }, properties: [] });
  const holding = (...names) => ({ fields: names.map((name) => ['L', name]) });

  it("is masked by name in a map of an application's or a library's class", () => {
    const [key, value] = [string('pin'), string('hunter')];
    const masker = createMasker([{ property: 'pin' }], reader);
    for (const decoded of [
      read(type('shop.Details', { parent: type('java.util.HashMap', { flags: 3 }) }), key, value, 0x78),
      read(
        type('com.google.common.collect.ImmutableMap$SerializedForm', holding('keys', 'values')),
        array([key]),
        array([value]),
      ),
    ]) {
      assert.match(JSON.stringify(decoded.value), /hunter/);
      assert.match(JSON.stringify(masker.fields(decoded, decoded.reading).value), /"pin":"••••"/);
    }
  });

  it('keeps each hidden field, the script of a locale, and every digit of a time', () => {
    const level = (name, parent) => type(name, { ...holding('id'), parent });
    const { value } = read(level('C', level('B', level('A'))), ...['a', 'b', 'c'].map(string));
    assert.deepEqual(value, { id: 'c', 'super.id': 'b', 'super.super.id': 'a' });
    const locale = type('java.util.Locale', holding('country', 'language', 'script'));
    assert.equal(read(locale, ...['CN', 'zh', 'Hant'].map(string)).value, 'zh_CN_#Hant');
    const time = (...data) => read(type('java.time.Ser', { flags: 12 }), 0x77, bytes(data).length, ...data, 0x78).value;
    assert.equal(time(1, unsigned(2n ** 63n - 1n, 8), unsigned(0, 4)), 'PT9223372036854775807S');
    assert.equal(time(3, unsigned(-5, 4), 1, 2), '-0005-01-02');
  });
});

describe('a Java-serialised reply', () => {
  it('gives back every digit, character and key', () => {
    const property = fc.property(values, (value) => assert.deepEqual(readOpenData(stream(encode(value))), value));
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('is read or refused with its own error, however it is damaged', () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.integer({ min: 0x70, max: 0x7e }))), {
      maxLength: 3,
    });
    const property = fc.property(values, edits, fc.option(fc.nat()), (value, changes, cut) => {
      const data = stream(encode(value));
      for (const [at, byte] of changes) data[at % data.length] = byte;
      try {
        readOpenData(cut !== null && cut % 3 === 0 ? data.subarray(0, cut % data.length) : data);
      } catch (error) {
        assert.ok(['unexpected-reply', 'limit'].includes(error.kind), error.stack);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it('is refused where it holds anything but management data', () => {
    refused(stream(0x73, type('java.lang.ProcessBuilder')), 'unexpected-reply', /not management data/);
    refused(stream(0x73, type('x.Custom', { flags: 4 })), 'unexpected-reply', /only its own class can read/);
    refused(stream(0x73, 0x7b), 'unexpected-reply', /not plain data/);
    refused(stream(nothing, nothing), 'unexpected-reply', /more follows/);
    refused(bytes('{"a":1}'), 'unexpected-reply', /does not start as one/);
  });

  it('allocates nothing for a false length, and follows no circle', () => {
    refused(stream(0x75, type('[J'), unsigned(2 ** 31 - 1, 4)), 'unexpected-reply', /ends early/);
    refused(stream(0x7c, unsigned(2n ** 62n, 8)), 'unexpected-reply', /ends early/);
    refused(stream(0x73, type('x.OwnParent', { parent: reference(0) })), 'unexpected-reply', /has not given/);
    refused(stream(array([reference(1)])), 'limit', /nested/);
  });

  it('is refused just past its limits of size, depth, values and ancestors', () => {
    const sized = (size) => stream(0x7c, unsigned(size - 13, 8), Buffer.alloc(size - 13, 'a'));
    assert.equal(readOpenData(sized(javaLimits.bytes)).length, javaLimits.bytes - 13);
    refused(sized(javaLimits.bytes + 1), 'limit', /larger than/);

    // The innermost array's class and that class's parent are two more levels.
    const nested = (depth) => (depth === 1 ? array([]) : array([nested(depth - 1)]));
    assert.ok(Array.isArray(readOpenData(stream(nested(javaLimits.depth - 2)))));
    refused(stream(nested(javaLimits.depth - 1)), 'limit', /nested/);

    const filled = (count) => stream(0x75, type('[Z'), unsigned(count - 3, 4), Buffer.alloc(count - 3));
    assert.equal(readJava(filled(javaLimits.values)).value.length, javaLimits.values - 3);
    refused(filled(javaLimits.values + 1), 'limit', /values/);

    const heir = (ancestors) => type('x.Heir', { parent: ancestors === 0 ? nothing : heir(ancestors - 1) });
    assert.equal(readJava(stream(0x73, heir(javaLimits.ancestors))).type, 'x.Heir');
    refused(stream(0x73, heir(javaLimits.ancestors + 1)), 'limit', /ancestors/);
  });

  it('is refused where a few bytes would unfold into billions of values', () => {
    const doubling = Array.from({ length: 40 }, (_, level) =>
      array(level ? [reference(level + 1), reference(level + 1)] : [], reference(0)),
    );
    refused(stream(array(doubling)), 'limit', /values/);
  });
});
