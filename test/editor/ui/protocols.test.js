import assert from 'node:assert/strict';
import { freePorts, startBroker } from '../../support/brokers.js';
import { startClassic } from '../../support/classic.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { sendWithJava } from '../../support/javaClient.js';
import { inspect, openTab, pageTitled, press, shows, tableRows } from '../../support/pages.js';

describe('JMS messages, and connections that lack a way to them', () => {
  let editor, artemis, classic;
  const run = (name, connection, args) => editor.command(`queuescope.${name}`, { connection, ...args });
  const openFirstRow = (page) => page.locator('.rows [role=row] [data-column]').first().click();

  async function queuePage(connection, queue) {
    await run('openQueue', connection, { queue });
    return pageTitled(editor, queue);
  }

  before(async function () {
    this.timeout(editorStartMs);
    const [port] = await freePorts(1);
    const acceptors = `<acceptor name="only">tcp://127.0.0.1:${port}?protocols=AMQP;securityDomain=activemq</acceptor>`;
    editor = await sharedEditor();
    artemis = await startBroker({ acceptors });
    classic = await startClassic({ policies: '<policyEntry queue="deep" memoryLimit="1mb"/>' });
    const connections = [
      artemis.connection({ name: 'amqp-port', amqpUrl: `amqp://127.0.0.1:${port}` }),
      classic.connection({ name: 'openwire', brokerUrl: classic.brokerUrl }),
      classic.connection({ name: 'no-openwire', brokerUrl: undefined }),
    ];
    await editor.writeConnections({ connections });
    await eventually(() => run('listQueues', 'openwire', { quiet: true }));
  });
  beforeEach(() => editor.reset());
  after(async () => {
    await editor?.writeConnections({ connections: [] });
    await Promise.all([artemis?.stop(), classic?.stop()]);
  });

  it('leaves Core messages out on a port that serves AMQP alone, until the user agrees to convert them', async () => {
    const queue = await artemis.newQueue('orders');
    await sendWithJava(artemis, 'core', queue, [{ map: { order: 'ORD-7' } }]);
    await artemis.send(queue, { body: 'ORD-8' });
    const search = { queues: [queue], term: 'ORD' };
    const { hits, reason } = await run('search', 'amqp-port', { ...search, quiet: true });
    assert.equal(hits.length, 1);
    assert.match(reason, /1 message stored as Core was left out.*"brokerUrl"/);

    await openFirstRow(await queuePage('amqp-port', queue));
    assert.match(await editor.modal('Read Them'), /dead-letters a malformed one.*"brokerUrl"/s);
    await shows(await editor.webview({ selector: 'pre.code' }), /Stored as Core/, /"order": "ORD-7"/);
    assert.equal((await run('search', 'amqp-port', search)).hits.length, 2);
  });

  it('shows the whole body of a scheduled message on Classic', async () => {
    const queue = await classic.newQueue('later');
    await sendWithJava(classic, 'openwire', queue, [
      { text: 'wake up', properties: { AMQ_SCHEDULED_DELAY: 3_600_000n } },
    ]);
    const page = await queuePage('openwire', queue);
    await openTab(page, 'Scheduled');
    await eventually(async () => assert.equal((await tableRows(page))[0][0], 'wake up'));
    await openFirstRow(page);
    const message = await editor.webview({ selector: 'pre.code' });
    await shows(message, /Stored as OpenWire/, /does not show.*JMSType/, /Body Text Open in Editor wake up Properties/);
    await inspect(editor, 'classic scheduled message', message);
  });

  it('jumps to the last page that fits in the memory of a Classic queue, and says why it is the last', async () => {
    await sendWithJava(classic, 'openwire', 'deep', Array(1500).fill({ text: 'x'.repeat(1000), durable: true }));
    const page = await queuePage('openwire', 'deep');
    await shows(page, /1–25 of 1,500/);
    await press(page, 'Jump to Newest');
    await shows(page, /(\d+) of 1,500 examined.*memoryLimit.*–\1 of 1,500/);
  });

  it('leads from a send that needs brokerUrl to its address', async () => {
    const queue = await classic.newQueue('orders');
    await run('send', 'no-openwire', { queue, message: { body: { map: { n: 1 } } } });
    await editor.notification('Add "brokerUrl"', 'Test Connection');
    await editor.notification(`suggests ${classic.brokerUrl}`);
    assert.equal(await classic.count(queue), 0);
  });
});
