/** Seeded random writes from two windows, with cuts, a live producer and a live consumer. No message is lost or doubled. */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { mayBeCopied } from '../../../src/model/job.ts';
import { eventually } from '../../support/brokers.js';
import { confirmTogether, kinds, withWindows } from '../../support/cutWindows.js';
import { assertAddsUp, bodies, numbered } from '../../support/writes.js';

const seed = Number(process.env.QUEUESCOPE_SEED ?? 20261);
const rounds = Number(process.env.QUEUESCOPE_ROUNDS ?? 1);
const actions = ['delete', 'purge', 'move', 'park', 'retry', 'restore'];
const step = fc.record({
  source: fc.nat(11),
  target: fc.nat(11),
  size: fc.integer({ min: 5, max: 50 }),
  fault: fc.constantFrom('before', 'part', 'after', 'mid'),
  onMessaging: fc.boolean(),
  resumesLater: fc.boolean(),
  window: fc.nat(1),
});
const steps = [
  ...actions.flatMap((action) => [true, false].map((isCut) => ({ action, isCut }))),
  // Dead letters are copied first, and the consumer then hides whether they arrived.
  { action: 'move', isCut: true, isToConsumer: true },
];
/** Each round has every action once with a cut, and once from both windows together, in an order that the seed gives. */
const round = fc.shuffledSubarray(steps, { minLength: steps.length });
/** What the product may refuse, because the consumer or the other window was quicker. */
const tooLate = /There is no waiting message|nothing to restore|is still running/;
const writeCall = /"operation":"(remove|move|copy)(Matching)?Message/;

class World {
  sent = [];
  /** The jobs that kept a safety copy, and those that were cut and are still to be resumed. */
  copies = new Set();
  unfinished = [];
  cuts = 0;

  constructor(broker, lines, queues, consumer) {
    Object.assign(this, { broker, lines, queues, consumer, windows: [lines.product, lines.open()] });
  }

  fresh(count) {
    const messages = numbered(count, (n) => ({ body: `payload ${n}` }), this.sent.length);
    this.sent.push(...messages.map(({ body }) => body));
    return messages;
  }

  async write(window, name, args) {
    const report = await window.write(name, args).catch((error) => assert.match(error.message, tooLate));
    if (!report) return undefined;
    assertAddsUp(report);
    if (report.safetyCopy) this.copies.add(report.id);
    return report;
  }

  async resume(window, job) {
    if (await window.engine.writes.resuming.canResume(job)) await this.write(window, 'resumeJob', { job });
  }

  /** Gives a write that has something to work on. */
  async prepare({ action, isToConsumer, source, target, size }) {
    const { busy, idle, failing, dlq, parked } = this.queues;
    const pick = (queues, roll) => queues[roll % queues.length];
    const choices = { park: [dlq], retry: [dlq], move: [busy, idle, dlq], restore: [busy, idle] };
    const queue = isToConsumer ? dlq : pick(choices[action] ?? [busy, idle, dlq], source);
    if (queue !== dlq) await this.broker.send(queue, this.fresh(size));
    else {
      await this.broker.send(failing, this.fresh(size));
      const expected = size + (await this.broker.count(dlq));
      await this.broker.reject(failing, size);
      await this.broker.waitForCount(dlq, expected);
    }
    if (action === 'purge') return { queue };
    if (action === 'restore') {
      const removal = await this.write(this.windows[1], 'delete', { queue, all: true, limit: size });
      return removal?.safetyCopy ? { job: removal.id } : undefined;
    }
    const targets = isToConsumer ? [busy] : [idle, parked, busy].filter((name) => name !== queue);
    const to = { move: pick(targets, target), park: parked }[action];
    return { queue, all: true, limit: size, ...(to && { target: to }) };
  }

  async apply(each) {
    const { action, isCut, fault, onMessaging, resumesLater, window } = each;
    const { windows, lines } = this;
    const args = await this.prepare(each);
    if (!args) return;
    if (!isCut) {
      const arrived = confirmTogether(windows);
      await Promise.all(windows.map((one, at) => this.write(one, action, args).finally(arrived[at])));
      return;
    }
    if (!each.isToConsumer && (onMessaging || action === 'restore')) void lines.messaging.at('payload', fault);
    void lines.management.at(writeCall, fault);
    const report = await this.write(lines.product, action, args);
    for (const line of [lines.management, lines.messaging]) line.up();
    if (!report || report.status === 'completed') return;
    this.cuts++;
    if (each.isToConsumer) await this.catchUp();
    if (resumesLater && ['delete', 'purge'].includes(action)) return void this.unfinished.push(report.id);
    // The other window tries the same before anybody has looked at what the cut left.
    if (resumesLater && action !== 'restore') await this.write(windows[1], action, args);
    await this.resume(windows[window], report.id);
  }

  /** Has the consumer take some of the newest messages, and leave a few. */
  async catchUp() {
    const { consumer, broker, queues } = this;
    const goal = consumer.messages.length + (await broker.count(queues.busy)) - 3;
    consumer.receiver.add_credit(Math.max(0, goal - consumer.messages.length));
    await eventually(() => assert.ok(consumer.messages.length >= goal, 'the consumer stands still'));
  }

  /** The bodies of the originals that a move left on their queue, and reports as perhaps copied. */
  async maybeCopied() {
    const { rows } = await this.windows[1].run('listJobs');
    return rows.flatMap(({ items }) =>
      items
        .filter(({ reason }) => reason === mayBeCopied.reason)
        .map(({ messageId }) => messageId.replace('m', 'payload ')),
    );
  }

  /** What each job says of one message, oldest first. */
  async story(body) {
    const { rows } = await this.windows[1].run('listJobs');
    const lines = rows.reverse().flatMap(({ title, items }) => {
      const item = items.find(({ messageId }) => messageId === body.replace('payload ', 'm'));
      return item ? `${title}: ${item.outcome} ${item.reason ?? ''}` : [];
    });
    return lines.join('\n');
  }

  async undoEverything() {
    for (const job of this.unfinished) await this.resume(this.windows[1], job);
    for (const job of this.copies) await this.write(this.windows[0], 'restore', { job });
  }

  /** The bodies of what a restore leaves in its copy unless the user risks duplicates. */
  async heldBack() {
    const target = await this.broker.newQueue('doubtful');
    for (const job of this.copies)
      await this.windows[0].insist('restore', { job, target }).catch((error) => assert.match(error.message, tooLate));
    return bodies(this.broker, target);
  }
}

for (const [kind, { start, failing }] of Object.entries(kinds)) {
  describe(`random writes on queues that are in use, on ${kind}`, () => {
    it('leave every message in one place, once every removal is undone', async function () {
      this.timeout(rounds * this.timeout());
      const broker = await start();
      const { queue, dlq } = await failing(broker);
      const [busy, idle, parked] = await Promise.all(['busy', 'idle', 'parked'].map((name) => broker.newQueue(name)));
      await withWindows(broker, async (lines) => {
        const consumer = await broker.hold(busy);
        const world = new World(broker, lines, { busy, idle, parked, failing: queue, dlq }, consumer);
        let isLive = true;
        consumer.receiver.on('message', ({ delivery }) => delivery.accept());
        const traffic = (async () => {
          for (; isLive; await sleep(200)) {
            if (consumer.receiver.credit === 0) consumer.receiver.add_credit(2);
            await broker.send(busy, world.fresh(2));
          }
        })();
        try {
          const plan = fc.sample(round, { seed, numRuns: rounds, unbiased: true }).flat();
          for (const [index, rolls] of fc.sample(step, { seed, numRuns: plan.length, unbiased: true }).entries()) {
            const each = { ...plan[index], ...rolls };
            await world.apply(each).catch((cause) => {
              throw new Error(`step ${index} of seed ${seed}: ${JSON.stringify(each)}: ${cause.message}`, { cause });
            });
          }
          await world.undoEverything();
          assert.equal(await broker.queue(busy).read('Paused'), false);
        } finally {
          isLive = false;
          await traffic;
          consumer.receiver.add_credit(100_000);
          await broker.waitForCount(busy, 0).finally(consumer.close);
        }
        const found = consumer.messages.map(({ body }) => body);
        for (const name of [idle, parked, queue, dlq]) found.push(...(await bodies(broker, name)));
        const times = new Map(world.sent.map((body) => [body, 0]));
        for (const body of found) times.set(body, times.get(body) + 1);
        // What nothing can settle waits for the user's choice: in its safety copy, or on its source beside a copy.
        for (const body of new Set(await world.heldBack())) if (times.get(body) === 0) times.set(body, 1);
        const taken = consumer.messages.map(({ body }) => body);
        assert.equal(new Set(taken).size, taken.length, `with seed ${seed}, the consumer got a message twice`);
        for (const body of await world.maybeCopied()) if (times.get(body) === 2) times.set(body, 1);
        for (const [body, count] of times)
          if (count !== 1)
            assert.fail(`with seed ${seed}, ${body} is there ${count} times:\n${await world.story(body)}`);
        assert.ok(world.cuts >= 4 * rounds, `only ${world.cuts} jobs were cut`);
      });
    });
  });
}
