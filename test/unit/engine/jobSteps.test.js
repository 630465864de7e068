import assert from 'node:assert/strict';
import fc from 'fast-check';
import { halfMoved } from '../../../src/model/job.ts';
import { ItemStates } from '../../../src/engine/jobs/itemStates.ts';
import { runsOf } from '../../../src/engine/jobs/journal.ts';
import { Pace } from '../../../src/engine/jobs/pace.ts';

const never = new AbortController().signal;

/** Runs a job against a clock of its own, and gives the time and size of each step. */
async function paced(ratePerSecond, total, costMs) {
  const clock = { time: 0, now: () => clock.time, sleep: async (ms) => void (clock.time += ms) };
  const pace = new Pace(ratePerSecond, clock);
  const steps = [];
  for (let left = total; left > 0;) {
    const count = await pace.next(left, never);
    const startedAt = clock.time;
    steps.push({ at: startedAt, count });
    clock.time += costMs(steps.length, count);
    pace.took(count, startedAt);
    left -= count;
  }
  return { steps, seconds: clock.time / 1000 };
}

describe('the pace of a job', () => {
  it('holds a rate to within 10%, however long the broker takes to answer', async () => {
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(1, 7, 50, 333, 2000), fc.integer({ min: 1, max: 300 }), async (rate, costMs) => {
        const { seconds } = await paced(rate, rate * 30, () => costMs);
        assert.ok(Math.abs(30 / seconds - 1) < 0.1, `it took ${seconds} s`);
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  it('sends no burst after the broker has stalled', async () => {
    const { steps } = await paced(50, 1000, (step) => (step === 20 ? 30_000 : 5));
    const resumed = steps.filter(({ at }) => at >= steps[20].at && at < steps[20].at + 1000);
    assert.ok(resumed.reduce((sum, { count }) => sum + count, 0) <= 76);
  });

  it('starts with 20, grows to 2,000 at most, and shrinks when steps get slow', async () => {
    const { steps } = await paced(null, 10_000, (step) => (step === 8 ? 5000 : 10));
    assert.deepEqual(
      steps.slice(0, 9).map(({ count }) => count),
      [20, 60, 180, 540, 1620, 2000, 2000, 2000, 1000],
    );
  });
});

describe('the item states of a job', () => {
  it('remembers that a target has a copy until the original is gone, however often the job is cut', () => {
    const itemStates = new ItemStates('job');
    const runs = [[0, 1]];
    const after = (...records) => {
      for (const record of records) itemStates.apply({ runs, reason: 'not tried', ...record });
      return [itemStates.item(0).outcome, itemStates.mayBeHalfMoved()];
    };
    after({ type: 'plan', planned: 1 }, { type: 'items', from: 0, items: [{ brokerId: '7' }] });
    assert.deepEqual(after({ type: 'result', ...halfMoved('holding') }), ['failed', ['7']]);
    assert.deepEqual(after({ type: 'reopen' }, { type: 'end' }), ['failed', ['7']]);
    assert.deepEqual(after({ type: 'reopen' }, { type: 'step' }, { type: 'end' }), ['unknown', ['7']]);
    assert.deepEqual(after({ type: 'result', outcome: 'done' }), ['done', []]);
  });

  it('adds up whatever its journal holds, and calls unknown exactly what was in a step at the end', () => {
    const record = fc.record({
      items: fc.uniqueArray(fc.nat(29)),
      outcome: fc.constantFrom('step', 'step', 'done', 'skipped', 'failed'),
    });
    fc.assert(
      fc.property(fc.array(record), (records) => {
        const itemStates = new ItemStates('job');
        itemStates.apply({ type: 'plan', version: 1, planned: 30 });
        const expected = Array(30).fill('skipped');
        for (const { items, outcome } of records) {
          itemStates.apply({ type: outcome === 'step' ? 'step' : 'result', runs: runsOf(items), outcome });
          for (const item of items) expected[item] = outcome === 'step' ? 'unknown' : outcome;
        }
        itemStates.apply({ type: 'end', reason: 'not tried' });
        assert.deepEqual(
          [...itemStates.all()].map(({ outcome }) => outcome),
          expected,
        );
        for (const [outcome, count] of Object.entries(itemStates.counts)) {
          assert.equal(count, outcome === 'planned' ? 30 : expected.filter((each) => each === outcome).length);
        }
      }),
      { seed: 1 },
    );
  });
});
