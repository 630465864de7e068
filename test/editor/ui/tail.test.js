import assert from 'node:assert/strict';
import { dataBody, sharedBroker, types } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { inspect, pageTitled, shows, tableRows } from '../../support/pages.js';

const order = (n) => ({
  message_id: `order-${n}`,
  creation_time: new Date(),
  content_type: 'application/json',
  body: JSON.stringify({ order: n, lines: [{ sku: `SKU-${n * 7}`, quantity: 2 }] }),
  application_properties: { tenant: n % 2 ? 'acme' : 'globex', attempt: types.wrap_int(1) },
});

describe('the live tail', () => {
  let editor, broker, address;
  const connect = (entry) =>
    editor.writeConnections({ connections: [broker.connection({ name: 'dev', managementUrl: undefined, ...entry })] });
  const press = (frame, name) => frame.getByRole('button', { name, exact: true }).click();
  const ids = async (frame) => (await tableRows(frame)).map((cells) => cells.at(-1));
  const tailAddresses = async () => (await broker.read('AddressNames')).filter((name) => name === `${address}.#`);

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker()]);
    await editor.reset();
    address = await broker.newQueue('orders');
    await connect();
    await eventually(() => editor.command('queuescope.listQueues', { connection: 'dev', quiet: true }));
  });
  after(() => editor?.writeConnections({ connections: [] }));

  it('shows arrivals, pauses, filters, opens and clears, and leaves nothing once its tab is closed', async () => {
    await editor.command('queuescope.startTail', { connection: 'dev', queue: address });
    const tail = await pageTitled(editor, address);
    await shows(tail, /Live/, /Waiting for messages/);
    await inspect(editor, 'tail waiting', tail);
    await tail.getByRole('button', { name: 'Pause' }).focus();
    await broker.send(address, [order(1), order(2), { body: dataBody([0, 255, 1]) }, order(3)]);
    await eventually(async () => assert.deepEqual(await ids(tail), ['order-3', '—', 'order-2', 'order-1']));
    await inspect(editor, 'tail live', tail);

    // Arrivals must not take the keyboard's place away.
    await editor.page.keyboard.press('Enter');
    await shows(tail, /Paused/);
    await tail.getByRole('textbox', { name: 'Filter' }).fill('tenant=acme');
    await broker.send(address, order(5));
    await shows(tail, /4 messages, and 1 more since the pause/);
    await tail.getByRole('textbox', { name: 'Filter' }).press('Enter');
    await eventually(async () => assert.deepEqual(await ids(tail), ['order-3', 'order-1']));
    assert.deepEqual(await tail.locator('mark').allInnerTexts(), ['tenant=acme', 'tenant=acme']);
    await tail.locator('.rows [role=row]').first().click();
    await shows(await pageTitled(editor, 'order-3'), /"sku": "SKU-21"/, /tenant acme/);
    await inspect(editor, 'tail message', tail);

    await press(tail, 'Resume');
    await eventually(async () => assert.deepEqual(await ids(tail), ['order-5', 'order-3', 'order-1']));
    await press(tail, 'Show All');
    await broker.send(
      address,
      Array.from({ length: 1000 }, (_, n) => order(n + 6)),
    );
    await shows(tail, /dropped 5 older messages/);
    await broker.send(address, { body: 'expiring', ttl: 600_000 });
    await tail
      .locator('summary', { hasText: 'The tail left out 1 message and dropped 5 older messages' })
      .press('Enter');
    await shows(tail, /left out 1 message Messages that have an expiry are not shown/);
    await press(tail, 'Stop');
    await shows(tail, /Stopped/);
    await inspect(editor, 'tail stopped', tail);
    await press(tail, 'Clear');
    await shows(tail, /There are no messages to show/);
    await press(tail, 'Start Again');
    await shows(tail, /Waiting for messages/);

    assert.equal(await editor.status('Tailing').count(), 0);
    await tail.locator('.crumbs').getByText(address).click();
    await editor.status(`Tailing ${address}`).waitFor();
    await editor.screenshot('tail out of sight');
    await editor.status('Tailing').click();
    await shows(tail, /Waiting for messages/);
    await editor.status('Tailing').waitFor({ state: 'hidden' });

    assert.equal((await tailAddresses()).length, 1);
    await editor.closeEditors();
    await eventually(async () => assert.deepEqual(await tailAddresses(), []));
    assert.equal(await broker.count(address), 1006);
  });

  it("is offered in the tree and on an address's page, and refused with the reason in production", async () => {
    await editor.openView();
    const queueRow = editor.page.locator('.sidebar [role=treeitem][aria-level="3"]').first();
    await eventually(async () => assert.ok((await editor.contextMenu(queueRow)).includes('Live Tail')));
    const route = { page: 'address', address };
    await editor.command('queuescope.openPage', { connection: 'dev', route });
    const page = await pageTitled(editor, address);
    await page.getByRole('button', { name: 'Live Tail' }).waitFor();
    await editor.screenshot('tail offered');
    await connect({ environment: 'production' });
    await page.getByRole('button', { name: 'Live Tail' }).waitFor({ state: 'detached' });
    const quietly = editor.command('queuescope.startTail', { connection: 'dev', address, quiet: true });
    await assert.rejects(quietly, /open environments only/);
  });
});
