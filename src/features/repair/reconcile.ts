/** Settles unknown outcomes by looking where the messages are now. Nothing here changes the broker. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { RowsRequest } from '../../model/capabilities/browsing';
import { overLimit, unsafe } from '../../base/errors';
import {
  done,
  failed,
  halfMoved,
  mayBeCopied,
  setAside,
  skipped,
  unknown,
  type ItemResult,
  type Job,
  type JobItem,
  type TracedItem,
  untried,
} from '../../model/job';
import type { MessageRow } from '../../model/message/message';
import type { Queue } from '../../model/topology';
import type { MessagePlace } from '../../engine/reads/refs';
import type { Action, ActionContext } from '../../engine/writes/action';
import { ifFound } from '../../engine/writes/queueLock';
import { arrivalsOf, asBefore } from '../../engine/writes/tracing';
import { singleMessages } from './capability';

type Reconcile = NonNullable<Action['reconcile']>;

const settleMs = 300;
const mostLooks = 20;

const refuse = (why: string): void => {
  throw overLimit(why);
};

/** Where on the queue each of these broker ids is. One that is missing has left it, unless `onShort` is told why not. */
export async function placesOf(
  context: ActionContext,
  name: string,
  ids: ReadonlySet<string>,
  scope?: string,
  onShort = refuse,
) {
  const { reads, signal } = context;
  const { browsing } = singleMessages(context);
  const queue = await reads.inventory.queue(name, signal, scope);
  const places = new Map<string, MessagePlace>();
  const note = (place: MessagePlace, rows: MessageRow[]) => {
    // A job that ran through management alone knows its messages by management's ids.
    for (const { brokerId, locator } of rows) {
      for (const id of [brokerId, locator?.id]) if (id !== undefined && ids.has(id)) places.set(id, place);
    }
  };
  // A message that was within a fixed head has only moved forward since. What memory shows can shrink.
  const onGap: RowsRequest['onGap'] = ({ reason: why, recedes }) => {
    if (recedes && places.size < ids.size) onShort(why);
  };
  for await (const page of browsing.rows(queue, { onGap }, signal)) note('waiting', page);
  const rowsOf = (held: { row: MessageRow }[] = []) => held.map(({ row }) => row);
  if (queue.scheduledCount !== 0) note('scheduled', rowsOf(await browsing.scheduled?.(queue, signal)));
  if (queue.consumerCount) note('in-flight', rowsOf(await browsing.inFlight?.(queue, signal)));
  return places;
}

/** The broker goes on with a request whose connection was cut, so this reads until two reads agree. */
async function placesAtRest(context: ActionContext, name: string, items: readonly JobItem[], onShort = refuse) {
  const ids = new Set(items.flatMap(({ brokerId }) => brokerId ?? []));
  let before = await placesOf(context, name, ids, undefined, onShort);
  for (let looks = 1; looks < mostLooks; looks++) {
    await sleep(settleMs, undefined, { signal: context.signal });
    const now = await placesOf(context, name, ids, undefined, onShort);
    if (now.size === before.size && [...now].every(([id, place]) => before.get(id) === place)) return now;
    before = now;
  }
  throw unsafe(`These messages are still leaving ${name}.`, 'Reconcile again in a moment.');
}

/** For a write that takes messages off their queue. A moved one is done only once it has been seen where it went. */
export function reconcileDeparture(how: 'moved' | 'removed'): Reconcile {
  return async (context, job, items) => {
    const { queue } = job;
    if (queue === null || !items.some(({ brokerId }) => brokerId)) return items.map(asBefore);
    if (job.destination) return acrossConnections(context, job, queue, items);
    const places = await placesAtRest(context, queue, items);
    const departed = items.filter(({ brokerId }) => brokerId !== undefined && !places.has(brokerId));
    const arrived = how === 'moved' && departed.length > 0 ? await arrivals(context, queue, departed) : null;
    const aside = new Set(how === 'removed' ? await context.writes.messages?.aside?.list(job.id, context.signal) : []);
    const copied = await arrivalsOf(context, job, items);
    return items.map((item, at): ItemResult => {
      if (item.brokerId === undefined) return asBefore(item);
      const stays = places.has(item.brokerId);
      // A move that sends anew may have been interrupted between the send and the removal.
      if (item.outcome === 'failed')
        return stays ? failed(item.reason ?? '') : { ...done, reason: 'the original has since left' };
      if (copied[at] || item.isCopied) return stays ? halfMoved(item.target ?? 'Its target') : done;
      if (item.trace && copied[at] === null && stays) return mayBeCopied;
      if (stays) return untried(`not done: it is still on ${queue}`);
      if (aside.has(item.brokerId)) return setAside;
      if (item.kind === 'set-aside') return done;
      if (!arrived) return { ...done, reason: `it is no longer on ${queue}` };
      if (arrived.has(item.brokerId)) return done;
      return unknown(`it has left ${queue}, but is not waiting where it was to go; a consumer may have taken it`);
    });
  };
}

/** Such a job removes no original before its journal says that the target has the copy. */
async function acrossConnections(context: ActionContext, job: Job, queue: string, items: readonly TracedItem[]) {
  let isWhole = true;
  const places = await placesAtRest(context, queue, items, () => (isWhole = false));
  const sought = items.filter(({ isCopied }) => !isCopied);
  const arrived = (await arrivalsOf(context, job, sought)).values();
  return items.map((item): ItemResult => {
    const isCopied = item.isCopied || arrived.next().value;
    if (item.brokerId === undefined) return asBefore(item);
    const isUnseen = !isWhole && !places.has(item.brokerId);
    if (isUnseen && item.isCopied)
      return unknown(
        `its target has a copy, and whether the original has left shows only once all of ${queue} can be listed`,
      );
    const stays = isUnseen || places.has(item.brokerId);
    if (isCopied) return stays ? halfMoved(item.target ?? 'Its target') : done;
    if (stays) return isCopied === false ? untried(`not done: it is still on ${queue}`) : mayBeCopied;
    const left = `something else took it from ${queue}`;
    return isCopied === false ? skipped(left) : unknown(`${left}, and nothing shows whether its target got a copy`);
  });
}

/** The ids that these messages had on the source, for those that are now at their destination. */
async function arrivals(context: ActionContext, source: string, items: readonly JobItem[]): Promise<Set<string>> {
  const { reads, signal } = context;
  const all = await reads.inventory.queues(signal);
  const named = new Set(items.map(({ target }) => target));
  let destinations: Queue[] = all.filter(({ name }) => named.has(name));
  if (named.has(undefined)) {
    const [detail] = await reads.monitoring.queueDetails([await reads.inventory.queue(source, signal)], signal);
    const addresses = [detail?.deadLetterAddress, detail?.expiryAddress];
    destinations = all.filter(({ address }) => address !== null && addresses.includes(address));
  }
  const ids = new Set<string>();
  // One that is out of sight stays unknown.
  const request = { selector: reads.monitoring.failedIn?.(source), onGap: () => undefined };
  for (const destination of destinations) {
    for await (const page of singleMessages(context).browsing.rows(destination, request, signal)) {
      // A broker either keeps a moved message's id, or records the one that it had.
      for (const { brokerId, origin, locator } of page) {
        ids.add(origin?.brokerId ?? brokerId);
        if (locator) ids.add(locator.id);
      }
    }
  }
  return ids;
}

export const reconcileDelivery: Reconcile = async (context, { queue }, items) => {
  if (queue === null) return items.map(asBefore);
  const places = await placesAtRest(context, queue, items);
  return items.map((item) => {
    if (item.brokerId === undefined) return asBefore(item);
    return places.get(item.brokerId) === 'scheduled' ? untried('not done: it is still scheduled') : done;
  });
};

export const reconcileQueueDeletion: Reconcile = async (context, job, items) => {
  await sleep(settleMs, undefined, { signal: context.signal });
  if (!(await ifFound(context.reads.inventory.queue(job.queue ?? '', context.signal)))) return items.map(() => done);
  // A client may have created it anew, which only its messages can show.
  return reconcileDeparture('removed')(context, job, items);
};
