import assert from 'node:assert/strict';
import { connectJolokia } from '../../../src/brokers/artemis/jolokiaManagement.ts';
import { broker as brokerResource } from '../../../src/brokers/artemis/management.ts';
import { allVersions, sharedBroker, unique } from '../../support/brokers.js';

const { signal } = new AbortController();
const queueNamed = (name) => ({ type: 'queue', name, address: name, routingType: 'anycast' });

for (const version of allVersions) {
  describe(`Jolokia management on ${version}`, () => {
    let broker, management;
    before(async () => {
      broker = await sharedBroker(version);
      management = await connectJolokia(broker.endpoint, signal);
    });
    after(() => management?.close());

    it('finds Jolokia from the host and port alone', async () => {
      const found = await connectJolokia(
        { ...broker.endpoint, managementUrl: new URL(broker.managementUrl).origin },
        signal,
      );
      assert.deepEqual(await found.read(brokerResource, ['NodeID'], signal), { NodeID: await broker.read('NodeID') });
      await found.close();
    });

    it('reaches a queue whose name holds every character that an object name reserves', async () => {
      const name = await broker.createQueue(unique('a "b" \\c,d=e:f/g? é😀'));
      assert.deepEqual(await management.read(queueNamed(name), ['Name'], signal), { Name: name });
      const all = await management.readAll('queue', ['Name'], signal);
      assert.deepEqual(all.find(({ attributes }) => attributes.Name === name).resource, queueNamed(name));
    });

    it('never lets a wildcard in a name reach other queues', async () => {
      const name = await broker.newQueue('wild');
      await broker.send(name, [{ body: 'kept' }]);
      await assert.rejects(management.call(queueNamed(`${name}*`), 'removeAllMessages()', [], signal), {
        kind: 'not-found',
      });
      assert.equal(await broker.count(name), 1);
    });

    it('lists addresses and diverts without what lies under them', async () => {
      const address = await broker.newQueue('from');
      const name = await broker.createDivert({ address, forwardingAddress: await broker.newQueue('to') });
      const diverts = await management.readAll('divert', ['Exclusive'], signal);
      assert.deepEqual(
        diverts.find(({ resource }) => resource.name === name),
        { resource: { type: 'divert', name, address }, attributes: { Exclusive: false } },
      );
      const addresses = await management.readAll('address', ['Address'], signal);
      assert.equal(addresses.filter(({ resource }) => resource.name === address).length, 1);
      assert.deepEqual(await management.readAll('bridge', ['Name'], signal), []);
    });

    it('keeps every digit of a long, both ways', async () => {
      const name = await broker.createQueue(unique('long'), { 'ring-size': '9223372036854775806' });
      assert.deepEqual(await management.read(queueNamed(name), ['RingSize'], signal), {
        RingSize: 9223372036854775806n,
      });
      assert.equal(
        await management.call(queueNamed(name), 'removeMessage(long)', [9223372036854775807n], signal),
        false,
      );
    });

    it('fails each part of a batch on its own, with its own kind', async () => {
      const resource = queueNamed(await broker.newQueue('batch'));
      const outcomes = await management.batch(
        [
          { resource: queueNamed(unique('absent')), attributes: ['Name'] },
          { resource, attributes: ['NotInAnyVersion'] },
          { resource, signature: 'countMessages(java.lang.String)', args: ['a = = 1'] },
          { resource, signature: 'countMessages()', args: [] },
        ],
        signal,
      );
      assert.deepEqual(
        outcomes.map((each) => (each.ok ? each.value : each.error.kind)),
        ['not-found', 'unsupported', 'broker', 0],
      );
      assert.match(outcomes[2].error.message, /AMQ229020/);
    });

    it('calls an operation or overload that the broker lacks unsupported', async () => {
      for (const signature of ['notInAnyVersion()', 'listAddresses(int)']) {
        await assert.rejects(
          management.call(brokerResource, signature, signature.includes('int)') ? [1] : [], signal),
          { kind: 'unsupported' },
        );
      }
    });

    it('says what a role may call only where the broker can tell', async () => {
      const answer = await management.mayCall(brokerResource, ['listNetworkTopology()'], signal);
      assert.deepEqual(answer, version === '2.40' ? [true] : null);
    });
  });
}
