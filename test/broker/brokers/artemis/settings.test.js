import assert from 'node:assert/strict';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { downloadArtemis } from '../../../../src/features/lab/embeddedArtemis.ts';
import {
  eventually,
  freePorts,
  sharedBroker,
  startBroker,
  startProxy,
  unique,
  versions,
} from '../../../support/brokers.js';
import { serve } from '../../../support/httpServers.js';
import { never } from '../../../support/javaClasses.js';
import { idsOf, numbered, searchingProducts } from '../../../support/searching.js';
import { subscribeMqtt } from '../../../support/textProtocols.js';

const codesOf = ({ findings }) => findings.map(({ code }) => code);
const namesOf = ({ rows }) => rows.map(({ name }) => name);

/** Every address and queue, by a call that no limit cuts. */
async function namesOn(broker) {
  const list = async (what) => {
    const options = JSON.stringify({ field: '', operation: '', value: '' });
    const { data } = JSON.parse(await broker.exec(`list${what}(java.lang.String,int,int)`, options, 1, 1000));
    return data.map(({ name }) => name).sort();
  };
  return { addresses: await list('Addresses'), queues: await list('Queues') };
}

/** Stands before a broker's Jolokia, and gives `change(request, answer)` for each answer. */
async function gatewayTo(broker, change) {
  const gateway = await serve(async (request, response) => {
    const requests = await json(request);
    const { authorization = '' } = request.headers;
    const sent = { method: 'POST', headers: { authorization }, body: JSON.stringify(requests) };
    const answers = await (await fetch(broker.managementUrl, sent)).json();
    response.end(JSON.stringify(answers.map((answer, at) => change(requests[at], answer))));
  });
  return { url: `${gateway.url}/jolokia`, close: gateway.close };
}

async function completes(product, command, args, done = 1) {
  const report = await product.run(command, { ...args, reason: 'test' });
  assert.deepEqual([report.status, report.done], ['completed', done], JSON.stringify(report));
  return report;
}

async function bodiesOf(product, queue) {
  const bodies = [];
  for (const { ref } of (await product.run('browse', { queue })).rows) {
    bodies.push((await product.run('openMessage', { queue, ref })).body.text);
  }
  return bodies;
}

describe('an Artemis with names of its own', () => {
  const productOn = searchingProducts();
  let broker, product, prefixed, proxy, amqpOnly;
  before(async () => {
    const [port, bare, amqp, management] = await freePorts(4);
    amqpOnly = `amqp://127.0.0.1:${bare}`;
    broker = await startBroker({
      version: '2.44',
      ports: { amqp, management },
      core: {
        'jmx-domain': 'com.example',
        'jmx-use-broker-name': false,
        'management-address': 'ops',
        'management-notification-address': 'news',
        'internal-naming-prefix': 'inner/',
      },
      xml: '<wildcard-addresses><delimiter>/</delimiter><single-word>+</single-word></wildcard-addresses>',
      acceptors: `<acceptor name="old">tcp://127.0.0.1:${port}?securityDomain=activemq;anycastPrefix=jms.queue.,own:;multicastPrefix=jms.topic.</acceptor>
        <acceptor name="bare">tcp://127.0.0.1:${bare}?securityDomain=activemq;protocols=AMQP</acceptor>`,
      jolokia: { maxCollectionSize: 30 },
    });
    broker.objectName = 'com.example:broker=artemis';
    product = productOn(broker.connection());
    // As from a container, the port that is dialled is not the acceptor's.
    proxy = await startProxy(port);
    prefixed = productOn(broker.connection({ amqpUrl: `amqp://127.0.0.1:${proxy.port}` }));
  });
  after(() => Promise.all([broker?.stop(), proxy?.close()]));

  it('opens, searches, sends to and restores a queue that has the prefix of its acceptor, and no other', async () => {
    const queue = await broker.createQueue('jms.queue.orders');
    await broker.send(queue, 'amqp');
    await broker.sendStomp(queue, 'core');
    const before = await namesOn(broker);
    assert.deepEqual(await bodiesOf(prefixed, queue), ['amqp', 'core']);
    const found = await prefixed.run('search', { queues: [queue], term: 'amqp' });
    assert.deepEqual([found.hits.length, found.complete], [1, true]);
    for (const protocol of ['amqp', 'jms']) {
      for (const target of [{ queue }, { address: queue }]) {
        await completes(prefixed, 'send', { ...target, message: { protocol, body: { text: 'sent' } } });
      }
    }
    const { id } = await completes(prefixed, 'purge', { queue }, 6);
    await completes(prefixed, 'restore', { job: id }, 6);
    assert.equal(await broker.count(queue), 6);
    assert.deepEqual(await namesOn(broker), before);
    assert.equal((await bodiesOf(product, queue)).length, 6);
  });

  it('reaches a prefixed queue among others alone, and says where no name can', async () => {
    const [queue, sibling] = ['jms.queue.left', 'right'];
    for (const name of [queue, sibling]) await broker.createQueue(name, { address: 'both' });
    const subscription = await broker.createQueue('audit', { address: 'jms.topic.prices', routingType: 'multicast' });
    const before = await namesOn(broker);
    await completes(prefixed, 'send', { queue, message: { body: { text: 'alone' } }, repeat: 2 }, 2);
    assert.deepEqual([await bodiesOf(product, queue), await broker.count(sibling)], [['alone', 'alone'], 0]);
    await completes(prefixed, 'send', { address: 'jms.topic.prices', message: { body: { text: 'price' } } });
    await completes(prefixed, 'send', { queue: subscription, message: { body: { text: 'price' } } });
    assert.equal(await broker.count(subscription), 2);
    for (const name of [queue, subscription]) {
      const found = await prefixed.run('search', { queues: [name], term: 'price' });
      assert.equal(found.complete, false, JSON.stringify(found));
      assert.match(JSON.stringify(found), /anycastPrefix or multicastPrefix/);
    }
    await prefixed.run('startTail', { address: 'jms.topic.prices' });
    await prefixed.run('stopTail', { address: 'jms.topic.prices' });
    await eventually(async () => assert.deepEqual(await namesOn(broker), before));
  });

  it('asks the port about a prefix where the acceptors cannot be read, or says that it could not tell', async () => {
    const refused = { status: 403, error_type: 'java.lang.SecurityException', error: 'User not authorized' };
    const gateway = await gatewayTo(broker, ({ mbean }, answer) => (mbean?.includes('acceptors') ? refused : answer));
    const over = (amqpUrl) => productOn(broker.connection({ managementUrl: gateway.url, amqpUrl }));
    const [asking, blind] = [over(`amqp://127.0.0.1:${proxy.port}`), over(amqpOnly)];
    const [odd, plain] = [await broker.createQueue('own:orders2'), await broker.createQueue('queue/plain')];
    for (const queue of [odd, plain]) await broker.send(queue, 'pin');
    const before = await namesOn(broker);
    const search = (by, queue) => by.run('search', { queues: [queue], term: 'pin' });
    const message = { body: { text: 'sent' } };
    try {
      assert.equal((await search(asking, plain)).hits.length, 1);
      await completes(asking, 'send', { queue: plain, message });
      assert.match((await search(asking, odd)).reason, /could take "own:" off/);
      assert.match(JSON.stringify(await asking.run('send', { queue: odd, message }).catch(String)), /could take/);
      assert.match((await search(blind, odd)).reason, /does not show whether.*may read the acceptors/);
    } finally {
      gateway.close();
    }
    assert.deepEqual(await namesOn(broker), before);
  });

  it("refuses a gateway that withholds Jolokia's limits", async () => {
    const gateway = await gatewayTo(broker, ({ type, path }, answer) =>
      type === 'version' ? { status: 200, value: path ? null : { agent: answer.value.agent } } : answer,
    );
    const listing = productOn(broker.connection({ managementUrl: gateway.url })).run('listQueues');
    await assert.rejects(listing.finally(gateway.close), /does not show its limits.*"config"/);
  });

  it('previews, diagnoses and sends to an MQTT subscriber under its wildcards', async () => {
    const address = await broker.createAddress('plant/7/temp', 'multicast');
    const subscriber = await subscribeMqtt(broker, 'plant/+/temp');
    try {
      const name = (await namesOn(broker)).queues.find((each) => each.endsWith('plant/+/temp'));
      const message = { body: { text: '21 degrees' } };
      const preview = await product.run('previewRoute', { address, message });
      assert.deepEqual([preview.queues, preview.complete], [[name], true]);
      for (const each of [address, 'plant/8/temp']) {
        const report = await product.run('diagnose', { address: each });
        assert.deepEqual([codesOf(report).filter((code) => code !== 'queue-filter'), report.complete], [[], true]);
      }
      await completes(product, 'send', { address, message });
      await eventually(() => assert.match(subscriber.received(), /21 degrees/));
    } finally {
      subscriber.close();
    }
  });

  it('says that a wildcard is in doubt until the broker or the connection shows it', async () => {
    const queue = await broker.createQueue('meters', { address: 'site/+/kwh', routingType: 'multicast' });
    const address = await broker.createAddress('site/1/kwh', 'multicast');
    const preview = async (by) => {
      const { queues, complete } = await by.run('previewRoute', { address, message: { body: { text: '1' } } });
      return [queues, complete];
    };
    await eventually(async () => assert.deepEqual(await preview(product), [[queue], false]));
    assert.match((await product.run('diagnose', { address })).reason, /Set "wildcards"/);
    const told = productOn(broker.connection({ wildcards: { delimiter: '/', singleWord: '+' } }));
    assert.deepEqual(await preview(told), [[queue], true]);
    await broker.sendMqtt(address, '5');
    assert.deepEqual(await preview(product), [[queue], true]);

    const { id } = await completes(product, 'purge', { queue });
    await completes(product, 'restore', { job: id });
    assert.equal(await broker.count(queue), 1);
  });

  it('edits address settings and tails in its syntax', async () => {
    const told = productOn(broker.connection({ wildcards: { delimiter: '/', singleWord: '+' } }));
    const queue = await broker.createQueue('line/1/jobs');
    await broker.addressSettings('line/#', { redeliveryDelay: 5 });
    await completes(told, 'editAddressSettings', { address: 'line/+/jobs', settings: { maxDeliveryAttempts: 7 } });
    assert.match(JSON.stringify(told.confirmations), /is a wildcard, which now covers 1 queue/);
    await broker.addressSettings('line/#', { redeliveryDelay: 6 });
    const settings = JSON.parse(await broker.exec('getAddressSettingsAsJSON', queue));
    assert.deepEqual([settings.maxDeliveryAttempts, settings.redeliveryDelay], [7, 6]);

    await told.run('startTail', { address: queue });
    await broker.send(queue, 'seen');
    await eventually(async () => assert.equal((await told.run('readTail', { address: queue })).received, 1));
    assert.ok(!namesOf(await told.run('listAddresses', { internal: true })).includes(`${queue}/#`));
    await told.run('stopTail', { address: queue });
    assert.equal(await broker.count(queue), 1);
  });

  it("marks the broker's own addresses as internal, and sends no command", async () => {
    await broker.addressSettings('kept', { retroactiveMessageCount: 5 });
    await broker.createQueue('kept');
    const { addresses } = await namesOn(broker);
    assert.ok(addresses.includes('news') && addresses.some((name) => name.startsWith('inner/')), String(addresses));
    const shown = namesOf(await product.run('listAddresses', { internal: false }));
    assert.deepEqual(
      shown.filter((name) => /^(news|inner|kept)/.test(name)),
      ['kept'],
    );

    await broker.createQueue('beside', { address: 'ops' });
    const message = { body: { text: '[]' } };
    for (const by of [product, productOn(broker.connection({ amqpUrl: undefined }))]) {
      const outcome = await by.run('send', { address: 'ops', message }).catch(String);
      assert.match(JSON.stringify(outcome), /runs its messages as commands/);
    }
  });

  it('manages over AMQP at the address that the connection names, and creates nothing without it', async () => {
    const over = (more) =>
      productOn(broker.connection({ managementUrl: undefined, brokerUrl: broker.brokerUrl, ...more }));
    for (const more of [{}, { brokerUrl: undefined }])
      await assert.rejects(over(more).run('listQueues'), /set "managementAddress"/);
    assert.ok(!(await namesOn(broker)).addresses.includes('activemq.management'));
    const named = over({ managementAddress: 'ops', amqpUrl: `amqp://127.0.0.1:${proxy.port}` });
    const queue = await broker.createQueue('jms.queue.direct');
    await broker.send(queue, 'whole');
    assert.deepEqual(await bodiesOf(named, queue), ['whole']);
    assert.ok(!(await namesOn(broker)).queues.includes('direct'));
  });

  it("lists and searches every queue, address and message past Jolokia's maxCollectionSize", async () => {
    const queues = Array.from({ length: 50 }, (_, n) => `many${n + 10}`);
    for (const name of queues) await broker.createQueue(name);
    await broker.send('many59', numbered(100));
    for (const command of ['listQueues', 'listAddresses']) {
      const listed = await product.run(command);
      assert.deepEqual([namesOf(listed).filter((name) => name.startsWith('many')), listed.complete], [queues, true]);
    }
    const found = await product.run('search', { queues: ['many*'], term: 'body 99' });
    assert.deepEqual([idsOf(found), found.complete], [['m99'], true]);
    const { rows } = await product.run('browse', { queue: 'many59', offset: 7, limit: 90 });
    assert.deepEqual(
      rows.map(({ messageId }) => messageId),
      numbered(97)
        .slice(7)
        .map((each) => each.message_id),
    );
    await completes(product, 'move', { queue: 'many59', all: true, target: 'many58' }, 100);

    // The limit cuts the bytes of a row too, which must not pass for the whole body.
    await broker.sendStomp('many10', Buffer.alloc(40, 1));
    const alone = productOn(broker.connection({ amqpUrl: undefined }));
    const [{ ref }] = (await alone.run('browse', { queue: 'many10' })).rows;
    assert.equal((await alone.run('openMessage', { queue: 'many10', ref })).incomplete, 'cut');

    for (const name of queues.slice(0, 31)) await broker.createDivert({ address: name, forwardingAddress: 'DLQ' });
    await assert.rejects(product.run('listDiverts'), /maxCollectionSize is 30/);
  });
});

describe('an Artemis that has a neighbour, routes by no wildcard, and limits the objects in a reply', () => {
  const productOn = searchingProducts();
  let broker, product, shallow;
  before(async () => {
    const [port, amqp, management] = await freePorts(3);
    shallow = `http://127.0.0.1:${port}/jolokia`;
    const libraries = await downloadArtemis('2.57.0', ['amqp', 'stomp', 'mqtt'], never);
    const agent = path.join(
      libraries,
      (await readdir(libraries)).find((name) => name.startsWith('jolokia-agent')),
    );
    broker = await startBroker({
      ports: { amqp, management },
      jvmArgs: [`-javaagent:${agent}=host=127.0.0.1,port=${port},discoveryEnabled=false,maxDepth=3`],
      core: { 'address-queue-scan-period': 100 },
      xml: '<wildcard-addresses><routing-enabled>false</routing-enabled></wildcard-addresses>',
      jolokia: { maxObjects: 40 },
    });
    await broker.mbean('queuescope.test:name=Faults').exec('startNeighbour', 'neighbour');
    product = productOn(broker.connection({ broker: broker.name }));
  });
  after(() => broker?.stop());

  it('reads the broker that the connection names', async () => {
    await assert.rejects(productOn(broker.connection()).run('listQueues'), /several brokers.*neighbour/);
    const other = productOn(broker.connection({ broker: 'neighbour' }));
    assert.deepEqual(
      namesOf(await other.run('listQueues')).filter((name) => !name.startsWith('$')),
      ['neighbour'],
    );
    assert.ok(namesOf(await product.run('listQueues')).includes('DLQ'));
    // The messaging port is the first broker's.
    const sent = await other.run('send', { queue: 'neighbour', message: { body: { text: 'x' } } }).catch(String);
    assert.match(JSON.stringify(sent), /leads to another broker/);
    assert.ok(!(await namesOn(broker)).queues.includes('neighbour'));
  });

  it('takes a wildcard for a plain name', async () => {
    const queue = await broker.createQueue('all', { address: 'prices.#', routingType: 'multicast' });
    const address = await broker.createAddress('prices.eu', 'multicast');
    await broker.send(address, 'lost', { multicast: true });
    assert.equal(await broker.count(queue), 0);
    assert.deepEqual((await product.run('previewRoute', { address, message: { body: { text: 'x' } } })).queues, []);
    assert.ok(codesOf(await product.run('diagnose', { address })).includes('no-queue'));
  });

  it('lists every address and message past maxObjects', async () => {
    for (let n = 0; n < 25; n++) await broker.createAddress(`spare${n}`);
    assert.equal(namesOf(await product.run('listAddresses')).filter((name) => name.startsWith('spare')).length, 25);
    const queue = await broker.newQueue('rows');
    await broker.send(queue, numbered(30));
    const { rows } = await product.run('browse', { queue });
    assert.deepEqual(
      rows.map(({ messageId }) => messageId),
      numbered(30).map((each) => each.message_id),
    );
  });

  it('lists queues and addresses within a maxDepth, and names it where a row is deeper', async () => {
    const queue = await broker.newQueue('deep');
    await broker.send(queue, { body: 'x', application_properties: { urgent: true } });
    const limited = productOn(broker.connection({ broker: broker.name, managementUrl: shallow }));
    for (const list of ['listQueues', 'listAddresses']) assert.ok(namesOf(await limited.run(list)).includes(queue));
    await assert.rejects(limited.run('browse', { queue }), /maxDepth is 3/);
  });

  it('finds the dead letters of a queue that was deleted automatically, and brings no queue back', async () => {
    const queue = unique('passing');
    await broker.addressSettings(queue, {
      autoDeleteQueues: true,
      autoDeleteAddresses: true,
      autoCreateDeadLetterResources: true,
    });
    await broker.send(queue, ['a', 'b']);
    const { rows } = await product.run('browse', { queue });
    await broker.reject(queue, 2);
    await eventually(async () => assert.ok(!(await namesOn(broker)).addresses.includes(queue)));
    const before = await namesOn(broker);
    for (const target of [{ queue }, { address: queue }]) {
      const { findings } = await product.run('diagnose', target);
      assert.deepEqual([...new Set(codesOf({ findings }))], ['name-gone']);
      assert.ok(findings.some(({ message }) => message.includes(`DLQ.${queue} holds 2 messages`)));
    }
    const message = { body: { text: 'x' } };
    for (const [command, args] of [
      ['openMessage', { queue, ref: rows[0].ref }],
      ['search', { queues: [queue], term: 'a' }],
      ['startTail', { address: queue }],
      ['send', { address: queue, message }],
      ['diagnose', { queue: `${queue}.never` }],
    ]) {
      await assert.rejects(product.run(command, args), { kind: 'not-found' }, command);
    }
    const retried = await product.run('retry', { queue: `DLQ.${queue}`, all: true }).catch(() => ({ done: 0 }));
    assert.deepEqual([retried.done, await namesOn(broker)], [0, before]);
  });
});

for (const version of versions) {
  describe(`what ${version} lists of a message`, () => {
    const productOn = searchingProducts();
    let broker, product;
    before(async () => {
      broker = await sharedBroker(version);
      product = productOn(broker.connection());
    });

    for (const limit of version === '2.57' ? [0, -1] : [8]) {
      it(`loses nothing to a management-browse-page-size of 3 and an attribute size limit of ${limit}`, async () => {
        const lookalike = await broker.createQueue(unique().slice(-8));
        const [queue, dead] = [await broker.newQueue(lookalike), await broker.newQueue('dead')];
        const listing = { managementBrowsePageSize: 3, managementMessageAttributeSizeLimit: limit };
        await broker.addressSettings(queue, { ...listing, deadLetterAddress: dead });
        await broker.addressSettings(dead, listing);
        const bodies = Array.from({ length: 8 }, (_, n) => `a body that is long ${n}`);
        const tenant = 'a tenant with a long name';
        await broker.send(
          queue,
          bodies.slice(0, 4).map((body, n) => ({
            body,
            message_id: `a long message id ${n}`,
            correlation_id: tenant,
            group_id: tenant,
            application_properties: { tenant },
          })),
        );
        await broker.sendStomp(
          queue,
          bodies.slice(4).map((body) => ({ body, headers: { tenant, 'correlation-id': tenant } })),
        );
        assert.deepEqual(await bodiesOf(product, queue), bodies);
        assert.equal((await product.run('count', { queue, selector: `tenant = '${tenant}'` })).count, 8);
        for (const groupBy of ['tenant', 'JMSCorrelationID']) {
          const { groups, complete } = await product.run('count', { queue, groupBy });
          assert.ok(
            !complete || (groups.length === 1 && groups[0].value === tenant),
            `${groupBy} ${JSON.stringify(groups)}`,
          );
        }
        await broker.reject(queue, 8);
        await broker.waitForCount(dead, 8);
        const { groups, complete } = await product.run('count', { queue: dead, groupBy: 'origin' });
        assert.ok(!complete || groups[0].value === queue, JSON.stringify(groups));
        // The start of the origin's name is the whole of another queue's.
        const report = await product.run('retry', { queue: dead, all: true });
        assert.equal(await broker.count(queue), limit < 0 ? 8 : 4);
        if (limit >= 0) assert.match(JSON.stringify(report), /raise management-message-attribute-size-limit/);
        assert.deepEqual([...(await bodiesOf(product, queue)), ...(await bodiesOf(product, dead))].sort(), bodies);
      });
    }
  });
}

describe('the ids that a row shows', () => {
  const productOn = searchingProducts();
  const uuid = '0a1b2c3d-0a1b-4c3d-8a1b-0a1b2c3d4e5f';
  const java = (n) => ({ text: 'x', correlationId: `ref-${n}` });
  const producers = {
    Core: (broker, queue, n) => broker.sendCore(queue, java(n)),
    OpenWire: (broker, queue, n) => broker.sendOpenWire(queue, java(n)),
    AMQP: (broker, queue, n) => broker.send(queue, { body: 'x', message_id: `m${n}`, correlation_id: `ref-${n}` }),
    'AMQP with UUIDs': (broker, queue, n) => {
      const id = Buffer.from(uuid.replaceAll('-', '').slice(0, -1) + n, 'hex');
      return broker.send(queue, { body: 'x', message_id: id, correlation_id: id });
    },
    'AMQP with numbers': (broker, queue, n) => broker.send(queue, { body: 'x', message_id: n, correlation_id: n }),
    STOMP: (broker, queue, n) => broker.sendStomp(queue, { body: 'x', headers: { 'correlation-id': `ref-${n}` } }),
    MQTT: (broker, queue) => broker.sendMqtt(queue.replaceAll('.', '/'), 'x'),
  };

  for (const [producer, send] of Object.entries(producers)) {
    it(`work in a search, a selector and an action for ${producer}`, async () => {
      const broker = await sharedBroker('2.44');
      const product = productOn(broker.connection());
      const queue = await broker.newQueue('ids', producer === 'MQTT' ? { routingType: 'multicast' } : {});
      for (const n of [1, 2, 3]) await send(broker, queue, n);
      const [first, row] = (await product.run('browse', { queue })).rows;
      const opened = await product.run('openMessage', { queue, ref: row.ref });
      const shown = (id) => (typeof id === 'object' && id ? String(Object.values(id).at(-1)) : id);
      const ids = { messageId: row.messageId, correlationId: shown(opened.correlationId) };
      assert.equal(shown(opened.messageId) ?? null, row.messageId);
      assert.equal(row.messageId === null, ['STOMP', 'MQTT'].includes(producer));
      assert.equal(ids.correlationId === undefined, producer === 'MQTT');
      let selector;
      for (const [key, id] of Object.entries(ids).filter(([, each]) => each)) {
        const { hits } = await product.run('search', { queues: [queue], [key]: id });
        assert.deepEqual(
          hits.map((hit) => hit.messageId),
          [row.messageId],
          key,
        );
        const [name, literal] =
          key === 'messageId' ? ['JMSMessageID', `'${id.replace(/^(ID:)?/, 'ID:')}'`] : ['JMSCorrelationID', `'${id}'`];
        const count = async (test) => (await product.run('count', { queue, selector: `${name} ${test}` })).count;
        assert.deepEqual(
          [await count(`= ${literal}`), await count(`IN (${literal})`), await count(`<> ${literal}`)],
          [1, 1, 2],
          name,
        );
        selector ??= `${name} = ${literal}`;
        assert.equal(
          (await product.run('search', { queues: [queue], selector: `${name} = ${literal}`, term: 'x' })).hits.length,
          1,
        );
      }
      await completes(product, 'delete', selector ? { queue, selector } : { queue, refs: [row.ref] });
      await completes(product, 'delete', { queue, refs: [first.ref] });
      assert.equal(await broker.count(queue), 1);
    });
  }
});
