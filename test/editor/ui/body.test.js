import assert from 'node:assert/strict';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { dataBody, sharedBroker, types, unique } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { inspect, press as pressOn, shows } from '../../support/pages.js';

describe('a body in an editor tab', () => {
  let editor, broker;
  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker()]);
    const access = [{ queues: 'masked.*', allow: ['browse', 'payload'] }];
    await editor.writeConnections({ connections: [broker.connection({ name: 'bodies', access })] });
  });
  beforeEach(() => editor.reset());
  after(() =>
    Promise.all(['money', 'broken'].map((name) => rm(path.join(editor.workspace, `${name}.proto`), { force: true }))),
  );

  /** Sends the messages, and runs a command on them. */
  async function show(command, messages, queue = unique('body')) {
    await broker.createQueue(queue);
    await broker.send(queue, messages);
    const target = { connection: 'bodies', queue };
    const { rows } = await eventually(() => editor.command('queuescope.browse', { ...target, quiet: true }));
    const refs = rows.map(({ ref }) => ref);
    await editor.command(`queuescope.${command}`, { ...target, ...(refs.length > 1 ? { refs } : { ref: refs[0] }) });
  }
  const press = (name) => editor.page.locator('.editor-actions').getByRole('button', { name }).click();
  const tabs = () => editor.evaluate(({ window }) => window.tabGroups.activeTabGroup.tabs.map(({ label }) => label));
  const expectTab = (title, text) =>
    eventually(async () => {
      assert.deepEqual(await tabs(), [title]);
      assert.match((await editor.activeText()).text, text);
    });

  it('is formatted with every digit, and switches to the text as sent and to hex', async () => {
    await show('openBody', [{ message_id: 'order-1', body: '{"id":9007199254740993,"p":1.10}' }]);
    await expectTab('order-1.json', /^\{\n {2}"id": 9007199254740993,\n {2}"p": 1\.10\n\}$/);
    assert.equal((await editor.activeText()).language, 'json');
    await editor.screenshot('body formatted');
    await press('Show Body as Sent');
    await expectTab('order-1 (as sent).json', /^\{"id":9007199254740993,"p":1\.10\}$/);
    await press('Show Body as Hex');
    await expectTab('order-1 (hex).txt', /^00000000 {2}7b 22/);
  });

  it('unpacks gzip, takes a charset, and saves the bytes as sent', async () => {
    const packed = gzipSync(Buffer.from([0xcf, 0xf0, 0xe8, 0xe2, 0xe5, 0xf2]));
    await show('openBody', [{ message_id: 'packed', body: dataBody(packed) }]);
    await press('Choose Charset of Body');
    await editor.pick('Cyrillic (Windows 1251)', '1251');
    await expectTab('packed (unpacked, windows-1251).txt', /^Привет$/);
    await press('Save Body As');
    await eventually(async () =>
      assert.match(await editor.quickInput.locator('.quick-input-box input').inputValue(), /packed\.gz$/),
    );
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await editor.notification('Saved');
    assert.deepEqual(await readFile(path.join(editor.workspace, 'packed.gz')), packed);
  });

  it('says that several types fit, takes a choice, saves it for the queue, and leads to the schema', async () => {
    const queue = unique('typed');
    const schema = (name) => `message ${name} {\n  string ${name.toLowerCase()}_id = 1;\n  int64 cents = 2;\n}\n`;
    await editor.writeFile('money.proto', `syntax = "proto3";\npackage money;\n${schema('Charge')}${schema('Refund')}`);
    await editor.writeFile('broken.proto', 'syntax = "proto3";\nmessage Broken { string = 1; }');
    const body = dataBody(Buffer.from('\n\x03R-1\x10\x2a', 'latin1'));
    await show('openMessage', [{ message_id: 'refund-1', body }], queue);
    const page = await editor.webview({ selector: 'pre.code' });
    await shows(
      page,
      /shown as money\.Charge, but it also fits money\.Refund/,
      /has a problem: broken\.proto:2/,
      /a guess/,
    );
    const problems = ({ languages }) =>
      languages.getDiagnostics().flatMap(([{ path }, all]) => all.map(({ range }) => `${path}:${range.start.line}`));
    assert.match((await editor.evaluate(problems)).join(), /broken\.proto:1/);
    await inspect(editor, 'body guessed', page);

    await pressOn(page, 'Choose Type…');
    await editor.pickLabels();
    await editor.screenshot('body types');
    await editor.pick('money.Refund');
    await shows(page, /"refund_id": "R-1"/, /named by your choice/);
    await editor.notification('Read every body', 'Save for This Queue');
    await eventually(async () => {
      const { bodies } = JSON.parse(await readFile(path.join(editor.workspace, '.vscode/queuescope.json'), 'utf8'));
      assert.deepEqual(bodies, [{ queues: queue, format: 'protobuf', type: 'money.Refund' }]);
    });

    await page.getByRole('button', { name: 'money.Refund' }).click();
    const place = ({ window }) =>
      `${window.activeTextEditor?.document.fileName}:${window.activeTextEditor?.selection.start.line}`;
    await eventually(async () => assert.match(await editor.evaluate(place), /money\.proto:6$/));
    await editor.screenshot('body schema');
    await pressOn(page, 'Open in Editor');
    await editor.page.locator('.codelens-decoration', { hasText: /money\.Refund/ }).waitFor();
    await editor.screenshot('body decoded');
  });

  it('says when it is masked, and asks before saving', async () => {
    await show(
      'openBody',
      [{ message_id: 'pay-1', body: '<pay><card>4111111111111111</card></pay>' }],
      unique('masked'),
    );
    await expectTab('pay-1 (masked).xml', /<card>••••<\/card>/);
    await editor.page.locator('.codelens-decoration', { hasText: /masked/ }).waitFor();
    await editor.screenshot('body masked');
    await press('Save Body As');
    assert.match(await editor.modal('Cancel'), /masked/);
  });

  it('compares two messages by type, and forgets them when the tab closes', async () => {
    const message = (id, amount) => ({
      message_id: id,
      application_properties: { amount },
      body: `{"id":"${id}","n":1}`,
    });
    await show('compareMessages', [message('a', types.wrap_int(2)), message('b', types.wrap_double(2))]);
    await expectTab('a ↔ b', /amount \(double\): 2/);
    await editor.page.locator('.monaco-diff-editor .line-insert').first().waitFor();
    await editor.screenshot('body compare');
    const { uri } = await editor.activeText();
    await editor.closeEditors();
    // Another query makes the editor ask again, where it might still have the closed document.
    const reopen = async ({ workspace, Uri }, uri) =>
      void (await workspace.openTextDocument(Uri.parse(uri).with({ query: 'again' })));
    await assert.rejects(editor.evaluate(reopen, uri), /no longer in memory/);
  });

  it('opens 20 MB whole', async () => {
    await show('openBody', [{ message_id: 'large', body: `${'x'.repeat(99)}\n`.repeat(200_000) }]);
    assert.equal(await editor.evaluate(({ window }) => window.activeTextEditor.document.getText().length), 20_000_000);
  });
});
