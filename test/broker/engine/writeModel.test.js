import assert from 'node:assert/strict';
import fc from 'fast-check';
import { versions } from '../../support/brokers.js';
import { assertAddsUp, bodies, numbered, writingOn } from '../../support/writes.js';

const seed = Number(process.env.QUEUESCOPE_SEED ?? 20261);
const place = fc.nat(3);
const step = fc.record({
  action: fc.constantFrom(
    ...['send', 'send', 'consume', 'reject', 'move', 'move', 'resubmit', 'retry', 'retry', 'retry'],
    ...['deadLetter', 'deadLetter', 'expire', 'delete', 'delete', 'purge', 'restore', 'restore'],
  ),
  source: place,
  target: place,
  choice: fc.constantFrom('all', 'all', 'selector', 'refs'),
  divisor: fc.integer({ min: 2, max: 3 }),
  size: fc.integer({ min: 1, max: 40 }),
  isLimited: fc.boolean(),
  dryRun: fc.nat(9).map((roll) => roll === 9),
});

/** Where each message must be: a list of `{n, origin}` for each queue. The last queue takes dead and expired letters. */
class Model {
  copies = [];
  sent = 0;

  constructor(queues) {
    this.queues = queues;
    this.dlq = queues.at(-1);
    this.held = new Map(queues.map((queue) => [queue, []]));
  }

  remove(queue, messages) {
    this.held.set(
      queue,
      this.held.get(queue).filter((message) => !messages.includes(message)),
    );
  }

  move(queue, messages, targetOf) {
    this.remove(queue, messages);
    for (const message of messages) this.held.get(targetOf(message)).push({ n: message.n, origin: queue });
  }
}

async function applyStep({ broker, product, model }, { action, choice, divisor, size, isLimited, dryRun, ...places }) {
  const filled = model.queues.filter((name) => model.held.get(name).length > 0);
  const queue =
    action === 'send' || filled.length === 0 ? model.queues[places.source % 3] : filled[places.source % filled.length];
  const others = model.queues.filter((name) => name !== queue);
  const target = others[places.target % others.length];
  const waiting = model.held.get(queue);
  if (action === 'send' || waiting.length === 0) {
    // Some have no id and some share one, so that both the batches and the calls by id are used.
    const more = (n) => ({
      message_id: [`m${n}`, `m${n}`, undefined, `twin${n % 15}`][places.target],
      application_properties: { by2: n % 2, by3: n % 3 },
    });
    await broker.send(queue, numbered(size, more, model.sent));
    for (const end = model.sent + size; model.sent < end;) waiting.push({ n: model.sent++, origin: null });
    return 0;
  }
  if (action === 'consume' || (action === 'reject' && queue === model.dlq)) {
    await broker.consume(queue);
    return (model.remove(queue, waiting.slice(0, 1)), 0);
  }
  if (action === 'reject') {
    await broker.reject(queue);
    model.move(queue, waiting.slice(0, 1), () => model.dlq);
    return (await broker.waitForCount(model.dlq, model.held.get(model.dlq).length), 0);
  }
  if (action === 'restore') {
    const copy = model.copies.shift();
    if (!copy) return 0;
    assert.equal((await product.write('restore', { job: copy.job })).done, copy.messages.length);
    return model.held.get(copy.queue).push(...copy.messages) && 1;
  }

  const limit = isLimited && action !== 'purge' ? size : undefined;
  const isChosen = { all: () => true, selector: ({ n }) => n % divisor === 0, refs: (_, at) => at % divisor === 0 }[
    choice
  ];
  const chosen = action === 'purge' ? waiting : waiting.filter(isChosen).slice(0, limit);
  const selection = { all: { all: true }, selector: { selector: `by${divisor} = 0` } }[choice] ?? {
    refs: (await product.refsOf(queue)).filter(isChosen),
  };
  const args = {
    queue,
    dryRun,
    ...(action !== 'purge' && { ...selection, limit }),
    ...(['move', 'resubmit'].includes(action) && { target }),
  };
  const fails = ['deadLetter', 'expire'].includes(action);
  if ((fails && queue === model.dlq) || (chosen.length === 0 && !dryRun)) {
    return (await product.refuses(action, args, /is itself on its|matches no/), 0);
  }
  const report = await product.write(action, args);
  const taken = chosen.filter(({ origin }) => action !== 'retry' || ![null, model.dlq, queue].includes(origin));
  assertAddsUp(report);
  assert.deepEqual([report.planned, report.done], [chosen.length, taken.length]);
  if (dryRun) return 0;
  if (action === 'resubmit') model.held.get(target).push(...taken.map((message) => ({ ...message })));
  else if (report.safetyCopy) {
    model.remove(queue, taken);
    model.copies.push({ job: report.id, queue, messages: taken });
  } else model.move(queue, taken, ({ origin }) => (fails ? model.dlq : action === 'retry' ? origin : target));
  return Math.min(1, taken.length);
}

for (const [offset, version] of versions.entries()) {
  describe(`random writes, on ${version}`, () => {
    let broker, product;
    writingOn(version, (...given) => ([broker, product] = given));

    it('leave every message where a model says, in order', async () => {
      const model = new Model(await Promise.all(['a', 'b', 'c', 'dead'].map((name) => broker.newQueue(name))));
      for (const queue of model.queues)
        await broker.addressSettings(queue, { deadLetterAddress: model.dlq, expiryAddress: model.dlq });
      let effective = 0;
      for (const [index, each] of fc.sample(step, { seed: seed + offset, numRuns: 50, unbiased: true }).entries()) {
        const where = `step ${index} of seed ${seed + offset}: ${JSON.stringify(each)}`;
        effective += await applyStep({ broker, product, model }, each).catch((cause) => {
          throw new Error(`${where}: ${cause.message}`, { cause });
        });
        const expected = model.queues.map((queue) => model.held.get(queue).map(({ n }) => `m${n}`));
        assert.deepEqual(await Promise.all(model.queues.map((queue) => bodies(broker, queue))), expected, where);
      }
      for (const queue of model.queues) await broker.waitForCount(queue, model.held.get(queue).length);
      assert.ok(effective >= 15, `only ${effective} writes did anything`);
    });
  });
}
