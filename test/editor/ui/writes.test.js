import assert from 'node:assert/strict';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { sharedBroker, types, unique } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { leftBehind } from '../../support/leftBehind.js';
import { fill, inspect, jobTitled, openTab, pageTitled, press, shows, tableRows } from '../../support/pages.js';

describe('changing a broker', () => {
  let editor, broker, parked;
  const run = (name, args) => editor.command(`queuescope.${name}`, { connection: 'dev', ...args });
  const bodies = async (queue) => (await broker.browse(queue)).map(({ body }) => body);

  async function openQueue(queue, connection = 'dev') {
    await run('openQueue', { connection, queue });
    return pageTitled(editor, queue);
  }

  async function fromMenu(frame, opener, item) {
    await opener.click();
    await frame.getByRole('menuitem', { name: item }).first().click();
  }

  /** A dead-letter queue that holds what each of these queues was given. */
  async function deadLetters(given) {
    const dlq = await broker.newQueue('dead');
    for (const [queue, messages] of Object.entries(given)) {
      await broker.addressSettings(queue, { deadLetterAddress: dlq });
      await broker.deadLetter(await broker.createQueue(queue), messages);
    }
    return dlq;
  }

  const numbered = (count) =>
    Array.from({ length: count }, (_, n) => ({ message_id: `order-${n}`, body: `body ${n}` }));

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker()]);
    const connections = [
      broker.connection({ name: 'dev' }),
      broker.connection({ name: 'live', environment: 'production' }),
      broker.connection({ name: 'view', readOnly: true }),
    ];
    // A picker may show a list that is a few seconds old.
    parked = await broker.newQueue('parked');
    await editor.writeConnections({ connections });
    await editor.openView();
    await eventually(() => run('listQueues', { connection: 'view', quiet: true }));
  });
  beforeEach(() => editor.reset());
  after(async () => {
    await editor?.command('queuescope.clearFilter');
    await editor?.writeConnections({ connections: [] });
  });

  it('retries one origin: a dry run, then the first, then the rest at a rate, and copies the report', async () => {
    const [orders, invoices] = [unique('orders'), unique('invoices')];
    const dlq = await deadLetters({ [orders]: numbered(60), [invoices]: numbered(2) });
    const page = await openQueue(dlq);
    await press(page, 'Count…');
    await editor.pick('Original address');
    await page.getByRole('grid', { name: 'Counts' }).getByText(orders).click();
    await press(page, 'Retry Matching…');
    assert.equal((await editor.pickLabels())[0], 'Retry every matching message');
    await inspect(editor, 'writes options');
    await editor.pick('Dry run');

    let job = await jobTitled(editor, 'Retry 60 messages');
    await shows(job, /Nothing was changed. It would retry all 60/, /Run for Real/);
    await inspect(editor, 'writes dry run', job);
    assert.equal(await broker.count(dlq), 62);

    await press(job, 'Run Again…');
    await editor.pick('Only the first…');
    await editor.input('How many?', '1');
    await editor.pick('Retry the first matching message');
    assert.match(await editor.modal('Retry'), /Retry 1 message .* "dev"/s);
    await broker.waitForCount(orders, 1);

    job = await jobTitled(editor, 'Retry 1 message');
    await press(job, 'Run Again…');
    await editor.pick('Only the first…');
    await editor.input('How many?', '');
    await editor.pick('Rate…');
    await editor.input('a second?', '25');
    await editor.pick('Retry every matching message, 25 a second');
    await editor.modal();
    await editor.screenshot('writes confirmation');
    await editor.modal('Retry');
    job = await jobTitled(editor, 'Retry 59 messages');
    await editor.screenshot('writes running');
    await shows(job, /Completed/, /All 59 were retried/);
    await inspect(editor, 'writes report', job);
    assert.deepEqual([await broker.count(orders), await broker.count(invoices), await broker.count(dlq)], [60, 0, 2]);
    await shows(page, /No waiting message in the whole queue matches/);

    await fill(job, 'Text', 'order-59');
    await press(job, 'Filter');
    await eventually(async () => assert.equal((await tableRows(job)).length, 1));
    await press(job, 'Copy as Markdown');
    await editor.notification('on the clipboard');
    assert.match(await editor.clipboard(), /^### Retry 59 messages[^]*\| order-59 \| retried \| orders/);
    await editor.page.getByRole('treeitem', { name: /^59 retried, dead/ }).waitFor();
  });

  it('edits the body of a dead letter beside its headers, and resends it to the queue where it failed', async () => {
    const orders = unique('orders');
    const properties = { tenant: 'acme', big: types.wrap_long(7) };
    const message = {
      message_id: 'order-7',
      body: '{"id":9007199254740993,"qty":-1}',
      application_properties: properties,
    };
    const dlq = await deadLetters({ [orders]: [message] });
    const page = await openQueue(dlq);
    await page.locator('.rows [role=row]').getByText('order-7').click();
    const panel = await pageTitled(editor, 'order-7');
    await inspect(editor, 'writes message', panel);
    await press(panel, 'Edit and Resend');
    await editor.page.locator('.codelens-decoration', { hasText: orders }).waitFor();
    const headers = await editor.evaluate(({ window }) =>
      window.visibleTextEditors.find(({ document }) => document.uri.path.endsWith('.message.json')).document.getText(),
    );
    assert.match(headers, /"tenant": "acme"/);
    assert.doesNotMatch(headers, /"origin"|ORIG|"body"/);
    await editor.evaluate(async ({ Range, window: { activeTextEditor: open } }) => {
      const start = open.document.positionAt(open.document.getText().indexOf('"qty": -1') + 7);
      await open.edit((edit) => edit.replace(new Range(start, start.translate(0, 2)), '1'));
    });
    await inspect(editor, 'writes draft');
    await editor.page.locator('.codelens-decoration').getByText('Changes').click();
    await editor.page.locator('.monaco-diff-editor .char-delete').first().waitFor();
    await inspect(editor, 'writes draft changes');
    await editor.page
      .locator('.editor-actions')
      .getByRole('button', { name: 'Resend the Edited Message' })
      .first()
      .click();
    assert.match(await editor.modal(), new RegExp(`Changes:.*qty.*will reach ${orders}.*original is removed`, 's'));
    await editor.screenshot('writes resend confirmation');
    await editor.modal('Resend');

    const job = await jobTitled(editor, 'Resend 1 message');
    await shows(job, /Completed/, /order-7 Resent/, /safety copy of 1 message.*Restore…/);
    await inspect(editor, 'writes resent', job);
    const [arrived] = await broker.browse(orders);
    assert.equal(arrived.body, '{"id":9007199254740993,"qty":1}');
    assert.ok(arrived.raw.includes(Buffer.from('\x03big\x55\x07', 'latin1')), 'the long is still a long');
    assert.ok(!arrived.raw.includes('ORIG'), 'it is a dead letter no more');
    assert.equal(await broker.count(dlq), 0);
    const tabs = () =>
      editor.evaluate(({ window }) => window.tabGroups.all.flatMap(({ tabs }) => tabs.map((tab) => tab.label)));
    await eventually(async () => assert.doesNotMatch((await tabs()).join(), /\.json|Edited/));
  });

  it('purges a production queue from the tree, restores it, and has both in the audit trail', async () => {
    const queue = await broker.newQueue('flood');
    await broker.send(queue, numbered(30));
    const before = await bodies(queue);
    await editor.command('queuescope.filter', { text: queue });
    await editor.expand(/^live/);
    await editor.row(new RegExp(`^${queue}, 30`)).waitFor();
    await eventually(async () => assert.ok((await editor.contextMenu(queue)).includes('Purge Queue')));
    await editor.row(queue).click({ button: 'right' });
    await editor.screenshot('writes tree menu');
    await editor.page.keyboard.press('Escape');
    await editor.contextMenu(queue, 'Purge Queue');
    await editor.input('Why?', 'Flood from the load test');
    await editor.input('change or incident', 'INC-7');
    await editor.input('to go on', queue);
    assert.match(await editor.modal(), /30 messages.*"live" \(production\)/s);
    await editor.screenshot('writes purge confirmation');
    await editor.modal('Purge');

    const job = await jobTitled(editor, 'Purge');
    await shows(job, /Completed/, /safety copy of 30 messages/);
    assert.equal(await broker.count(queue), 0);
    await editor.row(new RegExp(`^${queue}, 0`)).waitFor();
    await inspect(editor, 'writes purged', job);
    await press(job, 'Restore…');
    for (const prompt of ['Why?', 'change or incident']) {
      await editor.quickInput.filter({ hasText: prompt }).waitFor();
      await editor.quickInput.locator('.quick-input-box input').press('Enter');
    }
    assert.match(await editor.modal('Restore'), /INC-7/);
    const restored = await jobTitled(editor, 'Restore 30 messages');
    await shows(restored, /Completed/, /All 30 were restored/);
    await inspect(editor, 'writes restored', restored);
    assert.deepEqual(await bodies(queue), before);

    await editor.closeEditors();
    await editor.command('queuescope.listSafetyCopies');
    const records = await pageTitled(editor, 'Safety Copies');
    await inspect(editor, 'writes copies', records);
    await openTab(records, 'Jobs');
    await shows(records, /Restore 30 messages/);
    await inspect(editor, 'writes jobs', records);
    await openTab(records, 'Audit trail');
    await fill(records, 'Words', `${queue} completed`);
    await press(records, 'Filter');
    await eventually(async () => assert.equal(await records.locator('.items > li').count(), 2));
    await shows(
      records,
      /Done: Purge 30 messages from .* on "live" \(production\) · Reason: Flood from .* · Change: INC-7/,
    );
    await inspect(editor, 'writes audit', records);
    await press(records, 'Export…');
    const box = editor.quickInput.locator('.quick-input-box input');
    await eventually(async () => assert.match(await box.inputValue(), /audit-.*\.jsonl$/));
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    const [, name] = /to (.*)\.$/.exec(await editor.notification('Saved 2 entries'));
    const file = path.resolve(editor.workspace, name);
    const lines = (await readFile(file, 'utf8')).trim().split('\n');
    assert.deepEqual(
      lines.map((line) => JSON.parse(line).action),
      ['purge', 'restore'],
    );
    await rm(file);
    await editor.collapse(/^live/);
  });

  it('sends from the form with typed properties, and says which queue took the message', async () => {
    const address = unique('events');
    const picky = await broker.newQueue('large', { address, routingType: 'multicast', filter: 'amount > 1' });
    await run('openAddress', { address });
    await press(await pageTitled(editor, address), 'Send Message…');
    const form = await pageTitled(editor, `Send to ${address}`);
    await fill(form, 'Body', 'hello');
    await fill(form, 'Properties', 'amount');
    await press(form, 'Send');
    await shows(form, /Line 1 of the properties/);
    await fill(form, 'Properties', 'amount = 2.0\nzip = 01234');
    await form.getByText('Headers and repeats').click();
    await press(form, 'Send');
    await shows(await jobTitled(editor, 'Send 1 message'), /Completed/, new RegExp(picky));
    await inspect(editor, 'writes send', form);
    const [{ body, application_properties: properties }] = await broker.browse(picky);
    assert.deepEqual({ body, ...properties }, { body: 'hello', amount: 2, zip: '01234' });
  });

  it('creates a queue and edits its address settings in forms', async () => {
    const queue = unique('made');
    const created = run('createQueue');
    const form = await pageTitled(editor, 'Create Queue');
    await press(form, 'Create…');
    await shows(form, /Name is required/);
    await fill(form, 'Name', queue);
    await form.getByText('Settings', { exact: true }).click();
    await inspect(editor, 'writes create queue', form);
    await press(form, 'Create…');
    await editor.modal('Create');
    assert.equal((await created).status, 'completed');
    await pageTitled(editor, queue);
    assert.equal(await broker.count(queue), 0);

    await broker.addressSettings(queue, { maxDeliveryAttempts: 3, redeliveryDelay: 50 });
    const saved = run('editAddressSettings', { address: queue });
    const settings = await pageTitled(editor, `Edit Address Settings: ${queue}`);
    await inspect(editor, 'writes address settings', settings);
    await fill(settings, 'maxDeliveryAttempts', '5');
    await press(settings, 'Save…');
    assert.match(await editor.modal('Save'), /Save 1 setting.*maxDeliveryAttempts: 3 → 5/s);
    await saved;
    const stored = JSON.parse(await broker.exec('getAddressSettingsAsJSON(java.lang.String)', queue));
    assert.deepEqual([stored.maxDeliveryAttempts, stored.redeliveryDelay], [5, 50]);
  });

  it('frees held messages from a finding, by closing their consumer', async () => {
    const queue = await broker.newQueue('stuck');
    await broker.send(queue, numbered(3));
    const consumer = await broker.hold(queue, 3);
    try {
      await press(await openQueue(queue), 'Diagnose');
      const page = await editor.webview({ selector: '.items' });
      await inspect(editor, 'writes remedy', page);
      await page.getByRole('button', { name: /^Close Consumer/ }).click();
      await editor.input('Why?', 'It hangs');
      assert.match(await editor.modal('Close Consumer'), /3 messages in flight will return/);
      await editor.notification('Closed consumer');
      assert.equal((await broker.counts(queue)).delivering, 0);
      await eventually(async () =>
        assert.equal(await page.getByRole('button', { name: /^Close Consumer/ }).count(), 0),
      );
    } finally {
      await consumer.close();
    }
  });

  it('schedules a move of ticked rows, and cancels it', async () => {
    const [queue, target] = [await broker.newQueue('from'), parked];
    await broker.send(queue, numbered(3));
    const page = await openQueue(queue);
    for (const row of [1, 3]) await page.getByRole('checkbox', { name: `Select row ${row}` }).click();
    await inspect(editor, 'writes ticked', page);
    await fromMenu(page, page.locator('qs-table').getByRole('button', { name: 'More Actions' }), 'Dry Run or Schedule');
    await editor.pick(/^Move$/);
    await editor.quickInput.getByPlaceholder('Move to which queue?').waitFor();
    await editor.pick(target, target);
    await editor.pick('Schedule…');
    await editor.input('When?', 'in 2 h');
    await editor.pick(`Move 2 picked messages to ${target}`);
    await editor.input('Why?', 'After the release');
    await editor.modal('Schedule Move');
    const job = await jobTitled(editor, 'Move 2 messages');
    await shows(job, /Scheduled/, /It runs at .* \(in 1 h 59 min\)/);
    await inspect(editor, 'writes scheduled', job);
    await press(job, 'Cancel Job');
    await shows(job, /Cancelled/);
    assert.deepEqual([await broker.count(queue), await broker.count(target)], [3, 0]);
  });

  it('reconciles an interrupted job, and asks before it runs one that missed its time', async () => {
    const [queue, target] = [await broker.newQueue('from'), await broker.newQueue('to')];
    await broker.send(queue, numbered(3));
    const at = new Date(Date.now() + 3_600_000).toISOString();
    const scheduling = run('move', { queue, target, all: true, at, reason: 'Later', quiet: true });
    await editor.modal('Schedule Move');
    const { id } = await scheduling;
    const past = new Date(Date.now() - 3_600_000).toISOString();
    const cut = await leftBehind(
      editor,
      id,
      { status: 'running', at: null, startedAt: past },
      '{"type":"step","runs":[[0,2]]}\n',
    );
    await leftBehind(editor, id, { at: past });
    await run('cancelJob', { job: id });

    await run('readJob', { job: cut });
    const job = await jobTitled(editor, 'Move 3 messages');
    await shows(job, /Interrupted/, /2 unknown The job was cut off/);
    await inspect(editor, 'writes interrupted', job);
    await press(job, 'Reconcile');
    await shows(job, /2 of 2 unknown outcomes settled/);
    assert.equal(await broker.count(queue), 3);

    await editor.notification('missed its time', 'Show Job');
    await shows(job, /Missed/, /will not run late by itself/);
    await inspect(editor, 'writes missed', job);
    assert.equal(await broker.count(queue), 3);
    await press(job, 'Run Now…');
    await editor.modal('Run Now');
    await shows(job, /Completed/, /All 3 were moved/);
    assert.equal(await broker.count(target), 3);
  });

  it('says why in the place of the actions on a read-only connection', async () => {
    const queue = await broker.newQueue('kept');
    await broker.send(queue, numbered(1));
    const page = await openQueue(queue, 'view');
    await shows(page, /is read-only, so nothing can be changed/);
    assert.equal(await page.getByRole('button', { name: /Send|Move|Delete/ }).count(), 0);
    await inspect(editor, 'writes read-only', page);
    await run('move', { connection: 'view', queue });
    await editor.notification('is read-only');
    await run('pause', { connection: 'view', queue });
    const { rows } = await run('readAudit', { connection: 'view', quiet: true });
    const refused = rows.filter((row) => row.queue === queue && row.outcome === 'refused');
    assert.deepEqual(
      refused.map(({ action }) => action),
      ['pause', 'move'],
    );
  });

  it('keeps a command that was given as a dry run one, while it asks which messages', async () => {
    const queue = await broker.newQueue('safe');
    await broker.send(queue, numbered(1));
    const result = run('delete', { queue, dryRun: true });
    await editor.pick('Dry run: Delete every message');
    assert.equal((await result).dryRun, true);
    assert.equal(await broker.count(queue), 1);
  });
});
