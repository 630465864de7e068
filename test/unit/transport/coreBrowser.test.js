import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { browseCore } from '../../../src/transport/core/browser.ts';
import { CoreConnection, packets } from '../../../src/transport/core/connection.ts';
import { fromRecord } from '../../../src/transport/core/message.ts';
import { readRecord } from '../../../src/transport/core/record.ts';
import { framed, startCorePeer } from '../../support/corePeer.js';
import { eventually } from '../../support/eventually.js';

const { signal } = new AbortController();

describe('a Core browser', () => {
  let peer, got;
  beforeEach(async () => (peer = await startCorePeer()));
  afterEach(() => peer.close());

  /** Each of `answers` answers one prompt, before its marker. Later prompts get a marker alone. */
  const answering = (answers) => (peer.onPrompt = (send, count) => [...(answers(send)[count] ?? []), send.marker]);

  async function browse({ timeoutMs = 60_000, ...plan } = {}) {
    got = [];
    const connection = await CoreConnection.open(peer.endpoint, 'test-', signal);
    connection.endpoint = { ...peer.endpoint, timeoutMs };
    try {
      for await (const batch of browseCore(connection, { address: 'q', expected: 1, limit: 99, ...plan }, signal)) {
        got.push(...batch.map((raw) => fromRecord(readRecord(raw)).body).map(({ text, bytes }) => text ?? `${bytes}`));
      }
      return got;
    } finally {
      await connection.close();
    }
  }

  it('takes no marker for the end that follows a message or lies within a large body', async () => {
    answering((send) => [
      [send.text(1)],
      [send.large(2, 4), send.part('ab', true)],
      [],
      [send.part('cd', false)],
      [send.text(3)],
    ]);
    assert.deepEqual(await browse(), ['m1', 'abcd', 'm3']);
  });

  it('asks again before it ends with fewer than were counted', async () => {
    answering((send) => [[send.text(1)], [], [], [send.text(2)]]);
    assert.deepEqual(await browse({ expected: 3 }), ['m1', 'm2']);
  });

  it('drops repeats by id, and no message with another id', async () => {
    const ids = [1n, 33n, 31n, 2n ** 32n + 1n, 2n ** 31n, 2n ** 50n + 1n];
    answering((send) => [[...ids, ...ids].map((id) => send.text(id)), [send.large(1, 1), send.part('a', false)]]);
    assert.deepEqual(
      await browse(),
      ids.map((id) => `m${id}`),
    );
  });

  it('stops at its limit on a queue that never ends', async () => {
    peer.onPrompt = (send, count) => [send.text(2 * count + 1), send.text(2 * count + 2), send.marker];
    assert.deepEqual(await browse({ limit: 3 }), ['m1', 'm2', 'm3']);
  });

  it('keeps what it read, and waits for no marker, where the queue is deleted as it stops', async () => {
    peer.onPrompt = (send, count) => (count === 0 ? [send.text(1), send.marker] : [send.closed]);
    assert.deepEqual(await browse({ limit: 1 }), ['m1']);
    assert.ok(peer.heard.includes(packets.closeConsumer));
  });

  it('ignores what is meant for another consumer', async () => {
    answering(({ text, other }) => [[other.text(1), other.part('a', false), other.closed, other.marker, text(2)]]);
    assert.deepEqual(await browse(), ['m2']);
  });

  it('gives up on a large body that never goes on', async () => {
    answering((send) => [[send.large(1, 4), send.part('ab', true)]]);
    await assert.rejects(browse({ timeoutMs: 300 }), {
      kind: 'timeout',
      message: /no more of a large message|did not answer/,
    });
  });

  it('pings while it waits, and takes no answer to a ping for progress', async () => {
    mock.timers.enable({ apis: ['setInterval'] });
    try {
      peer.onPrompt = () => void mock.timers.tick(30_000);
      await assert.rejects(browse({ timeoutMs: 300 }), { kind: 'timeout', message: /did not answer/ });
      await eventually(() => assert.equal(peer.heard.filter((type) => type === packets.ping).length, 3));
    } finally {
      mock.timers.reset();
    }
  });

  const int = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const faults = {
    'the queue is deleted': [(send) => [send.closed], 'not-found', /queue is deleted/],
    'a frame has no length': [() => [int(0)], 'unexpected-reply', /did not answer in Core: a frame has no length/],
    'a frame has a negative length': [() => [int(2 ** 31)], 'unexpected-reply', /a frame has no length/],
    'a frame is too large': [() => [int(2 ** 30)], 'limit', /larger than 512/],
    'a message is too short': [
      () => [framed(Buffer.of(packets.message))],
      'unexpected-reply',
      /in Core: a length runs past the end/,
    ],
    'a large body is too large': [(send) => [send.large(2, 2 ** 40)], 'limit', /larger than 512/],
    'a large body ends early': [
      (send) => [send.large(2, 4), send.part('ab', false)],
      'unexpected-reply',
      /stated size/,
    ],
    'a large body runs over': [(send) => [send.large(2, 1), send.part('ab', true)], 'unexpected-reply', /stated size/],
    'a large body is left for another': [
      (send) => [send.large(2, 4), send.large(3, 4)],
      'unexpected-reply',
      /stated size/,
    ],
    'a part has no message': [(send) => [send.part('ab', false)], 'unexpected-reply', /stated size/],
  };
  for (const [fault, [answer, kind, message]] of Object.entries(faults)) {
    it(`gives what came, and then fails, where ${fault}`, async () => {
      answering((send) => [[send.text(1)], answer(send)]);
      await assert.rejects(browse(), { kind, message });
      assert.deepEqual(got, ['m1']);
    });
  }
});
