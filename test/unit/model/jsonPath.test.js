import assert from 'node:assert/strict';
import fc from 'fast-check';
import { checkCriteria } from '../../../src/features/search/matching/criteria.ts';
import { parseCondition } from '../../../src/features/search/matching/pathCondition.ts';
import { BodyReader } from '../../../src/model/body/reader.ts';
import { pathText } from '../../../src/model/body/value.ts';
import { textsAt, treesOf } from '../../../src/model/path/fields.ts';
import { parsePath } from '../../../src/model/path/jsonPath.ts';
import { findAt } from '../../../src/model/path/select.ts';
import { seeded } from '../../support/messageArbitraries.js';
import { readerFor } from '../../support/schemaSamples.js';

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
