import assert from 'node:assert/strict';
import { sharedBroker } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { inspect, jobTitled, pageTitled, press, shows } from '../../support/pages.js';

describe('parking dead letters', () => {
  let editor, broker;
  const run = (name, args) => editor.command(`queuescope.${name}`, { connection: 'dev', ...args });
  const idsIn = async (queue) => (await broker.browse(queue)).map(({ message_id }) => message_id);

  /** Opens the Messages submenu of a tree row, and gives its text once it offers Retry. */
  async function messagesMenu(row) {
    await editor.contextMenu(new RegExp(`^${row}`), /^Messages/);
    return editor.page.locator('.monaco-submenu', { hasText: 'Retry' }).innerText();
  }

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker()]);
    await editor.reset();
  });
  after(async () => {
    await editor?.command('queuescope.clearFilter');
    await editor?.writeConnections({ connections: [] });
  });

  it('parks a search hit alone, and then the rest from the tree', async () => {
    const [orders, dlq] = [await broker.newQueue('orders'), await broker.newQueue('dead')];
    await broker.addressSettings(orders, { deadLetterAddress: dlq });
    const ids = ['poison', 'late-1', 'late-2'];
    await broker.deadLetter(
      orders,
      ids.map((id) => ({ message_id: id, body: id })),
    );
    await editor.writeConnections({ connections: [broker.connection({ name: 'dev' })] });
    await editor.openView();
    await eventually(() => run('count', { queue: dlq, quiet: true }));
    // Filtering moves the rows, so it comes well before one is clicked.
    await editor.command('queuescope.filter', { text: dlq });
    await editor.expand(/^dev/, /^Queues/);
    await editor.row(new RegExp(`^${dlq}, 3`)).waitFor();

    await run('search', { queues: [dlq], term: 'poison' });
    const hits = await pageTitled(editor, 'Search');
    await shows(hits, /1 match/);
    await hits.getByRole('checkbox', { name: 'Select all' }).click();
    await inspect(editor, 'park hits', hits);
    await press(hits, 'Park');
    await editor.input('Why?', 'Waiting for the fix');
    assert.match(await editor.modal(), /Park 1 message.*is created first/s);
    await editor.screenshot('park hits confirmation');
    await editor.modal('Create Queue and Park');
    await shows(await jobTitled(editor, 'Park 1 message'), /Completed/);
    assert.deepEqual([await idsIn(dlq), await idsIn(`${dlq}.parked`)], [ids.slice(1), ['poison']]);
    await run('search');
    await shows(await pageTitled(editor, 'Search'), /poison Message id Parked/);
    assert.equal(await hits.locator('input:checked, [aria-selected=true]').count(), 0);

    await messagesMenu(`${dlq}, 2`);
    await editor.page.getByRole('menuitem', { name: 'Park Dead Letters…' }).last().hover();
    await editor.page.keyboard.press('Enter');
    await editor.pickLabels();
    await editor.screenshot('park tree options');
    await editor.pick(`Park every message to ${dlq}.parked`);
    await editor.input('Why?', 'Waiting for the fix');
    assert.match(await editor.modal(), /Park 2 messages/);
    await editor.screenshot('park tree confirmation');
    await editor.modal('Park');
    await shows(await jobTitled(editor, 'Park 2 messages'), /Completed/);
    assert.deepEqual([await idsIn(dlq), await idsIn(`${dlq}.parked`)], [[], ids]);
    assert.doesNotMatch(await messagesMenu(`${dlq}.parked, 3`), /Park/);
    await editor.page.keyboard.press('Escape');
    await editor.page.keyboard.press('Escape');
  });
});
