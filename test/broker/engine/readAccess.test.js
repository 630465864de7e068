import assert from 'node:assert/strict';
import { sharedBroker } from '../../support/brokers.js';
import { productFor } from '../../support/product.js';

describe('read access', () => {
  const card = '4111111111111111';
  let broker, queue, product;
  before(async () => {
    broker = await sharedBroker();
    queue = await broker.newQueue('gate');
    await broker.send(queue, {
      message_id: 'm1',
      group_id: 'acme',
      body: `card ${card}`,
      application_properties: { tenant: 'acme' },
    });
  });
  afterEach(() => product.dispose());

  const allowing = (...allow) =>
    (product = productFor({ connections: [broker.connection({ access: [{ queues: 'gate.*', allow }] })] }));
  const open = async () =>
    product.run('openMessage', { queue, ref: (await product.run('browse', { queue })).rows[0].ref });
  const trail = async () =>
    (await product.run('readAudit')).rows.map(({ action, outcome }) => `${action} ${outcome}`).sort();

  it('gives stats but no message without "browse", and records the refusal', async () => {
    allowing();
    assert.equal((await product.run('listQueues')).rows.find(({ name }) => name === queue).messageCount, 1);
    await assert.rejects(product.run('browse', { queue }), /"browse"/);
    assert.deepEqual(await trail(), ['browse refused']);
  });

  it('gives ids but no body with "browse" alone', async () => {
    allowing('browse');
    assert.equal((await product.run('browse', { queue })).rows[0].messageId, 'm1');
    await assert.rejects(open(), /"payload"/);
  });

  it('masks without "content", and lets no value be guessed', async () => {
    allowing('browse', 'payload');
    const message = await open();
    assert.equal(message.incomplete, 'masked');
    assert.ok(!JSON.stringify(message).includes(card));
    await assert.rejects(product.run('browse', { queue, selector: "tenant = 'acme'" }), /"content"/);
    await assert.rejects(product.run('count', { queue, groupBy: 'tenant' }), /"content"/);
    await assert.rejects(product.run('listGroups', { queue }), /"content"/);
  });

  it('lets an id or subject be selected only whole without "content"', async () => {
    allowing('browse', 'payload');
    for (const selector of [
      "JMSCorrelationID LIKE '4111%'",
      "JMSMessageID NOT LIKE 'ID:4%'",
      'JMSType > JMSCorrelationID',
      'convert_string_expressions:JMSCorrelationID BETWEEN 4 AND 5',
      'convert_string_expressions:JMSCorrelationID = 4',
    ]) {
      await assert.rejects(product.run('count', { queue, selector }), /"content"/, selector);
    }
    const selector = "JMSMessageID = 'ID:m1' AND JMSType IS NULL AND JMSPriority > 0";
    assert.equal((await product.run('browse', { queue, selector })).rows.length, 1);
    product.dispose();
    allowing('browse', 'payload', 'content');
    assert.equal((await product.run('browse', { queue, selector: "JMSMessageID LIKE 'ID:m%'" })).rows.length, 1);
  });

  it('is exact with "content", and records the read without any of it', async () => {
    allowing('browse', 'payload', 'content');
    await product.run('browse', { queue, selector: "tenant = 'acme'" });
    assert.deepEqual((await open()).body, { text: `card ${card}` });
    assert.deepEqual(await trail(), ['browse read', 'browse read', 'openMessage read']);
    assert.doesNotMatch(JSON.stringify([await product.run('readAudit'), product.logged]), /acme|4111/);
  });

  it('refuses a misspelt connection or scope in place of an empty list', async () => {
    allowing();
    await assert.rejects(product.run('readAudit', { connection: 'typo' }), /no connection named "typo"/);
    await assert.rejects(product.run('listQueues', { scope: 'typo' }), /No queue has the scope "typo"/);
  });

  it('applies a change of the file to a ref that was already given', async () => {
    allowing('browse', 'payload', 'content');
    const [{ ref }] = (await product.run('browse', { queue })).rows;
    product.load({
      connections: [broker.connection({ environment: 'off' })],
      environments: { off: { policy: 'disabled' } },
    });
    await assert.rejects(product.run('openMessage', { queue, ref }), /disabled/);
    await assert.rejects(product.run('listQueues'), /disabled/);
  });
});
