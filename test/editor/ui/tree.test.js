import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBroker, startProxy } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { pageTitled, shows, tableRows } from '../../support/pages.js';

const hostile = '<u>[x](command:workbench.action.quit) $(bug) \u202eq';

describe('the tree and the pages that it opens', () => {
  let editor, broker, proxy;
  const connect = (changes, ...others) => {
    const managementUrl = proxy.url(broker.managementUrl);
    return editor.writeConnections({
      connections: [broker.connection({ name: 'shop', managementUrl, refreshSeconds: 1, ...changes }), ...others],
    });
  };
  const queueRows = async () => (await editor.rows()).flatMap((row) => /^q\.[a-c]/.exec(row)?.[0] ?? []);
  const listed = (...names) => eventually(async () => assert.deepEqual(await queueRows(), names));

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), startBroker({ retention: false })]);
    proxy = await startProxy(broker.ports.management);
    for (const name of ['q.a', 'q.b', 'q.c', hostile]) await broker.createQueue(name);
    const order = (n) => ({ message_id: `m${n}`, body: `order ${n}`, application_properties: { n } });
    await broker.send(
      'q.b',
      Array.from({ length: 60 }, (_, n) => order(n + 1)),
    );
    await broker.send('q.c', {
      message_id: hostile,
      body: hostile + 'x'.repeat(1e6),
      application_properties: { note: hostile },
    });
    await editor.writeConnections({ connections: [] });
    await editor.openView();
    await editor.page.getByRole('button', { name: 'Start Lab' }).waitFor();
    await connect();
    await listed('q.a', 'q.b', 'q.c');
  });
  beforeEach(() => editor.reset());
  after(async () => {
    await editor?.writeConnections({ connections: [] });
    await proxy?.close();
    await broker?.stop();
  });

  it('sorts by depth, filters, and keeps favourites on top', async () => {
    await editor.palette('Queuescope: Sort by Depth');
    await listed('q.b', 'q.c', 'q.a');
    await editor.command('queuescope.sortByName');
    await editor.palette('Queuescope: Filter Brokers View…');
    await editor.input('Show only the names', 'Q.C');
    await listed('q.c');
    await editor.row(/^Queues, 1 of 6/).waitFor();
    await editor.command('queuescope.clearFilter');
    await listed('q.a', 'q.b', 'q.c');
    await editor.contextMenu(/^q\.c,/, 'Add to Favourites');
    await listed('q.c', 'q.a', 'q.b', 'q.c');
    await editor.contextMenu(/^q\.c,/, 'Remove from Favourites');
    await listed('q.a', 'q.b', 'q.c');
  });

  it('folds dotted names into folders, which bear the marks of what they hide', async () => {
    await editor.palette('Queuescope: Fold Dotted Names into Folders');
    try {
      await editor.row(/^q, 2 to look at · 3 queues$/).waitFor();
      await listed();
      await editor.expand(/^q, /);
      await editor.clickRow(/^b, 60 · no consumer/);
      await pageTitled(editor, 'q.b');
    } finally {
      await editor.command('queuescope.unfoldNames');
    }
    await listed('q.a', 'q.b', 'q.c');
  });

  it('follows the broker, and keeps what is open and selected', async () => {
    await editor.expand(/^Addresses/, /^q\.a, 1 queue/);
    await listed('q.a', 'q.a', 'q.b', 'q.c', 'q.a', 'q.b', 'q.c');
    await editor.clickRow(/^q\.a, 0/);
    await broker.send('q.a', 'new');
    await eventually(async () =>
      assert.equal(await editor.row(/^q\.a, 1 · no consumer/).getAttribute('aria-selected'), 'true'),
    );
    assert.equal(await editor.row(/^q\.a, 1 queue/).getAttribute('aria-expanded'), 'true');
    await editor.collapse(/^Addresses/);
  });

  it('opens a row that is clicked just as its depth changes', async () => {
    const row = await editor.row(/^q\.c, 1 /).elementHandle();
    // The window is kept busy, so it still shows the old row once the extension has drawn the new one.
    const clicked = row.evaluate((element) => {
      for (const until = Date.now() + 3000; Date.now() < until;);
      element.dispatchEvent(new MouseEvent('click', { bubbles: true, detail: 1 }));
    });
    await broker.send('q.c', { body: 'more', application_properties: { passing: true } });
    await clicked;
    await broker.consume('q.c', 1, { selector: 'passing = true' });
    await pageTitled(editor, 'q.c');
  });

  it('pages to the newest message, applies a selector and pins a column, and shifts no row by itself', async () => {
    await editor.palette('Queuescope: Go to Queue…');
    await editor.pick('q.b', 'qb');
    const page = await pageTitled(editor, 'q.b');
    const ids = async () => (await tableRows(page)).map((row) => row.at(-1));
    await page.getByRole('button', { name: 'Jump to Newest' }).click();
    await shows(page, /51–60 of 60/);
    await broker.consume('q.b', 5);
    await shows(page, /Queue has changed/);
    assert.equal((await ids())[0], 'm51');

    const box = page.getByRole('combobox', { name: 'Selector' });
    await box.fill('n == 7');
    await box.press('Enter');
    await shows(page, /==/);
    await box.fill('n BETWEEN 7 AND 8');
    await box.press('Enter');
    await eventually(async () => assert.deepEqual(await ids(), ['m7', 'm8']));
    await page.getByRole('button', { name: 'Pin…' }).click();
    await editor.pick(/^n$/);
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await eventually(async () =>
      assert.deepEqual(
        (await tableRows(page)).map((row) => row[1]),
        ['7', '8'],
      ),
    );
    await editor.screenshot('selector');
  });

  it('shows markup in names, ids and bodies as text', async () => {
    const row = editor.row(/^<u>\[x\]/);
    assert.match(await row.innerText(), /<u>\[x\]\(command:workbench\.action\.quit\) \$.?\(bug\) \\u202eq/);
    assert.equal(await row.locator('.codicon-bug, u, a[data-href]').count(), 0);
    await editor.command('queuescope.openQueue', { connection: 'shop', queue: 'q.c' });
    await (await pageTitled(editor, 'q.c')).locator('.rows [role=row]').click();
    const message = await editor.webview({ selector: 'pre.code' });
    await shows(message, /note <u>\[x\]\(command:/, /only the start is shown/);
    assert.equal(await message.locator('u, a[href^=command]').count(), 0);
    await editor.command('queuescope.browse', { connection: 'shop', queue: `${hostile}!` });
    assert.match(await editor.notification('does not exist'), /\[x\].?\(command:/);
    assert.equal(await editor.page.locator('.notification-list-item-message a').count(), 0);
    await editor.screenshot('markup as text');
  });

  it('raises a watch once, shows it in the status bar, and opens Diagnose from there', async () => {
    await editor.contextMenu(/^q\.a,/, 'Watch…');
    await editor.pick('Depth');
    await editor.input('Tell me at this many messages', '3');
    await editor.row(/^q\.a,.*watched/).waitFor();
    await broker.send('q.a', ['2', '3']);
    await editor.notification('q.a on shop holds 3 messages');
    await editor.screenshot('watch');
    await editor.page.locator('.statusbar-item', { hasText: 'q.a on shop' }).click();
    await shows(await pageTitled(editor, 'q.a'), /q\.a has no consumer/);
    for (const [connection, name] of [
      ['shop', 'store'],
      ['store', 'shop'],
    ]) {
      const editing = editor.command('queuescope.editConnection', { connection });
      await editor.pick(/^Name$/);
      await editor.input('A name for', name);
      await editing;
      await editor.status(`q.a on ${name}`).waitFor();
      await editor.row(/^q\.a,.*watched/).waitFor();
    }
    await editor.palette('Queuescope: Stop Watching…');
    await editor.pick('q.a');
    await editor.page.locator('.statusbar-item', { hasText: 'q.a on shop' }).waitFor({ state: 'hidden' });
  });

  it('sends no request for a hidden tree and a hidden page', async () => {
    await editor.command('queuescope.openBroker', { connection: 'shop' });
    await pageTitled(editor, 'shop');
    await editor.command('workbench.action.files.newUntitledFile');
    await editor.command('workbench.view.explorer');
    await eventually(async () => {
      const before = proxy.requests;
      await sleep(2500);
      assert.equal(proxy.requests, before);
    });
    await editor.openView();
  });

  it('marks the tree and each page once while the broker is down, and all recover by themselves', async () => {
    await editor.command('queuescope.diagnose', { connection: 'shop', queue: 'q.c' });
    const diagnosis = await pageTitled(editor, 'q.c');
    await editor.command('workbench.action.newGroupRight');
    await editor.command('queuescope.openQueue', { connection: 'shop', queue: 'q.b', tab: 'overview' });
    const pages = [diagnosis, await pageTitled(editor, 'q.b')];
    const mark = (page) => page.getByText('This is out of date');
    await broker.kill();
    await editor.row(/^shop, stale since/).waitFor();
    await editor.row(/^Try Again/).waitFor();
    for (const page of pages) await mark(page).waitFor();
    await shows(pages[1], /55/, /Try Again/);
    await editor.screenshot('stale');
    await broker.restart();
    await editor.row(/^shop$/).waitFor();
    for (const page of pages) await mark(page).waitFor({ state: 'detached' });
  });

  it('dials production only once its row is opened, and asks for its password then', async () => {
    const { password, ...signedOut } = broker.connection({ name: 'prod', environment: 'production', readOnly: true });
    const mistaken = broker.connection({
      name: 'typo',
      access: [{ queues: '*', allow: ['brwse'] }],
      managementUrl: 'http://127.0.0.1:1/jolokia',
      amqpUrl: undefined,
    });
    await connect({}, signedOut, mistaken);
    await editor.collapse(/^Queues/);
    await editor.row(/^prod, production · read-only$/).waitFor();
    await editor.expand(/^prod,/);
    await editor.quickInput.waitFor();
    await editor.page.keyboard.press('Escape');
    await editor.clickRow(/^Sign in…/);
    await editor.input(/password/i, password);
    await editor.row(/^q\.b, 55/).waitFor();
    await editor.expand(/^typo,/);
    await editor.row(/disabled by a mistake/).waitFor();
    await editor.screenshot('several connections');
    await editor.command('queuescope.forgetPassword', { connection: 'prod', quiet: true });
  });
});
