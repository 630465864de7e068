/** After each fault every message is accounted for, no write was repeated, the report is true, and no reload is needed. */
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readdirSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually, sharedBroker, startBroker, versions } from '../../support/brokers.js';
import { root } from '../../support/paths.js';
import { startReplicatedPair } from '../../support/replicatedPair.js';
import { startCutter } from '../../support/requestCutter.js';
import {
  assertAddsUp,
  assertReport,
  bodies,
  failingQueue,
  filledQueue,
  names,
  numbered,
  scheduledFor,
  withDeadLetters,
  writingOn,
  writingProduct,
} from '../../support/writes.js';

const faults = ['before', 'after', 'mid'];
const withoutIds = () => ({ message_id: undefined });

async function behindCutters(broker, work) {
  const [management, amqp] = await Promise.all(
    [broker.ports.management, broker.ports.amqp].map((port) => startCutter(port)),
  );
  const urls = { managementUrl: management.url(broker.managementUrl), amqpUrl: amqp.url(broker.amqpUrl) };
  const file = { connections: [broker.connection(urls)] };
  const product = writingProduct(file);
  try {
    await work({ product, management, amqp, file });
  } finally {
    for (const close of [product.dispose, management.close, amqp.close]) close();
  }
}

/** The report may call a message done only if it is on the target, and not done only if it is on the source. */
async function assertTrue(report, broker, source, target, count) {
  assertAddsUp(report);
  const [left, arrived] = [await bodies(broker, source), await bodies(broker, target)];
  assert.deepEqual([...left, ...arrived].sort(), names(count).sort());
  for (const { index, outcome } of report.items) {
    if (outcome !== 'unknown')
      assert.ok((outcome === 'done' ? arrived : left).includes(`m${index}`), `m${index} is not ${outcome}`);
  }
}

describe('a connection that is cut', () => {
  let broker;
  before(async () => (broker = await sharedBroker()));
  const count = (queue) => () => broker.count(queue);
  const missing = (queue) => async () => 12 - (await broker.count(queue));
  const later = () =>
    filledQueue(
      broker,
      numbered(12, () => scheduledFor(3_600_000)),
    );
  const failing = async (key) => {
    const queues = await failingQueue(broker);
    await broker.send(queues.queue, numbered(12));
    return [{ queue: queues.queue, all: true }, count(queues[key])];
  };
  const transfer = async (more) => {
    const [queue, target] = [await filledQueue(broker, numbered(12, more)), await broker.newQueue('target')];
    return [{ queue, all: true, target }, count(target)];
  };
  const removal = (queue, args) => [{ queue, ...args }, missing(queue)];
  const listed = (queue) => async () => (await broker.read('QueueNames')).includes(queue);

  /** The action, the call that is cut, how many such calls it makes, whether Reconcile settles it, and its set-up. */
  const writes = [
    [
      'retry',
      'moveMessages(int',
      1,
      true,
      async () => {
        const { queue, dlq } = await withDeadLetters(broker, numbered(12));
        return [{ queue: dlq, all: true }, count(queue)];
      },
    ],
    ['move', 'moveMessage(long', 12, true, () => transfer(withoutIds)],
    ['resubmit', 'copyMessage(', 12, true, () => transfer()],
    ['deadLetter', 'sendMessageToDeadLetterAddress(', 12, true, () => failing('dlq')],
    ['expire', 'expireMessage(', 12, true, () => failing('expired')],
    ['delete', 'removeMessages(', 1, true, async () => removal(await filledQueue(broker, numbered(12)), { all: true })],
    [
      'cancelScheduled',
      'removeMessage(',
      12,
      true,
      async () => removal(await later(), { all: true, safetyCopy: false }),
    ],
    [
      'deliverNow',
      'deliverScheduledMessage(',
      12,
      true,
      async () => {
        const queue = await later();
        return [{ queue, all: true }, async () => 12 - (await broker.counts(queue)).scheduled];
      },
    ],
    [
      'purge',
      'removeAllMessages(',
      1,
      false,
      async () => removal(await filledQueue(broker, numbered(12)), { safetyCopy: false }),
    ],
    [
      'deleteQueue',
      'destroyQueue(',
      1,
      true,
      async () => {
        const queue = await filledQueue(broker, numbered(12));
        return [{ queue }, async () => ((await listed(queue)()) ? 0 : 12)];
      },
    ],
    [
      'pause',
      'pause(',
      1,
      false,
      async () => {
        const queue = await broker.newQueue();
        return [{ queue }, async () => Number(await broker.queue(queue).read('Paused'))];
      },
    ],
    [
      'createQueue',
      'createQueue(',
      1,
      false,
      async (queue = broker.unique()) => [{ queue }, async () => Number(await listed(queue)())],
    ],
  ];

  for (const [action, call, calls, isSettled, setUp] of writes) {
    it(`leaves ${action} unknown and never repeats it, before, after or in the middle of the reply`, async () => {
      const attempt = (fault) =>
        behindCutters(broker, async ({ product, management }) => {
          const [args, effect] = await setUp();
          void management.at(call, fault);
          const report = await product.write(action, args);
          assertReport(report, { status: 'interrupted', unknown: report.planned });
          const happened = fault === 'before' ? 0 : report.planned;
          assert.equal(await effect(), happened);
          const reconciled = await product.run('reconcileJob', { job: report.id });
          if (isSettled) assertReport(reconciled, { done: happened, skipped: report.planned - happened });
          else assertAddsUp(reconciled);
          assert.ok(reconciled.done <= happened);
          assert.deepEqual([management.times(call), await effect()], [calls, happened]);
        });
      await Promise.all(faults.map(attempt));
    });
  }

  for (const action of ['restore', 'send']) {
    it(`tells the truth about a ${action} over AMQP, repeats nothing by itself, and finishes it on Resume`, async () => {
      const attempt = (fault) =>
        behindCutters(broker, async ({ product, amqp }) => {
          const queue = await filledQueue(
            broker,
            numbered(12, (n) => ({ body: `payload ${n}` })),
          );
          const { id: job } = await product.write('purge', { queue });
          const args =
            action === 'restore' ? { job } : { message: { address: queue, body: { text: 'payload' } }, repeat: 12 };
          void amqp.at('payload', fault);
          const report = await product.write(action, args);
          assertAddsUp(report);
          assert.ok(report.unknown > 0 && report.status !== 'completed', JSON.stringify(report));
          await eventually(async () => assert.ok((await broker.count(queue)) >= report.done));
          assert.ok(amqp.times('payload') <= 12);
          await product.write('resumeJob', { job: report.id });
          assert.equal(await broker.count(queue), 12);
        });
      await Promise.all(faults.map(attempt));
    });
  }

  it('removes nothing where the safety copy is cut short', () =>
    behindCutters(broker, async ({ product, amqp }) => {
      const queue = await filledQueue(broker, numbered(12));
      void amqp.at(`${queue}::`, 'mid');
      assertReport(await product.write('purge', { queue }), { status: 'interrupted', skipped: 12, safetyCopy: false });
      assertReport(await product.write('purge', { queue }), { status: 'completed', done: 12 });
    }));

  it('restores what a cut delete removed, and not what it left', () =>
    Promise.all(
      faults.map((fault) =>
        behindCutters(broker, async ({ product, management }) => {
          const queue = await filledQueue(broker, numbered(50));
          void management.at('removeMessages(', fault, 1);
          const { id, done, unknown } = await product.write('delete', { queue, all: true });
          assertReport(await product.insist('restore', { job: id }), {
            done: done + (fault === 'before' ? 0 : unknown),
          });
          assert.deepEqual((await bodies(broker, queue)).sort(), names(50).sort());
        }),
      ),
    ));

  for (const version of versions) {
    it(`tells done, not done and unknown apart in the middle of a move, on ${version}`, async () => {
      const broker = await sharedBroker(version);
      await behindCutters(broker, async ({ product, management }) => {
        const [queue, target] = [await filledQueue(broker, numbered(100)), await broker.newQueue('target')];
        void management.at('moveMessages(int', 'mid', 1);
        const report = await product.write('move', { queue, all: true, target });
        assert.ok(report.status === 'interrupted' && report.done > 0 && report.unknown > 0 && report.skipped > 0);
        await assertTrue(report, broker, queue, target, 100);
        const reconciled = await product.run('reconcileJob', { job: report.id });
        assertReport(reconciled, { done: report.done + report.unknown, skipped: report.skipped });
        assertReport(await product.write('move', { queue, all: true, target }), { done: report.skipped });
        assert.deepEqual(await bodies(broker, target), names(100));
      });
    });
  }

  it('shows the job of a killed editor as interrupted, though its files end in torn lines', () =>
    behindCutters(broker, async ({ product, management, file }) => {
      const [queue, target] = [await filledQueue(broker, numbered(100)), await broker.newQueue('target')];
      const { folder, storage } = product;
      const sent = management.at('moveMessages(int', 'hang', 1);
      const window = fork(join(root, 'test/support/otherWindow.js'), { execArgv: ['--import=tsx'] });
      window.send({ file, folder, storage, name: 'move', args: { queue, all: true, target, reason: 'a test' } });
      await sent;
      const [{ id, status }] = (await product.run('listJobs')).rows;
      assert.equal(status, 'running');
      window.kill('SIGKILL');
      await once(window, 'exit');
      appendFileSync(join(storage, 'jobs', id, 'journal.jsonl'), '{"type":"result","runs":[[20,');
      appendFileSync(join(storage, 'audit', readdirSync(join(storage, 'audit'))[0]), '{"version":1,"ti');
      const report = await product.run('readJob', { job: id });
      assert.ok(report.status === 'interrupted' && report.done === 20 && report.unknown > 0);
      await assertTrue(report, broker, queue, target, 100);
      const reconciled = await product.run('reconcileJob', { job: id });
      assertReport(reconciled, { done: await broker.count(target), skipped: await broker.count(queue) });
      const { rows, complete } = await product.run('readAudit');
      assert.deepEqual(
        [rows.map(({ outcome }) => outcome), complete],
        [['reconciled', 'interrupted', 'started'], false],
      );
    }));
});

describe('a full disk', () => {
  let broker, product, prototype, appendFile;
  writingOn('2.57', (...given) => ([broker, product] = given));
  before(async () => {
    const handle = await open(import.meta.filename);
    prototype = Object.getPrototypeOf(handle);
    ({ appendFile } = prototype);
    await handle.close();
  });
  const freeDisk = () => (prototype.appendFile = appendFile);
  afterEach(freeDisk);

  /** The append that holds this text, after `skip` others, is cut in half, and every later one to its file fails. */
  function fillDisk(text, skip = 0) {
    let full;
    prototype.appendFile = async function (data) {
      if (this !== full) {
        if (!data.includes(text) || skip-- > 0) return appendFile.call(this, data);
        await appendFile.call((full = this), data.slice(0, data.length >> 1));
      }
      throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
    };
  }

  for (const [what, text] of [
    ['audit trail', '"actor"'],
    ['journal', '"type":"plan"'],
  ]) {
    it(`does not start a write whose ${what} cannot be written`, async () => {
      const queue = await filledQueue(broker, numbered(3));
      fillDisk(text);
      await assert.rejects(
        product.write('purge', { queue }),
        new RegExp(`${what} cannot be written: ENOSPC.*free space`),
      );
      assert.deepEqual([await broker.count(queue), (await product.run('listJobs')).rows], [3, []]);
      freeDisk();
      assertReport(await product.write('purge', { queue }), { done: 3 });
      assert.equal((await product.run('readAudit')).rows[0].outcome, 'completed');
    });
  }

  it('removes nothing where the safety copy does not fit', async () => {
    const queue = await filledQueue(broker, ['copy me']);
    fillDisk('copy me');
    const report = await product.write('purge', { queue });
    assertReport(report, { status: 'failed', skipped: 1, safetyCopy: false });
    assert.match(report.notes[0], /safety copy cannot be written/);
    assert.deepEqual([await broker.count(queue), readdirSync(join(product.storage, 'copies'))], [1, []]);
  });

  for (const record of ['step', 'result']) {
    it(`stops a job whose journal has no room for a ${record}`, async () => {
      const [queue, target] = [await filledQueue(broker, numbered(100)), await broker.newQueue('target')];
      fillDisk(`"type":"${record}"`, 1);
      const report = await product.write('move', { queue, all: true, target });
      assertReport(report, {
        status: 'interrupted',
        done: await broker.count(target),
        skipped: await broker.count(queue),
      });
      assert.match(report.notes[0], /journal cannot be written/);
      freeDisk();
      const reloaded = writingProduct(
        { connections: [broker.connection()] },
        { folder: product.folder, storage: product.storage },
      );
      const stored = await reloaded.run('readJob', { job: report.id }).finally(reloaded.dispose);
      assert.equal(stored.pending, 0);
      await assertTrue(stored, broker, queue, target, 100);
    });
  }
});

describe('a broker that goes away', () => {
  let shared, namesake;
  before(async () => {
    shared = await sharedBroker();
    namesake = await startBroker({ name: shared.name, password: shared.password, retention: false });
  });
  after(() => namesake?.stop());

  async function slowMove(broker, product) {
    const [queue, target] = [await filledQueue(broker, numbered(300)), await broker.newQueue('target')];
    const running = product.write('move', { queue, all: true, target, ratePerSecond: 20 });
    await eventually(async () => assert.ok((await broker.count(target)) > 3));
    return { queue, target, running };
  }

  async function assertRecovers(product, broker, { queue, target }, report) {
    assert.equal(report.status, 'interrupted');
    await assertTrue(report, broker, queue, target, 300);
    const reconciled = await product.run('reconcileJob', { job: report.id });
    assertReport(reconciled, { done: await broker.count(target), skipped: await broker.count(queue) });
    assertReport(await product.write('resumeJob', { job: report.id }), { status: 'completed', done: 300 });
    assert.deepEqual((await bodies(broker, target)).sort(), names(300).sort());
  }

  it('never writes to another broker that has come to be behind the port', () =>
    behindCutters(shared, async ({ product, management, amqp }) => {
      const leadTo = ({ ports }) => (management.leadTo(ports.management), amqp.leadTo(ports.amqp));
      const queue = await filledQueue(shared, numbered(3));
      await namesake.send(await namesake.createQueue(queue), numbered(3));
      const refs = await product.refsOf(queue);
      product.whileConfirming(async () => {
        leadTo(namesake);
        await eventually(() => product.run('listQueues'));
      });
      await assert.rejects(product.write('purge', { queue, safetyCopy: false }), /another broker/);
      await product.refuses('delete', { queue, refs }, /another broker/);
      product.onConfirm = () => undefined;
      await product.write('purge', { queue });
      assert.match(product.modal(), /Warning: this connection leads to another broker than it last did/);
      assert.deepEqual([await shared.count(queue), await namesake.count(queue)], [3, 3]);
    }));

  it('stops a running job when the port comes to lead to another broker', () =>
    behindCutters(shared, async ({ product, management }) => {
      const { queue, target, running } = await slowMove(shared, product);
      await namesake.createQueue(target);
      await namesake.send(await namesake.createQueue(queue), numbered(300));
      management.leadTo(namesake.ports.management);
      const report = await running;
      assert.notEqual(report.status, 'completed');
      await assertTrue(report, shared, queue, target, 300);
      assert.equal(await namesake.count(target), 0);
    }));

  it('accounts for every message when the broker is killed during a job and restarted, and keeps one sent with no `durable`', async () => {
    const product = writingProduct({ connections: [namesake.connection()] });
    try {
      const queue = await namesake.newQueue('sent');
      await product.write('send', { queue, message: { body: { text: 'kept' } } });
      await product.write('send', { queue, message: { body: { text: 'fleeting' }, durable: false } });
      const move = await slowMove(namesake, product);
      await namesake.kill();
      const report = await move.running;
      await namesake.restart();
      await assertRecovers(product, namesake, move, report);
      assert.deepEqual(await bodies(namesake, queue), ['kept']);
    } finally {
      product.dispose();
    }
  });

  it('accounts for every message when a primary fails over to its backup during a job', async () => {
    const { primary, backup, nodes, stop } = await startReplicatedPair();
    const product = writingProduct({
      connections: [{ name: 'pair', nodes, user: primary.user, password: primary.password }],
    });
    try {
      const move = await slowMove(primary, product);
      await primary.kill();
      const report = await move.running;
      await eventually(async () => assert.ok((await backup.browse(move.target)).length > 0), 90_000);
      await assertRecovers(product, backup, move, report);
    } finally {
      product.dispose();
      await stop();
    }
  });
});
