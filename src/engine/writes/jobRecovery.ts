import { setTimeout as sleep } from 'node:timers/promises';
import { invalid, settle } from '../../base/errors';
import type { Job } from '../../model/job';
import { formatCount, plural } from '../../base/text';
import type { HeldJob } from '../jobs/heldJob';
import type { JobStore } from '../jobs/jobStore';
import { inLightOfOthers } from '../jobs/otherJobs';
import { waitForLock } from '../../base/storage';
import type { Action, ActionContext } from './action';
import type { BrokerAccess } from './brokerAccess';
import { ifFound, setPaused } from './queueLock';

const releaseTries = 3;
const halfMovedWarning =
  'Some messages may be on both queues, and consumers would get them twice. Resume settles that.';

/** Cleans up after an interrupted job: settles unknown outcomes, and resumes queues that are still paused. */
export class JobRecovery {
  constructor(
    private readonly store: JobStore,
    private readonly access: BrokerAccess,
  ) {}

  /** Settles what it can of an ended job by looking at the broker, where it changes nothing. */
  reconcile(id: string, action: Pick<Action, 'reconcile'>, context: ActionContext): Promise<void> {
    return this.holding(id, async (held) => {
      const count = held.job.unknown;
      await this.settleDoubts(held, action, context);
      if ((await this.stillPaused(held.job, context)).length === 0) held.forgetPauses();
      const { unknown: left, done, planned } = held.job;
      const advice = ' The broker shows nothing that settles the rest: look for them before you repeat anything.';
      const settled = `${formatCount(count - left)} of ${plural(count, 'unknown outcome')} settled`;
      if (count > 0) held.note(`Reconciled: ${settled}.${left > 0 ? advice : ''}`);
      if (done === planned) held.update({ status: 'completed' });
      await held.save();
      await this.store.record(held.job, { outcome: 'reconciled' });
    });
  }

  /** The last thing that a running job does. It never rejects: a queue that stays paused is in the job's report. */
  async release(held: HeldJob, action: Action): Promise<void> {
    const { queues } = this.store.files;
    for (let tries = 1; held.job.paused && tries <= releaseTries; tries++) {
      if (tries > 1) await sleep(1000);
      const caller = { signal: AbortSignal.timeout(120_000), interactive: false };
      const work = async (context: ActionContext) => {
        // Once consumers are back, nothing shows any more which messages of the last step arrived.
        const look = await settle(this.settleDoubts(held, action, context));
        // Where it is the target that cannot be asked, a consumer here could get what one there has had.
        if (!look.ok && (tries < releaseTries || held.job.destination)) return;
        if (held.itemStates.mayHaveDoubled) return;
        for (const queue of await this.stillPaused(held.job, context)) {
          // Another job may have found it paused, and be in a step that counts on that.
          const lock = await waitForLock(() => queues.lock(held.job.broker, queue.name), context.signal);
          await setPaused(context, queue, false).finally(() => lock.release());
        }
        held.forgetPauses();
      };
      await settle(this.access.useFor(held.job, caller, work));
      if (held.job.paused && held.itemStates.mayHaveDoubled) return held.note(halfMovedWarning);
    }
  }

  /** A new job takes over from ended ones, with the queues that they left paused or enabled. */
  async handOver(ids: readonly string[], heir: HeldJob): Promise<void> {
    for (const id of ids) {
      await this.holding(id, async (held) => {
        const { paused = [], broker } = held.job;
        if (paused.length > 0 && broker === heir.job.broker) {
          heir.update({ paused: [...new Set([...(heir.job.paused ?? []), ...paused])] });
          await heir.save();
          held.forgetPauses();
        }
        if (held.job.enabled && broker === heir.job.broker) {
          await heir.setEnabled([...(heir.job.enabled ?? []), ...held.job.enabled]);
          await held.setEnabled([]);
        }
        held.update({ resumedAs: heir.job.id });
        await held.save();
      });
    }
  }

  /** Runs `work` while this window holds an ended job. */
  async holding<T>(id: string, work: (held: HeldJob) => Promise<T>): Promise<T> {
    const held = await this.store.claim(id);
    if (!held) throw invalid('Another window holds this job.', 'Try again in ten seconds.');
    return work(held).finally(() => held.release());
  }

  private async settleDoubts(held: HeldJob, action: Pick<Action, 'reconcile'>, context: ActionContext): Promise<void> {
    const items = held.itemStates.doubtful();
    const results = (items.length > 0 && (await action.reconcile?.(context, held.job, items))) || [];
    if (results.length === 0) return;
    const places = items.slice(0, results.length).map(({ index }) => index);
    await held.results(places, await inLightOfOthers(this.store, held.job, items, results));
  }

  private async stillPaused({ paused = [] }: Job, { reads, signal }: ActionContext) {
    const queues = [];
    for (const name of paused) {
      const queue = await ifFound(reads.inventory.queue(name, signal, null));
      if (queue?.paused) queues.push(queue);
    }
    return queues;
  }
}
