/** The limits that concern one message, selector or file. Figures are written out, so that a change to one shows. */
import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatJson } from '../../../src/model/body/formatJson.ts';
import { formatXml } from '../../../src/model/body/text/formatXml.ts';
import { expand } from '../../../src/model/forecast/settingValues.ts';
import { createMasker } from '../../../src/model/masking/masker.ts';
import { mask } from '../../../src/model/masking/structure.ts';
import { differences } from '../../../src/features/send/differences.ts';
import { JsonSource } from '../../../src/model/message/jsonSource.ts';
import { emptyMessage } from '../../../src/model/message/message.ts';
import { parseMessageText } from '../../../src/model/message/readMessage.ts';
import { RecordSplitter } from '../../../src/features/send/files/recordSplitter.ts';
import { Excerpts } from '../../../src/features/search/matching/excerpt.ts';
import { Matcher } from '../../../src/features/search/matching/matcher.ts';
import { leaves } from '../../../src/features/search/matching/texts.ts';
import { requireSelector } from '../../../src/model/selector/check.ts';
import { framesIn } from '../../../src/model/failure/stackTrace.ts';
import { BodyReader } from '../../../src/model/body/reader.ts';
import { renderBody } from '../../../src/features/bodies/rendering.ts';
import { checkMessages } from '../../../src/features/send/files/messageInput.ts';
import { browse } from '../../../src/transport/amqp/browser.ts';
import { decodeMessage, encodeMessage } from '../../../src/transport/amqp/codec/index.ts';
import { FrameSplitter } from '../../../src/transport/amqp/frameSplitter.ts';

const mebibyte = 2 ** 20;
const { signal } = new AbortController();
const withText = (text) => ({ ...emptyMessage(), body: { kind: 'text', text } });
const word = (number) => number.toString(16).padStart(8, '0');

describe('the limits of a selector', () => {
  it('take 65,536 bytes and no more', () => {
    const sized = (bytes) => `a = 'é${'x'.repeat(bytes - 8)}'`;
    requireSelector(sized(65_536));
    assert.throws(() => requireSelector(sized(65_537)), { kind: 'limit', message: /longer than 64 kB/ });
  });
});

describe('the limits of a message from a broker', () => {
  it('take 2,000,000 values and no more', () => {
    const values = (count) => Buffer.from(`005377f000000005${word(count)}40`, 'hex');
    assert.equal(decodeMessage(values(2_000_000)).body.value.value.length, 2_000_000);
    assert.throws(() => decodeMessage(values(2_000_001)), { kind: 'limit', message: /2,000,000 values/ });
  });

  it('take values 100 deep and no deeper, on the wire and in a file alike', () => {
    const list = (depth) => (depth === 0 ? { type: 'null' } : { type: 'list', value: [list(depth - 1)] });
    const onWire = (depth) => encodeMessage({ ...emptyMessage(), body: { kind: 'list', items: list(depth).value } });
    const inFile = (depth) => `{"body": ${'{"list": ['.repeat(depth)}null${']}'.repeat(depth)}}`;
    assert.deepEqual(decodeMessage(onWire(100)).body, parseMessageText(inFile(100)).body);
    assert.throws(() => decodeMessage(onWire(101)), { kind: 'limit', message: /100 deep/ });
    assert.throws(() => parseMessageText(inFile(101)), { kind: 'limit', message: /limit of 100/ });
  });

  it('take a frame of 1 MiB and no more', () => {
    const announce = (size) =>
      new FrameSplitter({ sinkOf: () => undefined, other: () => undefined }).push(
        Buffer.from(`414d515000010000${word(size)}02000000`, 'hex'),
      );
    announce(mebibyte);
    assert.throws(() => announce(mebibyte + 1), /announced a frame of 1048577 bytes/);
  });

  it('end a browse at the first byte past 512 MiB', async () => {
    const [frame, failures] = [Buffer.alloc(mebibyte), []];
    const receiver = Object.assign(new EventEmitter(), {
      session: new EventEmitter(),
      source: { address: 'q', distribution_mode: 'copy' },
    });
    let link;
    const connection = {
      tap: { openReceiver: (_options, sink) => ((link = sink), receiver) },
      onDidFail: () => ({ dispose: () => undefined }),
      destroy: (error) => (connection.failure ??= error),
      async until() {
        // One buffer stands for every frame, so that the test holds 1 MiB.
        for (const parts of [Array(512).fill(frame), [frame.subarray(0, 1)]]) {
          for (const part of parts) link.transfer(part, true, false);
          failures.push(connection.failure?.kind);
        }
      },
    };
    await assert.rejects(browse(connection, { address: 'q', expected: 1, limit: 1 }, signal).next(), /than 512/);
    assert.deepEqual(failures, [undefined, 'limit']);
  });
});

describe('the limits of a message file', () => {
  it('take brackets 400 deep and no deeper', () => {
    const nested = (depth) => `{"a":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
    for (const read of [
      (text) => new JsonSource(text, null),
      (text) => [...new RecordSplitter('f', true).push(text)],
    ]) {
      read(nested(400));
      assert.throws(() => read(nested(401)), { kind: 'limit', message: /limit of 400/ });
    }
  });

  it('take a line of 64 Mi characters and no more', () => {
    const splitter = new RecordSplitter('f', true);
    const filling = 'x'.repeat(mebibyte);
    for (const chunk of [`{"a":"${filling.slice(6)}`, ...Array(63).fill(filling)]) {
      assert.deepEqual([...splitter.push(chunk)], []);
    }
    assert.throws(() => [...splitter.push('x')], { kind: 'limit', message: /f, line 1: .*64 MiB/ });
  });

  it('take a body file of 256 MiB, and refuse one byte more before anything is sent', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'queuescope-'));
    const check = (size) => {
      writeFileSync(join(folder, 'body.bin'), '');
      truncateSync(join(folder, 'body.bin'), size);
      return checkMessages({ message: { body: { file: 'body.bin' } } }, { folders: [folder] }, signal);
    };
    try {
      assert.equal((await check(256 * mebibyte)).count, 1);
      await assert.rejects(check(256 * mebibyte + 1), { kind: 'limit', message: /body\.bin is over the limit of 256/ });
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
});

describe('the limits of showing a message', () => {
  it('lay out JSON and XML 200 deep, and leave deeper text as it was sent', () => {
    const json = (depth) => `${'['.repeat(depth)}1${']'.repeat(depth)}`;
    const xml = (depth) => `${'<a>'.repeat(depth)}1${'</a>'.repeat(depth)}`;
    assert.equal(formatJson(json(200)).replace(/\s/g, ''), json(200));
    assert.equal(formatXml(xml(200)).replace(/\s/g, ''), xml(200));
    assert.deepEqual([formatJson(json(201)), formatXml(xml(201))], [null, null]);
  });

  it('show 40,000,000 characters of a body, and say so where it has more', () => {
    const render = (text) => renderBody(new BodyReader().read(withText(text)));
    const text = 'x'.repeat(40_000_001);
    assert.equal(render(text.slice(1)).text.length, 40_000_000);
    assert.match(render(text).text.slice(-200), /Only the first 40,000,000 characters/);
  });

  it('link the first 500 frames of a stack trace', () => {
    const trace = Array.from({ length: 501 }, (_, n) => `at a.B.c(B.java:${n + 1})`).join('\n');
    assert.deepEqual([framesIn(trace).length, framesIn(trace).at(-1).line], [500, 500]);
  });

  it('name 20 changes of an edit, and count the rest', () => {
    const changes = (count) => {
      const properties = Array.from({ length: count }, (_, n) => ({ name: `p${n}`, value: { type: 'null' } }));
      return differences(emptyMessage(), { ...emptyMessage(), properties });
    };
    assert.match(changes(20).at(-1), /p19/);
    assert.deepEqual(changes(21).slice(20), ['and 1 more']);
  });

  it('read JSON inside 8 layers of strings for masking, and hide what is deeper', () => {
    const wrap = (text, layers) => (layers === 0 ? text : JSON.stringify({ inner: wrap(text, layers - 1) }));
    const masked = (layers) => createMasker([]).text(wrap('{"note":"harmless"}', layers));
    assert.match(masked(8), /harmless/);
    assert.ok(masked(9).includes(mask) && !masked(9).includes('harmless'));
  });
});

describe('the limits of a search within one message', () => {
  it('read a binary value of 256 bytes as hexadecimal too, and a longer one as text alone', () => {
    const readings = (size) => [...leaves({ type: 'binary', value: new Uint8Array(size) })].length;
    assert.deepEqual([readings(256), readings(257)], [2, 1]);
  });

  it("show no excerpt under the user's own masking rules for a match that ends past 4 MiB less 16 KiB", () => {
    const reader = new BodyReader();
    const matcher = new Matcher({ term: 'pin' }, ['payload'], (message) => reader.read(message));
    const excerpt = (end, rules) => {
      const message = withText(`${' '.repeat(end - 3)}pin`);
      return new Excerpts(rules, reader).around(matcher.match(message), message, () => reader.read(message)).text;
    };
    const [edge, rules] = [4 * mebibyte - 16 * 1024, [{ pattern: 'secret' }]];
    assert.deepEqual([excerpt(edge, rules), excerpt(edge + 1, rules), excerpt(edge + 1, [])], ['…pin', mask, '…pin']);
  });
});

describe('the limits of a placeholder in activemq.xml', () => {
  it('follow 10 placeholders in a row and no more', () => {
    const lookup = (name) => (name === '1' ? 'end' : `\${${name - 1}}`);
    assert.deepEqual(expand('${10}', lookup), { value: 'end' });
    assert.match(expand('${11}', lookup).why, /cannot be resolved/);
    assert.match(expand('${a}'.repeat(1000), () => 'x'.repeat(2 ** 20)).why, /cannot be resolved/);
  });

  it('fill in a value of less than 4,096 characters', () => {
    const filled = (length) => expand('${a}'.padEnd(length), () => '7');
    assert.deepEqual(filled(4095), { value: '7' });
    assert.match(filled(4096).why, /cannot be resolved/);
  });
});
