import assert from 'node:assert/strict';
import { gzipSync } from 'node:zlib';
import { dataBody, sharedBroker, types, versions } from '../../../support/brokers.js';
import { idsOf, numbered, searchingProducts } from '../../../support/searching.js';

describe('what a search matches', () => {
  const productOn = searchingProducts();

  for (const version of versions) {
    describe(`on ${version}`, () => {
      let broker, product;
      before(async () => {
        broker = await sharedBroker(version);
        product = productOn(broker.connection());
      });

      it('finds a term deep in a text and a bytes body near the end of a long queue, and changes nothing', async () => {
        const queue = await broker.newQueue('deep');
        const size = version === '2.57' ? 10_000 : 1000;
        const body = `${'x'.repeat(3000)}ORD-4471${'y'.repeat(500)}`;
        const special = { [size - 3]: { body }, [size - 1]: { body: dataBody(body) } };
        await broker.send(
          queue,
          numbered(size, (n) => ({ durable: false, ...special[n] })),
        );
        const before = await broker.counts(queue);
        const { hits, ...rest } = await product.run('search', { queues: [queue], term: 'ord-4471' });
        assert.deepEqual(idsOf({ hits }), [`m${size - 3}`, `m${size - 1}`]);
        assert.deepEqual(rest, { scanned: size, total: size, complete: true });
        assert.deepEqual(await broker.counts(queue), before);
        assert.deepEqual(await broker.consumers(queue), []);
        assert.equal((await product.run('openMessage', { queue, ref: hits[0].ref })).body.text, body);
        await broker.queue(queue).exec('removeAllMessages()');
      });

      it('finds every body type of a Core client, compressed too', async () => {
        const queue = await broker.newQueue('core');
        const large = `${'z'.repeat(400_000)} needle`;
        const ids = await broker.sendCore(queue, [
          'a Needle',
          { bytes: Buffer.from('NEEDLE') },
          { map: { k: 'needle' } },
          { stream: [1, 'needle'] },
          { object: 'needle' },
          { text: large },
          { text: 'no', properties: { p: 'needle' } },
          { text: 'no', correlationId: 'needle-1' },
          'hay',
          {},
        ]);
        const result = await product.run('search', { queues: [queue], term: 'needle' });
        assert.deepEqual([idsOf(result), result.complete], [ids.slice(0, 8), true]);
        assert.deepEqual(idsOf(await product.run('search', { queues: [queue], messageId: ids[8] })), [ids[8]]);
        for (const { ref } of result.hits) assert.ok(await product.run('openMessage', { queue, ref }));

        const [packed] = await broker.sendCore(queue, { bytes: Buffer.from(large) }, { compress: true });
        const more = await product.run('search', { queues: [queue], term: 'needle' });
        assert.deepEqual([idsOf(more), more.complete], [[...ids.slice(0, 8), packed], true]);
      });

      it('needs every filter to hold, and leaves out a message with no timestamp', async () => {
        const queue = await broker.newQueue('filters');
        const hour = (n) => new Date(Date.UTC(2026, 0, 1, n));
        const tagged = (n) => ({
          creation_time: n < 8 ? hour(n) : undefined,
          correlation_id: `c${n % 2}`,
          to: queue,
          application_properties: { tenant: n % 3 ? 'acme' : 'acme-eu', n: types.wrap_int(n) },
        });
        await broker.send(queue, numbered(10, tagged));
        const found = async (args) => idsOf(await product.run('search', { queues: [queue], ...args })).join();
        const [from, to] = [hour(2).toISOString(), hour(5).toISOString()];
        assert.equal(await found({ from, to }), 'm2,m3,m4,m5');
        assert.equal(await found({ to }), 'm0,m1,m2,m3,m4,m5');
        assert.equal(await found({ from, correlationId: 'c1', property: { name: 'tenant', value: 'acme' } }), 'm5,m7');
        assert.equal(await found({ selector: 'n > 6', term: 'BODY', payload: 'y 9' }), 'm9');
        assert.equal(await found({ messageId: 'm1' }), 'm1');
        assert.equal(await found({ messageId: 'm' }), '');
        assert.equal(await found({ property: { name: 'n', value: 4 }, destination: queue }), 'm4');
        assert.equal(await found({ destination: queue.slice(1) }), '');
      });
    });
  }

  it('finds and opens messages of every protocol on the distribution, also over AMQP alone', async () => {
    const broker = await sharedBroker('2.40');
    const queue = await broker.newQueue('a=b "c"');
    const [openWire] = await broker.sendOpenWire(queue, ['pin of OpenWire', 'hay']);
    await broker.sendStomp(queue, ['pin of STOMP']);
    await broker.send(queue, { message_id: types.wrap_ulong(4471), body: 'pin of AMQP' });
    for (const connection of [broker.connection(), broker.connection({ managementUrl: undefined })]) {
      const { run } = productOn(connection);
      const { hits, complete } = await run('search', { queues: [queue], term: 'PIN' });
      const opened = await Promise.all(hits.map(({ ref }) => run('openMessage', { queue, ref })));
      assert.deepEqual(
        [opened.map(({ body }) => body.text), complete],
        [['pin of OpenWire', 'pin of STOMP', 'pin of AMQP'], true],
      );
      for (const messageId of [openWire, '4471']) {
        assert.deepEqual(idsOf(await run('search', { queues: [queue], messageId })), [messageId]);
      }
    }
  });

  describe('in each field and encoding', () => {
    let broker, product, queue;
    const found = async (term, args) => idsOf(await product.run('search', { queues: [queue], term, ...args })).join();
    before(async () => {
      broker = await sharedBroker();
      product = productOn(broker.connection());
      queue = await broker.newQueue('fields');
      const long = types.wrap_long(Buffer.from('7fffffffffffffff', 'hex'));
      const messages = {
        russian: { body: 'Привет 🙂' },
        greek: { body: 'ΟΔΟΣ Straße IŞIK' },
        latin1: { body: dataBody(Buffer.from('un café', 'latin1')) },
        bom: { body: dataBody('\ufeffGrüße') },
        utf16: { body: dataBody(Buffer.from('wide Parcel', 'utf16le')) },
        gzip: { body: dataBody(gzipSync(`${'.'.repeat(5000)} packed Ёлка`)) },
        digits: { body: '{"id":9007199254740993,"p":1.10,"items":[{"sku":"A-1"}]}', application_properties: { long } },
        map: { body: { order: { number: types.wrap_int(777123) }, keyOnly: 'v' } },
        list: { body: [1, ['Nested']] },
        frames: { body: `${'f'.repeat(1024 * 1024 - 60)}${'straddle'.repeat(1)}${'f'.repeat(2e6)}tail-end` },
        token: { body: 'plain' },
        correlated: { correlation_id: 'TOKEN' },
        property: { application_properties: { p: 'a Token', nameOnly: 'v' } },
        payload: { body: 'toKen' },
      };
      await broker.send(
        queue,
        Object.entries(messages).map(([id, message]) => ({ message_id: id, ...message })),
      );
    });
    after(() => broker.queue(queue).exec('removeAllMessages()'));

    it('ignores letter case in any script and charset', async () => {
      const cases = {
        'пРИВЕТ 🙂': 'russian',
        'οδος STRASSE ışık': 'greek',
        CAFÉ: 'latin1',
        GRÜSSE: 'bom',
        parcel: 'utf16',
        ёлка: 'gzip',
        PACKED: 'gzip',
      };
      for (const [term, id] of Object.entries(cases)) assert.equal(await found(term), id, term);
    });

    it('reads every digit, map and list values, and a body of many frames', async () => {
      const cases = {
        '9007199254740993': 'digits',
        '9223372036854775807': 'digits',
        777123: 'map',
        nested: 'list',
        straddle: 'frames',
        'tail-end': 'frames',
      };
      for (const [term, id] of Object.entries(cases)) assert.equal(await found(term), id, term);
      for (const term of ['9007199254740992', 'keyOnly', 'nameOnly', '.*z']) assert.equal(await found(term), '', term);
    });

    it('looks only in the chosen fields', async () => {
      assert.equal(await found('token'), 'token,correlated,property,payload');
      const cases = {
        messageId: 'token',
        correlationId: 'correlated',
        properties: 'property',
        payload: 'payload',
        destination: '',
      };
      for (const [field, id] of Object.entries(cases)) assert.equal(await found('token', { fields: [field] }), id);
      assert.equal((await found(queue.toUpperCase(), { fields: ['destination'] })).split(',').length, 14);
    });

    it('takes a regular expression, or a JSON path with a value', async () => {
      assert.equal(await found('^TOK.N$', { mode: 'regex', fields: ['payload'] }), 'payload');
      assert.equal(await found('$.id = 9007199254740993', { mode: 'jsonPath' }), 'digits');
      assert.equal(await found('$.id = 9007199254740992', { mode: 'jsonPath' }), '');
      assert.equal(await found('$..number = 777123', { mode: 'jsonPath' }), 'map');
    });

    it('names the cause of bad input', async () => {
      await assert.rejects(found('(', { mode: 'regex' }), /not a regular expression: unterminated group/);
      await assert.rejects(found('$.a[', { mode: 'jsonPath' }), /JSON path cannot be read from character 4/);
      await assert.rejects(found('x', { from: 'yesterday' }), /not a date and time/);
      await assert.rejects(found('x', { from: '2026-02-01', to: '2026-01-01' }), /ends before it starts/);
      await assert.rejects(found('x', { selector: 'a = "b' }), /selector has a mistake/);
      await assert.rejects(found('x', { fields: [] }), /no field/);
      await assert.rejects(found('x', { maxScanned: 10_000_001 }), /maxScanned/);
      await assert.rejects(found('x'.repeat(1001)), /at most 1,000 characters/);
      await assert.rejects(found('x', { queues: [`${queue}.gone`] }), /does not exist/);
      await assert.rejects(found('x', { queues: [`${queue}.*`] }), /No queue matches/);
      assert.ok(!(await broker.read('QueueNames')).includes(`${queue}.gone`));
    });
  });
});
