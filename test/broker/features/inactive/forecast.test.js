import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import fc from 'fast-check';
import { readActivemqXml } from '../../../../src/model/forecast/activemqXml.ts';
import { PurgePolicy } from '../../../../src/model/forecast/purgePolicy.ts';
import { mostCleanedUp } from '../../../../src/features/inactive/cleanUpInactive.ts';
import { eventually, sharedBroker, startBroker } from '../../../support/brokers.js';
import { sharedClassic, startClassic } from '../../../support/classic.js';
import { buildWorker } from '../../../support/workerBundle.js';
import { assertReport, writingProduct } from '../../../support/writes.js';

const forecastOf = async (product) =>
  new Map((await product.run('forecastInactive')).rows.map((row) => [`${row.kind} ${row.name}`, row]));

describe('the forecast on an ActiveMQ Classic that removes inactive destinations', () => {
  const [sweepMs, timeoutMs] = [250, 4000];
  const collects = 'gcInactiveDestinations="true"';
  const word = fc.constantFrom('a', 'b', '*');
  const pattern = fc.tuple(fc.array(word, { minLength: 1, maxLength: 3 }), fc.boolean());
  const patterns = [
    ...new Set(
      fc
        .sample(pattern, { seed: 8, numRuns: 30 })
        .map(([words, open]) => ['rank', ...words, ...(open ? ['>'] : [])].join('.')),
    ),
  ];
  const policies = [
    `<policyEntry queue=">" ${collects} inactiveTimoutBeforeGC="${timeoutMs}"/>`,
    `<policyEntry queue="spelt.*" ${collects} inactiveTimeoutBeforeGC="\${gc.timeout}"/>`,
    `<policyEntry queue="both" ${collects} inactiveTimoutBeforeGC="${timeoutMs}" inactiveTimeoutBeforeGC="0"/>`,
    `<policyEntry queue="keep.>"/>`,
    `<policyEntry queue="keep.not,listed" ${collects} inactiveTimeoutBeforeGC="${timeoutMs}"/>`,
    `<policyEntry queue="zero" ${collects} inactiveTimeoutBeforeGC="0"/>`,
    `<policyEntry topic="news.>" ${collects} inactiveTimeoutBeforeGC="${timeoutMs}"/>`,
    // The broker shows a queue's maxPageSize, and so which entry it chose.
    ...patterns.map((name, index) => `<policyEntry queue="${name}" maxPageSize="${1000 + index}"/>`),
    '<policyEntry queue="rank.>" maxPageSize="999"/>',
  ].join('\n');
  let broker, product;
  before(async () => {
    const attributes = `schedulePeriodForDestinationPurge="${sweepMs}"`;
    [broker] = await Promise.all([
      startClassic({ attributes, policies, jvmArgs: [`-Dgc.timeout=${timeoutMs}`] }),
      buildWorker(),
    ]);
    product = writingProduct({ connections: [broker.connection({ configFile: broker.configFile })] });
  });
  after(async () => {
    product?.dispose();
    await broker?.stop();
  });

  it('names exactly the destinations that the broker then deletes, while they are watched, browsed and searched', async () => {
    const queues = [
      'idle',
      'spelt.right',
      'both',
      'paused',
      'listed',
      'keep',
      'keep.this',
      'keep.not',
      'zero',
      'holding',
      'consumed',
      'wild.card',
    ];
    const topics = ['news.idle', 'news.durable', 'other'];
    await product.run('forecastInactive');
    // Consumers keep each one alive until all is set up, however slow the machine is.
    const guards = [await broker.hold('>', 0, { selector: 'never = 1' }), await broker.holdTopic('news.>')];
    const clients = [await broker.hold('consumed'), await broker.hold('wild.*')];
    for (const name of queues) await broker.createQueue(name);
    for (const name of topics) await broker.createTopic(name);
    await broker.subscribe('news.durable', 'offline', 'billing');
    await broker.send('holding', 'x'.repeat(1000));
    await broker.queue('paused').exec('pause()');
    const busy = await forecastOf(product);
    assert.deepEqual(
      [...busy.values()].filter(({ verdict }) => verdict !== 'kept'),
      [],
    );
    await Promise.all(guards.map((guard) => guard.close()));

    const wanted = [...queues.map((name) => `queue ${name}`), ...topics.map((name) => `topic ${name}`)];
    const forecast = await eventually(async () => {
      const rows = await forecastOf(product);
      assert.deepEqual([rows.get('queue idle').verdict, rows.get('topic news.idle').verdict], ['at-risk', 'at-risk']);
      return rows;
    });
    const atRisk = wanted.filter((key) => forecast.get(key).verdict === 'at-risk');
    assert.deepEqual(
      wanted.filter((key) => forecast.get(key).verdict === 'unknown'),
      [],
    );
    const present = async () => [
      ...(await broker.queueNames()).map((name) => `queue ${name}`),
      ...(await broker.topicNames()).map((name) => `topic ${name}`),
    ];
    const missedAt = new Map();
    const lookAtAll = async () => {
      const now = await present();
      for (const key of wanted) if (!now.includes(key) && !missedAt.has(key)) missedAt.set(key, Date.now());
      await product.engine.reads.snapshots.read(product.scope, product.caller);
      await product.run('search', { queues: ['*'], term: 'x' });
      for (const queue of ['idle', 'paused', 'holding'])
        await product.run('browse', { queue }).catch(({ kind }) => assert.equal(kind, 'not-found'));
    };
    try {
      await eventually(async () => {
        await lookAtAll();
        assert.deepEqual(
          atRisk.filter((key) => !missedAt.has(key)),
          [],
        );
        assert.ok(Date.now() > Math.max(...missedAt.values()) + 4 * sweepMs);
      }, 60_000);
    } finally {
      await Promise.all(clients.map((client) => client.close()));
    }
    assert.deepEqual([...missedAt.keys()].sort(), atRisk.toSorted());
    assert.deepEqual(atRisk, [
      ...['idle', 'spelt.right', 'both', 'paused', 'listed', 'keep.not'].map((name) => `queue ${name}`),
      'topic news.idle',
    ]);
    for (const key of atRisk) {
      const [earliest, latest] = [Date.parse(forecast.get(key).earliest), Date.parse(forecast.get(key).latest)];
      assert.ok(earliest <= missedAt.get(key) && earliest < latest, key);
    }
    assert.match(await broker.log(), /idle Inactive for longer than 4000 ms/);
    assert.equal(forecast.get('queue spelt.right').rule, 'queue="spelt.*"');

    const probably =
      /The queue idle has gone: the broker probably removed it as inactive. It was at risk under queue=">"/;
    await assert.rejects(product.run('browse', { queue: 'idle' }), probably);
    await product.run('forecastInactive');
    await assert.rejects(product.run('diagnose', { queue: 'idle' }), probably);
    await assert.rejects(product.run('browse', { queue: 'never.there' }), /does not exist/);
  });

  it('chooses among overlapping policy entries as the broker does', async () => {
    const [configured] = readActivemqXml(await readFile(broker.configFile, 'utf8')).brokers;
    const policy = new PurgePolicy(configured, () => undefined);
    const grow = (names) => names.flatMap((name) => ['a', 'b', 'c'].map((each) => `${name}.${each}`));
    const names = [
      'rank',
      ...grow(['rank']),
      ...grow(grow(['rank'])),
      ...grow(grow(grow(['rank']))),
      ...grow(['rank.a.b.a', 'rank.b.b.c']),
    ];
    let certain = 0;
    for (const name of names) {
      const chosen = await broker.queue(await broker.createQueue(name)).read('MaxPageSize');
      const ours = policy
        .entriesFor('queue', name)
        .value.map(({ node }) => Number(node.attributes.get('maxPageSize').value));
      assert.ok(
        ours.includes(chosen),
        `${name}: the broker took ${patterns[chosen - 1000]}, and we ${ours.map((size) => patterns[size - 1000])}`,
      );
      if (ours.length === 1) certain++;
    }
    // Patterns such as a.*.> and a.b.> match each other, and the broker then takes whichever it meets first.
    assert.ok(certain > names.length / 3, `only ${certain} of ${names.length} were certain`);
  });

  it('says unknown, with the reason, with no file or a missing one', async () => {
    await broker.createQueue('keep.one');
    for (const [configFile, reason] of [
      [undefined, /Set "configFile"/],
      ['missing.xml', /missing\.xml cannot be used\. It does not exist/],
    ]) {
      product.load({ connections: [broker.connection({ configFile })] });
      const row = (await forecastOf(product)).get('queue keep.one');
      assert.deepEqual([row.verdict, row.earliest, row.latest], ['unknown', null, null]);
      assert.match(row.reason, reason);
    }
  });
});

describe('the forecast on an Artemis with auto-delete', () => {
  let broker, product;
  before(async () => {
    broker = await startBroker({ core: { 'address-queue-scan-period': 200 } });
    product = writingProduct({ connections: [broker.connection()] });
  });
  after(async () => {
    product?.dispose();
    await broker?.stop();
  });

  it('names the queues that the broker then deletes, with or without their messages', async () => {
    const settings = {
      autoDeleteQueues: true,
      autoDeleteQueuesDelay: 4000,
      autoDeleteAddresses: true,
      autoDeleteAddressesDelay: 600_000,
    };
    await broker.addressSettings('auto.#', settings);
    await broker.addressSettings('auto.full', { ...settings, autoDeleteQueuesMessageCount: -1 });
    await broker.createQueue('declared');
    const consumers = [];
    for (const name of ['auto.idle', 'auto.full', 'auto.holding', 'auto.consumed']) {
      await broker.send(name, ['a', ...(/full|holding/.test(name) ? ['b'] : [])]);
      const consumer = await broker.hold(name, 1);
      consumer.accept();
      consumers.push(consumer);
    }
    await broker.createQueue('auto.unused', { 'auto-delete': true });
    const staying = consumers.pop();
    assert.equal((await forecastOf(product)).get('queue auto.idle').verdict, 'kept');
    await Promise.all(consumers.map((consumer) => consumer.close()));
    try {
      const forecast = await forecastOf(product);
      const names = ['auto.idle', 'auto.full', 'auto.holding', 'auto.consumed', 'auto.unused', 'declared'];
      assert.deepEqual(
        names.map((name) => forecast.get(`queue ${name}`).verdict),
        ['at-risk', 'at-risk', 'kept', 'kept', 'unknown', 'kept'],
      );
      assert.match(forecast.get('queue auto.full').reason, /holds 1 message, which would go with it/);
      await eventually(async () => {
        const left = await broker.read('QueueNames');
        assert.deepEqual(
          names.filter((name) => left.includes(name)),
          names.slice(2),
        );
      });
      await assert.rejects(product.run('browse', { queue: 'auto.idle' }), /probably removed it as inactive/);
      assert.equal((await forecastOf(product)).get('address auto.idle').verdict, 'at-risk');
    } finally {
      await staying.close();
    }
  });
});

for (const [title, start, exists] of [
  ['ActiveMQ Classic', sharedClassic, async (broker, name) => (await broker.queueNames()).includes(name)],
  ['Artemis', sharedBroker, async (broker, name) => (await broker.read('QueueNames')).includes(name)],
]) {
  describe(`Clean Up Inactive on ${title}`, () => {
    let broker, product;
    beforeEach(async () => {
      broker = await start();
      product = writingProduct({ connections: [broker.connection()] });
    });
    afterEach(() => product?.dispose());
    const inactive = async (idleSeconds, on = product) =>
      (await on.run('listInactive', { idleSeconds })).rows.map(({ name }) => name);

    it('deletes the picked destinations, and leaves each that is used after the preview', async () => {
      const names = await Promise.all([0, 1, 2, 3, 4].map(() => broker.newQueue('idle')));
      const [idle, filled, passed, attached, unpicked] = names;
      const topic = await (broker.createTopic
        ? broker.createTopic(broker.unique('topic'))
        : broker.createAddress(broker.unique('topic'), 'multicast'));
      const listed = await inactive(0);
      assert.ok([...names, topic].every((name) => listed.includes(name)));
      let consumer;
      product.whileConfirming(async () => {
        await Promise.all([broker.send(filled, 'x'), broker.send(passed, 'x')]);
        await broker.consume(passed);
        await broker.waitForCount(passed, 0);
        consumer = await broker.hold(attached);
      });
      const report = await product
        .write('cleanUpInactive', { destinations: [idle, filled, passed, attached, topic], idleSeconds: 0 })
        .finally(() => consumer?.close());
      assertReport(report, { status: 'partial', done: 2, skipped: 3 });
      assert.match(product.modal(), /Delete 5 inactive destinations/);
      assert.ok(JSON.stringify(await product.run('readAudit')).includes(idle));
      assert.deepEqual(await Promise.all(names.map((name) => exists(broker, name))), [false, true, true, true, true]);
      const left = await (broker.topicNames ? broker.topicNames() : broker.read('AddressNames'));
      assert.ok(!left.includes(topic));
      assert.deepEqual(
        (await inactive(0)).filter((name) => [filled, unpicked].includes(name)),
        [unpicked],
      );
    });

    it('counts the time from when it was first seen unused, in this window or the one before', async () => {
      const [queue, state] = [await broker.newQueue('idle'), new Map()];
      const windows = [0, 1].map(() => writingProduct({ connections: [broker.connection()] }, { state }));
      const sinceIn = async (on) => (await on.run('listInactive')).rows.find(({ name }) => name === queue).idleSince;
      try {
        const since = await sinceIn(windows[0]);
        assert.equal(await sinceIn(windows[1]), since);
        assert.ok(!(await inactive(3600, windows[1])).includes(queue));
        await windows[1].refuses(
          'cleanUpInactive',
          { destinations: [queue], idleSeconds: 3600 },
          /seen unused for only/,
        );
        await broker.send(queue, 'x');
        await broker.consume(queue);
        await eventually(async () => assert.ok((await sinceIn(windows[1])) > since));
      } finally {
        for (const each of windows) each.dispose();
      }
    });

    it('leaves a dead-letter queue, and refuses more destinations than one job takes', async () => {
      const queue = await broker.newQueue('DLQ');
      if (!broker.createTopic) await broker.addressSettings(queue, { deadLetterAddress: queue });
      await product.refuses('cleanUpInactive', { destinations: [queue], idleSeconds: 0 }, /takes dead letters/);
      const destinations = Array.from({ length: mostCleanedUp + 1 }, (_, n) => `q${n}`);
      await product.refuses('cleanUpInactive', { destinations, idleSeconds: 0 }, { kind: 'invalid-input' });
    });
  });
}
