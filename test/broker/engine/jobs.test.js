import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, versions } from '../../support/brokers.js';
import '../../support/panels.js';
import {
  assertReport,
  bodies,
  filledQueue,
  names,
  numbered,
  withDeadLetters,
  writingOn,
  writingProduct,
} from '../../support/writes.js';

const inMs = (ms) => new Date(Date.now() + ms).toISOString();
const hour = 3_600_000;

for (const version of versions) {
  describe(`draining dead letters, on ${version}`, () => {
    let broker, product;
    writingOn(version, (...given) => ([broker, product] = given));

    it('retries 1, then 20, then the rest at 50 a second until it is cancelled', async () => {
      const { queue, dlq } = await withDeadLetters(broker, numbered(5000));
      for (const limit of [1, 20])
        assertReport(await product.write('retry', { queue: dlq, all: true, limit }), { done: limit });
      const started = new Promise((resolve) => product.engine.writes.jobs.onDidStart(({ job }) => resolve(job)));
      const running = product.write('retry', { queue: dlq, all: true, ratePerSecond: 50 });
      const { id, startedAt } = await started;
      assert.match(product.modal(), /^Retry 4,979 messages[^]*At 50 a second/);
      await eventually(async () => {
        const moved = (await broker.count(queue)) - 21;
        assert.ok(moved >= 60);
      });
      const report = await product.run('cancelJob', { job: id });
      assert.deepEqual(await running, report);
      const moved = await broker.count(queue);
      assertReport(report, { status: 'cancelled', planned: 4979, done: moved - 21, skipped: 5000 - moved });
      assert.ok(
        report.done <= 1 + (55 * (Date.parse(report.endedAt) - Date.parse(startedAt))) / 1000,
        'it went too fast',
      );
      assert.deepEqual([await bodies(broker, queue), await broker.count(dlq)], [names(moved), 5000 - moved]);
      assert.deepEqual([report.items.length, report.items[0].outcome], [1000, 'skipped']);
      const last = await product.run('readJob', { job: id, offset: 4978 });
      assert.deepEqual(
        last.items.map(({ messageId, outcome }) => [messageId, outcome]),
        [[`m${moved - 1}`, 'done']],
      );
    });
  });
}

describe('jobs', () => {
  let broker, product, queue, target;
  const windows = [];
  writingOn('2.57', (...given) => ([broker, product] = given));
  beforeEach(async () => ([queue, target] = [await filledQueue(broker, numbered(5)), await broker.newQueue('target')]));
  afterEach(() => windows.splice(0).forEach((window) => window.dispose()));

  function anotherWindow(connections = [broker.connection()]) {
    windows.push(writingProduct({ connections }, { folder: product.folder, storage: product.storage }));
    return windows.at(-1);
  }
  const ended = (window, job) =>
    eventually(async () => {
      const report = await window.run('readJob', { job, connection: undefined });
      assert.ok(report.endedAt);
      return report;
    });
  const runNow = (window, job) => window.engine.writes.schedule.runNow(job, window.caller);

  it('runs a scheduled job at its time, in one window of two', async () => {
    const job = await product.write('resubmit', { queue, all: true, target, at: inMs(3000) });
    assertReport(job, { status: 'scheduled', planned: 5, pending: 5 });
    assert.match(product.modal(), /only if the editor is open/);
    const report = await ended(anotherWindow(), job.id);
    assertReport(report, { status: 'completed', done: 5 });
    assert.ok(report.startedAt >= job.at);
    assert.deepEqual(await bodies(broker, target), names(5));
  });

  it('lets only one of two windows run a job that both are asked to', async () => {
    const { id } = await product.write('resubmit', { queue, all: true, target, at: inMs(hour) });
    const outcomes = await Promise.allSettled([runNow(product, id), runNow(anotherWindow(), id)]);
    assert.deepEqual(outcomes.map(({ status }) => status).sort(), ['fulfilled', 'rejected']);
    assert.equal(await broker.count(target), 5);
  });

  it('keeps to the picked rows after a reload, but selects by selector when it runs', async () => {
    const refs = (await product.refsOf(queue)).slice(0, 2);
    const picked = await product.write('move', { queue, refs, target, at: inMs(hour) });
    const selected = await product.write('delete', { queue, selector: 'n >= 4', at: inMs(hour) });
    assert.match(product.modal(), /selects when it runs/);
    assert.equal(selected.planned, null);
    await broker.consume(queue, 1);
    await broker.send(queue, numbered(1, undefined, 5));
    const reloaded = anotherWindow();
    assertReport(await runNow(reloaded, picked.id), { status: 'partial', done: 1, skipped: 1 });
    assertReport(await runNow(reloaded, selected.id), { status: 'completed', done: 2, safetyCopy: true });
    assert.deepEqual([await bodies(broker, queue), await bodies(broker, target)], [['m2', 'm3'], ['m1']]);
    assert.deepEqual([reloaded.confirmations, readdirSync(join(product.storage, 'jobs', 'scheduled'))], [[], []]);
  });

  it('never runs a job late by itself, and asks', async () => {
    const job = await product.write('move', { queue, all: true, target, at: inMs(2500) });
    product.engine.dispose();
    await eventually(() => assert.ok(Date.now() > Date.parse(job.at)));
    const reopened = anotherWindow();
    const missed = await new Promise((resolve) => reopened.engine.writes.schedule.onDidMiss(resolve));
    assert.deepEqual(
      [missed.id, missed.status, missed.missed, await broker.count(queue)],
      [job.id, 'scheduled', true, 5],
    );
    assertReport(await runNow(reopened, job.id), { status: 'completed', done: 5, missed: false });
  });

  const audited = async (window, job) =>
    (await window.run('readAudit', { connection: undefined })).rows.filter((entry) => entry.job === job);

  it('refuses Run Now where the policy or the promise of a safety copy no longer holds, and keeps the job', async () => {
    const { id } = await product.write('delete', { queue, all: true, at: inMs(hour) });
    for (const [change, cause] of [
      [{ readOnly: true }, /read-only.*still scheduled/],
      [{ amqpUrl: undefined }, /No safety copy can be kept.*still scheduled/],
    ]) {
      await assert.rejects(runNow(anotherWindow([broker.connection(change)]), id), cause);
      assertReport(await product.run('readJob', { job: id }), { status: 'scheduled', pending: 5 });
    }
    assert.equal(await broker.count(queue), 5);
    product.load({ connections: [broker.connection({ name: 'renamed' })] });
    assertReport(await runNow(product, id), { status: 'completed', done: 5, connection: 'renamed' });
  });

  it('has one window tell of a scheduled job that fails, and records the cause', async () => {
    const { id } = await product.write('delete', { queue, all: true, at: inMs(2000) });
    product.load({ connections: [broker.connection({ readOnly: true })] });
    const report = await ended(product, id);
    assertReport(report, { status: 'failed', skipped: 5 });
    await eventually(async () =>
      assert.match((await audited(product, id)).find(({ outcome }) => outcome === 'failed').detail, /read-only/),
    );
    const { trigger } = await import('../../../src/features/jobs/ui/trigger.ts');
    const idleWindowLoads = () => trigger.background({ storage: product.storage, mayHave: () => false });
    assert.equal(await idleWindowLoads(), true);
    const told = await Promise.all([product, anotherWindow()].map(({ engine }) => engine.writes.jobs.takeNews(report)));
    assert.deepEqual([told.sort(), await broker.count(queue), await idleWindowLoads()], [[false, true], 5, false]);
  });

  it('refuses a time that has passed or is none', async () => {
    await product.refuses('move', { queue, all: true, target, at: inMs(-1000) }, /already passed/);
    await product.refuses('move', { queue, all: true, target, at: 'tonight' }, /tonight/);
  });

  it('cancels a scheduled job whatever the policy, with no reason and no confirmation', async () => {
    const { id } = await product.write('move', { queue, all: true, target, at: inMs(hour) });
    const strict = anotherWindow([broker.connection({ environment: 'production', readOnly: true })]);
    assert.deepEqual(
      (await strict.run('listJobs')).rows.map((job) => job.id),
      [id],
    );
    assertReport(await strict.run('cancelJob', { job: id }), { status: 'cancelled', skipped: 5 });
    await assert.rejects(runNow(product, id), /no longer waiting/);
    assert.deepEqual([strict.confirmations, await broker.count(queue)], [[], 5]);
  });

  it("shows another window's running job as running, and cancels it", async () => {
    const running = product.write('move', { queue, all: true, target, ratePerSecond: 0.01 });
    await broker.waitForCount(target, 1);
    const other = anotherWindow();
    const [{ id, status }] = (await other.run('listJobs')).rows;
    assert.equal(status, 'running');
    assertReport(await other.run('cancelJob', { job: id }), { status: 'cancelled', done: 1, skipped: 4 });
    assert.equal((await running).status, 'cancelled');
  });

  it('moves each message once when two windows move the same ones at once', async () => {
    await broker.send(queue, numbered(195, undefined, 5));
    const both = [product, anotherWindow()];
    const planned = both.map(
      (window) => new Promise((resolve) => window.whileConfirming(() => (resolve(), Promise.all(planned)))),
    );
    const reports = await Promise.all(both.map((window) => window.write('move', { queue, all: true, target })));
    assert.ok(reports[0].done + reports[1].done <= 200);
    if ((await broker.count(queue)) > 0) await product.write('move', { queue, all: true, target });
    assert.deepEqual((await bodies(broker, target)).sort(), names(200).sort());
  });

  it('marks a job as interrupted when its window closes, with the cause, for the next window to tell', async () => {
    const running = product.write('move', { queue, all: true, target, ratePerSecond: 0.01 });
    await eventually(async () => assert.equal((await product.run('listJobs')).rows[0].done, 1));
    product.engine.dispose();
    const next = anotherWindow();
    const report = await ended(next, (await running).id);
    assertReport(report, { status: 'interrupted', done: 1, skipped: 4 });
    const entry = (await audited(next, report.id)).find(({ outcome }) => outcome === 'interrupted');
    assert.match(entry.detail, /The editor closed while this job was running/);
    assert.equal(await next.engine.writes.jobs.takeNews(report), true);
  });

  it('says so for a job that does not exist', async () => {
    for (const job of ['20200101-000000-00000000', '../audit']) {
      for (const name of ['readJob', 'cancelJob', 'restore'])
        await assert.rejects(product.run(name, { job }), /There is no job/);
    }
  });
});
