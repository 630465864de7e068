import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { parseMessageText } from '../../../src/model/message/readMessage.ts';
import { readMoment, readNumber } from '../../../src/workbench/writes/answers.ts';
import { filterAudit, withoutStarts } from '../../../src/features/audit/ui/auditFilter.ts';
import { wordsOf } from '../../../src/features/audit/ui/auditWords.ts';
import { argumentsFrom } from '../../../src/workbench/writes/fieldValues.ts';
import { messageTextOf } from '../../../src/features/send/ui/sendText.ts';
import { restoredShare, copyStateOf } from '../../../src/features/jobs/ui/copyState.ts';
import { markdownOf } from '../../../src/features/jobs/ui/jobMarkdown.ts';
import { outcomeOf, sharedCauses } from '../../../src/features/jobs/ui/jobOutcome.ts';
import { ItemStates } from '../../../src/engine/jobs/itemStates.ts';
import { manifests } from '../../../src/features/manifests.ts';
import { briefOutcome, doneSentence, headlineOf } from '../../../src/model/jobWords.ts';
import { actionButtonsAt } from '../../../src/workbench/writes/actionButtons.ts';
import { productFor } from '../../support/product.js';
import { manifest as repair } from '../../../src/features/repair/manifest.ts';

describe('what a user types for a write', () => {
  const now = Date.parse('2026-03-01T12:00:00Z');
  const moment = (text, direction) => new Date(readMoment(text, direction, 'utc', now)).toISOString().slice(5, 16);

  it('reads a span or a time of day in the direction that was asked for', () => {
    assert.equal(moment('in 15 min', 'ahead'), '03-01T12:15');
    assert.equal(moment('2h ago', 'back'), '03-01T10:00');
    assert.equal(moment('09:30', 'ahead'), '03-02T09:30');
    assert.equal(moment('14:00', 'back'), '02-28T14:00');
    assert.equal(moment('2026-03-05 08:00', 'ahead'), '03-05T08:00');
  });

  it('refuses a time on the wrong side of now, and one with no unit', () => {
    assert.throws(() => moment('2026-02-01 08:00', 'ahead'), /in the past/);
    for (const text of ['5 min ago', '15', '25:00']) assert.throws(() => moment(text, 'ahead'), /Type a span/);
  });

  it('takes grouped thousands, but not a decimal comma or a number that would be rounded', () => {
    assert.equal(readNumber('10,000', 'It'), 10_000);
    for (const text of ['1,5', '1e3', '', '9007199254740993']) assert.throws(() => readNumber(text, 'It'), /whole/);
  });

  it('passes on only the settings that were changed, and clears one that was emptied', () => {
    const setting = (key, kind, current) => ({ key, label: key, kind, current, within: 'settings' });
    const fields = [setting('a', 'integer', 1), setting('b', 'boolean', false), setting('c', 'text', 'x')];
    const values = { 'settings.a': '1', 'settings.b': 'true', 'settings.c': '' };
    assert.deepEqual(argumentsFrom(fields, values, 'utc'), { settings: { b: true, c: null } });
  });

  it('types the properties of the send form as a message file does', () => {
    const properties = 'n = 7\nd = 2.0\nbig = 9223372036854775807\nzip = 01234\nq = "7"\nurl = a=b\ns = {"short": 1}';
    const message = parseMessageText(messageTextOf({ properties, body: ' x\n' }));
    const types = message.properties.map(({ value }) => value.type);
    assert.deepEqual(types, ['int', 'double', 'long', 'string', 'string', 'string', 'short']);
    assert.deepEqual(message.body, { kind: 'text', text: ' x\n' });
    assert.throws(() => messageTextOf({ properties: 'a = "x", "b": "y"' }), /starts like JSON/);
    assert.throws(() => messageTextOf({ properties: 'a = 1\na = 2' }), /given twice/);
  });
});

describe('a report as Markdown', () => {
  const report = {
    ...{ id: 'j', title: 'Move 2 messages', status: 'completed', doneLabel: 'moved', onMessages: true, notes: [] },
    ...{ planned: 2, done: 2, skipped: 0, failed: 0, unknown: 0, connection: 'c', environment: null },
    ...{ ratePerSecond: null, at: null, startedAt: null, endedAt: null },
    items: [{ index: 0, messageId: '[x](http://a.test)|<b>\n#', outcome: 'done' }],
  };

  it('keeps an id as text in one cell, and says when the table is partial', () => {
    const text = markdownOf(report);
    assert.ok(text.includes('| \\[x\\](http\\://a.test)\\|\\<b\\>\\\\n\\# | moved |'), text);
    assert.match(text, /holds 1 of 2 items/);
  });

  it('says a shared cause once', () => {
    const item = (index) => ({ index, messageId: `m${index}`, outcome: 'skipped', reason: 'it has left' });
    const text = markdownOf({ ...report, items: [item(0), item(1)] }, [{ ...item(0), count: 2 }]);
    assert.deepEqual(text.match(/.*it has left/g), ['> 2 skipped: it has left']);
  });

  it('never says that a dry run moved anything', () => {
    const text = markdownOf({ ...report, dryRun: true, doneLabel: 'would move' });
    assert.match(text, /nothing was changed[^]*would move 2/);
    assert.doesNotMatch(text, /moved/);
  });
});

describe('how far a job has been undone', () => {
  const counts = { done: 0, skipped: 0, failed: 0, unknown: 0 };
  const ended = { ...counts, status: 'completed', createdAt: '1', endedAt: '2' };
  const purge = { ...ended, id: 'p', action: 'purge', done: 9 };
  const restore = (more) => ({ ...ended, action: 'restore', subject: 'p', createdAt: '3', endedAt: '4', ...more });
  const effectsOf = ({ action }) => repair.actions.find(({ name }) => name === action);
  const copyState = (job, restores = [], found = {}) =>
    copyStateOf({ effectsOf, items: async () => ({ items: [], total: 0, ...found }) }, [...restores, job], job, {
      messages: 9,
    });

  it('counts a part as a part, and offers the rest', async () => {
    const found = await copyState(purge, [restore({ status: 'cancelled', done: 3, skipped: 6 })]);
    assert.deepEqual([restoredShare(found), found.restorable], ['3 of 9 restored', true]);
  });

  it('offers nothing once all are back or have expired, nor while a restore runs', async () => {
    const part = restore({ status: 'partial', done: 3, skipped: 6 });
    assert.equal((await copyState(purge, [restore({ done: 6 }), part])).restorable, false);
    assert.equal((await copyState(purge, [part], { total: 6 })).restorable, false);
    assert.equal((await copyState(purge, [restore({ status: 'running' })])).restorable, false);
  });

  it('offers what a job took when it was resumed after its restore', async () => {
    assert.ok((await copyState({ ...purge, endedAt: '5' }, [restore({ done: 3 })])).restorable);
  });

  it('offers the precaution copy of a retry only where a message is missing', async () => {
    const retry = { ...purge, action: 'retry' };
    assert.equal((await copyState(retry)).restorable, false);
    assert.ok((await copyState({ ...retry, done: 8, failed: 1 }, [], { items: [{ outcome: 'failed' }] })).restorable);
  });
});

describe('the outcome of a job', () => {
  const job = (more) => ({
    ...{ status: 'completed', doneLabel: 'moved', onMessages: true, notes: [], startedAt: null },
    ...{ planned: 400, done: 0, skipped: 0, failed: 0, unknown: 0, pending: 0, ...more },
  });

  it('is a plain sentence, and leads its row in a list', () => {
    for (const [more, headline, brief] of [
      [{ done: 400 }, 'All 400 were moved', '400 moved'],
      [{ status: 'cancelled', done: 24, skipped: 376 }, '24 of 400 were moved', 'Cancelled: 24 moved, 376 skipped'],
      [{ status: 'failed', skipped: 400 }, 'Nothing was moved', 'Failed: 0 moved, 400 skipped'],
      [{ status: 'running', done: 100, pending: 300 }, '100 of 400 moved so far', '25%'],
      [
        { dryRun: true, doneLabel: 'would move', done: 400 },
        'Nothing was changed. It would move all 400.',
        'Dry run: would move 400',
      ],
      [{ onMessages: false, planned: 1, done: 1 }, 'Done', 'Done'],
    ]) {
      assert.deepEqual([headlineOf(job(more)), briefOutcome(job(more))], [headline, brief]);
    }
    assert.equal(doneSentence({ doneLabel: 'paused', items: [{ label: 'the queue a' }] }), 'Paused the queue a');
  });

  it('says a cause once, however many steps, items and notes share it', () => {
    const fault = 'The broker closed the connection.';
    const states = new ItemStates('j');
    states.apply({ type: 'plan', version: 3, planned: 376 });
    for (const from of [0, 10])
      states.apply({ type: 'result', runs: [[from, 10]], outcome: 'unknown', reason: `no answer came: ${fault}` });
    states.apply({ type: 'result', runs: [[20, 1]], outcome: 'skipped', reason: 'it has left' });
    states.apply({ type: 'end', reason: 'not tried' });
    const cut = job({ ...states.counts, status: 'interrupted', notes: [fault] });
    const { title, lines, shares } = outcomeOf(cut, sharedCauses(states.causes()), 0);
    assert.deepEqual(
      [title, ...lines, ...shares.map(({ count, label, why }) => `${count} ${label}: ${why}`)],
      [
        'None is known to have been moved',
        `20 unknown: No answer came: ${fault}`,
        '355 skipped: Not tried',
        '1 skipped: For other reasons, which are given below',
      ],
    );
  });
});

describe('the words of the audit page', () => {
  const actions = manifests.flatMap((manifest) => manifest.actions ?? []);
  const said = (entry) => {
    const { text, more } = wordsOf({ queue: 'carts', ...entry }, actions);
    return [text, ...more].join(' | ');
  };
  const counts = { planned: 376, done: 20, skipped: 356, failed: 0, unknown: 0 };

  it('are plain and whole, also for a refusal and for an entry of an earlier release', () => {
    for (const [entry, words] of [
      [
        { action: 'move', outcome: 'partial', title: 'Move 376', counts },
        'Partly done: Move 376 | 20 of 376 moved, 356 skipped.',
      ],
      [
        { action: 'park', outcome: 'resumed', title: 'Park 376', counts },
        'Resumed: Park 376 | 20 of 376 had been parked before.',
      ],
      [
        { action: 'retry', outcome: 'dry-run', counts: { planned: 10, done: 10 } },
        'Dry run: Retry messages on carts | It would retry 10 of 10. Nothing was changed.',
      ],
      [
        { action: 'closeConsumer', outcome: 'refused', subject: 'consumer 7', detail: 'It is read-only.' },
        'Refused: Close consumer on carts (consumer 7) | It is read-only.',
      ],
      [{ action: 'move', outcome: 'refused', subject: 'b' }, 'Refused: Move messages from carts to b'],
      [{ action: 'browse', outcome: 'read', counts: { rows: 25 } }, 'Listed 25 messages of carts'],
      [
        { action: 'exportSafetyCopy', outcome: 'read', counts: { rows: 2 } },
        'Exported 2 messages from a safety copy of carts',
      ],
    ]) {
      assert.equal(said(entry), words);
    }
  });

  it('leave out the start of a job only where it has a later entry', () => {
    const entries = [
      ['a', 'completed'],
      ['b', 'started'],
      ['a', 'started'],
    ].map(([job, outcome]) => ({ job, outcome }));
    assert.deepEqual(withoutStarts(entries), entries.slice(0, 2));
  });
});

describe('the audit filter', () => {
  it('combines kind, connection, period and words', () => {
    const entry = (outcome, more) => ({
      time: '2026-03-01T12:00:00Z',
      connection: 'a',
      action: 'purge',
      outcome,
      reason: 'Flood',
      ...more,
    });
    const wanted = entry('refused');
    const others = [{ connection: 'b' }, { time: '2026-03-01T10:00:00Z' }, { reason: 'x' }, { outcome: 'read' }];
    const filter = { kind: 'changes', connection: 'a', period: 'hour', text: 'flood REF' };
    const entries = [wanted, ...others.map((more) => entry('refused', more))];
    assert.deepEqual(filterAudit(entries, filter, Date.parse('2026-03-01T12:30:00Z')), [wanted]);
  });
});

describe('where writes are offered', () => {
  let product, actions;
  before(async () => {
    product = await productFor({ connections: [] });
    ({ actions } = product.engine.writes.pipeline);
  });
  after(() => product.dispose());
  const names = (slot) => actionButtonsAt(slot, actions).map(({ action }) => action.name);

  it('has a palette entry for each action on messages', () => {
    const { commands } = JSON.parse(readFileSync('package.json', 'utf8')).contributes;
    const offered = names({ at: 'message', queue: 'q', place: 'waiting', row: { origin: {}, properties: [] } });
    assert.ok(offered.length >= 7);
    for (const name of offered)
      assert.ok(
        commands.some(({ command }) => command === `queuescope.${name}`),
        name,
      );
  });

  it('offers Retry and Park only with an origin, and scheduled messages only their own actions', () => {
    const on = (place, origin) => names({ at: 'message', queue: 'q', place, row: { origin, properties: [] } });
    assert.ok(on('waiting', {}).includes('retry'));
    assert.ok(on('waiting', {}).includes('park'));
    assert.ok(!on('waiting', null).some((name) => name === 'retry' || name === 'park'));
    assert.ok(
      !names({ at: 'message', queue: 'DLQ.parked', place: 'waiting', row: { origin: {}, properties: [] } }).includes(
        'park',
      ),
    );
    assert.deepEqual(on('scheduled', {}), ['deliverNow', 'cancelScheduled']);
  });

  it('offers Resume on a paused queue, and not Pause', () => {
    const offered = names({ at: 'queue', queue: { name: 'q', paused: true, enabled: true } });
    assert.deepEqual(
      offered.filter((name) => /^(pause|resume|enable|disable)$/.test(name)),
      ['resume', 'disable'],
    );
  });
});
