import assert from 'node:assert/strict';
import { Scheduler } from '../../../../src/brokers/classic/scheduler.ts';

describe("Classic's scheduler", () => {
  it('takes jobs that name no destination, as before 6.1, for unknown and not for none', async () => {
    const job = { jobId: 'a', next: '2030-01-01 00:00:00', cronEntry: '', period: 0, repeat: 0 };
    const answer = { ok: true, value: { AllJobs: { a: job } } };
    const scheduler = new Scheduler({ broker: 'broker', bulk: async () => [answer] }, false);
    assert.equal(scheduler.countsOf(answer), null);
    await assert.rejects(scheduler.jobsFor('orders'), { kind: 'unsupported', message: /does not say where/ });
  });
});
