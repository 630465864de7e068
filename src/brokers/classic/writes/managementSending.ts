/** Sends text as a JMS client inside the broker, so that every consumer gets a text message. */
import type { SendOutcome, SendTarget } from '../../../model/capabilities/sending';
import { cancelled, QueuescopeError, settle } from '../../../base/errors';
import { statusAfter } from '../../afterWrite';
import type { OutgoingMessage } from '../../../model/message/message';
import type { TypedValue } from '../../../model/message/typedValue';
import { idText, valueText } from '../../../model/message/valueText';
import { requireDestination } from '../destination';
import { exec } from '../management';
import { originAnnotation } from '../messages/brokerKeys';
import { isGenerated } from '../messages/messageIds';
import type { DestinationType } from '../names';
import type { ClassicNode } from '../node';
import type { Sent } from './forwarding';

const sendOperation = 'sendTextMessage';

/** The broker opens a connection for each. One that is longer than this goes in a request of its own. */
const [batchMessages, batchedLength] = [20, 50_000];

export function destinationOf(target: SendTarget): { type: DestinationType; name: string } {
  if ('queue' in target) return { type: 'Queue', name: target.queue.name };
  return { type: target.routingType === 'multicast' ? 'Topic' : 'Queue', name: target.address };
}

/** JSON carries these as they are. Every whole number arrives as a long. */
function travels(value: TypedValue): boolean {
  return (
    value.type === 'string' ||
    value.type === 'boolean' ||
    (value.type === 'long' && Number.isSafeInteger(Number(value.value)))
  );
}

/** What to tell the author of a message that has a whole number of another type. */
export function longHint({ properties }: OutgoingMessage): string {
  const hasOne = properties.some(({ value }) => ['byte', 'short', 'int'].includes(value.type));
  return hasOne ? ' Without it, a whole number goes only as a long: write {"long": 7} for 7.' : '';
}

/** The broker reads these names as instructions rather than as properties. */
const reserved = /^(JMS(?!XUserID)|timeToLive$)/;

/**
 * Whether management would deliver all of it, but for an id and a time that JMS stamps on every send.
 * With `anyId`, those two may also be its author's own.
 */
export function goesAsText(message: OutgoingMessage, { anyId }: { anyId: boolean }): boolean {
  const { messageId: id, correlationId, annotations, properties } = message;
  const isStamped = id === null ? message.timestamp === null : id.type === 'string' && isGenerated(id.value);
  return (
    message.body.kind === 'text' &&
    (anyId || isStamped) &&
    (correlationId === null || (correlationId.type === 'string' && !correlationId.value.startsWith('AMQP_'))) &&
    [message.contentEncoding, message.replyToGroupId ?? null].every((field) => field === null) &&
    (message.priority ?? 4) <= 9 &&
    annotations.every(({ name }) => /^x-opt-(jms-|delivery-delay$)/.test(name) || name === originAnnotation) &&
    properties.every(({ name, value }) => travels(value) && !reserved.test(name))
  );
}

export class ClassicManagementSending {
  constructor(private readonly node: ClassicNode) {}

  /** The first goes alone, so that a refused login is not repeated. */
  async send(target: SendTarget, messages: readonly OutgoingMessage[], signal: AbortSignal): Promise<Sent> {
    const { management, endpoint } = this.node;
    const { type, name } = destinationOf(target);
    const login = endpoint.amqpLogin ?? endpoint.login;
    const found = await settle(requireDestination(management, type, name, signal));
    const outcomes: SendOutcome[] = [];
    const ids: (string | null)[] = [];
    let failure = found.ok ? null : found.error;
    const textOf = ({ body }: OutgoingMessage) => (body.kind === 'text' ? body.text : '');
    const requestFor = (message: OutgoingMessage) => {
      const args = [headersOf(message), textOf(message), login?.user ?? null, login?.password ?? null];
      return exec(management.destination(type, name), `${sendOperation}(java.util.Map,S,S,S)`, ...args);
    };
    while (outcomes.length < messages.length && !(failure ??= signal.aborted ? cancelled() : null)) {
      const next = messages.slice(outcomes.length, outcomes.length + (outcomes.length === 0 ? 1 : batchMessages));
      const batch = next.some((message) => textOf(message).length > batchedLength) ? next.slice(0, 1) : next;
      const answers = await settle(management.bulk(batch.map(requestFor), AbortSignal.timeout(endpoint.timeoutMs)));
      for (const answer of answers.ok ? answers.value : batch.map(() => answers)) {
        if (answer.ok) ids.push(typeof answer.value === 'string' ? answer.value : null);
        else failure ??= answer.error;
        outcomes.push(answer.ok ? { status: 'accepted' } : refusedBy(answer.error));
      }
    }
    const reason = failure?.problem ?? '';
    return { outcomes: messages.map((_, index) => outcomes[index] ?? { status: 'unsent', reason }), failure, ids };
  }
}

function refusedBy(error: QueuescopeError): SendOutcome {
  // The text of an exception can hold a property's value, and reasons reach the journal.
  return { status: statusAfter(error), reason: error.kind === 'broker' ? 'the broker rejected it' : error.problem };
}

/** Left to itself, the broker sends a message that is not persistent, with priority 0. */
function headersOf(message: OutgoingMessage): Record<string, unknown> {
  const annotation = (name: string) => {
    const value = message.annotations.find((field) => field.name === name)?.value;
    return value && valueText(value);
  };
  const headers = {
    JMSDeliveryMode: message.durable ? 'PERSISTENT' : 'NON_PERSISTENT',
    JMSPriority: String(message.priority ?? 4),
    JMSCorrelationID: idText(message.correlationId),
    JMSType: message.subject,
    JMSReplyTo: message.replyTo,
    JMSXGroupID: message.groupId,
    JMSXGroupSeq: message.groupSequence?.toString(),
    timeToLive: message.expiration ? String(Math.max(1, message.expiration - Date.now())) : null,
    // The broker turns these two back into a content type and an annotation for an AMQP consumer.
    JMS_AMQP_ContentType: message.contentType,
    [`JMS_AMQP_MA_${originAnnotation}`]: annotation(originAnnotation),
  };
  return Object.fromEntries<unknown>([
    ...message.properties.map(({ name, value }): [string, unknown] => [
      name,
      value.type === 'long' ? Number(value.value) : value.type === 'boolean' ? value.value : valueText(value),
    ]),
    ...Object.entries(headers).filter(([, value]) => value !== null && value !== undefined),
  ]);
}
