import { cancelled, unsupported } from '../../base/errors';
import { combined, coverageOf, type Coverage, whole } from '../../model/coverage';
import type { Caller } from '../../engine/host';
import type { ContentRead } from '../../engine/reads/readAccess';
import type { ScanTarget } from '../../engine/reads/scans';
import type { Scope } from '../../engine/reads/scope';
import type { SearchParts } from './search';
import { addFlaws, type Flaws, type Step, type TaskOrder, unlimited } from './threadProtocol';
import { ThreadReader } from './threadReader';

export interface QueueScan {
  read: ContentRead;
  selector?: string;
  /** What the thread is to do with each message. */
  order: TaskOrder;
  /** It ends after this many messages, and the coverage does not tell of the rest. */
  most?: number;
  /** Hears where the queue was found, before anything is read. */
  begin?(target: ScanTarget): void;
  /** Gets what each time slice has found. It ends the scan by throwing. */
  take(step: Step): void;
}

/**
 * Puts all the waiting messages of one queue through the scan thread: allowed and recorded. Where whole
 * messages cannot be had, the thread gets their rows. Call it only for a user's action.
 */
export async function scanQueue(
  { readAccess, reads, scans, schemas, threads }: SearchParts,
  scope: Scope,
  scan: QueueScan,
  caller: Caller,
): Promise<Coverage & { seen: number; flaws: Flaws }> {
  const { read, selector, order, most = Infinity } = scan;
  await readAccess.admit(scope, read);
  const [target] = await scans.targets(scope, [await reads.stats.queue(scope, read.queue, caller)], caller);
  if (!target || target.metadataOnly) throw unsupported(`These messages have no body to read. ${target?.metadataOnly}`);
  await scans.askToConvert([target], caller);
  await scans.admit(target, read, caller, Math.min(most, target.queue.messageCount ?? 0));
  scan.begin?.(target);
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
  const budget = () => ({ ...unlimited, scanned: most - tally.seen });
  const enough = cancelled();
  const thread = threads.take();
  try {
    const reader = new ThreadReader(thread, { budget, expect, take }, caller.signal, () => Promise.reject(enough));
    await reader.begin({ ...order, ...place }, await schemas.current());
    const { unavailableReason } = target;
    const { gaps }: Coverage =
      unavailableReason === null
        ? await scans.whole(target, { selector }, reader, caller)
        : await scans.listed(target, selector, caller, (rows) => reader.read(rows.map((row) => ({ row }))));
    return { ...tally, ...combined({ gaps }, coverageOf('cut' in tally.flaws && unavailableReason)) };
  } catch (error) {
    if (error !== enough) throw error;
    return { ...tally, ...whole };
  } finally {
    await threads.giveBack(thread);
  }
}
