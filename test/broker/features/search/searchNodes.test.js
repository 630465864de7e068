import assert from 'node:assert/strict';
import { eventually, freePorts, startBroker, unique } from '../../../support/brokers.js';
import { searchingProducts } from '../../../support/searching.js';

describe('searching a cluster', () => {
  const productOn = searchingProducts();
  const args = { queues: ['orders'], term: 'pin' };
  const where = ({ hits }) => hits.map(({ node, messageId }) => [node, messageId]);
  let brokers, both;

  before(async () => {
    const ports = await freePorts(2);
    const password = unique('pw');
    const start = (own, at) =>
      startBroker({
        name: `node${at}`,
        password,
        retention: false,
        ports: { amqp: own },
        core: { 'cluster-user': 'cluster', 'cluster-password': password },
        xml: `<connectors><connector name="own">tcp://127.0.0.1:${own}</connector>
          <connector name="other">tcp://127.0.0.1:${ports[1 - at]}</connector></connectors>
          <cluster-connections><cluster-connection name="pair"><connector-ref>own</connector-ref>
          <message-load-balancing>OFF</message-load-balancing>
          <static-connectors><connector-ref>other</connector-ref></static-connectors></cluster-connection></cluster-connections>`,
      });
    brokers = await Promise.all(ports.map(start));
    for (const broker of brokers)
      await broker.send(await broker.createQueue('orders'), { message_id: `on ${broker.name}`, body: 'pin' });
    await eventually(async () => assert.equal(JSON.parse(await brokers[0].exec('listNetworkTopology()')).length, 2));
    const nodes = brokers.map(({ name, managementUrl, amqpUrl }) => ({ name, managementUrl, amqpUrl }));
    both = productOn({ name: 'pair', user: 'admin', password, nodes });
  });
  after(() => Promise.all(brokers?.map((broker) => broker.stop()) ?? []));

  it('is partial while the connection leaves a member out', async () => {
    const result = await productOn(brokers[0].connection()).run('search', args);
    assert.deepEqual([result.hits.length, result.complete], [1, false]);
    assert.match(result.reason, new RegExp(`cluster member .*${brokers[1].ports.amqp} was not read`));
  });

  it('covers every node, and acts on a hit at its own node', async () => {
    const result = await both.run('search', args);
    assert.deepEqual(
      [where(result), result.complete],
      [
        [
          ['node0', 'on node0'],
          ['node1', 'on node1'],
        ],
        true,
      ],
    );
    const { ref } = result.hits[1];
    assert.equal((await both.run('openMessage', { queue: 'orders', ref })).messageId, 'on node1');
    assert.equal((await both.run('delete', { queue: 'orders', refs: [ref], reason: 'test' })).done, 1);
    assert.deepEqual(await Promise.all(brokers.map((broker) => broker.count('orders'))), [1, 0]);
  });

  it('names a node that is down', async () => {
    await brokers[1].kill();
    const result = await both.run('search', args);
    assert.deepEqual([where(result), result.complete], [[['node0', 'on node0']], false]);
    assert.match(result.reason, /The node node1 could not be read/);
  });
});
