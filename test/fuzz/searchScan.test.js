import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import protobuf from 'protobufjs';
import rhea from 'rhea';
import { dialects } from '../../src/brokers/dialects.ts';
import { searchFields } from '../../src/features/search/matching/criteria.ts';
import { Matcher } from '../../src/features/search/matching/matcher.ts';
import { SectionOffsets } from '../../src/features/search/thread/layout.ts';
import { pathPrefilter } from '../../src/features/search/thread/pathPrefilter.ts';
import { Searching } from '../../src/features/search/thread/searching.ts';
import { prefiltersFor } from '../../src/features/search/thread/prefilter.ts';
import { searchLimits } from '../../src/features/search/settings.ts';
import { decodeInSlices, decodeMessage, encodeMessage } from '../../src/transport/amqp/codec/index.ts';
import { FrameSplitter } from '../../src/transport/amqp/frameSplitter.ts';
import { draftFromArguments, queuesOf } from '../../src/features/search/ui/draft.ts';
import { message, seeded } from '../support/messageArbitraries.js';
import { matchesInFull, reader, searchedTexts } from '../support/searchedTexts.js';
import { readerFor } from '../support/schemaSamples.js';

const profile = { kind: 'artemis', access: [], masking: [] };
const fieldSets = fc.subarray([...searchFields], { minLength: 1 });

function scan(raws, criteria, fields = searchFields, bodies = reader) {
  const task = { profile, queue: 'q', address: '§', criteria, fields, previewBytes: 4096 };
  const work = new Searching(task, dialects.artemis, bodies);
  const step = { hits: [], flaws: {} };
  for (const raw of raws) work.visit(Buffer.from(raw), step);
  return step;
}

function transferFrame(payload, more) {
  const performative = Buffer.from([0, 0x53, 0x14, 0xc0, 7, 6, 0x43, 0x40, 0x40, 0x40, 0x41, more ? 0x41 : 0x42]);
  const header = Buffer.from([0, 0, 0, 0, 2, 0, 0, 0]);
  header.writeUInt32BE(8 + performative.length + payload.length);
  return Buffer.concat([header, performative, payload]);
}

const cutAt = (bytes, cuts) =>
  [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b)].map((from, at, all) =>
    bytes.subarray(from, all[at + 1]),
  );

/** The messages that come out of these chunks of a socket. */
function split(chunks) {
  const [messages, parts] = [[], []];
  const transfer = (payload, more) => (parts.push(payload), more || messages.push(Buffer.concat(parts.splice(0))));
  const splitter = new FrameSplitter({ sinkOf: () => ({ transfer }), other: () => undefined });
  splitter.push(Buffer.from('AMQP\0\x01\0\0'));
  for (const chunk of chunks) splitter.push(chunk);
  return messages;
}

describe('the fast scan', () => {
  it('never holds back a message that decoding would match', () => {
    fc.assert(
      fc.property(
        message,
        fieldSets,
        fc.nat(),
        fc.nat(),
        fc.integer({ min: 1, max: 9 }),
        (sent, fields, which, from, length) => {
          const raw = encodeMessage(sent);
          const decoded = decodeMessage(raw);
          const searchable = { ...decoded, address: decoded.address ?? '§', origin: null, brokerId: '' };
          const texts = searchedTexts(searchable, fields);
          fc.pre(texts.length > 0);
          const letters = [...texts[which % texts.length].text];
          const term = letters
            .slice(from % letters.length)
            .slice(0, length)
            .join('');
          for (const each of [term, term.toUpperCase()]) {
            const expected = matchesInFull({ term: each }, fields, searchable);
            assert.equal(scan([raw], { term: each }, fields).hits.length, Number(expected));
          }
        },
      ),
      seeded(250),
    );
  });

  it("agrees with rhea's decoder, wherever frames and chunks are split", () => {
    const word = fc.string({ unit: fc.constantFrom(...'aAbB1éÉжЖ🙂'), maxLength: 6 });
    const term = word.filter(Boolean);
    const bodies = {
      text: String,
      data: (text) => rhea.message.data_section(Buffer.from(text)),
      list: (text) => [[text]],
      map: (text) => ({ a: text }),
    };
    const sent = fc.record({
      id: word,
      value: fc.oneof(word, fc.integer()),
      body: word,
      as: fc.constantFrom(...Object.values(bodies)),
    });
    const cuts = fc.array(fc.nat(), { maxLength: 5 });
    fc.assert(
      fc.property(fc.array(sent, { maxLength: 5 }), term, cuts, cuts, (messages, term, frameCuts, chunkCuts) => {
        const raws = messages.map(({ id, value, body, as }, n) =>
          rhea.message.encode({
            subject: String(n),
            message_id: id,
            application_properties: { a: value },
            body: as(body),
          }),
        );
        const frames = raws.flatMap((raw) =>
          cutAt(raw, frameCuts).map((part, at) => transferFrame(part, at < frameCuts.length)),
        );
        const { hits } = scan(split(cutAt(Buffer.concat(frames), chunkCuts)), { term });
        const expected = raws.map(rhea.message.decode).filter(({ message_id, application_properties, body }) =>
          [message_id, application_properties.a, body?.content ?? body?.a ?? body].some((value) =>
            String(value ?? '')
              .toLowerCase()
              .includes(term.toLowerCase()),
          ),
        );
        assert.deepEqual(
          hits.map(({ row }) => row.subject),
          expected.map(({ subject }) => subject),
        );
      }),
      seeded(250),
    );
  });

  it('spares ordinary messages their decoding', () => {
    const layout = new SectionOffsets();
    const json = '{"order":"ORD-1"}';
    const bytes = (content) => rhea.message.data_section(Buffer.from(content));
    const passed = [json, bytes(json), bytes([8, 0, 0x96, 1])].map((body) => {
      const raw = rhea.message.encode({ message_id: 'm', application_properties: { n: 12 }, body });
      assert.ok(layout.read(raw));
      return ['ord-4471', '4471'].filter((term) =>
        prefiltersFor({ term }, searchFields, 'q', reader)[0].passes(raw, layout),
      );
    });
    // A binary format does not spell its numbers.
    assert.deepEqual(passed, [[], [], ['4471']]);
  });

  it('counts a body that nothing decodes as not searched for what its bytes would not spell', () => {
    const raw = (content) => rhea.message.encode({ body: rhea.message.data_section(Buffer.from(content)) });
    // 4471 as Protobuf's sint32 and as Avro's long, and then JSON in Windows-1252.
    const raws = [[8, 0xee, 0x45], [2, 0x41, 0xee, 0x45, 0], Buffer.from('{"a":"é"}', 'latin1'), 'text'].map(raw);
    const flaws = (criteria, bodies) => scan(raws, criteria, searchFields, bodies).flaws;
    for (const criteria of [
      { term: '4471' },
      { payload: '44.71' },
      { term: 'true' },
      { term: 'shipped' },
      { term: '447\\d', mode: 'regex' },
    ])
      assert.deepEqual(flaws(criteria), { 'no-type': 2 }, JSON.stringify(criteria));
    assert.deepEqual([flaws({ term: 'ord-4471' }), scan(raws, { term: '4471' }, ['properties']).flaws], [{}, {}]);

    const bodies = readerFor({
      'a.proto': 'syntax = "proto3"; enum E { PAID = 0; } message A { sint32 n = 1; E e = 2; }',
    });
    const typed = scan(raws, { term: '4471' }, searchFields, bodies);
    assert.deepEqual([typed.hits.length, typed.flaws], [1, { 'no-type': 1 }]);
    assert.deepEqual(flaws({ term: 'paid' }, bodies), { 'no-type': 1 });
  });

  it('spares a word the bodies of a sure type, and counts those of a doubtful one as not searched', () => {
    const others = [1, 2, 3].map((n) => `message Other${n} { double n = 9; }`).join(' ');
    const bodies = readerFor({ 'a.proto': `syntax = "proto3"; message Order { int32 n = 1; int32 m = 2; } ${others}` });
    const raw = (content, _type = 'plain') =>
      rhea.message.encode({ application_properties: { _type }, body: rhea.message.data_section(Buffer.from(content)) });
    const full = [8, 1, 16, 2];
    const cbor = Buffer.from('\xa2\x65order\x01\x68customer\x02', 'latin1');
    const sure = [raw(full), raw(full), raw(full, 'com.acme.Order'), raw(cbor), raw(full)];
    const doubtful = [raw([8, 1]), raw(full, 'com.acme.Refund'), raw(full, 'com.acme.OrderLine')];
    const [layout, [prefilter]] = [new SectionOffsets(), prefiltersFor({ term: 'shipped' }, ['payload'], 'q', bodies)];
    const passed = [...sure, ...doubtful].filter((each) => layout.read(each) && prefilter.passes(each, layout));
    assert.deepEqual(passed, doubtful);
    const { flaws } = scan([...sure, ...doubtful], { term: 'shipped' }, searchFields, bodies);
    assert.deepEqual(flaws, { 'doubtful-type': 3 });
    const inCore = (name) => prefilter.bytesMayHide(Buffer.from(full), Buffer.from(`${name}\0`, 'utf16le'), '');
    assert.deepEqual(['com.acme.Order', 'com.acme.OrderLine'].map(inCore), [false, true]);
  });

  it('finds text in a declared charset, in UTF-16 and in gzip that is cut short', () => {
    const bytes = (content, content_type) =>
      rhea.message.encode({ content_type, body: rhea.message.data_section(content) });
    const cases = [
      ['привет', bytes(Buffer.from([0xcf, 0xf0, 0xe8, 0xe2, 0xe5, 0xf2]), 'text/plain; charset=windows-1251')],
      ['привет', bytes(Buffer.from('Привет', 'utf16le'), 'text/plain; charset=utf-16le')],
      ['strasse', bytes(Buffer.from('die Straße', 'latin1'))],
      ['Order', bytes(Buffer.from('\ufeffan order', 'utf16le').swap16())],
      ['start', bytes(gzipSync('START of it all').subarray(0, -9))],
    ];
    for (const [term, raw] of cases) assert.equal(scan([raw], { term }).hits.length, 1, term);
  });

  it('reads a huge text in slices as it does at once, whichever character a slice ends in', async () => {
    for (const lead of ['', 'a', 'ab', 'abc']) {
      const text = lead + '🙂'.repeat(600_000);
      const { body } = await decodeInSlices(rhea.message.encode({ body: text }), new AbortController().signal);
      assert.ok(body.text === text);
    }
  });

  it('counts damaged messages, and neither hangs nor crashes on them', () => {
    const damage = fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 0x53, 0x75, 0xb0, 0xd0, 0xd1, 0xf0, 0x7f, 0xff)), {
      minLength: 1,
      maxLength: 4,
    });
    let undecodable = 0;
    fc.assert(
      fc.property(message, damage, fc.nat(8), fc.constantFrom('e', '47', 'ж'), (sent, changes, shorter, term) => {
        const raw = Buffer.from(encodeMessage(sent));
        for (const [at, byte] of changes) raw[at % raw.length] = byte;
        const { hits, flaws } = scan([raw.subarray(0, raw.length - shorter)], { term });
        assert.ok(hits.length + (flaws.undecodable ?? 0) <= 1);
        undecodable += flaws.undecodable ?? 0;
      }),
      seeded(400),
    );
    assert.ok(undecodable > 100);
    assert.deepEqual(scan([Buffer.concat([Buffer.from([0, 0x53, 0x77]), Buffer.alloc(1e6)])], { term: 'x' }).flaws, {
      undecodable: 1,
    });
  });

  it('gives frames or an error for damaged bytes on the socket, and never more bytes than came', () => {
    const frame = transferFrame(rhea.message.encode({ body: 'hello' }), false);
    fc.assert(
      fc.property(
        fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 }),
        fc.array(fc.nat(), { maxLength: 3 }),
        (changes, cuts) => {
          const bytes = Buffer.concat([frame, frame, frame]);
          for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
          let messages;
          try {
            messages = split(cutAt(bytes, cuts));
          } catch (error) {
            return assert.equal(error.kind, 'unexpected-reply', error.stack);
          }
          assert.ok(Buffer.concat(messages).length < bytes.length);
        },
      ),
      seeded(3000),
    );
  });

  it('holds back from a path only the JSON and Protobuf that decode and do not match', () => {
    const text = `syntax = "proto3"; enum E { X = 0; Y = 1; }
      message In { int32 a = 1; string b = 2; }
      message One { int64 a = 1; repeated In b = 2; E e = 3; map<string, In> m = 4; repeated uint32 l = 5;
        oneof o { bool p = 6; double q = 7; } }
      message Two { sint32 e = 1; bytes a = 2; }`;
    const typed = readerFor({ 'a.proto': text });
    const One = protobuf.parse(text).root.lookupType('One');
    const number = fc.integer({ min: -1, max: 3 });
    const inner = fc.record({ a: number, b: fc.constantFrom('', 'x', 'é', '"a":3') }, { requiredKeys: [] });
    const fields = { a: number, b: fc.array(inner, { maxLength: 2 }), e: fc.constantFrom('X', 'Y'), q: number };
    const value = fc.record(
      { ...fields, m: fc.record({ k: inner }), l: fc.array(fc.nat(3), { maxLength: 2 }) },
      { requiredKeys: [] },
    );
    const forms = [
      (each) => JSON.stringify(each),
      (each) => JSON.stringify(each, null, 1).replace('"a"', '"\\u0061"'),
      (each) => One.encode(One.fromObject(each)).finish(),
    ];
    const damage = fc.option(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('{}[],":0')))), {
      freq: 2,
    });
    const terms = [
      'a > 1',
      'a = 0',
      'b[*].a >= 2',
      'b[0].b = É',
      'e != X',
      'e < 0',
      'm.k.a = 1',
      'l[*] = 2',
      'q',
      '..a = 3',
      'l = 2',
      'm.k = 1',
      'a > 2026-03-01',
      'b',
    ];
    const checks = terms.map((term) => {
      const matcher = new Matcher({ term, mode: 'jsonPath' }, ['payload'], (message) => typed.read(message));
      return { term, matcher, passes: pathPrefilter(matcher.condition, typed) };
    });
    const heldBack = new Map(forms.map((form) => [form, 0]));
    const property = fc.property(value, fc.constantFrom(...forms), damage, (sent, form, change) => {
      const bytes = Buffer.from(form(sent));
      if (change) bytes[change[0] % bytes.length] = change[1];
      const message = { body: { kind: 'bytes', bytes }, properties: [] };
      for (const { term, matcher, passes } of checks) {
        if (passes({ bytes })) continue;
        heldBack.set(form, heldBack.get(form) + 1);
        assert.deepEqual([matcher.match(message), matcher.whyUnread(typed.read(message))], [false, null], term);
      }
    });
    fc.assert(property, seeded(1500));
    assert.ok([...heldBack.values()].every((count) => count > 20));
  });

  it('reports JSON that nests too deeply for a path', () => {
    const deep = rhea.message.encode({ body: `${'['.repeat(200_000)}"a"` });
    assert.deepEqual(scan([deep], { term: '$..a = 1', mode: 'jsonPath' }, ['payload']).flaws, { 'too-large': 1 });
  });
});

describe('what a search is given', () => {
  it('keeps any queue names apart in one box', () => {
    fc.assert(
      fc.property(
        fc.array(fc.string({ unit: fc.constantFrom(...'a ,"*'), minLength: 1 }), { minLength: 1 }),
        (queues) => {
          assert.deepEqual(queuesOf(draftFromArguments({ queues })), queues);
        },
      ),
      seeded(300),
    );
  });

  it('holds each setting within its range', () => {
    const set = { 'search.maxScanned': 10_000_001, 'search.maxResults': 'many', 'search.previewBytes': 4095 };
    assert.deepEqual(
      searchLimits((key) => set[key]),
      { maxScanned: 10_000_000, maxResults: 10_000, previewBytes: 4096, maxBufferMegabytes: 256 },
    );
  });
});
