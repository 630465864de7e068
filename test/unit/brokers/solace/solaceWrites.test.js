import assert from 'node:assert/strict';
import { eventually } from '../../../support/eventually.js';
import { sempAccepts, sempError, startSolace } from '../../../support/solaceStandIn.js';
import { eachWith } from '../../../support/standInProduct.js';

describe('writing to a Solace stand-in', () => {
  const on = eachWith(startSolace);
  let source, target;
  beforeEach(() => {
    [source, target] = ['a/source', 'target'].map((name) => on.server.spool.add(name));
    on.server.spool.publish(source, 2);
  });
  const move = (args) => on.write('move', { queue: source.name, target: target.name, all: true, ...args });
  const depths = () => [source.msgs.length, target.msgs.length];
  const sent = () => on.server.writes().map(({ path }) => path.split('/').at(-1));
  const outcomes = ({ items }) => items.map(({ outcome }) => outcome);

  it('moves by a copy, a look at the target, and only then a delete', async () => {
    const ids = source.msgs.map((message) => message.replicationGroupMsgId);
    assert.equal((await move()).status, 'completed');
    assert.deepEqual([source.msgs, target.msgs.map((message) => message.replicationGroupMsgId)], [[], ids]);
    const lines = on.server.exchanges.map(({ method, path }) => `${method} ${path.replace(/.*queues\//, '')}`);
    const copy = lines.indexOf('PUT target/copyMsgFromQueue');
    assert.deepEqual(lines.slice(copy + 1, copy + 3), ['GET target', 'PUT a%2Fsource/msgs/9007199254740993/delete']);
  });

  it('reports "copied, not removed" when the delete fails, and repeats nothing', async () => {
    on.server.fault(/\/delete$/, { reply: sempError(89, 'In use') });
    const report = await move();
    assert.deepEqual(outcomes(report), ['failed', 'skipped']);
    assert.match(report.items[0].reason, /^copied, not removed: .*In use/);
    assert.deepEqual(
      [sent(), depths()],
      [
        ['copyMsgFromQueue', 'delete'],
        [2, 1],
      ],
    );
  });

  it('finds out by reading whether a delete whose answer was lost took place', async () => {
    on.server.fault(/\/delete$/, { drop: true, after: true, times: 1 });
    on.server.fault(/\/delete$/, { drop: true });
    const report = await move();
    assert.deepEqual([outcomes(report), depths(), sent().length], [['failed', 'done'], [1, 2], 4]);
  });

  it('keeps the original when the target does not show the copy', async () => {
    on.server.fault(/copyMsg/, { reply: sempAccepts });
    const report = await move();
    assert.deepEqual([outcomes(report), sent(), depths()], [['unknown', 'skipped'], ['copyMsgFromQueue'], [2, 0]]);
    assert.match(report.items[0].reason, /does not show it.*original was kept/);
  });

  it('does not take another publisher’s message for a copy that was discarded', async () => {
    const run = () => {
      on.server.spool.publish(target, 1);
      target.data.ingressEnabled = false;
    };
    on.server.fault(/copyMsg/, { run });
    assert.deepEqual(
      [outcomes(await move()), sent(), source.msgs.length],
      [['unknown', 'skipped'], ['copyMsgFromQueue'], 2],
    );
  });

  for (const [what, how] of [
    ['gets no answer', { drop: true, after: true }],
    ['ends in a fault of the server', { reply: sempError(2, 'Internal', 500), after: true }],
  ]) {
    it(`calls a copy that ${what} unknown, and sends nothing more`, async () => {
      on.server.fault(/copyMsg/, how);
      assert.deepEqual(
        [outcomes(await move()), sent(), depths()],
        [['unknown', 'skipped'], ['copyMsgFromQueue'], [2, 1]],
      );
    });
  }

  it('refuses a target that is shut, full, last-value, partitioned or the source, before it asks', async () => {
    const usual = { ...target.data, partitionCount: 0 };
    on.server.spool.publish(target, 1, { attachmentSize: 1024 ** 2 });
    for (const [changes, why] of [
      [{ ingressEnabled: false }, /disabled/],
      [{ maxMsgSpoolUsage: 1 }, /full/],
      [{ maxMsgSpoolUsage: 0 }, /last message/],
      [{ partitionCount: 3 }, /partitioned/],
    ]) {
      Object.assign(target.data, usual, changes);
      await assert.rejects(move(), why);
    }
    await assert.rejects(move({ target: source.name }));
    assert.deepEqual([on.product.confirmations, sent()], [[], []]);
  });

  it('skips a message that was consumed, or whose id now belongs to another, while the confirmation was open', async () => {
    on.product.onConfirm = ({ buttons }) => {
      source.msgs.shift();
      source.msgs[0].replicationGroupMsgId = 'rmid1:fffff-fffffffffff-ffffffff-ffffffff';
      return buttons[0];
    };
    const report = await on.write('delete', { queue: source.name, all: true });
    assert.deepEqual([outcomes(report), sent()], [['skipped', 'skipped'], []]);
  });

  it('deletes many chosen messages, and says why there is no undo', async () => {
    on.server.spool.publish(source, 8);
    const kept = source.msgs.slice(0, 2);
    const refs = (await on.rows('browse', { queue: source.name })).slice(2).map(({ ref }) => ref);
    const report = await on.write('delete', { queue: source.name, refs });
    assert.deepEqual([report.done, report.safetyCopy, source.msgs], [8, false, kept]);
    assert.match(on.asked(), /no undo.*no bodies|no bodies.*no undo/i);
  });

  it('runs a move as a dry run, at a rate, and on a schedule', async () => {
    assert.deepEqual([(await move({ dryRun: true })).done, sent()], [2, []]);
    const { id, status } = await move({ at: new Date(Date.now() + 3_600_000).toISOString(), ratePerSecond: 5 });
    assert.deepEqual([status, sent()], ['scheduled', []]);
    await on.product.engine.writes.schedule.runNow(id, on.product.caller);
    await eventually(() => assert.deepEqual(depths(), [0, 2]));
    await eventually(async () => assert.equal((await on.run('readJob', { job: id })).status, 'completed'));
    const [first, second] = on.server.writes().filter(({ path }) => /copyMsg/.test(path));
    assert.ok(second.at - first.at > 100);
  });

  it('counts once the messages that consumers hold, and does not claim to leave them alone', async () => {
    on.server.spool.bind(source, { unackedMsgCount: 1 });
    const { scanned, total, complete } = await on.run('search', {
      queues: [source.name],
      term: 'rmid',
      fields: ['messageId'],
    });
    assert.deepEqual([scanned, total, complete], [2, 2, true]);
    await on.write('resubmit', { queue: source.name, all: true, target: 'target' });
    assert.match(on.asked(), /Consumers hold 1 message/);
    assert.doesNotMatch(on.asked(), /in flight/);
    await on.write('purge', { queue: source.name });
    assert.match(on.asked(), /Purge 2 messages/);
  });

  it('never purges twice, though the answer is lost and new messages come', async () => {
    on.server.fault(/deleteMsgs/, { drop: true, after: true });
    const report = await on.write('purge', { queue: source.name });
    assert.deepEqual([report.done, report.unknown > 0, sent()], [0, true, ['deleteMsgs']]);
  });

  it('takes a purge as done when only newer messages are left', async () => {
    on.server.fault(/deleteMsgs/, {
      run: () => on.server.fault(/GET .*source$/, { times: 1, run: () => on.server.spool.publish(source, 3) }),
    });
    assert.deepEqual([(await on.write('purge', { queue: source.name })).status, source.msgs.length], ['completed', 3]);
  });

  it('switches ingress and egress alone, and says that publishers are not told', async () => {
    await on.write('disable', { queue: source.name });
    assert.match(on.asked(), /ingress off.*discarded.*not told/);
    await on.write('pause', { queue: source.name });
    await on.write('enable', { queue: source.name });
    assert.deepEqual(
      on.server.writes().map(({ method, body }) => [method, body]),
      [
        ['PATCH', { ingressEnabled: false }],
        ['PATCH', { egressEnabled: false }],
        ['PATCH', { ingressEnabled: true }],
      ],
    );
  });

  it('warns that a replay first deletes what is there, and needs a log and the right to delete', async () => {
    source.msgs.shift();
    const report = await on.write('replay', { queue: source.name, from: '2024-01-01T00:00:00.900Z' });
    assert.match(on.asked(), /first deletes every message on a\/source\. It holds 1 message now\. There is no undo/);
    assert.deepEqual([report.status, source.msgs.length], ['completed', 2]);
    assert.deepEqual(on.server.writes()[0].body, { replayLogName: 'log', fromTime: 1_704_067_200 });
    on.connect({ access: [{ queues: '*', allow: ['browse', 'manage'] }] });
    await assert.rejects(on.write('replay', { queue: source.name }), { kind: 'policy' });
    on.connect();
    on.server.replayLogs = [];
    await assert.rejects(on.write('replay', { queue: source.name }), /no replay log/);
    assert.equal(sent().length, 1);
  });

  it('copies between a queue and a topic endpoint either way, and replays a topic endpoint', async () => {
    const durable = on.server.spool.add('durable', {}, 'topicEndpoints');
    await move({ target: 'durable' });
    await on.write('resubmit', { queue: 'durable', target: 'target', all: true, limit: 1 });
    assert.deepEqual([...depths(), durable.msgs.length], [0, 1, 2]);
    assert.equal((await on.write('replay', { queue: 'durable' })).status, 'completed');
    assert.deepEqual([durable.data.replayStartCount, target.data.replayStartCount], [1, 0]);
  });

  it('reports a replay that the broker accepts and then fails', async () => {
    const run = () => Object.assign(source.data, { replayFailureCount: 1, lastReplayFailureReason: 'Log trimmed' });
    on.server.fault(/startReplay/, { run, reply: sempAccepts });
    const { status, items } = await on.write('replay', { queue: source.name });
    assert.equal(status, 'failed');
    assert.match(items[0].reason, /Log trimmed/);
  });

  it('refuses, before it asks, what the login or the version cannot do', async () => {
    on.server.sempVersion = '2.28';
    await assert.rejects(move(), /needs SEMP 2\.29, and this broker has 2\.28/);
    on.server.accessLevel = 'read-only';
    on.connect();
    await assert.rejects(on.write('purge', { queue: source.name }), { kind: 'not-permitted' });
    assert.deepEqual([on.product.confirmations, sent()], [[], []]);
  });
});
