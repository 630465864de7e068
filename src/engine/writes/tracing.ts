/** Tells which messages of a step that was cut off arrived, by looking among the newest on their queues. */
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { unsafe } from '../../base/errors';
import { done, unknown, type Job, type Trace, type TracedItem, untried, type ItemResult } from '../../model/job';
import { formerIdProperty, type Envelope, type MessageRow } from '../../model/message/message';
import { valueText } from '../../model/message/valueText';
import { queueId } from '../../model/queueScope';
import type { Queue } from '../../model/topology';
import { groupBy } from '../../base/groupBy';
import type { Action, ActionContext } from './action';
import { ifFound, reread } from './queueLock';

type Marks = Trace['marks'];
type Identity = Pick<Envelope, 'messageId' | 'timestamp'>;

/** For a message to which the broker gives an id and a time of its own. No row has this key. */
export const untraceable = '?';
/**
 * The key of a message with nothing to identify it. Counting can show that it did not arrive, but never that it did.
 */
const featureless = '?0';
const settleMs = 300;
const mostLooks = 20;
const fewQueues = 3;

/** A hash, so that a journal holds no id. One that starts with `?` rests on a time alone, or on nothing. */
function contentHash(id: string | null, time: number | null): string {
  if (id === null) return `?${time ?? 0}`;
  // Some listings give a time in whole seconds.
  const text = `${Math.floor((time ?? 0) / 1000)} ${id.replace(/^(ID:|AMQP_[A-Z_]+:)+/, '').slice(0, 200)}`;
  return createHash('sha256').update(text).digest('base64url').slice(0, 12);
}

/** Listings spell a binary id each in its own way. */
function idOf({ messageId }: Identity): string | null {
  return messageId === null || messageId.type === 'null' || messageId.type === 'binary' ? null : valueText(messageId);
}

export const keyOf = (message: Identity): string => contentHash(idOf(message), message.timestamp || null);

/** As `keyOf`, for a write that keeps the origin and the expiry, which then tell messages with no id apart. */
export function keptKeyOf(row: MessageRow): string {
  return narrowed(keyOf(row), row);
}

function narrowed(key: string, { origin, expiration }: MessageRow): string {
  const mark = /^\d+$/.test(origin?.brokerId ?? '') ? origin?.brokerId : expiration;
  return key.startsWith('?') && mark ? `${key}/${mark}` : key;
}

/** The keys of the messages that this row can be. A broker fills in an id or a time that a message lacks. */
export function keysOf(row: MessageRow): string[] {
  const former = row.properties.find(({ name }) => name === formerIdProperty)?.value;
  const ids = [idOf(row), ...(former ? [valueText(former)] : [])];
  const time = row.timestamp || null;
  const exact = ids.flatMap((id) => (id === null ? [] : [contentHash(id, time), contentHash(id, null)]));
  // Only an AMQP producer can leave out both.
  const mayBeBare = idOf(row) === null ? time === null : row.protocol === 'AMQP' && idOf(row) === row.locator?.id;
  const bare = [...(time === null ? [] : [contentHash(null, time)]), ...(mayBeBare ? [featureless] : [])];
  return [...new Set([...exact, ...bare, ...bare.map((key) => narrowed(key, row))])];
}

const departedFrom = ({ acknowledged, expired, killed }: Queue) =>
  acknowledged === null ? null : acknowledged + (expired ?? 0) + (killed ?? 0);

/** Call it immediately before the step. `queues` are all that its messages can reach. */
export async function traceTo(
  context: ActionContext,
  queues: readonly Queue[],
  keys: string[],
  signal: AbortSignal,
): Promise<Trace> {
  const ids = new Set(queues.map(queueId));
  const now =
    queues.length > fewQueues
      ? (await context.reads.inventory.queues(signal)).filter((queue) => ids.has(queueId(queue)))
      : (await Promise.all(queues.map((queue) => ifFound(reread(context, queue, signal))))).flatMap((now) => now ?? []);
  const marks = now.map((queue) => ({
    queue: queue.name,
    scope: queue.scope,
    added: queue.added,
    departed: departedFrom(queue),
    inFlight: queue.deliveringCount ?? 0,
  }));
  return { marks, keys };
}

/** For each item, whether it arrived, or `null` where nothing shows that. */
export async function arrivalsOf(
  source: ActionContext,
  given: Job,
  items: readonly TracedItem[],
): Promise<(boolean | null)[]> {
  if (items.length === 0) return [];
  const context = given.destination ? await source.reach(given.destination) : source;
  // A job pauses no queue of another connection.
  const job = given.destination ? { ...given, paused: undefined } : given;
  const steps = groupBy(items, ({ trace }) => trace?.marks);
  const verdicts = new Map<TracedItem, boolean | null>();
  for (const [marks = [], own] of steps) {
    const keys = own.map(({ trace }) => trace?.key ?? untraceable);
    const each: (boolean | null)[][] = [];
    for (const mark of marks) each.push(await lookAtRest(context, job, mark, keys));
    const lookalikes = new Set(marks.length > 1 ? keys.filter((key, at) => keys.indexOf(key) !== at) : []);
    own.forEach((item, at) => {
      const seen = each.map((verdict) => verdict[at]);
      // Lookalikes may have been shared out among the queues.
      const isShared =
        lookalikes.has(keys[at] ?? '') && each.some((verdict) => verdict[keys.indexOf(keys[at] ?? '')] !== false);
      const isAbsent = seen.length > 0 && seen.every((verdict) => verdict === false) && !isShared;
      verdicts.set(item, seen.includes(true) ? true : isAbsent ? false : null);
    });
  }
  return items.map((item) => verdicts.get(item) ?? null);
}

export const asBefore = ({ reason, kind }: TracedItem): ItemResult => ({
  ...unknown(reason ?? 'nothing shows what became of it'),
  kind,
});

/** For a write that only sends. */
export const reconcileArrival: NonNullable<Action['reconcile']> = async (context, job, items) => {
  const arrived = await arrivalsOf(context, job, items);
  return items.map((item, at) =>
    arrived[at] === null ? asBefore(item) : arrived[at] ? done : untried('not done: it did not arrive'),
  );
};

/** The broker goes on with a request whose connection was cut, so this reads until two reads agree. */
async function lookAtRest(context: ActionContext, job: Job, mark: Marks[number], keys: readonly string[]) {
  const { sending } = context.writes;
  // A queue that may only forward would have none of them, whether or not they arrived.
  const forwards =
    mark.added === 0 && mark.scope === undefined && sending?.forwardsUnseen
      ? await sending.forwardsUnseen(mark.queue, context.signal)
      : false;
  if (forwards !== false) return keys.map(() => null);
  let before = await look(context, job, mark, keys);
  for (let looks = 1; looks < mostLooks; looks++) {
    await sleep(settleMs, undefined, { signal: context.signal });
    const now = await look(context, job, mark, keys);
    const found = now.map((verdict, at) => before[at] || verdict);
    if (found.every((verdict, at) => verdict === before[at])) return found;
    before = found;
  }
  throw unsafe(`These messages are still arriving on ${mark.queue}.`, 'Reconcile again in a moment.');
}

async function look(context: ActionContext, job: Job, mark: Marks[number], keys: readonly string[]) {
  const { reads, signal } = context;
  const queue = await ifFound(reads.inventory.queue(mark.queue, signal, mark.scope ?? null));
  if (!reads.browsing || !queue || queue.forwardsOnly) return keys.map(() => null);
  const rows: { order: number; keys: string[] }[] = [];
  const seen = new Set<string>();
  const note = (row: MessageRow, isScheduled = false) => {
    // Either the broker's ids rise, or it lists messages as they arrived and counts scheduled ones only when due.
    const order = /^\d+$/.test(row.brokerId) ? Number(row.brokerId) : isScheduled ? Infinity : row.locator?.arrivedAt;
    if (!seen.has(row.brokerId)) rows.push({ order: order ?? rows.length, keys: keysOf(row) });
    seen.add(row.brokerId);
  };
  let isWhole = true;
  for (const { row } of (queue.deliveringCount && (await reads.browsing.inFlight?.(queue, signal))) || []) note(row);
  for await (const page of reads.browsing.rows(queue, { onGap: () => (isWhole = false) }, signal))
    for (const row of page) note(row);
  for (const { row } of (queue.scheduledCount !== 0 && (await reads.browsing.scheduled?.(queue, signal))) || [])
    note(row, true);
  const now = await reread(context, queue, signal);
  const departed = departedFrom(now);
  if (now.added === null || departed === null || mark.added === null || mark.departed === null)
    return keys.map(() => null);
  // A restart begins the counters again, with what the queue holds.
  const hasRestarted = now.added < mark.added || departed < mark.departed;
  const arrivals = now.added - (hasRestarted ? mark.added - mark.departed : mark.added);
  // Under the job's pause, consumers can finish only what they held. Anything more was taken in some other way.
  const isHeld =
    now.paused && job.paused?.includes(mark.queue) && !hasRestarted && departed - mark.departed <= (mark.inFlight ?? 0);
  const isStill = isWhole && (isHeld || departed === (hasRestarted ? 0 : mark.departed));
  const later = rows.filter(({ order }) => order === Infinity).length;
  const fresh = rows
    .reverse()
    .sort((a, b) => (a.order === b.order ? 0 : b.order - a.order))
    .slice(0, later + Math.max(0, arrivals));
  const byKey = new Map<string, typeof rows>();
  for (const row of fresh) for (const key of row.keys) if (!byKey.get(key)?.push(row)) byKey.set(key, [row]);
  const unexplained = new Set(fresh);
  const matched = keys.map((key) => {
    // Where consumers have taken some, older lookalikes are among the newest.
    const candidates = isStill || !key.startsWith('?') ? (byKey.get(key) ?? []) : [];
    for (let row = candidates.pop(); row; row = candidates.pop()) if (unexplained.delete(row)) return true;
    return false;
  });
  const isAllSeen = !hasRestarted && arrivals === matched.filter(Boolean).length;
  return keys.map((key, at) => {
    if (matched[at]) return key === featureless ? null : true;
    return isAllSeen || (isStill && (!key.startsWith('?') || unexplained.size === 0)) ? false : null;
  });
}

/** For an encoded message that is about to be sent. */
export function keyOfRaw({ writes: { sending } }: ActionContext, raw: Uint8Array): string {
  try {
    return sending && (sending.keepsId?.(raw) ?? true)
      ? keyOf(sending.headOf?.(raw) ?? sending.decode(raw))
      : untraceable;
  } catch {
    // A message with a malformed body is put back all the same.
    return untraceable;
  }
}
