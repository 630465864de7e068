/** The limits that show only on screen. */
import assert from 'node:assert/strict';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { sharedBroker } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { pageTitled, settled, shows } from '../../support/pages.js';

const times = (length, each) => Array.from({ length }, (_, n) => each(n));

describe('the limits of lists on screen', () => {
  let editor, broker, queue;
  const run = (name, args) => editor.command(`queuescope.${name}`, { connection: 'limits', ...args });
  /** The list is virtual, so the count is the one that a screen reader is told. */
  const offers = (count) =>
    eventually(async () =>
      assert.equal(await editor.quickInput.locator('.quick-input-visible-count').textContent(), `${count} Results`),
    );

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker()]);
    queue = await broker.newQueue('many');
    await broker.send(
      queue,
      times(1001, (n) => ({ message_id: `m${n}`, body: 'x', application_properties: { tenant: `t${n}` } })),
    );
    await editor.writeConnections({ connections: [broker.connection({ name: 'limits' })] });
    await eventually(() => run('listQueues', { quiet: true }));
  });
  beforeEach(() => editor.reset());
  after(async () => {
    await editor.reset();
    await editor.writeConnections({ connections: [] });
    await rm(path.join(editor.workspace, 'many'), { recursive: true, force: true });
  });

  it('show 1,000 groups of a count, and say how many there are', async () => {
    await run('count', { queue, groupBy: 'tenant' });
    await shows(await pageTitled(editor, queue), /1,001 messages by tenant, the largest 1,000 of 1,001 groups/);
  });

  it('go back through 30 pages of a panel', async () => {
    await run('openAddress', { address: queue });
    const page = await pageTitled(editor, queue);
    const kind = page.locator('.crumbs .muted');
    const turn = async (control) => {
      const before = await kind.innerText();
      await control.click();
      await eventually(async () => assert.notEqual(await kind.innerText(), before));
      await settled(page);
    };
    // An address and its queue link to each other.
    for (let n = 0; n < 30; n++) await turn(page.locator('main a, .crumbs a').filter({ hasText: queue }).first());
    const back = page.getByRole('button', { name: 'Back', exact: true });
    for (let n = 0; n < 29; n++) await turn(back);
    assert.equal(await back.count(), 0);
  });

  it('offer the first 100 messages to open, and say so', async () => {
    void run('openMessage', { queue });
    await editor.quickInput.getByPlaceholder('Up to the first 100 are listed').waitFor();
    await offers(100);
  });

  it('offer 500 message files to send and Browse…, and say so', async () => {
    for (let n = 0; n <= 500; n++) await editor.writeFile(`many/${n}.message.json`, '{}');
    void run('sendFile');
    await editor.quickInput.getByPlaceholder('Only 500 are listed').waitFor();
    await offers(501);
  });

  it('give 1,000 items of a report at a time', async () => {
    const { id } = await run('delete', { queue, all: true, dryRun: true, quiet: true });
    const items = async (offset) => (await run('readJob', { job: id, offset, quiet: true })).items.length;
    assert.deepEqual([await items(0), await items(1000)], [1000, 1]);
  });

  it('list the latest 50 ended jobs, say how many there are, and remember as many dry runs', async () => {
    const ids = [];
    for (let n = 0; n <= 50; n++) ids.push((await run('pause', { queue, dryRun: true, quiet: true })).id);
    await assert.rejects(run('runForReal', { job: ids[0], quiet: true }), /not among the last 50/);
    const paused = run('runForReal', { job: ids[1], quiet: true });
    await editor.modal('Pause');
    assert.equal((await paused).status, 'completed');
    await editor.command('queuescope.jobs.focus');
    await editor.page.locator('.pane-header', { hasText: /latest 50 of \d+/ }).waitFor();
  });
});
