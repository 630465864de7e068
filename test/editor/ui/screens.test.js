import assert from 'node:assert/strict';
import { cp, rm } from 'node:fs/promises';
import path from 'node:path';
import { startLab } from '../../../src/features/lab/lab.ts';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { columnLabels, inspect, openTab, pageTitled, press, shows, tableRows } from '../../support/pages.js';
import { root } from '../../support/paths.js';

describe('every screen, on the lab', () => {
  let editor, lab;
  const open = (command, args) => editor.command(`queuescope.${command}`, { connection: 'shop', ...args });
  const source = () => path.join(editor.workspace, 'com/example/shop/payments');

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
    if (editor) await rm(source(), { recursive: true, force: true });
  });

  it('marks in the tree what needs attention', async () => {
    await editor.row(/^invoices, 15 .*paused/).waitFor();
    await editor.row(/^orders\.legacy, 5 · disabled/).waitFor();
    await editor.row(/^DLQ, 115 · dead letters$/).waitFor();
    await editor.row(/^shipping, 18 · not draining · 1 consumer$/).waitFor();
    await editor.expand(/^Addresses/);
    await editor.row(/^shop\.returns, 0 queues · 7 unrouted/).waitFor();
    await inspect(editor, 'tree');
    await editor.collapse(/^Addresses/);
  });

  it('opens a queue from the tree by key, a message from its row, and the body in a tab', async () => {
    const place = (await editor.rows()).findIndex((row) => /^orders ?2/.test(row));
    await editor.tree.getByRole('tree').press('Home');
    for (const key of [...Array(place).fill('ArrowDown'), 'Enter']) await editor.page.keyboard.press(key);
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

  it('keeps warnings amber in the default light theme, where its own are green', async () => {
    await open('openQueue', { queue: 'invoices' });
    const page = await pageTitled(editor, 'invoices');
    await editor.theme('Light 2026');
    const colourOf = (locator) => locator.evaluate((element) => getComputedStyle(element).color);
    const marks = [page.locator('.badge.warning'), editor.row(/^invoices/).locator('.codicon-debug-pause')];
    try {
      for (const mark of marks) await eventually(async () => assert.equal(await colourOf(mark), 'rgb(154, 79, 0)'));
    } finally {
      await editor.theme('dark');
    }
  });

  it('walks through dead letters by key, and the open message follows, starting with why it failed', async () => {
    await cp(path.join(root, 'sample/src/main/java/com/example/shop/payments'), source(), { recursive: true });
    const { keyboard } = editor.page;
    await open('openQueue', { queue: 'DLQ' });
    const list = await pageTitled(editor, 'DLQ');
    const [lead, ...rest] = (await tableRows(list))[0];
    assert.match(lead, /^ORD-10001 amount: 222.5/);
    assert.deepEqual(rest.slice(0, 2), ['payments', 'GatewayException: Could not authorise ORD-10001']);
    assert.match(rest[2], /^(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d$/);
    await inspect(editor, 'dead letters', list);
    await list.locator('.rows [role=row]').first().press('Enter');
    await pageTitled(editor, 'AuthorisePayment · ORD-10001');
    await keyboard.press('ArrowDown');
    const message = await pageTitled(editor, 'AuthorisePayment · ORD-10002');
    assert.match(
      (await message.locator('main > *').first().innerText()).replace(/\s+/g, ' '),
      /^GatewayException: Could not authorise ORD-10002 Caused by SocketTimeoutException.* payments\. Gateway\.java:88/,
    );
    await inspect(editor, 'dead letter', message);
    await keyboard.press('PageDown');
    await shows(message, /^.{0,200}It failed in shipping No reason was recorded/);
    await inspect(editor, 'dead letter without a reason', message);

    // Beside the message, the tabs keep to one line.
    const tops = (items) => new Set(items.map((item) => Math.round(item.getBoundingClientRect().bottom))).size;
    assert.equal(await list.locator('.tab:visible').evaluateAll(tops), 1);
    await list.getByRole('button', { name: 'More Tabs' }).press('Enter');
    await keyboard.press('End');
    await keyboard.press('Enter');
    await list.locator('.tab[aria-current]:visible', { hasText: 'Counters' }).waitFor();
  });

  it('goes from the pile of dead letters to the line of its largest cause', async () => {
    await cp(path.join(root, 'sample/src/main/java/com/example/shop/payments'), source(), { recursive: true });
    await open('triage', { queue: 'DLQ' });
    const page = await pageTitled(editor, 'DLQ');
    await shows(page, /115 messages in 6 groups/, /\$\.currency = CHF/);
    await inspect(editor, 'lab failures', page);
    await press(page, 'Gateway.java:132');
    await eventually(async () => assert.match((await editor.activeText()).text, /class Gateway/));
    await inspect(editor, 'lab failures beside code', page);
  });

  it('walks on to the next page, and fits a hex dump and its buttons to their panels', async () => {
    await open('openQueue', { queue: 'orders' });
    const orders = await pageTitled(editor, 'orders');
    await orders.locator('.rows [role=row]').last().press('ArrowDown');
    await shows(orders, /26–50 of/);
    await orders.locator('[aria-rowindex="2"]:focus').waitFor();

    await editor.reset();
    await open('openQueue', { queue: 'warehouse.scans' });
    await (await pageTitled(editor, 'warehouse.scans')).locator('.rows [role=row]').first().press('Enter');
    const message = await editor.webview({ selector: 'qs-hex' });
    await shows(message, /00000000 ca 5c 00 09 4f 52 44 2d \.\\\.\.ORD- 00000008/);
    assert.ok(await message.locator('pre').evaluate((pre) => pre.scrollWidth <= pre.clientWidth));
    await inspect(editor, 'hex', message);
    const list = await pageTitled(editor, 'warehouse.scans');
    await list.locator('header .spilled', { hasText: 'Send Message…' }).waitFor({ state: 'attached' });
    await press(list, 'Send Message…');
    await pageTitled(editor, 'Send to warehouse.scans');
  });

  it('chooses, resizes and moves columns by key and by pointer, and remembers them', async () => {
    const { keyboard, mouse } = editor.page;
    const openShipping = async () => {
      await editor.reset();
      await open('openQueue', { queue: 'shipping' });
      return pageTitled(editor, 'shipping');
    };
    let page = await openShipping();
    const head = (label) => page.getByRole('columnheader', { name: label, exact: true });
    const hasColumns = (...labels) => eventually(async () => assert.deepEqual(await columnLabels(page), labels));
    const widthOf = async (label) => Math.round((await head(label).boundingBox()).width);
    await hasColumns('Message', 'Time', 'Size', 'Message id');
    await head('Message').getByRole('button').press('ArrowRight');
    const width = await widthOf('Time');
    for (const key of ['Shift+ArrowRight', 'Control+ArrowLeft', 'Enter']) await keyboard.press(key);
    for (const name of ['Size', 'Priority']) await page.getByRole('menuitemcheckbox', { name }).press('Space');
    await inspect(editor, 'columns', page);
    await keyboard.press('Escape');
    await hasColumns('Time', 'Message', 'Priority', 'Message id');

    async function drag(locator, by) {
      const { x, y, width, height } = await locator.boundingBox();
      await mouse.move(x + width / 2, y + height / 2);
      await mouse.down();
      await mouse.move(x + width / 2 + by, y + height / 2, { steps: 2 });
      await mouse.up();
    }
    await drag(head('Time').locator('.grip'), 30);
    await drag(head('Priority'), -100);
    await hasColumns('Time', 'Priority', 'Message', 'Message id');
    await page.locator('.moving').waitFor({ state: 'detached' });

    page = await openShipping();
    await hasColumns('Time', 'Priority', 'Message', 'Message id');
    assert.equal(await widthOf('Time'), width + 54);
    await press(page, 'Choose Columns');
    await page.getByRole('menuitem', { name: 'Reset Columns' }).click();
    await hasColumns('Message', 'Time', 'Size', 'Message id');
  });

  it('groups the hits of a search by queue, and says in one line what it left out', async () => {
    await open('search', { queues: ['*'], term: 'ORD-10007' });
    const page = await pageTitled(editor, 'Search');
    await shows(page, /Not everything was searched in emails, inventory and payments/, /DLQ 1 match ORD-10007/);
    assert.equal(await page.getByRole('grid').count(), 1);
    await inspect(editor, 'search', page);
    await page.locator('summary', { hasText: 'Not everything' }).press('Enter');
    await shows(page, /emails 8 scheduled messages could be matched/);
    await page.locator('.rows [role=row]:not(.group)').first().press('Enter');
    await inspect(editor, 'search and message', await editor.webview({ selector: 'pre.code' }));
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
      Connections: /^(?!.* \d\d:\d\d:\d\d \w+ 20\d\d ).*payment-service/,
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
    ['payments', 'Overview', /12 Depth.*Rates In 0\/s Out 0\/s/],
    ['payments', 'In flight', /payment-service/],
    ['emails', 'Scheduled', /in \d h/],
    ['inventory', 'Groups', /stock-keeper/],
    ['shipping', 'Consumers', /carrier = 'dhl'/],
    ['checkout', 'Counters', /\d{4}-\d\d-\d\d \d\d:00 \d/],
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
    const counted = await readOnce('count', { queue: 'DLQ' }, showing('DLQ', /115 messages by original address/i));
    assert.deepEqual(counted, { count: 115, groups: [], complete: true });
    await readOnce('listScheduled', { queue: 'emails' }, showing('emails', /in \d h/));
    await readOnce('listInFlight', { queue: 'payments' }, showing('payments', /payment-service/));
    await readOnce('listGroups', { queue: 'inventory' }, showing('inventory', /stock-keeper/));
    const [{ ref }] = (await open('browse', { queue: 'DLQ', quiet: true })).rows;
    await readOnce('openMessage', { queue: 'DLQ', ref }, () => editor.webview({ selector: 'pre.code' }));
  });

  it('counts dead letters by origin, filters to a group, and counts again under another selector', async () => {
    await open('count', { queue: 'DLQ', groupBy: 'origin' });
    const page = await pageTitled(editor, 'DLQ');
    const counts = (await tableRows(page, 'Counts')).map((row) => row.slice(0, 2).join(' '));
    assert.deepEqual(counts, ['payments 74', 'refunds 31', 'shipping 6', 'emails 4']);
    await page.getByRole('grid', { name: 'Counts' }).getByText('shipping').click();
    await eventually(async () => assert.equal((await tableRows(page, 'Messages')).length, 6));
    await inspect(editor, 'counts', page);

    await press(page, 'Count…');
    await editor.pick('carrier');
    const counted = (...expected) =>
      eventually(async () =>
        assert.deepEqual(
          (await tableRows(page, 'Counts')).map((row) => row.slice(0, 2).join(' ')),
          expected,
        ),
      );
    await counted('DHL 4', 'UPS 2');
    const selector = page.getByRole('combobox', { name: 'Selector' });
    await selector.fill("carrier = 'UPS' OR template IS NOT NULL");
    await selector.press('Enter');
    await counted('(none) 4', 'UPS 2');
    assert.equal((await tableRows(page, 'Messages')).length, 6);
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
