/** A job that was cut off or killed can be settled and finished from any window, and each message is then there once. */
import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { confirmTogether, kinds, withWindows } from '../../support/cutWindows.js';
import { root } from '../../support/paths.js';
import { assertAddsUp, assertReport, bodies, filledQueue, numbered, scheduledFor } from '../../support/writes.js';

const hour = 3_600_000;
const payload = (n) => `payload ${n}.`;
const payloads = (count, from = 0) => Array.from({ length: count }, (_, n) => payload(from + n));
const messages = (count, more) => numbered(count, (n) => ({ body: payload(n), ...more?.(n) }));
const mended = { messageId: 'edit', body: { text: 'mended' } };
const withoutIds = () => ({ message_id: undefined });

/** Every case ends before a failure is reported, so that none runs on into the next test. */
async function each(cases, check) {
  const outcomes = await Promise.allSettled(cases.map(check));
  const at = outcomes.findIndex(({ status }) => status === 'rejected');
  if (at >= 0) throw new Error(`${cases[at]}: ${outcomes[at].reason.message}`, { cause: outcomes[at].reason });
}

function assertCutOff(report) {
  assertAddsUp(report);
  assert.ok(report.done < report.planned, 'the cut missed the job');
  assert.ok(report.status === 'interrupted' || report.unknown === 0, report.status);
  return report.id;
}

for (const [kind, { start, failing, calls }] of Object.entries(kinds)) {
  describe(`interrupted jobs, on ${kind}`, () => {
    const isArtemis = kind === 'Artemis';
    let broker;
    before(async () => (broker = await start()));

    const inWindows = (cases, work) => each(cases, (one) => withWindows(broker, (lines) => work(lines, one)));
    const holds = async (queue, expected) => assert.deepEqual((await bodies(broker, queue)).sort(), expected.sort());
    const isPaused = (queue) => broker.queue(queue).read('Paused');
    const resumes = async (window, job, done) =>
      assertReport(await window.write('resumeJob', { job }), { id: job, status: 'completed', done });

    async function purged(product, sent) {
      const queue = await filledQueue(broker, sent);
      const report = await product.write('purge', { queue });
      assertReport(report, { done: sent.length });
      return { queue, job: report.id };
    }

    async function deadLetters(sent) {
      const queues = await failing(broker);
      await broker.deadLetter(queues.queue, sent);
      await broker.waitForCount(queues.dlq, sent.length);
      return queues;
    }

    /** Cuts the copying half of the second step of a move or resubmit. */
    const cutCopy = ({ management, messaging }, fault) =>
      calls.copy ? management.at(calls.copy, fault, 1) : messaging.at(payload(25), fault);

    describe('a restore', () => {
      it('brings back 300 once each and in order, wherever its line was cut, and from another window', () =>
        inWindows(['before', 'part', 'after', 'mid', 'part, no ids', 'after, no ids'], async (lines, name) => {
          const { product, messaging, open } = lines;
          const { queue, job } = await purged(product, messages(300, name.includes('no ids') ? withoutIds : undefined));
          void messaging.at(payload(25), name.split(',')[0]);
          const first = assertCutOff(await product.write('restore', { job }));
          const other = open();
          const settled = await other.run('reconcileJob', { job: first });
          const back = await broker.count(queue);
          // Nothing tells those of the cut step from another producer's, unless they have ids.
          const unsure = name.includes('no ids') ? back - 20 : 0;
          assert.deepEqual([settled.done, settled.unknown], [back - unsure, unsure]);
          assertReport(await other.write('restore', { job }), { done: 300 - back, skipped: unsure });
          assert.deepEqual(await bodies(broker, queue), payloads(300));
          if (unsure === 0) await product.refuses('restore', { job }, /restored already/);
        }));

      it('repeats what a consumer may have taken during a delete only if the user chooses so', () =>
        withWindows(broker, async ({ product, management }) => {
          const queue = await filledQueue(broker, messages(12));
          void management.at('"operation":"remove', 'before');
          const job = assertCutOff(await product.write('delete', { queue, selector: 'n < 5' }));
          await broker.consume(queue, 2);
          assertReport(await product.write('restore', { job }), { skipped: 2 });
          assert.deepEqual(product.confirmations.at(-1).buttons, ['Restore', 'Restore All and Risk Duplicates']);
          assert.match(product.modal(), /2 will be skipped: .*a consumer may have taken it/);
          await holds(queue, payloads(10, 2));
          assertReport(await product.insist('restore', { job }), { done: 2 });
          await holds(queue, payloads(12));
        }));

      // Classic gives every message an id.
      if (isArtemis)
        it('does not take the messages of another producer for its own, where none has an id or a time', () =>
          withWindows(broker, async ({ product, messaging }) => {
            const { queue, job } = await purged(product, messages(5, withoutIds));
            void messaging.at(payload(0), 'before');
            const first = assertCutOff(await product.write('restore', { job }));
            await broker.send(queue, ['other', 'other']);
            assertReport(await product.run('reconcileJob', { job: first }), { unknown: 2, skipped: 3 });
            assertReport(await product.write('restore', { job }), { done: 3, skipped: 2 });
            assertReport(await product.insist('restore', { job }), { done: 2 });
            await holds(queue, ['other', 'other', ...payloads(5)]);
          }));

      if (isArtemis) {
        it('disables a queue again that it had enabled when it was killed or cut off', () =>
          inWindows(['killed', 'cut'], async ({ product, management, killed }, how) => {
            const queue = await filledQueue(broker, messages(3));
            await broker.queue(queue).exec('disable()');
            const { id: job } = await product.write('purge', { queue });
            const cut = management.at('"operation":"disable(', 'before');
            const id =
              how === 'cut' ? (await product.write('restore', { job })).id : await killed(cut, 'restore', { job });
            const report = await product.run('readJob', { job: id });
            assert.deepEqual([report.enabled, await broker.queue(queue).read('Enabled')], [[queue], true]);
            assert.match(report.notes.join(), /has not disabled it again/);
            assertReport(await product.write('resumeJob', { job: id }), { status: 'completed', enabled: undefined });
            const { enabled, notes } = await product.run('readJob', { job: id });
            assert.doesNotMatch(notes.join(), /has not disabled/);
            assert.deepEqual([enabled, await broker.queue(queue).read('Enabled')], [undefined, false]);
            await holds(queue, payloads(3));
          }));
      }

      it('pauses a queue that it had made again when it was cut off, before it sends anything', () =>
        inWindows(['resumeJob 3', 'resumeJob 0', 'restore 3'], async ({ product, management, open }, name) => {
          const [command, count] = name.split(' ');
          const queue = await filledQueue(broker, messages(Number(count)));
          await broker.queue(queue).exec('pause()');
          const { id: job } = await product.write('deleteQueue', { queue });
          void management.at('"operation":"pause', 'before');
          const cut = await product.write('restore', { job });
          assert.deepEqual([cut.done, await isPaused(queue)], [0, false]);
          const report = await open().write(command, { job: command === 'restore' ? job : cut.id });
          assertReport(report, { status: 'completed', done: Number(count) });
          assert.deepEqual([await isPaused(queue), await broker.count(queue)], [true, Number(count)]);
        }));

      it('gives a consumer each message once, and names the queue that an outage left paused', () =>
        inWindows(['cut', 'outage'], async ({ product, messaging, open, outage }, how) => {
          const { queue, job } = await purged(product, messages(300));
          const consumer = await broker.hold(queue);
          try {
            consumer.receiver.on('message', ({ delivery }) => delivery.accept()).add_credit(1000);
            const cut = messaging.at(payload(25), 'after');
            if (how === 'outage') outage(cut);
            const report = await product.write('restore', { job });
            assert.deepEqual(
              [await isPaused(queue), report.paused, report.notes.some((note) => note.includes(`paused ${queue}`))],
              how === 'outage' ? [true, [queue], true] : [false, undefined, false],
            );
            const other = open({ name: 'renamed' });
            const rest = await other.write('resumeJob', { job: assertCutOff(report) });
            const { done, paused } = await other.run('readJob', { job: report.id });
            assertReport(rest, { status: 'completed', done: 300 - done, paused: undefined });
            assert.deepEqual([paused, await isPaused(queue)], [undefined, false]);
            await broker.waitForCount(queue, 0);
            assert.deepEqual(
              consumer.messages.map(({ body }) => body),
              payloads(300),
            );
          } finally {
            await consumer.close();
          }
        }));

      it('lifts the pause on Resume where everything had arrived before the outage', () =>
        withWindows(broker, async ({ product, messaging, open, outage }) => {
          const { queue, job } = await purged(product, messages(1));
          const consumer = await broker.hold(queue, 0, { selector: 'n < 0' });
          try {
            outage(messaging.at(payload(0), 'after'));
            const first = assertCutOff(await product.write('restore', { job }));
            assertReport(await open().write('resumeJob', { job: first }), { done: 1, paused: undefined });
            assert.deepEqual([await broker.count(queue), await isPaused(queue)], [1, false]);
          } finally {
            await consumer.close();
          }
        }));

      it('does not send again what another job took from the queue that it left paused', () =>
        withWindows(broker, async ({ product, messaging, open, outage }) => {
          const { queue, job } = await purged(product, messages(12));
          const [target, consumer] = [await broker.newQueue('target'), await broker.hold(queue)];
          try {
            outage(messaging.at(payload(11), 'after'));
            assertCutOff(await product.write('restore', { job }));
            await broker.waitForCount(queue, 12);
            const other = open();
            assertReport(await other.write('move', { queue, all: true, target }), { done: 12 });
            assertReport(await other.write('restore', { job }), { skipped: 12 });
            assert.deepEqual([await broker.count(queue), await isPaused(queue)], [0, false]);
          } finally {
            await consumer.close();
          }
        }));

      it('brings back 150 where two windows purged the same 150, and once where two restore the same copy', () =>
        withWindows(broker, async ({ product, open }) => {
          const queue = await filledQueue(broker, messages(150));
          const both = [product, open()];
          confirmTogether(both);
          const purges = await Promise.all(both.map((window) => window.write('purge', { queue })));
          assert.deepEqual([purges[0].done + purges[1].done, await broker.count(queue)], [150, 0]);
          for (const { id: job, done } of purges) {
            if (done === 0) {
              await product.refuses('restore', { job }, /nothing to restore/);
              continue;
            }
            confirmTogether(both);
            const restores = await Promise.all(both.map((window) => window.write('restore', { job })));
            assert.equal(restores[0].done + restores[1].done, done);
          }
          await holds(queue, payloads(150));
        }));
    });

    describe('Resume, after a reload', () => {
      it('finishes a delete and a purge under a new connection name, and a restore then brings back all', () =>
        inWindows(['delete before', 'delete after', 'purge part', 'purge mid'], async (lines, name) => {
          const [action, fault] = name.split(' ');
          const queue = await filledQueue(broker, messages(100));
          void lines.management.at(calls.remove, fault, 1);
          const job = assertCutOff(
            await lines.product.write(action, { queue, ...(action === 'delete' && { all: true }) }),
          );
          await broker.send(queue, 'a latecomer');
          const reloaded = lines.open({ name: 'renamed' });
          const report = await reloaded.write('resumeJob', { job, connection: undefined });
          assertReport(report, { id: job, status: 'completed', done: 100 });
          await holds(queue, ['a latecomer']);
          assertReport(await reloaded.insist('restore', { job, connection: undefined }), { done: 100 });
          await holds(queue, ['a latecomer', ...payloads(100)]);
        }));

      it('leaves alone what a restore has put back in the meantime', () =>
        withWindows(broker, async ({ product, management, open }) => {
          // Classic names these by a key of its own, which a restored one keeps as its id.
          const queue = await filledQueue(broker, messages(100, isArtemis ? undefined : withoutIds));
          void management.at(calls.remove, 'after', 1);
          const report = await product.write('delete', { queue, all: true });
          const [job, taken] = [assertCutOff(report), report.done + report.unknown];
          assertReport(await product.insist('restore', { job }), { done: taken });
          await resumes(open(), job, 100);
          await holds(queue, payloads(taken));
          assertReport(await product.write('restore', { job }), { done: 100 - taken });
          await holds(queue, payloads(100));
        }));

      it('claims nothing that a later job took, though that was cut too', () =>
        withWindows(broker, async ({ product, management }) => {
          const [queue, target] = [await filledQueue(broker, messages(12)), await broker.newQueue('target')];
          void management.at(calls.remove, 'before');
          const job = assertCutOff(await product.write('delete', { queue, all: true }));
          void management.at(calls.retry, 'after');
          assertCutOff(await product.write('move', { queue, all: true, target }));
          await product.refuses('restore', { job }, /nothing to restore/);
          assertReport(await product.run('reconcileJob', { job }), { skipped: 12 });
          assert.deepEqual([await bodies(broker, target), await broker.count(queue)], [payloads(12), 0]);
        }));

      it('finishes a move that the first release left interrupted', () =>
        inWindows([1, 2], async ({ product, open }, moved) => {
          const [queue, target] = [await filledQueue(broker, messages(3)), await broker.newQueue('target')];
          const asThen = open({ brokerUrl: undefined, amqpUrl: broker.amqpUrl });
          const plan = await asThen.write('move', { queue, all: true, target, dryRun: true });
          await asThen.write('move', { queue, all: true, target, limit: moved });
          const job = '20261225-101817-fc36db20';
          const names = { orders: queue, holding: target, '38ddbe53-004b-11f2-8885-02fc00000001': plan.broker };
          plan.items.forEach(({ brokerId }, at) => (names[27021 + at] = brokerId));
          mkdirSync(join(product.storage, 'jobs', job));
          for (const file of ['job.json', 'journal.jsonl']) {
            const text = readFileSync(join(root, 'test/samples/storage/jobs', job, file), 'utf8');
            const local = text.replace(/"([^"]+)"/g, (_, name) => JSON.stringify(names[name] ?? name));
            writeFileSync(join(product.storage, 'jobs', job, file), local);
          }
          assertReport(await product.run('reconcileJob', { job }), { done: moved, skipped: 3 - moved });
          await resumes(product, job, 3);
          assert.deepEqual([await bodies(broker, target), await broker.count(queue)], [payloads(3), 0]);
        }));

      it('deletes a queue in a new job, whose restore is finished in turn', () =>
        withWindows(broker, async ({ product, management, messaging, open }) => {
          const queue = await filledQueue(broker, messages(100));
          void management.at(/"operation":"(destroy|remove)Queue/, 'before');
          const first = assertCutOff(await product.write('deleteQueue', { queue }));
          const { id: job, status } = await open().write('resumeJob', { job: first });
          assert.deepEqual([status, (await product.run('readJob', { job: first })).resumedAs], ['completed', job]);
          assert.equal((await product.write('restore', { job: first, dryRun: true })).planned, 0);
          void messaging.at(payload(25), 'after');
          await open().write('resumeJob', { job: assertCutOff(await product.write('restore', { job })) });
          assert.deepEqual(await bodies(broker, queue), payloads(100));
        }));

      it('sends the rest of a file, unless the file has changed', () =>
        inWindows(['before', 'part', 'after'], async ({ product, messaging, open }, fault) => {
          const [queue, file] = [await broker.newQueue('sent'), join(product.folder, 'orders.messages.jsonl')];
          const text = payloads(100)
            .map((text) => `${JSON.stringify({ messageId: text.slice(8), body: { text } })}\n`)
            .join('');
          writeFileSync(file, text);
          void messaging.at(payload(25), fault);
          const job = assertCutOff(await product.write('send', { file, queue }));
          const reloaded = open();
          appendFileSync(file, '{"body":{"text":"one more"}}\n');
          await reloaded.refuses('resumeJob', { job }, /has changed/);
          writeFileSync(file, text);
          await resumes(reloaded, job, 100);
          assert.deepEqual(await bodies(broker, queue), payloads(100));
        }));

      it('finishes a resubmit, also of messages that the target already has', () =>
        inWindows(['before', 'after'], async (lines, fault) => {
          const [queue, target] = [await filledQueue(broker, messages(90)), await broker.newQueue('target')];
          await lines.product.write('resubmit', { queue, all: true, target });
          void cutCopy(lines, fault);
          const job = assertCutOff(await lines.product.write('resubmit', { queue, all: true, target }));
          await resumes(lines.open(), job, 90);
          assert.deepEqual(await bodies(broker, target), [...payloads(90), ...payloads(90)]);
        }));

      // Classic takes no single message from a subscription.
      if (isArtemis)
        it('finishes a job on one subscription or on a whole topic, and a restore gives each its own once', () =>
          inWindows(['purge', 'move', 'purgeTopic'], async ({ product, management, open }, action) => {
            const [address, target] = [broker.unique('prices'), await broker.newQueue('target')];
            const subscribe = (name) => broker.newQueue(name, { address, routingType: 'multicast' });
            const [queue, other] = [await subscribe('eu'), await subscribe('us')];
            await broker.send(address, messages(30), { multicast: true });
            void management.at(/"operation":"(remove|move)Message/, 'before', 1);
            const args = { purge: { queue }, move: { queue, all: true, target }, purgeTopic: { address } }[action];
            const first = assertCutOff(await product.write(action, args));
            const { id, status } = await open().write('resumeJob', { job: first });
            const depths = [await broker.count(queue), await broker.count(other)];
            assert.deepEqual([status, ...depths], ['completed', 0, action === 'purgeTopic' ? 0 : 30]);
            if (action !== 'move') for (const job of new Set([first, id])) await product.write('restore', { job });
            await holds(action === 'move' ? target : queue, payloads(30));
            await holds(other, payloads(30));
          }));

      it('finishes a retry', () =>
        inWindows(['before', 'after'], async ({ product, management, open }, fault) => {
          const { queue, dlq } = await deadLetters(messages(90));
          void management.at(calls.retry, fault, 1);
          await resumes(open(), assertCutOff(await product.write('retry', { queue: dlq, all: true })), 90);
          assert.deepEqual([await bodies(broker, queue), await broker.count(dlq)], [payloads(90), 0]);
        }));

      it('finishes a retry by a property in steps, and begins again with one message', () =>
        withWindows(broker, async ({ product, management, open }) => {
          const target = await broker.newQueue('target');
          const queue = await filledQueue(
            broker,
            messages(3, () => ({ application_properties: { from: target } })),
          );
          const args = { queue, all: true, originProperty: 'from', inSteps: true };
          void management.at(isArtemis ? '"operation":"moveMessage' : calls.retry, 'after');
          const job = assertCutOff(await product.write('retry', args));
          const other = open();
          other.settings['writes.verdictSeconds'] = 0.05;
          assertReport(await other.write('resumeJob', { job }), { id: job, done: 2, skipped: 1 });
          assert.match(other.modal(), /in steps.*named in from/s);
          assert.deepEqual([await bodies(broker, target), await broker.count(queue)], [payloads(2), 1]);
        }));

      it('finishes a move and a park that were cut in either half, and Retry still finds each origin', () =>
        inWindows(
          ['move copy before', 'move remove after', 'park copy after', 'park remove before'],
          async (lines, name) => {
            const [action, half, fault] = name.split(' ');
            const { queue, dlq } = await deadLetters(messages(90, half === 'copy' ? withoutIds : undefined));
            const target = action === 'move' ? await broker.newQueue('target') : broker.unique('parked');
            void (half === 'copy' ? cutCopy(lines, fault) : lines.management.at(calls.remove, fault, 1));
            const job = assertCutOff(await lines.product.write(action, { queue: dlq, all: true, target }));
            const reloaded = lines.open();
            await resumes(reloaded, job, 90);
            assertReport(await reloaded.write('retry', { queue: target, all: true }), { done: 90 });
            assert.deepEqual([await bodies(broker, queue), await broker.count(dlq)], [payloads(90), 0]);
          },
        ));

      it('copies nothing again where the removal of half-moved messages is cut as well', () =>
        inWindows(['before', 'after'], async ({ product, management, open }, fault) => {
          const [{ dlq }, target] = [await deadLetters(messages(90)), await broker.newQueue('target')];
          void management.at(calls.remove, 'before', 1);
          const job = assertCutOff(await product.write('move', { queue: dlq, all: true, target }));
          void management.at(calls.remove, fault);
          assertCutOff(await product.write('resumeJob', { job }));
          await resumes(open(), job, 90);
          assert.deepEqual([await bodies(broker, target), await broker.count(dlq)], [payloads(90), 0]);
        }));

      it('keeps consumers from half-moved messages until then', () =>
        withWindows(broker, async ({ product, management, open }) => {
          const [{ dlq }, target] = [await deadLetters(messages(12)), await broker.newQueue('target')];
          const consumer = await broker.hold(dlq, 0, { selector: 'n < 0' });
          try {
            void management.at(calls.remove, 'before');
            const report = await product.write('move', { queue: dlq, all: true, target });
            assertReport(report, { failed: 12, paused: [dlq] });
            assert.match(report.notes.join(), /on both queues/);
            assert.equal(await isPaused(dlq), true);
            await resumes(open(), report.id, 12);
            assert.deepEqual(
              [await bodies(broker, target), await broker.count(dlq), await isPaused(dlq)],
              [payloads(12), 0, false],
            );
          } finally {
            await consumer.close();
          }
        }));

      it('moves a message with an expiry and no id once, whatever else arrives on the target', () =>
        inWindows(['before', 'after'], async ({ product, messaging, open }, fault) => {
          const expiry = new Date(Date.now() + hour);
          const queue = await filledQueue(
            broker,
            messages(90, () => ({ absolute_expiry_time: expiry, ...withoutIds() })),
          );
          const target = await broker.newQueue('target');
          void messaging.at(payload(25), fault);
          const job = assertCutOff(await product.write('move', { queue, all: true, target }));
          await broker.send(target, 'a stranger');
          const { unknown } = await open().write('resumeJob', { job });
          const arrived = (await broker.browse(target)).filter(({ body }) => body !== 'a stranger');
          const stayed = await bodies(broker, queue);
          assert.deepEqual([...arrived.map(({ body }) => body), ...stayed].sort(), payloads(90).sort());
          assert.equal(stayed.length, unknown);
          assert.ok(arrived.every(({ absolute_expiry_time }) => absolute_expiry_time > new Date()));
        }));

      it('removes the original of an edit whose copy arrived, and otherwise resends from the window that has the edit', () =>
        inWindows(['send before', 'send after', 'remove before', 'remove after'], async (lines, name) => {
          const { product, management, messaging, open } = lines;
          const [half, fault] = name.split(' ');
          const [queue, target] = [await filledQueue(broker, messages(1)), await broker.newQueue('target')];
          const [ref] = await product.refsOf(queue);
          void (half === 'send' ? messaging.at('mended', fault) : management.at('"operation":"remove', fault));
          const args = { queue, ref, target, message: mended, removeOriginal: true };
          let { id: job, done } = await product.write('editAndResend', args);
          assert.equal(done, 0);
          if (name === 'send before') {
            await open().refuses('resumeJob', { job }, /cannot be resumed/);
            job = (await product.write('resumeJob', { job })).id;
          } else await resumes(open(), job, 1);
          assert.deepEqual([await bodies(broker, target), await broker.count(queue)], [['mended'], 0]);
          assertReport(await product.write('restore', { job }), { done: 1 });
          await holds(queue, payloads(1));
        }));

      it('cancels the rest of the scheduled messages, and a restore brings all back as scheduled', () => {
        const cuts = isArtemis
          ? ['moveMessage( before', 'moveMessage( after', 'deliverScheduledMessages( after', 'destroyQueue( before']
          : ['removeJob( before', 'removeJob( after'];
        const cases = cuts.flatMap((cut, at) => [`${cut} resume`, ...(at % 2 ? [`${cut} restore`] : [])]);
        return inWindows(cases, async ({ product, management, open }, name) => {
          const [call, fault, next] = name.split(' ');
          const [count, due] = [fault === 'after' ? 12 : 30, Date.now() + hour];
          const deadAndExpiring = {
            absolute_expiry_time: new Date(due + hour),
            message_annotations: { 'x-opt-delivery-time': due, 'x-opt-ORIG-QUEUE': 'first' },
          };
          const queue = await filledQueue(
            broker,
            messages(count, () => ({ ...scheduledFor(hour), ...(isArtemis && deadAndExpiring) })),
          );
          void management.at(`"operation":"${call}`, fault);
          const job = assertCutOff(await product.write('cancelScheduled', { queue, all: true }));
          const reloaded = open();
          const scheduled = async () => (await reloaded.run('listScheduled', { queue })).rows;
          const hasAside = async () =>
            isArtemis && (await broker.read('QueueNames')).includes(`queuescope.aside.${job}`);
          if (next === 'resume') {
            await resumes(reloaded, job, count);
            assert.deepEqual([await scheduled(), await hasAside()], [[], false]);
          }
          // On Classic, one that is gone may have come due and been consumed.
          assert.equal((await reloaded[isArtemis ? 'write' : 'insist']('restore', { job })).status, 'completed');
          const onTime = (await scheduled()).filter((row) => Math.abs(Date.parse(row.due) - due) < hour / 10);
          assert.deepEqual([onTime.length, await bodies(broker, queue), await hasAside()], [count, [], false]);
          if (!isArtemis) return;
          const back = JSON.parse(await broker.queue(queue).exec('listScheduledMessagesAsJSON()'));
          assert.deepEqual(
            back.map((map) => [map['x-opt-ORIG-QUEUE'], map.expiration]),
            Array(count).fill(['first', due + hour]),
          );
        });
      });
    });

    describe('two windows that move the same dead letters', () => {
      it('never double them', () =>
        withWindows(broker, async ({ product, open }) => {
          const [{ dlq }, target] = [await deadLetters(messages(90)), await broker.newQueue('target')];
          const both = [product, open()];
          confirmTogether(both);
          const moves = await Promise.all(
            both.map((window) => window.write('move', { queue: dlq, all: true, target })),
          );
          assert.deepEqual([moves[0].done + moves[1].done, await broker.count(dlq)], [90, 0]);
          await holds(target, payloads(90));
        }));

      it('leave to the first what it had half moved when it was cut', () =>
        withWindows(broker, async ({ product, management, open }) => {
          const [{ dlq }, target] = [await deadLetters(messages(90)), await broker.newQueue('target')];
          void management.at(calls.remove, 'before', 1);
          const { id: job, done, unknown } = await product.write('move', { queue: dlq, all: true, target });
          const second = await open().write('move', { queue: dlq, all: true, target });
          assertReport(second, { done: 90 - done - unknown, skipped: unknown });
          assert.match(second.items[0].reason, /may have copied it already/);
          assertReport(await product.write('resumeJob', { job }), { done: done + unknown, skipped: second.done });
          assert.equal(await broker.count(dlq), 0);
          await holds(target, payloads(90));
        }));
    });

    describe('a message that a cut left on two queues', () => {
      const later = {
        delete: ({ queue }) => ({ queue, all: true }),
        purge: ({ queue }) => ({ queue }),
        deleteQueue: ({ queue }) => ({ queue }),
        editAndResend: (place) => ({ ...place, message: mended, removeOriginal: true }),
        move: ({ queue, target }) => ({ queue, target, all: true }),
      };
      const cases = ['move delete', 'move purge', 'move deleteQueue', 'move editAndResend', 'editAndResend move'];

      it('goes into no safety copy and to no other queue before its job is resumed', () =>
        inWindows(cases, async ({ product, management }, name) => {
          const [first, second] = name.split(' ');
          const [{ dlq: queue }, target] = [await deadLetters(messages(1)), await broker.newQueue('target')];
          const [ref] = await product.refsOf(queue);
          void management.at('"operation":"remove', 'before');
          const { id: job } = await product.write(first, later[first]({ queue, target, ref }));
          const report = await product.write(second, later[second]({ queue, target, ref }));
          assert.equal(report.done, 0);
          assert.match(product.modal(), /was cut off, and may have copied 1 message already/);
          assert.match(JSON.stringify(report), /may have copied/);
          await resumes(product, job, 1);
          assert.deepEqual([await broker.count(target), await broker.count(queue)], [1, 0]);
        }));

      it('is moved again only if the user chooses so, where a consumer may have taken its copy', () =>
        withWindows(broker, async ({ product, management }) => {
          const [{ dlq: queue }, target] = [await deadLetters(messages(3)), await broker.newQueue('target')];
          void management.at('"operation":"remove', 'before');
          const job = assertCutOff(await product.write('move', { queue, all: true, target }));
          await broker.consume(target);
          assertReport(await product.write('resumeJob', { job }), { done: 2, unknown: 1 });
          await product.run('reconcileJob', { job });
          assertReport(await product.write('move', { queue, all: true, target }), { skipped: 1 });
          assert.deepEqual([await bodies(broker, target), await bodies(broker, queue)], [payloads(2, 1), payloads(1)]);
          assertReport(await product.insist('resumeJob', { job }), { status: 'completed', done: 3 });
          assert.deepEqual(product.confirmations.at(-1).buttons, ['Move', 'Move All and Risk Duplicates']);
          await holds(target, payloads(3));
        }));
    });

    it('reports the queue that a killed window had paused, resumes it at the end, and stores no content', () =>
      withWindows(broker, async ({ product, management, killed }) => {
        const queue = await filledQueue(broker, messages(100));
        const consumer = await broker.hold(queue, 0, { selector: 'n < 0' });
        try {
          const job = await killed(management.at(calls.remove, 'hang', 1), 'purge', { queue });
          const report = await product.run('readJob', { job });
          assert.deepEqual([report.status, report.paused, await isPaused(queue)], ['interrupted', [queue], true]);
          assert.match(report.notes.join(), new RegExp(`paused ${queue} and has not resumed it`));
          await resumes(product, job, 100);
          assert.match(product.modal(), /left \S+ paused/);
          assert.deepEqual([await broker.count(queue), await isPaused(queue)], [0, false]);
          assertReport(await product.insist('restore', { job }), { done: 100, paused: undefined });
          await holds(queue, payloads(100));
        } finally {
          await consumer.close();
        }
        const stored = readdirSync(product.storage, { recursive: true }).filter((name) => /\.jsonl?$/.test(name));
        for (const name of stored) assert.doesNotMatch(readFileSync(join(product.storage, name), 'utf8'), /payload/);
      }));

    it('says that it would pause a paused queue again, and does if that is resumed during the confirmation', () =>
      withWindows(broker, async ({ product, management }) => {
        const [{ dlq: queue }, target] = [await deadLetters(messages(3)), await broker.newQueue('target')];
        const consumer = await broker.hold(queue, 0, { selector: 'n < 0' });
        const write = async (name, args) => {
          const pauses = management.times('"operation":"pause');
          await broker.queue(queue).exec('pause()');
          product.whileConfirming(() => broker.queue(queue).exec('resume()'));
          const report = await product.write(name, args);
          assert.match(product.modal(), /is paused now. If it is resumed meanwhile, it is paused again/);
          const after = [report.status, management.times('"operation":"pause') - pauses, await isPaused(queue)];
          assert.deepEqual(after, ['completed', 1, false]);
          return report.id;
        };
        try {
          await write('move', { queue, selector: 'n = 0', target });
          await write('restore', { job: await write('purge', { queue }) });
        } finally {
          await consumer.close();
        }
      }));

    it('chooses the first messages again where it is too slow to pause their queue', () =>
      withWindows(broker, async ({ product }) => {
        const [queue, target] = [await filledQueue(broker, messages(3)), await broker.newQueue('target')];
        const consumer = await broker.hold(queue, 0, { selector: 'n < 0' });
        product.whileConfirming(() => broker.consume(queue));
        const args = { queue, target, all: true, limit: 1, ratePerSecond: 0.01 };
        assertReport(await product.write('move', args).finally(consumer.close), { status: 'completed', done: 1 });
        assert.match(product.modal(), /chooses again/);
        assert.doesNotMatch(product.modal(), /paused while the job runs/);
        await holds(target, [payload(1)]);
      }));

    it('finishes the restore of a killed window', () =>
      withWindows(broker, async ({ product, messaging, killed }) => {
        const { queue, job } = await purged(product, messages(300));
        const first = await killed(messaging.at(payload(25), 'hang'), 'restore', { job });
        assertCutOff(await product.run('readJob', { job: first }));
        assert.equal((await product.write('restore', { job })).status, 'completed');
        assert.deepEqual(await bodies(broker, queue), payloads(300));
      }));
  });
}
