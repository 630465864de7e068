/** All that is run on the oldest ActiveMQ Classic. Its log is checked last. */
import assert from 'node:assert/strict';
import { classicContracts, classicJmsSetup } from '../support/adapterContractClassic.js';
import { startClassicDistribution } from '../support/classicDistribution.js';
import { jmsSuite } from '../support/jmsSuite.js';
import { assertReport, scheduledFor, writingProduct } from '../support/writes.js';

describe('ActiveMQ Classic 5.16', () => {
  let broker, startUp;
  before(async () => {
    broker = await startClassicDistribution('5.16.7');
    startUp = (await broker.log()).length;
  });
  after(() => broker?.stop());

  // A job that is left with the scheduler makes every queue's count of scheduled messages unknown.
  afterEach(() => broker.mbean(`${broker.objectName},service=JobScheduler,name=JMS`).exec('removeAllJobs()'));

  classicContracts(() => broker, { namesJobDestinations: false });
  jmsSuite({ ...classicJmsSetup, start: () => broker });

  describe('its differences', () => {
    let product;
    before(() => {
      const managementUrl = new URL('/admin/queues.jsp', broker.managementUrl).href;
      const whole = broker.connection({ managementUrl, brokerUrl: broker.brokerUrl, configFile: broker.configFile });
      product = writingProduct({ connections: [whole, broker.connection({ name: 'bare' })] });
    });
    after(() => product?.dispose());
    const scheduledOn = async (queue, connection = 'localhost') =>
      (await product.run('listQueues', { connection })).rows.find(({ name }) => name === queue).scheduledCount;

    it("connects from a page of the console, and shows the broker's and a queue's figures", async () => {
      const { ok, nodes } = await product.engine.connections.test(product.engine.registry.list()[0], product.caller);
      assert.ok(ok, JSON.stringify(nodes));
      assert.match(nodes[0].management.message, /ActiveMQ Classic 5\.16\.7/);
      const queue = await broker.newQueue('orders');
      await broker.send(queue, ['a', 'b']);
      const { stats } = product.engine.reads;
      assert.ok((await stats.overview(product.scope, product.caller)).uptimeMs > 0);
      const sheet = await stats.sheet(
        product.scope,
        await stats.queue(product.scope, queue, product.caller),
        product.caller,
      );
      const facts = new Map(sheet.groups.flatMap(({ facts }) => facts).map(({ label, cell }) => [label, cell?.value]));
      assert.deepEqual([facts.get('Enqueued'), facts.get('Browse limit')], [2, null]);
      const { findings, complete } = await product.run('diagnose', { queue });
      assert.deepEqual([findings.map(({ code }) => code), complete], [['no-consumer'], true]);
    });

    it('finds out over OpenWire which queue a scheduled message is for, and otherwise names the release', async () => {
      const [queue, other] = [await broker.newQueue('later'), await broker.newQueue('other')];
      assert.equal(await scheduledOn(queue), 0);
      const message = { address: queue, body: { text: 'mine' }, delay: 3_600_000 };
      assertReport(await product.write('send', { message }), { status: 'completed', done: 1 });
      await broker.send(
        other,
        [1, 2].map((n) => ({ body: `other ${n}`, ...scheduledFor(3_600_000) })),
      );
      assert.equal(await scheduledOn(queue), null);
      await assert.rejects(product.run('listScheduled', { connection: 'bare', queue }), /Before 6\.1.*"brokerUrl"/);

      const { rows } = await product.run('listScheduled', { queue });
      assert.deepEqual([rows.length, await scheduledOn(queue), await scheduledOn(other)], [1, 1, 2]);
      const removal = await product.write('cancelScheduled', { queue, refs: rows.map(({ ref }) => ref) });
      assertReport(removal, { status: 'completed', done: 1 });
      assert.deepEqual([await scheduledOn(queue), await scheduledOn(other)], [0, 2]);
      assertReport(await product.write('restore', { job: removal.id }), { status: 'completed', done: 1 });
      assert.equal((await product.run('listScheduled', { queue })).rows.length, 1);
    });
  });

  describe('its log', () => {
    it('holds no error and no warning', async () => {
      const log = await broker.log();
      assert.match(log, /^ INFO \| /m, 'The log is not in the form that is looked for.');
      const complaints = log.slice(startUp).match(/^ ?(ERROR|WARN) \|.{0,300}/gm) ?? [];
      assert.deepEqual(complaints.slice(0, 10), []);
    });
  });
});
