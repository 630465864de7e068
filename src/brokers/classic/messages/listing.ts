/** The head of a queue, which is all that management shows, and how much lies beyond it. */
import * as z from 'zod';
import { invalid, isKind, QueuescopeError } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import { formatCount, plural } from '../../../base/text';
import type { Queue } from '../../../model/topology';
import { coverageOf, type Coverage } from '../../../model/coverage';
import { cutIn, CutReply } from '../../../transport/jolokia/replyLimits';
import { nativeOf, numberIn } from '../../native';
import { gone, provenRow } from '../destination';
import { inFlightOf, isSubscription, required, toSubscription, subscriptionAttributes } from '../inventoryRows';
import { type ManagementAnswer, attributesOf, exec, isMissing, read, valueOf } from '../management';
import type { ClassicNode } from '../node';
import { browseCapOf } from '../versions';
import { browseRowSchema, type ListedMessage, toListed } from './browseRow';
import { readMemory } from './memory';
import { brokerIdOf, readBrokerId } from './messageIds';
import { type Filter, testLocally } from './selectors';
import { groupBy } from '../../../base/groupBy';

/** The broker's default for `maxBrowsePageSize`, which an old release does not tell. */
export const usualBrowseLimit = 400;

export interface MessageListing extends Coverage {
  /** Every message that was examined, in delivery order. */
  all: ListedMessage[];
  /** Those of them that the filters match. */
  matches: ListedMessage[];
  /** Those that a consumer may hold. The broker marks none, but lists them last and says how many there are. */
  held: Set<ListedMessage>;
  /** How many the queue holds, in flight included. */
  size: number;
  unexamined: number;
}

const stateAttributes = ['Name', 'QueueSize', 'InFlightCount', 'ConsumerCount'];

function listedIn(answer: ManagementAnswer): ListedMessage[] {
  if (answer?.ok === false && answer.error.fault === 'invalid-selector') {
    throw invalid('The broker cannot read this selector.');
  }
  return valueOf(answer, z.array(browseRowSchema), 'list of messages').map((row) => toListed(row));
}

/** A browse with a selector does not say how many it examined, so one without a selector is sent with it. */
export async function list(
  node: ClassicNode,
  queue: Queue,
  signal: AbortSignal,
  given: readonly (Filter | null)[] = [],
): Promise<MessageListing> {
  const filters = given.filter((filter) => filter !== null);
  if (isSubscription(queue)) return listSubscription(node, queue, filters, signal);
  const { management } = node;
  const mbean = management.destination('Queue', queue.name);
  const remote = filters.flatMap((filter) => ('broker' in filter ? [filter.broker] : []));
  const [before, rows, ...rest] = await management
    .bulk(
      [
        read(mbean, [...stateAttributes, ...browseCapOf(node.identity)]),
        exec(mbean, 'browse()'),
        ...remote.map((selector) => exec(mbean, 'browse(S)', selector)),
        read(mbean, stateAttributes),
      ],
      signal,
    )
    .catch((error: unknown) => {
      if (!isKind(error, 'limit') || node.endpoint.brokerUrl) throw error;
      throw new QueuescopeError('limit', `The messages of ${queue.name} are too large for management to list.`, {
        suggests: 'testConnection',
        nextStep: 'Add "brokerUrl" to the connection.',
        cause: error,
      });
    });
  const states = [before, rest.pop()].map((answer) => provenRow(answer, 'Queue', queue.name));
  const all = named(listedIn(CutReply.start(rows)));
  const cut = cutIn(rows);
  const sizes = states.map((state) => Number(required(state, 'QueueSize')));
  const cap = numberIn(states[0], 'MaxBrowsePageSize') ?? usualBrowseLimit;
  const capped = cut !== undefined || all.length >= cap || all.length === usualBrowseLimit;
  const size = Math.max(all.length, capped ? Math.max(...sizes) : Math.min(...sizes));
  const inFlight = Math.max(...states.map((state) => inFlightOf(state) ?? 0));
  const chosen = rest.map((answer) => new Set(listedIn(CutReply.start(answer)).map(keyOf)));
  const local = matching(
    all.filter((entry) => chosen.every((keys) => keys.has(keyOf(entry)))),
    filters.filter((filter) => 'local' in filter),
  );
  const cause = capped
    ? `The broker shows only the first ${formatCount(all.length)}. ${cut?.message ?? (await whyNoFurther(node, queue, size > all.length, signal))}`
    : "The broker loads no more than the queue's memoryLimit and maxBrowsePageSize allow, or the queue changed meanwhile.";
  return {
    all,
    matches: local.matches,
    held: new Set(all.slice(Math.max(0, all.length - inFlight))),
    size,
    unexamined: size - all.length,
    ...coverageOf(size > all.length ? `${examined(all.length, size)} ${cause}` : local.doubt),
  };
}

async function whyNoFurther(node: ClassicNode, { name }: Queue, isShort: boolean, signal: AbortSignal) {
  if (!node.endpoint.brokerUrl) return 'Add "brokerUrl" to the connection, to reach past its maxBrowsePageSize.';
  const harm = node.harm.reasonFor(node.identity.id, name);
  if (harm !== undefined) return `That is its maxBrowsePageSize, and no browser is attached to ${name}: ${harm}.`;
  const memory = isShort ? await readMemory(node, name, signal) : undefined;
  return memory?.mayLook === false ? memory.why : 'That is its maxBrowsePageSize.';
}

/** Only those of these ids that the head holds, which spares the broker sending every other body. */
export async function listIds(
  node: ClassicNode,
  queue: Queue,
  selector: string,
  signal: AbortSignal,
): Promise<ListedMessage[]> {
  if (isSubscription(queue)) return (await list(node, queue, signal)).all;
  const mbean = node.management.destination('Queue', queue.name);
  const [state, rows] = await node.management.bulk([read(mbean, ['Name']), exec(mbean, 'browse(S)', selector)], signal);
  provenRow(state, 'Queue', queue.name);
  return named(listedIn(rows));
}

export function examined(count: number, size: number): string {
  return `${formatCount(count)} of ${formatCount(size)} examined.`;
}

/** The broker answers with all that the topic keeps for any subscriber, whatever this one has taken or selects. */
async function listSubscription(
  node: ClassicNode,
  queue: Queue,
  filters: Filter[],
  signal: AbortSignal,
): Promise<MessageListing> {
  if (queue.temporary) {
    const size = queue.messageCount ?? 0;
    const reason = `${examined(0, size)} The broker does not show what waits for a subscriber that is not durable.`;
    return { all: [], matches: [], held: new Set(), size, unexamined: size, ...coverageOf(size > 0 && reason) };
  }
  const mbean = required(queue.native ?? {}, 'objectName');
  const [state, rows] = await node.management.bulk(
    [read(mbean, subscriptionAttributes), exec(mbean, 'browse()')],
    signal,
  );
  const now = isMissing(state) ? undefined : toSubscription(nativeOf(attributesOf(state)));
  if (now?.name !== queue.name || now.scope !== queue.scope) throw gone(queue.name, queue.noun);
  const size = now.messageCount ?? 0;
  const kept = size === 0 ? [] : listedIn(rows);
  const all = named(
    kept.filter((entry) => !now.filter || testLocally({ broker: now.filter }, entry).matches !== false),
  );
  const { matches, doubt } = matching(all, filters);
  const shared = 'The broker lists what the topic keeps for any of its subscribers';
  let reason = doubt;
  if (all.length > size)
    reason = `${shared}, so only ${formatCount(size)} of these ${plural(all.length, 'message')} still wait for this one.`;
  else if (all.length < size || kept.length === usualBrowseLimit) {
    reason = `${examined(all.length, size)} ${shared}, up to maxBrowsePageSize in the topic's policy entry.`;
  }
  return { all, matches, held: new Set(), size, unexamined: Math.max(0, size - all.length), ...coverageOf(reason) };
}

function matching(entries: ListedMessage[], filters: Filter[]): { matches: ListedMessage[]; doubt: string | null } {
  let doubt: string | null = null;
  const matches = entries.filter((entry) =>
    filters.every((filter) => {
      const match = testLocally(filter, entry);
      if (match.matches === null) doubt = `The selector could not be tested on every message, because ${match.why}.`;
      return match.matches;
    }),
  );
  return { matches, doubt };
}

/** The start of a body is left out, since two listings need not agree on it. */
const keyOf = ({ jmsId, source }: ListedMessage) =>
  JSON.stringify([
    jmsId,
    source.JMSTimestamp,
    source.PropertiesText,
    source.JMSCorrelationID,
    source.JMSType,
    source.JMSPriority,
    source.JMSXGroupID,
    source.Text?.length,
  ]);

/** Producers choose their own ids over AMQP, and may use one twice. */
function named(entries: ListedMessage[]): ListedMessage[] {
  for (const lookalikes of groupBy(entries, ({ jmsId }) => jmsId).values()) {
    if (lookalikes.length === 1 && readBrokerId(lookalikes[0]?.jmsId ?? '').mark === null) continue;
    for (const alike of groupBy(lookalikes, ({ contentHash }) => contentHash).values()) {
      alike.forEach(
        ({ row, jmsId, contentHash }, place) => (row.brokerId = brokerIdOf(jmsId, `${contentHash}.${place}`)),
      );
    }
  }
  return entries;
}

/** Matches each row of an earlier listing to its current entry. A reused id is another message. */
export function pair(rows: readonly MessageRow[], entries: readonly ListedMessage[]): Map<MessageRow, ListedMessage> {
  const byId = groupBy(entries, ({ jmsId }) => jmsId);
  const pairs = new Map<MessageRow, ListedMessage>();
  const taken = new Set<ListedMessage>();
  for (const row of rows) {
    const { jmsId, mark } = readBrokerId(row.brokerId);
    const candidates = (byId.get(jmsId) ?? []).filter(
      (entry) =>
        !taken.has(entry) &&
        (mark === null
          ? entry.row.timestamp === (row.timestamp ?? entry.row.timestamp)
          : mark.startsWith(entry.contentHash)),
    );
    const entry = candidates.find((each) => each.row.brokerId === row.brokerId) ?? candidates[0];
    if (!entry) continue;
    pairs.set(row, entry);
    taken.add(entry);
  }
  return pairs;
}
