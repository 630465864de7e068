import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { sharedBroker, startProxy, unique } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { inspect, pageTitled, press, shows, tableRows } from '../../support/pages.js';

describe('searching and exporting', () => {
  const prefix = unique('orders');
  const [east, west, dead] = [`${prefix}.east`, `${prefix}.west`, unique('dead')];
  let editor, broker, proxy;
  const run = (name, args) => editor.command(`queuescope.${name}`, { connection: 'shop', ...args });
  const box = (frame, name) => frame.getByRole('textbox', { name, exact: true });
  const order = (n) => ({
    message_id: `order-${n}`,
    correlation_id: `cart-${n % 97}`,
    creation_time: new Date(),
    application_properties: { tenant: n % 2 ? 'acme' : 'globex' },
    body: JSON.stringify({ customer: `buyer${n}@example.com`, order: `ORD-${n}`, note: '<b>rush</b>', qty: n % 7 }),
  });
  const orders = (from, to) => Array.from({ length: to - from }, (_, n) => order(from + n));

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker()]);
    proxy = await startProxy(broker.ports.amqp);
    for (const queue of [east, west, dead]) await broker.createQueue(queue);
    await broker.addressSettings(west, { deadLetterAddress: dead });
    await broker.deadLetter(west, [order(4471), order(12)]);
    await broker.send(east, [...orders(4000, 4300), { ...order(9), application_properties: { replaces: 'ord-4471' } }]);
    await broker.send(west, orders(5000, 5050));
    await editor.writeConnections({
      connections: [broker.connection({ name: 'shop', amqpUrl: proxy.url(broker.amqpUrl) })],
    });
    await editor.openView();
    await eventually(() => run('count', { queue: east, quiet: true }));
  });
  beforeEach(() => editor.reset());
  after(async () => {
    await editor?.setting('queuescope.search.maxScanned');
    await editor?.command('queuescope.clearFilter');
    await editor?.writeConnections({ connections: [] });
    await proxy?.close();
  });

  it('goes from a term to a hit, its detail, a move and the report of the job', async () => {
    await editor.palette('Queuescope: Search Messages…');
    const page = await pageTitled(editor, 'Search');
    await box(page, 'Filter Queues').fill(prefix);
    await eventually(async () =>
      assert.deepEqual(
        (await tableRows(page)).map(([name, count, , , access]) => [name, count, access]),
        [
          [east, '301', 'all'],
          [west, '50', 'all'],
        ],
      ),
    );
    await inspect(editor, 'search start', page, []);
    await box(page, 'Queues').fill(`${prefix}.*, ${dead}`);
    await box(page, 'Search messages').fill('ord-4471');
    await box(page, 'Search messages').press('Enter');
    await shows(page, /2 matches · 353 of 353 messages scanned in 3 queues · \d/);
    assert.deepEqual(await page.locator('mark').allInnerTexts(), ['ord-4471', 'ORD-4471']);
    const groups = await page.locator('.row.group').allInnerTexts();
    assert.deepEqual(
      groups.map((text) => text.replace(/\s+/g, ' ').trim()),
      [`${east} 1 match`, `${dead} 1 match`],
    );
    const [other, hit] = await tableRows(page, 'Matches');
    assert.deepEqual([other[0], hit.at(-1)], ['ord-4471 Property replaces', 'order-4471']);
    assert.match(hit[0], /"••••","order":"ORD-4471","note":"<b>rush<\/b>"/);
    await inspect(editor, 'search hits', page);
    await press(page, 'Copy as Command');
    const command = `queuescope search --connection shop --queues '${prefix}.*' --queues ${dead} --term ord-4471`;
    await eventually(async () => assert.equal(await editor.clipboard(), command));

    await page.locator('mark').last().click();
    const detail = await pageTitled(editor, 'order-4471');
    await shows(detail, /buyer4471@example.com/, new RegExp(west));
    assert.equal(await box(page, 'Search messages').inputValue(), 'ord-4471');
    await inspect(editor, 'search detail', detail, []);

    await page.getByRole('checkbox', { name: `Select all in ${dead}` }).click();
    await shows(page, /1 selected Retry/);
    await press(detail, 'More Actions');
    await detail.getByRole('menuitem', { name: /^Move/ }).click();
    await editor.pick(east, east);
    await editor.input('Why?', 'Found it');
    assert.match(await editor.modal('Move'), new RegExp(`1 message.*${dead}`, 's'));
    const job = await editor.webview({ selector: 'h1:text-matches("Move 1 message")' });
    await shows(job, /Completed/, /order-4471 Moved/);
    await inspect(editor, 'search moved', job, []);
    assert.deepEqual(
      (await broker.browse(dead)).map(({ message_id }) => message_id),
      ['order-12'],
    );
    assert.equal((await broker.browse(east)).at(-1).message_id, 'order-4471');
    await page.locator('.row.gone', { hasText: /ORD-4471.*Moved/s }).waitFor();
    assert.equal(await page.locator('.grid input:checked').count(), 0);
    await inspect(editor, 'search after the move', page, []);
  });

  it('starts from a queue in the tree, and reaches the message by keyboard alone', async () => {
    const { keyboard } = editor.page;
    await editor.command('queuescope.filter', { text: west });
    await editor.contextMenu(west, 'Search Messages…');
    const page = await pageTitled(editor, 'Search');
    await eventually(async () => assert.equal(await box(page, 'Queues').inputValue(), west));
    await page.locator('vscode-text-field:focus-within').waitFor();
    await keyboard.type('ord-5007');
    await keyboard.press('Enter');
    await shows(page, /1 match · 50 of 50/);
    for (let n = 0; n < 20 && !(await page.locator('.rows [role=row]:focus').count()); n++) await keyboard.press('Tab');
    await keyboard.press('ArrowLeft');
    await eventually(async () => assert.deepEqual(await tableRows(page), []));
    await keyboard.press('ArrowRight');
    await keyboard.press('ArrowDown');
    await keyboard.press('Enter');
    await shows(await pageTitled(editor, 'order-5007'), /buyer5007@example.com/);
  });

  it('names a limit and continues, cancels, filters, and says what it left out', async () => {
    await editor.setting('queuescope.search.maxScanned', 100);
    const result = await run('search', { queues: [east, west, 'missing'], term: 'rush' });
    assert.deepEqual([result.hits.length, result.complete], [100, false]);
    const page = await pageTitled(editor, 'Search');
    await page.locator('summary', { hasText: 'Not everything was searched in missing' }).click();
    await shows(page, /limit of 100 messages scanned/, /The queue missing does not exist/);
    await inspect(editor, 'search limit', page);
    for (const count of [200, 300]) {
      await press(page, 'Continue');
      await shows(page, new RegExp(`${count} matches.*limit of 100`));
    }
    proxy.stall();
    await press(page, 'Continue');
    await shows(page, /30\d matches.* reading /);
    await inspect(editor, 'search running', page, []);
    await editor.command('workbench.action.files.newUntitledFile');
    await editor.status(/Searching .* 30\d matches/).click();
    await editor.status('Searching').waitFor({ state: 'hidden' });
    await press(page, 'Cancel');
    await shows(page, /30\d matches/, /The search was cancelled/);
    proxy.resume();
    await editor.setting('queuescope.search.maxScanned');

    await box(page, 'Queues').fill(west);
    await page.getByText('Advanced filters').click();
    await box(page, 'From').fill('soon');
    await press(page, 'Search');
    await shows(page, /"soon" is not a date and time/);
    await box(page, 'From').fill('');
    await box(page, 'Property name').fill('tenant');
    await box(page, 'Property value').fill('acme');
    await press(page, 'Search');
    await shows(page, /Property “tenant” is “acme”/, /25 matches · 50 of 50/);
    await inspect(editor, 'search filters', page);
    await box(page, 'Search messages').fill('nowhere');
    await press(page, 'Search');
    await shows(page, /No message matches/);
    await press(page, 'Clear Filters');
    await eventually(async () => assert.equal(await box(page, 'Property name').inputValue(), ''));
    assert.equal(await box(page, 'Queues').inputValue(), west);
  });

  it('pins a field of the body, counts by one, and finds the messages of a group', async () => {
    await run('browse', { queue: west });
    const page = await pageTitled(editor, west);
    await press(page, 'Pin…');
    await editor.pick(/A field of the body/);
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await editor.input(/JSON path/, 'qty');
    await shows(page, /\$\.qty/);
    const pinned = async () => (await tableRows(page, 'Messages')).slice(0, 3).map((row) => row[1]);
    await eventually(async () => assert.deepEqual(await pinned(), ['2', '3', '4']));
    await press(page, 'Count…');
    await editor.pick(/A field of the body/);
    await editor.input(/JSON path/, '$.qty');
    await shows(page, /50 messages by \$\.qty/);
    assert.deepEqual((await tableRows(page, 'Counts'))[0].slice(0, 2), ['2', '8']);
    await inspect(editor, 'count by path', page, []);
    await page.getByRole('grid', { name: 'Counts' }).getByText('8', { exact: true }).click();
    const search = await pageTitled(editor, 'Search');
    await shows(search, /8 matches/, /qty: 2 · customer: ••••/);
    await inspect(editor, 'search by path', search, []);
  });

  it('exports ticked hits to the file that a dialog asks for', async () => {
    await run('search', { queues: [west], term: 'ORD-500' });
    const page = await pageTitled(editor, 'Search');
    await shows(page, /10 matches/);
    await page.getByRole('checkbox', { name: 'Select all' }).click();
    await inspect(editor, 'search ticked', page, []);
    await page.locator('qs-table').getByRole('button', { name: 'More Actions' }).click();
    await page.getByRole('menuitem', { name: 'Export…' }).click();
    const file = path.join(editor.workspace, `${west}.messages.jsonl`);
    await eventually(async () =>
      assert.equal(await editor.quickInput.locator('.quick-input-box input').inputValue(), file),
    );
    await editor.page.keyboard.press('Enter');
    await editor.notification(`Exported 10 messages to ${west}.messages.jsonl`);
    const lines = (await readFile(file, 'utf8')).trim().split('\n');
    assert.deepEqual(
      lines.map((line) => JSON.parse(line).body.text),
      orders(5000, 5010).map(({ body }) => body),
    );
  });
});
