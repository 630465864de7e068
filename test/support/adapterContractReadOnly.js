/** The shapes of the read commands, on a broker whose contents are unknown and may be moving. */
import assert from 'node:assert/strict';

const text = (value) => typeof value === 'string' && value !== '';
const flag = (value) => typeof value === 'boolean';
const figure = (value) => Number.isSafeInteger(value) && value >= 0;
const orNull = (check) => (value) => value === null || check(value);
const routingType = (value) => ['anycast', 'multicast'].includes(value);

const shapes = {
  listQueues: {
    name: text,
    address: orNull(text),
    routingType: orNull(routingType),
    messageCount: orNull(Number.isSafeInteger),
    deliveringCount: orNull(Number.isSafeInteger),
    scheduledCount: orNull(figure),
    consumerCount: orNull(figure),
    paused: orNull(flag),
  },
  listAddresses: {
    name: text,
    routingTypes: (types) => types.every(routingType),
    unroutedCount: orNull(figure),
    paging: orNull(flag),
  },
  listDiverts: {
    name: text,
    address: text,
    forwardingAddress: text,
    effect: (effect) => ['moves', 'copies'].includes(effect),
    filter: orNull(text),
  },
  listConsumers: { id: text, queue: text, selector: orNull(text), status: orNull(text), inFlight: orNull(figure) },
  browse: { ref: text, messageId: orNull(text) },
  listScheduled: { ref: text, due: orNull((due) => new Date(due).toISOString() === due) },
  listInFlight: { ref: text, consumer: orNull(text) },
  listGroups: { group: text, consumer: orNull(text) },
};

/** The broker sends these lists whole, so a stranger's deep queue is left alone. */
const shallow = 1000;
const sampled = 5;

function assertShape(command, result) {
  assert.deepEqual(JSON.parse(JSON.stringify(result)), result, `${command} gives plain JSON data`);
  assert.ok(flag(result.complete), `${command} says whether it is complete`);
  for (const row of result.rows) {
    for (const [key, check] of Object.entries(shapes[command])) {
      assert.ok(check(row[key]), `${command} gave ${key} = ${JSON.stringify(row[key])}`);
    }
  }
}

/** `chosen()` names the queues to look into. Without it they are the deepest few that are still shallow. */
export function readOnlyTests(on, chosen) {
  async function sample() {
    if (chosen) return chosen().map((queue) => ({ queue }));
    const queues = (await on.rows('listQueues')).filter(({ messageCount }) => messageCount <= shallow);
    return queues
      .sort((a, b) => b.messageCount - a.messageCount)
      .filter(({ name, scope }) => scope || queues.filter((other) => other.name === name).length === 1)
      .slice(0, sampled)
      .map(({ name, scope }) => ({ queue: name, ...(scope && { scope }) }));
  }

  /** Nobody has declared what an unknown server offers, so there a plain refusal is an answer too. */
  async function answer(command, args) {
    try {
      return await on.run(command, args);
    } catch (error) {
      if (error.kind !== 'unsupported' || command === 'listQueues') throw error;
      assert.match(error.message, /\w{2,} \w{2,}.*\.$/);
      return undefined;
    }
  }

  for (const command of ['listQueues', 'listAddresses', 'listDiverts', 'listConsumers']) {
    if (on.lacks.includes(command)) continue;
    it(`gives every row of ${command} the promised shape`, async () => {
      const result = await answer(command);
      if (result) assertShape(command, result);
    });
  }

  it('gives what is in a queue the promised shape', async () => {
    for (const args of await sample()) {
      for (const command of ['listConsumers', 'browse', 'listScheduled', 'listInFlight', 'listGroups']) {
        const result = await answer(command, args);
        if (result) assertShape(command, result);
      }
      const page = await answer('browse', { ...args, limit: 2 });
      assert.ok(!page || (page.rows.length <= 2 && orNull(figure)(page.total)));
      const count = await answer('count', args);
      assert.ok(!count || (figure(count.count) && flag(count.complete) && Array.isArray(count.groups)));
    }
  });

  it('never takes a missing queue for an empty one, and does not create it', async () => {
    const queue = `queuescope.missing.${Date.now()}`;
    for (const command of ['listConsumers', 'browse', 'count', 'listScheduled', 'listInFlight', 'listGroups']) {
      await assert.rejects(on.product.run(command, { queue }), (error) => {
        assert.ok(['not-found', 'unsupported'].includes(error.kind), `${command}: ${error.kind}: ${error.message}`);
        return error.kind === 'unsupported' || error.message.includes(queue);
      });
    }
    assert.ok(!(await on.rows('listQueues')).some(({ name }) => name === queue));
  });

  it('stops when it is cancelled, and answers the next caller', async () => {
    const stop = new AbortController();
    const listing = on.product.run('listQueues', {}, { signal: stop.signal });
    stop.abort();
    await assert.rejects(listing, { kind: 'cancelled' });
    assertShape('listQueues', await on.run('listQueues'));
  });

  for (const command of on.lacks.filter((name) => name in shapes || name === 'count')) {
    it(`refuses ${command}, which this broker lacks, rather than give an empty answer`, async () => {
      const ofBroker = ['listAddresses', 'listDiverts'].includes(command);
      for (const args of ofBroker ? [{}] : await sample()) {
        await assert.rejects(on.run(command, args), { kind: 'unsupported' });
      }
    });
  }
}
