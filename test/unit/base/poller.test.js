import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { QueuescopeError } from '../../../src/base/errors.ts';
import { Poller } from '../../../src/base/poller.ts';

describe('a poller', () => {
  beforeEach(() => mock.timers.enable({ apis: ['setTimeout'] }));
  afterEach(() => mock.timers.reset());

  /** The seconds at which it starts its work, within a minute. */
  async function runsOf(work) {
    const runs = [];
    let second = 0;
    const poller = new Poller(
      () => (runs.push(second), work(runs.length)),
      () => 2000,
    );
    poller.start({ now: true });
    while (second < 60) {
      await new Promise(setImmediate);
      second++;
      mock.timers.tick(1000);
    }
    poller.stop();
    return runs;
  }

  it('never starts while it is still running', async () => {
    assert.deepEqual(await runsOf(() => new Promise((resolve) => setTimeout(resolve, 20_000))), [0, 22, 44]);
  });

  it('backs off on errors, and returns to its pace', async () => {
    const runs = await runsOf(async (run) => {
      if (run <= 3) throw new QueuescopeError('timeout', 'No answer.');
    });
    assert.deepEqual(runs.slice(0, 6), [0, 4, 12, 28, 30, 32]);
  });

  it('stops at a failed login', async () => {
    assert.deepEqual(await runsOf(() => Promise.reject(new QueuescopeError('login', 'Wrong.'))), [0]);
  });
});
