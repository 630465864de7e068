import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../../support/brokers.js';
import { startCutter } from '../../support/requestCutter.js';
import {
  assertReport,
  bodies,
  filledQueue,
  names,
  numbered,
  scheduledFor,
  withDeadLetters,
  writingOn,
} from '../../support/writes.js';

describe('policy on writes', () => {
  let broker, product;
  writingOn('2.57', (...given) => ([broker, product] = given));
  const configure = (overrides, rest) => product.load({ connections: [broker.connection(overrides)], ...rest });
  const audit = async () => (await product.run('readAudit', { connection: undefined })).rows;

  it('refuses every declared action on a read-only connection, and leaves the broker as it was', async () => {
    const { queue: target, dlq: queue } = await withDeadLetters(broker, numbered(3));
    const { id: job } = await product.write('delete', { queue, all: true, limit: 1 });
    const [ref] = await product.refsOf(queue);
    const divert = await broker.createDivert({ address: queue, forwardingAddress: target });
    const fresh = broker.unique('fresh');
    const values = {
      ...{ queue, target, job, ref, divert, address: queue, forwardingAddress: target, all: true, effect: 'copies' },
      ...{ routingTypes: ['anycast', 'multicast'], settings: { maxConsumers: 1 }, consumer: '1', client: 'c' },
      message: { address: queue, body: { text: 'x' } },
      ...{ destinations: [target], idleSeconds: 60 },
    };
    const state = async () => [
      await Promise.all(
        [queue, target].map((name) =>
          broker.queue(name).read(['MessageCount', 'MessagesAdded', 'Paused', 'Enabled', 'MaxConsumers']),
        ),
      ),
      await broker.address(queue).read(['BindingNames', 'RoutingTypes', 'Paused', 'BlockedViaManagement']),
      await broker.exec('getAddressSettingsAsJSON(java.lang.String)', queue),
      (await broker.read('AddressNames')).includes(fresh),
    ];
    const before = await state();
    const wire = await startCutter(broker.ports.management);
    configure({ readOnly: true, managementUrl: wire.url(broker.managementUrl) });
    const { pipeline } = product.engine.writes;
    for (const action of pipeline.actions) {
      const keys = Object.entries(action.arguments)
        .filter(([key, schema]) => ['all', 'message'].includes(key) || !schema.safeParse(undefined).success)
        .map(([key]) => key)
        .filter((key) => !(action.onJob && key === 'queue'));
      const creates = (key) => action.name.toLowerCase() === `create${key}`;
      const args = Object.fromEntries(keys.map((key) => [key, creates(key) ? fresh : (values[key] ?? queue)]));
      const refusal = action.targetConnections ? /no development connection/ : /is read-only/;
      for (const quiet of [true, false]) await product.refuses(action.name, { ...args, quiet }, refusal);
      const [entry] = await audit();
      assert.deepEqual([entry.action, entry.outcome], [action.name, 'refused']);
    }
    assert.equal(wire.times('POST'), 0);
    for (const { name } of pipeline.actions)
      assert.notEqual((await pipeline.availability(name, product.scope, queue)).state, 'available');
    wire.close();
    assert.ok(pipeline.actions.length >= 36);
    assert.deepEqual([await state(), product.questions], [before, []]);
  });

  it('names the connection that was asked, where two have the same queue', async () => {
    const queue = await filledQueue(broker, numbered(2));
    const connections = [
      broker.connection({ name: 'prod', environment: 'live' }),
      broker.connection({ name: 'dev', environment: 'development' }),
    ];
    product.load({ connections, environments: { live: { policy: 'read-only' } } });
    await product.refuses('purge', { connection: 'prod', queue }, /"prod" \(live\) is read-only/);
    const [{ connection, environment, action, outcome, queue: named }] = await audit();
    assert.deepEqual([connection, environment, action, outcome, named], ['prod', 'live', 'purge', 'refused', queue]);
    await product.write('purge', { connection: 'dev', queue });
    assert.equal(product.confirmations[0].message, `Purge 2 messages from ${queue} on "dev" (development)?`);
  });

  it('wants a reason for what cannot be taken back, and in production a change reference too', async () => {
    const { queue: target, dlq: queue } = await withDeadLetters(broker, numbered(3));
    const first = { queue, all: true, limit: 1 };
    for (const [name, args] of [
      ['purge', { queue }],
      ['delete', first],
      ['move', { ...first, target }],
      ['deliverNow', first],
    ]) {
      await product.refuses(name, { ...args, reason: ' ' }, /needs a reason/);
    }
    await product.refuses('purge', { queue, reason: 'x'.repeat(1001) }, /"reason" is not valid/);
    assertReport(await product.run('retry', first), { done: 1 });
    configure({ environment: 'PROD' });
    await assert.rejects(product.run('retry', first), /needs a reason and a change reference/);
    assertReport(await product.write('pause', { queue }), { done: 1 });
    const { id } = await product.write('retry', { ...first, changeReference: 'CHG-1' });
    const [{ time, version, ...entry }] = await audit();
    assert.deepEqual(entry, {
      ...{ actor: 'tester', environment: 'PROD', connection: broker.name, broker: await broker.read('NodeID') },
      ...{ action: 'retry', queue, outcome: 'completed', reason: 'a test', changeReference: 'CHG-1', job: id },
      title: `Retry 1 message from ${queue}`,
      ...{ chosen: 'the first 1', counts: { planned: 1, done: 1, skipped: 0, failed: 0, unknown: 0 } },
    });
    assert.ok(version === 1 && Date.parse(time) <= Date.now());
  });

  it('has the name typed for a whole queue in a guarded environment, and offers the last answers again', async () => {
    const queue = await filledQueue(broker, numbered(3));
    configure({ environment: 'production' });
    const answers = { reason: 'a flood', changeReference: 'INC-7', name: 'another' };
    product.onAsk = ({ kind }) => answers[kind];
    assert.equal(await product.run('purge', { queue, quiet: false }), undefined);
    assert.deepEqual([product.confirmations, await broker.count(queue)], [[], 3]);
    answers.name = queue;
    assertReport(await product.run('delete', { queue, all: true, quiet: false }), { done: 3, reason: 'a flood' });
    const asked = product.questions.slice(3).map(({ kind, value }) => [kind, value]);
    assert.deepEqual(asked, [
      ['reason', 'a flood'],
      ['changeReference', 'INC-7'],
      ['name', undefined],
    ]);
  });

  it('offers a reason again only on the same queue', async () => {
    const [queue, other] = [await broker.newQueue('one'), await broker.newQueue('other')];
    configure({ environment: 'production' });
    product.onAsk = ({ kind }) => `my ${kind}`;
    for (const [name, on] of [
      ['pause', queue],
      ['pause', other],
      ['resume', queue],
    ])
      await product.run(name, { queue: on, quiet: false });
    const offered = product.questions.filter(({ kind }) => kind === 'reason').map(({ value }) => value);
    assert.deepEqual(offered, [undefined, undefined, 'my reason']);
  });

  it('has the name typed wherever a delete leaves nothing, and calls no deletion "Cancel"', async () => {
    const queue = await filledQueue(broker, [...numbered(3), ...numbered(6, () => scheduledFor(3_600_000), 3)]);
    configure({ environment: 'production' });
    product.onAsk = ({ kind }) => (kind === 'name' ? queue : 'a test');
    product.onConfirm = () => undefined;
    for (const [name, args, isTyped] of [
      ['delete', { all: true, limit: 2 }, false],
      ['delete', { all: true, limit: 3 }, true],
      ['delete', { selector: 'n >= 0' }, true],
      ['cancelScheduled', { all: true, limit: 5 }, false],
      ['cancelScheduled', { all: true }, true],
    ]) {
      await product.run(name, { queue, ...args, quiet: false });
      assert.equal(product.questions.at(-1).kind === 'name', isTyped, `${name} ${JSON.stringify(args)}`);
    }
    const { message, buttons } = product.confirmations.at(-1);
    assert.match(message, /^Delete 6 scheduled messages from /);
    assert.deepEqual(buttons, ['Delete Scheduled', 'Delete Without Undo']);
  });

  it('names a few picked messages in the confirmation as their list shows them, and stores no such name', async () => {
    const access = (...allow) =>
      configure({ access: [{ queues: '*', allow }] }, { masking: [{ pattern: 'tok_[a-z0-9]+' }] });
    const queue = await filledQueue(
      broker,
      numbered(7, (n) => ({ body: `PICKED ${n} tok_4471` })),
    );
    const named = async (count) => {
      await product.write('delete', { queue, refs: (await product.refsOf(queue)).slice(0, count) });
      return product.modal().match(/^• .*/gm);
    };
    access('browse', 'payload', 'delete');
    assert.deepEqual(await named(2), ['• m0 · PICKED 0 ••••', '• m1 · PICKED 1 ••••']);
    access('browse', 'delete');
    assert.deepEqual(await named(1), ['• m2']);
    await broker.send(queue, numbered(2, undefined, 7));
    assert.equal(await named(6), null);
    for (const name of readdirSync(product.storage, { recursive: true }).map((each) => join(product.storage, each)))
      if (statSync(name).isFile()) assert.doesNotMatch(readFileSync(name, 'latin1'), /PICKED/, name);
  });

  it('holds the access flags of the source and of the target', async () => {
    const { queue: target, dlq: queue } = await withDeadLetters(broker, numbered(3));
    const allow = (source, onTarget) =>
      configure({
        access: [
          { queues: queue, allow: source },
          { queues: target, allow: onTarget },
        ],
      });
    const all = { queue, all: true };
    allow(['browse'], ['send']);
    for (const [name, flag] of [
      ['retry', 'resubmit'],
      ['delete', 'delete'],
      ['expire', 'manage'],
    ]) {
      await product.refuses(name, all, new RegExp(`needs "${flag}" access to ${queue}`));
    }
    allow(['browse', 'move', 'resubmit', 'manage'], ['browse']);
    await product.refuses('deleteQueue', { queue }, /needs "delete" access/);
    await product.refuses('move', { ...all, target }, new RegExp(`needs "send" access to ${target}`));
    await product.refuses('retry', all, new RegExp(`needs "send" access to ${target}`));
    await product.refuses('retry', { queue, selector: 'n = 99' }, /needs "content" access/);
    allow(['browse', 'move', 'resubmit'], ['send', 'browse', 'content']);
    for (const name of ['move', 'resubmit']) await product.refuses(name, { ...all, target }, /easier to read/);
    allow(['move'], ['send']);
    const report = await product.write('move', { ...all, target });
    assert.deepEqual(
      [report.items.map(({ messageId }) => messageId), await bodies(broker, target)],
      [[null, null, null], names(3)],
    );
  });

  it('masks message ids in a report as it does in a list', async () => {
    configure({}, { masking: [{ pattern: 'tok_[a-z0-9]+' }] });
    const queue = await filledQueue(broker, { message_id: 'card tok_4471', body: 'x' });
    const [{ messageId }] = (await product.write('purge', { queue })).items;
    assert.match(messageId, /^card (?!tok_4471)/);
  });

  it('checks the policy again after the confirmation, and as a job runs', async () => {
    const [queue, target] = [await filledQueue(broker, numbered(200)), await broker.newQueue('target')];
    product.whileConfirming(() => configure({ readOnly: true }));
    await assert.rejects(product.write('move', { queue, all: true, target }), /is read-only/);
    assert.equal(await broker.count(target), 0);
    configure({});
    const running = product.write('move', { queue, all: true, target, ratePerSecond: 5 });
    await eventually(async () => assert.ok((await broker.count(target)) > 0));
    configure({ readOnly: true });
    const report = await running;
    assertReport(report, { status: 'partial', done: await broker.count(target), skipped: await broker.count(queue) });
    assert.match(report.notes[0], /is read-only/);
  });

  it('keeps passwords, bodies, property values, group ids and selectors out of the log, audit trail and journals', async () => {
    const planted = () => ({
      body: 'PLANTED body',
      group_id: 'PLANTED-group',
      application_properties: { card: 'PLANTED value' },
    });
    const { queue: target, dlq: queue } = await withDeadLetters(broker, numbered(30, planted));
    await broker.send(
      queue,
      numbered(2, () => ({ ...planted(), ...scheduledFor(3_600_000) })),
    );
    const selector = "card = 'PLANTED value'";
    const some = { queue, selector, limit: 1 };
    const [ref] = await product.refsOf(queue, { selector });
    await product.run('openMessage', { queue, ref });
    const message = { address: target, properties: { card: 'PLANTED value' }, body: { text: 'PLANTED body' } };
    const wire = await startCutter(broker.ports.management);
    configure({ managementUrl: wire.url(broker.managementUrl) });
    for (const name of ['retry', 'deadLetter', 'expire', 'deliverNow', 'cancelScheduled'])
      await product.write(name, some).catch(() => undefined);
    await product.write('resubmit', { ...some, target, dryRun: true });
    await product.write('restore', { job: (await product.write('delete', some)).id });
    await product.write('send', { message });
    await product.run('cancelJob', {
      job: (await product.write('delete', { ...some, at: '2100-01-01T00:00:00Z' })).id,
    });
    for (const [name, args] of [
      ['delete', { queue, selector: "card = 'PLANTED" }],
      ['delete', { queue, selector: 'card = "PLANTED value"' }],
      ['delete', { queue, selector: "card = 'PLANTED nothing'" }],
      ['unpinGroup', { queue, group: 'PLANTED-group' }],
      ['send', { message: { ...message, properties: { card: { int: 'PLANTED value' } } } }],
    ]) {
      await assert.rejects(product.write(name, args), name);
    }
    void wire.at('moveMessage', 'mid');
    await product.run('reconcileJob', { job: (await product.write('move', { queue, selector, target })).id });
    wire.close();

    const files = readdirSync(product.storage, { recursive: true }).filter((name) =>
      statSync(join(product.storage, name)).isFile(),
    );
    const holding = (text) =>
      files.filter((name) => readFileSync(join(product.storage, name), 'latin1').includes(text));
    assert.ok(holding('"refused"').length === 1 && holding('"step"').length >= 6);
    assert.deepEqual(
      [[...new Set(holding('PLANTED').map((name) => name.replace(/[\\/].*[\\/]/, ' ')))], holding(broker.password)],
      [['copies messages.bin'], []],
    );
    assert.doesNotMatch(JSON.stringify([product.logged, [...product.state]]), new RegExp(`PLANTED|${broker.password}`));
  });
});
