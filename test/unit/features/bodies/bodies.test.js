import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { charsetOf, decodeText } from '../../../../src/model/body/charset.ts';
import { formatJson } from '../../../../src/model/body/formatJson.ts';
import { formatXml } from '../../../../src/model/body/text/formatXml.ts';
import { hexDump } from '../../../../src/model/body/hexDump.ts';
import { BodyReader } from '../../../../src/model/body/reader.ts';
import { bodyLabel, bodySnippet } from '../../../../src/model/body/snippet.ts';
import { toCsv } from '../../../../src/base/csv.ts';
import { parseMessageText } from '../../../../src/model/message/readMessage.ts';
import { comparisonText } from '../../../../src/features/bodies/comparison.ts';
import { bodyBytes, maxHexBytes, renderBody } from '../../../../src/features/bodies/rendering.ts';
import { seeded } from '../../../support/messageArbitraries.js';

const bytes = (content, encoding) => ({ kind: 'bytes', bytes: Buffer.from(content, encoding) });
const read = (message, choice) => new BodyReader().read(message, choice);
const render = (body, { view, ...choice } = {}) => renderBody(read({ body }, choice), view);

describe('formatting a body', () => {
  it('changes no digit, escape or key of JSON', () => {
    assert.equal(
      formatJson('{"id":9007199254740993,"p":1.10,"p":["\\u00e9, ",{}]}'),
      '{\n  "id": 9007199254740993,\n  "p": 1.10,\n  "p": [\n    "\\u00e9, ",\n    {}\n  ]\n}',
    );
  });

  it('lays out any JSON as JSON.stringify does, and any start of it when it is cut', () => {
    fc.assert(
      fc.property(fc.jsonValue(), fc.nat(), (value, at) => {
        const text = JSON.stringify(value);
        assert.equal(formatJson(text), JSON.stringify(value, null, 2));
        const start = text.slice(0, at % text.length);
        assert.equal(formatJson(start, { cut: true }).replace(/\s/g, ''), start.replace(/\s/g, ''));
      }),
      seeded(300),
    );
  });

  it('leaves alone what is not JSON or XML', () => {
    for (const text of ['{"a":1 2}', '[INFO] x', '{"a":1', '[1}', '{"a":1}{"a":2}', '['.repeat(5000)])
      assert.equal(formatJson(text), null);
    for (const text of ['<a><b></a>', '<a', '<a/> tail', '<a b="c>']) assert.equal(formatXml(text), null);
  });

  it('indents XML without touching text, CDATA, attributes or entities', () => {
    const kept = [
      '<p>one <b>two</b> <i>&amp;</i></p>',
      '<s> </s>',
      '<c><![CDATA[<x> ]]></c>',
      '<e a="1 > 0"/>',
      '<k xml:space="preserve"> <z/></k>',
    ];
    assert.equal(
      formatXml(`<?xml version="1.0"?><r>${kept.join('')}</r>`),
      ['<?xml version="1.0"?>', '<r>', ...kept.map((line) => `  ${line}`), '</r>'].join('\n'),
    );
  });

  it('tells the language from the text before the content type', () => {
    const cases = [
      ['\ufeff {"a', 'text/xml', 'json'],
      ['<order id', null, 'xml'],
      ['[2026-03-01] started', null, 'txt'],
      ['a: 1', 'application/x-yaml', 'yaml'],
      ['12', 'Application/Problem+JSON ; charset=utf-8', 'json'],
      ['<html><p></html>', null, 'html'],
    ];
    for (const [text, contentType, extension] of cases)
      assert.equal(read({ body: { kind: 'text', text }, contentType }).textFormat.extension, extension);
  });

  it('dumps bytes with offsets and their ASCII', () => {
    assert.equal(
      hexDump(Buffer.from('0123456789abcdef\0\xff', 'latin1')),
      `00000000  30 31 32 33 34 35 36 37  38 39 61 62 63 64 65 66   0123456789abcdef\n${'00000010  00 ff'.padEnd(61)}..`,
    );
  });
});

describe('showing a body', () => {
  it('reads bytes in the charset that the message declares, or as UTF-8', () => {
    for (const [text, encoding, contentType] of [
      ['\ufeffПривет 🙂', 'utf8', 'text/plain; charset=iso-8859-1'],
      ['Grüße aus Köln', 'utf8'],
      ['café', 'latin1', 'text/plain; charset=ISO-8859-1'],
      ['<?xml version="1.0" encoding="ISO-8859-1"?><a>Köln</a>', 'latin1'],
      ['\ufeffПривет', 'utf16le'],
      ['hello', 'utf16le', 'text/plain; charset="utf-16le"'],
    ]) {
      const sent = Buffer.from(text, encoding);
      assert.equal(decodeText(sent, charsetOf(sent, contentType)), text.replace('\ufeff', ''));
    }
    assert.equal(charsetOf(Buffer.of(0xcf, 0xf0, 0xe8), 'text/plain; charset=cp1251'), 'windows-1251');
    assert.equal(decodeText(Buffer.of(0x80), 'windows-1252'), '€');
    assert.equal(charsetOf(Buffer.of(0, 1, 2, 3, 200)), null);
  });

  it('shows bytes of an undeclared charset in hex', () => {
    for (const body of [bytes('café', 'latin1'), bytes('Grüße aus Köln', 'latin1'), bytes('hello', 'utf16le')]) {
      assert.equal(render(body).view, 'hex');
    }
    assert.equal(charsetOf(Buffer.from(`${'a'.repeat(65_535)}é`)), 'utf-8');
  });

  it('takes a chosen charset', () => {
    assert.equal(render(bytes([0xcf, 0xf0, 0xe8]), { charset: 'windows-1251' }).text, 'При');
  });

  it('unpacks gzip, and still saves and dumps the packed bytes', () => {
    const body = bytes(gzipSync('{"a":1.0}'));
    assert.equal(render(body).text, '{\n  "a": 1.0\n}');
    assert.match(render(body, { view: 'hex' }).text, /^00000000 {2}1f 8b/);
    assert.equal(bodyBytes(body), body.bytes);
  });

  it('stops gzip at its limit, and says when it is broken', () => {
    assert.match(
      read({ body: bytes(gzipSync(Buffer.alloc(33 * 2 ** 20), { level: 1 })) }).problem.message,
      /more than the limit of 32.0 MiB/,
    );
    assert.match(read({ body: bytes(gzipSync('hello').subarray(0, 14)) }).problem.message, /does not unpack/);
  });

  it('says where a dump stops short', () => {
    assert.match(render(bytes(Buffer.alloc(maxHexBytes + 1, 1))).text.slice(-200), /Only the first 4.0 MiB/);
  });

  it('keeps a damaged Java object as bytes, and tells empty from absent', () => {
    assert.deepEqual(render({ kind: 'object', bytes: Buffer.from('text') }, { view: 'formatted' }).views, ['hex']);
    assert.deepEqual([{ kind: 'text', text: '' }, bytes(''), { kind: 'none' }].map(bodyLabel), [
      'Text (empty)',
      'Bytes (empty)',
      'No body',
    ]);
  });

  it('shows the types in a map', () => {
    const { body } = parseMessageText('{"body": {"map": {"n": 7, "big": 9223372036854775807}}}');
    assert.equal(render(body).text, '{\n  "n": 7,\n  "big": { "long": "9223372036854775807" }\n}');
    assert.equal(bodySnippet(body, 80), '{"n": 7, "big": 9223372036854775807}');
  });

  it('marks a cut preview, and never splits a character', () => {
    assert.equal(bodySnippet({ kind: 'text', text: 'a🙂🙂' }, 3), 'a…');
    assert.equal(bodySnippet({ kind: 'text', text: 'one\n  two three' }, 8), 'one two…');
  });

  it('compares by type and by bytes, whatever the order of properties', () => {
    const [a, b, c, d] = [
      ['"x": 2, "y": 1', '[1]'],
      ['"y": 1, "x": 2', '[1]'],
      ['"x": 2.0, "y": 1', '[1]'],
      ['"x": 2, "y": 1', '[ 1]'],
    ]
      .map(([properties, text]) => parseMessageText(`{"properties": {${properties}}, "body": {"text": "${text}"}}`))
      .map((message) => comparisonText(message, read(message)));
    assert.equal(a, b);
    assert.equal(c, a.replace('x (int)', 'x (double)'));
    assert.notEqual(a, d);
  });
});

describe('CSV', () => {
  it('has a BOM, CRLF and quotes, with numbers as numbers', () => {
    assert.equal(
      toCsv(
        ['a', 'b'],
        [
          ['é, "x"\ny', -5],
          [null, '9007199254740993'],
        ],
      ),
      '\ufeffa,b\r\n"é, ""x""\ny",-5\r\n,\'9007199254740993\r\n',
    );
  });

  it('starts no cell with a formula, also where a semicolon separates cells', () => {
    for (const text of [
      '=1+1',
      '+1',
      '-1+1',
      '@SUM(A1)',
      ' =1',
      '\t=1',
      '\r=1',
      '＝1',
      'a;=1',
      'a\n=1',
      'a;-1+cmd|x',
    ]) {
      const cells = toCsv([text], [[text]])
        .slice(1)
        .split(/[;\t\r\n]/);
      assert.deepEqual(
        cells.filter((cell) => /^[" ]*[=+\-@＝]/.test(cell)),
        [],
        text,
      );
    }
  });
});
