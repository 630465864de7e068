import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { constants, deflateRawSync } from 'node:zlib';
import fc from 'fast-check';
import { opened, rowOf } from '../../src/brokers/classic/messages/delivered.ts';
import { dialects } from '../../src/brokers/dialects.ts';
import { searchFields } from '../../src/features/search/matching/criteria.ts';
import { mayMatchJms } from '../../src/features/search/thread/jmsPrefilter.ts';
import { SectionOffsets } from '../../src/features/search/thread/layout.ts';
import { matchesInFull, reader, searchedTexts } from '../support/searchedTexts.js';
import { Searching } from '../../src/features/search/thread/searching.ts';
import { prefiltersFor } from '../../src/features/search/thread/prefilter.ts';
import { encodeMessage } from '../../src/transport/amqp/codec/index.ts';
import { mostInflatedBytes } from '../../src/transport/jms.ts';
import { browseOpenWire } from '../../src/transport/openwire/browser.ts';
import { OpenWireConnection } from '../../src/transport/openwire/connection.ts';
import { fromRecord, wrapAmqp } from '../../src/transport/openwire/message.ts';
import { encodeRecord, messageTypes, readRecord } from '../../src/transport/openwire/record.ts';
import { decodeFields, decodeItems } from '../../src/transport/openwire/values.ts';
import { message as amqpMessage, seeded } from '../support/messageArbitraries.js';
import * as any from '../support/openWireArbitraries.js';

const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const int = (value) => hex((value >>> 0).toString(16).padStart(8, '0'));
const isClear = (error) => assert.match(String(error.kind), /^(unexpected-reply|invalid-input|limit)$/, error.stack);
const [sample] = fc.sample(any.record, seeded(1));
const wrapped = fc
  .tuple(amqpMessage, any.key)
  .map(([message, key]) => ({ ...wrapAmqp(encodeMessage(message), 1), key }));
const record = fc.oneof({ arbitrary: any.record, weight: 3 }, wrapped);

const damage = fc.tuple(
  fc.array(fc.tuple(fc.nat(), fc.oneof(fc.constantFrom(0, 1, 11, 12, 13, 0x7f, 0x80, 0xff), fc.nat(255))), {
    maxLength: 4,
  }),
  fc.nat(3),
);
function damaged(bytes, [changes, shorter]) {
  if (!bytes?.length) return bytes;
  const copy = Buffer.from(bytes);
  for (const [at, byte] of changes) copy[at % copy.length] = byte;
  return copy.subarray(0, Math.max(0, copy.length - shorter));
}

describe('a damaged OpenWire message', () => {
  it('is read, or refused with a clear error', () => {
    let refused = 0;
    fc.assert(
      fc.property(record, damage, (record, damage) => {
        try {
          dialects.classic.decode(
            Buffer.concat([Buffer.of(record.type), damaged(encodeRecord(record).subarray(1), damage)]),
          );
        } catch (error) {
          isClear(error);
          refused++;
        }
      }),
      seeded(500),
    );
    assert.ok(refused > 150);
  });

  it('still has a row, and bytes to copy, where only its body or properties are malformed', () => {
    let unreadable = 0;
    fc.assert(
      fc.property(record, fc.constantFrom('content', 'properties'), damage, (whole, part, damage) => {
        const raw = encodeRecord({ ...whole, [part]: damaged(whole[part], damage) });
        const delivery = { raw, record: readRecord(raw) };
        const result = opened(delivery, rowOf(delivery, 256));
        assert.deepEqual([result.raw, result.row.brokerId], [raw, rowOf(delivery).brokerId]);
        assert.equal(result.notice !== null, result.message.incomplete === 'cut');
        if (result.notice) unreadable++;
      }),
      seeded(500),
    );
    assert.ok(unreadable > 100);
  });

  it('cannot make the reader allocate by a count, nor overflow its stack', () => {
    assert.throws(() => decodeFields(hex('7fffffff 0000 00')), /count runs past the end/);
    assert.throws(() => decodeItems(hex('0a 7fffffff')), /length runs past the end/);
    assert.throws(() => decodeItems(hex('0c00000001'.repeat(100_000) + '00')), /nested too deeply/);
    assert.throws(() => readRecord(hex('1c 00000000 00 01'.repeat(100_000))), /nested too deeply/);
  });

  describe('that is a zip bomb', () => {
    /** That many MiB of zeros, and no checksum. */
    function zeros(mebibytes) {
      const block = deflateRawSync(Buffer.alloc(2 ** 20), { finishFlush: constants.Z_FULL_FLUSH });
      return Buffer.concat([hex('789c'), ...Array(mebibytes).fill(block)]);
    }
    const packed = (kind, ...parts) => ({
      ...sample,
      type: messageTypes[kind],
      compressed: true,
      content: Buffer.concat(parts),
    });
    const bomb = zeros(4 * (mostInflatedBytes / 2 ** 20));

    it('is stopped at the limit, or at the size that it states', () => {
      assert.throws(() => fromRecord(packed('text', bomb)), { kind: 'limit', message: /unpacks to more than/ });
      assert.throws(() => fromRecord(packed('bytes', int(2 ** 30), bomb)), { kind: 'limit' });
      assert.throws(() => fromRecord(packed('bytes', int(100), bomb)), /more than the size that it states/);
    });

    it('is stopped at the limit on values', () => {
      const nulls = Buffer.alloc(20_000_000);
      for (const content of [nulls, Buffer.concat([hex('0c'), int(nulls.length), nulls])]) {
        const record = any.compressed({ ...sample, type: messageTypes.stream, content });
        assert.throws(() => fromRecord(record), { kind: 'limit', message: /more than 2,000,000 values/ });
      }
    });

    it('is not unpacked for its row', () => {
      const rows = [packed('bytes', int(2 ** 30), bomb), packed('map', bomb), packed('object', bomb)].map((record) =>
        rowOf({ record, raw: encodeRecord(record) }, 4),
      );
      assert.deepEqual(
        rows.map(({ bodyKind, preview }) => [bodyKind, preview?.body.bytes]),
        [
          ['bytes', new Uint8Array(4)],
          ['map', undefined],
          ['object', undefined],
        ],
      );
    });
  });
});

describe('an OpenWire port that misbehaves', () => {
  const signal = new AbortController().signal;
  const frame = (...parts) => Buffer.concat([int(Buffer.concat(parts).length), ...parts]);
  const greeting = frame(hex('01'), Buffer.from('ActiveMQ'), int(12), hex('00'));
  const yes = (command) => frame(hex('1e 00000000 00'), command.subarray(1, 5));
  let server, script;

  /** Says yes to every command, and then answers a browser with what `script.browse` gives for its id, and hangs up. */
  before(async () => {
    server = net.createServer((socket) => {
      const { hello = greeting, browse } = script;
      let rest = Buffer.alloc(0);
      socket.setNoDelay().on('error', () => undefined);
      socket[browse ? 'write' : 'end'](hello);
      socket.on('data', (bytes) => {
        for (rest = Buffer.concat([rest, bytes]); rest.length >= 4 && rest.length >= 4 + rest.readInt32BE(0);) {
          const command = rest.subarray(4, 4 + rest.readInt32BE(0));
          rest = rest.subarray(4 + command.length);
          if (socket.writableEnded) return;
          if (command[0] !== 1 && command[5]) socket.write(yes(command));
          if (command[0] === 5) socket.end(browse(command.subarray(6, 27 + command.readUInt16BE(9))));
        }
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
  });
  after(() => server.close());

  const dispatches = (consumer, raws) =>
    Buffer.concat(
      [...raws.map((raw) => [hex('01'), raw]), [hex('00')]].map((message) =>
        frame(hex('15 00000000 00'), consumer, hex('00'), ...message, int(0)),
      ),
    );
  async function read(given) {
    script = given;
    const endpoint = { brokerUrl: `tcp://127.0.0.1:${server.address().port}`, tls: {}, timeoutMs: 20_000 };
    const connection = await OpenWireConnection.open(endpoint, 'test-', signal);
    try {
      const raws = [];
      for await (const batch of browseOpenWire(connection, { destination: 'queue://q' }, signal))
        raws.push(...batch.map(({ raw }) => raw));
      return raws;
    } finally {
      await connection.close();
    }
  }
  const raws = fc.sample(any.record, seeded(3)).map(encodeRecord);

  it('is read past frames of an unknown type', async () => {
    assert.deepEqual(
      await read({ browse: (id) => Buffer.concat([frame(hex('63 0102')), dispatches(id, raws)]) }),
      raws,
    );
  });

  it('is dialled up to three times where it greets and hangs up, and once where it does not greet', async () => {
    let dials = 0;
    const count = () => dials++;
    const hangingUp = (times) => ({
      get browse() {
        return dials > times ? (id) => dispatches(id, raws) : undefined;
      },
    });
    const closed = { kind: 'unreachable', message: /closed the connection/ };
    server.prependListener('connection', count);
    try {
      assert.deepEqual([await read(hangingUp(2)), dials], [raws, 3]);
      dials = 0;
      await assert.rejects(read(hangingUp(3)), closed);
      assert.equal(dials, 3);
      dials = 0;
      await assert.rejects(read({ hello: '' }), closed);
      assert.equal(dials, 1);
    } finally {
      server.off('connection', count);
    }
  });

  it('is never taken to have ended a browse that it cut', async () => {
    await fc.assert(
      fc.asyncProperty(fc.nat(), async (at) => {
        const browse = (id) => dispatches(id, raws).subarray(0, at % dispatches(id, raws).length);
        await assert.rejects(read({ browse }), { kind: 'unreachable', message: /closed the connection/ });
      }),
      seeded(60),
    );
  });

  it('gives messages or a clear error for damaged frames', async () => {
    const kinds = new Set();
    await fc.assert(
      fc.asyncProperty(damage, async ([changes]) => {
        const outcome = await read({ browse: (id) => damaged(dispatches(id, raws), [changes, 0]) }).catch(
          (error) => error,
        );
        if (Array.isArray(outcome)) return assert.ok(outcome.length <= raws.length);
        assert.match(outcome.message, /did not answer in OpenWire|closed the connection|larger than|refused/);
        assert.doesNotMatch(outcome.message, /out of range|undefined/);
        kinds.add(outcome.kind);
      }),
      seeded(200),
    );
    assert.ok(kinds.has('unexpected-reply'));
  });

  it('is refused for a frame of no or of absurd length, and for a greeting that is not OpenWire 12', async () => {
    await assert.rejects(read({ browse: () => int(0) }), /a frame has no length/);
    await assert.rejects(read({ browse: () => int(2 ** 31 - 1) }), { kind: 'limit' });
    await assert.rejects(read({ hello: Buffer.from('HTTP/1.1 400 Bad Request\r\n') }), /did not answer in OpenWire/);
    await assert.rejects(read({ hello: frame(hex('01'), Buffer.from('ActiveMQ'), int(9)) }), /version before 12/);
  });
});

describe('the fast scan of OpenWire messages', () => {
  const profile = { kind: 'classic', access: [], masking: [] };
  const plainText = { type: messageTypes.text, compressed: false, content: hex('00000002 6869'), properties: null };

  it('never holds back a message that decoding would match', () => {
    const fieldSets = fc.subarray([...searchFields], { minLength: 1 });
    fc.assert(
      fc.property(record, fieldSets, fc.nat(), fc.nat(), fc.nat(8), (record, fields, which, from, length) => {
        const raw = encodeRecord(record);
        const decoded = dialects.classic.decode(raw);
        const { origin } = dialects.classic.identityOf(raw, decoded);
        const searchable = { ...decoded, address: decoded.address ?? '§', origin, brokerId: '' };
        const texts = searchedTexts(searchable, fields);
        fc.pre(texts.length > 0);
        const letters = [...texts[which % texts.length].text];
        const term = letters.splice(from % letters.length, length + 1).join('');
        for (const each of [term, term.toUpperCase()]) {
          const criteria = { term: each };
          const task = { profile, queue: 'q', address: '§', criteria, fields, previewBytes: 4096 };
          const step = { hits: [], flaws: {} };
          new Searching(task, dialects.classic, reader).visit(raw, step);
          assert.equal(step.hits.length, Number(matchesInFull(criteria, fields, searchable)));
        }
      }),
      seeded(400),
    );
  });

  it('finds the text of a binary id, which is stored in hex', () => {
    const raw = encodeRecord({
      ...sample,
      ...plainText,
      correlationId: `AMQP_BINARY:${Buffer.from('order').toString('hex').toUpperCase()}`,
    });
    assert.ok(mayMatchJms(raw, prefiltersFor({ term: 'order' }, ['correlationId'], 'q', reader), new SectionOffsets()));
  });

  it('spares an ordinary text its decoding', () => {
    const raw = encodeRecord({ ...sample, ...plainText });
    assert.equal(
      mayMatchJms(raw, prefiltersFor({ term: 'ord-4471' }, searchFields, 'q', reader), new SectionOffsets()),
      false,
    );
  });
});
