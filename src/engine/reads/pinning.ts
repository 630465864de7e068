/** A search reads whole messages, which carry no broker id. This finds the row of each one again. */
import type { Browsing, OpenedMessage, Resolution } from '../../model/capabilities/browsing';
import type { MessageRow } from '../../model/message/message';
import { groupsOf } from '../../base/yielding';
import { groupBy } from '../../base/groupBy';
import { listOf, plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import { contentHashOf } from './contentHash';
import type { RefTarget, SearchedMessage } from './refs';

/** `reason` is a clause: "it is no longer waiting on the queue". */
export type Pin = { status: 'one'; row: MessageRow } | { status: 'gone' | 'ambiguous'; reason: string };

type Unpinned = RefTarget & { searched: SearchedMessage };

/** Few enough for one filter to name, so that the rest of a deep queue is neither listed nor read. */
const hitsAtOnce = 500;
const gone: Pin = { status: 'gone', reason: 'it is no longer waiting on the queue' };

/** Whether the target is a search hit whose row has no broker id yet. */
export function isUnpinned(refTarget: RefTarget): refTarget is Unpinned {
  return refTarget.searched !== undefined && refTarget.row.brokerId === '';
}

/**
 * The row of each ref target, in the order asked. Only search hits cost a request, and may be gone or ambiguous. Each
 * candidate's whole body is compared with the hit's, so call this only for a user's action.
 */
export async function pin(
  browsing: Browsing,
  queue: Queue,
  refTargets: readonly RefTarget[],
  signal: AbortSignal,
): Promise<Pin[]> {
  const pins = new Map<RefTarget, Pin>();
  const claims = new Map<string, { row: MessageRow; hits: Unpinned[] }>();
  for (const [hit, found] of await resolve(browsing, queue, refTargets, signal, 'write')) {
    if (found.status === 'ambiguous') pins.set(hit, lookalikes(found.candidates));
    else if (found.status === 'gone') pins.set(hit, gone);
    else claims.set(found.row.brokerId, { ...found, hits: [...(claims.get(found.row.brokerId)?.hits ?? []), hit] });
  }
  const rows = [...claims.values()].map(({ row }) => row);
  for await (const opened of rows.length > 0 ? browsing.openMany(queue, rows, signal) : []) {
    const contentHash =
      opened.join === 'gone' || opened.join === 'listing' ? null : await contentHashOf(opened.message);
    for (const hit of claims.get(opened.row.brokerId)?.hits ?? []) {
      // Where the body cannot be read again, only an id makes the row certain enough.
      const unread = opened.join === 'listing';
      if (unread ? hit.searched.message.messageId !== null : contentHash === hit.searched.contentHash)
        hit.row = opened.row;
      else pins.set(hit, unread ? { status: 'ambiguous', reason: 'it has no id, and could not be read again' } : gone);
    }
  }
  return refTargets.map((each) => pins.get(each) ?? (isUnpinned(each) ? gone : { status: 'one', row: each.row }));
}

/**
 * The whole messages of those ref targets that are still waiting. For reading, any message with a hit's properties and
 * body will do, so identical messages need not be told apart.
 */
export async function* openRefTargets(
  browsing: Browsing,
  queue: Queue,
  refTargets: readonly RefTarget[],
  signal: AbortSignal,
): AsyncGenerator<OpenedMessage, void> {
  const given = new Set<string>();
  for (const some of refTargets.some(isUnpinned) ? groupsOf(refTargets, hitsAtOnce) : [refTargets]) {
    yield* openSome(browsing, queue, some, given, signal);
  }
}

/** For display: the broker's id of each hit that one row alone fits. No body is compared, so a write must still `pin`. */
export async function likelyBrokerIds(
  browsing: Browsing,
  queue: Queue,
  refTargets: readonly RefTarget[],
  signal: AbortSignal,
): Promise<Map<RefTarget, string>> {
  // Where rows have no content, finding one means reading the whole queue again.
  if (browsing.listsNoContent) return new Map();
  const sole = (await resolve(browsing, queue, refTargets, signal)).flatMap(([hit, found]) =>
    found.status === 'one' ? [{ hit, id: found.row.brokerId }] : [],
  );
  const claims = groupBy(sole, ({ id }) => id);
  return new Map(sole.filter(({ id }) => claims.get(id)?.length === 1).map(({ hit, id }) => [hit, id]));
}

/** `given` holds the broker ids of the messages that have been handed over, which no other ref target may claim. */
async function* openSome(
  browsing: Browsing,
  queue: Queue,
  refTargets: readonly RefTarget[],
  given: Set<string>,
  signal: AbortSignal,
): AsyncGenerator<OpenedMessage, void> {
  const known = new Map(refTargets.filter((each) => !isUnpinned(each)).map(({ row }) => [row.brokerId, row]));
  const rows = new Map(known);
  const sought = new Map<string, number>();
  /** Rows that are the only candidate of a hit with an id. */
  const likely = new Set<string>();
  let left = known.size;
  for (const [{ searched }, found] of await resolve(browsing, queue, refTargets, signal)) {
    if (found.status === 'gone') continue;
    if (found.status === 'ambiguous' && found.untied) {
      const hashes = await Promise.all(found.untied.map(({ message }) => contentHashOf(message)));
      const same = found.untied[hashes.indexOf(searched.contentHash)];
      if (same) yield same;
      continue;
    }
    for (const row of found.status === 'one' ? [found.row] : found.candidates) rows.set(row.brokerId, row);
    if (found.status === 'one' && searched.message.messageId) likely.add(found.row.brokerId);
    sought.set(searched.contentHash, (sought.get(searched.contentHash) ?? 0) + 1);
    left++;
  }
  if (left === 0) return;
  for await (const opened of browsing.openMany(queue, [...rows.values()], signal)) {
    if (opened.join === 'gone' || given.has(opened.row.brokerId)) continue;
    if (!known.has(opened.row.brokerId) && !(opened.join === 'listing' && likely.has(opened.row.brokerId))) {
      const contentHash = await contentHashOf(opened.message);
      const wanted = sought.get(contentHash);
      if (!wanted) continue;
      sought.set(contentHash, wanted - 1);
    }
    given.add(opened.row.brokerId);
    yield opened;
    if (--left === 0) return;
  }
}

async function resolve(
  browsing: Browsing,
  queue: Queue,
  refTargets: readonly RefTarget[],
  signal: AbortSignal,
  purpose: 'read' | 'write' = 'read',
) {
  const hits = refTargets.filter(isUnpinned);
  if (hits.length === 0) return [];
  const prints = hits.map(({ searched }) => browsing.fingerprintOf(searched.message));
  const found = await browsing.resolve(queue, prints, signal, purpose);
  return hits.map((hit, at): [Unpinned, Resolution] => [hit, found[at] ?? { status: 'gone' }]);
}

function lookalikes(candidates: readonly MessageRow[]): Pin {
  if (candidates.length === 0)
    return { status: 'ambiguous', reason: 'nothing shows which of the listed messages it is' };
  const ids = listOf(candidates.slice(0, 100).map(({ brokerId }) => brokerId));
  const which = candidates.length > 100 ? '' : ` (broker id ${ids})`;
  return {
    status: 'ambiguous',
    reason: `the broker lists ${plural(candidates.length, 'message')} that could be it${which}, and nothing shows for certain which it is`,
  };
}
