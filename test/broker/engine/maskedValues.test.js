import { diagnosisService } from '../../../src/features/diagnosis/diagnosis.ts';
import assert from 'node:assert/strict';
import { readdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { dataBody, sharedBroker, unique } from '../../support/brokers.js';
import { sharedClassic } from '../../support/classic.js';
import { startCutter } from '../../support/requestCutter.js';
import { assertReport, bodies, writingProduct } from '../../support/writes.js';

const noContent = { access: [{ queues: '*', allow: ['browse', 'payload', 'send', 'delete', 'resubmit', 'manage'] }] };
const secrets = /ann@example|616E6E40|078-05-1120/i;
const products = [];

function start(broker, entry = noContent, masking = [{ property: 'ssn' }], options = {}) {
  products.push(writingProduct({ connections: [broker.connection(entry)], masking }, options));
  return products.at(-1);
}

/** All that is stored but the safety copies, which hold the messages themselves. */
async function stored({ storage }) {
  const entries = await readdir(storage, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => path.join(entry.parentPath, entry.name));
  const records = files.filter((file) => !path.relative(storage, file).startsWith('copies'));
  assert.ok(records.some((file) => file.endsWith('journal.jsonl')));
  return (await Promise.all(records.map((file) => readFile(file, 'utf8')))).join('\n');
}

describe('a masked value', () => {
  afterEach(() => products.splice(0).forEach((product) => product.dispose()));

  for (const [kind, shared] of Object.entries({ Artemis: sharedBroker, Classic: sharedClassic })) {
    it(`that is a message's id is in no row, report, journal or audit line on ${kind}`, async () => {
      const broker = await shared();
      const [product, queue] = [start(broker, noContent, []), await broker.newQueue('ids')];
      const shown = [];
      for (const messageId of ['ann@example.com', { binary: btoa('ann@example.com') }]) {
        shown.push(
          await product.write('send', { queue, message: { messageId, protocol: 'amqp', body: { text: 'x' } } }),
        );
        shown.push(
          await product.engine.reads.messages.browse(product.scope, queue, { offset: 0, limit: 9 }, product.caller),
        );
        const refs = await product.refsOf(queue);
        shown.push(await product.write('delete', { queue, refs, dryRun: true }));
        shown.push(await product.write('delete', { queue, refs }));
        assertReport(shown.at(-1), { status: 'completed', done: 1 });
      }
      assert.equal(await broker.count(queue), 0);
      assert.doesNotMatch(JSON.stringify([shown, await product.run('readAudit')]), secrets);
      assert.doesNotMatch(await stored(product), secrets);
    });
  }

  it("that Classic knows a message by still lets another window reconcile the message's job", async () => {
    const broker = await sharedClassic();
    const cutter = await startCutter(broker.ports.management);
    const entry = { ...noContent, brokerUrl: undefined, managementUrl: cutter.url(broker.managementUrl) };
    const [product, queue] = [start(broker, entry), await broker.newQueue('ids')];
    await broker.send(queue, { message_id: 'ann@example.com', body: 'stays' });
    const refs = await product.refsOf(queue);
    product.whileConfirming(() => void cutter.at('"operation":"remove', 'before'));
    const cut = await product.write('delete', { queue, refs, safetyCopy: false });
    assert.equal(cut.unknown, 1);

    const other = start(broker, entry, [], { storage: product.storage, folder: product.folder });
    const settled = await other.run('reconcileJob', { job: cut.id });
    cutter.close();
    assertReport(settled, { skipped: 1 });
    assert.match(settled.items[0].reason, /still on/);
    assert.deepEqual(await bodies(broker, queue), ['stays']);
    assert.doesNotMatch(JSON.stringify(settled) + (await stored(product)), secrets);
  });

  it('is in no filter, selector, route or form, and routing and edits go by the real filter', async () => {
    const broker = await sharedBroker();
    const filter = "ssn IN ('078-05-1120') AND buyer = 'ann@example.com' AND tenant = 'acme'";
    const [queue, copies] = [await broker.newQueue('picky', { filter }), await broker.newQueue('copies')];
    const divert = await broker.createDivert({ address: queue, forwardingAddress: copies, filter });
    const consumer = await broker.hold(queue, 0, { selector: filter });
    const product = start(broker);
    const { engine, scope, caller } = product;
    const shown = {
      snapshot: await engine.reads.snapshots.read(scope, caller),
      queue: await engine.reads.stats.queue(scope, queue, caller),
      diverts: await product.run('listDiverts'),
      consumers: await product.run('listConsumers', { queue }),
      route: await engine.get(diagnosisService).routeMap(scope, queue, caller),
      queueForm: await engine.writes.pipeline.form('editQueue', scope, { queue }, caller),
      divertForm: await engine.writes.pipeline.form('editDivert', scope, { divert }, caller),
    };
    await consumer.close();
    const masked = "ssn IN ('••••') AND buyer = '••••' AND tenant = 'acme'";
    for (const [where, value] of Object.entries(shown)) {
      assert.doesNotMatch(JSON.stringify(value), secrets, where);
      assert.ok(JSON.stringify(value).includes(masked), where);
    }
    assert.equal((await start(broker, {}).run('listDiverts')).rows.find(({ name }) => name === divert).filter, filter);

    await product.write('editQueue', { queue, settings: { filter: masked, maxConsumers: 3 } });
    await product.write('editDivert', { divert, filter: masked, routingType: 'pass' });
    await product.refuses('editQueue', { queue, settings: { filter: `${masked} AND n = 1` } }, /masked value/);
    const properties = { ssn: '078-05-1120', buyer: 'ann@example.com', tenant: 'acme' };
    assertReport(await product.write('send', { message: { address: queue, properties } }), { done: 1 });
    assert.deepEqual([await broker.count(queue), await broker.count(copies)], [1, 1]);
    await product.write('editQueue', { queue, settings: { filter: 'n = 1' } });
    assert.doesNotMatch(JSON.stringify(product.confirmations), secrets);
  });

  it('is not in plain text that names it', async () => {
    const broker = await sharedBroker();
    const queue = await broker.newQueue('plain');
    await broker.send(queue, 'name: Ann\nssn: 078-05-1120');
    const product = start(broker);
    const [ref] = await product.refsOf(queue);
    const shown = [await product.run('browse', { queue }), await product.run('openMessage', { queue, ref })];
    assert.doesNotMatch(JSON.stringify(shown), secrets);
    assert.match(JSON.stringify(shown), /ssn: ••••/);
  });

  it('is not in the selector of a subscription on Classic', async () => {
    const broker = await sharedClassic();
    const [topic, name] = [unique('prices'), unique('picky')];
    await broker.subscribe(topic, unique('client'), name, "ssn = '078-05-1120'");
    const { engine, scope, caller } = start(broker);
    const { queues } = await engine.reads.snapshots.read(scope, caller);
    const subscription = queues.find((each) => each.address === topic);
    const shown = JSON.stringify([subscription, await engine.reads.stats.sheet(scope, subscription, caller)]);
    assert.match(shown, /ssn = '••••'/);
    assert.doesNotMatch(shown, secrets);
  });

  it('that is a whole body is never sent, although its mark is dropped', async () => {
    const broker = await sharedBroker();
    const [product, queue] = [start(broker), await broker.newQueue('packed')];
    await broker.send(queue, { body: dataBody(Buffer.from([0xff, 0, 0xff])) });
    const [ref] = await product.refsOf(queue);
    const { incomplete, ...message } = await product.run('openMessage', { queue, ref });
    assert.equal(incomplete, 'masked');
    await product.refuses('send', { message }, /hid the whole body/);
    assert.equal(await broker.count(queue), 1);
  });

  it('stays hidden, with an error that names the rule, where a pattern runs away', async () => {
    const broker = await sharedBroker();
    const [product, queue] = [start(broker, noContent, [{ pattern: '(a+)+$' }]), await broker.newQueue('slow')];
    await broker.send(queue, `${'a'.repeat(60)}!`);
    await assert.rejects(product.run('browse', { queue }), {
      kind: 'limit',
      message: /pattern \(a\+\)\+\$ is too slow/,
    });
  });
});
