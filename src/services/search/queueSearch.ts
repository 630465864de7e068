import type { ConnectionProfile } from '../../core/connection/profile';
import { isKind, type QueuescopeError, toQueuescopeError } from '../../core/errors';
import type { Criteria } from '../../core/search/criteria';
import { formatCount, plural } from '../../core/text';
import type { Caller } from '../host';
import type { Place } from '../reads/refs';
import type { HeldPlace, Scans } from '../reads/scans';
import { visibilityOf } from '../reads/shown';
import type { QueuePlan } from './plan';
import type { ThreadReader } from './threadReader';

/** What the search of one queue needs of the whole search. */
export interface SearchRun {
  scans: Scans;
  reader: ThreadReader;
  caller: Caller;
  profile: ConnectionProfile;
  criteria: Criteria;
  /** The most scheduled or in-flight messages of a queue to ask for. */
  mostHeld: number;
  /** By node, why its messaging port failed, so that it is not waited for again at every queue. */
  deadPorts: Map<string | null, QueuescopeError>;
  /** Says which messages come next, and gives a way to ask how many of them have been read. */
  enter(place: Place): () => number;
  gap(reason: string): void;
  /** Says that this many messages were too many to ask for. */
  leftHeld(count: number): void;
}

/** Waiting messages whole if they can be had and as rows if not, then the scheduled ones and those in flight. */
export async function searchQueue(run: SearchRun, plan: QueuePlan): Promise<void> {
  const { queue } = plan.target;
  if (queue.waitingCount !== 0 || (queue.deliveringCount ?? 0) < 0) await searchWaiting(run, plan);
  if ((queue.scheduledCount ?? 0) > 0) await searchHeld(run, plan, 'scheduled', queue.scheduledCount ?? 0);
  if ((queue.deliveringCount ?? 0) > 0) await searchHeld(run, plan, 'in-flight', queue.deliveringCount ?? 0);
}

async function searchWaiting(run: SearchRun, { target }: QueuePlan): Promise<void> {
  const { scans, reader, caller, criteria } = run;
  const seen = run.enter('waiting');
  let why = target.obstacle ?? run.deadPorts.get(target.node)?.message;
  if (why === undefined) {
    const { selector, from, to } = criteria;
    // A count of what the broker matched would give away an id that masking hides.
    const messageId = visibilityOf(run.profile, target.queue.name) === 'exact' ? criteria.messageId : undefined;
    try {
      const partial = await scans.whole(target, { selector, from, to, messageId }, reader, caller);
      return partial ? run.gap(partial) : reader.expect(seen());
    } catch (cause) {
      const error = toQueuescopeError(cause);
      if (seen() > 0 || isKind(error, 'cancelled', 'not-found', 'invalid-input', 'limit', 'internal')) throw error;
      if (!isKind(error, 'unsafe', 'unsupported', 'not-permitted', 'broker')) run.deadPorts.set(target.node, error);
      why = error.message;
    }
  }
  const partial = await scans.listed(target, criteria.selector, caller, (rows) =>
    reader.read(rows.map((row) => ({ row }))),
  );
  if (!target.metadataOnly)
    run.gap(`Only what the broker lists was searched, which is the start of each body and value. ${why}`);
  if (partial) run.gap(partial);
  else reader.expect(seen());
}

async function searchHeld(
  run: SearchRun,
  { target, fields }: QueuePlan,
  place: HeldPlace,
  count: number,
): Promise<void> {
  const { scans, reader, criteria } = run;
  const some = (number: number) => plural(number, `${place} message`);
  if (count > run.mostHeld) {
    run.leftHeld(count);
    return run.gap(
      `${some(count)} went unsearched: the broker would send them all at once, and that is over ${formatCount(run.mostHeld)}.`,
    );
  }
  const held = await scans.held(target, place, criteria.selector, run.caller);
  if (!held)
    return target.metadataOnly ? undefined : run.gap(`${some(count)} went unsearched: the broker does not list them.`);
  const { rows, untold } = held;
  run.enter(place);
  reader.expect(rows.length + untold);
  if (untold > 0) run.gap(`${some(untold)} went unsearched: the listing shows too little to test the selector.`);
  if (rows.length > 0 && (fields.includes('payload') || criteria.payload !== undefined)) {
    run.gap(
      `${some(rows.length)} could be matched by id and properties only: the broker does not show such a message's body.`,
    );
  }
  await reader.read(rows.map((row) => ({ row })));
}
