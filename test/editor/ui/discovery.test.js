import assert from 'node:assert/strict';
import { readFile, readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { sharedBroker, startProxy } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';

describe('discovery in the editor', () => {
  let editor, broker, proxy, queue;
  const settings = 'orders/src/main/resources/application.yml';
  const offer = (name) =>
    editor.page.getByRole('tree', { name: 'Found in This Workspace' }).getByRole('treeitem', { name }).first();
  const fileText = () => readFile(path.join(editor.workspace, '.vscode/queuescope.json'), 'utf8');

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker('2.57')]);
    queue = await broker.newQueue('a.found');
    proxy = await startProxy(Number(new URL(broker.amqpUrl).port));
    await editor.writeFile(
      'orders/compose.yml',
      `services:\n  mq:\n    image: apache/artemis\n    ports: ["127.0.0.1:${proxy.port}:61616"]
    environment:\n      ARTEMIS_USER: ${broker.user}\n      ARTEMIS_PASSWORD: ${broker.password}\n`,
    );
    await editor.writeFile(
      settings,
      `spring.artemis.broker-url: tcp://localhost:\${MQ_PORT:${proxy.port}}\n---\nspring.config.activate.on-profile: prod
spring.artemis.broker-url: (tcp://mq1.invalid:61616,tcp://mq2.invalid:61616)\n`,
    );
    await editor.writeFile('orders/broker.xml', '<core><acceptor>');
  });
  beforeEach(async () => {
    await editor.reset();
    await editor.writeConnections({ connections: [] });
    await editor.command('queuescope.reloadConnections');
    await editor.openView();
    await offer(/^Connect to mq,/).waitFor();
  });
  after(async () => {
    await proxy?.close();
    await rm(path.join(editor.workspace, 'orders'), { recursive: true, force: true });
    await editor.writeConnections({ connections: [] });
  });

  it('reads no file and dials no broker at start-up, and logs the file that it cannot parse once it looks', async () => {
    const log = async () => {
      const folder = path.join(editor.storage, '../../../logs');
      const files = (await readdir(folder, { recursive: true })).filter((file) => file.endsWith('Queuescope.log'));
      const born = await Promise.all(
        files.map(async (file) => ({ file, at: (await stat(path.join(folder, file))).mtimeMs })),
      );
      const own = born.filter(({ at }) => at >= reloaded);
      return (await Promise.all(own.map(({ file }) => readFile(path.join(folder, file), 'utf8')))).join();
    };
    await editor.reloadIdle();
    await editor.writeConnections({ connections: [{ name: 'idle', amqpUrl: proxy.url(broker.amqpUrl) }] });
    await editor.reload();
    const reloaded = Date.now();
    await eventually(() => editor.command('queuescope.reloadConnections'));

    await editor.command('queuescope.getStarted');
    await editor.page.getByText('Retry one cause', { exact: true }).waitFor();
    assert.equal(proxy.connections, 0);
    assert.doesNotMatch(await log(), /Skipped/);
    await editor.palette('Queuescope: Add Connection');
    await eventually(async () => assert.match(await log(), /Skipped orders\/broker\.xml\. Line 1 is not valid XML/));
  });

  it('offers what it found in the welcome view and the wizard, says where, and dials nothing', async () => {
    await editor.page.getByText("This workspace's files name").waitFor();
    await offer(/^Connect to prod-mq1, mq1\.invalid:61616/).waitFor();
    await offer('application.yml').click();
    await eventually(async () => assert.ok((await editor.activeText()).uri.endsWith(settings)));
    await editor.screenshot('code found');

    await editor.palette('Queuescope: Add Connection');
    await editor.quickInput.getByText(`Found in orders/compose.yml:3 and ${settings}:1`).waitFor();
    assert.deepEqual(await editor.pickLabels(), [
      'mq',
      'prod-mq1',
      'prod-mq2',
      'Apache Artemis',
      'ActiveMQ Classic',
      'Solace PubSub+',
      'TIBCO FTL',
    ]);
    assert.equal(await editor.quickInput.getByText('It has not been run against a real server.').count(), 2);
    await editor.screenshot('code wizard');
    await editor.page.keyboard.press('Escape');
    assert.equal(proxy.connections, 0);
  });

  it('connects to a broker that was accepted by its messaging port alone, and keeps its password out of the file', async () => {
    await offer(/^Connect to mq,/).click();
    await editor.pick('Share with the team');
    await editor.notification('Connected to "mq"');
    assert.deepEqual(JSON.parse(await fileText()).connections, [
      { name: 'mq', brokerUrl: `tcp://127.0.0.1:${proxy.port}`, user: broker.user, environment: 'development' },
    ]);
    const { rows } = await editor.command('queuescope.listQueues', { connection: 'mq', quiet: true });
    assert.ok(rows.some(({ name }) => name === queue));
    await editor.row(/^Queues/).waitFor();
  });
});
