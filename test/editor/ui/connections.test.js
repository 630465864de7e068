import assert from 'node:assert/strict';
import { readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { sharedBroker } from '../../support/brokers.js';
import { sharedClassic } from '../../support/classic.js';
import { editorStartMs, eventually, sharedEditor, startEditor } from '../../support/editor.js';

const testing = (editor, connection) => editor.command('queuescope.testConnection', { connection, quiet: true });

describe('connections in the editor', () => {
  let editor, broker;
  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker('2.40')]);
  });
  beforeEach(() => editor.reset());
  after(() => editor?.writeConnections({ connections: [] }));

  const fileText = () => readFile(path.join(editor.workspace, '.vscode/queuescope.json'), 'utf8');

  async function addThroughWizard(name, sharing) {
    await editor.palette('Queuescope: Add Connection');
    await editor.pick('Apache Artemis');
    await editor.input('Paste the address', `http://127.0.0.1:${broker.ports.management}/console/artemis?tab=queues`);
    await editor.input('JMS clients', 'failover:(tcp://a,tcp://b)', { submit: false });
    await editor.quickInput.getByText('lists 2 brokers').waitFor();
    await editor.screenshot('connections two brokers');
    await editor.input('lists 2 brokers', `failover:(nio://127.0.0.1:${broker.ports.amqp})?randomize=false`);
    await editor.input('AMQP address', broker.amqpUrl);
    await editor.input('A name for', name);
    await editor.pick('staging');
    await editor.quickInput.getByText(sharing).waitFor();
    await editor.screenshot('connections wizard');
    await editor.pick(sharing);
  }

  it('adds, signs in to, edits and removes a shared connection, and keeps the comments', async () => {
    await editor.writeConnections('// Our brokers\n{\n  "connections": [\n    // none yet\n  ]\n}\n');
    await addThroughWizard('shop', 'Share with the team');
    await editor.input('User name', broker.user);
    await editor.input('Password of', 'wrong', { submit: false });
    await editor.screenshot('connections password');
    await editor.page.keyboard.press('Enter');
    await editor.quickInput.filter({ hasText: /the last login was refused.*User name/s }).waitFor();
    assert.equal(await editor.quickInput.locator('.quick-input-box input').inputValue(), broker.user);
    await editor.screenshot('connections refused');
    await editor.input('User name', broker.user);
    await editor.input('Password of', broker.password);
    assert.match(await editor.notification('Connected to "shop"'), /Management: .*2\.40.*logged in\. .* serves .*AMQP/);
    await editor.screenshot('connections connected');
    assert.ok((await fileText()).includes(`"brokerUrl": "tcp://127.0.0.1:${broker.ports.amqp}"`));
    assert.match(await fileText(), /^\/\/ Our brokers[^]*none yet/);
    assert.ok((await fileText()).includes(`:${broker.ports.management}/console"`));
    assert.ok(!(await fileText()).includes(broker.password));

    const editing = editor.command('queuescope.editConnection', { connection: 'shop' });
    await editor.quickInput.getByText('Origin header').waitFor();
    await editor.screenshot('connections edit');
    await editor.pick('Writes');
    await editor.pick('Read-only');
    await editing;
    assert.match(await fileText(), /"readOnly": true/);
    assert.equal((await testing(editor, 'shop')).ok, true);

    const removing = editor.command('queuescope.removeConnection', { connection: 'shop' });
    await editor.modal('Remove');
    await removing;
    assert.match(await fileText(), /^\/\/ Our brokers[^]*none yet/);
    await assert.rejects(testing(editor, 'shop'), /no connection named "shop"/);
  });

  it('picks a Java trust store in a dialog, and reads it', async () => {
    const store = path.join(editor.workspace, 'trust.jks');
    // A JKS of version 2 with no entries, and its checksum.
    await writeFile(store, Buffer.concat([Buffer.from('feedfeed0000000200000000', 'hex'), Buffer.alloc(20)]));
    const managementUrl = broker.managementUrl.replace('http:', 'https:');
    await editor.writeConnections({ connections: [broker.connection({ name: 'secure', managementUrl })] });
    await eventually(() => testing(editor, 'secure'));
    const editing = editor.command('queuescope.editConnection', { connection: 'secure' });
    await editor.pick('CA certificate or trust store');
    await editor.pick('Choose a file…');
    await editor.pick('trust.jks');
    await editing;
    await editor.notification('trust.jks holds no certificate');
    assert.equal(JSON.parse(await fileText()).connections[0].tls.ca, 'trust.jks');
    await rm(store);
  });

  it('keeps a personal connection in the user settings, and asks nothing when quiet', async () => {
    await addThroughWizard('mine', 'Keep it to myself');
    await editor.input('User name', '', { submit: false });
    await editor.page.keyboard.press('Escape');
    const saved = await editor.evaluate(
      ({ workspace }) => workspace.getConfiguration().inspect('queuescope.connections').globalValue,
    );
    assert.deepEqual(
      saved.map(({ name, environment }) => [name, environment]),
      [['mine', 'staging']],
    );
    assert.equal((await testing(editor, 'mine')).nodes[0].management.kind, 'login');
    await editor.setting('queuescope.connections');
  });

  it("offers Classic's own OpenWire address, and writes it once accepted with no second sign-in", async function () {
    this.timeout(editorStartMs);
    const classic = await sharedClassic();
    const brokerUrl = `tcp://127.0.0.1:${classic.ports.openwire}`;
    const written = async () => JSON.parse(await fileText()).connections[0].brokerUrl;
    await editor.writeConnections({ connections: [] });
    await editor.palette('Queuescope: Add Connection');
    await editor.pick('ActiveMQ Classic');
    await editor.input('Paste the address', classic.managementUrl);
    await editor.input('JMS clients', '', { submit: false });
    await editor.screenshot('connections openwire');
    await editor.page.keyboard.press('Enter');
    await editor.input('AMQP address', '');
    await editor.input('A name for', 'legacy');
    await editor.pick('None');
    await editor.pick('Share with the team');
    await editor.input('User name', classic.user);
    await editor.input('Password of', classic.password);
    assert.match(await editor.notification('Connected to "legacy"'), /Add "brokerUrl" to read whole messages/);
    await editor.screenshot('connections offer');
    assert.equal(await written(), undefined);

    await editor.notification('Connected to "legacy"', `Use ${brokerUrl}`);
    await eventually(async () => assert.equal(await written(), brokerUrl));
    await eventually(async () => {
      const { ok, nodes } = await testing(editor, 'legacy');
      assert.deepEqual([ok, nodes[0].messaging.suggestedBrokerUrl], [true, undefined]);
    });

    const editing = editor.command('queuescope.editConnection', { connection: 'legacy' });
    await editor.pick('JMS address (OpenWire)');
    await editor.input('JMS clients', '');
    await editing;
    assert.equal(await written(), undefined);
  });

  it("offers the brokers that an agent serves, and writes the chosen one's name", async function () {
    this.timeout(editorStartMs);
    const classic = await sharedClassic();
    await editor.writeConnections({ connections: [classic.connection({ name: 'shared agent', broker: 'other' })] });
    await eventually(async () => assert.equal((await testing(editor, 'shared agent')).ok, false));
    await editor.command('queuescope.testConnection', { connection: 'shared agent' });
    await editor.notification('no broker named other', 'Choose Broker');
    await editor.pick(classic.name);
    await editor.notification('Connected to "shared agent"');
    assert.equal(JSON.parse(await fileText()).connections[0].broker, classic.name);
  });

  it('asks for what another kind of broker needs, and for no AMQP address where it has none', async () => {
    await editor.writeConnections({ connections: [] });
    await editor.palette('Queuescope: Add Connection');
    await editor.pick('Solace PubSub+');
    await editor.input('SEMP', broker.managementUrl);
    await editor.input('message VPN', 'retail');
    await editor.input('A name for', 'events');
    await editor.pick('None');
    await editor.pick('Share with the team');
    const entry = { name: 'events', kind: 'solace', managementUrl: broker.managementUrl, vpn: 'retail' };
    await eventually(async () => assert.deepEqual(JSON.parse(await fileText()).connections, [entry]));
    await editor.page.locator('.notification-toast, .quick-input-widget input[type=text]:visible').first().waitFor();
  });

  it('shows a mistake in Problems at its line, while the other connection works', async () => {
    const { managementUrl } = broker;
    await editor.writeConnections({
      connections: [{ name: 'slip', managementUrl, redOnly: true }, broker.connection({ name: 'sound' })],
    });
    await eventually(async () => assert.equal((await testing(editor, 'sound')).ok, true));
    await assert.rejects(testing(editor, 'slip'), /disabled by a mistake/);
    await editor.openView();
    await editor.command('queuescope.editConnection', { connection: 'slip' });
    await editor.command('workbench.actions.view.problems');
    const problem = editor.page.locator('.markers-panel .monaco-list-row', { hasText: 'Did you mean "readOnly"?' });
    assert.match(await problem.innerText(), /Ln 7,/);
    await editor.screenshot('connections problems');
    await editor.command('workbench.action.closePanel');
  });

  it('takes no connection from a workspace until it is trusted', async function () {
    this.timeout(editorStartMs);
    const files = {
      '.vscode/queuescope.json': JSON.stringify({ connections: [broker.connection({ name: 'theirs' })] }),
    };
    const own = await startEditor({
      trust: true,
      files,
      settings: { 'security.workspace.trust.startupPrompt': 'never' },
    });
    try {
      await assert.rejects(testing(own, 'theirs'), /no connection named "theirs"/);
    } finally {
      await own.stop();
    }
  });
});
