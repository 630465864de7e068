import assert from 'node:assert/strict';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { bodyTab, editedBody } from '../../../../src/features/send/bodies/bodyTab.ts';
import { applyEdit } from '../../../../src/features/send/bodies/editedCopy.ts';
import { encodeBody, readableBody } from '../../../../src/features/send/bodies/encodedBody.ts';
import { fieldCompletions } from '../../../../src/features/send/bodies/fieldCompletion.ts';
import { differences } from '../../../../src/features/send/differences.ts';
import { encodingProblems, problemsOf } from '../../../../src/features/send/files/fileProblems.ts';
import { fixtureText, maskedFixture, skeletonText } from '../../../../src/features/send/files/fixture.ts';
import { checkMessages } from '../../../../src/features/send/files/messageInput.ts';
import { outlineOf } from '../../../../src/features/send/files/outline.ts';
import { createMasker } from '../../../../src/model/masking/masker.ts';
import { toMessageFile } from '../../../../src/model/message/messageFile.ts';
import { parseMessageText } from '../../../../src/model/message/readMessage.ts';
import { seeded } from '../../../support/messageArbitraries.js';
import { schemaFiles } from '../../../support/schemaPeer.js';
import { readerFor } from '../../../support/schemaSamples.js';

const more = `syntax = "proto3"; package more;
  message Up { uint32 n = 30; } message Down { sint32 n = 30; } message Named { uint32 other = 30; }
  message Tree { Tree left = 40; repeated Tree all = 41; map<int32, Tree> byId = 42; map<bool, string> flags = 43; }`;
const chain = {
  type: 'record',
  name: 'Chain',
  fields: [
    { name: 'next', type: ['Chain', 'null'] },
    { name: 'hash', type: { type: 'fixed', name: 'Hash', size: 40 } },
  ],
};
const reader = readerFor({ ...schemaFiles, 'more.proto': more, 'chain.avsc': JSON.stringify(chain) });
const file = (content) => parseMessageText(JSON.stringify(content));
const ofText = (text) => ({ ...file({}), body: { kind: 'text', text } });
const ofBytes = (bytes, more = {}) => ({ ...file(more), body: { kind: 'bytes', bytes } });
const hex = (text) => Buffer.from(text, 'hex');
const order = (bytes) => ofBytes(bytes, { properties: { _type: 'till.Order' } });
const sentBy = (text) => {
  const { body, bodyEncoding } = parseMessageText(text);
  return Buffer.from(bodyEncoding ? encodeBody(reader, body, bodyEncoding) : body.bytes);
};

describe('the tab of a body', () => {
  const edit = (text, change) => {
    const read = reader.read(ofText(text));
    return editedBody(reader, read, change(bodyTab(read).text)).text;
  };

  it('gives back what was not edited, whatever the editor does to line ends', () => {
    const text = fc.array(fc.constantFrom('a', ' ', '\r\n', '\n', '\r', '{"a": 1}', '[1.0,"\\u00e9, :"]', '<a/>'));
    assert.equal(
      edit('\ufeffa', (shown) => `${shown}b`),
      '\ufeffab',
    );
    const asEditor = (shown) => shown.replace(/\r\n?|\n/g, /\r\n/.test(shown) ? '\r\n' : '\n');
    fc.assert(
      fc.property(text, (parts) => assert.equal(edit(parts.join(''), asEditor), parts.join(''))),
      seeded(500),
    );
  });

  it('keeps JSON on one line as it was spaced, with each number as it is typed', () => {
    assert.equal(
      edit('{"a":1.10,"b":2}\n', (text) => text.replace('2', '20.0')),
      '{"a":1.10,"b":20.0}\n',
    );
    assert.equal(
      edit('{"a": "x, y", "b": 2}', (text) => text.replace('2', '[3,4]')),
      '{"a": "x, y", "b": [3, 4]}',
    );
  });

  it('refuses to break JSON or XML, and takes any edit of what was broken', () => {
    assert.throws(() => edit('{"a":1}', (text) => text.replace('1', '')), /line \d: this is not valid JSON/);
    assert.throws(() => edit('{\n"a":1}', (text) => text.replace('1', '1,')), /JSON is not valid/);
    assert.throws(() => edit('<a>\n</a>', (text) => text.replace('/a', '/b')), /XML is not valid at line 2/);
    assert.equal(
      edit('{"a":', (text) => `${text}1`),
      '{"a":1',
    );
  });

  it('is not offered for what an editor would change, or cannot show', () => {
    for (const message of [ofText('a\udc80'), ofText('a\0'), ofBytes(hex('00ff00')), file({ body: { map: { a: 1 } } })])
      assert.equal(bodyTab(reader.read(message)), null);
  });
});

describe('an edit of a body that several types fit', () => {
  const message = ofBytes(hex('f00102'));
  const written = (edit) => Buffer.from(applyEdit(reader, message, edit).body.bytes).toString('hex');

  it('goes by its field names, and is refused where those leave the bytes open', () => {
    assert.equal(written({ decoded: { other: 5 } }), 'f00105');
    assert.throws(() => written({ decoded: { n: 5 } }), /could be more\.\w+ and more\.\w+, which write it differently/);
    assert.equal(written({ decoded: { n: 5 }, type: 'more.Down' }), 'f0010a');
    assert.throws(() => written({ decoded: { n: 5 }, type: 'more.Gone' }), /declares "more.Gone"/);
  });
});

describe('the differences of an edit', () => {
  const between = (before, after) => differences(before, after, (message) => reader.read(message));

  it('name each header, type and the changed part of a body', () => {
    const padding = 'x'.repeat(500);
    const before = file({ priority: 4, properties: { n: 7, gone: true }, body: { text: `${padding}-1${padding}` } });
    const after = file({ subject: 's', properties: { n: { long: 7 } }, body: { text: `${padding}2${padding}` } });
    const near = padding.slice(0, 20);
    assert.deepEqual(between(before, after), [
      'priority: 4 → (not set)',
      'subject: (not set) → "s"',
      'property n: 7 (int) → 7 (long)',
      'property gone: true (boolean) → (not set)',
      `body: …${near}-1${near}… → …${near}2${near}…`,
    ]);
    assert.deepEqual(between(before, before), []);
  });

  it('list fields, or else lines, and are never empty for a body that changed', () => {
    for (const [before, after, expected] of [
      [
        '{"a":[{"n":1},{"n":2}],"b":1}',
        '{"a":[{"n":2}],"c":"1"}',
        ['$.a[0]: {"n":1} → (not set)', '$.b: 1 → (not set)', '$.c: (not set) → "1"'],
      ],
      ['{"id":9007199254740993}', '{"id":"9007199254740993"}', ['$.id: 9007199254740993 → "9007199254740993"']],
      ['[1,2]', '[2,1]', ['$: its items are in another order']],
      ['{"a":2}', '{"a":2.0}', ['body: {"a":2} → {"a":2.0}']],
      ['a\r\nb\r\nc', 'a\r\nB\r\nc', ['body, line 2: b → B']],
      ['a\nc', 'a\nb\nc', ['body, line 2: (no line) → b']],
      ['a\r\nb', 'a\nb', ['body: only its line ends differ']],
    ]) {
      assert.deepEqual(between(ofText(before), ofText(after)), expected);
    }
  });
});

describe('a fixture of bytes', () => {
  const fixture = (message) => fixtureText(message, null, { readable: readableBody(reader, reader.read(message)) });
  const masked = (message) => maskedFixture(message, createMasker([], reader), reader, reader.read(message));

  it('is text or fields, says no more of its encoding than it must, and sends the same bytes', () => {
    const cyrillic = ofBytes(hex('c4e0'), { contentType: 'text/plain; charset=windows-1251' });
    for (const [message, bodyEncoding, shown] of [
      [order(hex('08071001')), { format: 'protobuf', type: 'till.Order' }, /"status": "PAID"/],
      [order(hex('000000002a000807')), { format: 'protobuf', type: 'till.Order', base: 'AAAAACoA' }, /"id": 7/],
      [order(hex('0807a2010154')), { format: 'protobuf', type: 'till.Order', base: 'CAeiAQFU' }, /"20": "T"/],
      [ofBytes(hex('a1646e616d656161')), { format: 'cbor' }, /"name": "a"/],
      [ofBytes(hex('81a46e616d65a161')), { format: 'msgpack' }, /"name": "a"/],
      [ofBytes(Buffer.from('{"a":1.10}')), { charset: 'utf-8' }, /"a": 1.10/],
      [ofBytes(Buffer.from('\ufeffé', 'utf16le')), { charset: 'utf-16le' }, /é/],
      [cyrillic, { charset: 'windows-1251' }, /"text": "Да"/],
      [ofBytes(hex('00ff00')), undefined, /"base64": "AP8A"/],
    ]) {
      const text = fixture(message);
      assert.match(text, shown);
      assert.deepEqual([JSON.parse(text).bodyEncoding, sentBy(text)], [bodyEncoding, message.body.bytes]);
    }
  });

  it('sends an edit of its fields', () => {
    const text = fixture(order(gzipSync(hex('08071002a2010154')))).replace('BROKEN', 'PAID');
    assert.deepEqual(gunzipSync(sentBy(text)), hex('08071001a2010154'));
  });

  it('is masked field by field, with a stand-in that its type takes, and no secret in its base', () => {
    const email = Buffer.from('ann@example.com');
    const secret = reader.encode(reader.typeNamed('till.Order'), {
      id: 4000000000000002,
      buyer: String(email),
      total: 2,
    });
    const text = fixture(masked(order(Buffer.concat([secret, hex('a2010f'), email, hex('a80105')]))));
    const { incomplete, body, bodyEncoding } = JSON.parse(text);
    assert.deepEqual([incomplete, body.json.id, body.json.total, body.json[21]], ['masked', 0, 2, 5]);
    assert.doesNotMatch(text + atob(bodyEncoding.base) + sentBy(text), /ann@|40000/);
    const packed = fixture(masked(ofBytes(gzipSync('{"no":4000000000000002}'))));
    assert.equal(String(gunzipSync(sentBy(packed))), '{"no":"••••"}');
    const cyrillic = ofBytes(Buffer.concat([hex('c4e020'), email]), {
      contentType: 'text/plain; charset=windows-1251',
    });
    assert.match(sentBy(fixture(masked(cyrillic))).toString('hex'), /^c4e020.*9595/);
    const clean = order(hex('0807'));
    assert.deepEqual([masked(clean) === clean, masked(ofBytes(hex('00ff00')))], [true, null]);
  });

  it('is never sent as the JSON that masking left of it', async () => {
    const decodedFrom = { format: 'protobuf', type: 'till.Order', certain: true, candidates: [] };
    const text = JSON.stringify(toMessageFile({ ...file({}), body: { kind: 'text', text: '{"id":7}', decodedFrom } }));
    const cause = /Masking left only the fields/;
    await assert.rejects(checkMessages({ text }, { folders: [] }, new AbortController().signal), cause);
    assert.match(problemsOf(outlineOf(text, false), text)[0].text, cause);
  });
});

describe('a type of the workspace', () => {
  it('has a skeleton that it takes, even where it contains itself', () => {
    for (const type of reader.schemas.types)
      assert.ok(sentBy(skeletonText(reader.schemas, type)) instanceof Buffer, type.name);
    const valueOf = (name) => JSON.parse(skeletonText(reader.schemas, reader.typeNamed(name))).body.json;
    assert.deepEqual(valueOf('till.Order'), {
      id: 0,
      status: 'NEW',
      buyer: '',
      lines: [{ sku: '', quantity: 0 }],
      total: 0,
      card: '',
    });
    assert.deepEqual([valueOf('more.Tree'), valueOf('Chain').next], [{ flags: { false: '' } }, null]);
  });

  it('is never guessed among versions that write the same fields differently', () => {
    const version = (number) => `syntax = "proto3"; message A { int32 n = ${number}; }`;
    const both = readerFor({ 'v1/a.proto': version(1), 'v2/a.proto': version(2) });
    const written = (more) => Buffer.from(encodeBody(both, ofText('{"n":1}').body, { type: 'A', ...more }));
    assert.throws(written, /could be A of v1\/a.proto and A of v2\/a.proto/);
    assert.deepEqual(written(JSON.parse(skeletonText(both.schemas, both.schemas.types[1])).bodyEncoding), hex('1001'));
    assert.deepEqual(readableBody(both, both.read(ofBytes(hex('1001')))).encoding.schema, 'v2/a.proto');
    assert.throws(() => written({ schema: 'v3/a.proto' }), /No schema file whose path ends in v3/);
  });

  it('completes the fields that are missing, and the values of an enum', () => {
    const at = (text, within) =>
      fieldCompletions(
        text.replace('|', ''),
        text.indexOf('|'),
        reader.typeNamed('till.Order').shape,
        within,
      ).items.map(({ label }) => label);
    assert.deepEqual(at('{"id": 1, "lines": [{"sku": "a", "|"}]}'), ['quantity']);
    assert.deepEqual(at('{"status": "|"}'), ['NEW', 'PAID', 'BROKEN']);
    assert.deepEqual(at('{"body": {"json": {"lines": [{"sk|u": 1}]}}}', ['body', 'json']), ['sku', 'quantity']);
    assert.deepEqual(at('{"properties": {"|"}}', ['body', 'json']), []);
  });

  it('marks a field that does not fit, and a type that is not there', async () => {
    const text = ['Order"},"body":{"json":{"lines":[{"quantity":1.5}]}}}', 'Ordr"},"body":{"json":{}}}']
      .map((rest) => `{"bodyEncoding":{"type":"till.${rest}`)
      .join('\n');
    const problems = await encodingProblems(outlineOf(text, true), async () => reader);
    assert.deepEqual(
      problems.map(({ offset, length }) => text.slice(offset, offset + length)),
      ['"quantity":1.5', '"type":"till.Ordr"'],
    );
    assert.match(problems.map((problem) => problem.text).join(), /must be a whole number.*Did you mean "till.Order"/);
  });
});
