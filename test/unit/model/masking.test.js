import assert from 'node:assert/strict';
import { deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { BodyReader } from '../../../src/model/body/reader.ts';
import { createMasker } from '../../../src/model/masking/masker.ts';
import { bodyStart } from '../../../src/model/message/lead.ts';
import { emptyMessage } from '../../../src/model/message/message.ts';
import { toMessageFile } from '../../../src/model/message/messageFile.ts';
import { parseMessageObject } from '../../../src/model/message/readMessage.ts';
import { textsAt } from '../../../src/model/path/fields.ts';
import { parsePath } from '../../../src/model/path/jsonPath.ts';
import * as any from '../../support/messageArbitraries.js';
import { readerFor } from '../../support/schemaSamples.js';

const reader = new BodyReader();
const masker = createMasker([{ property: 'ssn' }, { pattern: 'tok_[a-z0-9]+' }], reader);
const builtIn = createMasker([]);
const card = '4111111111111111';
const jwt = 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl';
const masked = (file) => masker.message(parseMessageObject(file));

describe('masking text', () => {
  for (const [text, expected] of [
    [`card ${card}.`, 'card ••••.'],
    ['12 4111 1111 1111 1111 2030', '12 •••• 2030'],
    ['3782-822463-10005', '••••'],
    ["to 'ann.o+x@example.co.uk', jörg@exämple.de", "to '••••', ••••"],
    ['Authorization: Bearer abc.DEF-1=', 'Authorization: Bearer ••••'],
    [`id_${jwt} tok_9z`, 'id_•••• ••••'],
    ['{"SSN": 123, "a": {"ssn": {"x": ["}"]}, "b": 1}}', '{"SSN": "••••", "a": {"ssn": "••••", "b": 1}}'],
    ['{"s\\u0073n":"1","m":"ann\\u0040example.com"}', '{"s\\u0073n":"••••","m":"••••"}'],
    ['{"inner":"{\\"ssn\\":\\"1\\",\\"b\\":2}"}', '{"inner":"{\\"ssn\\":\\"••••\\",\\"b\\":2}"}'],
    ['<p:ssn kind="a">1</p:ssn><a ssn="2"/><b>3</b>', '<p:ssn>••••</p:ssn><a ssn="••••"/><b>3</b>'],
    ['AmqpValue{{ssn=123 45, b=1}}', 'AmqpValue{{ssn=••••, b=1}}'],
    ['url=/x?ssn=123&b=1', 'url=/x?ssn=••••&b=1'],
    ['name: Ann\nssn: 078-05-1120\nage: 3', 'name: Ann\nssn: ••••\nage: 3'],
    ["{'ssn': '078', customer.ssn  =>  [1, 2], b: 1}", "{'ssn': '••••', customer.ssn  =>  ••••, b: 1}"],
    ['a:\n  ssn:\n    - 078\n    - 079\n  b: 1', 'a:\n  ssn:\n    ••••\n  b: 1'],
    ['{"note":"ssn: 078","ssn=1":2}', '{"note":"ssn: ••••","ssn=••••":2}'],
    ['{"no":4000000000000002,"a":[-4000000000000002.5e3]}', '{"no":"••••","a":["••••"]}'],
  ]) {
    it(`hides what is secret in ${text}`, () => assert.equal(masker.text(text), expected));
  }

  it('leaves a UUID whose digits pass the Luhn check, and masks a card beside it', () => {
    const id = 'b9a42283-2470-4247-8d98-5c1f0e7ab3d2';
    assert.equal(masker.text(`ID:${id} ${card} ${id}`), `ID:${id} •••• ${id}`);
  });

  it('leaves numbers that are no cards, epoch times that pass the Luhn check among them', () => {
    const times = Array.from({ length: 10 }, (_, digit) => `170000000000${digit}`).join(', ');
    const jmsIds = times.split(', ').map((time) => `ID:host-41234-${time}-1:1:1:1:1`);
    for (const text of ['4111111111111112', times, 'a@b @home lesson=1', ...jmsIds])
      assert.equal(masker.text(text), text);
  });

  it('shows no part of a secret, wherever a preview cuts it', () => {
    for (const [rules, before, secret] of [
      [builtIn, 'pay ', '4111 1111 1111 1111'],
      [builtIn, '{"to":"', 'ann@example.com'],
      [builtIn, 'Bearer ', 'abcdef'],
      [builtIn, 'a ', jwt],
      [createMasker([{ property: 'ssn' }]), '{"ssn":"', 'one two three'],
      [createMasker([{ pattern: 'PIN \\w+ \\w+ END' }]), '', 'PIN ab cd END'],
    ]) {
      for (let length = 1; length <= secret.length; length++) {
        assert.match(rules.text(before + secret.slice(0, length), true).slice(before.length), /^•+"?$/);
      }
    }
  });

  it('gets through text that makes backtracking patterns take quadratic time', () => {
    for (const unit of [
      'a',
      '1',
      '1 ',
      '1111 ',
      'a@',
      'a.',
      '@a.',
      'eyJ',
      'bearer ',
      '"',
      '\\"',
      '<a',
      '<ssn ',
      '"ssn":[',
      'ssn:\n',
      '":',
      ' ',
    ]) {
      assert.ok(masker.text(`${unit.repeat(200_000 / unit.length)} ${card}`).indexOf(card) < 0, unit);
    }
  });

  it('keeps JSON valid, whatever a rule matches', () => {
    const words = fc.constantFrom(
      'ssn',
      'ssn=',
      'ssn: "',
      '<ssn>',
      '<ssn a/>',
      card,
      Number(card),
      'a@b.co',
      '\u0001\n\\"',
    );
    const { json } = fc.letrec((tie) => ({
      json: fc.oneof(
        { maxDepth: 3 },
        words,
        fc.jsonValue({ maxDepth: 1 }),
        fc.array(tie('json')),
        fc.dictionary(words.map(String), tie('json')),
      ),
    }));
    const patterns = fc.subarray(['\\d', '.{3}', '":"?\\w', '\\\\', 'u0', 'n', '[,\\]}]', 'true|ul']);
    fc.assert(
      fc.property(json, patterns, fc.boolean(), (value, chosen, pretty) => {
        const rules = createMasker([{ property: 'ssn' }, ...chosen.map((pattern) => ({ pattern }))]);
        const text = rules.text(JSON.stringify([value], null, pretty ? 1 : 0));
        assert.ok(Array.isArray(JSON.parse(text)) && !text.includes(card), text);
      }),
      any.seeded(1000),
    );
  });

  it('hides what a filter compares a secret name with, by any operator', () => {
    assert.equal(
      masker.filter(`'1''2' = ssn OR SSN NOT BETWEEN 3 AND 4 AND (ssn LIKE '5%' OR n = 6) AND JMSXGroupID = "7"`),
      `'••••' = ssn OR SSN NOT BETWEEN '••••' AND '••••' AND (ssn LIKE '••••' OR n = 6) AND JMSXGroupID = '••••'`,
    );
  });

  it('stops a pattern that runs away on one text or over many, and still applies it where it is quick', () => {
    const tooSlow = { kind: 'limit', message: /masking pattern .*\+\$ is too slow/ };
    const nested = createMasker([{ pattern: '(a+)+$' }]);
    assert.throws(() => nested.text(`${'a'.repeat(60)}!`), tooSlow);
    assert.equal(nested.text('baa'), 'b••••');
    assert.throws(() => createMasker([{ pattern: 'b+b+b+b+b+b+$' }]).text(`${'b'.repeat(500)}!`), tooSlow);
    const many = createMasker([{ pattern: '(c+)+$' }]);
    assert.throws(() => Array.from({ length: 100_000 }, () => many.text(`${'c'.repeat(19)}!`)), tooSlow);
    assert.ok(masker.text(`${'some words '.repeat(500_000)}tok_1`).endsWith('words ••••'));
  });

  it('refuses a pattern that does not compile, rather than showing what it should hide', () => {
    assert.throws(() => createMasker([{ pattern: '(' }]), /not a regular expression/);
  });
});

describe('masking a message', () => {
  it('says "masked" only where something was hidden', () => {
    const clean = parseMessageObject({
      messageId: { binary: 'AAECAw==' },
      properties: { n: 7 },
      body: { base64: btoa('hello') },
    });
    assert.equal(masker.message(clean), clean);
    assert.equal(masked({ properties: { SSN: 1 } }).incomplete, 'masked');
  });

  it('hides a secret in any header, id, name, number or nested value', () => {
    const places = [
      ...[
        'messageId',
        'correlationId',
        'groupId',
        'subject',
        'replyTo',
        'replyToGroupId',
        'contentType',
        'contentEncoding',
        'address',
      ].map((key) => ({ [key]: card })),
      { messageId: { ulong: card } },
      { correlationId: { binary: btoa(card) } },
      { userId: btoa(card) },
      { annotations: { a: { symbol: card } } },
      { properties: { [card]: 1 } },
      { properties: { a: { long: card } } },
      { properties: { a: { double: Number(card) } } },
      { properties: { a: { binary: btoa(card) } } },
      { body: { map: { ssn: 'x' } } },
      { body: { map: [[{ long: card }, 1]] } },
      { body: { list: [{ array: { of: 'long', items: [card] } }] } },
      { body: { value: { described: { descriptor: 'd', value: { ssn: 'x' } } } } },
    ];
    for (const place of places) {
      const file = toMessageFile(masked(place));
      assert.equal(file.incomplete, 'masked', JSON.stringify(place));
      assert.doesNotMatch(JSON.stringify(file), new RegExp(`${card}|${btoa(card)}|"x"`));
    }
  });

  it('masks bytes that are text, and withholds those that are not', () => {
    const shown = (bytes, contentType) =>
      reader.read(masked({ contentType, body: { base64: bytes.toString('base64') } })).text;
    assert.equal(shown(Buffer.from(`né ${card}`)), 'né ••••');
    for (const encoding of ['latin1', 'utf-16le']) {
      assert.equal(shown(Buffer.from(`né ${card}`, encoding), `text/plain; charset=${encoding}`), 'né ••••');
      assert.match(shown(Buffer.from(`né ${card}`, encoding)), /^•••• Bytes: hidden/);
    }
    for (const pack of [gzipSync, deflateSync]) assert.equal(shown(pack(`né ${card}`)), 'né ••••');
    assert.match(shown(gzipSync(card).subarray(0, -9)), /^•••• Bytes \(gzip\): hidden/);
    assert.match(shown(Buffer.from(card), 'application/x-java-serialized-object'), /Java object: hidden/);
    assert.match(shown(Buffer.from(card), 'text/plain; charset=utf-16le'), /hidden/);
    assert.match(shown(Buffer.concat([Buffer.alloc(70_000, 'a'), Buffer.from(card, 'utf16le')])), /hidden/);
  });

  describe('in a binary format', () => {
    const field = (number, text) =>
      Buffer.concat([Buffer.of(number * 8 + 2, text.length), Buffer.from(text, 'latin1')]);
    function shown(messages, parts, { rules = [{ property: 'ssn' }], type } = {}) {
      const schemas = readerFor({ 'a.proto': `syntax = "proto3"; ${messages}` }).schemas;
      const body = { kind: 'bytes', bytes: Buffer.concat(parts) };
      return createMasker(rules, new BodyReader(schemas, type && { type })).message({ ...emptyMessage(), body }).body
        .text;
    }
    const person = 'message Person { string name = 1; string ssn = 2; bytes photo = 3; }';

    it('hides named fields, bytes and what the type does not declare, and drops a value that a later one replaced', () => {
      const parts = [field(1, card), field(1, 'Ann'), field(2, '078'), field(3, '\0ssn'), field(9, '079')];
      assert.equal(shown(person, parts, { type: 'Person' }), '{"9":"••••","name":"Ann","ssn":"••••","photo":"••••"}');
    });

    it('hides every field of no known type where a rule names one, and otherwise only what patterns find', () => {
      const parts = [field(1, 'Ann Lee'), field(2, 'to a@b.co')];
      assert.equal(shown('', parts), '{"1":"••••","2":"••••"}');
      assert.equal(shown('', parts, { rules: [] }), '{"1":"Ann Lee","2":"to ••••"}');
    });

    it('hides what any type that fits would hide, or else the whole body', () => {
      const note = 'message Note { string title = 1; string text = 2; }';
      assert.equal(shown(note + person, [field(1, 'Ann'), field(2, '078')]), '{"title":"Ann","text":"••••"}');
      const numbers = 'message A { int32 n = 1; } message B { sint32 ssn = 1; int32 other = 2; }';
      assert.match(shown(numbers, [Buffer.of(8, 78)]), /^•••• Bytes: hidden/);
    });

    it('hides a body whose inferred type may give a named field another name, until its type is named', () => {
      const note = 'message Note { string title = 1; string text = 2; }';
      const parts = [field(1, 'Ann'), field(2, '078')];
      const hidden = '•••• Bytes: hidden, because masking needs its type named in the connection file';
      assert.equal(shown(note, parts), hidden);
      const preview = { body: { kind: 'text', text: hidden }, cut: false };
      assert.match(bodyStart({ preview }).text, /name its type under "bodies"/);
      assert.equal(shown(note, parts, { type: 'Note' }), '{"title":"Ann","text":"078"}');
      assert.equal(shown(note, parts, { rules: [] }), '{"title":"Ann","text":"078"}');
      const nested = 'message Visit { string name = 1; string day = 2; Id id = 3; } message Id { int32 ssn = 4; }';
      assert.equal(shown(nested, parts), '{"name":"Ann","day":"078"}');
      // Among so many types, one that fits a single field does so by chance.
      const others = [1, 2, 3].map((n) => `message Other${n} { int32 n = 7; }`).join('');
      assert.equal(shown(person + others, [field(1, '078')]), hidden);
    });

    it('applies a pattern that spans a name and its value', () => {
      const rules = [{ pattern: '(?<="name":")\\w+' }];
      assert.equal(shown(person, [field(1, 'Ann')], { rules }), '{"name":"••••","ssn":"","photo":""}');
    });
  });

  it('hides what XML spells with references, also where it is cut, malformed or XML within XML', () => {
    for (const [text, expected] of [
      ['<a><b>ann&#64;example.com</b></a>', '<a><b>••••</b></a>'],
      ['<a b="&#x34;111111111111111">1 &lt; 2', '<a b="••••">1 &lt; 2'],
      ['<a>&lt;ssn&gt;078&lt;/ssn&gt;</a>', '<a>&lt;ssn&gt;••••&lt;/ssn&gt;</a>'],
      ['<a>{&quot;ssn&quot;:78}</a>', '<a>{&quot;ssn&quot;:&quot;••••&quot;}</a>'],
      ['<a>ann&amp;#64;example.com<ssn>1&amp;2</ssn></a>', '<a>••••<ssn>••••</ssn></a>'],
    ])
      assert.equal(masked({ body: { text } }).body.text, expected);
    assert.equal(builtIn.text('<a>ann&#64;example.com</a><b>bob&#64;exa', true), '<a>••••</a><b>••••');
  });

  it('hides from a path what a pattern finds in the text as it was written', () => {
    const own = createMasker([{ pattern: '(?<=<pin>|"pin": )\\d+' }, { pattern: '<tan>\\d+' }], reader);
    const at = (text) => {
      const decoded = reader.read({ body: { kind: 'text', text } });
      return textsAt(decoded, parsePath('$.a.*'), (tree) => own.fields(decoded, tree));
    };
    assert.deepEqual(at('<a><pin>12</pin><n>3</n></a>'), ['••••', '3']);
    assert.deepEqual(at('{"a": {"pin": 12, "n": 3}}'), ['••••', '3']);
    assert.equal(at('<a><tan>12</tan></a>'), 'masked');
  });

  it('lets no bytes through that follow the end of a packed body', () => {
    const body = { kind: 'bytes', bytes: Buffer.concat([deflateSync('plain'), deflateSync(card)]) };
    assert.match(masker.message({ ...emptyMessage(), body }).body.text, /hidden/);
  });

  it('masks the cut preview and cut properties of a row', () => {
    const start = `card ${card.slice(0, 12)}`;
    const row = masker.row({
      ...emptyMessage(),
      properties: [{ name: 'a', value: { type: 'string', value: start }, cut: true }],
      preview: { body: { kind: 'bytes', bytes: Buffer.from(start) }, cut: true },
    });
    assert.doesNotMatch(row.properties[0].value.value + row.preview.body.text, /4111/);
  });

  it('takes any message and leaves the original as it was', () => {
    fc.assert(
      fc.property(any.message, (message) => {
        const before = toMessageFile(message);
        const result = masker.message(message);
        assert.ok(result === message || result.incomplete === 'masked');
        assert.deepEqual(toMessageFile(message), before);
      }),
      any.seeded(200),
    );
  });
});
