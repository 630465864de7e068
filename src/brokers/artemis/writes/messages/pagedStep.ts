/** How much of a paging queue one step takes, where a call by id reads every page ahead of its message (from 2.53). */
import { recover } from '../../../../base/errors';
import type { MessageRow } from '../../../../model/message/message';
import { queueResource } from '../../management';
import { listRange } from '../../messages/listing';
import { QueueControl } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';
import { agreeing } from './batch';
import type { QueueFacts } from './queueFacts';

/** The broker reads about this many paged messages in seven seconds. */
const mostReadForAStep = 1_000_000;
/** Less than the broker reckons for any message beyond its size. */
const leastOverheadBytes = 400;

export interface Reach {
  /** How many of the leading rows may go by id. */
  byId: number;
  /**
   * Whether one filter may take them. Such a call commits what is in memory before it reads the pages, and can then
   * meet a page again that it has just emptied: it moves those messages twice (seen on 2.57). So none of them may be
   * among the messages that the broker has read ahead from its pages.
   */
  byFilter: boolean;
}

export async function pagedStep(
  node: ArtemisNode,
  source: QueueFacts,
  planned: readonly MessageRow[],
  signal: AbortSignal,
): Promise<Reach> {
  const within = (depth: number) => Math.max(1, Math.floor(mostReadForAStep / Math.max(1, depth)));
  const anywhere = within(source.MessageCount);
  const depth = readAhead(source, planned);
  const control = new QueueControl(node, source.queue, signal);
  const [edge] = depth < source.MessageCount ? (await listRange(control, '', depth, 1)).listed : [];
  const beyond = edge ? planned.findIndex(({ brokerId }) => BigInt(brokerId) >= BigInt(edge.row.brokerId)) : -1;
  if (beyond === 0) return { byId: anywhere, byFilter: true };
  const near = planned.slice(0, beyond < 0 ? undefined : beyond);
  const affordable = edge ? within(depth) : anywhere;
  if (near.length <= affordable) return { byId: near.length, byFilter: false };
  // Rows at the head cost no reading.
  const rows = near.slice(0, node.management.mostRows);
  return {
    byId: Math.max(affordable, await agreeing(node, source.queue, rows, '', rows.length, signal)),
    byFilter: false,
  };
}

/**
 * Resuming a queue that runs changes nothing, but makes the broker read pages into the room at its head. Where the role
 * may not, the messages behind are reported as out of reach.
 */
export async function promptPaging(
  { management }: ArtemisNode,
  source: QueueFacts,
  signal: AbortSignal,
): Promise<void> {
  if (source.Paused) return;
  await management.call(queueResource(source.queue), 'resume()', [], signal).catch(recover(undefined, 'not-permitted'));
}

/** The broker reads ahead only while its queue holds less than its limits in memory, so never deeper than this. */
function readAhead({ settings }: QueueFacts, rows: readonly MessageRow[]): number {
  const limit = (...keys: string[]) => Math.min(...keys.map((key) => settings.positive(key) ?? Infinity));
  const usual =
    settings.number('maxReadPageBytes') === null
      ? 2 * (settings.positive('pageSizeBytes') ?? 10 * 1024 ** 2)
      : Infinity;
  const bytes = Math.min(usual, limit('maxReadPageBytes', 'prefetchPageBytes'));
  const smallest = Math.min(...rows.map(({ size }) => size ?? 0));
  return (
    Math.ceil(Math.min(limit('maxReadPageMessages', 'prefetchPageMessages'), bytes / (smallest + leastOverheadBytes))) +
    1
  );
}
