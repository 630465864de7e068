import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { dataBody, sharedBroker, unique } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { pageTitled, press, shows } from '../../support/pages.js';
import { schemaFiles } from '../../support/schemaPeer.js';

describe('message files in the editor', function () {
  this.timeout(90_000);
  let editor, broker, queue, picky;
  const choose = (connection) =>
    eventually(() => editor.command('queuescope.chooseLensConnection', { connection, quiet: true }));
  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker()]);
    picky = await broker.newQueue('picky', { filter: "tenant = 'a'" });
    const connections = [
      broker.connection({ name: 'files-dev', refreshSeconds: 2 }),
      broker.connection({ name: 'files-prod', environment: 'production' }),
      broker.connection({ name: 'files-masked', access: [{ queues: '*', allow: ['browse', 'payload'] }] }),
    ];
    await editor.writeConnections({ connections });
  });
  beforeEach(async () => {
    queue = await broker.newQueue('orders');
    await editor.reset();
    await choose('files-dev');
  });
  after(async () => {
    await editor?.reset();
    for (const folder of ['outbox', 'traced'])
      await rm(path.join(editor.workspace, folder), { recursive: true, force: true });
  });

  async function open(name, content) {
    const file = await editor.writeFile(
      `outbox/${name}`,
      typeof content === 'string' ? content : JSON.stringify(content, null, 2),
    );
    await editor.evaluate(async ({ window, Uri }, file) => void (await window.showTextDocument(Uri.file(file))), file);
  }
  const lens = (name) => editor.page.locator('.codelens-decoration a', { hasText: name }).first();
  /** Holds the first row of the open list to this destination, and takes it with Enter. */
  async function acceptDestination(name, picture) {
    await editor.quickInput.locator('.monaco-list-row', { hasText: 'as the file says' }).waitFor();
    assert.equal((await editor.pickLabels())[0], name);
    if (picture) await editor.screenshot(picture);
    await editor.page.keyboard.press('Enter');
  }
  const problems = () =>
    editor.evaluate(({ languages, window }) =>
      languages
        .getDiagnostics(window.activeTextEditor.document.uri)
        .map(({ message, range }) => `${range.start.line + 1}: ${message}`),
    );
  const expectProblems = (...patterns) =>
    eventually(async () => {
      const found = await problems();
      assert.equal(found.length, patterns.length, found.join('\n'));
      patterns.forEach((pattern, index) => assert.match(found.sort()[index], pattern));
    });
  const placeCursor = (after) =>
    editor.evaluate(({ window: { activeTextEditor: active }, Selection }, after) => {
      const at = active.document.positionAt(active.document.getText().indexOf(after) + after.length);
      active.selection = new Selection(at, at);
    }, after);
  async function quickFix(after, title, picture) {
    const row = editor.page.locator('.action-widget .monaco-list-row', { hasText: title }).first();
    // A queue that a test has just made shows with the next poll.
    await eventually(async () => {
      await editor.page.keyboard.press('Escape');
      await placeCursor(after);
      await editor.command('editor.action.quickFix');
      await row.waitFor({ timeout: 2000 });
    }, 60_000);
    if (picture) await editor.screenshot(picture);
    await editor.page.keyboard.press('Enter');
  }
  const completions = async (after) => {
    await placeCursor(after);
    return editor.evaluate(async ({ commands, window: { activeTextEditor: active } }) => {
      const list = await commands.executeCommand(
        'vscode.executeCompletionItemProvider',
        active.document.uri,
        active.selection.active,
      );
      return list.items.map(({ label }) => label.label ?? label);
    });
  };

  it('sends once on a double click, by key and N times, and says which queue took it', async () => {
    await open('order.message.json', { address: queue, template: true, body: { text: 'n${index}' } });
    await lens('Send to files-dev').dblclick({ delay: 80 });
    await acceptDestination(queue, 'message file destination');
    assert.equal(await editor.notification('Sent 1 message'), `Sent 1 message to files-dev. Taken by ${queue} (1).`);
    await editor.screenshot('message file sent');
    await placeCursor('"text": "');
    await editor.command('workbench.action.focusActiveEditorGroup');
    await editor.page.keyboard.type('u');
    await editor.page.keyboard.press('Escape');
    await editor.page.keyboard.press('Control+Alt+Enter');
    await editor.page.keyboard.press('Control+Alt+Enter');
    await acceptDestination(queue);
    await broker.waitForCount(queue, 2);
    await lens('Send N Times').click();
    await editor.input('How many times', '2');
    await acceptDestination(queue);
    await editor.notification('Sent 2 messages', 'Show Report');
    assert.deepEqual(
      (await broker.browse(queue)).map(({ body }) => body),
      ['n0', 'un0', 'un0', 'un1'],
    );
    await shows(await editor.webview(), /Taken by/);
    await editor.screenshot('message file report');
  });

  it('shows the address of a file from the palette, sends nothing on Escape, and sends to another queue', async () => {
    const other = await broker.newQueue('other');
    await editor.command('queuescope.refreshLenses', { connection: 'files-dev' });
    await editor.writeFile('outbox/palette.message.json', JSON.stringify({ address: queue, body: { text: 'p' } }));
    for (const answer of [() => editor.page.keyboard.press('Escape'), () => editor.pick(other, other)]) {
      await editor.palette('Queuescope: Send from a File…');
      await editor.pick('files-dev');
      await editor.pick('palette.message.json');
      await editor.quickInput.locator('.monaco-list-row', { hasText: 'as the file says' }).waitFor();
      assert.equal((await editor.pickLabels())[0], queue);
      await answer();
    }
    await broker.waitForCount(other, 1);
    assert.equal(await broker.count(queue), 0);
  });

  it('names production in the lens, and sends there only with a reason and a confirmation', async () => {
    await choose('files-prod');
    await open('two.messages.jsonl', `{"address":"${queue}"}\n`.repeat(2));
    await lens('Send 2 Messages to files-prod (production)…').click();
    await acceptDestination(queue);
    await editor.input('Why?', 'trying it');
    await editor.input('change or incident', 'CHG-1');
    assert.match(await editor.modal(), new RegExp(`Send 2 messages to ${queue} on "files-prod"`));
    await editor.screenshot('message file production');
    assert.equal(await broker.count(queue), 0);
    await editor.modal('Send');
    await broker.waitForCount(queue, 2);
  });

  it('previews the route of the message at the cursor', async () => {
    await open('mixed.messages.jsonl', `{"address":"${queue}"}\n{"address":"${picky}","properties":{"tenant":"a"}}\n`);
    await placeCursor('tenant');
    await lens('Preview Route').click();
    await shows(await pageTitled(editor, picky), new RegExp(`would reach ${picky}`));
    await editor.screenshot('message file route');
    assert.equal(await broker.count(picky), 0);
  });

  it('shows a missing address, a lost message and a bad key in Problems, and fixes the address', async () => {
    await open('bad.messages.jsonl', `{"address":"${queue}x"}\n{"address":"${picky}"}\n{"priorty":1}\n`);
    const others = [/^2: .*would go nowhere.*filter does not match/, /^3: .*Did you mean "priority"/];
    await expectProblems(/^1: The address .* does not exist on files-dev/, ...others);
    await quickFix('"address":"o', `Change to "${queue}"`, 'message file problems');
    await expectProblems(...others);
  });

  it('creates a missing queue from a quick fix', async () => {
    const name = unique('brand-new-name');
    await open('new.message.json', { address: name });
    await expectProblems(/does not exist/);
    await quickFix('brand', 'Create the queue');
    await editor.modal('Create');
    await expectProblems();
    assert.equal(await broker.count(name), 0);
  });

  it('gives our own words for a mistake and a missing body file, and completes addresses, types and keys', async () => {
    await open(
      'keys.message.json',
      `{\n  "address": "${queue}",\n  "priority": "high",\n  "properties": { "n": { "": 1 } }\n}`,
    );
    await expectProblems(/^3: .*priority.* must be/i);
    await eventually(async () => assert.ok((await completions('"address": "')).includes(queue)));
    assert.ok((await completions('"n": { "')).includes('long'));
    await open('attached.message.json', { address: queue, body: { file: 'invoice.pdf' } });
    await expectProblems(/^4: The file invoice.pdf does not exist/);
    await editor.writeFile('outbox/invoice.pdf', '%PDF');
    await expectProblems();
    await open('keys.messages.jsonl', '{"": 1, "properties": {"n": }}');
    assert.ok((await completions('{"')).includes('correlationId'));
    assert.ok((await completions('"n": ')).includes('double'));
  });

  it('asks before it sends masked values, and then drops the mark', async () => {
    await open('masked.message.json', { incomplete: 'masked', address: queue });
    await lens('Send to files-dev').click();
    assert.match(await editor.modal('Accept and Send'), /are masked/);
    await acceptDestination(queue);
    await broker.waitForCount(queue, 1);
    assert.deepEqual(JSON.parse((await editor.activeText()).text), { address: queue });
  });

  it('puts the real values into a fixture only when asked to', async () => {
    await broker.send(queue, { message_id: 'real', body: 'ann@example.com' });
    const target = { connection: 'files-dev', queue };
    const [{ ref }] = (await editor.command('queuescope.browse', { ...target, quiet: true })).rows;
    await editor.command('queuescope.saveAsFixture', { ...target, ref });
    assert.doesNotMatch((await editor.activeText()).text, /ann@/);
    await lens('Use the Real Values').click();
    await editor.modal('Use Real Values');
    await eventually(async () => {
      const { incomplete, body } = JSON.parse((await editor.activeText()).text);
      assert.deepEqual([incomplete, body], [undefined, { text: 'ann@example.com' }]);
    });
  });

  async function saveAsFixture(message, connection = 'files-dev') {
    await broker.queue(queue).exec('removeAllMessages()');
    await broker.send(queue, message);
    const target = { connection, queue };
    const [{ ref }] = (await editor.command('queuescope.browse', { ...target, quiet: true })).rows;
    await editor.command('queuescope.saveAsFixture', { ...target, ref });
  }
  const fixture = async () => JSON.parse((await editor.activeText()).text);

  it("gives a fixture valid JSON, also inside gzip, and its queue's address", async () => {
    await saveAsFixture({ body: dataBody(gzipSync('{"no":4000000000000002}')) });
    const { address, body, bodyEncoding, incomplete } = await fixture();
    assert.deepEqual(
      [address, body, bodyEncoding, incomplete],
      [queue, { json: { no: '••••' } }, { charset: 'utf-8', packing: 'gzip' }, 'masked'],
    );
  });

  describe('with schemas in the workspace', () => {
    before(async () => {
      for (const [name, text] of Object.entries(schemaFiles)) await editor.writeFile(`outbox/${name}`, text);
    });
    const replace = (old, text) =>
      editor.evaluate(
        async ({ Range, window: { activeTextEditor: active } }, { old, text }) => {
          const at = active.document.getText().indexOf(old);
          const range = new Range(active.document.positionAt(at), active.document.positionAt(at + old.length));
          await active.edit((edit) => edit.replace(range, text));
        },
        { old, text },
      );
    const row = (text) => editor.quickInput.locator('.monaco-list-row', { hasText: text }).first();
    async function answer(text, picture) {
      await row(text).waitFor();
      if (picture) await editor.screenshot(picture);
      await row(text).click();
    }
    const hexOf = ({ body }) => body.content.toString('hex');

    it('edits Protobuf in its own tab, with completion and Problems, and confirms the fields that changed', async () => {
      const body = dataBody(gzipSync(Buffer.from('080710021a03416e6e22050a01611001a2010354454e', 'hex')));
      await broker.send(queue, { message_id: 'order-7', body, application_properties: { _type: 'till.Order' } });
      const target = { connection: 'files-dev', queue };
      const [{ ref }] = (await editor.command('queuescope.browse', { ...target, quiet: true })).rows;
      const report = editor.command('queuescope.editAndResend', { ...target, ref });
      await editor.page
        .locator('.codelens-decoration', { hasText: 'Protobuf (till.Order), packed with gzip' })
        .waitFor();
      await lens(`To ${queue}`).waitFor();
      await replace('"BROKEN"', '"P"');
      await expectProblems(/^4: \$\.status must be one of NEW, PAID and BROKEN/);
      await placeCursor('"status": "P');
      await editor.command('editor.action.triggerSuggest');
      await editor.page.locator('.suggest-widget .monaco-list-row', { hasText: 'PAID' }).waitFor();
      await editor.screenshot('draft completion');
      await editor.command('acceptSelectedSuggestion');
      await expectProblems();
      await replace('-1', '3');
      await lens('Resend…').click();
      assert.match(await editor.modal(), /\$\.status: "BROKEN" → "PAID"\s+\$\.lines\[0\]\.quantity: -1 → 3/);
      await editor.screenshot('draft confirmation');
      await editor.modal('Resend');
      assert.equal((await report).status, 'completed');
      const [{ body: copy }] = await broker.consume(queue);
      assert.equal(gunzipSync(copy.content).toString('hex'), '080710011a03416e6e22050a01611006a2010354454e');
    });

    it('asks which type a body is before it makes a fixture, where several fit', async () => {
      const saved = saveAsFixture({ body: dataBody(Buffer.of(0x10, 2)) });
      await answer('till.Line', 'fixture which type');
      await saved;
      const { bodyEncoding, body } = await fixture();
      assert.deepEqual([bodyEncoding.type, body.json], ['till.Line', { sku: '', quantity: 1 }]);
    });

    it('writes a new message from a schema, with completion and Problems', async () => {
      const written = editor.command('queuescope.newMessageFromSchema');
      await answer('till.Order', 'new message from schema');
      await written;
      await replace('"buyer"', '"byer"');
      await expectProblems(/\$\.byer is not a field of till\.Order\. Did you mean "buyer"/);
      assert.ok((await completions('"bye')).includes('buyer'));
      await editor.screenshot('new message problems');
    });

    it('sends a file of the Explorer as a type, and a selection line by line', async () => {
      await editor.command('queuescope.refreshLenses', { connection: 'files-dev' });
      await open('order.json', '{\n  "id": 7,\n  "status": "PAID"\n}\n');
      await editor.command('workbench.files.action.showActiveFileInExplorer');
      await editor.contextMenu(
        editor.page.locator('.sidebar').getByRole('treeitem', { name: /^order\.json/ }),
        'Send to Queue',
      );
      await editor.pick('files-dev');
      await answer('One Protobuf or Avro message', 'send to queue form');
      await answer('till.Order', 'send to queue type');
      await editor.quickInput.getByPlaceholder('Where to?').waitFor();
      await editor.pick(queue, queue);
      assert.deepEqual((await broker.consume(queue)).map(hexOf), ['08071001']);

      await open('notes.txt', 'not this\none\ntwo\n');
      await editor.evaluate(
        ({ window, Selection }) => void (window.activeTextEditor.selection = new Selection(1, 0, 3, 0)),
      );
      const report = editor.command('queuescope.sendSelectionToQueue', { connection: 'files-dev' });
      await answer('A text message for each line');
      await editor.quickInput.getByPlaceholder('Where to?').waitFor();
      await editor.pick(queue, queue);
      assert.equal((await report).done, 2);
      assert.deepEqual(
        (await broker.consume(queue, 2)).map(({ body }) => body),
        ['one', 'two'],
      );
    });
  });

  it('puts a body that masking cannot read into a fixture only when asked to, and with content access', async () => {
    const bytes = Buffer.from([0, 1, 2, 255, 254, 0, 3]);
    const saved = saveAsFixture({ body: dataBody(bytes) });
    await editor.modal();
    await editor.screenshot('fixture real body');
    await editor.modal('Use Real Body');
    await saved;
    assert.deepEqual((await fixture()).body, { base64: bytes.toString('base64') });
    await saveAsFixture({ body: dataBody(bytes) }, 'files-masked');
    await editor.notification('needs "content" access');
  });

  it('warns before it reads a message of more than 25 MiB', async () => {
    await broker.send(queue, { durable: false, body: 'x'.repeat(26 * 1024 * 1024) });
    const target = { connection: 'files-dev', queue };
    const [{ ref }] = (await editor.command('queuescope.browse', { ...target, quiet: true })).rows;
    for (const name of ['openMessage', 'openBody', 'saveAsFixture']) {
      const result = editor.command(`queuescope.${name}`, { ...target, ref });
      assert.match(await editor.modal('Cancel'), /This message is 26\.0 MiB/);
      assert.equal((await result) ?? null, null);
    }
    const { rows } = await editor.command('queuescope.readAudit', { connection: 'files-dev', quiet: true });
    assert.ok(!rows.some((row) => row.queue === queue && row.action === 'openMessage'));

    await editor.command('queuescope.openQueue', target);
    await (await pageTitled(editor, queue)).locator('.rows [role=row]').first().click();
    const frame = await editor.webview({ selector: 'text=Load It' });
    await shows(frame, /This message is 26\.0 MiB/);
    assert.equal(await frame.locator('pre.code').count(), 0);
    await frame.getByRole('button', { name: 'Load It' }).click();
    await shows(frame, /only the start is shown here/);
    await broker.queue(queue).exec('removeAllMessages()');
  });

  it('goes from a dead letter to the failing line, and by a masked fixture back to the queue', async () => {
    const dead = await broker.newQueue('dead');
    await broker.addressSettings(queue, { deadLetterAddress: dead });
    await editor.writeFile(
      'traced/src/com/traced/Till.java',
      'package com.traced;\nclass Till {\n  void pay() {}\n}\n',
    );
    await editor.writeFile('traced/till.py', 'import sys\nraise SystemExit\n');
    await editor.writeFile('outbox/other.message.json', '{}');
    const stack =
      'java.lang.IllegalStateException: declined\n\tat com.traced.Till.pay(Till.java:3)\n\tat java.base/java.lang.Thread.run(Thread.java:840)';
    const body = JSON.stringify({ buyer: 'ann@example.com', error: 'File "/srv/till.py", line 2, in pay' });
    await broker.deadLetter(queue, { message_id: 'order-9', body, application_properties: { stack } });
    await broker.waitForCount(dead, 1);
    const target = { connection: 'files-dev', queue: dead };
    const [{ ref }] = (await editor.command('queuescope.browse', { ...target, quiet: true })).rows;
    await editor.command('queuescope.openMessage', { ...target, ref });
    const frame = await pageTitled(editor, 'order-9');
    assert.deepEqual(await frame.locator('pre.code button').allInnerTexts(), [
      '/srv/till.py\\", line 2',
      'Till.java:3',
    ]);
    assert.deepEqual(await editor.axe(frame), []);
    await frame.locator('pre.code button', { hasText: 'Till.java:3' }).click();
    await eventually(async () => {
      const at = await editor.evaluate(
        ({ window: { activeTextEditor: active } }) => `${active.document.uri.path}:${active.selection.active.line + 1}`,
      );
      assert.match(at, /com\/traced\/Till\.java:3$/);
    });
    await editor.screenshot('stack trace');

    await press(frame, 'Save as Fixture');
    await lens('Use the Real Values').waitFor();
    const { text, uri } = await editor.activeText();
    const file = decodeURIComponent(new URL(uri).pathname);
    assert.doesNotMatch(text, /ann@example|ORIG/);
    assert.ok(!existsSync(file));
    await editor.screenshot('fixture unsaved');
    await lens('Save in outbox').click();
    await eventually(async () => assert.equal(await readFile(file, 'utf8'), text));
    await lens('Send to files-dev').waitFor();
    await assert.rejects(
      editor.command('queuescope.send', { connection: 'files-dev', file, quiet: true }),
      /incomplete \(masked\)/,
    );
    await quickFix('"masked', 'Accept the stand-in values', 'fixture masked');
    await expectProblems();
    await lens('Send to files-dev').click();
    await acceptDestination(queue);
    const [got] = await broker.consume(queue);
    await rm(file);
    assert.deepEqual([got.message_id, got.application_properties.stack], ['order-9', stack]);
    assert.doesNotMatch(got.body, /ann@example/);
  });
});
