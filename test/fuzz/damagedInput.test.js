/** Damaged input gets the right value or an error of our own that says where, never a crash. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { keysOf, quote } from '../../src/brokers/artemis/objectName.ts';
import { formatXml } from '../../src/model/body/text/formatXml.ts';
import { QueuescopeError } from '../../src/base/errors.ts';
import { readXmlTree } from '../../src/base/xmlTree.ts';
import { toMessageFile } from '../../src/model/message/messageFile.ts';
import { outlineOf } from '../../src/features/send/files/outline.ts';
import { parseMessageObject, parseMessageText } from '../../src/model/message/readMessage.ts';
import { RecordSplitter } from '../../src/features/send/files/recordSplitter.ts';
import { parseCondition } from '../../src/features/search/matching/pathCondition.ts';
import { findAt } from '../../src/model/path/select.ts';
import { checkSelector, requireSelector } from '../../src/model/selector/check.ts';
import { decodeMessage, encodeMessage, spliceMessage } from '../../src/transport/amqp/codec/index.ts';
import * as any from '../support/messageArbitraries.js';

const messages = fc.sample(any.message, any.seeded(60));
const template = { index: 0, uuid: '00000000-0000-4000-8000-000000000000', now: 0 };

/** The value, or the refusal, which must be a sentence of ours and of one of these kinds. */
function attempt(read, kinds = ['invalid-input', 'limit']) {
  try {
    return { value: read() };
  } catch (error) {
    assert.ok(error instanceof QueuescopeError && kinds.includes(error.kind), error.stack);
    assert.match(error.message, /\w+ \w+ \w+/);
    return { error };
  }
}

/** Sound texts with up to three stretches cut out, or replaced by pieces of their own syntax. */
function damaged(sound, pieces) {
  const place = fc.noBias(fc.nat());
  const edits = fc.array(fc.tuple(place, fc.nat(3), fc.constantFrom('', ...pieces)), { maxLength: 3 });
  const apply = (text, [where, length, piece]) => {
    const at = where % (text.length + 1);
    return text.slice(0, at) + piece + text.slice(at + length);
  };
  return fc.tuple(sound, edits).map(([text, changes]) => changes.reduce(apply, text));
}

describe('a damaged message file', () => {
  const files = messages.map(toMessageFile);
  const sound = fc
    .tuple(fc.array(fc.constantFrom(...files), { minLength: 1, maxLength: 3 }), fc.constantFrom('\n', '\r\n'))
    .chain(([some, end]) =>
      fc.constantFrom(
        some.map((file) => JSON.stringify(file)).join(end),
        JSON.stringify(some, null, 1).replaceAll('\n', end),
      ),
    );
  const pieces = [...'{}[]",:\\/\n\r\ufeff\0-9e', '//', '/*', '*/', '${index}', '"template":true,', '\\ud800'];
  const texts = damaged(sound, pieces);

  it('gives the same messages or the same line to blame, wherever its chunks end', () => {
    const read = (chunks, lines) =>
      attempt(() => {
        const splitter = new RecordSplitter('f', lines);
        const records = [...chunks.flatMap((chunk) => [...splitter.push(chunk)]), ...splitter.end()];
        return records.map(({ text, place }) => parseMessageText(text, place, template));
      });
    const property = fc.property(texts, fc.boolean(), fc.integer({ min: 1, max: 40 }), (text, lines, size) => {
      const whole = read([text], lines);
      const parts = read(text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [], lines);
      assert.deepEqual([parts.value, parts.error?.message], [whole.value, whole.error?.message]);
      if (whole.error) assert.match(whole.error.message, /^f, line \d+: /);
    });
    fc.assert(property, any.seeded(200));
  });

  it('has its mistakes marked inside its text', () => {
    const property = fc.property(texts, fc.boolean(), (text, lines) => {
      for (const { offset, length, problem } of outlineOf(text, lines).mistakes) {
        assert.ok(offset >= 0 && offset + length <= text.length && problem !== '');
      }
    });
    fc.assert(property, any.seeded(100));
  });

  it('is refused, or can be sent, whatever stands in place of one of its values', () => {
    const odd = fc.constantFrom(-1, 0.5, 256, 2 ** 32, 2 ** 53, 1e300, '', '-0', '1e999', '\ud800', 'é', [[]], {});
    const slots = (node) =>
      node && typeof node === 'object' ? Object.keys(node).flatMap((key) => [[node, key], ...slots(node[key])]) : [];
    const strays = fc.oneof(odd, fc.jsonValue({ maxDepth: 2 }));
    const property = fc.property(fc.constantFrom(...files), fc.noBias(fc.nat()), strays, (original, at, stray) => {
      const file = JSON.parse(JSON.stringify(original));
      const all = slots(file);
      const [holder, key] = all[at % all.length];
      holder[key] = stray;
      const { value } = attempt(() => parseMessageObject(file, template), ['invalid-input', 'unsupported']);
      if (!value) return;
      const read = decodeMessage(encodeMessage(value));
      assert.deepEqual([read.properties, read.messageId], [value.properties, value.messageId]);
    });
    fc.assert(property, any.seeded(600));
  });
});

describe('a damaged AMQP message', () => {
  it('is refused or spliced, and a splice changes only what it names', () => {
    const raws = fc.constantFrom(...messages.map(encodeMessage));
    const edits = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { maxLength: 2 });
    const kinds = ['unexpected-reply', 'invalid-input', 'limit'];
    const property = fc.property(raws, edits, fc.option(fc.nat(), { freq: 2 }), (sound, changes, cut) => {
      const raw = Uint8Array.from(sound).subarray(0, cut === null ? undefined : cut % sound.length);
      for (const [at, byte] of changes) raw[at % raw.length] = byte;
      const before = attempt(() => decodeMessage(raw), kinds).value;
      const spliced = attempt(() => spliceMessage(raw, { fields: { address: 'elsewhere' } }), kinds).value;
      if (before && spliced) assert.deepEqual(decodeMessage(spliced), { ...before, address: 'elsewhere' });
    });
    fc.assert(property, any.seeded(600));
  });
});

describe('other damaged text', () => {
  it('as a selector is refused exactly where it is marked as mistaken', () => {
    const sound = fc.constantFrom("a IN ('x', 'y') AND NOT (b BETWEEN 1 AND 2.5e3)", `"c-d" LIKE 'a!%%' ESCAPE '!'`);
    const property = fc.property(damaged(sound, [...`()'",=<-.0 `, ' OR ', '--', '/*']), (text) => {
      const isMarked = checkSelector(text).some(({ severity }) => severity === 'error');
      assert.equal('error' in attempt(() => requireSelector(text)), isMarked);
    });
    fc.assert(property, any.seeded(500));
  });

  it('after the first key of an object name leaves that key as it was', () => {
    const rest = damaged(fc.constant('component=addresses,queue="a\\"b"'), [...'",=\\:*\n']);
    const property = fc.property(fc.string({ unit: 'binary' }), rest, (name, others) => {
      assert.equal(keysOf(`d:first=${quote(name)},${others}`).get('first'), name);
    });
    fc.assert(property, any.seeded(500));
  });

  it('as a JSON path is refused, or points inside the body', () => {
    const paths = damaged(fc.constantFrom("$.a[0]['b'] = 1", '$..b', '$.*[*]'), [...`.[]'"*=$(\\`]);
    const value = { a: [{ b: 1 }, 'c'] };
    const property = fc.property(paths, (path) => {
      const condition = attempt(() => parseCondition(path)).value;
      const found = condition && findAt({ format: 'json', value }, condition.path, condition.test);
      if (found)
        assert.equal(
          found.keys.reduce((within, key) => within[key], value),
          found.value,
        );
    });
    fc.assert(property, any.seeded(500));
  });

  it('as XML is refused or read, and laying it out changes white space alone', () => {
    const sound = fc.constant('<?xml version="1.0"?><a b="1&amp;"><!-- c --><d/><e><![CDATA[<]]>f</e></a>');
    const property = fc.property(damaged(sound, [...'<>/"=& ', '<!--', ']]>', '&#x110000;', '</a>']), (text) => {
      attempt(() => readXmlTree(text));
      assert.equal((formatXml(text) ?? text).replace(/\s/g, ''), text.replace(/\s/g, ''));
    });
    fc.assert(property, any.seeded(500));
  });
});
