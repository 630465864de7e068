import assert from 'node:assert/strict';
import rhea from 'rhea';
import { rawText } from '../../../src/model/message/rawMetadata.ts';
import { sharedBroker } from '../../support/brokers.js';
import { sharedClassic } from '../../support/classic.js';
import { sendWithJava } from '../../support/javaClient.js';
import { buttonsIn, panelsFor } from '../../support/panels.js';
import { scheduledFor, writingProduct } from '../../support/writes.js';

const masking = ['ssn', 'correlationId', 'JMSType'].map((property) => ({ property }));
const allowing = (...allow) => ({ access: [{ queues: '*', allow }] });
const secrets = ['078-05-1120', 'ann@example.com', 'secret-group', 'secret-correlation', 'secret-type'];
const [ssn, buyer, group, correlation, type] = secrets;
const body = 'the body';
const jms = { text: body, properties: { ssn, buyer, tenant: 'acme' }, group, correlationId: correlation, type };
const amqp = {
  body,
  message_id: rhea.types.wrap_binary(Buffer.from(buyer)),
  application_properties: { ssn, buyer, tenant: 'acme' },
  message_annotations: { ssn },
  footer: { ssn },
  group_id: group,
  correlation_id: correlation,
  subject: type,
};
const managementAlone = { brokerUrl: undefined, amqpUrl: undefined };

describe('the raw metadata of a message', () => {
  const products = [];
  afterEach(() => products.splice(0).forEach((product) => product.dispose()));
  const start = (broker, entry) => {
    products.push(writingProduct({ connections: [broker.connection(entry)], masking }));
    return products.at(-1);
  };

  async function rawOf(product, queue, list = 'browse') {
    const { engine, scope, caller } = product;
    const [{ ref }] = (await product.run(list, { queue })).rows;
    return rawText(await engine.reads.messages.rawMetadata(scope, queue, ref, caller));
  }

  /** `signs` are what only the broker's own form has. */
  async function assertRaw(broker, queue, entry, signs, list) {
    const exact = await rawOf(start(broker, entry), queue, list);
    const masked = await rawOf(start(broker, { ...entry, ...allowing('browse', 'payload') }), queue, list);
    for (const sign of [...signs, /tenant: "acme"/]) for (const text of [exact, masked]) assert.match(text, sign);
    for (const secret of secrets) assert.ok(exact.includes(secret), `${secret} is not in\n${exact}`);
    for (const secret of secrets) assert.ok(!masked.includes(secret), `${secret} is in\n${masked}`);
    assert.doesNotMatch(masked, /616e6e40/i);
    assert.ok(!exact.includes(body), exact);
  }

  it('has Artemis’s own names over Core, AMQP and management, and no secret without "content"', async () => {
    const broker = await sharedBroker();
    const [core, native, later] = await Promise.all(['core', 'amqp', 'later'].map((name) => broker.newQueue(name)));
    await sendWithJava(broker, 'core', core, [jms]);
    await broker.send(native, amqp);
    await broker.send(later, { ...amqp, ...scheduledFor(3_600_000) });
    await assertRaw(broker, core, {}, [/^Core message\n {2}messageID: \d+/, /_AMQ_ROUTING_TYPE: 1 \(byte\)/]);
    await assertRaw(broker, native, {}, [/AMQP properties\n {2}message-id/, /AMQP footer/]);
    for (const queue of [core, native]) await assertRaw(broker, queue, managementAlone, [/persistentSize: \d+/]);
    await assertRaw(broker, later, {}, [/x-opt-delivery-time: \d+/], 'listScheduled');
  });

  it('has Classic’s own names over OpenWire and management, and no secret without "content"', async () => {
    const broker = await sharedClassic();
    const [openWire, native] = [await broker.newQueue('jms'), await broker.newQueue('amqp')];
    await sendWithJava(broker, 'openwire', openWire, [jms]);
    await broker.send(native, amqp);
    await assertRaw(broker, openWire, { brokerUrl: broker.brokerUrl }, [
      /brokerInTime: [1-9]/,
      /destination: "queue:\/\/jms/,
    ]);
    await assertRaw(broker, native, { brokerUrl: broker.brokerUrl }, [/JMS_AMQP_NATIVE: true/, /AMQP footer/]);
    for (const queue of [openWire, native]) await assertRaw(broker, queue, managementAlone, [/JMSDeliveryMode/]);
  });

  it('shows on the message’s page when it is asked for, is recorded as a read, and needs "payload"', async () => {
    const broker = await sharedBroker();
    const [product, queue] = [start(broker), await broker.newQueue('page')];
    await broker.send(queue, amqp);
    const [ref] = await product.refsOf(queue);
    const screens = await panelsFor(product);
    try {
      const page = screens.open({ page: 'message', queue, ref });
      await page.shows((view) => assert.ok(buttonsIn(view).some(({ label }) => label === 'Show raw metadata')));
      assert.doesNotMatch(JSON.stringify(page.frame.view), /AMQP footer/);
      page.press('Show raw metadata');
      await page.shows(({ blocks }) =>
        assert.match(blocks.find(({ title }) => title === 'Raw metadata').text, /footer/),
      );
    } finally {
      screens.dispose();
    }
    const { rows } = await product.run('readAudit');
    assert.equal(rows.filter(({ action }) => action === 'openMessage').length, 2);
    await assert.rejects(rawOf(start(broker, allowing('browse')), queue), { kind: 'policy', message: /payload/ });
  });
});
