import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { checkCriteria } from '../../../src/features/search/matching/criteria.ts';
import { parseCondition } from '../../../src/features/search/matching/pathCondition.ts';
import { Searching } from '../../../src/features/search/thread/searching.ts';
import { BodyReader } from '../../../src/model/body/reader.ts';
import { pathText } from '../../../src/model/body/value.ts';
import { emptyMessage } from '../../../src/model/message/message.ts';
import { textsAt, treesOf } from '../../../src/model/path/fields.ts';
import { parsePath } from '../../../src/model/path/jsonPath.ts';
import { findAt } from '../../../src/model/path/select.ts';
import { decodeMessage, encodeMessage } from '../../../src/transport/amqp/codec/index.ts';
import { seeded } from '../../support/messageArbitraries.js';
import { readerFor } from '../../support/schemaSamples.js';

const profile = { masking: [], access: [] };
const read = (text) => new BodyReader().read({ body: { kind: 'text', text } });

function found(term, text) {
  const { path, test } = parseCondition(term);
  const at = findAt(treesOf(read(text))[0], path, test);
  return at && pathText(at.keys);
}

describe('a JSON path', () => {
  const json = `{"order":{"id":4471,"total":1.10,"a b":true,"items":[{"sku":"A-1"},{"sku":"\\u0416"}]},"id":null,
    "price":"100.50","at":"2026-03-01T14:30:00Z","zip":"007"}`;

  it('finds the value at a path, with wildcards and at any depth', () => {
    const cases = {
      '$.order.id = 4471': '$.order.id',
      'order.id=="4471"': '$.order.id',
      '$.order.total = 1.1': '$.order.total',
      "$.order['a b'] = TRUE": '$.order["a b"]',
      '$.order.items[*].sku = a-1': '$.order.items[0].sku',
      '$.order.items[*].sku!=a-1': '$.order.items[1].sku',
      '$..sku = ж': '$.order.items[1].sku',
      '$.*.items[1]': '$.order.items[1]',
      '$.id': '$.id',
      '$.id != 1': '$.id',
      '$.price>100.4': '$.price',
      '$.order.total > .5': '$.order.total',
      '$.at >= 2026-03-01': '$.at',
      '$.zip < "01"': '$.zip',
      '$.at < 2026-03-01': null,
      '$.at > 5': null,
      '$.zip = 7': null,
      '$.id < 1': null,
      '$.gone != 1': null,
      '$.id = 4471': null,
      '$.order.id = 447': null,
      '$.order.items.length': null,
      '$.constructor': null,
      '$.order.items[1].sku = A-1': null,
    };
    for (const [term, at] of Object.entries(cases)) assert.equal(found(term, json), at, term);
  });

  it('compares 64-bit and decimal numbers exactly, with each operator', () => {
    const written = (units, scale) => {
      const digits = String(units < 0n ? -units : units).padStart(scale + 1, '0');
      return (units < 0n ? '-' : '') + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
    };
    const numbers = [fc.bigInt({ min: -(2n ** 64n), max: 2n ** 64n }), fc.bigInt({ min: -1n, max: 1n }), fc.nat(22)];
    const property = fc.property(...numbers, (units, more, scale) => {
      const expected = { '=': !more, '!=': !!more, '<': more > 0, '<=': more >= 0, '>': more < 0, '>=': more <= 0 };
      for (const [operator, holds] of Object.entries(expected)) {
        const term = `$.n${operator}${written((units + more) * 10n, scale + 1)}`;
        assert.equal(found(term, `{"n":${written(units, scale)}}`) !== null, holds, term);
      }
    });
    fc.assert(property, seeded(300));
  });

  it('reads an XML element alike whether it comes once or many times', () => {
    for (const xml of ['<o><i n="1"><q>5</q></i></o>', '<o><i n="1"><q>5</q></i><i><q>0</q></i></o>']) {
      for (const term of ['$.o.i[*].q > 4', '$.o.i[0].@n = 1', '$.o.i.q = 5', '$..q >= 5'])
        assert.ok(found(term, xml), term);
    }
  });

  it('compares the text of an XML element, whatever its attributes and white space', () => {
    const xml = '<o><total currency="EUR">150.10</total><n>\n  7\n</n></o>';
    for (const term of ['$.o.total > 100', '$..total = 150.1', '$.o.total.@currency = EUR', '$.o.n = 7'])
      assert.ok(found(term, xml), term);
    assert.deepEqual(textsAt(read(xml), parsePath('$.o.*')), ['150.10', '7']);
  });

  it('compares times by their instant, a list by its items, and a padded number by its value', () => {
    const body = `{"at":"2026-03-01T15:30:00.5+02:00","stamp":{"seconds":1772371800,"nanos":1},"tags":["a",5],
      "padded":"000150.00"}`;
    for (const [term, holds] of Object.entries({
      '$.at > 2026-03-01T14:00:00Z': false,
      '$.at > 2026-03-01T13:30:00Z': true,
      '$.at = 2026-03-01T13:30:00.500Z': true,
      '$.at < 2026-03-01T09:00-0500': true,
      '$.stamp > 2026-03-01T13:30:00Z': true,
      '$.stamp > 2026-03-01T13:30:00.000000001Z': false,
      '$.stamp < 2026-03-02': true,
      '$.tags = A': true,
      '$.tags > 5': false,
      '$.tags = "[\\"a\\",5]"': true,
      '$.padded > 100': true,
      '$.padded > 150': false,
    }))
      assert.equal(found(term, body) !== null, holds, term);
  });

  /** What a search makes of one message, with its prefilters. */
  function searched(term, content, reader = new BodyReader(), more = {}) {
    const body = typeof content === 'string' ? { kind: 'text', text: content } : { kind: 'bytes', bytes: content };
    const task = { criteria: checkCriteria({ term }), fields: ['payload'], queue: 'q', address: 'q', previewBytes: 99 };
    const dialect = { decode: (raw) => decodeMessage(raw), originOf: () => null };
    const step = { hits: [], flaws: {} };
    const raw = Buffer.from(encodeMessage({ ...emptyMessage(), body, ...more }));
    new Searching({ ...task, profile }, dialect, reader).visit(raw, step);
    return step.hits.length > 0 ? 'hit' : (Object.keys(step.flaws)[0] ?? 'no hit');
  }

  it('counts a value that it cannot compare as not searched', () => {
    const body = '{"at":1772371800000,"total":{"value":150},"n":1}';
    assert.deepEqual(
      ['$.at > 2026-03-01', '$.total > 100', '$.* = 2', '$.n = 2'].map((term) => searched(term, body)),
      ['incomparable', 'incomparable', 'no hit', 'no hit'],
    );
  });

  it('counts a body as not searched where its type may be another, which could have the field', () => {
    const many = Array.from({ length: 30 }, (_, at) => `message M${at} { string s = ${at + 1}; }`).join('');
    const reader = readerFor({ 'a.proto': `syntax = "proto3"; ${many} message Order { int32 total = 40; }` });
    const [short, newer] = [Buffer.from('120141', 'hex'), Buffer.from('1201411805', 'hex')];
    assert.deepEqual(
      [
        searched('$.total > 1', short, reader),
        searched('$.s = B', short, reader),
        searched('$.total > 1', short, reader, { subject: 'M1' }),
        searched('$.total > 1', newer, reader, { subject: 'M1' }),
      ],
      ['other-type', 'no hit', 'no hit', 'other-type'],
    );
  });

  it('counts a body that is packed in a way that it cannot unpack as not searched, for text too', () => {
    for (const bytes of [Buffer.from('28b52ffd0058a10000', 'hex'), gzipSync(gzipSync('{"a":"order"}'))])
      assert.deepEqual([searched('order', bytes), searched('$.a = order', bytes)], ['packed', 'packed']);
  });

  it('refuses what it cannot read', () => {
    const terms = [
      '$.a[?(@.b)]',
      '= 1',
      '$.a =',
      '$.a b',
      '$.a => 1',
      '$.a =~ x',
      '$.a === 1',
      '$.a ! 1',
      '$.a[-1]',
      '$.a = "x',
    ];
    terms.push(
      '$.a > 1,000',
      '$.a > ten',
      '$.a = 1 && $.b = 2',
      '$.a = 1 and b = 2',
      '$.a = $.b',
      '$.a = [1]',
      '$.a in (1)',
    );
    for (const term of terms)
      assert.throws(() => checkCriteria({ term, mode: 'jsonPath' }), /JSON path cannot be read/, term);
  });

  it('is taken for one without a mode only where it compares', () => {
    const modeOf = (term, mode) => checkCriteria({ term, mode }).mode;
    assert.deepEqual([modeOf('$.a>1'), modeOf("$['a']"), modeOf('$.a>1', 'text')], ['jsonPath', undefined, 'text']);
  });

  it('visits each value once, however many deep steps lead to it', () => {
    assert.equal(found(`$${'..*'.repeat(40)} = 2`, `${'['.repeat(90)}1${']'.repeat(90)}`), null);
  });

  it('gives no value on which the types that fit disagree, and none by name without a type', () => {
    const text = 'syntax = "proto3"; message A { int32 n = 1; } message B { sint32 n = 1; } message C { int32 c = 1; }';
    const source = { body: { kind: 'bytes', bytes: Buffer.of(8, 4) } };
    const reader = readerFor({ 'a.proto': text });
    const at = (path, decoded) => textsAt(decoded, parsePath(path));
    assert.deepEqual([at('$.n', reader.read(source)), at('$.c', reader.read(source))], ['ambiguous', ['4']]);
    assert.deepEqual(at('$.n', reader.read(source, { type: 'B' })), ['2']);
    const untyped = new BodyReader().read(source);
    assert.deepEqual([at('$.n', untyped), at('$.1', untyped)], ['no-type', ['4']]);
  });
});
