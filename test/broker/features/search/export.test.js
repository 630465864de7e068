import assert from 'node:assert/strict';
import { mkdir, readdir, readFile, stat, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import rhea from 'rhea';
import { decodeMessage, encodeMessage } from '../../../../src/transport/amqp/codec/index.ts';
import { dataBody, eventually, sharedBroker, startProxy, types } from '../../../support/brokers.js';
import { list, map, scalar, seeded, text } from '../../../support/messageArbitraries.js';
import { linesOf, numbered, searchingProducts } from '../../../support/searching.js';

const file = 'out.messages.jsonl';

/** The tests' own client cannot receive an array of described values. */
function rheaReads(raw) {
  try {
    return Boolean(rhea.message.decode(raw));
  } catch {
    return false;
  }
}

describe('exporting messages', () => {
  const productOn = searchingProducts();
  let broker, other, product, ten;
  const exported = async () => (await linesOf(product, file)).map(({ messageId }) => messageId).join();
  before(async () => {
    [broker, other] = await Promise.all([sharedBroker('2.57'), sharedBroker('2.44')]);
    ten = await broker.newQueue('ten');
    const heavy = (n) => ({
      body: `${n}`.repeat(5000),
      application_properties: { n: types.wrap_int(n), stack: 's'.repeat(4000) },
    });
    await broker.send(ten, numbered(10, heavy));
  });
  beforeEach(() => (product = productOn(broker.connection())));

  /** Exports a queue and sends the file to another broker. Gives the encoded messages on both sides. */
  async function roundTrip(queue, count) {
    const copy = await other.newQueue('copy');
    product.load({ connections: [broker.connection(), other.connection({ name: 'other' })] });
    const { written, complete } = await product.run('export', { connection: broker.name, queue, file });
    assert.deepEqual([written, complete], [count, true]);
    assert.equal((await product.run('send', { connection: 'other', file, address: copy })).done, count);
    return [await broker.browse(queue), await other.browse(copy)];
  }

  it('keeps every AMQP type and every byte through export and send', async () => {
    const queue = await broker.newQueue('types');
    const bytes = fc.uint8Array().map((value) => ({ kind: 'bytes', bytes: value }));
    // The broker reads ids and properties, and refuses text in them that is not valid.
    const valid = (...kinds) =>
      scalar(...kinds).filter(({ type, value }) =>
        type === 'symbol' ? /^[ -~]*$/.test(value) : type !== 'string' || value.isWellFormed(),
      );
    const message = fc.record({
      messageId: valid('string', 'ulong', 'uuid', 'binary'),
      correlationId: valid('string', 'ulong', 'uuid', 'binary'),
      properties: fc
        .array(valid(), { maxLength: 6 })
        .map((values) => values.map((value, n) => ({ name: `p${n}`, value }))),
      body: fc.oneof(
        bytes,
        text.map((value) => ({ kind: 'text', text: value })),
        map.map(({ value }) => ({ kind: 'map', entries: value })),
        list.map(({ value }) => ({ kind: 'list', items: value })),
      ),
    });
    const blank = decodeMessage(new Uint8Array());
    const sent = fc
      .sample(message, seeded(150))
      .map((parts) => Buffer.from(encodeMessage({ ...blank, ...parts })))
      .filter(rheaReads);
    assert.ok(sent.length > 120);
    await broker.send(queue, sent);
    const [, copies] = await roundTrip(queue, sent.length);
    const content = (raw) => {
      const { messageId, correlationId, properties, body } = decodeMessage(new Uint8Array(raw));
      return { messageId, correlationId, properties, body };
    };
    assert.deepEqual(
      copies.map(({ raw }) => content(raw)),
      sent.map(content),
    );
  });

  it('carries 50 mixed messages to another broker in order, with their headers and types', async () => {
    const queue = await broker.newQueue('mixed');
    const bodies = [
      'Привет 🙂',
      dataBody(Buffer.from('café', 'latin1')),
      dataBody('\ufeffbom'),
      dataBody(gzipSync('gz')),
      '{"id":9007199254740993,"p":1.10}',
    ];
    const properties = { d: types.wrap_double(2), l: types.wrap_long(Buffer.from('7fffffffffffffff', 'hex')), b: true };
    const mixed = (n) => ({
      body: bodies[n % 5],
      correlation_id: `c${n}`,
      group_id: 'g',
      reply_to: 'r',
      application_properties: properties,
    });
    await broker.send(queue, numbered(45, mixed));
    const core = [
      { text: 't' },
      { bytes: Buffer.from([0, 255]) },
      { map: { n: 7n } },
      { stream: [1.5] },
      { object: 'o' },
    ];
    await broker.sendCore(
      queue,
      core.map((each) => ({ ...each, properties: { n: 7 } })),
    );
    const [originals, copies] = await roundTrip(queue, 50);
    const view = ({ message_id, correlation_id, group_id, reply_to, body }) => ({
      message_id,
      correlation_id,
      group_id,
      reply_to,
      body,
    });
    assert.deepEqual(copies.map(view), originals.map(view));
    assert.ok(copies[0].raw.includes(Buffer.from('\xa1\x01l\x81\x7f\xff\xff\xff\xff\xff\xff\xff', 'latin1')));
    assert.deepEqual([...new Set((await linesOf(product, file)).map(({ address }) => address))], [queue]);
  });

  it("writes a selector's matches, or a selection, whole and for its owner alone", async () => {
    assert.equal((await product.run('export', { queue: ten, file, selector: 'n >= 8' })).written, 2);
    const [line] = await linesOf(product, file);
    assert.deepEqual(
      [line.body.text, line.properties.stack.length, line.incomplete],
      ['8'.repeat(5000), 4000, undefined],
    );
    assert.equal((await stat(path.join(product.folder, file))).mode & 0o777, 0o600);

    const { rows } = await product.run('browse', { queue: ten });
    const { hits } = await product.run('search', { queues: [ten], term: '5555' });
    await product.run('export', { queue: ten, file, refs: [rows[7].ref, hits[0].ref, rows[1].ref], quiet: false });
    assert.equal(await exported(), 'm1,m5,m7');
    assert.deepEqual(
      product.confirmations.map(({ message }) => message),
      [`Replace ${file}?`],
    );
    await assert.rejects(
      product.run('export', { queue: ten, file, refs: [rows[0].ref], selector: 'n = 1' }),
      /not both/,
    );
  });

  it('writes each of many hits once, lookalikes too', async () => {
    const queue = await broker.newQueue('hits');
    await broker.send(
      queue,
      numbered(503, (n) => ({ durable: false, ...(n >= 498 && { message_id: 'twin', body: 'body' }) })),
    );
    const refs = (await product.run('search', { queues: [queue], term: 'body' })).hits.map(({ ref }) => ref);
    const { written, complete } = await product.run('export', { queue, file, refs });
    assert.deepEqual([written, complete], [503, true]);
    assert.equal(await exported(), (await broker.browse(queue)).map(({ message_id }) => message_id).join());
  });

  it('says what it left out: a message that has gone, and one that is scheduled', async () => {
    const queue = await broker.newQueue('short');
    await broker.send(
      queue,
      numbered(3, (n) =>
        n === 2 ? { message_annotations: { 'x-opt-delivery-delay': types.wrap_long(3_600_000) } } : {},
      ),
    );
    const refs = (await product.run('browse', { queue })).rows.map(({ ref }) => ref);
    await broker.consume(queue, 1);
    const chosen = await product.run('export', { queue, file, refs });
    assert.deepEqual(
      [chosen.written, chosen.complete, chosen.reason],
      [1, false, '1 of the chosen messages had left the queue.'],
    );
    const all = await product.run('export', { queue, file: 'new/folder/all.messages.jsonl' });
    assert.deepEqual([all.written, all.complete], [1, false]);
    assert.match(all.reason, /leaves out 1 scheduled message/);
  });

  it('marks what management cuts where there is no AMQP, so that it cannot be sent', async () => {
    product = productOn(broker.connection({ amqpUrl: undefined }));
    const result = await product.run('export', { queue: ten, file });
    assert.deepEqual([result.written, result.complete], [10, false]);
    assert.ok((await linesOf(product, file)).every(({ incomplete }) => incomplete === 'cut'));
    await assert.rejects(product.run('send', { file }), /incomplete/);
  });

  it('overwrites nothing unasked, and stays inside the workspace', async () => {
    const outside = path.join(product.folder, '../outside');
    await mkdir(outside);
    await symlink(outside, path.join(product.folder, 'link'));
    await writeFile(path.join(product.folder, file), 'mine');
    await assert.rejects(product.run('export', { queue: ten, file }), /already exists/);
    product.onConfirm = () => undefined;
    assert.equal(await product.run('export', { queue: ten, file, quiet: false }), undefined);
    for (const name of ['../outside/a.jsonl', path.join(outside, 'a.jsonl'), 'link/a.jsonl']) {
      await assert.rejects(product.run('export', { queue: ten, file: name }), /outside the workspace/);
    }
    await assert.rejects(product.run('export', { queue: ten, file: 'link' }), /not a regular file/);
    await assert.rejects(product.run('export', { queue: ten, file: `${file}/below` }), /could not be written/);
    await assert.rejects(product.run('export', { queue: `${ten}.gone`, file: 'a.jsonl' }), /does not exist/);
    assert.deepEqual([await readFile(path.join(product.folder, file), 'utf8'), await readdir(outside)], ['mine', []]);
  });

  it('leaves no file when the connection is cut or the user cancels, and works again afterwards', async () => {
    const proxy = await startProxy(broker.ports.amqp);
    product = productOn(broker.connection({ amqpUrl: proxy.url(broker.amqpUrl) }));
    try {
      for (const bytes of [0, 50_000]) {
        proxy.cutAfter(bytes);
        await assert.rejects(product.run('export', { queue: ten, file }), /127\.0\.0\.1/);
        assert.deepEqual(await readdir(product.folder), []);
      }
      proxy.stall();
      const [controller, before] = [new AbortController(), proxy.connections];
      const stalled = product.run('export', { queue: ten, file }, { signal: controller.signal });
      await eventually(() => assert.ok(proxy.connections > before));
      controller.abort();
      await assert.rejects(stalled, { kind: 'cancelled' });
      assert.deepEqual(await readdir(product.folder), []);
      proxy.resume();
      assert.equal((await product.run('export', { queue: ten, file })).written, 10);
      assert.equal(await broker.count(ten), 10);
    } finally {
      await proxy.close();
    }
  });
});
