import assert from 'node:assert/strict';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { sharedBroker, unique } from '../../support/brokers.js';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { leftBehind } from '../../support/leftBehind.js';
import { inspect, jobTitled, pageTitled, press, shows } from '../../support/pages.js';

describe('finishing and undoing a job', () => {
  let editor, broker;
  const run = (name, args) => editor.command(`queuescope.${name}`, { connection: 'dev', ...args });
  const numbered = (count) => Array.from({ length: count }, (_, n) => ({ message_id: `m-${n}`, body: `body ${n}` }));
  const offers = (frame, name) => frame.getByRole('button', { name }).count();

  const jobRow = (name) => editor.page.getByRole('tree', { name: 'Jobs' }).getByRole('treeitem', { name }).first();

  async function connectAs(name) {
    await editor.writeConnections({ connections: [broker.connection({ name })] });
    await eventually(() => run('listQueues', { connection: name, quiet: true }));
  }

  /** Checks a confirmation, pictures it, and agrees. */
  async function agree(name, pattern, button) {
    assert.match(await editor.modal(), pattern);
    await editor.screenshot(`undo ${name} confirmation`);
    await editor.modal(button);
  }

  async function deadLetters(...queues) {
    const dlq = await broker.newQueue('dead');
    for (const queue of queues) {
      await broker.addressSettings(queue, { deadLetterAddress: dlq });
      await broker.deadLetter(await broker.createQueue(queue), [{ message_id: queue, body: 'x' }]);
    }
    return dlq;
  }

  before(async function () {
    this.timeout(editorStartMs);
    [editor, broker] = await Promise.all([sharedEditor(), sharedBroker()]);
    await connectAs('dev');
    await editor.openView();
  });
  beforeEach(() => editor.reset());
  after(() => editor?.writeConnections({ connections: [] }));

  it('parks dead letters in one step, on a queue that offers Retry', async () => {
    const dlq = await deadLetters(unique('orders'), unique('billing'));
    await run('openQueue', { queue: dlq });
    const page = await pageTitled(editor, dlq);
    await shows(page, /Park All…/);
    await inspect(editor, 'undo dead letters', page);
    await press(page, 'Park All…');
    await editor.pick(`Park every message to ${dlq}.parked`);
    await editor.input('Why?', 'Waiting for the fix');
    await agree('park', /Park 2 messages.*is created first/s, 'Create Queue and Park');
    const job = await jobTitled(editor, 'Park 2 messages');
    await shows(job, /Completed/, /Both were parked/);
    await inspect(editor, 'undo parked', job);
    assert.deepEqual([await broker.count(dlq), await broker.count(`${dlq}.parked`)], [0, 2]);
    await run('openQueue', { queue: `${dlq}.parked` });
    await shows(await pageTitled(editor, `${dlq}.parked`), /Retry All… Move All…/);
  });

  it('exports a safety copy of dead letters, and sends each to where it failed', async () => {
    const queues = [unique('orders'), unique('billing')];
    const purged = run('purge', { queue: await deadLetters(...queues), reason: 'Test data' });
    await editor.modal('Purge');
    await purged;
    await press(await jobTitled(editor, 'Purge 2 messages'), 'Export…');
    const box = editor.quickInput.locator('.quick-input-box input');
    await eventually(async () => assert.match(await box.inputValue(), /dead.*\.messages\.jsonl$/));
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    const [, name] = /to (.*)\.$/.exec(await editor.notification('Exported 2 messages'));
    const file = path.resolve(editor.workspace, name);
    assert.match(await readFile(file, 'utf8'), /"origin"/);

    const sent = run('send', { file });
    await eventually(async () => assert.match((await editor.pickLabels())[0], /^Where each failed/));
    await editor.screenshot('undo where each failed');
    await editor.pick('Where each failed');
    assert.equal((await sent).done, 2);
    for (const queue of queues) assert.equal(await broker.count(queue), 1);
    await rm(file);
  });

  it('says how much of a copy is back, and restores the rest elsewhere after a rename', async () => {
    const [queue, other] = [await broker.newQueue('flood'), await broker.newQueue('other')];
    await broker.send(queue, numbered(9));
    const purged = run('purge', { queue, reason: 'Test data' });
    await editor.modal('Purge');
    const { id } = await purged;
    const restoring = run('restore', { job: id, ratePerSecond: 0.1, quiet: true });
    await editor.modal('Restore');
    await broker.waitForCount(queue, 1);
    await run('cancelJob', { job: (await run('listJobs', { quiet: true })).rows[0].id });
    const { done } = await restoring;
    const job = await jobTitled(editor, 'Purge 9 messages');
    await shows(job, new RegExp(`${done} of 9 messages restored`), /Restore the Rest…/);
    await jobRow(new RegExp(`^9 purged, ${queue}.*${done} of 9 restored`)).waitFor();
    await inspect(editor, 'undo partly restored', job);

    try {
      await connectAs('renamed');
      await press(job, 'Restore To…');
      await editor.pick(other, other);
      await agree('restore elsewhere', /"renamed".*go to another queue/s, 'Restore');
      await broker.waitForCount(other, 9 - done);
      await editor.closeEditors();
      await editor.command('queuescope.readJob', { job: id });
      const after = await jobTitled(editor, 'Purge 9 messages');
      await shows(after, /9 of 9 messages restored/, /renamed/);
      assert.equal(await offers(after, /^Restore/), 0);
      await inspect(editor, 'undo restored', after);
      await editor.command('queuescope.listSafetyCopies');
      const copies = await pageTitled(editor, 'Safety Copies');
      const row = copies.locator('.rows [role=row]', { hasText: '9 of 9 restored' });
      await row.hover();
      assert.equal(await offers(row, /^Restore/), 0);
      await inspect(editor, 'undo copies', copies);
    } finally {
      await connectAs('dev');
    }
  });

  it('after a reload keeps a selector, tells of a job that was cut off, and resumes a queue left paused and its job', async () => {
    const [queue, target] = [await broker.newQueue('from'), await broker.newQueue('to')];
    await broker.send(queue, numbered(4));
    const at = new Date(Date.now() + 3_600_000).toISOString();
    const scheduling = run('move', { queue, target, all: true, at, reason: 'Misrouted', quiet: true });
    await editor.modal('Schedule Move');
    const { id } = await scheduling;
    const slow = await broker.newQueue('slow');
    await broker.send(
      slow,
      numbered(5).map((message, n) => ({ ...message, application_properties: { n } })),
    );
    const elsewhere = await broker.newQueue('elsewhere');
    void run('move', { queue: slow, target: elsewhere, all: true, ratePerSecond: 0.01, reason: 'Slow', quiet: true });
    await editor.modal('Move');
    await editor.status(/Move 5 messages.* 20%/).waitFor();
    await run('browse', { queue: slow, selector: 'n = 3' });
    await shows(await pageTitled(editor, slow), /1–1 of 1 matching/);
    await editor.screenshot('job out of sight');
    await broker.queue(queue).exec('pause()');
    const crashed = { status: 'running', at: null, startedAt: new Date().toISOString(), paused: [queue] };
    await leftBehind(editor, id, crashed, '{"type":"step","runs":[[0,2]]}\n');
    await run('cancelJob', { job: id });
    await editor.reload();

    assert.match(
      await editor.notification('A job was interrupted: Move 5 messages'),
      /The editor or command stopped while/,
    );
    await editor.screenshot('job interrupted by a reload');
    await editor.notification(`left ${queue} paused`);
    await editor.openView();
    await jobRow(new RegExp(`^Left ${queue} paused`)).click();
    const job = await jobTitled(editor, 'Move 4 messages');
    await shows(job, new RegExp(`This job left ${queue} paused`), /Resume Job…/);
    await inspect(editor, 'undo left paused', job);
    await editor.notification(`left ${queue} paused`, 'Resume Queue');
    await agree('resume queue', new RegExp(`Resume.*${queue}`), 'Resume');
    await eventually(async () => assert.equal(await broker.queue(queue).read('Paused'), false));
    await eventually(async () => assert.equal(await offers(job, 'Resume Queue'), 0));

    await inspect(editor, 'undo resumable', job);
    await press(job, 'Resume Job…');
    await agree('resume', /Move 4 messages.*finishes the job/s, 'Move');
    await shows(job, /Completed/, /All 4 were moved/);
    assert.equal(await offers(job, 'Resume Job…'), 0);
    assert.deepEqual([await broker.count(queue), await broker.count(target)], [0, 4]);
    await shows(await pageTitled(editor, slow), /1–1 of 1 matching/);
    await editor.command('queuescope.readAudit');
    const audit = await pageTitled(editor, 'Audit Trail');
    await shows(audit, /Resumed: Move 4 messages .* 0 of 4 had been moved before/);
    await inspect(editor, 'undo audit', audit);
  });
});
