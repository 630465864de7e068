import assert from 'node:assert/strict';
import { startLab } from '../../../src/features/lab/lab.ts';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { inspect, openTab, pageTitled, shows, tableRows } from '../../support/pages.js';

describe('every screen, on the lab', () => {
  let editor, lab;
  const open = (command, args) => editor.command(`queuescope.${command}`, { connection: 'shop', ...args });

  before(async function () {
    this.timeout(editorStartMs);
    [editor, lab] = await Promise.all([sharedEditor(), startLab(new AbortController().signal, () => undefined)]);
    await editor.reset();
    await editor.writeConnections({ connections: [] });
    await editor.openView();
    await editor.page.getByRole('button', { name: 'Start Lab' }).waitFor();
    await inspect(editor, 'welcome');
    await editor.writeConnections({ connections: [{ ...lab.connection, name: 'shop', refreshSeconds: 2 }] });
    await editor.row(/^orders, 2\d\d/).waitFor();
  });
  beforeEach(() => editor.reset());
  after(async () => {
    await editor?.writeConnections({ connections: [] });
    await lab?.stop();
  });

  it('marks in the tree what needs attention', async () => {
    await editor.row(/^invoices, 15 .*paused/).waitFor();
    await editor.row(/^orders\.legacy, 5 · disabled/).waitFor();
    await editor.row(/^DLQ, 24 · dead letters$/).waitFor();
    await editor.row(/^shipping, 18 · not draining · 1 consumer$/).waitFor();
    await editor.expand(/^Addresses/);
    await editor.row(/^shop\.returns, 0 queues · 7 unrouted/).waitFor();
    await inspect(editor, 'tree');
    await editor.collapse(/^Addresses/);
  });

  it('opens a queue from the tree, a message from its row, and the body in a tab', async () => {
    await editor.clickRow(/^orders, 2\d\d/);
    const queue = await pageTitled(editor, 'orders');
    await eventually(async () => assert.equal((await tableRows(queue)).length, 25));
    await inspect(editor, 'messages', queue, ['light', 'high contrast']);
    await queue.locator('.rows [role=row]').first().click();
    const message = await editor.webview({ selector: 'pre.code' });
    await shows(message, /Properties/, /Sent \d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} UTC/);
    await inspect(editor, 'message', message);
    await message.getByRole('button', { name: 'Open in Editor' }).click();
    await eventually(async () => assert.equal((await editor.activeText()).language, 'json'));
  });

  it('shows each tab of the broker', async () => {
    await open('openBroker');
    const page = await pageTitled(editor, 'shop');
    await shows(page, /Apache Artemis 2\.57/, /Uptime/i, /Disk/);
    await inspect(editor, 'broker', page);
    const tabs = {
      Addresses: /shop\.returns/,
      Queues: /orders\.review/,
      Subscriptions: /events\.search/,
      Diverts: /large-orders-to-review/,
      Consumers: /carrier = 'dhl'/,
      Producers: /checkout/,
      Connections: /payment-service/,
      Bridges: /no bridge/i,
      Cluster: /backup/i,
    };
    for (const [tab, text] of Object.entries(tabs)) {
      await openTab(page, tab);
      await shows(page, text);
      await inspect(editor, `broker ${tab}`, page);
    }
  });

  for (const [queue, tab, text] of [
    ['payments', 'Overview', /12 Depth|Depth 12/i],
    ['payments', 'In flight', /payment-service/],
    ['emails', 'Scheduled', /in \d h/],
    ['inventory', 'Groups', /stock-keeper/],
    ['shipping', 'Consumers', /carrier = 'dhl'/],
    ['checkout', 'Counters', /hour/i],
    ['prices', 'Keys and values', /Key.*Value/],
    ['invoices', 'Messages', /This queue is paused/],
  ]) {
    it(`shows the tab ${tab} of ${queue}`, async () => {
      await open('openQueue', { queue });
      const page = await pageTitled(editor, queue);
      await openTab(page, tab);
      await shows(page, text);
      await inspect(editor, `queue ${tab}`, page);
    });
  }

  it('records one read for a command and the page that it opens, and shows what the command gave', async () => {
    const trail = async () => (await open('readAudit', { quiet: true })).rows;
    async function readOnce(command, args, drawn) {
      await editor.reset();
      const before = (await trail()).length;
      const result = await open(command, args);
      await drawn(result);
      const newest = await trail();
      const entries = newest.slice(0, newest.length - before).filter(({ action }) => action === command);
      assert.equal(entries.length, 1, command);
      return result;
    }
    const showing = (queue, text) => async () => shows(await pageTitled(editor, queue), text);

    const few = await readOnce('browse', { queue: 'orders', limit: 3 }, showing('orders', /1–25 of/));
    const usual = await readOnce('browse', { queue: 'orders' }, showing('orders', /1–25 of/));
    assert.deepEqual([few.rows.length, usual.rows.length], [3, 50]);
    const counted = await readOnce('count', { queue: 'DLQ' }, showing('DLQ', /24 messages by original address/i));
    assert.deepEqual(counted, { count: 24, groups: [], complete: true });
    await readOnce('listScheduled', { queue: 'emails' }, showing('emails', /in \d h/));
    await readOnce('listInFlight', { queue: 'payments' }, showing('payments', /payment-service/));
    await readOnce('listGroups', { queue: 'inventory' }, showing('inventory', /stock-keeper/));
    const [{ ref }] = (await open('browse', { queue: 'DLQ', quiet: true })).rows;
    await readOnce('openMessage', { queue: 'DLQ', ref }, () => editor.webview({ selector: 'pre.code' }));
  });

  it('counts dead letters by origin, and filters to a group', async () => {
    await open('count', { queue: 'DLQ', groupBy: 'origin' });
    const page = await pageTitled(editor, 'DLQ');
    const counts = (await tableRows(page, 'Counts')).map((row) => row.slice(0, 2).join(' '));
    assert.deepEqual(counts, ['payments 14', 'shipping 6', 'emails 4']);
    await page.getByRole('grid', { name: 'Counts' }).getByText('shipping').click();
    await eventually(async () => assert.equal((await tableRows(page, 'Messages')).length, 6));
    await inspect(editor, 'counts', page);
  });

  it('shows an address, its settings and its route, and previews a message', async () => {
    await open('openAddress', { address: 'orders' });
    const page = await pageTitled(editor, 'orders');
    await shows(page, /Unrouted/, /orders-to-audit/, /Not blocked/);
    await inspect(editor, 'address', page);
    await openTab(page, 'Settings');
    await shows(page, /deadLetterAddress/);
    await inspect(editor, 'address settings', page);
    await openTab(page, 'Route');
    await shows(page, /orders\.review/);
    await inspect(editor, 'route', page);
    const { queues } = await open('previewRoute', { message: { address: 'orders', properties: { total: 900 } } });
    assert.deepEqual(queues, ['orders.review']);
    await shows(page, /Takes it/, /Does not/);
    await inspect(editor, 'route preview', page);
  });

  it('diagnoses from the tree', async () => {
    await editor.contextMenu(/^shipping, /, 'Diagnose');
    const page = await pageTitled(editor, 'shipping');
    await shows(page, /matches none of the 18/, /The selector wants 'dhl', and the messages say 'DHL'/);
    await inspect(editor, 'diagnosis', page);
    await page.getByRole('button', { name: 'Show Messages' }).press('Enter');
    await shows(await pageTitled(editor, 'DLQ'), /1–6 of 6/, /Retry Matching/);
  });

  it('names each symptom that the lab plants', async () => {
    const planted = [
      [{ address: 'shop.returns' }, 'unrouted', 'no-queue'],
      [{ address: 'orders' }, 'divert-moves', 'no-consumer'],
      [{ address: 'shop.events' }, 'queue-filter'],
      [{ queue: 'orders.legacy' }, 'queue-disabled'],
      [{ queue: 'invoices' }, 'queue-paused'],
      [{ queue: 'emails' }, 'scheduled', 'dead-lettered'],
      [{ queue: 'payments' }, 'held-in-flight'],
      [{ queue: 'inventory' }, 'group-pinned'],
    ];
    for (const [target, ...codes] of planted) {
      const found = (await open('diagnose', { ...target, quiet: true })).findings.map(({ code }) => code);
      for (const code of codes) assert.ok(found.includes(code), `${JSON.stringify(target)} gave ${found}, not ${code}`);
    }
  });
});
