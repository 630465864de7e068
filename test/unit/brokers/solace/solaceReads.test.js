import assert from 'node:assert/strict';
import { mostRequestsPerSecond, solaceDriver } from '../../../../src/brokers/solace/driver.ts';
import { mostCountRequests } from '../../../../src/brokers/solace/inventory.ts';
import { lateCounts } from '../../../../src/engine/reads/lateCounts.ts';
import { rich } from '../../../../src/model/view/cells.ts';
import { rawText } from '../../../../src/model/message/rawMetadata.ts';
import { Semp, mostPages } from '../../../../src/brokers/solace/semp.ts';
import { RequestPace } from '../../../../src/transport/http/pace.ts';
import { eventually } from '../../../support/eventually.js';
import { serve } from '../../../support/httpServers.js';
import { panelsFor } from '../../../support/panels.js';
import { sempError, startSolace } from '../../../support/solaceStandIn.js';
import { eachWith } from '../../../support/standInProduct.js';

describe('reading a Solace stand-in', () => {
  const on = eachWith(startSolace);
  const queue = (name, count = 0, attributes, collection) => {
    const endpoint = on.server.spool.add(name, attributes, collection);
    on.server.spool.publish(endpoint, count);
    return endpoint;
  };
  const many = (count) => Array.from({ length: count }, (_, n) => queue(n === 150 ? 'a/b' : `q${n}`, 1).name);
  const stats = (read, ...args) => on.product.engine.reads.stats[read](on.product.scope, ...args, on.product.caller);

  it('follows cursors through short and empty pages, and never to the host that a link names', async () => {
    const elsewhere = await serve((_, response) => response.end());
    try {
      const names = many(250);
      Object.assign(on.server, { oddPages: true, linkHost: elsewhere.url });
      assert.deepEqual(
        (await on.rows('listQueues')).map(({ name }) => name),
        names,
      );
      assert.deepEqual(elsewhere.requests, []);
    } finally {
      elsewhere.close();
    }
  });

  it('fails, quoting the status, where a later page does', async () => {
    many(250);
    on.server.fault(/queues\?.*cursor/, { skip: 1, reply: sempError(2, 'Out of order', 500) });
    await assert.rejects(on.run('listQueues'), /HTTP 500, FAIL \(2\): Out of order/);
  });

  it('stops at a cursor that comes back, and at a list that never ends', async () => {
    on.server.fault(/queues\?/, {
      reply: { status: 200, body: { data: [], meta: { paging: { cursorQuery: 'again' } } } },
    });
    await assert.rejects(on.run('listQueues'), /goes round in a circle/);
    let pages = 0;
    const endless = async () => ({
      status: 200,
      headers: {},
      text: `{"meta":{"paging":{"cursorQuery":"c${++pages}"}}}`,
    });
    const semp = new Semp({ url: new URL(on.server.url), send: endless }, { run: (request) => request() });
    await assert.rejects(semp.all(['msgVpns'], on.product.caller.signal), { kind: 'limit' });
    assert.equal(pages, mostPages);
  });

  it('gives the depth and not the lifetime total, and keeps a queue whose counts fail, with dashes', async () => {
    queue('drained', 0, { spooledMsgCount: 136 });
    queue('broken', 2);
    on.server.spool.bind(queue('busy', 3));
    Object.assign(on.server, { counts: [], totals: false });
    on.server.fault(/broken\/(msgs|txFlows)/, { reply: sempError(2, 'Spool data not available') });
    assert.deepEqual(
      (await on.rows('listQueues')).map(({ name, messageCount, consumerCount }) => [name, messageCount, consumerCount]),
      [
        ['drained', 0, 0],
        ['broken', null, null],
        ['busy', 3, 1],
      ],
    );
  });

  it('gives every count that the broker’s list leaves out to a command and a watch, and only a few to a poll', async () => {
    const last = many(mostCountRequests + 15).at(-1);
    on.server.counts = [];
    const { queues } = await on.product.engine.reads.snapshots.read(on.product.scope, on.product.caller);
    assert.equal(on.server.exchanges.filter(({ path }) => /queues\//.test(path)).length, mostCountRequests);
    assert.equal(queues.at(-1).messageCount, null);
    assert.deepEqual(
      (await on.rows('listQueues')).map(({ messageCount, consumerCount }) => [messageCount, consumerCount]),
      queues.map(() => [1, 0]),
    );
    await on.run('watch', { queue: last, condition: 'depth', threshold: 1 });
    await eventually(async () => assert.match(JSON.stringify(await on.run('listWatches')), /holds 1 message/));
  });

  it('fills in the missing counts while a list shows, and retries on Refresh', async () => {
    const names = many(mostCountRequests + 25);
    on.server.counts = [];
    const counting = () => on.server.exchanges.filter(({ path }) => /queues\//.test(path));
    const asked = (name) => counting().filter(({ path }) => path.endsWith(`/${name}/msgs`)).length;
    const last = names.at(-1);
    on.server.fault(new RegExp(`${last}/msgs`), { reply: sempError(2, 'Spool data not available'), times: 1 });
    const screens = await panelsFor(on.product);
    const countsIn = ({ blocks }) => {
      const { columns, rows } = blocks.find(({ type }) => type === 'table');
      const at = ['Messages', 'Consumers'].map((name) => columns.findIndex(({ label }) => label === name));
      return rows.map(({ cells }) => at.map((index) => rich(cells[index]).value));
    };
    try {
      const page = screens.open({ page: 'broker', tab: 'queues' });
      await page.shows((view) =>
        assert.deepEqual(
          countsIn(view),
          names.map((name) => [name === last ? null : 1, 0]),
        ),
      );
      assert.deepEqual(names.slice(mostCountRequests).map(asked), Array(25).fill(1));
      page.send({ type: 'refresh' });
      await page.shows((view) => assert.deepEqual(countsIn(view).at(-1), [1, 0]));
      page.dispose();
      names.push(...['x', 'y'].map((name) => queue(name, 1).name));
      const search = screens.open({ page: 'search' });
      await search.shows(() => {});
      search.send({ type: 'refresh' });
      await search.shows((view) =>
        assert.deepEqual(
          countsIn(view),
          names.map(() => [1, 0]),
        ),
      );
    } finally {
      screens.dispose();
    }
  });

  it('counts no further once the list is closed', async () => {
    many(mostCountRequests + 50);
    on.server.counts = ['txFlows'];
    const counts = on.product.engine.get(lateCounts);
    const screens = await panelsFor(on.product);
    on.server.fault(/\/q20\/msgs/, { run: () => screens.dispose() });
    const batch = new Promise((resolve) => counts.onDidChange(resolve));
    screens.open({ page: 'broker', tab: 'queues' });
    await batch;
    await stats('overview');
    assert.equal(on.server.exchanges.filter(({ path }) => path.endsWith('/msgs')).length, mostCountRequests + 10);
  });

  it('leaves half of its allowance to other requests while it counts', async () => {
    const [pace, times] = [new RequestPace(10, 100), []];
    const { signal } = on.product.caller;
    const request = () => pace.run(async () => times.push(performance.now()), signal);
    await Promise.all(Array.from({ length: 15 }, () => pace.inBackground(request, signal)));
    times.slice(5).forEach((time, index) => assert.ok(time - times[index] >= 95, `${times}`));
  });

  it('gives a message’s SEMP object as its raw metadata, with the partition key only under "content"', async () => {
    on.server.spool.publish(queue('orders'), 1, { partitionKey: 'customer-7' });
    const raw = async () => {
      const { engine, scope, caller } = on.product;
      const [{ ref }] = await on.rows('browse', { queue: 'orders' });
      return rawText(await engine.reads.messages.rawMetadata(scope, 'orders', ref, caller));
    };
    const [{ msgId }] = on.server.spool.queues.get('orders').msgs;
    const lines = [`msgId: ${msgId}`, 'undelivered: true', 'expiryTime: 0', 'partitionKey: "customer-7"'];
    const exact = await raw();
    for (const line of lines) assert.ok(exact.split('\n').includes(`  ${line}`), exact);
    on.connect({ access: [{ queues: '*', allow: ['browse', 'payload'] }] });
    assert.equal(await raw(), exact.replace('customer-7', '••••'));
  });

  it('polls with no request for each queue', async () => {
    for (const name of many(30)) on.server.spool.bind(on.server.spool.queues.get(name));
    await on.product.engine.reads.snapshots.read(on.product.scope, on.product.caller);
    assert.deepEqual(
      on.server.exchanges.filter(({ path }) => /queues\//.test(path)),
      [],
    );
  });

  it('sends at most ten requests in any second, over all connections to one broker', async () => {
    const options = { drivers: [solaceDriver()] };
    const runs = [1, 2].map(() => (on.connect({}, options), on.run('listQueues')));
    await Promise.all(runs);
    const times = on.server.exchanges.map(({ at }) => at).sort((a, b) => a - b);
    assert.ok(times.length > mostRequestsPerSecond);
    times.slice(mostRequestsPerSecond).forEach((time, index) => assert.ok(time - times[index] >= 990, `${times}`));
  });

  it('gives up its place in the line when it is cancelled', async () => {
    const pace = new RequestPace(1, 5);
    const stop = new AbortController();
    const first = pace.run(async () => 'first', on.product.caller.signal);
    const second = pace.run(() => assert.fail('it ran'), stop.signal);
    const third = pace.run(async () => 'third', on.product.caller.signal);
    stop.abort();
    await assert.rejects(second, { kind: 'cancelled' });
    assert.deepEqual([await first, await third], ['first', 'third']);
  });

  it('keeps one session, starts another when that expires, and logs out', async () => {
    await on.run('listQueues');
    assert.equal(on.server.logins, 1);
    on.server.sessions.clear();
    await on.run('listConsumers', { queue: queue('q').name });
    assert.equal(on.server.logins, 2);
    on.product.load({ connections: [] });
    await eventually(() => assert.equal(on.server.sessions.size, 0));
  });

  it('logs in with a token, and tries a wrong login once', async () => {
    on.server.token = 'abc.def';
    on.connect({ auth: 'bearer', user: undefined, password: 'abc.def' });
    await on.run('listQueues');
    assert.equal(on.server.logins, 0);
    on.connect({ auth: 'bearer', user: undefined, password: 'stale' });
    await assert.rejects(on.run('listQueues'), /refused the token/);
    on.connect({ password: 'wrong' });
    on.server.exchanges.length = 0;
    for (let attempt = 0; attempt < 2; attempt++) await assert.rejects(on.run('listQueues'), { kind: 'login' });
    assert.equal(on.server.exchanges.length, 1);
  });

  it('takes the only message VPN, and never chooses among several', async () => {
    queue('q');
    on.connect({ vpn: undefined });
    assert.equal((await on.rows('listQueues')).length, 1);
    on.server.vpns.default = 'up';
    on.connect({ vpn: undefined });
    await assert.rejects(on.run('listQueues'), /several message VPNs: shop and default.*"vpn"/);
    on.connect({ vpn: 'shpo' });
    await assert.rejects(on.run('listQueues'), /shpo does not exist.*sees shop and default/);
  });

  it('never shows a standby message VPN as an empty one', async () => {
    on.server.vpns.shop = 'standby';
    await assert.rejects(on.run('listQueues'), /backup/);
  });

  it('names the cause of a reply that is not SEMP, of no free session, of a proxy’s limit and of a stall', async () => {
    const cases = [
      [{ reply: { status: 200, body: '<html></html>' } }, /No SEMP v2 API was found.*HTTP 200/],
      [{ reply: { status: 529, body: '' } }, /HTTP 529.*sessions are in use/],
      [{ reply: { status: 429, body: '' } }, /HTTP 429.*proxy/],
      [{ reply: { status: 503, body: '' } }, /HTTP 503/],
    ];
    for (const [how, message] of cases) {
      on.server.fault(/about\/api/, { ...how, times: 1 });
      await assert.rejects(on.run('listQueues'), message);
    }
    const stop = new AbortController();
    on.server.fault(/queues\?/, { stall: true, run: () => stop.abort() });
    await assert.rejects(on.run('listQueues', {}, { signal: stop.signal }), { kind: 'cancelled' });
  });

  it('refuses a name that a URL would fold into its parent', async () => {
    for (const name of ['.', '..']) await assert.rejects(on.run('browse', { queue: name }), { kind: 'invalid-input' });
  });

  it('tells a queue from a topic endpoint of the same name', async () => {
    queue('twin', 1);
    queue('twin', 2, {}, 'topicEndpoints');
    const { scope } = (await on.rows('listQueues'))[1];
    assert.equal((await on.run('count', { queue: 'twin' })).count, 1);
    assert.equal((await on.run('count', { queue: 'twin', scope })).count, 2);
  });

  it('lists ids with every digit, times, sizes and redeliveries', async () => {
    on.server.spool.publish(queue('q'), 2, { spooledTime: 1_700_000_000, contentSize: 5, redeliveryCount: 3 });
    const { engine, scope, caller } = on.product;
    const { rows } = await engine.reads.messages.browse(scope, 'q', { offset: 0, limit: 5 }, caller);
    assert.deepEqual(
      rows.map(({ brokerId }) => brokerId),
      ['9007199254740993', '9007199254740994'],
    );
    const [{ timestamp, size, expiration, facts }] = rows;
    assert.deepEqual([timestamp, size, expiration, facts[0].cell.value], [1_700_000_000_000, 125, null, 3]);
  });

  it('says that there are no bodies, wherever one is needed', async () => {
    queue('q', 1);
    const [{ ref }] = await on.rows('browse', { queue: 'q' });
    const { incomplete, address } = await on.run('openMessage', { queue: 'q', ref });
    assert.deepEqual([incomplete, address], ['cut', 'q']);
    for (const [name, args] of [
      ['browse', { queue: 'q', selector: 'a = 1' }],
      ['count', { queue: 'q', groupBy: 'tenant' }],
      ['export', { queue: 'q', file: 'q.messages.jsonl' }],
      ['search', { queues: ['q'], term: 'x', fields: ['payload'] }],
    ]) {
      await assert.rejects(on.run(name, args), /no bodies/, name);
    }
  });

  it('selects by redeliveries, size, time and exact id, over every page, and never guesses', async () => {
    const { spool } = on.server;
    const endpoint = queue('q', 150);
    const tried = spool.publish(endpoint, 2, { redeliveryCount: 3, spooledTime: 1_800_000_000 });
    const large = spool.publish(endpoint, 1, { attachmentSize: 5000 });
    const selected = async (selector) =>
      (await on.rows('browse', { queue: 'q', selector })).map(({ messageId }) => messageId);
    assert.deepEqual(await selected('redeliveryCount > 2'), tried);
    assert.deepEqual(await selected('JMSTimestamp >= 1800000000000'), tried);
    assert.deepEqual(await selected('attachmentSize + contentSize > 1000 AND JMSPriority = 4'), large);
    assert.deepEqual(await selected('msgId = 9007199254740993'), [endpoint.msgs[0].replicationGroupMsgId]);
    assert.equal((await on.run('count', { queue: 'q', selector: 'redeliveryCount = 0' })).count, 151);
    const { hits } = await on.run('search', { queues: ['q'], selector: 'redeliveryCount > 2' });
    assert.deepEqual(
      hits.map(({ messageId }) => messageId),
      tried,
    );
    await assert.rejects(on.run('search', { queues: ['q'], selector: "tenant = 'a'" }), /cannot read tenant/);
    await on.write('delete', { queue: 'q', selector: 'redeliveryCount > 2' });
    assert.deepEqual([endpoint.msgs.length, endpoint.msgs.some((each) => each.redeliveryCount)], [151, false]);
    spool.publish(endpoint, 1, { priority: undefined });
    await assert.rejects(selected('JMSPriority = 9'), /a message with no priority/);
  });

  it('searches by either id and by time', async () => {
    const [, second] = on.server.spool.publish(queue('q'), 2, { spooledTime: 1_600_000_000 });
    const [late] = on.server.spool.publish(on.server.spool.queues.get('q'), 1, { spooledTime: 1_700_000_000 });
    for (const [args, id] of [
      [{ term: second.toUpperCase() }, second],
      [{ term: '9007199254740994' }, second],
      [{ from: '2023-01-01T00:00:00Z' }, late],
    ]) {
      const { hits, scanned, complete } = await on.run('search', { queues: ['q'], fields: ['messageId'], ...args });
      assert.deepEqual([hits.map(({ messageId }) => messageId), scanned, complete], [[id], 3, true]);
    }
  });

  it('shows a queue’s subscriptions, and whether its dead message queue exists', async () => {
    queue('q').subscriptions.push({ subscriptionTopic: 'orders/>', createdByManagement: true });
    const read = await stats('queue', 'q');
    assert.deepEqual((await stats('queueListing', 'subscriptions', read)).rows[0].cells, ['orders/>', 'Yes']);
    const deadQueue = async () => (await stats('sheet', read)).groups[1].facts[0].cell;
    assert.equal((await deadQueue()).badges[0].label, 'Does not exist');
    queue('#DEAD_MSG_QUEUE');
    assert.equal((await deadQueue()).link.queue, '#DEAD_MSG_QUEUE');
    assert.equal((await stats('overview')).resources[0].limit, 1500 * 1024 ** 2);
    assert.equal((await stats('listing', 'vpns')).rows[0].key, 'shop');
  });

  it('masks a consumer’s selector for a user without content access', async () => {
    on.server.spool.bind(queue('q'), { selector: "ssn = '123' AND n > 1" });
    const selector = async () => (await on.rows('listConsumers', { queue: 'q' }))[0].selector;
    assert.equal(await selector(), "ssn = '123' AND n > 1");
    const access = [{ queues: 'q', allow: ['browse', 'payload'] }];
    on.product.load({ connections: [on.server.connection({ access })], masking: [{ property: 'ssn' }] });
    assert.match(await selector(), /^ssn = '?•+/);
    assert.doesNotMatch(await selector(), /123/);
  });

  it('diagnoses a paused queue', async () => {
    queue('q', 1, { egressEnabled: false });
    const { findings } = await on.run('diagnose', { queue: 'q' });
    assert.deepEqual(findings.map(({ code }) => code).sort(), ['no-consumer', 'queue-paused']);
  });
});
