import assert from 'node:assert/strict';
import { eventually, freePorts, sharedBroker, startBroker, types, unique, versions } from '../../../support/brokers.js';
import { diagnosisFor } from '../../../support/diagnosis.js';

const secret = 'hush-hush';
const codesOf = (report) => [...new Set(report.findings.map((finding) => finding.code))].sort();

for (const version of versions) {
  describe(`diagnose on ${version}`, () => {
    let broker, product, queue, consumers;
    before(async () => {
      broker = await sharedBroker(version);
      // The least that a user can be allowed.
      product = await diagnosisFor(broker.connection({ access: [{ queues: '*', allow: ['browse'] }] }));
    });
    after(() => product.close());
    beforeEach(async () => {
      consumers = [];
      queue = await broker.newQueue('diagnose');
    });
    afterEach(() => Promise.all(consumers.map((consumer) => consumer.close())));

    async function attach(name = queue, count = 0, options = undefined) {
      consumers.push(await broker.hold(name, count, options));
      return consumers.at(-1);
    }

    /** Every test names all the codes that it expects, so each also holds every other rule to silence. */
    function finds(codes, target = { queue }) {
      return eventually(async () => {
        const report = await product.run('diagnose', target);
        assert.deepEqual(codesOf(report), [...codes].sort());
        assert.equal(report.complete, true, report.unchecked.join(' '));
        assert.ok(!JSON.stringify(report).includes(secret));
        return report.findings.find((finding) => finding.code === codes[0]);
      }, 10_000);
    }

    it('tells a healthy queue that it is healthy', async () => {
      await broker.send(queue, ['1', '2']);
      await broker.consume(queue, 1);
      await attach();
      await finds([]);
      const report = await product.run('diagnose', { address: queue });
      assert.deepEqual([report.findings, report.healthy, report.summary], [[], true, `${queue} is healthy.`]);
      assert.equal(
        report.unchecked.some((sentence) => sentence.includes('blocked')),
        version === '2.44',
      );
      assert.deepEqual(report.caveats, []);
    });

    it('finds an address with no queue, and what was sent there', async () => {
      const address = await broker.createAddress(unique('nowhere'), 'multicast');
      await finds(['no-queue'], { address });
      await broker.send(address, ['1', '2'], { multicast: true });
      const finding = await finds(['unrouted', 'no-queue'], { address });
      assert.equal(finding.severity, 'problem');
      assert.match(finding.message, /2 messages/);
      assert.deepEqual(finding.link, { screen: 'address', address });
    });

    it('counts a queue on a wildcard address as a queue of the address', async () => {
      const address = await broker.createAddress(`${queue}.eu`, 'multicast');
      await attach(await broker.newQueue('wild', { address: `${queue}.*`, routingType: 'multicast' }));
      await finds([], { address });
    });

    it('notes anycast queues that share, but not subscriptions', async () => {
      await attach();
      await broker.newQueue('subscription', { address: queue, routingType: 'multicast' });
      await finds([]);
      const other = await broker.newQueue('other', { address: queue });
      assert.ok((await finds(['anycast-shared'])).message.includes(other));
    });

    it('names what a filter tests, and counts its misses as unrouted where the broker does', async () => {
      queue = await broker.newQueue('picky', { filter: `tenant = '${secret}'` });
      await attach();
      assert.match((await finds(['queue-filter'])).message, /filter on tenant\./);
      await broker.send(queue, 'miss');
      await finds(version === '2.44' ? ['queue-filter'] : ['queue-filter', 'unrouted']);
    });

    it('finds a divert that moves, but not one that copies', async () => {
      await attach();
      const forwardingAddress = await broker.newQueue('target');
      await broker.createDivert({ address: queue, forwardingAddress });
      await finds([]);
      const name = await broker.createDivert({ address: queue, forwardingAddress, exclusive: true });
      const { subject, severity } = await finds(['divert-moves']);
      assert.deepEqual([subject, severity], [name, 'problem']);
    });

    for (const [code, operation, command] of [
      ['queue-disabled', 'disable()', 'enable'],
      ['queue-paused', 'pause()', 'resume'],
    ]) {
      it(`finds ${code} until ${command}`, async () => {
        await attach();
        await broker.queue(queue).exec(operation);
        const { severity, remedy } = await finds([code]);
        assert.deepEqual([severity, remedy.command, remedy.arguments], ['problem', command, { queue }]);
        await broker.queue(queue).exec(`${command}()`);
        await finds([]);
      });
    }

    it('blames a paused address, and offers no useless resume of its queue', async () => {
      await attach();
      await broker.address(queue).exec('pause()');
      assert.equal((await finds(['queue-paused', 'address-paused'])).remedy, null);
      await broker.address(queue).exec('resume()');
      await finds([]);
    });

    it('finds scheduled messages', async () => {
      await attach();
      const later = { 'x-opt-delivery-time': types.wrap_long(Date.now() + 3_600_000) };
      await broker.send(queue, { body: 'x', message_annotations: later });
      assert.equal((await finds(['scheduled'])).link.tab, 'scheduled');
    });

    it('makes a missing consumer a problem once messages wait, and takes no browser for one', async () => {
      assert.equal((await finds(['no-consumer'])).severity, 'note');
      await broker.send(queue, '1');
      await attach(queue, 0, { browse: true });
      assert.equal((await finds(['no-consumer'])).severity, 'problem');
    });

    it('finds an orphaned consumer and offers to close it', async () => {
      consumers.push(await broker.orphanConsumer(queue));
      const [{ sequentialId }] = await broker.consumers(queue);
      assert.deepEqual((await finds(['consumer-orphaned'])).remedy.arguments, {
        queue,
        consumer: String(sequentialId),
      });
      await broker.exec(
        'closeConsumerWithID(java.lang.String,java.lang.String)',
        (await broker.consumers(queue))[0].sessionID,
        String(sequentialId),
      );
    });

    it('finds a selector that matches nothing waiting, however deep the first match lies', async () => {
      await attach(queue, 0, { selector: `tenant = '${secret}'` });
      await finds([]);
      await broker.send(queue, Array(250).fill('other'));
      assert.equal((await finds(['selector-matches-nothing'])).severity, 'problem');
      await broker.send(queue, { body: 'x', application_properties: { tenant: secret } });
      await finds([]);
    });

    it('finds a selector that matches nothing because of its quotes', async () => {
      await attach(queue, 0, { selector: `tenant = "${secret}"` });
      await broker.send(queue, { body: 'x', application_properties: { tenant: secret } });
      assert.match((await finds(['selector-matches-nothing'])).message, /mistake/);
    });

    it('shows the near miss on the page of a user with content, and to nobody else', async () => {
      await attach(queue, 0, { selector: `tenant = '${secret}' AND n > 0` });
      const sent = (tenant) => ({ body: 'x', application_properties: { tenant, n: 1 } });
      await broker.send(queue, [sent('HUSH-HUSH'), sent('HUSH-HUSH'), sent('other')]);
      await finds(['selector-matches-nothing']);
      assert.doesNotMatch(JSON.stringify((await product.page({ queue })).frame.view), /HUSH|other/);
      const trusted = await diagnosisFor(broker.connection());
      try {
        const { blocks } = (await trusted.page({ queue })).frame.view;
        const [{ point, evidence }] = blocks[1].items;
        assert.equal(point, `The selector wants '${secret}', and the messages say 'HUSH-HUSH'. Only the case differs.`);
        assert.equal(evidence.at(-1).cell, "tenant: 'HUSH-HUSH' (2) and 'other' (1)");
        assert.doesNotMatch(JSON.stringify(blocks), /"(text|detail)":"[^"]*(selector-matches-nothing|unrouted)/);
        assert.doesNotMatch(JSON.stringify(await trusted.run('diagnose', { queue })), /hush/i);
      } finally {
        trusted.close();
      }
    });

    it('leads from a finding to exactly the dead letters that it names', async () => {
      const [dead, other] = [await broker.newQueue('failed'), await broker.newQueue('other')];
      for (const [source, bodies] of [
        [queue, ['1', '2']],
        [other, ['3', '4', '5']],
      ]) {
        await broker.addressSettings(source, { deadLetterAddress: dead, maxDeliveryAttempts: 1 });
        await broker.deadLetter(source, bodies);
      }
      await broker.waitForCount(dead, 5);
      await attach();
      const page = await product.page({ queue });
      assert.equal(page.frame.view.blocks[1].items[0].text, `${dead} holds 2 messages that failed in ${queue}.`);
      page.press('Show Messages');
      await page.shows(({ title, badges, blocks }) => {
        const { rows } = blocks.find(({ type }) => type === 'table');
        assert.deepEqual([title, rows.length, badges[0].label], [dead, 2, 'Dead letters']);
      });
    });

    it('notes one message in flight, and a pinned group without its id', async () => {
      await broker.send(queue, { body: 'x', group_id: secret });
      const consumer = await attach(queue, 1);
      assert.equal((await finds(['held-in-flight', 'group-pinned'])).severity, 'note');
      consumer.accept();
      await finds(['group-pinned']);
      await broker.queue(queue).exec('resetAllGroups()');
      await finds([]);
    });

    for (const [policy, code] of [
      ['BLOCK', 'producers-blocked'],
      ['DROP', 'address-full'],
      ['PAGE', 'paging'],
    ]) {
      it(`finds ${code} on a full address whose policy is ${policy}`, async () => {
        queue = unique('full');
        await broker.addressSettings(queue, {
          addressFullMessagePolicy: policy,
          maxSizeBytes: 20_000,
          pageSizeBytes: 10_000,
        });
        await attach(await broker.createQueue(queue));
        await finds([]);
        await broker.send(queue, 'x'.repeat(30_000));
        await finds([code]);
      });
    }

    it('finds producers that an operator blocked, or says that it cannot', async () => {
      await attach();
      await broker.address(queue).exec('block()');
      await finds(version === '2.44' ? [] : ['producers-blocked']);
      await broker.address(queue).exec('unblock()');
      await finds([]);
    });

    it('follows dead letters to their queue, and knows that queue for what it is', async () => {
      const dead = await broker.newQueue('failed');
      await broker.addressSettings(queue, { deadLetterAddress: dead, maxDeliveryAttempts: 1 });
      await broker.deadLetter(queue, ['1', '2']);
      await attach();
      const { severity, message, remedy } = await finds(['dead-lettered']);
      assert.equal(severity, 'problem');
      assert.ok(message.startsWith(`${dead} holds 2 messages`), message);
      assert.equal(await broker.queue(dead).exec('countMessages(java.lang.String)', remedy.arguments.selector), 2);
      assert.equal((await finds(['no-consumer', 'dead-lettered'], { queue: dead })).severity, 'note');
      await broker.consume(dead, 2);
      assert.equal((await finds(['dead-lettered'])).severity, 'note');
      await finds(['no-consumer'], { queue: dead });
    });

    it('finds expired messages, and says when nothing kept them', async () => {
      await broker.addressSettings(queue, { expiryAddress: unique('void') });
      await broker.send(queue, '1');
      await broker.queue(queue).exec('expireMessages(java.lang.String)', '');
      await attach();
      const { severity, message } = await finds(['expired']);
      assert.equal(severity, 'problem');
      assert.match(message, /has no queue/);
    });

    it('lists problems before notes, each from the address down', async () => {
      await broker.newQueue('other', { address: queue, filter: 'FALSE' });
      await broker.send(queue, '1');
      for (const operation of ['pause()', 'disable()']) await broker.queue(queue).exec(operation);
      const { findings, healthy } = await product.run('diagnose', { queue });
      assert.deepEqual(
        findings.map(({ code }) => code),
        ['queue-disabled', 'queue-paused', 'no-consumer', 'anycast-shared'],
      );
      assert.equal(healthy, false);
    });

    it('refuses a name that does not exist, and creates nothing', async () => {
      const name = unique('missing');
      await assert.rejects(product.run('diagnose', { queue: name }), { kind: 'not-found' });
      await assert.rejects(product.run('diagnose', { address: name }), { kind: 'not-found' });
      await assert.rejects(product.run('diagnose', {}), { kind: 'invalid-input' });
      assert.ok(!(await broker.read('AddressNames')).includes(name));
    });
  });
}

describe('diagnose on a cluster', () => {
  let brokers = [];
  const products = [];
  const open = async (connection) => products[products.push(await diagnosisFor(connection)) - 1];
  const node = ({ managementUrl, amqpUrl }, index) => ({ name: `node${index}`, managementUrl, amqpUrl });
  const both = () => {
    const { name, user, password } = brokers[0];
    return { name, user, password, nodes: brokers.map(node) };
  };

  before(async () => {
    const ports = await freePorts(2);
    const xml = (own, other) => `
      <connectors>
        <connector name="own">tcp://127.0.0.1:${own}</connector>
        <connector name="other">tcp://127.0.0.1:${other}</connector>
      </connectors>
      <cluster-connections><cluster-connection name="pair">
        <connector-ref>own</connector-ref>
        <static-connectors><connector-ref>other</connector-ref></static-connectors>
      </cluster-connection></cluster-connections>`;
    const password = unique('pw');
    const core = { 'cluster-user': 'cluster', 'cluster-password': password };
    brokers = await Promise.all(
      ports.map((amqp, index) =>
        startBroker({ name: `node${index}`, password, core, ports: { amqp }, xml: xml(amqp, ports[1 - index]) }),
      ),
    );
    for (const broker of brokers) await broker.createQueue('orders');
    await brokers[1].queue('orders').exec('pause()');
    await eventually(async () => assert.equal(JSON.parse(await brokers[0].exec('listNetworkTopology()')).length, 2));
  });
  after(async () => {
    await Promise.all(products.map((product) => product.close()));
    await Promise.all(brokers.map((broker) => broker.stop()));
  });

  it('covers and names every node', async () => {
    const report = await (await open(both())).run('diagnose', { queue: 'orders' });
    assert.deepEqual([report.nodes, report.complete], [['node0', 'node1'], true]);
    const paused = report.findings.filter(({ code }) => code === 'queue-paused');
    assert.deepEqual(
      paused.map(({ node }) => node),
      ['node1'],
    );
    assert.match(paused[0].message, /node1/);
  });

  it('calls nothing healthy or certain while a member was not read', async () => {
    const product = await open(brokers[0].connection());
    const report = await product.run('diagnose', { queue: 'orders' });
    assert.deepEqual([report.complete, report.healthy], [false, false]);
    assert.match(report.unchecked[0], new RegExp(`${brokers[1].ports.amqp} was not read`));
    assert.equal((await product.run('previewRoute', { message: { address: 'orders' } })).complete, false);
  });

  it('answers for the nodes that are left when one is down', async () => {
    await brokers[1].kill();
    const report = await (await open(both())).run('diagnose', { queue: 'orders' });
    assert.deepEqual([report.nodes, report.complete], [['node0'], false]);
    assert.match(report.unchecked[0], /node1 could not be read/);
  });
});
