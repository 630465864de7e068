/** The limits that concern how much is read, kept or waited for. Figures are written out, so that a change to one shows. */
import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { requireEffect } from '../../../src/brokers/afterWrite.ts';
import { listAll } from '../../../src/brokers/artemis/messages/listing.ts';
import { readConnectionFile } from '../../../src/model/connection/connectionFile.ts';
import { readYaml } from '../../../src/features/code/discovery/yamlSettings.ts';
import { emptyMessage } from '../../../src/model/message/message.ts';
import { toRoutedMessage } from '../../../src/model/routing/routedMessage.ts';
import { nodesOf, previewRoute } from '../../../src/model/routing/routeMap.ts';
import { Gathering } from '../../../src/features/diagnosis/gathering.ts';
import { JobStore } from '../../../src/engine/jobs/jobStore.ts';
import { watchReturns } from '../../../src/features/repair/returns.ts';
import { SentMessages } from '../../../src/features/repair/sent.ts';
import { bareRow, entryOf, itemsOf } from '../../../src/features/repair/entry.ts';
import { Schedule } from '../../../src/engine/writes/schedule.ts';
import { Poller } from '../../../src/base/poller.ts';
import { whyPartial, isWhole } from '../../../src/model/coverage.ts';
import { Refs } from '../../../src/engine/reads/refs.ts';
import { TraceLog } from '../../../src/features/tail/traces.ts';
import { DestinationStates } from '../../../src/features/code/usages/destinationState.ts';
import { WatchReading } from '../../../src/features/watches/watchReading.ts';
import { AmqpSender } from '../../../src/transport/amqp/sender.ts';
import { scheduledTab } from '../../../src/features/browse/ui/pages/heldMessages.ts';
import { memoryHost } from '../../support/connections.js';
import { collectGarbage } from '../../support/garbage.js';
import { eventually } from '../../support/eventually.js';
import { memoryFiles } from '../../support/memoryFiles.js';
import { root } from '../../support/paths.js';
import { productFor } from '../../support/product.js';

const { signal } = new AbortController();
const times = (length, each) => Array.from({ length }, (_, n) => each(n));
const queue = (name, fields) => ({ name, address: name, routingType: 'anycast', filter: null, ...fields });
const ok = (value) => ({ ok: true, value });
const turn = () => new Promise(setImmediate);
const connections = [{ name: 'unused', managementUrl: 'http://127.0.0.1:1/jolokia' }];

describe('the limits of arguments and settings', () => {
  let product;
  before(() => (product = productFor({ connections })));
  after(() => product.dispose());

  for (const [command, argument, past, others] of [
    ['browse', 'limit', 10_001, { queue: 'q' }],
    ['search', 'maxScanned', 10_000_001, { queues: 'q' }],
    ['search', 'maxResults', 50_001, { queues: 'q' }],
  ]) {
    it(`refuse ${argument} ${past} for ${command}, and name the most`, async () => {
      const message = new RegExp(`"${argument}".*${past - 1}`);
      await assert.rejects(product.run(command, { ...others, [argument]: past }), { kind: 'invalid-input', message });
    });
  }

  it('take a refresh of once a day, and mark a longer one as a mistake', () => {
    const read = (refreshSeconds) =>
      readConnectionFile(Buffer.from(JSON.stringify({ connections: [{ ...connections[0], refreshSeconds }] })));
    assert.deepEqual(read(86_400).problems, []);
    assert.match(read(86_401).problems[0].message, /refreshSeconds/);
  });
});

describe('the limits of message references', () => {
  const refTarget = (n) => ({ connection: 'c', broker: 'b', queue: 'q', row: { brokerId: String(n) } });

  it('last an hour', () => {
    let now = 0;
    const refs = new Refs(() => now);
    const [ref] = refs.issueAll([refTarget(0)]);
    now = 3_599_999;
    assert.equal(refs.resolve(ref, 'c', 'q').row.brokerId, '0');
    now++;
    assert.throws(() => refs.resolve(ref, 'c', 'q'), /has expired/);
  });

  it('let go of their messages after that hour, with no further listing', async () => {
    mock.timers.enable({ apis: ['setTimeout'] });
    let now = 0;
    const refs = new Refs(() => now);
    const [ref] = refs.issueAll([refTarget(0)]);
    const held = new WeakRef(refs.resolve(ref, 'c', 'q'));
    mock.timers.tick((now = 3_600_000));
    mock.timers.reset();
    await turn();
    collectGarbage();
    assert.equal(held.deref(), undefined);
    assert.throws(() => refs.resolve(ref, 'c', 'q'), /has expired/);
  });

  it('keep the newest 200,000', () => {
    const refs = new Refs();
    const [first, second] = refs.issueAll(times(200_000, refTarget));
    assert.equal(refs.resolve(first, 'c', 'q').row.brokerId, '0');
    refs.issueAll([refTarget('one more')]);
    assert.throws(() => refs.resolve(first, 'c', 'q'), /has expired/);
    assert.equal(refs.resolve(second, 'c', 'q').row.brokerId, '1');
  });
});

describe('the limits of a job', () => {
  it('stop a retry at 10 comebacks, where those are at least half', async () => {
    const rowOf = (id) => ({ ...bareRow(id, { type: 'string', value: id }), origin: { queue: 'orders' } });
    const after = async (killed, acknowledged, prefix = 'own') => {
      const queues = { orders: queue('orders', { killed: 0, acknowledged: 0 }), DLQ: queue('DLQ', { added: 0 }) };
      const reads = {
        inventory: { queue: async (name) => queues[name] },
        browsing: { page: async () => ({ rows: times(killed, (n) => rowOf(prefix + n)) }) },
      };
      const sent = new SentMessages();
      const watch = watchReturns({ reads }, queues.DLQ, [queues.orders], sent, { isPaced: true, signal });
      await watch();
      queues.orders = { ...queues.orders, killed, acknowledged };
      queues.DLQ = { ...queues.DLQ, added: killed, waitingCount: killed };
      for (const row of times(30, (n) => rowOf(`own${n}`))) sent.add({ row, operation: { target: queues.orders } });
      await watch();
    };
    await after(9, 0);
    await after(10, 11);
    await after(20, 0, 'other');
    await assert.rejects(after(10, 10), { kind: 'unsafe', message: /keep coming back .*10 from orders/ });
  });

  it('cut a message id in a report past 300 characters', async () => {
    const product = productFor({ connections });
    const profile = product.engine.reads.profile(product.scope);
    product.dispose();
    const entries = [300, 301].map((length) =>
      entryOf(queue('q'), bareRow('1', { type: 'string', value: 'i'.repeat(length) }), 'waiting'),
    );
    const [whole, cut] = await itemsOf({ session: { profile }, signal }, entries);
    assert.equal(whole.messageId, 'i'.repeat(300));
    assert.match(cut.messageId, /^i{299,300}…$/);
  });
});

describe('the limits of time', () => {
  afterEach(() => (mock.timers.reset(), mock.restoreAll()));

  it('start a scheduled job 30 seconds late, and call a later one missed', async () => {
    mock.timers.enable({ apis: ['setTimeout'] });
    const fateAfter = async (lateMs) => {
      const job = { id: 'j', status: 'scheduled', at: new Date(1000).toISOString() };
      const held = { job, update: () => undefined, save: async () => undefined, release: async () => undefined };
      const store = { files: { read: async () => job, scheduledIds: async () => [] }, claim: async () => held };
      const fates = [];
      const registry = { find: () => ({ profile: {} }), onDidChange: () => undefined };
      const engine = { registry, renames: { current: (id) => id } };
      const schedule = new Schedule(store, engine, async () => fates.push('ran'), { warn: assert.fail });
      schedule.onDidMiss(() => fates.push('missed'));
      const now = mock.method(Date, 'now', () => 0);
      schedule.start();
      schedule.arm(job);
      now.mock.mockImplementation(() => 1000 + lateMs);
      mock.timers.tick(1000);
      await turn();
      now.mock.restore();
      schedule.dispose();
      return fates;
    };
    assert.deepEqual([await fateAfter(30_000), await fateAfter(30_001)], [['ran'], ['missed']]);
  });

  it('keep a report for 30 days longer than a safety copy', async () => {
    const samples = join(root, 'test/samples/storage/jobs');
    const [id] = readdirSync(samples).sort();
    const keptAfter = async (ms) => {
      mock.timers.enable({ apis: ['setTimeout'] });
      const product = productFor({ connections: [] });
      try {
        cpSync(join(samples, id), join(product.storage, 'jobs', id), { recursive: true });
        const { endedAt } = await product.run('readJob', { job: id });
        const prune = mock.method(JobStore.prototype, 'prune');
        mock.method(Date, 'now', () => Date.parse(endedAt) + ms);
        mock.timers.tick(60_000);
        mock.timers.reset();
        await eventually(() => assert.equal(prune.mock.callCount(), 1));
        await prune.mock.calls[0].result;
        return readdirSync(join(product.storage, 'jobs')).includes(id);
      } finally {
        mock.restoreAll();
        product.dispose();
      }
    };
    const edge = (7 + 30) * 86_400_000;
    assert.deepEqual([await keptAfter(edge), await keptAfter(edge + 1)], [true, false]);
  });

  it('wait 10 seconds for a broker that holds producers back, and report the message as unsent', async () => {
    mock.timers.enable({ apis: ['setTimeout', 'Date'] });
    const session = Object.assign(new EventEmitter(), {
      begin: () => undefined,
      outgoing: {},
      open_sender: () => link,
    });
    const link = Object.assign(new EventEmitter(), { credit: 0, session, target: { address: 'q' } });
    const connection = {
      timeoutMs: 20_000,
      rhea: { create_session: () => session },
      until: async () => undefined,
      onDidFail: () => ({ dispose: () => undefined }),
      destroy: (error) => (connection.failure = error),
    };
    const sending = (await AmqpSender.open(connection, link.target, signal)).send([Uint8Array.of(0)], signal);
    mock.timers.tick(9999);
    await turn();
    assert.equal(connection.failure, undefined);
    mock.timers.tick(1);
    const { outcomes, failure } = await sending;
    assert.equal(outcomes[0].status, 'unsent');
    assert.match(failure.message, /within 10 s: it is holding its producers back/);
  });

  it('wait 2 seconds for the effect of a Solace or FTL write, and then call it unknown', async () => {
    let now;
    mock.method(performance, 'now', () => now);
    const unseenUntil = (ms) => {
      now = 0;
      const looks = [() => ((now = ms), false), () => true];
      return requireEffect(async () => looks.shift()(), 'the queue is still there');
    };
    await unseenUntil(2000);
    await assert.rejects(unseenUntil(2001), {
      kind: 'unexpected-reply',
      message: /still there\. It may still be at work/,
    });
  });

  it('slow a failing refresh to once in 5 minutes, and no further', async () => {
    mock.timers.enable({ apis: ['setTimeout'] });
    const work = mock.fn(() => Promise.reject(new Error('No answer.')));
    const poller = new Poller(work, () => 150_001);
    poller.start({ now: true });
    for (const runs of [1, 2]) {
      await turn();
      mock.timers.tick(299_999);
      assert.equal(work.mock.callCount(), runs);
      mock.timers.tick(1);
      assert.equal(work.mock.callCount(), runs + 1);
    }
    poller.stop();
  });
});

describe('the limits of a diagnosis, a route and a watch', () => {
  const snapshotOf = (queues, consumers = []) => ({
    ...{ queues, gaps: [], has: { settings: true }, identity: { id: 'b' } },
    addresses: ok(queues.map(({ name }) => ({ name }))),
    diverts: ok([]),
    consumers: ok(consumers),
  });
  /** Only the address `last` has a dead-letter address of its own, which is `a`. */
  const reads = {
    stats: {
      overview: async () => ({}),
      queueDetails: async () => [],
      settings: async (_scope, names) => names.map((name) => ({ deadLetterAddress: name === 'last' ? 'a' : null })),
    },
    messages: { matching: async () => ({ count: 1, gaps: [] }) },
  };
  const gather = async (waitingCount, selectors, others = []) => {
    const consumers = times(selectors, (n) => ({ id: `c${n}`, queue: 'a', selector: `n = ${n}` }));
    const snapshot = snapshotOf([queue('a', { waitingCount }), ...others], consumers);
    const gathering = new Gathering(reads, {}, snapshot, { signal });
    const { selectorMatches, settings } = await gathering.evidence({ queue: 'a' });
    return { scans: selectorMatches.size, settings, gaps: whyPartial(gathering) };
  };
  const others = (count) => times(count, (n) => queue(n === count - 1 ? 'last' : `q${n}`, { killed: 1 }));

  it('make 25 scans, and name the one that was left out', async () => {
    assert.equal((await gather(1, 25)).gaps, '');
    const { scans, gaps } = await gather(1, 26);
    assert.equal(scans, 25);
    assert.match(gaps, /^The selector of consumer c25 could not be checked.*at most 25 scans/);
  });

  it('scan a queue of 200,000 messages, and say that a deeper one was not', async () => {
    assert.equal((await gather(200_000, 1)).scans, 1);
    const { scans, gaps } = await gather(200_001, 1);
    assert.equal(scans, 0);
    assert.match(gaps, /a holds more than 200,000 messages/);
  });

  it('ask 200 queues where their dead letters go', async () => {
    const isAsked = async (count) => (await gather(1, 0, others(count))).settings.has('last');
    assert.deepEqual([await isAsked(200), await isAsked(201)], [true, false]);
    assert.equal((await gather(1, 0, others(200))).gaps, '');
    assert.match((await gather(1, 0, others(201))).gaps, /Only 200 of the queues/);
  });

  it("know an address's own dead-letter address among any number of addresses", async () => {
    const watch = { kind: 'queue', name: 'a', condition: 'newDeadLetters' };
    const isKnown = async (count) => {
      const snapshot = snapshotOf([queue('a'), ...others(count - 1)]);
      return (await new WatchReading(reads).read(watch, {}, snapshot, { signal })).collectsDeadLetters;
    };
    assert.deepEqual([await isKnown(500), await isKnown(1501)], [true, true]);
  });

  it('follow a route through 500 addresses, and call a longer one unpredictable', () => {
    const preview = (count) => {
      const queues = times(count, (n) => queue(`q${n}`, { enabled: true, messageCount: 0 }));
      const plain = { address: 'q0', effect: 'copies', filter: null, transformer: null, routingType: 'strip' };
      const diverts = queues.slice(1).map(({ name }) => ({ ...plain, name: `to ${name}`, forwardingAddress: name }));
      const addresses = queues.map(({ name }) => ({ name, routingTypes: ['anycast'] }));
      const settings = new Map(queues.map(({ name }) => [name, {}]));
      const topology = { queues, diverts, addresses, settings, consumers: [] };
      return previewRoute(topology, toRoutedMessage(emptyMessage(), 'q0'));
    };
    assert.deepEqual([isWhole(preview(500)), isWhole(preview(501))], [true, false]);
    assert.ok(nodesOf(preview(501).root).some(({ verdict }) => /too many branches/.test(verdict?.reason)));
  });
});

describe('the limits of the workspace', () => {
  it('read YAML of 64 levels and 50,000 values, and no more', () => {
    const nested = (depth) => `${'['.repeat(depth)}x${']'.repeat(depth)}`;
    // Lists and aliases count too: the outer list, 49 of 999 items each and 48 aliases make 49,049 values.
    const wide = (count) => `[&a [${'x,'.repeat(999)}],${'*a,'.repeat(48)}${'x,'.repeat(count - 49_049)}]`;
    assert.equal(readYaml(nested(64), 'f')[0].at(-1).value, 'x');
    assert.equal(readYaml(wide(50_000), 'f')[0].at(-1).value, 'x');
    for (const text of [nested(65), wide(50_001)]) assert.throws(() => readYaml(text, 'f'), { kind: 'limit' });
  });

  it('read 30 files of constants for one source file', async () => {
    const constants = times(31, (n) => [`Names${n}.java`, `class Names${n} { static final String Q = "q${n}"; }`]);
    const listeners = times(31, (n) => `@JmsListener(destination = Names${n}.Q) void on${n}() {}`).join('\n');
    const { finder } = memoryFiles(Object.fromEntries(constants));
    const usages = await finder.inText('/w/Listeners.java', `class Listeners { ${listeners} }`, null);
    assert.deepEqual(
      usages.map(({ name }) => name),
      times(30, (n) => `q${n}`),
    );
  });

  it('offer "Did you mean" for further names within 20,000 comparisons', () => {
    const secondGuess = (count) => {
      const queues = [queue('orders'), ...times(count - 1, (n) => queue(String(n)))];
      const states = new DestinationStates({ queues, addresses: ok([]) });
      const guess = (name) => states.of({ name, written: name, role: 'listens' }).nearest;
      assert.equal(guess('order'), 'orders');
      return guess('ordres');
    };
    assert.deepEqual([secondGuess(20_000), secondGuess(20_001)], ['orders', undefined]);
  });
});

describe('the limits of what a window lists and remembers', () => {
  it('fetch 5,000 scheduled messages unasked, and warn of more', async () => {
    const page = {
      state: { fetchAnyway: new Set() },
      action: (action) => action,
      track: () => Promise.reject(new Error('fetched')),
    };
    await assert.rejects(scheduledTab(page, queue('q', { scheduledCount: 5000 })), /fetched/);
    const [{ title, actions }] = await scheduledTab(page, queue('q', { scheduledCount: 5001 }));
    assert.deepEqual([title, actions[0].label], ['There are 5,001 scheduled messages.', 'Fetch Them All']);
  });

  it('list a growing queue up to twice its depth and 10,000 more', async () => {
    const listed = async (length) => {
      const headers = { durable: true, priority: 4, timestamp: 0, expiration: 0 };
      const rows = times(length, (n) => ({ ...headers, messageID: String(n) }));
      const control = {
        ...{ signal, queue: queue('q'), node: { management: {}, identity: { version: '2.57.0' } } },
        state: async () => ({ waiting: 0 }),
        call: async (_signature, page, size) => rows.slice((page - 1) * size, page * size),
      };
      let count = 0;
      for await (const page of listAll(control, '')) count += page.length;
      return count;
    };
    assert.equal(await listed(10_000), 10_000);
    // The limit is looked at between pages, of which one has up to 2,000 rows.
    await assert.rejects(listed(12_001), { kind: 'limit', message: /arrive on q faster than they can be listed/ });
  });

  it('remember what the newest 100 tails have yet to remove', async () => {
    const { host, state } = memoryHost();
    const traces = new TraceLog({ host });
    for (let n = 0; n <= 100; n++) await traces.note('b', { queue: `q${n}`, address: null });
    assert.deepEqual(
      state.get('tailTraces').traces.map(({ queue }) => queue),
      times(100, (n) => `q${n + 1}`),
    );
  });
});
