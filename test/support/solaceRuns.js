/**
 * Seeded runs of every way to a body on Solace, against the stand-in's four kinds of broker, while lines are cut and
 * other clients consume, hold and publish. Most messages of a run are alike in size and priority, so only evidence ties them.
 */
import assert from 'node:assert/strict';
import rhea from 'rhea';
import { isKind, settle } from '../../src/base/errors.ts';
import { identityOf } from '../../src/brokers/solace/bodies/delivered.ts';
import { solaceDriver } from '../../src/brokers/solace/driver.ts';
import { clientLogin } from './solaceAmqp.js';
import { content } from './solaceSpool.js';
import { startSolace } from './solaceStandIn.js';

function generator(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  return (bound) => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), state | 1);
    return ((mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61))) >>> 8) % bound;
  };
}

async function connect(server, verdicts) {
  const endpoint = {
    ...{ kind: 'solace', managementUrl: server.url, amqpUrl: server.amqp.url, vpn: 'shop', tls: {}, timeoutMs: 30_000 },
    login: { user: 'admin', password: 'secret' },
    amqpLogin: { user: clientLogin.amqpUser, password: clientLogin.amqpPassword },
  };
  const log = {
    verdictOn: (port) => verdicts.get(port),
    recordVerdict: (port, verdict) => verdicts.set(port, verdict),
  };
  return solaceDriver(10_000).connect(endpoint, log, AbortSignal.timeout(60_000));
}

/** Adds to `tally`, and rejects where a message was consumed, a queue was left behind or a body came under another's row. */
export async function seededRun(seed, tally) {
  const below = generator(seed);
  const copyMode = ['honours', 'honours', 'honours', 'refuses', 'ignores', 'echoes'][below(6)];
  const server = await startSolace({ amqp: { copyMode, namesFlows: below(2) === 0 }, oddPages: below(4) === 0 });
  const { spool, amqp } = server;
  const adapter = await connect(server, new Map());
  const { inventory, browsing } = adapter.reads;
  const { fetching } = adapter.writes;
  const signal = AbortSignal.timeout(60_000);
  const count = (key) => (tally[key] = (tally[key] ?? 0) + 1);

  const endpoint = spool.add('orders', { accessType: below(3) === 0 ? 'exclusive' : 'non-exclusive' });
  const [published, consumed, held] = [new Map(), new Set(), new Map()];
  const deliveredToOthers = new Set();
  const publish = () => {
    const body = below(8) === 0 ? 'twin' : String(1000 + published.size);
    const message = spool.put(endpoint, { durable: true, body });
    published.set(String(message.msgId), message);
  };
  for (let left = 2 + below(10); left > 0; left--) publish();
  const any = () => endpoint.msgs[below(endpoint.msgs.length || 1)];
  const consume = (message) =>
    message && (spool.consume(endpoint, message), consumed.add(message), count('consumedByOthers'));
  const hold = (message) => {
    if (!message || held.has(message)) return;
    held.set(message, spool.bind(endpoint, { unackedMsgCount: 1 }));
    deliveredToOthers.add(Object.assign(message, { undelivered: false }));
  };
  const release = () => (held.forEach((flow) => flow.close()), held.clear());
  if (below(4) === 0) hold(any());
  if (below(2) === 0) release();
  amqp.hides = (message) => held.has(message);
  const others = [
    publish,
    () => consume(endpoint.msgs[0]),
    () => consume(any()),
    () => (consume(any()), publish()),
    () => hold(any()),
    release,
    release,
    () => spool.bind(endpoint),
  ];
  const [busyness, fragility] = [[Infinity, 12, 4][below(3)], [Infinity, 25][below(2)]];
  const meddle = (cut) => {
    if (busyness !== Infinity && below(busyness) === 0) others[below(others.length)]();
    if (fragility !== Infinity && below(fragility) === 0) (cut(), count('cuts'));
  };
  amqp.onEvent = (_, cut) => meddle(cut);
  // Its `drop` is read after `run`, so each request decides for itself.
  const calm = server.fault(/./, {
    run() {
      this.drop = false;
      meddle(() => (below(2) === 0 ? amqp.cut() : Object.assign(this, { drop: true, after: below(2) === 0 })));
    },
  });

  const check = (brokerId, raw) => {
    const bodies = [raw, published.get(brokerId)[content]].map((each) => rhea.message.decode(Buffer.from(each)).body);
    assert.equal(bodies[0], bodies[1], `seed ${seed}: a body under the wrong row`);
    count('bodiesChecked');
  };
  const rowsOf = async (queue) => (await browsing.page(queue, { offset: 0, limit: 100 }, signal)).rows;
  const scratches = [];
  const scratch = () => scratches[scratches.push(fetching.scratchName()) - 1];
  const ways = [
    async (queue) => {
      const rows = (await rowsOf(queue)).filter(() => below(2) === 0);
      for await (const { row, raw, join } of browsing.openMany(queue, rows, signal))
        if (raw) check(row.brokerId, raw);
        else if (join === 'listing') count('bodiesWithheld');
    },
    async (queue) => {
      const untied = [];
      for await (const { messages = [] } of browsing.stream(queue, {}, signal)) {
        for (const raw of messages) {
          const identity = identityOf(raw, browsing.decode(raw));
          if (identity) check(identity.brokerId, raw);
          else untied.push(raw);
        }
      }
      const prints = untied.map((raw) => browsing.fingerprintOf(browsing.decode(raw)));
      const found = untied.length > 0 ? await browsing.resolve(queue, prints, signal, 'write') : [];
      found.forEach(({ status, row }, at) =>
        status === 'one' ? check(row.brokerId, untied[at]) : count('hitsUntied'),
      );
    },
    async (queue) => {
      const rows = await rowsOf(queue);
      const fetcher = await fetching.open(scratch(), queue, rows, signal);
      try {
        for (const row of rows.slice(below(rows.length || 1)))
          if ((await fetcher.fetch(row, signal)).outcome === 'failed') break;
      } finally {
        await fetcher.close();
      }
    },
    () => fetching.prove(scratch(), signal),
  ];
  try {
    for (const way of [below(4), below(3), below(2)]) {
      const outcome = await settle(inventory.queue('orders', signal).then(ways[way]));
      if (!outcome.ok && isKind(outcome.error, 'internal')) throw outcome.error.cause;
      if (!outcome.ok) count('readsRefusedOrCut');
    }
    calm();
    for (const name of scratches) await fetching.remove(name, signal);
    const expected = [...published.values()].filter((message) => !consumed.has(message));
    const isUntouched = endpoint.msgs.every(
      (message) => (message.undelivered || deliveredToOthers.has(message)) && message.redeliveryCount === 0,
    );
    assert.deepEqual(
      { harm: amqp.harm, queues: [...spool.queues.keys()], messages: endpoint.msgs, isUntouched },
      { harm: [], queues: ['orders'], messages: expected, isUntouched: true },
      `seed ${seed}: ${amqp.harm}`,
    );
    count(copyMode);
  } finally {
    await adapter.close();
    server.stop();
  }
}

/** Several at once, since a run mostly waits. */
export async function seededRuns(count, atOnce = 8) {
  const tally = {};
  let next = 1;
  const work = async () => {
    while (next <= count) await seededRun(next++, tally);
  };
  await Promise.all(Array.from({ length: atOnce }, work));
  return tally;
}
