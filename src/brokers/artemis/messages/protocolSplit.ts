/**
 * The broker can cut or destroy a message when it converts it. So a queue is read as two "halves", its AMQP messages
 * and its Core messages, each over its own protocol.
 */
import type { ScanProtocol } from '../../../model/capabilities/scanning';
import { QueuescopeError } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import { numberNamed, valueNamed } from '../../../transport/jms';
import type { ArtemisNode } from '../node';
import type { MessagingPorts } from './messagingPorts';
import type { QueueControl } from './queueControl';

/**
 * In a filter, an AMQP message always has a number under this name, whereas Core stores that number under another. A
 * STOMP header of this name is stored as text, and LIKE never matches a number.
 */
const splitter = 'JMSXGroupSeq';
/**
 * An old client or the Core API can put a number there all the same. So unless it is the 0 of an AMQP message in no
 * group, another sign of AMQP is wanted. The last two come last since they make the broker decode its properties.
 */
const isAmqp = [
  `${splitter} = 0 AND AMQGroupID IS NULL`,
  '"m.x-opt-jms-dest" IS NOT NULL',
  '_AMQ_AD IS NOT NULL',
  'AMQGroupID IS NOT NULL AND _AMQ_GROUP_ID IS NULL',
].join(' OR ');
export const halfFilters: Record<ScanProtocol, string> = {
  core: `${splitter} IS NULL OR ${splitter} LIKE '%' OR NOT (${isAmqp})`,
  amqp: `${splitter} NOT LIKE '%' AND (${isAmqp})`,
};

/**
 * A Core message that `halfFilters` takes for AMQP. The broker gives `_AMQ_AD` to every AMQP message that it routes.
 * Asking for that makes it decode the properties of each that no JMS client sent, and keep them in memory.
 */
export const strayFilter = `${splitter} = 0 AND AMQGroupID IS NULL AND "m.x-opt-jms-dest" IS NULL AND _AMQ_AD IS NULL`;
/** At that cost, these leave no stray. */
export const exactHalfFilters: Record<ScanProtocol, string> = {
  core: `${halfFilters.core} OR (${strayFilter})`,
  amqp: `${halfFilters.amqp} AND NOT (${strayFilter})`,
};

export const isStray = (row: MessageRow): boolean => row.protocol === 'CORE' && storedProtocolOf(row) === 'amqp';

export const otherHalf = (half: ScanProtocol): ScanProtocol => (half === 'core' ? 'amqp' : 'core');

/** `halfFilters` does not tell a Core message that holds 0 under that very name, and is in no group, from an AMQP one. */
export function storedProtocolOf({ protocol, properties, groupId }: MessageRow): ScanProtocol {
  const isZero = valueNamed(properties, splitter)?.type !== 'string' && numberNamed(properties, splitter) === 0;
  return protocol === 'AMQP' || (isZero && groupId === null) ? 'amqp' : 'core';
}

/** Why these rows of the AMQP half must not be read, or `null`. */
export function whyAmqpUnreadable(rows: readonly MessageRow[]): string | null {
  return rows.some((row) => row.protocol === 'CORE')
    ? `The broker would convert a Core message whose property ${splitter} is 0 and that is in no group. Leave that one out, or move it to another queue.`
    : null;
}

export const miscounted =
  'its count of messages in flight is too low, as happens once a browser has met a malformed Core message';

function unsafe({ name }: Queue, why: string): QueuescopeError {
  return new QueuescopeError('unsafe', `Whole messages are not read from ${name}: ${why}.`);
}

/** Why no browser of any protocol may be attached to this queue. It sends no request. */
export function queueProblem(ports: MessagingPorts, queue: Queue): QueuescopeError | null {
  if (!ports.exist) return ports.lacking('core');
  if (queue.purgeOnNoConsumers)
    return unsafe(queue, 'it purges itself when it has no consumer, and closing a browser sets that off');
  if (queue.temporary && !queue.consumerCount) {
    return unsafe(queue, 'it is temporary and has no consumer, so closing a browser could remove it');
  }
  return queue.name.includes('::') ? unsafe(queue, 'the broker splits its name at "::"') : null;
}

/** Why the broker must not be made to convert this queue's Core messages again. */
export function whyBrowseHarms(node: ArtemisNode, queue: Queue): QueuescopeError | null {
  const harm = node.harm.reasonFor(node.identity.id, queue.name);
  if (harm !== undefined) return unsafe(queue, harm);
  return (queue.deliveringCount ?? 0) < 0 ? unsafe(queue, miscounted) : null;
}

/** The protocol in which the messages of one half can be read, or why they cannot be. */
export async function protocolFor(
  control: QueueControl,
  ports: MessagingPorts,
  half: ScanProtocol,
): Promise<ScanProtocol | QueuescopeError> {
  const { node, queue, signal } = control;
  const unavailableReason = queueProblem(ports, queue);
  if (unavailableReason) return unavailableReason;
  if (half === 'core' && (await ports.serves('core', signal))) return 'core';
  if (half === 'amqp' && !(await ports.serves('amqp', signal))) return ports.lacking('amqp');
  if (half === 'core') {
    if (!node.harm.mayConvert(node.identity.id)) {
      const { problem, nextStep } = ports.lacking('core');
      const risk = 'Converting a Core message to AMQP can destroy it, so that is not done without your consent.';
      return new QueuescopeError('unsafe', `${problem} ${risk}`, nextStep);
    }
    if (node.holdsMalformed.has(queue.name))
      control.recordHarm('it holds a malformed Core message, which the broker dead-letters when a browser meets it');
    const harm = whyBrowseHarms(node, queue);
    if (harm) return harm;
  }
  const address = queue.address ?? queue.name;
  if (/\?|::/.test(`${address} ${queue.name}`) || address.endsWith(':')) {
    return unsafe(queue, 'over AMQP the broker splits its name at "?" or "::", and would create another queue');
  }
  const source = (await ports.prefixes('amqp', signal)).sourceOf(queue);
  return typeof source === 'string' ? 'amqp' : source;
}
