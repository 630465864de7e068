/** A move or copy keeps the message's id, and the broker reports success even where the target then drops it. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageOperation } from '../../../model/capabilities/messageWrites';
import { unsafe } from '../../../base/errors';
import { formatCount } from '../../../base/text';
import type { Queue } from '../../../model/topology';
import { flagIn, type Native, numberIn } from '../../native';
import { requireDestination } from '../destination';
import { isSubscription } from '../inventoryRows';
import type { ListedMessage } from '../messages/browseRow';
import { list } from '../messages/listing';
import type { ClassicNode } from '../node';
import { requirePlainName } from './destinations';

export type Transfer = Extract<MessageOperation, { target: Queue }>;

/** Long enough to notice a producer that connects for each message, or names no queue. */
const watchMs = 250;

export interface MoveTarget {
  /** Why a message must not be sent there, or `null`. */
  refuses(entry: ListedMessage): string | null;
  /** Why it may drop a message all the same, or `null`. */
  doubt: string | null;
  /** How many it has taken since the broker started. */
  added: number;
  departed: number;
  /** Whether the broker lists all that it holds. */
  isListed: boolean;
  hasConsumers: boolean;
  hasProducers: boolean;
}

/** Rejects where messages must not go there, and gives the target's state. `byBroker` is for its own move and copy. */
export async function requireTarget(
  node: ClassicNode,
  source: Queue,
  { kind, target }: Transfer,
  signal: AbortSignal,
  { byBroker }: { byBroker: boolean },
): Promise<Native> {
  const { name } = target;
  if (isSubscription(target)) {
    throw unsafe(`${name} is a subscription, and the broker cannot put a message on one alone.`);
  }
  if (byBroker && name === source.name) {
    throw unsafe(
      'The broker drops a copy of a message on the queue that holds it.',
      'Use Edit and Resend, which sends a new message.',
    );
  }
  requirePlainName(name);
  const state = await requireDestination(node.management, 'Queue', name, signal, [
    'Paused',
    'DequeueCount',
    'QueueSize',
    'EnqueueCount',
    'ConsumerCount',
    'ProducerCount',
  ]);
  if (byBroker && kind === 'move' && flagIn(state, 'Paused')) {
    throw unsafe(
      `${name} is paused, and the broker resumes a queue when a message is moved into it.`,
      'Resume it first, or use Resubmit, which leaves it paused.',
    );
  }
  return state;
}

export async function examineTarget(
  node: ClassicNode,
  source: Queue,
  transfer: Transfer,
  signal: AbortSignal,
): Promise<MoveTarget> {
  const { target } = transfer;
  const { name } = target;
  const state = await requireTarget(node, source, transfer, signal, { byBroker: true });
  const listing = numberIn(state, 'QueueSize') === 0 ? undefined : await list(node, target, signal);
  // The broker tells messages apart by an inner id that no row shows. A copy also has the same time.
  const keyOf = ({ jmsId, row }: ListedMessage) => `${row.timestamp} ${jmsId}`;
  const held = new Set(listing?.all.map(keyOf));
  return {
    added: numberIn(state, 'EnqueueCount') ?? 0,
    departed: numberIn(state, 'DequeueCount') ?? 0,
    isListed: !listing?.unexamined,
    hasConsumers: numberIn(state, 'ConsumerCount') !== 0,
    hasProducers: numberIn(state, 'ProducerCount') !== 0,
    refuses: (entry) =>
      held.has(keyOf(entry)) ? `${name} already holds a message with its id, and would drop this one` : null,
    doubt: listing?.unexamined
      ? `Only ${formatCount(listing.all.length)} of the ${formatCount(listing.size)} messages on ${name} could be examined, and it drops a message whose id it holds`
      : numberIn(state, 'DequeueCount') === 0
        ? null
        : 'A queue drops a message whose id it has seen before, as after a resubmit',
  };
}

/**
 * Rejects if a dropped message could go unnoticed: the target's list would not show it, and other producers move its
 * counter.
 */
export async function requireDropsShow(node: ClassicNode, { name }: Queue, target: MoveTarget, signal: AbortSignal) {
  if (!target.doubt || (target.isListed && !target.hasConsumers)) return;
  if (!target.hasProducers) {
    await sleep(watchMs, undefined, { signal });
    const now = await requireDestination(node.management, 'Queue', name, signal, ['EnqueueCount']);
    if (numberIn(now, 'EnqueueCount') === target.added) return;
  }
  const way = node.endpoint.brokerUrl ? 'a source that can be read over OpenWire' : '"brokerUrl" in the connection';
  throw unsafe(
    `${name} could drop a message unseen while others send to it. A safe move needs ${way}, or its producers stopped.`,
  );
}
