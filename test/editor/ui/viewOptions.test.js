import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBroker } from '../../support/brokers.js';
import { editorStartMs, eventually, startEditor } from '../../support/editor.js';
import { inspect, pageTitled, press, tableRows } from '../../support/pages.js';

describe('what a user can switch, copy and save', () => {
  let editor, broker;
  const note = `${'long '.repeat(1000)}end`;
  const header = () => editor.tree.locator('.pane-header');
  const openOrders = async () => {
    await editor.command('queuescope.openQueue', { connection: 'shop', queue: 'orders' });
    const page = await pageTitled(editor, 'orders');
    await eventually(async () => assert.equal((await tableRows(page)).length, 2));
    return page;
  };

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([
      startEditor({ env: { TZ: 'Asia/Kolkata' } }),
      startBroker({ retention: false }),
    ]);
    for (const name of ['orders', 'counted', '$sys.own']) await broker.createQueue(name);
    await broker.send('orders', [
      { message_id: 'm1', body: 'first', application_properties: { tenant: 'acme', note } },
      { message_id: '=1+1', body: 'second', application_properties: { tenant: 'globex' } },
    ]);
    await editor.writeConnections({ connections: [broker.connection({ name: 'shop', refreshSeconds: 1 })] });
    await editor.openView();
    await editor.row(/^orders, 2/).waitFor();
  });
  beforeEach(() => editor.reset());
  after(() => Promise.all([editor?.stop(), broker?.stop()]));

  it('reads only on Refresh while auto-refresh is off', async () => {
    await editor.palette('Queuescope: Turn Auto-Refresh Off');
    await header().getByText('auto-refresh off').waitFor();
    // A reading that was under way may still end.
    await sleep(1500);
    await broker.send('counted', 'one');
    await sleep(2500);
    assert.equal(await editor.row(/^counted, 0/).count(), 1);
    await editor.palette('Queuescope: Refresh');
    await editor.row(/^counted, 1/).waitFor();
    await editor.palette('Queuescope: Turn Auto-Refresh On');
    await broker.send('counted', 'two');
    await editor.row(/^counted, 2/).waitFor();
  });

  it('shows internal objects only when asked to', async () => {
    const internal = editor.row(/^\$sys\.own/);
    assert.equal(await internal.count(), 0);
    await editor.palette('Queuescope: Show Internal Objects');
    await internal.waitFor();
    await editor.palette('Queuescope: Hide Internal Objects');
    await internal.waitFor({ state: 'detached' });
  });

  it('states the local zone, or UTC by a setting', async () => {
    const readIn = (zone) => eventually(async () => assert.match(await header().innerText(), zone));
    await readIn(/read \d\d:\d\d:\d\d UTC\+05:30/i);
    await editor.setting('queuescope.timeZone', 'utc');
    await readIn(/read \d\d:\d\d:\d\d UTC(?!\+)/i);
  });

  it('reveals the empty fields of a message, and copies a value whole where it is shown cut', async () => {
    await (await openOrders()).locator('.rows [role=row]').first().click();
    const message = await pageTitled(editor, 'm1');
    const empty = message.locator('dt', { hasText: /^Correlation id$/i });
    assert.equal(await empty.count(), 0);
    await message.getByText('Show all data').click();
    await empty.waitFor();
    await inspect(editor, 'message with all data', message);
    const fact = message.locator('.fact', { hasText: 'long long' });
    assert.doesNotMatch(await fact.innerText(), /long end/);
    await fact.hover();
    await press(message, 'Copy note');
    await eventually(async () => assert.equal(await editor.clipboard(), note));
  });

  it('completes a property name in a selector, and marks a mistake once typing rests', async () => {
    const page = await openOrders();
    const box = page.getByRole('combobox', { name: 'Selector' });
    await box.pressSequentially('ten');
    await page.getByRole('option', { name: /tenant/ }).click();
    assert.match(await box.inputValue(), /^tenant\s*$/);
    await box.fill('tenant = "acme"');
    await eventually(async () => assert.equal(await box.getAttribute('aria-invalid'), 'true'));
    await inspect(editor, 'selector mistake', page);
    await page.getByRole('alert').getByRole('button').click();
    assert.equal(await box.inputValue(), "tenant = 'acme'");
  });

  it('saves a table as CSV, with no formula in it', async () => {
    await press(await openOrders(), 'Export as CSV');
    const box = editor.quickInput.locator('.quick-input-box input');
    const file = await eventually(async () => {
      assert.match(await box.inputValue(), /\.csv$/);
      return box.inputValue();
    });
    await editor.page.keyboard.press('Enter');
    await editor.notification(`Saved ${path.basename(file)}`);
    const [, first, second] = (await readFile(file, 'utf8')).split('\r\n');
    assert.match(first, /^first,.*,m1$/);
    assert.match(second, /^second,.*,'=1\+1$/);
  });

  it('takes the connections of every folder in a multi-root workspace', async () => {
    const connections = [broker.connection({ name: 'billing' })];
    await editor.writeFile('../billing/.vscode/queuescope.json', JSON.stringify({ version: 1, connections }));
    const folders = [{ path: 'shop' }, { path: 'billing' }];
    const file = await editor.writeFile('../both.code-workspace', JSON.stringify({ folders }));
    // Now and then the editor gives its extensions no folders when it first opens a workspace file.
    await eventually(async () => {
      await editor.reload(new URL(`/?workspace=${encodeURIComponent(file)}`, editor.page.url()).href);
      assert.equal(await editor.evaluate(({ workspace }) => workspace.workspaceFolders.length), 2);
    }, 60_000);
    await editor.openView();
    for (const connection of ['shop', 'billing']) {
      await editor.row(new RegExp(`^${connection}\\b`)).waitFor();
      const { rows } = await editor.command('queuescope.browse', { connection, queue: 'orders', quiet: true });
      assert.equal(rows.length, 2);
    }
  });
});
