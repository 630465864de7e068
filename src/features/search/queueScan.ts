import { unsupported } from '../../base/errors';
import { combined, coverageOf, type Coverage } from '../../model/coverage';
import type { Caller } from '../../engine/host';
import type { ContentRead } from '../../engine/reads/readAccess';
import type { Scope } from '../../engine/reads/scope';
import type { SearchParts } from './search';
import { addFlaws, type Flaws, type Step, type TaskOrder, unlimited } from './threadProtocol';
import { ThreadReader } from './threadReader';

export interface QueueScan {
  read: ContentRead;
  selector?: string;
  /** What the thread is to do with each message. */
  order: TaskOrder;
  /** Gets what each time slice has found. It ends the scan by throwing. */
  take(step: Step): void;
}

/**
 * Puts all the waiting messages of one queue through the scan thread: allowed, recorded and with no limit. Where whole
 * messages cannot be had, the thread gets their rows. Call it only for a user's action.
 */
export async function scanQueue(
  { readAccess, reads, scans, schemas, threads }: SearchParts,
  scope: Scope,
  scan: QueueScan,
  caller: Caller,
): Promise<Coverage & { seen: number; flaws: Flaws }> {
  const { read, selector, order } = scan;
  await readAccess.admit(scope, read);
  const [target] = await scans.targets(scope, [await reads.stats.queue(scope, read.queue, caller)], caller);
  if (!target || target.metadataOnly) throw unsupported(`These messages have no body to read. ${target?.metadataOnly}`);
  await scans.askToConvert([target], caller);
  await scans.admit(target, read, caller);
  const tally = { seen: 0, flaws: {} };
  let total = selector === undefined ? target.queue.waitingCount : null;
  const expect = (count: number) => (total = count);
  const take = (step: Step) => {
    tally.seen += step.seen;
    addFlaws(tally.flaws, step);
    scan.take(step);
    caller.onProgress?.(tally.seen, total && Math.max(total, tally.seen));
  };
  const { name, address } = target.queue;
  const place = { profile: reads.profile(scope), queue: name, address: address ?? name };
  const thread = threads.take();
  try {
    const reader = new ThreadReader(thread, { budget: () => unlimited, expect, take }, caller.signal);
    await reader.begin({ ...order, ...place }, await schemas.current());
    const { unavailableReason } = target;
    const { gaps }: Coverage =
      unavailableReason === null
        ? await scans.whole(target, { selector }, reader, caller)
        : await scans.listed(target, selector, caller, (rows) => reader.read(rows.map((row) => ({ row }))));
    return { ...tally, ...combined({ gaps }, coverageOf('cut' in tally.flaws && unavailableReason)) };
  } finally {
    await threads.giveBack(thread);
  }
}
