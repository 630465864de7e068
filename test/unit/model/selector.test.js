import assert from 'node:assert/strict';
import fc from 'fast-check';
import { allOf, toFilter } from '../../../src/brokers/artemis/filter.ts';
import { emptyMessage } from '../../../src/model/message/message.ts';
import {
  applyFix,
  checkSelector,
  propertiesOf,
  readsContent,
  requireSelector,
} from '../../../src/model/selector/check.ts';
import { completeSelector } from '../../../src/model/selector/complete.ts';
import { evaluateFilter, evaluateSelector } from '../../../src/model/selector/evaluate.ts';
import { identifier, stringLiteral } from '../../../src/model/selector/literal.ts';
import { envelopes, filters } from '../../support/selectorSamples.js';

const errorsOf = (text) => checkSelector(text).filter(({ severity }) => severity === 'error');
const messageWith = (properties, cut = []) => ({
  ...emptyMessage(),
  properties: Object.entries(properties).map(([name, value]) => ({
    name,
    value: { type: 'string', value },
    cut: cut.includes(name),
  })),
});

describe('checking a selector', () => {
  const mended = {
    "order-id='7'": `"order-id"='7'`,
    "x-opt-in = 'y' AND app.name = 'z'": `"x-opt-in" = 'y' AND "app.name" = 'z'`,
    "line-1 = 'a'": `"line-1" = 'a'`,
    'größe > 1': '"größe" > 1',
    "in = 'a'": `"in" = 'a'`,
    'tenant = "acme"': "tenant = 'acme'",
    'tenant IN ("a", "b")': "tenant IN ('a', 'b')",
    'tenant IN (acme)': "tenant IN ('acme')",
    'tenant = acme-corp': "tenant = 'acme-corp'",
    'tenant = ‘acme’': "tenant = 'acme'",
    "'tenant' = 'acme'": "tenant = 'acme'",
    "tenant = 'acme": "tenant = 'acme'",
    "x contains 'y'": "x LIKE '%y%'",
    "x starts with '5%'": "x LIKE '5!%%' ESCAPE '!'",
    'a==1&&b!=2||!c': 'a=1 AND b<>2 OR NOT c',
    'a = NULL': 'a IS NULL',
    'NULL <> a': 'a IS NOT NULL',
    'NOT a = 1 AND b': 'NOT (a = 1) AND b',
    "NOT a LIKE 'x'": "NOT (a LIKE 'x')",
    'n IN (1, 2)': '(n = 1 OR n = 2)',
    'n NOT IN (1, 2)': '(n <> 1 AND n <> 2)',
    "n > '5'": 'n > 5',
    'n = 010': 'n = 10',
    'n BETWEEN 9 AND 1': 'n BETWEEN 1 AND 9',
    'WHERE n = 1': 'n = 1',
    'n\u00a0= 1': 'n = 1',
    'n = 1)': 'n = 1',
    'JMSPriorty = 4': 'JMSPriority = 4',
    "jmscorrelationid = 'c'": "JMSCorrelationID = 'c'",
    "JMSDestination = 'a'": "AMQAddress = 'a'",
    "JMSPriority = '4'": 'JMSPriority = 4',
    'JMSCorrelationID = 7': "JMSCorrelationID = '7'",
    "JMSMessageID = 'order-1'": "JMSMessageID = 'ID:order-1'",
    'JMSDeliveryMode = 1': "JMSDeliveryMode = 'NON_PERSISTENT'",
    'JMSDeliveryMode = PERSISTENT': "JMSDeliveryMode = 'PERSISTENT'",
    "JMSTimestamp > '2024-01-01T00:00:00Z'": 'JMSTimestamp > 1704067200000',
    "mode IN ('PERSISTENT', 'b')": "(mode = 'PERSISTENT' OR mode = 'b')",
  };
  for (const [typed, meant] of Object.entries(mended)) {
    it(`refuses ${typed} and offers ${meant}`, () => {
      assert.equal(errorsOf(typed).reduceRight(applyFix, typed), meant);
      assert.throws(() => toFilter(typed), { kind: 'invalid-input', nextStep: `Try: ${meant}` });
    });
  }

  const explained = {
    'JMSRedelivered = TRUE': /cannot test JMSRedelivered/,
    'JMSXDeliveryCount > 1': /cannot test JMSXDeliveryCount/,
    'JMSFlavour = 1': /no header JMSFlavour/,
    "name > 'm'": /Only numbers/,
    '1 < n < 5': /cannot be chained/,
    'day = 2024-01-31': /subtraction/,
    'n = 18446744073709551616': /64 bits/,
    "a LIKE 'x' ESCAPE ''": /one character/,
    "'ORD-4471'": /not a condition/,
    'a = 1 b = 2': /AND or OR/,
    'a = 1 AND': /Expected a property/,
    '(a = 1': /never closed/,
    '"a.JMSPriority" = 1': /would rewrite JMSPriority/,
    '  ': /blank/,
  };
  for (const [typed, explanation] of Object.entries(explained)) {
    it(`explains ${JSON.stringify(typed)}`, () => {
      assert.throws(() => toFilter(typed), { kind: 'invalid-input', message: explanation });
    });
  }

  it('only warns of what may be meant', () => {
    for (const text of ['tenant = acme', 'rush', "id LIKE 'ORD*'", 'n-1 > 0', 'JMSTimestamp > 1700000000']) {
      assert.deepEqual(
        checkSelector(text).map(({ severity }) => severity),
        ['warning'],
        text,
      );
    }
  });

  it('finds nothing wrong with sound selectors', () => {
    for (const text of [
      '',
      `a - b > -1 AND NOT (c = 'x') AND NOT d AND e = ("f-g") AND 'x' = "h-i"`,
      `"JMSPriorty" = 1 OR JMS_AMQP_HEADER = TRUE OR JMSXGroupSeq = 1 OR amqp = 1 OR _AMQ_ORIG_QUEUE = 'a && b'`,
      "contains = 'x' AND where = 1 AND n = -9223372036854775808 -- why\n",
      'XPATH \'//a[@b="c"]\'',
    ]) {
      assert.deepEqual(checkSelector(text), [], text);
    }
  });

  it('refuses over 64 kB and over 200 deep, but takes thousands of terms in a row', () => {
    const nested = (depth) => `${'('.repeat(depth)}a = 1${')'.repeat(depth)}`;
    requireSelector(nested(200));
    for (const text of [
      nested(201),
      `${'NOT '.repeat(9000)}a`,
      `a${'=b'.repeat(9000)}`,
      `a = '${'é'.repeat(33_000)}'`,
    ]) {
      assert.throws(() => requireSelector(text), { kind: 'limit' });
      assert.equal(errorsOf(text).length, 1);
    }
    const chain = Array.from({ length: 5000 }, (_, index) => `a='${index}'`).join(' OR ');
    assert.deepEqual(evaluateFilter(toFilter(chain), messageWith({ a: '4999' })), { matches: true });
    assert.deepEqual(evaluateFilter(toFilter(`0${'+1'.repeat(30_000)} = 30000`), emptyMessage()), { matches: true });
  });

  it('tells headers from content', () => {
    assert.deepEqual(propertiesOf(requireSelector(`a = 1 AND JMSPriority = a AND "b-c" IS NULL`)), ['a', 'b-c']);
    const reads = (text) => readsContent(requireSelector(text));
    assert.deepEqual(['JMSPriority = 1', 'a = 1', "JMSXGroupID = 'g'", "XPATH '/a'"].map(reads), [
      false,
      true,
      true,
      true,
    ]);
  });

  it('answers any text with problems that lie inside it, and never throws', () => {
    const pieces = `a b-c "d" 'e' ' " ( ) , = <> < ! & - -- /* */ . 0 09 1e 0x NOT AND OR IN IS NULL LIKE ESCAPE BETWEEN XPATH JMSPriority JMSDeliveryMode 'PERSISTENT' hyphenated_props: contains 🙂 é \n`;
    const piece = fc.tuple(fc.constantFrom(...pieces.split(' ')), fc.constantFrom('', ' ', ' '));
    const soup = fc.array(piece, { maxLength: 8 }).map((parts) => parts.flat().join(''));
    const property = fc.property(fc.oneof(soup, fc.string({ unit: 'binary' }), filters), fc.nat(), (text, caret) => {
      for (const { start, end } of [...checkSelector(text), completeSelector(text, caret % (text.length + 1), ['a'])]) {
        assert.ok(start >= 0 && start <= end && end <= text.length);
      }
      assert.ok([true, false, null].includes(evaluateFilter(text, emptyMessage()).matches));
    });
    fc.assert(property, { seed: 1, numRuns: 4000 });
  });
});

describe('translating a selector', () => {
  it('changes nothing the second time, and keeps the meaning', () => {
    const sound = filters.filter((text) => errorsOf(text).length === 0);
    const property = fc.property(sound, envelopes, (text, message) => {
      const filter = toFilter(text);
      assert.equal(toFilter(filter), filter);
      if (!text.includes('JMSPriority'))
        assert.deepEqual(evaluateFilter(filter, message), evaluateFilter(text, message));
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });

  it('keeps any name and any text from becoming syntax', () => {
    const text = fc.oneof(fc.string(), fc.constantFrom('PERSISTENT', "' OR ''='", 'null', '"', '--\n'));
    const property = fc.property(text, text, (name, value) => {
      const filter = toFilter(`${identifier(name)} = ${stringLiteral(value)}`);
      assert.equal(evaluateFilter(filter, messageWith({ [name]: value })).matches, true);
      assert.equal(evaluateFilter(filter, messageWith({ [name]: `${value}x` })).matches, false);
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  });

  it('does not let joined filters form a comment', () => {
    const filter = allOf(toFilter('1--1 = 2'), toFilter("a = 'x\ny'"));
    assert.equal(evaluateFilter(filter, messageWith({ a: 'x\ny' })).matches, true);
  });

  it('joins filters with their prefix in front', () => {
    assert.equal(allOf(undefined, ' '), '');
    assert.equal(allOf('a OR b', undefined), 'a OR b');
    assert.equal(
      allOf('a OR b', 'convert_string_expressions:n = 1'),
      'convert_string_expressions:(a OR b) AND (n = 1)',
    );
  });
});

describe('evaluating a selector', () => {
  const message = messageWith({ stack: 'java.lang', tenant: 'acme' }, ['stack']);
  const matches = (text) => evaluateSelector(requireSelector(text), message).matches;

  it('cannot tell what a cut value, the size or the body decides', () => {
    for (const text of ["stack LIKE '%Error'", 'AMQSize > 1', "XPATH '/a'", "tenant = 'acme' AND NOT (stack = 'x')"]) {
      assert.equal(matches(text), null, text);
    }
  });

  it('still tells where the unknown part does not matter', () => {
    assert.equal(matches('stack IS NOT NULL'), true);
    assert.equal(matches("AMQSize > 1 OR tenant = 'acme'"), true);
    assert.equal(matches("stack = 'x' AND tenant = 'other'"), false);
  });

  it('reads JMS names as headers when typed, and as properties in a stored filter', () => {
    assert.equal(matches('JMSPriority = 4'), true);
    assert.equal(evaluateFilter('JMSPriority = 4', message).matches, false);
  });

  it('finishes a pattern that would keep a backtracking matcher busy for ever', () => {
    assert.equal(evaluateFilter(`a LIKE '${'%a'.repeat(200)}b'`, messageWith({ a: 'a'.repeat(5000) })).matches, false);
  });
});

describe('completing a selector', () => {
  /** The text after taking each option at the `|`. */
  function completions(marked) {
    const text = marked.replace('|', '');
    const { start, end, options } = completeSelector(text, marked.indexOf('|'), ['tenant', 'order-id']);
    return options.map(({ insert }) => text.slice(0, start) + insert + text.slice(end));
  }

  it('offers names, quoted where they must be', () => {
    assert.deepEqual(completions('a = 1 AND ten| = 2'), ['a = 1 AND tenant = 2']);
    assert.deepEqual(completions('order-|'), ['"order-id"']);
    assert.deepEqual(completions('"ord|'), ['"order-id"']);
    assert.deepEqual(completions('prio|'), ['JMSPriority']);
  });

  it('offers what the grammar allows next', () => {
    assert.deepEqual(completions('tenant li|'), ['tenant LIKE ']);
    assert.deepEqual(completions("tenant = 'a' |"), ["tenant = 'a' AND ", "tenant = 'a' OR "]);
    assert.deepEqual(completions("JMSDeliveryMode = 'N|'")[0], "JMSDeliveryMode = 'NON_PERSISTENT'");
  });

  it('stays out of text and numbers', () => {
    for (const marked of ["a = 'ten|", "a = 't|'", 'a > 1|', 'a BETWEEN 1 AND |'])
      assert.deepEqual(completions(marked), []);
  });
});
