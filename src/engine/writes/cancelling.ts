import { readUntil } from '../../base/waiting';
import { hasEnded, type JobReport } from '../../model/job';
import type { JobStore } from '../jobs/jobStore';
import type { HeldJob } from '../jobs/heldJob';
import type { WriteOptions } from './action';
import { justificationIn } from './justification';
import { ifWaiting } from './schedule';

const cancelWaitMs = 15_000;

/** No policy, broker or audit failure can block a cancel. The step under way finishes, so that its outcome is known. */
export async function cancelJob(store: JobStore, id: string, options: WriteOptions = {}): Promise<JobReport> {
  const job = await store.get(id);
  if (hasEnded(job)) return store.report(id);
  const here = store.heldHere().find((held) => held.job.id === id);
  here?.stop.abort('cancelled');
  await store.files.askToCancel(id).catch(() => undefined);
  await here?.released;
  const end = async (held: HeldJob) => {
    await held.end('cancelled', 'not tried: the job was cancelled');
    await store.recordEnd(held);
  };
  const isOver = async () => hasEnded(await store.get(id)) || (await ifWaiting(store, id, end));
  await readUntil(isOver, Boolean, { withinMs: cancelWaitMs, everyMs: 100 });
  const { reason, changeReference } = justificationIn(options);
  const report = await store.report(id);
  const event = { action: 'cancelJob', reason, changeReference: changeReference ?? undefined };
  await store.record(report, event).catch(() => undefined);
  return report;
}
