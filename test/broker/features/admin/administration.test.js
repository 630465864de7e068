import assert from 'node:assert/strict';
import { eventually, sharedBroker, startBroker, unique, versions } from '../../../support/brokers.js';
import { productFor } from '../../../support/product.js';

for (const version of versions) {
  describe(`administration on ${version}`, function () {
    this.timeout(120_000);
    let broker, product, queue, held;
    before(async () => (broker = await sharedBroker(version)));
    beforeEach(async () => {
      product = productFor({ connections: [broker.connection()] });
      queue = await broker.newQueue('admin');
      held = [];
    });
    afterEach(async () => {
      product.dispose();
      await Promise.all(held.map((consumer) => consumer.close()));
    });
    const hold = async (...args) => (held.push(await broker.hold(...args)), held.at(-1));
    const run = (name, args) => product.run(name, { reason: 'test', ...args });
    const completes = async (name, args) => {
      const report = await run(name, args);
      assert.equal(report.status, 'completed', JSON.stringify([report.items, report.notes]));
      assert.equal(report.action, name);
      return report;
    };
    const refused = async (name, args, cause) => {
      const before = product.confirmations.length;
      await assert.rejects(run(name, args), cause);
      assert.equal(product.confirmations.length, before, 'it was refused before the confirmation');
    };
    const said = () => product.confirmations.at(-1).detail;
    const subscription = (address, more) => broker.newQueue('sub', { address, routingType: 'multicast', ...more });
    const settingsOf = async (match) => JSON.parse(await broker.exec('getAddressSettingsAsJSON', match));
    const divertOf = (address, name) =>
      broker.mbean(`${broker.address(address).objectName},subcomponent=diverts,divert="${name}"`);

    describe('queues', () => {
      it('pauses and resumes, and a dry run or a declined confirmation changes nothing', async () => {
        const paused = () => broker.queue(queue).read(['Paused', 'PersistedPause']);
        assert.equal((await completes('pause', { queue, dryRun: true })).doneLabel, 'would pause');
        product.onConfirm = () => undefined;
        assert.equal(await run('pause', { queue }), undefined);
        assert.equal((await paused()).Paused, false);
        product.onConfirm = ({ buttons }) => buttons[0];
        await completes('pause', { queue, persist: true });
        assert.deepEqual(await paused(), { Paused: true, PersistedPause: true });
        await completes('resume', { queue });
        assert.equal((await paused()).Paused, false);
        await refused('pause', { queue: `${queue}x` }, /does not exist/);
      });

      it('reaches only the queue of that name, whatever signs it holds', async () => {
        const base = unique('odd');
        const names = ['.*', '.a', '"b', '\\b', ',b=c', ':b', '/b', ' b', '<u>'].map((end) => base + end);
        for (const name of names) await broker.createQueue(name, { address: base });
        for (const [index, name] of names.entries()) {
          await completes('pause', { queue: name });
          const paused = await Promise.all(names.map((each) => broker.queue(each).read('Paused')));
          assert.deepEqual(
            paused,
            names.map((_, at) => at <= index),
          );
        }
      });

      it('needs no change reference to pause or block in production, but does to resume', async () => {
        product.load({ connections: [broker.connection({ environment: 'production' })] });
        await completes('pause', { queue });
        await completes('block', { address: queue });
        await refused('resume', { queue }, /needs a change reference/);
      });

      it('says truly where new messages go once a queue is disabled', async () => {
        await completes('disable', { queue });
        assert.match(said(), /will be lost.*Pause.*Block/s);
        await broker.send(queue, 'lost');
        await completes('enable', { queue });
        await broker.send(queue, 'kept');
        assert.deepEqual(
          (await broker.browse(queue)).map(({ body }) => body),
          ['kept'],
        );

        const sharer = await broker.newQueue('sharer', { address: queue });
        await refused('disable', { queue }, new RegExp(`turn beside ${sharer}.*would be lost.*1 = 0`));
        await completes('editQueue', { queue, settings: { filter: '1 = 0' } });
        await broker.send(queue, ['a', 'b', 'c', 'd']);
        await broker.waitForCount(sharer, 4);
      });

      it('refuses a setting that would discard what the queue holds', async () => {
        await broker.send(queue, ['a', 'b']);
        for (const settings of [{ ringSize: 1 }, { purgeOnNoConsumers: true }]) {
          await refused('editQueue', { queue, settings }, /holds 2 messages.*discard/);
        }
        await completes('editQueue', { queue, settings: { ringSize: 2 } });
        assert.equal(await broker.count(queue), 2);
      });

      it('creates a queue with its settings, and with a filter in the words of the broker', async () => {
        const name = unique('new');
        const settings = { filter: 'JMSPriority > 4', maxConsumers: 2, lastValueKey: 'k', ringSize: 3 };
        await completes('createQueue', { queue: name, settings });
        assert.match(said(), /discard the oldest/);
        assert.deepEqual(await broker.queue(name).read(['Filter', 'MaxConsumers', 'LastValueKey', 'Durable']), {
          ...{ Filter: 'AMQPriority > 4', MaxConsumers: 2, LastValueKey: 'k', Durable: true },
        });
        await refused('createQueue', { queue: name }, /already exists/);
        await refused('createQueue', { queue: 'a::b' }, /cannot be used/);
        await refused('createQueue', { queue: unique(), settings: { ringsize: 1 } }, /Did you mean "ringSize"/);
      });

      it('keeps the filter through an edit, and refuses a change that the broker would ignore', async () => {
        const name = await broker.newQueue('filtered', { filter: "t = 'a'", 'max-consumers': 3 });
        const read = () => broker.queue(name).read(['Filter', 'Exclusive', 'MaxConsumers']);
        await completes('editQueue', { queue: name, settings: { exclusive: true } });
        assert.match(said(), /exclusive: false → true/);
        assert.deepEqual(await read(), { Filter: "t = 'a'", Exclusive: true, MaxConsumers: 3 });
        await completes('editQueue', { queue: name, settings: { filter: null } });
        assert.deepEqual(await read(), { Filter: null, Exclusive: true, MaxConsumers: 3 });
        await refused('editQueue', { queue: name, settings: { durable: false } }, /cannot be changed/);
        await refused('editQueue', { queue: name, settings: { lastValue: true } }, /cannot be changed/);
        await refused('editQueue', { queue: name, settings: { maxConsumers: '4' } }, /whole number/);
      });

      it('can change every setting that its form offers as changeable', async () => {
        const fields = await product.engine.writes.pipeline.form('editQueue', product.scope, { queue }, product.caller);
        const values = { boolean: true, integer: 5, text: 'first', selector: 'n = 1' };
        const settings = Object.fromEntries(
          fields.filter(({ fixed }) => !fixed).map(({ key, kind }) => [key, values[kind]]),
        );
        await completes('editQueue', { queue, settings });
        assert.deepEqual(await broker.queue(queue).read(['RingSize', 'GroupFirstKey']), {
          RingSize: 5,
          GroupFirstKey: 'first',
        });
      });

      it('leaves a disabled, paused queue so through an edit', async () => {
        await broker.queue(queue).exec('disable()');
        await broker.queue(queue).exec('pause()');
        await completes('editQueue', { queue, settings: { maxConsumers: 1 } });
        assert.deepEqual(await broker.queue(queue).read(['Enabled', 'Paused']), { Enabled: false, Paused: true });
      });

      it('writes nothing over a change that was made while the confirmation was open', async () => {
        product.onConfirm = async ({ buttons }) => {
          await broker.exec('updateQueue(java.lang.String)', JSON.stringify({ name: queue, 'max-consumers': 9 }));
          return buttons[0];
        };
        assert.equal((await run('editQueue', { queue, settings: { maxConsumers: 1 } })).status, 'failed');
        assert.equal(await broker.queue(queue).read('MaxConsumers'), 9);
      });
    });

    describe('addresses', () => {
      it('creates, changes and deletes one, but never takes a queue with it', async () => {
        const address = unique('address');
        await completes('createAddress', { address, routingTypes: ['multicast'] });
        await completes('editAddress', { address, routingTypes: ['multicast', 'anycast'] });
        assert.deepEqual((await broker.address(address).read('RoutingTypes')).sort(), ['ANYCAST', 'MULTICAST']);
        await completes('deleteAddress', { address });
        assert.ok(!(await broker.read('AddressNames')).includes(address));
        await refused('deleteAddress', { address: queue }, /still has/);
        await refused('editAddress', { address: queue, routingTypes: ['multicast'] }, /must stay anycast/);
      });

      it('pauses and resumes every queue on it, and refuses to resume one of them alone', async () => {
        await completes('pauseAddress', { address: queue });
        assert.equal(await broker.queue(queue).read('Paused'), true);
        await refused('resume', { queue }, /address .* is paused/);
        await completes('resumeAddress', { address: queue });
        assert.equal(await broker.queue(queue).read('Paused'), false);
      });

      it('holds a producer back until it is unblocked', async () => {
        await completes('block', { address: queue });
        const sending = broker.send(queue, 'waited');
        await eventually(async () => {
          const options = JSON.stringify({ field: 'address', operation: 'EQUALS', value: queue });
          assert.equal(JSON.parse(await broker.exec('listProducers', options, 1, 10)).count, 1);
        });
        assert.equal(await broker.count(queue), 0);
        await completes('unblock', { address: queue });
        await sending;
        await broker.waitForCount(queue, 1);
      });

      it('needs "manage" on each queue of the address', async () => {
        const guarded = await subscription(queue);
        product.load({ connections: [broker.connection({ access: [{ queues: guarded, allow: ['browse'] }] })] });
        const cause = new RegExp(`"manage" access to ${guarded}`);
        await refused('block', { address: queue }, cause);
        await refused('editAddressSettings', { address: queue, settings: { maxDeliveryAttempts: 9 } }, cause);
      });
    });

    describe('address settings', () => {
      it('shows the diff, and saves without dropping any other key', async () => {
        await broker.addressSettings(queue, { redeliveryDelay: 250, redeliveryMultiplier: 1.5, maxSizeBytes: 2 ** 40 });
        const before = await settingsOf(queue);
        await completes('editAddressSettings', { address: queue, settings: { maxDeliveryAttempts: 4 } });
        assert.match(said(), /maxDeliveryAttempts: 1 → 4.*Only what differs/s);
        assert.deepEqual(await settingsOf(queue), { ...before, maxDeliveryAttempts: 4 });
        await completes('editAddressSettings', { address: queue, settings: { redeliveryDelay: null } });
        assert.equal((await settingsOf(queue)).redeliveryDelay, undefined);
      });

      it('leaves inherited values to follow their wider matches, and keeps its own', async () => {
        const [stem, last] = [unique('shop'), unique('eu').replace('.', '-')];
        const address = `${stem}.orders.${last}`;
        const wider = (n) =>
          Promise.all([
            broker.addressSettings(`${stem}.#`, { redeliveryDelay: n, expiryDelay: n, maxDeliveryAttempts: 7 }),
            broker.addressSettings(`${stem}.*.${last}`, { maxRedeliveryDelay: n }),
            broker.addressSettings(`${address}.#`, { redistributionDelay: n }),
          ]);
        await wider(100);
        // One of its own is what the widest match has, and not what it would inherit.
        await broker.addressSettings(address, { expiryDelay: 5, maxDeliveryAttempts: 1 });
        const before = await settingsOf(address);
        await completes('editAddressSettings', { address, settings: { defaultRingSize: 9 } });
        await completes('editAddressSettings', { address: `${stem}.orders.#`, settings: { idCacheSize: 8 } });
        await wider(200);
        const followed = { redeliveryDelay: 200, maxRedeliveryDelay: 200, redistributionDelay: 200, idCacheSize: 8 };
        assert.deepEqual(await settingsOf(address), { ...before, ...followed, defaultRingSize: 9 });
      });

      it('keeps a value of its own where competing wider matches hide what it would inherit', async () => {
        const [stem, last] = [unique('shop'), unique('eu').replace('.', '-')];
        const address = `${stem}.${last}`;
        await broker.addressSettings(`${stem}.#`, { maxDeliveryAttempts: 7 });
        await broker.addressSettings(`*.*.${last}`, { maxDeliveryAttempts: 1 });
        await broker.addressSettings(address, { maxDeliveryAttempts: 7 });
        await completes('editAddressSettings', { address, settings: { defaultRingSize: 9 } });
        assert.equal((await settingsOf(address)).maxDeliveryAttempts, 7);
      });

      it('offers no setting that the broker ignores', async () => {
        const address = unique('unused');
        const { pipeline } = product.engine.writes;
        const fields = await pipeline.form('editAddressSettings', product.scope, { address }, product.caller);
        const valueOf = ({ kind, choices }) =>
          choices?.at(-1) ?? { boolean: true, integer: 4096, number: 0.5, text: 'x' }[kind];
        const settings = Object.fromEntries(fields.map((field) => [field.key, valueOf(field)]));
        await completes('editAddressSettings', { address, settings });
        assert.deepEqual(await settingsOf(address), settings);
      });

      it('refuses a misspelt key, a number in quotes and sizes that do not fit', async () => {
        const edit = (settings, cause) => refused('editAddressSettings', { address: queue, settings }, cause);
        await edit({ maxDeliveryAtempts: 3 }, /Did you mean "maxDeliveryAttempts"/);
        await edit({ maxDeliveryAttempts: '3' }, /without quotes/);
        await edit({ maxSizeBytes: 1000 }, /pageSizeBytes .* must not exceed/);
      });
    });

    describe('diverts', () => {
      it('creates one, keeps its filter through an edit, and deletes it', async () => {
        const [divert, first, second] = [unique('divert'), await broker.newQueue('to'), await broker.newQueue('to')];
        const send = () => broker.send(queue, [{ body: 'a', application_properties: { n: 1 } }, 'b']);
        const counts = (...expected) =>
          eventually(async () =>
            assert.deepEqual(await Promise.all([queue, first, second].map((name) => broker.count(name))), expected),
          );
        await completes('createDivert', {
          divert,
          address: queue,
          forwardingAddress: first,
          effect: 'moves',
          filter: 'n = 1',
        });
        await send();
        await counts(1, 1, 0);
        await completes('editDivert', { divert, forwardingAddress: second });
        assert.equal(await divertOf(queue, divert).read('Filter'), 'n = 1');
        await send();
        await counts(2, 1, 1);
        await completes('editDivert', { divert, filter: null });
        await send();
        await counts(2, 1, 3);
        await completes('deleteDivert', { divert });
        await send();
        await counts(4, 1, 3);
      });

      it('refuses one that would loop, lose messages or lead to where they are easier to read', async () => {
        const other = await broker.newQueue('other');
        const create = (more, cause) =>
          refused(
            'createDivert',
            { divert: unique(), address: queue, forwardingAddress: other, effect: 'moves', ...more },
            cause,
          );
        await create({ forwardingAddress: unique('nowhere') }, /would be lost/);
        await create({ divert: other }, /already exists/);
        product.load({ connections: [broker.connection({ access: [{ queues: queue, allow: ['manage'] }] })] });
        await create({}, /easier to read/);
        await broker.createDivert({ address: other, forwardingAddress: queue });
        await create({}, /loop/);
      });
    });

    describe('consumers and groups', () => {
      it('closes one consumer, whose messages return, and leaves the other', async () => {
        await broker.send(queue, ['a', 'b']);
        await hold(queue, 2);
        await hold(queue);
        const { rows } = await product.run('listConsumers', { queue });
        const consumer = rows.find(({ inFlight }) => inFlight === 2).id;
        await assert.rejects(product.run('closeConsumer', { queue, consumer }), /needs a reason/);
        await completes('closeConsumer', { queue, consumer });
        assert.match(said(), /2 messages in flight will return.*delivery limit of 1 attempt.*may attach again/s);
        await eventually(async () => {
          const { consumers, delivering, messages } = await broker.counts(queue);
          assert.deepEqual([consumers, delivering, messages], [1, 0, 2]);
        });
        await refused('closeConsumer', { queue, consumer }, /has no consumer/);
      });

      it('closes an orphaned consumer', async () => {
        held.push(await broker.orphanConsumer(queue));
        const [{ id, status }] = (await product.run('listConsumers', { queue })).rows;
        assert.equal(status, 'Orphaned');
        await completes('closeConsumer', { queue, consumer: id });
        assert.deepEqual(await broker.consumers(queue), []);
      });

      it('warns that closing its last consumer empties a queue that purges itself', async () => {
        const name = await broker.newQueue('purging', { 'purge-on-no-consumers': true });
        await hold(name);
        await broker.send(name, ['a', 'b']);
        await broker.waitForCount(name, 2);
        const [{ sequentialId }] = await broker.consumers(name);
        await completes('closeConsumer', { queue: name, consumer: sequentialId });
        assert.match(said(), /2 messages will be discarded, with no undo/);
        await broker.waitForCount(name, 0);
      });

      it('closes a client connection, and loses nothing that it held', async () => {
        const dead = await broker.newQueue('dead');
        await broker.addressSettings(queue, { deadLetterAddress: dead });
        await broker.send(queue, 'held');
        await hold(queue, 1);
        const [{ connectionID: client }] = await broker.consumers(queue);
        await completes('closeConnection', { client });
        assert.match(said(), new RegExp(`1 consumer, on ${queue}.*goes to ${dead}`));
        // Whether the close uses up the one delivery attempt varies from run to run.
        await eventually(async () => assert.equal((await broker.count(queue)) + (await broker.count(dead)), 1));
        assert.deepEqual(await broker.consumers(queue), []);
        await refused('closeConnection', { client }, /no client connection/);
      });

      it('unpins one group or all, and records no group id', async () => {
        const groups = async () =>
          JSON.parse(await broker.queue(queue).exec('listGroupsAsJSON()')).map((each) => each.groupID);
        await broker.send(
          queue,
          ['tenant-a', 'tenant-b', 'tenant-c'].map((group_id) => ({ body: 'x', group_id })),
        );
        await hold(queue, 3);
        await completes('unpinGroup', { queue, group: 'tenant-b' });
        assert.deepEqual((await groups()).sort(), ['tenant-a', 'tenant-c']);
        await refused('unpinGroup', { queue, group: 'tenant-b' }, /not pinned/);
        await completes('unpinGroup', { queue });
        assert.deepEqual(await groups(), []);
        assert.doesNotMatch(JSON.stringify([await product.run('readAudit'), await product.run('listJobs')]), /tenant-/);
      });
    });
  });

  // A replay reads every retained journal file, which on a shared broker is all that the other tests have sent.
  describe(`rewind, and a first login, on ${version}`, function () {
    this.timeout(180_000);
    let broker, product;
    before(async () => {
      broker = await startBroker({ version });
      product = productFor({ connections: [broker.connection()] });
    });
    after(async () => {
      product?.dispose();
      await broker?.stop();
    });
    const rewind = (args) => product.run('rewind', { reason: 'test', ...args });

    // It needs a broker where this user has not logged in yet, which only this one is.
    it("does not lock a user out when the broker refuses management's own send", async () => {
      const plain = productFor({ connections: [broker.connection({ amqpUrl: undefined })] });
      const address = await broker.newQueue('text');
      const report = await plain.run('send', { message: { address, body: { text: 'x' } } }).finally(plain.dispose);
      assert.deepEqual([report.status, report.failed], ['failed', 1]);
      assert.match(report.notes.join(), /did not accept the login.*Add "brokerUrl" or "amqpUrl"/);
      assert.ok(!JSON.stringify(report).includes(broker.password));
      await broker.send(address, 'over AMQP');
      await broker.waitForCount(address, 1);
    });

    it('brings messages back to one subscription alone, from a time', async () => {
      const address = unique('topic');
      const [mine, other] = [unique('mine'), unique('other')];
      for (const name of [mine, other]) await broker.createQueue(name, { address, routingType: 'multicast' });
      const at = (body, time) => ({ body, creation_time: new Date(time) });
      const messages = [
        at('old', '2026-01-01T00:00:00Z'),
        at('new', '2026-01-03T00:00:00Z'),
        at('newer', '2026-01-04T00:00:00Z'),
      ];
      await broker.send(address, messages, { multicast: true });
      for (const name of [mine, other]) await broker.consume(name, 3);
      await rewind({ queue: mine, dryRun: true });
      assert.equal((await broker.counts(mine)).added, 3);
      const report = await rewind({ queue: mine, from: '2026-01-02T00:00:00Z' });
      assert.match(product.confirmations.at(-1).detail, /no count beforehand/);
      assert.equal(report.status, 'completed');
      assert.match(report.notes[0], /took 2 messages/);
      assert.deepEqual(
        (await broker.browse(mine)).map(({ body }) => body),
        ['new', 'newer'],
      );
      assert.equal((await broker.counts(other)).added, 3);
    });

    it('brings back all that is retained of an anycast queue, Core messages too', async () => {
      const queue = await broker.newQueue('orders');
      await broker.send(queue, 'amqp');
      await broker.sendStomp(queue, 'core');
      await broker.consume(queue, 2);
      await broker.waitForCount(queue, 0);
      await assert.rejects(product.run('rewind', { queue }), /needs a reason/);
      assert.equal((await rewind({ queue })).status, 'completed');
      assert.equal(await broker.count(queue), 2);
      await broker.consume(queue, 2);
      await broker.waitForCount(queue, 0);
      await rewind({ queue });
      assert.deepEqual(
        (await broker.browse(queue)).map(({ body }) => body),
        ['amqp', 'core'],
      );
    });

    it('is refused while the queue holds messages, which would come twice', async () => {
      const queue = await broker.newQueue('orders');
      await broker.send(queue, 'once');
      await assert.rejects(rewind({ queue }), /holds 1 message, which would come a second time/);
      assert.equal(await broker.count(queue), 1);
    });

    it('never gives another queue a second copy through a divert', async () => {
      const [queue, tap] = [await broker.newQueue('orders'), await broker.newQueue('tap')];
      await broker.createDivert({ address: queue, forwardingAddress: tap });
      await broker.send(queue, 'once');
      await broker.consume(queue);
      await assert.rejects(rewind({ queue }), /divert .* a second time/);
      assert.equal((await broker.counts(tap)).added, 1);
    });

    it('refuses a disabled queue, and a time in the future', async () => {
      const queue = await broker.newQueue('off', { enabled: false });
      await assert.rejects(rewind({ queue }), /disabled/);
      await assert.rejects(rewind({ queue, from: '2999-01-01T00:00:00Z' }), /in the future/);
    });
  });
}

describe('rewind without retention', function () {
  this.timeout(120_000);

  it('says what to configure, before any confirmation', async () => {
    const broker = await sharedBroker('2.40');
    const product = productFor({ connections: [broker.connection()] });
    try {
      const args = { queue: await broker.newQueue('orders'), reason: 'test' };
      await assert.rejects(product.run('rewind', args), /journal-retention-directory/);
      assert.deepEqual(product.confirmations, []);
    } finally {
      product.dispose();
    }
  });
});
