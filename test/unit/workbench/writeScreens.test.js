import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { parseMessageText } from '../../../src/model/message/readMessage.ts';
import { readMoment, readNumber } from '../../../src/workbench/writes/answers.ts';
import { filterAudit } from '../../../src/features/audit/ui/auditFilter.ts';
import { actionWords, countsOf } from '../../../src/features/audit/ui/auditWords.ts';
import { argumentsFrom } from '../../../src/workbench/writes/fieldValues.ts';
import { messageTextOf } from '../../../src/features/send/ui/sendText.ts';
import { restoredShare, copyStateOf } from '../../../src/features/jobs/ui/copyState.ts';
import { markdownOf } from '../../../src/features/jobs/ui/jobMarkdown.ts';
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

describe('the words of the audit page', () => {
  it('tells the counts of a resumed job from those of its end, and counts the messages of a copy', () => {
    assert.equal(
      countsOf({ action: 'park', outcome: 'resumed', counts: { planned: 9, done: 3 } }),
      '3 of 9 done before',
    );
    const exported = { action: 'exportSafetyCopy', outcome: 'read', counts: { rows: 2 } };
    assert.deepEqual([actionWords(exported), countsOf(exported)], ['export safety copy', '2 messages']);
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
    const offered = names({ at: 'message', queue: 'q', place: 'waiting', row: { origin: {} } });
    assert.ok(offered.length >= 7);
    for (const name of offered)
      assert.ok(
        commands.some(({ command }) => command === `queuescope.${name}`),
        name,
      );
  });

  it('offers Retry and Park only with an origin, and scheduled messages only their own actions', () => {
    const on = (place, origin) => names({ at: 'message', queue: 'q', place, row: { origin } });
    assert.ok(on('waiting', {}).includes('retry'));
    assert.ok(on('waiting', {}).includes('park'));
    assert.ok(!on('waiting', null).some((name) => name === 'retry' || name === 'park'));
    assert.ok(!names({ at: 'message', queue: 'DLQ.parked', place: 'waiting', row: { origin: {} } }).includes('park'));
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
