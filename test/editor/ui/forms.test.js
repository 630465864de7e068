import assert from 'node:assert/strict';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { sharedBroker, unique } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { fill, inspect, jobTitled, openTab, pageTitled, press, shows } from '../../support/pages.js';

describe('the forms, prompts and lenses around a write', () => {
  let editor, broker, source, target;
  const run = (name, args) => editor.command(`queuescope.${name}`, { connection: 'dev', ...args });
  const lens = (text) => editor.page.locator('.codelens-decoration').getByText(text);

  /** Answers the open save dialog, and gives what was written. */
  async function saveAs(name, offered) {
    const box = editor.quickInput.locator('.quick-input-box input');
    await eventually(async () => assert.match(await box.inputValue(), offered));
    const file = path.join(editor.workspace, name);
    await box.fill(file);
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    const text = await eventually(async () => (await readFile(file, 'utf8')) || assert.fail('It is still empty.'));
    await rm(file);
    return text;
  }

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker()]);
    [source, target] = [await broker.newQueue('source'), await broker.newQueue('target')];
    await editor.writeConnections({
      connections: [broker.connection({ name: 'dev' }), broker.connection({ name: 'view', readOnly: true })],
    });
    await editor.openView();
    await eventually(() => run('listQueues', { connection: 'view', quiet: true }));
  });
  beforeEach(() => editor.reset());
  after(async () => {
    await editor?.command('queuescope.clearFilter');
    await editor?.writeConnections({ connections: [] });
  });

  it('creates an address, and gives it a second routing type', async () => {
    const address = unique('made');
    const routingTypes = async () =>
      /routingTypes=\{(.*?)\}/
        .exec(await broker.exec('getAddressInfo(java.lang.String)', address))[1]
        .split(',')
        .sort();
    const created = run('createAddress');
    const form = await pageTitled(editor, 'Create Address');
    await fill(form, 'Name', address);
    await inspect(editor, 'forms create address', form);
    await press(form, 'Create…');
    await editor.modal('Create');
    await created;
    assert.deepEqual(await routingTypes(), ['ANYCAST']);

    const page = await pageTitled(editor, address);
    await press(page, 'More Actions');
    await page.getByRole('menuitem', { name: 'Edit Address…' }).click();
    await editor.pick('multicast');
    await inspect(editor, 'forms edit address');
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    assert.match(await editor.modal('Save'), /anycast and multicast/);
    await eventually(async () => assert.deepEqual(await routingTypes(), ['ANYCAST', 'MULTICAST']));
  });

  it('creates a divert, and edits its filter', async () => {
    const divert = unique('tap');
    const created = run('createDivert', { address: source });
    const form = await pageTitled(editor, 'Create Divert');
    await fill(form, 'Name', divert);
    await form.getByRole('combobox', { name: 'To address' }).selectOption(target);
    await inspect(editor, 'forms create divert', form);
    await press(form, 'Create…');
    await editor.modal('Create');
    await created;

    await editor.closeEditors();
    const saved = run('editDivert', { divert });
    const edit = await pageTitled(editor, `Edit Divert: ${divert}`);
    await edit.getByLabel('Filter').fill('total > 5');
    await inspect(editor, 'forms edit divert', edit);
    await press(edit, 'Save…');
    assert.match(await editor.modal('Save'), /total > 5/);
    await saved;
    await broker.send(
      source,
      [1, 9].map((total) => ({ body: `${total}`, application_properties: { total } })),
    );
    await broker.waitForCount(source, 2);
    assert.deepEqual(
      (await broker.consume(target, 1)).map(({ body }) => body),
      ['9'],
    );
    await broker.waitForCount(target, 0);
  });

  it('previews and saves the message of the send form, and sends nothing', async () => {
    const address = await broker.newQueue('orders', { filter: "tenant = 'acme'" });
    void run('send', { address });
    const form = await pageTitled(editor, `Send to ${address}`);
    await fill(form, 'Body', 'hello');
    await fill(form, 'Properties', 'tenant = acme');
    await press(form, 'Preview Route');
    await shows(form, new RegExp(`reach.* ${address}`));
    await inspect(editor, 'forms send preview', form);
    await press(form, 'Save as Message File…');
    const saved = JSON.parse(await saveAs('saved.message.json', /\.message\.json$/));
    assert.deepEqual([saved.address, saved.properties, saved.body], [address, { tenant: 'acme' }, { text: 'hello' }]);
    assert.equal(await broker.count(address), 0);
  });

  it('resends a draft to another queue, and keeps the original', async () => {
    const queue = await broker.newQueue('orders');
    await broker.send(queue, { message_id: 'order-1', body: 'once more' });
    const [{ ref }] = (await run('browse', { queue, quiet: true })).rows;
    const report = run('editAndResend', { queue, ref });
    await lens('Removes original').click();
    await lens('Keeps original').waitFor();
    await lens(`To ${queue}`).click();
    await editor.quickInput.getByPlaceholder('Resend it to which queue?').waitFor();
    await editor.pick(target, target);
    await lens(`To ${target}`).waitFor();
    await lens('Resend…').click();
    await editor.modal('Resend');
    assert.equal((await report).status, 'completed');
    assert.deepEqual(
      (await broker.consume(target, 1)).map(({ body }) => body),
      ['once more'],
    );
    assert.equal(await broker.count(queue), 1);
  });

  it('rewinds a queue from its page, finds the job again, and exports the trail as CSV', async () => {
    const queue = await broker.newQueue('orders');
    await broker.send(queue, ['first', 'second']);
    await broker.consume(queue, 2);
    await run('openQueue', { queue });
    const page = await pageTitled(editor, queue);
    await press(page, 'More Actions');
    await page.getByRole('menuitem', { name: 'Rewind Queue…' }).click();
    await editor.input('Blank for all that is retained', '', { submit: false });
    await inspect(editor, 'forms rewind');
    await editor.page.keyboard.press('Enter');
    await editor.input('Why?', '=1+1');
    assert.match(await editor.modal(), /no count beforehand/);
    await inspect(editor, 'forms rewind confirmation');
    await editor.modal('Rewind');
    await broker.waitForCount(queue, 2);
    await editor.notification('Rewound');

    void editor.command('queuescope.readJob');
    await editor.pick(new RegExp(`Rewind .*${queue}`));
    await shows(await jobTitled(editor, 'Rewind'), /Completed/, /took 2 messages/);

    await editor.closeEditors();
    await editor.command('queuescope.readAudit');
    const audit = await pageTitled(editor, 'Audit Trail');
    await fill(audit, 'Words', `${queue} completed`);
    await press(audit, 'Filter');
    await press(audit, 'Export…');
    const [head, row] = (await saveAs('trail.csv', /audit-.*\.jsonl$/)).split('\r\n');
    assert.match(head, /action.*reason/);
    assert.match(row, new RegExp(`,rewind,${queue},.*,'=1\\+1`));
  });

  it('closes a consumer from its row', async () => {
    const queue = await broker.newQueue('held');
    await broker.send(queue, ['first', 'second']);
    const consumer = await broker.hold(queue, 2);
    try {
      await run('openQueue', { queue });
      const page = await pageTitled(editor, queue);
      await openTab(page, 'Consumers');
      await page.locator('.rows [role=row]').first().hover();
      await inspect(editor, 'forms consumer row', page);
      await press(page, 'Close Consumer');
      await editor.input('Why?', 'It hangs');
      assert.match(await editor.modal('Close Consumer'), /2 messages in flight will return/);
      await eventually(async () => assert.equal((await broker.counts(queue)).delivering, 0));
    } finally {
      await consumer.close();
    }
  });

  it('says in the tree why a read-only connection offers no change', async () => {
    await editor.command('queuescope.filter', { text: source });
    await editor.expand(/^view/);
    const row = editor.tree.getByRole('treeitem', { name: new RegExp(`^${source}`) }).last();
    await eventually(async () => assert.ok((await editor.contextMenu(row)).includes('Why Are Changes Not Allowed?')));
    await editor.contextMenu(row, 'Why Are Changes Not Allowed?');
    await editor.notification('is read-only');
  });

  it('forecasts what Artemis will delete', async () => {
    void run('forecastInactive');
    const page = await editor.webview({ selector: 'nav.tabs :text("Clean Up")' });
    await shows(page, /No destination is known to be at risk|about to remove/, /Kept/);
    await inspect(editor, 'forms forecast', page);
  });
});
