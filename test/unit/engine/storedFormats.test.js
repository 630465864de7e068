/** test/samples holds what version 1 of each format looks like on a user's disk. A new version adds a sample and keeps these. */
import assert from 'node:assert/strict';
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { checkMessages } from '../../../src/features/send/files/messageInput.ts';
import { workspaceOf } from '../../../src/features/send/input.ts';
import { writeSchemas } from '../../support/schemaPeer.js';
import { lensChoiceSchema } from '../../../src/model/connection/lensChoice.ts';
import { parseMessageText } from '../../../src/model/message/readMessage.ts';
import { requireConsent } from '../../../src/engine/connections/consent.ts';
import { Logins } from '../../../src/engine/connections/logins.ts';
import { Idleness } from '../../../src/features/inactive/idleness.ts';
import { ItemStates } from '../../../src/engine/jobs/itemStates.ts';
import { JobFiles } from '../../../src/engine/jobs/jobFiles.ts';
import { readJournal } from '../../../src/engine/jobs/journal.ts';
import { SealedIds } from '../../../src/engine/jobs/sealedIds.ts';
import { KnownBrokers } from '../../../src/engine/writes/knownBrokers.ts';
import { keyOf } from '../../../src/engine/writes/tracing.ts';
import { Preferences } from '../../../src/engine/preferences.ts';
import { browseVerdictsIn } from '../../../src/engine/reads/browseVerdicts.ts';
import { ConversionConsent } from '../../../src/engine/reads/conversionConsent.ts';
import { DamagedQueues } from '../../../src/engine/reads/damagedQueues.ts';
import { TraceLog } from '../../../src/features/tail/traces.ts';
import { WatchStore } from '../../../src/features/watches/watchStore.ts';
import { decodeMessage } from '../../../src/transport/amqp/codec/index.ts';
import { wireFormOf } from '../../../src/transport/wireForm.ts';
import { fileState } from '../../../src/base/fileState.ts';
import { commandLineFolder } from '../../../src/base/sharedFolder.ts';
import { recallRefs } from '../../../src/engine/reads/keptRefs.ts';
import { Refs } from '../../../src/engine/reads/refs.ts';
import { memoryHost } from '../../support/connections.js';
import { root, scratchFolder } from '../../support/paths.js';
import { productFor } from '../../support/product.js';

const samples = join(root, 'test/samples');
const sample = (name) => new Map(Object.entries(JSON.parse(readFileSync(join(samples, name), 'utf8'))));
const [purged, scheduled, cutOff] = readdirSync(join(samples, 'storage/jobs')).sort();

describe('stored files', () => {
  let product;
  beforeEach(() => {
    product = productFor({ connections: [] }, { settings: { 'safetyCopies.maxDays': 100_000 } });
    cpSync(join(samples, 'storage'), product.storage, { recursive: true });
  });
  afterEach(() => product.dispose());
  const outcomes = ({ items }) => items.map(({ messageId, outcome }) => `${messageId} ${outcome}`);

  it('opens a job that ended', async () => {
    const report = await product.run('readJob', { job: purged });
    assert.deepEqual([report.action, report.status, report.changeReference], ['purge', 'completed', 'CHG-1042']);
    assert.deepEqual(outcomes(report), ['order-1 done', 'order-2 done']);
  });

  it('opens a job that was cut off in a step', async () => {
    const report = await product.run('readJob', { job: cutOff });
    assert.deepEqual([report.status, outcomes(report)], ['interrupted', ['m1 unknown', 'm2 skipped', 'm0 done']]);
  });

  it('opens a scheduled job and what it is to do', async () => {
    const { status, at, planned } = await product.run('readJob', { job: scheduled });
    assert.deepEqual([status, at, planned], ['scheduled', '2200-01-01T00:00:00.000Z', null]);
    const { args, selectsLater } = await new JobFiles(join(product.storage, 'jobs')).request(scheduled);
    assert.deepEqual([args.selector, args.target, selectsLater], ['n > 1', 'holding', true]);
  });

  it('opens a safety copy', async () => {
    const [{ job, messages, queues }] = (await product.run('listSafetyCopies')).rows;
    assert.deepEqual([job, messages, queues], [purged, 2, ['orders']]);
    const read = [];
    for await (const { raw } of product.engine.writes.copies.read(job)) read.push(decodeMessage(raw));
    assert.deepEqual(read[0].properties, [{ name: 'total', value: { type: 'double', value: 2 } }]);
    assert.deepEqual([read[0].body.text, [...read[1].body.bytes]], ['hello', [0, 255]]);
  });

  it('opens a message file of version 2', () => {
    const lines = readFileSync(join(samples, 'version-2.messages.jsonl'), 'utf8').trimEnd().split('\n');
    const [dead, plain] = lines.map((line) => parseMessageText(line));
    assert.deepEqual([dead.protocol, dead.origin, dead.durable], ['jms', { address: 'orders', queue: 'orders' }, true]);
    assert.deepEqual(dead.body.entries[0][1], { type: 'long', value: 7n });
    assert.deepEqual(
      [plain.protocol, plain.origin, plain.durable, plain.body.text],
      ['amqp', undefined, false, 'hello'],
    );
  });

  it('opens a message file of version 3', async () => {
    writeSchemas(product.folder);
    const { signal } = product.caller;
    const input = { file: join(samples, 'version-3.messages.jsonl'), picked: true };
    const bodies = [];
    for await (const { body } of (await checkMessages(input, workspaceOf(product.engine), signal)).messages(signal))
      bodies.push(Buffer.from(body.bytes));
    assert.deepEqual(
      [bodies[0], bodies[1], gunzipSync(bodies[2]), bodies[3]].map((bytes) => bytes.toString('hex')),
      ['08071001', '000000002a000807', 'c4e0', 'a1616101'],
    );
  });

  it('opens the audit trail', async () => {
    const { rows, complete } = await product.run('readAudit');
    const expected = ['move started', 'move scheduled', 'purge refused', 'purge completed', 'purge started'];
    assert.deepEqual([rows.map(({ action, outcome }) => `${action} ${outcome}`), complete], [expected, true]);
  });

  it('reads past a torn line, and leaves alone what a newer release wrote', async () => {
    const path = (...parts) => join(product.storage, ...parts);
    appendFileSync(path('jobs', cutOff, 'journal.jsonl'), '{"type":"result","runs":[[1,1]],"outc');
    assert.equal((await product.run('readJob', { job: cutOff })).unknown, 1);
    for (const file of [path('jobs', purged, 'job.json'), path('copies', purged, 'copy.json')]) {
      writeFileSync(file, readFileSync(file, 'utf8').replace('"version":1', '"version":3'));
    }
    assert.deepEqual(
      (await product.run('listJobs')).rows.map(({ id }) => id),
      [cutOff, scheduled],
    );
    assert.deepEqual((await product.run('listSafetyCopies')).rows, []);
    assert.ok(existsSync(path('copies', purged, 'messages.bin')));
  });
});

describe('stored files of version 2', () => {
  const [purge, resumed] = readdirSync(join(samples, 'storage-2/jobs')).sort();
  let product;
  beforeEach(() => {
    product = productFor({ connections: [] }, { settings: { 'safetyCopies.maxDays': 100_000 } });
    cpSync(join(samples, 'storage-2'), product.storage, { recursive: true });
  });
  afterEach(() => product.dispose());

  it('opens every record of a job that was resumed, and its trace still names its messages', async () => {
    const { status, done } = await product.run('readJob', { job: resumed });
    assert.deepEqual([status, done], ['completed', 3]);
    const file = join(product.storage, 'jobs', resumed, 'journal.jsonl');
    const written = readFileSync(file, 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
    const read = [];
    for await (const record of readJournal(file, new SealedIds(join(product.storage, 'ids.key')))) read.push(record);
    assert.deepEqual(read, written);
    assert.deepEqual(read.find(({ type }) => type === 'reopen').runs, [[0, 3]]);
    assert.deepEqual(
      read.find(({ type }) => type === 'step').trace.keys,
      ['m0', 'm1', 'm2'].map((value) => keyOf({ messageId: { type: 'string', value }, timestamp: null })),
    );
  });

  it('opens a safety copy with an AMQP and a Core message', async () => {
    const { copies, contents } = product.engine.writes;
    const [{ job, messages, queues }] = (await product.run('listSafetyCopies')).rows;
    assert.deepEqual([job, messages, queues], [purge, 2, ['orders']]);
    const manifest = await copies.manifest(job);
    assert.deepEqual([manifest.kind, manifest.expiresAt], ['artemis', '2027-01-07T08:20:15.691Z']);
    const decode = await contents.decoderOf(manifest);
    const read = [];
    for await (const { raw } of copies.read(job)) read.push([wireFormOf(raw), decode(raw).body.text]);
    assert.deepEqual(read, [
      ['amqp', 'hello'],
      ['core', 'from a Core producer'],
    ]);
  });
});

describe('stored state', () => {
  const stored = sample('state.json');
  const { host } = memoryHost({ state: stored, secrets: sample('secrets.json') });
  const { state } = host;
  const nodes = [{ name: null, managementUrl: 'https://mq.example.com:8161/console/jolokia' }];
  const target = { name: 'shop', nodes, user: 'ops', tls: {} };
  const profile = { id: 'personal:shop', name: 'shop', policy: 'open' };

  it('opens a saved password, under the same key', async () => {
    assert.deepEqual((await new Logins(target, host).resolve('none')).login, { user: 'ops', password: 'an example' });
  });

  it('opens a consent', async () => {
    const connection = { entry: { password: '${env:MQ_PASSWORD}' }, declared: {}, profile };
    await assert.rejects(requireConsent(connection, target, memoryHost().host, false), /needs your consent/);
    await assert.doesNotReject(requireConsent(connection, target, host, false));
  });

  it('opens what was learnt of browsing on a port', () => {
    const { verdictOn } = browseVerdictsIn(memoryHost({ state: sample('browse-verdicts.json') }).host.state);
    assert.deepEqual(['mq:8080/shop mq:5672 10.7.1.60', 'other'].map(verdictOn), ['browses', undefined]);
  });

  it('opens a consent to convert messages, which holds for one connection to one broker', () => {
    const consent = new ConversionConsent(memoryHost({ state: sample('conversion-consent.json') }).host.state);
    assert.deepEqual(
      [
        consent.isGiven(profile.id, 'node-1'),
        consent.isGiven(profile.id, 'node-2'),
        consent.isGiven('other', 'node-1'),
      ],
      [true, false, false],
    );
  });

  it('opens the brokers that connections led to', () => {
    const warning = (id) => new KnownBrokers(state).warning({ profile, node: null, identity: { id, name: null } });
    assert.deepEqual([warning('node-1'), /was node-1/.test(warning('node-2'))], [null, true]);
  });

  it('opens preferences, watches, harmed queues, idle times and the choice for lenses', () => {
    const preferences = new Preferences(state);
    assert.deepEqual(
      [[...preferences.favourites(profile.id)], preferences.pinned(profile.id, 'orders'), preferences.pageSize],
      [['orders'], ['tenant'], 50],
    );
    assert.deepEqual(
      new WatchStore(state).list().map(({ name, threshold }) => [name, threshold]),
      [['orders', 1000]],
    );
    assert.match(new DamagedQueues(state).reasonFor('node-1', 'legacy'), /malformed/);
    assert.equal(new Idleness(state).read('node-1', 1798190000000).get('queue:orders').since, 1798193000000);
    assert.equal(lensChoiceSchema.parse(state.get('lensConnection')).connection, profile.id);
  });

  it('opens what a live tail left behind', async () => {
    const removed = [];
    const session = {
      identity: { id: 'node-1' },
      adapter: { tailing: { remove: async ({ queue }) => removed.push(queue) } },
    };
    const readAccess = { profile: () => profile, stats: (scope, caller, work) => work(session) };
    await new TraceLog({ host: { ...host, state }, readAccess }).sweep({ connection: profile.id });
    assert.deepEqual(removed, ['queuescope.tail.1']);
  });
});

describe('what the editor and the command line share', () => {
  const storage = join(samples, 'shared-folder');

  it("opens the editor's announcement of its folder", async () => {
    const home = (process.env.QUEUESCOPE_HOME = await scratchFolder('home'));
    try {
      const announced = readFileSync(join(storage, 'editor.json'), 'utf8');
      writeFileSync(join(home, 'editor.json'), announced.replaceAll('EDITOR', home.replaceAll('\\', '/')));
      mkdirSync(join(home, 'User/globalStorage'), { recursive: true });
      assert.equal(join(commandLineFolder().settings), join(home, 'User/settings.json'));
    } finally {
      delete process.env.QUEUESCOPE_HOME;
      rmSync(home, { recursive: true });
    }
  });

  it('opens watches, and a ref that an earlier call printed', async () => {
    assert.equal(new WatchStore(fileState(storage)).list()[0].threshold, 1000);
    const [refs, ref] = [new Refs(), 'd382bd47-d526-43ec-94f0-ab7b2cab5747'];
    await recallRefs({ host: { storage }, refs }, [ref]);
    assert.deepEqual([refs.peek(ref).queue, refs.peek(ref).row.messageId.value], ['orders', 'order-1']);
  });
});

describe('a journal of version 3', () => {
  const kinds = [
    undefined,
    undefined,
    'untried',
    'half-moved',
    'maybe-copied',
    'dropped',
    'set-aside',
    'expired',
    'untried',
  ];
  async function kindsAfter(change) {
    const states = new ItemStates('job');
    for await (const record of readJournal(join(samples, 'journal-3.jsonl'), { open: (items) => items }))
      states.apply({ ...record, ...change });
    return [...states.all()].map(({ kind }) => kind);
  }

  it('keeps the kind of each result, however its reason is worded', async () => {
    assert.deepEqual(await kindsAfter({ reason: 'not done: reworded' }), kinds);
  });

  it('says the same as the reasons of versions 1 and 2 did', async () => {
    for (const version of [1, 2]) assert.deepEqual(await kindsAfter({ version, kind: undefined }), kinds);
  });
});
