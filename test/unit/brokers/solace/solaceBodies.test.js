import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import rhea from 'rhea';
import { eventually } from '../../../support/eventually.js';
import { buttonsIn, panelsFor } from '../../../support/panels.js';
import { clientLogin } from '../../../support/solaceAmqp.js';
import { eachWithBodies, order, shared } from '../../../support/solaceBodies.js';

describe('bodies on Solace, by browsing', () => {
  const on = eachWithBodies();
  const idsOf = ({ hits }) => hits.map(({ messageId }) => messageId);
  const linesOf = ({ file }) => readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
  afterEach(() => assert.deepEqual(on.server.amqp.harm, []));

  it('opens each row with its own body, and changes nothing', async () => {
    const queue = on.fill('orders', 3);
    const before = structuredClone(queue.msgs);
    for (const n of [3, 1, 2]) {
      const { messageId, correlationId, address, properties, body, incomplete } = await on.open('orders', n - 1);
      assert.deepEqual(
        [messageId, correlationId, address, properties.password, body, incomplete],
        [`order-${n}`, `cart-${n}`, order(n).to.slice(8), `hunter${n}`, { text: order(n).body }, undefined],
      );
    }
    assert.deepEqual([structuredClone(queue.msgs), queue.txFlows, on.server.writes()], [before, [], []]);
    assert.equal(on.server.amqp.attaches.length, 1);
  });

  it('searches every field and filter, and both of the broker’s ids', async () => {
    const { msgs } = on.fill('orders', 4);
    const storedAt = (n) => new Date(msgs[n - 1].spooledTime * 1000).toISOString();
    for (const [criteria, ...found] of [
      [{ term: 'SKU-2X' }, 2],
      [{ term: 'cart-3', fields: ['correlationId'] }, 3],
      [{ term: 'orders/us', fields: ['destination'] }, 2, 4],
      [{ term: 'acme', fields: ['properties'] }, 1, 3],
      [{ term: 'acme', payload: 'sku-3' }, 3],
      [{ term: '$.order > 3', mode: 'jsonPath' }, 4],
      [{ destination: 'orders/eu', property: { name: 'password', value: 'hunter1' } }, 1],
      [{ messageId: 'order-4', correlationId: 'cart-4' }, 4],
      [{ term: String(msgs[1].msgId) }, 2],
      [{ term: msgs[2].replicationGroupMsgId }, 3],
      [{ messageId: msgs[0].replicationGroupMsgId }, 1],
      [{ from: storedAt(2), to: storedAt(3) }, 2, 3],
      [{ term: 'sku', selector: `msgId > ${msgs[2].msgId}` }, 4],
    ]) {
      const result = await on.find('orders', criteria);
      assert.deepEqual(
        [idsOf(result), result.complete],
        [found.map((n) => `order-${n}`), true],
        JSON.stringify(criteria),
      );
    }
  });

  it('decodes, counts by a path and exports, and masks all of it without content access', async () => {
    const { spool } = on.server;
    const packed = rhea.message.data_section(gzipSync('{"order":9}'));
    spool.put(on.fill('orders', 2), { body: packed });
    assert.deepEqual((await on.run('decodeBody', { queue: 'orders', ref: (await on.refs('orders'))[2] })).value, {
      order: 9,
    });
    assert.equal((await on.run('count', { queue: 'orders', groupBy: '$.order' })).groups.length, 3);
    const whole = await on.run('export', { queue: 'orders', file: 'all.messages.jsonl' });
    assert.deepEqual([whole.written, whole.complete], [3, true]);
    assert.deepEqual(linesOf(whole)[0].body, { text: order(1).body });
    assert.doesNotMatch(readFileSync(whole.file, 'utf8'), /queuescope-row/);

    const connection = on.server.connection({ access: [{ queues: '*', allow: ['browse', 'payload'] }] });
    on.product.load({ connections: [connection], masking: [{ property: 'password' }, { pattern: 'sku-\\d' }] });
    const masked = await on.run('export', { queue: 'orders', file: 'masked.messages.jsonl' });
    const shown = JSON.stringify([
      await on.open('orders', 0),
      linesOf(masked),
      await on.find('orders', { term: 'cart' }),
    ]);
    assert.match(shown, /acme/);
    assert.doesNotMatch(shown, /hunter|sku-\d/);
  });

  it('groups dead letters by their cause, and moves one group, whether or not the browse tied them', async () => {
    const { amqp, spool } = on.server;
    const [dead, parked] = [on.fill('#DEAD_MSG_QUEUE', 0), on.fill('parked', 0)];
    const causes = ['java.io.IOException: no disk', 'java.lang.IllegalStateException: no stock'];
    for (const n of [0, 1, 2]) spool.put(dead, order(n, { application_properties: { exception: causes[n % 2] } }));
    for (const [exception, count] of [
      ['java.io.IOException', 2],
      ['java.lang.IllegalStateException', 1],
    ]) {
      if (count === 1) amqp.onEvent = (name) => name === 'attach' && spool.consume(dead, spool.put(dead, order(9)));
      const {
        failures: [largest],
        complete,
      } = await on.run('triage', { queue: dead.name });
      assert.deepEqual([largest.exception, largest.count, complete], [exception, count, true]);
      amqp.onEvent = undefined;
      const later = spool.put(dead, order(8, { application_properties: { exception: causes[2 - count] } }));
      await on.write('move', { queue: dead.name, failure: largest.id, target: 'parked' });
      spool.consume(dead, later);
    }
    assert.deepEqual(
      spool.read(parked).map(({ message_id }) => message_id),
      ['order-0', 'order-2', 'order-1'],
    );
  });

  it('follows a message to its reply on another queue', async () => {
    on.fill('orders', 2);
    on.server.spool.put(on.fill('replies', 0), { message_id: 'reply', correlation_id: 'order-1', body: 'ok' });
    const rows = await on.rows('follow', { queue: 'orders', ref: (await on.refs('orders'))[0] });
    assert.deepEqual(
      rows.map(({ queue }) => queue),
      ['orders', 'replies'],
    );
  });

  it('moves a hit by its row', async () => {
    const [source, target] = [on.fill('orders', 3), on.fill('parked', 0)];
    const [{ ref }] = (await on.find('orders', { term: 'sku-2x' })).hits;
    assert.equal((await on.write('move', { queue: 'orders', refs: [ref], target: 'parked' })).done, 1);
    const left = (endpoint) => on.server.spool.read(endpoint).map(({ message_id }) => message_id);
    assert.deepEqual([left(source), left(target)], [['order-1', 'order-3'], ['order-2']]);
  });

  // Only where the attach echoes copy mode is SEMP asked for our flow.
  for (const [copyMode, namesFlows, reason] of [
    ['refuses', true, /Unsupported source/],
    ['ignores', true, /would consume/],
    ['echoes', true, /would consume/],
    ['echoes', false, /would consume/],
  ]) {
    it(`gives no credit to a broker that ${copyMode} copy mode and ${namesFlows ? 'names' : 'hides'} our flow`, async () => {
      Object.assign(on.server.amqp, { copyMode, namesFlows });
      const { msgs } = on.fill('orders', 2);
      const result = await on.find('orders', { term: msgs[1].replicationGroupMsgId });
      assert.deepEqual([result.hits.length, result.complete], [1, false]);
      assert.match(result.reason, reason);
      assert.match(result.reason, /Fetch Bodies/);
      assert.equal((await on.open('orders', 0)).incomplete, 'cut');
      await assert.rejects(on.run('export', { queue: 'orders', file: 'a.messages.jsonl' }), reason);
      if (copyMode !== 'refuses') assert.equal(on.server.amqp.attaches.length, 1);
    });
  }

  it('attaches to no queue where a bind could do harm', async () => {
    on.fill('exclusive', 1, {});
    on.fill('partitioned', 1, { ...shared, partitionCount: 2 });
    on.fill('once', 1, { ...shared, redeliveryEnabled: false });
    on.fill('paused', 1, { ...shared, egressEnabled: false });
    on.fill('single', 1, { ...shared, maxBindCount: 1 });
    on.fill('temporary', 1, { ...shared, durable: false });
    on.fill('endpoint', 1, shared, 'topicEndpoints');
    for (const [queue, reason] of Object.entries({
      ...{ exclusive: /Prove Browsing/, partitioned: /partitioned/, paused: /paused/ },
      ...{ once: /never redelivers/, single: /last bind/, temporary: /temporary/, endpoint: /topic endpoint cannot/ },
    })) {
      await assert.rejects(on.find(queue, { payload: 'sku' }), reason);
      assert.equal((await on.open(queue, 0)).incomplete, 'cut');
    }
    on.fill('doomed', 1);
    on.server.fault(/clients/, { run: () => on.server.spool.queues.delete('doomed') });
    await assert.rejects(on.open('doomed', 0), /does not exist/);
    assert.deepEqual(on.server.amqp.attaches, []);
  });

  it('attaches to nothing on a port of another message VPN', async () => {
    on.server.amqp.inOtherVpn = true;
    on.fill('orders', 1);
    assert.match((await on.find('orders', { term: 'sku' })).reason, /no such client in the message VPN shop/);
    assert.deepEqual(on.server.amqp.attaches, []);
  });

  it('ties no body to a row where the browse skips or reorders', async () => {
    const { amqp, spool } = on.server;
    const { msgs } = on.fill('skipping', 3);
    amqp.hides = (message) => message === msgs[0];
    assert.equal((await on.open('skipping', 1)).incomplete, 'cut');
    assert.match((await on.find('skipping', { term: 'sku' })).reason, /gave 2 of 3 messages/);
    spool.put(on.fill('reversed', 1), order(2, { body: 'x'.repeat(2000) }));
    amqp.reverses = true;
    assert.equal((await on.open('reversed', 0)).incomplete, 'cut');
  });

  it('ties no body where a queue delivers by priority, although the first page of rows shows no sign of it', async () => {
    const { amqp, spool } = on.server;
    const queue = on.fill('urgent', 0, { ...shared, respectMsgPriorityEnabled: true });
    for (let n = 100; n < 300; n++) spool.put(queue, { body: String(n), ...(n < 200 && { priority: 1 }) });
    amqp.reverses = true;
    assert.equal((await on.open('urgent', 0)).incomplete, 'cut');
    amqp.reverses = false;
    assert.deepEqual((await on.open('urgent', 0)).body, { text: '100' });
  });

  it('does not take a hit for its twin of another topic', async () => {
    const { amqp, spool } = on.server;
    const queue = on.fill('pings', 1);
    const [us, eu] = ['us', 'eu'].map((place) => spool.put(queue, { to: `topic://${place}`, body: 'ping' }));
    amqp.onEvent = (name) => name === 'attach' && spool.consume(queue);
    const [{ ref, brokerId }] = (await on.find('pings', { destination: 'eu' })).hits;
    amqp.onEvent = undefined;
    assert.deepEqual([brokerId, (await on.run('openMessage', { queue: 'pings', ref })).address], [null, 'eu']);
    spool.consume(queue, eu);
    assert.equal((await on.write('delete', { queue: 'pings', refs: [ref] })).skipped, 1);
    assert.deepEqual(queue.msgs, [us]);
  });

  it('ties no body where a consumer gave a message back during the browse, and ties it once that is over', async () => {
    const { amqp, spool } = on.server;
    const queue = on.fill('orders', 3);
    const consumer = spool.bind(queue, { unackedMsgCount: 1 });
    queue.msgs[0].undelivered = false;
    amqp.hides = (message) => message === queue.msgs[0];
    amqp.onEvent = (name) => name === 'delivery' && (consumer.close(), (amqp.hides = undefined));
    assert.equal((await on.open('orders', 0)).incomplete, 'cut');
    assert.equal((await on.open('orders', 0)).messageId, 'order-1');
  });

  it('reads and exports a hit of a queue that is being consumed, and neither moves nor deletes it', async () => {
    const { amqp, spool } = on.server;
    const queue = on.fill('orders', 30);
    on.fill('parked', 0);
    amqp.onEvent = (name) => name === 'attach' && spool.consume(queue);
    const { hits, complete } = await on.find('orders', { term: 'sku-29x' });
    const picked = { queue: 'orders', refs: [hits[0].ref] };
    assert.equal(complete, true);
    assert.equal((await on.run('openMessage', { queue: 'orders', ref: hits[0].ref })).messageId, 'order-29');
    assert.equal(linesOf(await on.run('export', { ...picked, file: 'a.messages.jsonl' }))[0].messageId, 'order-29');
    await assert.rejects(on.write('delete', picked), /nothing shows which of the listed messages it is/);
    await assert.rejects(on.write('move', { ...picked, target: 'parked' }), /nothing shows which/);
    assert.match((await on.find('orders', { term: '29' })).reason, /own ids were not searched/);
    assert.deepEqual(on.server.writes(), []);

    amqp.onEvent = undefined;
    assert.equal((await on.write('delete', picked)).done, 1);
    assert.deepEqual(
      spool
        .read(queue)
        .slice(-2)
        .map(({ message_id }) => message_id),
      ['order-28', 'order-30'],
    );
  });

  it('still ties bodies while a producer adds to the queue', async () => {
    const queue = on.fill('orders', 3);
    on.server.amqp.onEvent = (name) => name === 'attach' && on.server.spool.put(queue, order(4));
    assert.equal((await on.open('orders', 2)).messageId, 'order-3');
  });

  it('searches a deep queue as it arrives, and finds the row of a hit when that is needed', async () => {
    const queue = on.fill('orders', 2100);
    const { hits, scanned, complete } = await on.find('orders', { term: 'sku-2099x' });
    assert.deepEqual(
      [scanned, complete, on.server.exchanges.filter(({ path }) => path.endsWith('/msgs'))],
      [2100, true, []],
    );
    assert.equal((await on.write('delete', { queue: 'orders', refs: [hits[0].ref] })).done, 1);
    assert.deepEqual(
      on.server.spool
        .read(queue)
        .slice(-2)
        .map(({ message_id }) => message_id),
      ['order-2098', 'order-2100'],
    );
  });

  it('shows the body on the page, and else the buttons that would get it', async () => {
    on.fill('orders', 1);
    on.fill('exclusive', 1, {});
    const screens = await panelsFor(on.product);
    const showing = (route, whyNoEdit, ...patterns) =>
      screens.open(route).shows((view) => {
        for (const pattern of patterns) assert.match(JSON.stringify(view), pattern);
        assert.match(
          buttonsIn(view).find(({ label }) => label.startsWith('Edit and Resend')).disabled ?? '',
          whyNoEdit,
        );
      });
    const message = async (queue) => ({ page: 'message', queue, ref: (await on.refs(queue))[0] });
    await showing(await message('orders'), /^$/, /sku-1x/, /cart-1/, /Replication group id/, /Open in Editor/);
    await showing(await message('exclusive'), /not be read whole/, /Prove Browsing…/, /Fetch Body…/);
    await showing({ page: 'queue', queue: 'exclusive' }, /is exclusive/, /Prove Browsing…/, /Fetch All…/);
    screens.dispose();
  });

  describe('and the connection', () => {
    const check = async () =>
      (
        await on.product.engine.connections.test(on.product.engine.registry.list()[0], {
          ...on.product.caller,
          interactive: true,
        })
      ).nodes[0].messaging;

    it('names the port that SEMP gives, and says what it would unlock', async () => {
      on.connect({ amqpUrl: undefined, amqpUser: undefined, amqpPassword: undefined });
      on.fill('orders', 1);
      const { status, suggestedAmqpUrl, missing } = await check();
      assert.deepEqual([status, suggestedAmqpUrl], ['absent', on.server.amqp.url]);
      assert.match(missing, /need "amqpUrl"/);
      await assert.rejects(on.find('orders', { payload: 'sku' }), /add "amqpUrl" and a client login/);
      await assert.rejects(on.write('fetchBodies', { queue: 'orders', all: true }), { kind: 'unsupported' });
      assert.deepEqual(on.server.amqp.logins, []);
    });

    it('never sends the management password to the AMQP port', async () => {
      on.connect({ amqpUser: undefined, amqpPassword: undefined });
      assert.equal((await check()).kind, 'login');
      assert.deepEqual(on.server.amqp.logins, []);
    });

    it('asks once for the client’s password, and keeps it in the secret store', async () => {
      on.connect({ amqpPassword: undefined }, { answers: [clientLogin.amqpPassword] });
      assert.equal((await check()).status, 'ok');
      on.product.engine.connections.reconnect();
      await eventually(async () => assert.equal((await check()).status, 'ok'));
      assert.deepEqual([on.product.asked.length, on.product.secrets.size], [1, 1]);
    });
  });
});
