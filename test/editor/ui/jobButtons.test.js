import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { sharedBroker } from '../../support/brokers.js';
import { buildCommandLine, program } from '../../support/commandLine.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { jobTitled, pageTitled, shows } from '../../support/pages.js';

describe('the buttons that start, stop and tidy a job', () => {
  let editor, broker;
  const run = (name, args) => editor.command(`queuescope.${name}`, { connection: 'dev', ...args });
  const press = (frame, name) => frame.getByRole('button', { name }).first().click();

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker()]);
    await editor.writeConnections({ connections: [broker.connection({ name: 'dev' })] });
    await eventually(() => run('listQueues', { quiet: true }));
  });
  beforeEach(() => editor.reset());
  after(() => editor?.writeConnections({ connections: [] }));

  it('runs a dry run for real, and cancels it midway with every message accounted for', async () => {
    const [queue, target] = [await broker.newQueue('from'), await broker.newQueue('to')];
    await broker.send(queue, Array.from({ length: 300 }, String));
    await run('move', { queue, target, all: true, ratePerSecond: 5, dryRun: true, reason: 'Misrouted' });
    await press(await jobTitled(editor, 'Move 300 messages'), 'Run for Real');
    await editor.modal('Move');
    await eventually(async () => assert.ok((await broker.count(target)) > 0));
    const job = await editor.webview({ selector: ':text("Cancel Job")' });
    const cancel = await job.getByRole('button', { name: 'Cancel Job' }).elementHandle();
    // The page is kept busy, so its clicks come from a drawing that is 2 s old.
    await cancel.evaluate((button) => {
      for (const until = Date.now() + 2000; Date.now() < until;);
      button.click();
    });
    await shows(job, /Cancelled/);
    await editor.screenshot('job cancelled');
    const [{ done, skipped }] = (await run('listJobs', { quiet: true })).rows;
    assert.deepEqual([await broker.count(target), await broker.count(queue)], [done, skipped]);
    assert.ok(skipped > 0 && done + skipped === 300);
  });

  it("copies a dry run as a command, whose job and watches are the editor's too", async () => {
    const queue = await broker.newQueue('terminal');
    await broker.send(queue, ['one', 'two', 'three']);
    const { rows } = await run('browse', { queue, quiet: true });
    await run('delete', { queue, refs: [rows[1].ref], dryRun: true, reason: "It's a test" });
    const dryRun = await jobTitled(editor, 'Delete 1 message');
    await editor.screenshot('dry run with its command');
    await press(dryRun, 'Copy as Command');
    await editor.notification('The command is on the clipboard');
    const command = (await editor.clipboard()).replace(' --dry-run', ' --yes --json');
    const terminal = async (line) => {
      const env = { PATH: process.env.PATH, QUEUESCOPE_HOME: editor.home, NODE: process.execPath, PROGRAM: program };
      const script = `queuescope() { "$NODE" "$PROGRAM" "$@"; }; ${line}`;
      return JSON.parse((await promisify(execFile)('sh', ['-c', script], { cwd: editor.workspace, env })).stdout);
    };
    await buildCommandLine();
    const { id, done } = await terminal(command);
    assert.deepEqual([done, await broker.count(queue)], [1, 2]);
    await run('readJob', { job: id });
    await press(await editor.webview({ selector: ':text("It was deleted")' }), 'Restore');
    await editor.modal('Restore');
    await broker.waitForCount(queue, 3);

    const watch = await run('watch', { queue, condition: 'depth', threshold: 9, quiet: true });
    assert.equal((await terminal(`queuescope unwatch --watch ${watch.id} --json`)).queue, queue);
    assert.ok(!(await run('listWatches', { quiet: true })).rows.some((each) => each.id === watch.id));
  });

  it('delivers a scheduled message from its row', async () => {
    const queue = await broker.newQueue('later');
    await run('send', { quiet: true, message: { address: queue, delay: 3_600_000, body: { text: 'x' } } });
    await run('openQueue', { queue, tab: 'scheduled' });
    const page = await pageTitled(editor, queue);
    await page.locator('.rows [role=row]').hover();
    await press(page.locator('.rows'), 'Deliver Now');
    await editor.input('Why?', 'Needed today');
    assert.match(await editor.modal(), /scheduled again/);
    await editor.page
      .locator('.monaco-dialog-box')
      .getByRole('button', { name: /^Deliver/ })
      .click();
    await eventually(async () => assert.equal((await broker.counts(queue)).scheduled, 0));
    assert.equal((await broker.browse(queue)).length, 1);
  });

  it('sends a file that is picked from the list, and discards the safety copy of its purge', async () => {
    const queue = await broker.newQueue('filed');
    const file = await editor.writeFile('picked.message.json', JSON.stringify({ address: queue, body: { text: 'x' } }));
    const sent = run('sendFile');
    await editor.pick('picked.message.json');
    await editor.pick(queue);
    assert.equal((await sent).done, 1);
    await editor.evaluate(({ workspace, Uri }, path) => workspace.fs.delete(Uri.file(path)), file);

    const purged = run('purge', { queue, reason: 'Test data' });
    await editor.modal('Purge');
    const { id } = await purged;
    const copies = async () => (await run('listSafetyCopies', { quiet: true })).rows.map(({ job }) => job);
    assert.ok((await copies()).includes(id));
    await press(await jobTitled(editor, 'Purge 1 message'), 'Discard Copy');
    await editor.modal('Discard');
    await eventually(async () => assert.ok(!(await copies()).includes(id)));
  });
});
