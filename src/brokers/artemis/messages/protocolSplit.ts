/**
 * The broker can cut or destroy a message when it converts it. So a queue is read as two "halves", its AMQP messages
 * and its Core messages, each over its own protocol.
 */
import type { ScanProtocol } from '../../../model/capabilities/scanning';
import { QueuescopeError } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import { valueNamed } from '../../../transport/jms';
import type { ArtemisNode } from '../node';
import { namesOf } from '../prefixes';
import type { MessagingPorts } from './messagingPorts';
import type { QueueControl } from './queueControl';

/**
 * In a filter, an AMQP message always has a number under this name, whereas Core stores that number under another. A
 * STOMP header of this name is stored as text, and LIKE never matches a number.
 */
export const splitter = 'JMSXGroupSeq';
const hasNumber = `${splitter} NOT LIKE '%'`;
/**
 * An old client or the Core API can put a number there all the same, so another sign of AMQP is wanted. The first is
 * the only one for which the broker does not decode a message's properties, and keep them in memory.
 */
const isMarked = [
  '"m.x-opt-jms-dest" IS NOT NULL',
  '_AMQ_AD IS NOT NULL',
  'AMQGroupID IS NOT NULL AND _AMQ_GROUP_ID IS NULL',
].join(' OR ');

/** Each matches only what is certain to be stored in its protocol. */
export const halfFilters: Record<ScanProtocol, string> = {
  core: `${splitter} IS NULL OR ${splitter} LIKE '%' OR AMQGroupID IS NOT NULL AND NOT (${isMarked})`,
  amqp: `${hasNumber} AND (${isMarked})`,
};

/**
 * The rest, which only their rows tell apart: Core messages with such a number, and AMQP messages that a
 * broker before 2.44 took from a link with no address, and so gave no `_AMQ_AD`.
 */
export const unmarkedFilter = `${hasNumber} AND NOT (${isMarked}) AND AMQGroupID IS NULL`;

export const withUnmarked = (half: ScanProtocol): string => `${halfFilters[half]} OR ${unmarkedFilter}`;

/**
 * As it arrives, an AMQP message names its connection, and keeps its routing type under another name. Of Core senders
 * only JMS clients name theirs, and from 2.0 they all give a routing type.
 */
const arrivesAsAmqp = '__AMQ_CID IS NOT NULL AND _AMQ_ROUTING_TYPE IS NULL';
/** For messages that have yet to come, and so have no row. */
export const arrivalFilters: Record<ScanProtocol, string> = {
  core: `${halfFilters.core} OR ${unmarkedFilter} AND NOT (${arrivesAsAmqp})`,
  amqp: `${halfFilters.amqp} OR ${unmarkedFilter} AND ${arrivesAsAmqp}`,
};

export const otherHalf = (half: ScanProtocol): ScanProtocol => (half === 'core' ? 'amqp' : 'core');

export const storedProtocolOf = ({ protocol }: MessageRow): ScanProtocol => (protocol === 'AMQP' ? 'amqp' : 'core');

/** Whether it is a Core message with a number under the name that splits the halves. */
export function isStray({ protocol, properties }: MessageRow): boolean {
  const type = valueNamed(properties, splitter)?.type;
  return protocol !== 'AMQP' && type !== undefined && type !== 'string' && type !== 'null';
}

/** The filter for one half that takes in these rows of it. */
export const halfFor = (half: ScanProtocol, rows: readonly MessageRow[]): string =>
  half === 'amqp' || rows.some(isStray) ? withUnmarked(half) : halfFilters.core;

export const inseparable = new QueuescopeError(
  'unsafe',
  `No filter tells a Core message that has its own ${splitter} and no group from an AMQP message that was sent over a link with no address, and this queue holds both.`,
  'Use a selector that takes only one kind, or move the Core ones to another queue.',
);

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
  const source = (await ports.prefixes('amqp', namesOf(queue), signal)).sourceOf(queue);
  return typeof source === 'string' ? 'amqp' : source;
}
