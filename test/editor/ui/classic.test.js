import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { startLab } from '../../../src/features/lab/lab.ts';
import { ClassicBroker } from '../../support/classic.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { inspect, openTab, pageTitled, press, shows, tableRows } from '../../support/pages.js';

describe('every screen, on the ActiveMQ Classic lab', () => {
  let editor, lab, broker;
  const open = (command, args) => editor.command(`queuescope.${command}`, { connection: 'classic', ...args });

  async function queuePage(queue, args) {
    await open('openQueue', { queue, ...args });
    return pageTitled(editor, queue);
  }

  before(async function () {
    this.timeout(editorStartMs);
    editor = await sharedEditor();
    // Its idle queues last five minutes, so it starts once the editor is there.
    lab = await startLab(new AbortController().signal, () => undefined, undefined, 'classic');
    const { connection } = lab;
    const { managementUrl, amqpUrl, user, password } = connection;
    const ports = { amqp: Number(new URL(amqpUrl).port) };
    broker = new ClassicBroker({ managementUrl, amqpUrl, user, password, name: 'shop', ports });
    await editor.reset();
    await editor.writeConnections({ connections: [{ ...connection, name: 'classic', refreshSeconds: 2 }] });
    await editor.openView();
    await editor.row(/^orders, 520/).waitFor();
  });
  beforeEach(() => editor.reset());
  after(async () => {
    await editor?.writeConnections({ connections: [] });
    await lab?.stop();
  });

  it('shows queues and topics in the tree, hides advisories, and marks what is at risk', async () => {
    await editor.row(/^invoices, 15 .*paused/).waitFor();
    await editor.row(/^replies\.storefront-1, 0 .*at risk of removal/).waitFor();
    await editor.expand(/^Topics/, /^shop\.events/);
    await editor.row(/^catalogue/).waitFor();
    assert.doesNotMatch((await editor.rows()).join('\n'), /Advisory|Diverts|Addresses/);
    await inspect(editor, 'classic tree');
    const menu = (await editor.contextMenu(/^classic/)).join('\n');
    assert.match(menu, /Forecast Inactive Destinations\nClean Up Inactive/);
    assert.doesNotMatch(menu, /Divert/);
  });

  it('shows each tab of the broker', async () => {
    await open('openBroker');
    const page = await pageTitled(editor, 'classic');
    await shows(page, /ActiveMQ Classic 6\.3\.3/, /Message store/);
    await inspect(editor, 'classic broker', page);
    const tabs = {
      Queues: /ActiveMQ\.DLQ/,
      Topics: /shop\.returns/,
      Subscriptions: /catalogue.*search-indexer/,
      Consumers: /label-printer/,
      Producers: /storefront/,
      Connections: /stock-keeper/,
    };
    for (const [tab, text] of Object.entries(tabs)) {
      await openTab(page, tab);
      await shows(page, text);
      await inspect(editor, `classic broker ${tab}`, page);
    }
  });

  it('pages past the browse limit, and opens a message and its body', async () => {
    const page = await queuePage('orders');
    await press(page, 'Jump to Newest');
    await shows(page, /501–520 of 520/);
    await press(page, 'First Page');
    await shows(page, /1–25 of 520/);
    await inspect(editor, 'classic messages', page);
    await page.locator('.rows [role=row]').first().click();
    const message = await editor.webview({ selector: 'pre.code' });
    await shows(message, /Stored as OpenWire/, /ORD-10001/, /region/);
    await inspect(editor, 'classic message', message);
    await press(message, 'Open in Editor');
    await eventually(async () => assert.equal(JSON.parse((await editor.activeText()).text).orderId, 'ORD-10001'));
  });

  it("shows a queue's stats, scheduled messages, groups and messages in flight, and no Deliver Now", async () => {
    const emails = await queuePage('emails');
    await openTab(emails, 'Scheduled');
    await eventually(async () => assert.equal((await tableRows(emails)).length, 8));
    assert.equal(
      await emails
        .getByText(/Deliver/)
        .filter({ hasText: /Now/ })
        .count(),
      0,
    );
    await inspect(editor, 'classic scheduled', emails);
    const inventory = await queuePage('inventory');
    await shows(inventory, /6 of these are in flight/);
    await inspect(editor, 'classic in flight', inventory);
    for (const [tab, text] of Object.entries({
      Overview: /Browse limit 400/,
      Groups: /MUG-014/,
      Consumers: /stock-keeper/,
    })) {
      await openTab(inventory, tab);
      await shows(inventory, text);
      await inspect(editor, `classic queue ${tab}`, inventory);
    }
  });

  it('shows a topic, its subscription and a diagnosis', async () => {
    await editor.expand(/^Topics/);
    await open('openAddress', { address: 'shop.events' });
    await inspect(editor, 'classic topic', await pageTitled(editor, 'shop.events'));
    const subscription = await queuePage('catalogue');
    await eventually(async () => assert.equal((await tableRows(subscription)).length, 16));
    await inspect(editor, 'classic subscription', subscription);
    await open('diagnose', { queue: 'shipping' });
    const diagnosis = await editor.webview({ selector: '.outcome' });
    await shows(diagnosis, /matches none of the 18 messages/, /ActiveMQ\.DLQ holds 6 messages that failed in shipping/);
    await inspect(editor, 'classic diagnosis', diagnosis);
  });

  it('counts dead letters by origin, shows why one failed, and retries an origin', async () => {
    await broker.send('orders.legacy', { body: 'late', ttl: 1 });
    await eventually(async () => assert.deepEqual(await broker.rows('orders.legacy'), []));
    const page = await queuePage('ActiveMQ.DLQ');
    await press(page, 'Jump to Newest');
    await shows(page, /Failure/, /Message Expired/);
    await press(page, 'Count…');
    await editor.pick('Original address');
    const counts = page.getByRole('grid', { name: 'Counts' });
    await counts.getByText('payments').waitFor();
    await inspect(editor, 'classic dead letters', page);
    await counts.getByText('shipping').click();
    await press(page, 'Retry Matching…');
    await editor.pick('Retry every matching message');
    assert.match(await editor.modal(), /Retry 6 messages from ActiveMQ\.DLQ/);
    await inspect(editor, 'classic retry');
    await editor.modal('Retry');
    await broker.waitForCount('shipping', 24);
  });

  it('says on a queue why it is at risk, forecasts every destination, and cleans one up', async () => {
    const page = await queuePage('replies.storefront-1');
    await shows(page, /This queue is at risk of removal.*timeout is 5 min.*queue="replies\.>", line \d+/);
    await inspect(editor, 'classic at risk', page);
    await press(page, 'Show Forecast');
    await shows(page, /about to remove 2 of \d+ destinations/);
    assert.deepEqual((await tableRows(page, 'Forecast'))[0].slice(0, 3), ['replies.storefront-1', 'queue', 'At risk']);
    await inspect(editor, 'classic forecast', page);

    await openTab(page, 'Clean Up');
    await shows(page, /None has been seen unused for that long/);
    await page.locator('select').selectOption({ label: 'Empty and unused now' });
    await press(page, 'Show');
    await page.locator('.rows [role=row]', { hasText: 'replies.storefront-2' }).getByRole('checkbox').click();
    await inspect(editor, 'classic clean up', page);
    await press(page, 'Delete…');
    await editor.input(/reason|why/i, 'left over');
    assert.match(await editor.modal(), /Delete 1 inactive destination.*replies\.storefront-2/s);
    await inspect(editor, 'classic clean up confirmation');
    await editor.modal('Delete');
    await eventually(async () => assert.ok(!(await broker.queueNames()).includes('replies.storefront-2')));
  });

  it('points out the mistakes in an open activemq.xml, and fixes them', async () => {
    const file = await editor.writeFile(
      'conf/activemq.xml',
      `<broker xmlns="http://activemq.apache.org/schema/core">
  <destinationPolicy><policyMap><policyEntries>
    <policyEntry queue=">" gcInactiveDestinations="true" inactiveTimoutBeforeGC="30000"/>
  </policyEntries></policyMap></destinationPolicy>
</broker>\n`,
    );
    const codes = () =>
      editor.evaluate(
        (vscode, path) => vscode.languages.getDiagnostics(vscode.Uri.file(path)).map(({ code }) => code),
        file,
      );
    await editor.evaluate(
      async (vscode, path) => void (await vscode.window.showTextDocument(vscode.Uri.file(path))),
      file,
    );
    await eventually(async () => assert.deepEqual(await codes(), ['no-sweep', 'deprecated-timeout']));
    await editor.command('workbench.actions.view.problems');
    await editor.page.getByText('This clean-up can never run').first().waitFor();
    await inspect(editor, 'classic problems');
    await editor.command('workbench.action.closePanel');
    for (const left of [['deprecated-timeout'], []]) {
      await editor.evaluate(async (vscode, path) => {
        const uri = vscode.Uri.file(path);
        const [{ range }] = vscode.languages.getDiagnostics(uri);
        const fixes = await vscode.commands.executeCommand('vscode.executeCodeActionProvider', uri, range, 'quickfix');
        await vscode.workspace.applyEdit(fixes.find(({ edit }) => edit).edit);
      }, file);
      await eventually(async () => assert.deepEqual(await codes(), left));
    }
    assert.match(
      (await editor.activeText()).text,
      /<broker schedulePeriodForDestinationPurge="10000" .*inactiveTimeoutBeforeGC="30000"/s,
    );
  });

  it('is found in a compose file, accepted, and shown in a lens', async () => {
    const { managementUrl, amqpUrl, user, password } = lab.connection;
    const published = (url, inner) => `"127.0.0.1:${new URL(url).port}:${inner}"`;
    const compose = `services:\n  mq:\n    image: apache/activemq-classic
    ports: [${published(managementUrl, 8161)}, ${published(amqpUrl, 5672)}]
    environment: { ACTIVEMQ_WEB_USER: ${user}, ACTIVEMQ_WEB_PASSWORD: ${password} }\n`;
    try {
      await editor.writeFile('found/compose.yml', compose);
      const file = await editor.writeFile('found/Pay.java', '@JmsListener(destination = "payments")\n');
      await editor.writeConnections({ connections: [] });
      await editor.command('queuescope.reloadConnections');
      await editor.openView();
      await editor.page.getByRole('treeitem', { name: /^Connect to mq,.*ActiveMQ Classic/ }).click();
      await editor.pick('Share with the team');
      await editor.notification('Connected to "mq"');
      await editor.evaluate(
        async ({ window, Uri }, file) => void (await window.showTextDocument(Uri.file(file))),
        file,
      );
      await editor.page.locator('.codelens-decoration a', { hasText: 'payments: 12 messages, 1 consumer' }).waitFor();
    } finally {
      await rm(path.join(editor.workspace, 'found'), { recursive: true, force: true });
    }
  });
});
