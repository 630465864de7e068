import assert from 'node:assert/strict';
import { deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { dialects } from '../../src/brokers/dialects.ts';
import { emptyMessage } from '../../src/model/message/message.ts';
import { maxValues } from '../../src/model/message/typedValue.ts';
import { searchFields } from '../../src/features/search/matching/criteria.ts';
import { mayMatchJms } from '../../src/features/search/thread/jmsPrefilter.ts';
import { matchesInFull, reader, searchedTexts } from '../support/searchedTexts.js';
import { Searching } from '../../src/features/search/thread/searching.ts';
import { prefiltersFor } from '../../src/features/search/thread/prefilter.ts';
import { browseCore } from '../../src/transport/core/browser.ts';
import { CoreConnection } from '../../src/transport/core/connection.ts';
import { compressedFlag, largeSize, toRecord } from '../../src/transport/core/message.ts';
import { coreTypes, encodeRecord } from '../../src/transport/core/record.ts';
import { longField, mostInflatedBytes } from '../../src/transport/jms.ts';
import { jmsMessage } from '../support/coreArbitraries.js';
import { startCorePeer } from '../support/corePeer.js';
import { seeded } from '../support/messageArbitraries.js';

const { decode, originOf } = dialects.artemis;
const { signal } = new AbortController();
const encode = (message) => encodeRecord(toRecord({ ...emptyMessage(), ...message }, 1));
const damage = fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 1, 4, 10, 0x7f, 0x80, 0xff)), {
  minLength: 1,
  maxLength: 4,
});

function scan(raw, criteria, fields = searchFields) {
  const profile = { kind: 'artemis', access: [], masking: [] };
  const step = { hits: [], flaws: {} };
  const task = { profile, queue: 'q', address: '§', criteria, fields, previewBytes: 4096 };
  new Searching(task, dialects.artemis, reader).visit(raw, step);
  return step;
}

function compressed(type, body, stated) {
  const flag = { name: compressedFlag, value: { type: 'boolean', value: true } };
  const properties = stated === undefined ? [flag] : [flag, longField(largeSize, stated)];
  return encodeRecord({ ...toRecord(emptyMessage()), type, body, properties });
}

describe('a damaged Core message', () => {
  it('is read or refused as malformed, and a search of it neither hangs nor crashes', () => {
    let refused = 0;
    const property = fc.property(jmsMessage, damage, fc.nat(20), (sent, changes, shorter) => {
      const whole = encode(sent);
      for (const [at, byte] of changes) whole[1 + (at % (whole.length - 1))] = byte;
      const raw = whole.subarray(0, whole.length - (shorter > 15 ? shorter : 0));
      const { hits, flaws } = scan(raw, { term: 'e' });
      assert.ok(hits.length + (flaws.undecodable ?? 0) <= 1);
      try {
        decode(raw);
      } catch (error) {
        refused++;
        assert.match(error.message, /^This is not well-formed Core: /, error.stack);
      }
    });
    fc.assert(property, seeded(800));
    assert.ok(refused > 200, String(refused));
  });

  it('is refused where its compressed body is cut, lies about its size, or unpacks past the limit', () => {
    const packed = deflateSync(Buffer.alloc(300_000));
    const bomb = deflateSync(Buffer.alloc(mostInflatedBytes + 1), { level: 1 });
    for (const [body, stated, kind, message] of [
      [packed.subarray(0, 100), 300_000, 'unexpected-reply', /does not unpack/],
      [packed, 1000, 'unexpected-reply', /more than the size that it states/],
      [packed, -1, 'unexpected-reply', /more than the size that it states/],
      [packed, 2 ** 40, 'limit', /unpacks to more than 256/],
      [bomb, undefined, 'limit', /unpacks to more than 256/],
    ]) {
      assert.throws(() => decode(compressed(coreTypes.bytes, body, stated)), { kind, message });
    }
  });

  it('is refused where a few bytes unpack to more values than memory could hold', () => {
    const raw = compressed(coreTypes.stream, deflateSync(Buffer.alloc(maxValues + 1)));
    assert.throws(() => decode(raw), { kind: 'limit', message: /more than 2,000,000 values/ });
    assert.deepEqual(scan(raw, { term: 'pin' }).flaws, { 'too-large': 1 });
  });
});

describe('damaged or cut bytes on a Core socket', () => {
  let peer;
  before(async () => (peer = await startCorePeer()));
  after(() => peer.close());

  /** The peer answers the first prompt with what `change` makes of three messages, and hangs up. */
  async function browse(change) {
    peer.onPrompt = (send, _, socket) => {
      const bytes = [send.text(1), send.large(2, 4), send.part('ab', true), send.part('cd', false), send.text(3)];
      socket.end(change(Buffer.concat(bytes)));
    };
    const connection = await CoreConnection.open(peer.endpoint, 'test-', signal);
    const raws = [];
    try {
      for await (const batch of browseCore(connection, { address: 'q', expected: 3, limit: 99 }, signal))
        raws.push(...batch);
    } catch (error) {
      return { raws, error };
    } finally {
      await connection.close();
    }
    assert.fail('It passed for the end of the queue.');
  }

  it('give whole messages up to a cut, and then an error that names the port', async () => {
    const property = fc.asyncProperty(fc.nat(), async (at) => {
      const { raws, error } = await browse((bytes) => bytes.subarray(0, at % bytes.length));
      const texts = raws.map((raw) => decode(raw).body).map(({ text, bytes }) => text ?? `${bytes}`);
      assert.deepEqual(texts, ['m1', 'abcd'].slice(0, raws.length));
      assert.match(error.message, /127\.0\.0\.1:\d+ closed the connection/);
    });
    await fc.assert(property, seeded(60));
  });

  it('give an error in plain words', async () => {
    const property = fc.asyncProperty(damage, async (changes) => {
      const { error } = await browse(
        (bytes) => (changes.forEach(([at, byte]) => (bytes[at % bytes.length] = byte)), bytes),
      );
      assert.match(error.message, /closed the connection|did not answer in Core: a |larger than 512/);
    });
    await fc.assert(property, seeded(300));
  });
});

describe('the prefilter for Core messages', () => {
  it('never holds back a message that decoding would match', () => {
    const fieldSets = fc.subarray([...searchFields], { minLength: 1, maxLength: 2 });
    const plain = jmsMessage.filter(({ body }) => body.kind === 'text' || body.kind === 'bytes');
    const spans = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.integer({ min: 1, max: 9 })), {
      minLength: 4,
      maxLength: 4,
    });
    const property = fc.property(plain, fieldSets, spans, (sent, fields, picks) => {
      const raw = encode(sent);
      const decoded = decode(raw);
      const searchable = { ...decoded, address: decoded.address ?? '§', origin: originOf(decoded), brokerId: '' };
      const texts = searchedTexts(searchable, fields);
      fc.pre(texts.length > 0);
      for (const [which, from, length] of picks) {
        const letters = [...texts[which % texts.length].text];
        const part = letters
          .slice(from % letters.length)
          .slice(0, length)
          .join('');
        for (const term of [part, part.toUpperCase()]) {
          const expected = matchesInFull({ term }, fields, searchable);
          assert.equal(scan(raw, { term }, fields).hits.length, Number(expected), JSON.stringify(term));
        }
      }
    });
    fc.assert(property, seeded(300));
  });

  it('passes text in a declared charset, in UTF-16, in gzip and in a compressed body', () => {
    const bytes = (content, contentType = null) => encode({ contentType, body: { kind: 'bytes', bytes: content } });
    const cases = [
      ['привет', bytes(Buffer.from([0xcf, 0xf0, 0xe8, 0xe2, 0xe5, 0xf2]), 'text/plain; charset=windows-1251')],
      ['привет', bytes(Buffer.from('Привет', 'utf16le'), 'text/plain; charset=utf-16le')],
      ['strasse', bytes(Buffer.from('die Straße', 'latin1'))],
      ['start', bytes(gzipSync('START of it all'))],
      ['start', compressed(coreTypes.bytes, deflateSync('START of it all'))],
    ];
    for (const [term, raw] of cases) assert.equal(scan(raw, { term }).hits.length, 1, term);
  });

  it('spares ordinary messages their decoding', () => {
    const properties = [longField('n', 12)];
    for (const body of [
      { kind: 'text', text: '{"order":"ORD-1"}' },
      { kind: 'bytes', bytes: Buffer.from([8, 0, 0x96, 1]) },
    ]) {
      const raw = encode({ messageId: { type: 'string', value: 'm' }, properties, body });
      const passes = (term) => mayMatchJms(raw, prefiltersFor({ term }, searchFields, 'q', reader));
      // A binary format does not spell its numbers.
      assert.deepEqual([passes('ord-4471'), passes('4471')], [false, body.kind === 'bytes']);
    }
  });
});
