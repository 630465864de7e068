import assert from 'node:assert/strict';
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { messageFileVersion, toMessageFile } from '../../../src/model/message/messageFile.ts';
import { messageFileKeys, parseMessageObject, parseMessageText } from '../../../src/model/message/readMessage.ts';
import { valueTypes } from '../../../src/model/message/readValue.ts';
import { RecordSplitter } from '../../../src/features/send/files/recordSplitter.ts';
import { typeText, valueText } from '../../../src/model/message/valueText.ts';
import { checkMessages, messageLine } from '../../../src/features/send/files/messageInput.ts';
import { decodeMessage, encodeMessage } from '../../../src/transport/amqp/codec/index.ts';
import * as any from '../../support/messageArbitraries.js';

const { signal } = new AbortController();
const typesOf = ({ properties }) => properties.map(({ value }) => `${typeText(value)} ${valueText(value)}`);
const byName = (fields) => fields.toSorted((a, b) => (a.name < b.name ? -1 : 1));
const sorted = (message) => ({
  ...message,
  properties: byName(message.properties),
  annotations: byName(message.annotations),
});

describe('a message file', () => {
  it('keeps every type and byte through export and send, as text and as an object', () => {
    fc.assert(
      fc.property(any.message, (message) => {
        const exported = decodeMessage(encodeMessage(message));
        // A file always says so, since one that does not is durable.
        const durable = message.durable ?? false;
        const line = Buffer.from(messageLine(exported)).toString();
        for (const parsed of [parseMessageText(line), parseMessageObject(toMessageFile(exported))]) {
          assert.deepEqual(sorted(decodeMessage(encodeMessage(parsed))), sorted({ ...message, durable }));
        }
      }),
      any.seeded(500),
    );
  });

  it('is durable unless it says otherwise', () => {
    const texts = ['{}', '{"version": 1}', '{"durable": false}'];
    assert.deepEqual(
      texts.map((text) => parseMessageText(text).durable),
      [true, true, false],
    );
  });

  it('types bare numbers by how they are written', () => {
    const message = parseMessageText(
      '{"properties": {"a": 7, "b": 2147483648, "c": 2.0, "d": 1e3, "e": 9223372036854775807, "f": {"float": 0.1}}}',
    );
    assert.deepEqual(typesOf(message), [
      'int 7',
      'long 2147483648',
      'double 2',
      'double 1000',
      'long 9223372036854775807',
      'float 0.1',
    ]);
  });

  it('sends a json body with every digit, escape and repeated key, and without its comments', () => {
    const { body } = parseMessageText(
      '{"body": {"json": {"id": 9007199254740993, /* c */ "p": [1.10, 1E+2,], "p": "\\u00e9 // ",}}}',
    );
    assert.deepEqual(body, { kind: 'text', text: '{"id":9007199254740993,"p":[1.10,1E+2],"p":"\\u00e9 // "}' });
  });

  it('refuses an argument that JavaScript has already rounded, or that JSON would change', () => {
    assert.throws(() => parseMessageObject({ properties: { n: 2 ** 60 } }), /"properties.n" is too large/);
    assert.throws(() => parseMessageObject({ properties: { n: NaN } }), /"n" has no form in JSON/);
    assert.throws(() => parseMessageObject({ body: { base64: Buffer.from('a') } }), /no form in JSON/);
    assert.deepEqual(typesOf(parseMessageObject({ properties: { a: { double: -0 }, b: { long: 2n ** 60n } } })), [
      'double -0',
      'long 1152921504606846976',
    ]);
  });

  for (const [text, problem] of [
    ['{"adress": "a"}', /"adress" is an unknown key. Did you mean "address"\?/],
    ['{"properties": {\n"n": {"lnog": 1}}}', /line 2: "properties.n.lnog" is not an AMQP type. Did you mean "long"\?/],
    ['{"properties": {"n": {"byte": 128}}}', /from -128 to 127/],
    ['{"properties": {"n": 9223372036854775808}}', /to 9223372036854775807/],
    ['{"properties": {"n": 1, "n": 2}}', /given twice/],
    ['{"version": 4, "novel": 1}', /"version" is 4, and this Queuescope reads message files up to version 3/],
    ['{"bodyEncoding": {"format": "avro"}}', /"bodyEncoding" needs the "type"/],
    ['{"bodyEncoding": {"type": "a.B", "charset": "koi8-r"}}', /either a "charset", or/],
    ['{"bodyEncoding": {"packing": "zip"}}', /Did you mean "gzip"/],
    ['{"protocol": "core"}', /"protocol" .*amqp.*jms/],
    ['{"origin": "orders"}', /"origin" must look like/],
    ['{"body": {"text": "a", "base64": ""}}', /exactly one of/],
    ['{"body": {"base64": "a!"}}', /not valid base64/],
    ['{"body": {"text": "\\ud800"}}', /half of a surrogate pair/],
    ['{"body": {"map": [[1]]}}', /\[key, value\] pair/],
    ['{"timestamp": "2026-03-01T10:00:00"}', /time zone/],
    ['{"delay": -1}', /from 0 up/],
    ['{"a": 1\n"b": 2}', /line 2: this is not valid JSON: a comma is missing/],
    [`{"body": {"json": ${'['.repeat(100_000)}`, /deeper than the limit of 400/],
  ]) {
    it(`explains ${text.slice(0, 50).replace('\n', ' ')}`, () => assert.throws(() => parseMessageText(text), problem));
  }

  it('has a schema with the keys and types that the parser takes', async () => {
    const schema = JSON.parse(await readFile(new URL('../../../media/schemas/message.schema.json', import.meta.url)));
    assert.deepEqual(Object.keys(schema.properties).sort(), messageFileKeys.toSorted());
    assert.deepEqual(Object.keys(schema.definitions.value.properties).sort(), valueTypes.toSorted());
    assert.equal(schema.properties.version.enum.at(-1), messageFileVersion);
  });

  it('is split into the same messages wherever its chunks end', () => {
    const text = '/* { **/ [{"a": "}\\"\\\\"}, // }\r\n{"b": [{}]\r\n},]';
    for (let at = 0; at <= text.length; at++) {
      const splitter = new RecordSplitter('f', true);
      const records = [...splitter.push(text.slice(0, at)), ...splitter.push(text.slice(at)), ...splitter.end()];
      assert.deepEqual(
        records.map(({ text, place }) => [place.line, text]),
        [
          [1, '{"a": "}\\"\\\\"}'],
          [2, '{"b": [{}]\r\n}'],
        ],
      );
    }
  });
});

describe('reading message files', () => {
  let scratch, workspace;
  before(async () => {
    scratch = await mkdtemp(path.join(tmpdir(), 'queuescope-files-'));
    workspace = path.join(scratch, 'work space');
    await mkdir(path.join(workspace, 'samples'), { recursive: true });
  });
  after(() => rm(scratch, { recursive: true }));

  const check = async (content, options, file = 'a.messages.jsonl') => {
    await writeFile(path.join(workspace, file), content);
    return checkMessages({ file }, { folders: [workspace], ...options }, signal);
  };
  const all = async (checked) => {
    const messages = [];
    for await (const message of (await checked).messages(signal)) messages.push(message);
    return messages;
  };
  const lines = ['{"address": "a", "body": {"text": "Привет 🙂"}}', '{"address": "b", "body": {"text": "2"}}'];

  for (const [form, content] of Object.entries({
    'a BOM and CRLF': `\ufeff${lines.join('\r\n')}\r\n`,
    'blank lines': `\n${lines.join('\n \n')}\n\n`,
    'UTF-16 LE': Buffer.from(`\ufeff${lines.join('\n')}`, 'utf16le'),
    'UTF-16 BE': Buffer.from(`\ufeff${lines.join('\n')}`, 'utf16le').swap16(),
    'an array on one line': `[${lines}]`,
    'an indented array': JSON.stringify(
      lines.map((line) => JSON.parse(line)),
      null,
      2,
    ),
  })) {
    it(`takes ${form}`, async () => {
      const checked = await check(content);
      assert.deepEqual([checked.count, ...checked.addresses], [2, ['a', 1], ['b', 1]]);
      assert.deepEqual(
        (await all(checked)).map(({ body }) => body.text),
        ['Привет 🙂', '2'],
      );
    });
  }

  it('names a bad line by its number before it gives any message', async () => {
    for (const bad of [
      '{"body": {"text": "a"}',
      '{"body": {"text": "a',
      'oops',
      '{"priority": "high"}',
      '{"incomplete": "cut"}',
      '{"subject": "caf\xe9"}',
    ]) {
      await assert.rejects(
        check(Buffer.from(`${lines[1]}\r\n\r\n${bad}\r\n${lines[1]}`, 'latin1')),
        /a\.messages\.jsonl, line 3: /,
      );
    }
    await assert.rejects(check(`[${lines}`), /ends before the \]/);
    await assert.rejects(check('\n'), /holds no message/);
    await assert.rejects(check(Buffer.from(lines[1], 'utf16le')), /line 1: .*UTF-16 without a byte order mark/);
    const long = Buffer.from(`{"subject": "${'€'.repeat(100)}"}\n`.repeat(2000));
    await assert.rejects(check(Buffer.concat([long, Buffer.of(0xe9)])), /line 2001: this is not valid UTF-8/);
  });

  it('refuses a line past the limit without holding more of it', () => {
    const splitter = new RecordSplitter('f', true);
    const megabyte = 'x'.repeat(2 ** 20);
    assert.throws(() => {
      for (let sent = 0; sent <= 64; sent++) Array.from(splitter.push(sent ? megabyte : '\n{"a": "'));
    }, /line 2: the message is longer than the limit/);
  });

  it('expands placeholders in a template alone, counting on through repeats', async () => {
    const rest = '"messageId": "${uuid}", "timestamp": "${now}", "properties": {"i": {"int": "${index}"}}}';
    const messages = await all(check(`{"template": true, ${rest}`, { repeat: 3, address: 'q' }));
    assert.deepEqual(messages.flatMap(typesOf), ['int 0', 'int 1', 'int 2']);
    assert.equal(new Set(messages.map(({ messageId }) => messageId.value)).size, 3);
    assert.ok(messages.every(({ address, timestamp }) => address === 'q' && timestamp > 1e12));
    assert.equal(parseMessageText('{"subject": "${uuid}"}').subject, '${uuid}');
  });

  it('reads a file body from beside the message or from the workspace folder', async () => {
    await writeFile(path.join(workspace, 'samples/body.bin'), Buffer.of(0, 255));
    for (const file of ['body.bin', 'samples/body.bin']) {
      const [{ body }] = await all(check(`// one\n{ "body":\n{"file": "${file}"}, }`, {}, 'samples/a.message.json'));
      assert.deepEqual([...body.bytes], [0, 255]);
    }
  });

  it('reads nothing outside the workspace, by any path or link', async () => {
    const secret = path.join(scratch, 'work space-secret');
    await writeFile(secret, lines[0]);
    await symlink(secret, path.join(workspace, 'link'));
    await symlink(scratch, path.join(workspace, 'up'), 'junction');
    const options = { folders: [workspace] };
    for (const file of [secret, '../work space-secret', 'link', 'up/work space-secret', '../missing']) {
      await assert.rejects(checkMessages({ message: { body: { file } } }, options, signal), /outside the workspace/);
      await assert.rejects(checkMessages({ file }, options, signal), /outside the workspace/);
    }
    await assert.rejects(checkMessages({ file: 'missing' }, options, signal), /does not exist/);
    await assert.rejects(checkMessages({ file: 'samples' }, options, signal), /not a regular file/);
    assert.equal((await checkMessages({ file: secret, picked: true }, options, signal)).count, 1);
  });

  it('gives nothing that was not checked', async () => {
    const checked = await check(lines[0]);
    await writeFile(path.join(workspace, 'a.messages.jsonl'), lines[1]);
    await assert.rejects(all(checked), /changed after it was checked/);
  });
});
