/** Finds the queue that each dead letter goes back to. */
import { type QueuescopeError, unsupported } from '../../base/errors';
import { cutNameMark, type Field, type Origin } from '../../model/message/message';
import { allows } from '../../model/connection/access';
import { queuesNamedBy, suggestedOriginProperty } from '../../model/message/originProperty';
import type { Queue } from '../../model/topology';
import { nameArgument } from '../../engine/commands/command';
import type { ActionContext } from '../../engine/writes/action';
import { singleMessages } from './capability';
import { isLive, type ChosenMessage } from './entry';

const mostSampled = 200;

export const originPropertyArgument = {
  originProperty: nameArgument
    .optional()
    .describe("The property that names each message's queue, where an application made the dead letter."),
};

/**
 * Skips the entries whose origin is not a queue that they can return to. Moves and diverts stamp origins too. With
 * `property`, that names the queue, and no reason quotes a value of it that is not a queue's name.
 */
export async function byTarget(
  context: ActionContext,
  source: Queue,
  entries: readonly ChosenMessage[],
  property: string | undefined,
): Promise<{ groups: Map<Queue, ChosenMessage[]>; suggested?: string }> {
  const { reads, signal, round } = context;
  const live = entries.filter(isLive);
  const namesOf = ({ row, kept }: ChosenMessage) => (property ? queuesNamedBy(kept) : (row.origin?.queue ?? []));
  const names = new Set(live.flatMap(namesOf));
  const all = await reads.inventory.queues(signal);
  const queues = all.filter(({ name }) => names.has(name));
  const deadEnds = new Set(await singleMessages(context).writes.deadLetterQueues?.(queues, signal));
  const byName = new Map(queues.map((queue) => [queue.name, queue]));
  const isMissing = !property && names.size > byName.size;
  const diverts = new Set((isMissing ? await reads.inventory.diverts?.(signal) : [])?.map(({ name }) => name));

  const stamped = (origin: Origin | null): Queue | string => {
    if (!origin) return 'it has no origin, so nothing says where it failed';
    if (origin.queue === null) return `it names the address ${origin.address}, but no queue where it failed`;
    const queue = byName.get(origin.queue);
    if (diverts.has(origin.queue)) return `its origin, ${origin.queue}, is a divert and not a queue where it failed`;
    if (!queue && origin.queue.endsWith(cutNameMark)) {
      return `the broker lists only the start of its origin, ${origin.queue}: raise management-message-attribute-size-limit`;
    }
    return queue ?? `its queue, ${origin.queue}, no longer exists`;
  };
  const named = (field: Field | undefined): Queue | string => {
    if (!field) return `it has no property ${property}`;
    const [queue] = queuesNamedBy(field).flatMap((name) => byName.get(name) ?? []);
    if (!queue && field.cut)
      return `the broker lists only the start of its ${property}: raise management-message-attribute-size-limit`;
    if (!queue) return `its ${property} names no queue that exists`;
    const isConfirmed = round?.destinations?.includes(queue.name) ?? true;
    return isConfirmed ? queue : `its ${property} names ${queue.name}, which the confirmation did not list`;
  };
  const targetOf = ({ row, kept }: ChosenMessage): Queue | string => {
    const queue = property ? named(kept) : stamped(row.origin);
    if (typeof queue === 'string') return queue;
    if (deadEnds.has(queue)) return `its origin, ${queue.name}, is a dead-letter queue`;
    if (queue.name === source.name) return 'its origin is the queue that it is on';
    return queue.internal ? `its origin, ${queue.name}, is one of the broker's own queues` : queue;
  };
  const groups = new Map<Queue, ChosenMessage[]>();
  const lost: ChosenMessage[] = [];
  for (const entry of live) {
    const target = targetOf(entry);
    if (typeof target !== 'string') {
      if (!groups.get(target)?.push(entry)) groups.set(target, [entry]);
    } else if (lost.push(entry)) entry.skip = target;
  }
  const suggested = suggestionFor(context, source, lost, all);
  return { groups, ...(suggested !== property && { suggested }) };
}

/** Why the action cannot go by a property, as far as its arguments show. */
export function refusalByProperty({ selector, at }: { selector?: string; at?: string }): QueuescopeError | null {
  if (selector === undefined || at === undefined) return null;
  const problem =
    'A scheduled job with a selector chooses its messages later, so the queues that their property names cannot be confirmed now.';
  return unsupported(problem, 'Run it now, or schedule it without a selector.');
}

export const suggestionOf = (property: string): string =>
  `The property ${property} names a queue. To go by that, give "originProperty": "${property}".`;

/** Only a ref still holds a row's properties. */
export function suggestionFor({ refs, session }: ActionContext, source: Queue, lost: ChosenMessage[], queues: Queue[]) {
  if (lost.length === 0 || !allows(session.profile, source.name, 'content')) return undefined;
  const rows = lost.slice(0, mostSampled).flatMap(({ ref = '' }) => refs.peek(ref)?.row ?? []);
  const names = new Set(queues.map(({ name }) => name));
  // Their origins have been found useless.
  const bare = rows.map(({ properties }) => ({ properties, origin: null }));
  return suggestedOriginProperty(bare, source.name, (name) => names.has(name));
}
