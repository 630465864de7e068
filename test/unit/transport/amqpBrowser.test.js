import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import fc from 'fast-check';
import rhea from 'rhea';
import { browse } from '../../../src/transport/amqp/browser.ts';
import { AmqpConnection } from '../../../src/transport/amqp/connection.ts';
import { FrameSplitter } from '../../../src/transport/amqp/frameSplitter.ts';
import { ConnectionPool } from '../../../src/transport/pool.ts';
import { certificate } from '../../support/certificates.js';
import { eventually } from '../../support/eventually.js';
import { scratchFolder } from '../../support/paths.js';

const frames = createRequire(import.meta.url)('rhea/lib/frames.js');
const signal = new AbortController().signal;
const protocolHeader = Buffer.from('AMQP\0\x01\0\0', 'latin1');

describe('the frame splitter', () => {
  const transfer = fc.record({
    channel: fc.integer({ min: 0, max: 2 }),
    payload: fc.uint8Array({ maxLength: 400 }),
    fields: fc.record(
      {
        handle: fc.nat(70_000),
        delivery_id: fc.nat(),
        delivery_tag: fc.uint8Array({ minLength: 1, maxLength: 32 }).map((tag) => Buffer.from(tag)),
        settled: fc.boolean(),
        more: fc.boolean(),
        aborted: fc.boolean(),
      },
      { requiredKeys: ['handle'] },
    ),
  });
  const encoded = fc
    .oneof(
      transfer.map(({ channel, fields, payload }) =>
        frames.amqp_frame(channel, frames.transfer(fields), Buffer.from(payload)),
      ),
      fc.constant(frames.amqp_frame(1, frames.detach({ handle: 0 }))),
      fc.constant(frames.amqp_frame(1)),
    )
    .map((frame) => frames.write_frame(frame));

  it("agrees with rhea's own reader, wherever the bytes are split", () => {
    const chunkSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 900 })), {
      minLength: 1,
    });
    const property = fc.property(fc.array(encoded), chunkSizes, (sent, sizes) => {
      const got = [];
      const sink = { transfer: (payload, more, aborted) => got.push([payload, more, aborted]) };
      const splitter = new FrameSplitter({
        sinkOf: (channel) => (channel > 0 ? sink : undefined),
        other: (frame) => got.push(frame),
      });
      const stream = Buffer.concat([protocolHeader, ...sent]);
      for (let at = 0, n = 0; at < stream.length; n++)
        splitter.push(stream.subarray(at, (at += sizes[n % sizes.length])));

      const expected = sent.map((bytes) => {
        const { channel, performative, payload = Buffer.alloc(0) } = frames.read_frame(bytes);
        const tapped = channel > 0 && performative?.constructor.descriptor.numeric === 0x14;
        return tapped ? [payload, Boolean(performative.more), Boolean(performative.aborted)] : bytes;
      });
      assert.deepEqual(got, [protocolHeader, ...expected]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it('refuses another protocol, and a frame too large to be true', () => {
    const push = (...chunks) =>
      new FrameSplitter({ sinkOf: () => undefined, other: () => undefined }).push(Buffer.concat(chunks));
    assert.throws(() => push(Buffer.from('HTTP/1.1 400')), /not an AMQP header/);
    assert.throws(() => push(protocolHeader, Buffer.alloc(8, 0x7f)), /announced a frame/);
  });
});

/** Faults that a real broker cannot be made to show on demand. */
describe('the AMQP browser', () => {
  const cleanUps = [];
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });

  async function serve(messages, { listen, mode = 'copy', refuse, falseEndAt, overlooks = 0 } = {}) {
    const container = rhea.create_container();
    const peer = { sent: 0, open: 0, mostCredit: 0 };
    container.on('connection_open', () => peer.open++).on('connection_close', () => peer.open--);
    container.on('disconnected', () => undefined).on('error', () => undefined);
    container.on('sender_open', ({ sender }) => {
      if (refuse) return sender.close(refuse);
      sender.local.attach.snd_settle_mode = 1;
      sender.set_source({ address: sender.source.address, distribution_mode: mode });
    });
    container.on('sender_flow', ({ sender }) => {
      peer.mostCredit = Math.max(peer.mostCredit, sender.credit);
      const end = Math.min(falseEndAt ?? Infinity, messages.length, peer.sent + sender.credit);
      const sending = peer.sent < end;
      while (peer.sent < end) sender.send(messages[peer.sent++], undefined, 0);
      if (sender._draining && !sending && overlooks-- > 0) return;
      if (sender._draining && !sending) falseEndAt = undefined;
      sender.set_drained(true);
    });
    const server = container.listen({ host: '127.0.0.1', port: 0, ...listen });
    await once(server, 'listening');
    cleanUps.push(() => server.close());
    const amqpUrl = `${listen ? 'amqps' : 'amqp'}://127.0.0.1:${server.address().port}`;
    return Object.assign(peer, { endpoint: { kind: 'artemis', amqpUrl, tls: {}, timeoutMs: 30_000 } });
  }

  async function read(endpoint, plan) {
    const connection = await AmqpConnection.open(endpoint, 'test-', signal);
    cleanUps.push(() => connection.close());
    const batches = [];
    for await (const batch of browse(connection, { address: 'q', limit: Infinity, ...plan }, signal))
      batches.push(batch);
    return batches.flat();
  }

  const bodies = (count, size = 10) =>
    Array.from({ length: count }, (_, n) => rhea.message.encode({ body: String(n).padEnd(size) }));

  it('asks again where a drain is overlooked', async () => {
    const { endpoint } = await serve(bodies(3), { overlooks: 1 });
    assert.deepEqual(await read({ ...endpoint, timeoutMs: 15_000 }, { expected: 4 }), bodies(3));
  });

  it('gives the bytes that were sent, in one frame or many, past the size of a session window', async () => {
    const messages = [...bodies(3000), ...bodies(2, 3_000_000), ...bodies(3000)];
    const { endpoint } = await serve(messages);
    assert.ok(Buffer.concat(await read(endpoint, { expected: messages.length })).equals(Buffer.concat(messages)));
  });

  it('asks again after an empty drain in the middle of a queue', async () => {
    const { endpoint } = await serve(bodies(20), { falseEndAt: 7 });
    assert.equal((await read(endpoint, { expected: 20 })).length, 20);
  });

  it('ends short where the queue does, and asks for no more than its limit', async () => {
    assert.equal((await read((await serve(bodies(5))).endpoint, { expected: 9 })).length, 5);
    const peer = await serve(bodies(50));
    assert.deepEqual([(await read(peer.endpoint, { expected: 50, limit: 11 })).length, peer.sent], [11, 11]);
  });

  it('gives little credit for large messages', async () => {
    const peer = await serve(bodies(6, 6_000_000));
    await read(peer.endpoint, { expected: 6, typicalBytes: 6_000_000 });
    assert.equal(peer.mostCredit, 2);
  });

  it('gives no credit to a peer that would move messages', async () => {
    const peer = await serve(bodies(1), { mode: 'move' });
    await assert.rejects(read(peer.endpoint, { expected: 1 }), { kind: 'unsafe' });
    assert.equal(peer.sent, 0);
  });

  it('says why a browse was refused, without repeating a selector', async () => {
    const refused = async (condition, description) =>
      read((await serve([], { refuse: { condition, description } })).endpoint, { expected: 1 });
    await assert.rejects(refused('amqp:unauthorized-access', 'no browse'), {
      kind: 'not-permitted',
      message: /no browse/,
    });
    await assert.rejects(
      refused('amqp:invalid-field', 'ssn = 1'),
      ({ kind, message }) => kind === 'invalid-input' && !message.includes('ssn'),
    );
  });

  it('trusts a private CA only when told to, and presents a client certificate', async () => {
    const folder = await scratchFolder('amqps');
    cleanUps.push(() => rm(folder, { recursive: true }));
    const issuer = certificate(folder, 'ca');
    const [server, client] = ['server', 'client'].map((name) => certificate(folder, name, { issuer }));
    const [ca, cert, key] = [issuer.file('pem'), server.file('pem'), server.file('key')].map((file) =>
      readFileSync(file),
    );
    const { endpoint } = await serve(bodies(1), { listen: { transport: 'tls', ca, cert, key, requestCert: true } });
    const through = (tls) => read({ ...endpoint, tls }, { expected: 1 });
    await assert.rejects(through({}), { kind: 'certificate-trust' });
    assert.equal(
      (await through({ ca: issuer.file('pem'), cert: client.file('pem'), key: client.file('key') })).length,
      1,
    );
    await assert.rejects(through({ ca: issuer.file('pem') }), { kind: 'certificate-client' });
  });

  it('reuses a connection, and closes it when idle', async () => {
    const peer = await serve([]);
    const pool = new ConnectionPool((ownSignal) => AmqpConnection.open(peer.endpoint, 'test-', ownSignal), 20);
    const first = await pool.take(signal);
    pool.giveBack(first);
    assert.equal(await pool.take(signal), first);
    assert.equal(peer.open, 1);
    pool.giveBack(first);
    await eventually(() => assert.equal(peer.open, 0));
  });
});
