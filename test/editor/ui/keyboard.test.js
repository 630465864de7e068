/** The everyday tasks with no pointer: every step is a key, and locators only watch. */
import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { sharedBroker, unique } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { jobTitled, pageTitled, settled, shows } from '../../support/pages.js';

describe('by keyboard alone', () => {
  let editor, broker, keys, held, flood, orders, dlq, inbox, consumer;
  const numbered = (count) => Array.from({ length: count }, (_, n) => ({ message_id: `order-${n}`, body: `b${n}` }));
  const hasFocus = (locator) =>
    locator.evaluateAll((all) =>
      all.some((each) => each.ownerDocument.hasFocus() && each.getRootNode().activeElement === each),
    );

  /** Presses `key` until the control has the focus. */
  async function moveTo(control, key = 'Tab') {
    await control.first().waitFor();
    for (let presses = 0; !(await hasFocus(control)); presses++) {
      assert.ok(presses < 40, `${key} does not reach ${control}.`);
      await keys.press(key);
    }
  }

  async function reach(control, key) {
    await moveTo(control, key);
    await keys.press('Enter');
  }

  async function press(frame, name) {
    await eventually(async () => assert.ok(await frame.evaluate(() => document.hasFocus()), 'The page has no focus.'));
    await settled(frame);
    await reach(
      frame
        .locator('vscode-button, button')
        .filter({ has: frame.getByRole('button', { name }) })
        .or(frame.getByRole('button', { name })),
    );
  }

  const box = () => editor.quickInput.locator('.quick-input-box input:focus');

  /** Accepts the open prompt and waits for it to go, so that the next keys reach what follows it. */
  async function accept() {
    const state = () => box().evaluateAll((all) => all.map((each) => each.ariaLabel + each.value).join());
    const before = await state();
    await keys.press('Enter');
    await eventually(async () => assert.notEqual(await state(), before));
  }

  /** Without a text, it takes the one that is offered. */
  async function answer(prompt, text) {
    await editor.quickInput.filter({ hasText: prompt }).waitFor();
    await box().waitFor();
    if (text !== undefined) {
      await keys.press('Control+A');
      await keys.press('Backspace');
      await keys.type(text);
    }
    await accept();
  }

  async function pick(text) {
    await box().waitFor();
    await keys.type(text);
    await editor.quickInput.locator('.monaco-list-row.focused', { hasText: text }).waitFor();
    await accept();
  }

  async function command(title) {
    await keys.press('F1');
    await pick(title);
  }

  const confirm = (name) => reach(editor.page.locator('.monaco-dialog-box').getByRole('button', { name, exact: true }));

  async function goTo(queue) {
    await command('Queuescope: Go to Queue');
    await pick(queue);
    return pageTitled(editor, queue);
  }

  async function connect(fields) {
    await editor.writeConnections({ connections: fields ? [broker.connection(fields)] : [] });
    await editor.command('queuescope.reloadConnections');
  }

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker()]);
    keys = editor.page.keyboard;
    [held, flood, dlq, inbox] = await Promise.all(['held', 'flood', 'dead', 'inbox'].map((n) => broker.newQueue(n)));
    orders = unique('orders');
    await broker.addressSettings(orders, { deadLetterAddress: dlq });
    await broker.deadLetter(await broker.createQueue(orders), numbered(30));
    await broker.send(held, numbered(3));
    await broker.send(flood, numbered(30));
    consumer = await broker.hold(held, 3);
  });
  beforeEach(async () => {
    await editor.reset();
    await connect({ name: 'keys' });
  });
  after(async () => {
    await consumer?.close();
    await editor.reset();
    await connect();
    await rm(path.join(editor.workspace, 'keys'), { recursive: true, force: true });
  });

  it('accepts the broker of a repository, and opens its queue', async () => {
    const port = new URL(broker.amqpUrl).port;
    const compose = await editor.writeFile(
      'keys/compose.yml',
      `services:\n  typed:\n    image: apache/artemis\n    ports: ["127.0.0.1:${port}:61616"]
    environment: { ARTEMIS_USER: ${broker.user}, ARTEMIS_PASSWORD: ${broker.password} }\n`,
    );
    await connect();
    await editor.openView();
    await editor.page.getByRole('treeitem', { name: /^Connect to typed,/ }).waitFor();
    await command('Queuescope: Connect to a Broker Found');
    await pick('typed');
    await pick('Share with the team');
    await editor.notification('Connected to "typed"');
    await shows(await goTo(flood), /order-0/);
    await rm(compose);
  });

  it('sends a message, and shows which queue took it', async () => {
    await press(await goTo(inbox), 'Send Message…');
    const form = await pageTitled(editor, `Send to ${inbox}`);
    await form.locator('textarea:focus').waitFor();
    await keys.type('hello');
    await keys.press('Control+Enter');
    await shows(await jobTitled(editor, 'Send 1 message'), /Completed/, new RegExp(`Taken by ${inbox}`));
    assert.deepEqual(
      (await broker.browse(inbox)).map(({ body }) => body),
      ['hello'],
    );
  });

  it('reads an overview, and goes from a tail to a message that arrives', async () => {
    const page = await goTo(inbox);
    await press(page, /^Overview/);
    await shows(page, /Oldest message/);

    await reach(page.getByRole('button', { name: 'More Actions' }).first(), 'Shift+Tab');
    await reach(page.locator('.menu button', { hasText: 'Live Tail' }), 'ArrowDown');
    const tail = await editor.webview({ selector: '.badge:has-text("Live")' });
    await broker.send(inbox, numbered(2));
    await shows(tail, /2 messages/);
    await reach(tail.locator('.rows [role=row]'));
    await shows(await pageTitled(editor, 'order-1'), /b1/);
  });

  it('goes from a silent listener to who holds its messages, and frees them', async () => {
    const file = await editor.writeFile('keys/Stuck.java', `@JmsListener(destination = "${held}")\n`);
    await editor.evaluate(async ({ window, Uri }, file) => void (await window.showTextDocument(Uri.file(file))), file);
    await editor.page.locator('.codelens-decoration a', { hasText: 'Diagnose' }).waitFor();
    await command('Show CodeLens Commands for Current Line');
    await pick('Diagnose');
    await press(await editor.webview({ selector: '.items' }), /^Close Consumer/);
    await answer('Why?', 'It hangs');
    await confirm('Close Consumer');
    await editor.notification('Closed consumer');
    assert.equal((await broker.counts(held)).delivering, 0);
  });

  it('finds one order across a glob and the dead-letter queue', async () => {
    await command('Queuescope: Search Messages');
    const page = await pageTitled(editor, 'Search');
    await page.locator('vscode-text-field:focus-within').waitFor();
    await keys.type('order-29');
    await keys.press('Tab');
    await keys.press('Tab');
    await page.getByRole('textbox', { name: 'Queues', exact: true }).and(page.locator(':focus')).waitFor();
    await keys.type(`${orders}*, ${dlq}`);
    await keys.press('Enter');
    await shows(page, /1 match · 30 of 30/);
    await moveTo(page.locator('.row.group'));
    await reach(page.locator('.rows [role=row]:not(.group)'), 'ArrowDown');
    await shows(await pageTitled(editor, 'order-29'), /b29/);
  });

  it('drains dead letters: a group, a dry run, one, twenty, the rest at a rate, and the report', async () => {
    const page = await goTo(dlq);
    await press(page, 'Count…');
    await pick('Original address');
    await reach(page.getByRole('grid', { name: 'Counts' }).locator('.rows [role=row]'));
    await press(page, 'Retry Matching…');
    await pick('Dry run');
    let job = await jobTitled(editor, 'Retry 30 messages');
    for (const [first, count] of [
      ['1', '1 message'],
      ['20', '20 messages'],
      ['', '9 messages'],
    ]) {
      await press(job, 'Run Again…');
      await pick('Only the first');
      await answer('How many?', first);
      if (!first) {
        await pick('Rate');
        await answer('a second?', '50');
      }
      await pick('Retry ');
      await confirm('Retry');
      job = await jobTitled(editor, `Retry ${count}`);
      await shows(job, /Completed/);
    }
    assert.deepEqual([await broker.count(orders), await broker.count(dlq)], [30, 0]);
    await press(job, 'Copy as Markdown');
    await editor.notification('on the clipboard');
    assert.match(await editor.clipboard(), /^### Retry 9 messages/);
  });

  it('clears a flood in production, and undoes it', async () => {
    await connect({ name: 'guarded', environment: 'production' });
    await command('Queuescope: Purge Queue');
    await pick(flood);
    await answer('Why?', 'A flood');
    await answer('change or incident', 'INC-8');
    await answer('to go on', flood);
    await confirm('Purge');
    const job = await jobTitled(editor, 'Purge 30 messages');
    await shows(job, /Completed/);
    assert.equal(await broker.count(flood), 0);
    await press(job, 'Restore…');
    await answer('Why?');
    await answer('change or incident');
    await confirm('Restore');
    await shows(await jobTitled(editor, 'Restore 30 messages'), /Completed/);
    assert.equal(await broker.count(flood), 30);
    await command('Queuescope: Show Audit Trail');
    const audit = await pageTitled(editor, 'Audit Trail');
    await reach(audit.locator('.items > li', { hasText: `Purge 30 messages from ${flood}` }).getByRole('button'));
    await jobTitled(editor, 'Purge 30 messages');
  });
});
