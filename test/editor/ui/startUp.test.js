/** Each test starts in a window that has not loaded the product. host/triggers.test.js has the other reasons to load. */
import assert from 'node:assert/strict';
import { sharedBroker } from '../../support/brokers.js';
import { editorStartMs, startEditor } from '../../support/editor.js';

describe('a new window', () => {
  let editor, broker, queue;
  /** A development build is not minified, and holds its source maps. */
  const idleBytes = process.env.QUEUESCOPE_DEV ? 150_000 : 50_000;
  const assertIdle = async () => {
    const bytes = await editor.loadedBytes();
    assert.ok(bytes > 0 && bytes < idleBytes, `${bytes} bytes are loaded`);
  };
  const open = async (name, text) => {
    const file = await editor.writeFile(name, text);
    await editor.evaluate(async ({ Uri, window }, path) => void (await window.showTextDocument(Uri.file(path))), file);
  };

  before(async function () {
    this.timeout(editorStartMs);
    const settings = { 'extensions.confirmedUriHandlerExtensionIds': ['queuescope.queuescope'] };
    [editor, broker] = await Promise.all([startEditor({ settings }), sharedBroker('2.57')]);
    queue = await broker.newQueue('startUp');
  });
  after(() => editor?.stop());

  it('loads nothing for an ordinary file, and shows a lens once a queue is named in it', async () => {
    await open('Dates.java', 'class Dates { Object f() { return Instant.from(time); } }\n');
    await assertIdle();
    await editor.evaluate(({ window, Position }) =>
      window.activeTextEditor.edit((edit) =>
        edit.insert(new Position(1, 0), '@JmsListener(destination = "orders") void on() {}'),
      ),
    );
    await editor.page.locator('.codelens-decoration', { hasText: 'Connect to a broker' }).waitFor();
    await editor.closeEditors();
  });

  it('loads nothing for a connection file, and answers a language model', async () => {
    await editor.writeConnections({ connections: [broker.connection({ name: 'shop' })] });
    await editor.reload();
    await assertIdle();
    const answer = await editor.evaluate(
      async ({ lm }, input) => (await lm.invokeTool('queuescope_diagnose', { input })).content[0].value,
      { connection: 'shop', queue },
    );
    assert.equal(JSON.parse(answer).connection, 'shop');
  });

  it('fills the tree at the first click', async () => {
    await editor.reload();
    await assertIdle();
    await editor.openView();
    await editor.row(/^shop/).waitFor();
  });

  it('opens a link, and brings back its page after a reload', async () => {
    await editor.reloadIdle();
    await assertIdle();
    await editor.evaluate(
      ({ commands, env, Uri }, query) =>
        commands.executeCommand('vscode.open', Uri.parse(`${env.uriScheme}://queuescope.queuescope/open?${query}`)),
      `connection=shop&queue=${queue}`,
    );
    await (await editor.webview()).getByText(queue).first().waitFor();
    await editor.reloadIdle();
    await (await editor.webview()).getByText(queue).first().waitFor();
    await editor.closeEditors();
  });

  it('goes on with a watch after a reload', async () => {
    await editor.command('queuescope.watch', {
      connection: 'shop',
      queue,
      condition: 'depth',
      threshold: 1,
      quiet: true,
    });
    await editor.reloadIdle();
    await broker.send(queue, 'hello');
    await editor.notification(queue);
  });
});
