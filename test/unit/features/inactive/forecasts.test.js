import assert from 'node:assert/strict';
import { mostPolledJobs, Scheduler } from '../../../../src/brokers/classic/scheduler.ts';
import { Forecasts, mostDepartures } from '../../../../src/features/inactive/forecasts.ts';
import { Idleness } from '../../../../src/features/inactive/idleness.ts';

describe('the memory of a forecast', () => {
  const scope = { connection: 'shop' };
  const caller = { signal: new AbortController().signal };
  const idle = (name, afterMs = 0) => ({
    ...{ name, kind: 'queue', inUse: null, counters: '0', timer: '0' },
    fate: { verdict: 'at-risk', reason: 'Idle.', rule: { text: 'the rule' }, afterMs, slackMs: 60_000 },
  });

  function watching(stored = new Map()) {
    let next;
    const session = {
      identity: { id: 'broker' },
      node: null,
      adapter: { reads: { forecasting: { survey: async () => next } } },
    };
    const state = { get: (key) => stored.get(key), update: async (key, value) => void stored.set(key, value) };
    const forecasts = new Forecasts({ stats: (_scope, _caller, work) => work(session) }, new Idleness(state));
    const read = (statuses, uptimeMs = 3_600_000) => {
      next = { statuses, uptimeMs, basis: [] };
      return forecasts.read(scope, caller);
    };
    return { forecasts, read, explains: (name) => forecasts.explain(scope, { kind: 'queue', name }) !== undefined };
  }

  it('blames the broker only for what was due, and not deleted by us', async () => {
    const { forecasts, read, explains } = watching();
    await read([idle('due'), idle('ours'), idle('early', 7_200_000)]);
    forecasts.noteOwnDeletion('shop', 'ours');
    const verdicts = () => ['due', 'ours', 'early', 'other'].map(explains);
    assert.deepEqual(verdicts(), [true, false, false, false]);
    await read([]);
    assert.deepEqual(verdicts(), [true, false, false, false]);
    assert.deepEqual((await read([idle('due')])).departures, []);
  });

  it('remembers no more departures than its limit', async () => {
    const { read } = watching();
    await read(Array.from({ length: mostDepartures + 1 }, (_, n) => idle(`q${n}`)));
    assert.equal((await read([])).departures.length, mostDepartures);
  });

  it('counts idle time afresh after a restart, or from a record of another version', async () => {
    const since = async (version, uptimeMs) => {
      const record = { version, startedAt: Date.now() - 3_600_000, idle: [['queue:q', '0', 1234]] };
      return (await watching(new Map([['idle:broker', record]])).read([idle('q')], uptimeMs)).estimates[0].idleSince;
    };
    assert.equal(await since(1, 3_600_000), 1234);
    assert.notEqual(await since(1, 1000), 1234);
    assert.notEqual(await since(2, 3_600_000), 1234);
  });
});

describe("ActiveMQ Classic's scheduler", () => {
  it('is left out of polls once it has listed one job more than the limit', () => {
    const job = (_, n) => [n, { jobId: `j${n}`, destinationName: 'q', next: '', period: 0, repeat: 0 }];
    const scheduler = new Scheduler({ broker: 'b' }, true);
    const after = (length) => [
      scheduler.countsOf({ ok: true, value: Object.fromEntries(Array.from({ length }, job)) }).get('q'),
      scheduler.pollRequests().length,
    ];
    assert.deepEqual(after(mostPolledJobs), [mostPolledJobs, 1]);
    assert.deepEqual(after(mostPolledJobs + 1), [mostPolledJobs + 1, 0]);
    assert.equal(scheduler.countsOf(undefined), null);
  });
});
