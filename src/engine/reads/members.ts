/** Finds the messages of a failure again, among whatever its queue holds by now. */
import { invalid } from '../../base/errors';
import type { Browsing, RowsRequest } from '../../model/capabilities/browsing';
import type { RowIdentity } from '../../model/capabilities/scanning';
import type { Envelope, Message, MessageRow, Origin } from '../../model/message/message';
import { valueText } from '../../model/message/valueText';
import type { Queue } from '../../model/topology';
import type { Gap } from '../../model/coverage';
import type { ReadSession } from '../connections/session';
import { contentHashNow, contentHashOf } from './contentHash';
import { browsingOf } from './readAccess';
import { type FailureTarget, requireSameBroker } from './refs';

/** The time tells a message from its own return, on a broker where it keeps its id. */
export const keyByIdentity = ({ brokerId, locator }: RowIdentity): string =>
  locator ? `b${brokerId}@${locator.arrivedAt}` : `b${brokerId}`;

/** A broker that lists no content may give the time of arrival as the row's own. */
const keyByListing = ({ brokerId, locator, timestamp }: MessageRow) => (locator ? null : `b${brokerId}@${timestamp}`);

/** A message gets a new id in its queue each time that it is sent back there. A listing may cut a long name. */
const keyByOrigin = (origin: Origin | null) =>
  origin?.brokerId ? `o${origin.brokerId} ${origin.queue?.slice(0, 100)}` : null;

/** Whether two messages with this key can differ in content. */
export const mayBeShared = (key: string): boolean => key.startsWith('o');

/** Whether some of them have nothing that would tell them from their own return, or from a later twin. */
export const goesByContent = ({ members }: FailureTarget): boolean => /[[,]"c/.test(members);

/** A row spells a binary id otherwise than its message does. */
const plainId = ({ messageId: id }: Envelope) =>
  !id || id.type === 'null' || id.type === 'binary' ? '' : valueText(id).replace(/^ID:/, '').slice(0, 100);

/** What a scan keeps of a message: the broker's id, or the one that it had where it failed, or its own and a hash of its content. */
export function memberKey(message: Message, identity: RowIdentity | null, origin: Origin | null): string {
  return identity
    ? keyByIdentity(identity)
    : (keyByOrigin(origin) ?? `c${contentHashNow(message)} ${plainId(message)}`);
}

/**
 * The rows of those that still wait, in queue order but for the ones known by their content, which come last. Those
 * have to be read again, so call it only for a user's action.
 */
export async function* memberRows(
  browsing: Browsing,
  queue: Queue,
  { members, selector, scope }: FailureTarget,
  { limit = Infinity, onGap }: Omit<RowsRequest, 'selector'>,
  signal: AbortSignal,
): AsyncGenerator<MessageRow[], void> {
  if (scope !== queue.scope)
    throw invalid(`This failure belongs to the ${queue.name} of ${scope}, not of ${queue.scope}.`);
  const keys = JSON.parse(members) as string[];
  const unfound = new Map<string, number>();
  const byId = new Map<string, string[]>();
  for (const key of keys) {
    unfound.set(key, (unfound.get(key) ?? 0) + 1);
    if (!key.startsWith('c')) continue;
    const id = key.slice(key.indexOf(' ') + 1);
    if (!byId.get(id)?.push(key)) byId.set(id, [key]);
  }
  let room = Math.min(limit, keys.length);
  const claim = (key: string | null | undefined) => {
    const count = key && room > 0 && unfound.get(key);
    if (count) unfound.set(key, count - 1);
    return Boolean(count) && room-- > 0;
  };

  const candidates: MessageRow[] = [];
  const listedWith = new Map<string, number>();
  for await (const page of room > 0 ? browsing.rows(queue, { selector, onGap }, signal) : []) {
    yield page.filter((row) => {
      if (claim(keyByIdentity(row)) || claim(keyByListing(row)) || claim(keyByOrigin(row.origin))) return true;
      if (byId.size === 0 || row.origin?.brokerId) return false;
      const id = plainId(row);
      if (byId.has(id) || byId.has('') || browsing.listsNoContent) candidates.push(row);
      if (byId.has(id)) listedWith.set(id, (listedWith.get(id) ?? 0) + 1);
      return false;
    });
    if (room === 0) return;
  }
  for await (const opened of candidates.length > 0 ? browsing.openMany(queue, candidates, signal) : []) {
    if (opened.join === 'gone') continue;
    const { row, message, join } = opened;
    const [id, hash] = [plainId(browsing.listsNoContent ? message : row), await contentHashOf(message)];
    // Where the body cannot be read again, only an id that no other message has makes the row certain enough.
    const isSole = join === 'listing' && id !== '' && byId.get(id)?.length === 1 && listedWith.get(id) === 1;
    if (claim(`c${hash} ${id}`) || claim(`c${hash} `) || (isSole && claim(byId.get(id)?.[0]))) yield [row];
    if (room === 0) return;
  }
}

/** `memberRows` as one list, with what the broker left unlisted. */
export async function listMembers(
  session: ReadSession,
  queue: Queue,
  failure: FailureTarget,
  limit: number,
  signal: AbortSignal,
) {
  requireSameBroker(failure, session.identity.id);
  const found = { rows: [] as MessageRow[], gaps: [] as Gap[] };
  const onGap = ({ reason }: Gap) => found.gaps.push({ reason });
  for await (const page of memberRows(browsingOf(session), queue, failure, { limit, onGap }, signal))
    for (const row of page) found.rows.push(row);
  return found;
}
