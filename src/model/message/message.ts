import { unsafe } from '../../base/errors';
import type { FormatName } from '../body/formatNames';
import type { Fact } from '../view/cells';
import type { TypedValue } from './typedValue';

/** A property or annotation. `cut` marks a value of which the broker gave only the start. */
export interface Field {
  name: string;
  value: TypedValue;
  cut?: boolean;
}

/** Brokers and their client libraries start their own property names in these ways. */
export const isBrokersOwn = (name: string): boolean =>
  /^(_AMQ|__AMQ|__HDR_|JMS_AMQP_|JMSX|NATIVE_MESSAGE_ID$)/.test(name);

export type BodyKind = 'text' | 'bytes' | 'map' | 'list' | 'object' | 'value' | 'none';

/** What a binary body was, where masking has left only its fields, as JSON. */
export interface DecodedFrom {
  format: FormatName;
  type: string | null;
  certain: boolean;
  candidates: string[];
  hint: string | null;
  inferred: boolean;
}

export type Body =
  | { kind: 'text'; text: string; decodedFrom?: DecodedFrom }
  /** An object is a serialised Java object, which stays bytes. */
  | { kind: 'bytes' | 'object'; bytes: Uint8Array }
  | { kind: 'map'; entries: [TypedValue, TypedValue][] }
  | { kind: 'list'; items: TypedValue[] }
  /** Any other AMQP value. */
  | { kind: 'value'; value: TypedValue }
  | { kind: 'none' };

/** A name of which a listing shows only the start ends in this, so that it passes for no other. */
export const cutNameMark = '…';

/** The place that a dead-lettered, expired, moved or diverted message last left. */
export interface Origin {
  address: string | null;
  queue: string | null;
  /** The id that the broker gave it there. */
  brokerId: string | null;
}

/** What a row and a whole message have in common. Times are epoch milliseconds. */
export interface Envelope {
  address: string | null;
  messageId: TypedValue | null;
  correlationId: TypedValue | null;
  groupId: string | null;
  subject: string | null;
  replyTo: string | null;
  contentType: string | null;
  priority: number | null;
  durable: boolean | null;
  timestamp: number | null;
  expiration: number | null;
  properties: Field[];
  annotations: Field[];
}

/** A message as management lists it: it has the broker's id, and its content may be cut. */
export interface MessageRow extends Envelope {
  brokerId: string;
  /** On a search hit, where the broker gives a message two ids of its own. */
  secondId?: string;
  origin: Origin | null;
  /** The name of the property that says why it was dead-lettered, where it has one. */
  failureProperty?: string;
  size: number | null;
  protocol: string | null;
  redelivered: boolean | null;
  /** `null` where the listing does not tell. */
  bodyKind: BodyKind | null;
  /** The start of the body, or `null` where the listing shows none of it. */
  preview: { body: Body; cut: boolean } | null;
  /** How management finds it again, where that is not by `brokerId`. The id may be one that its producer chose. */
  locator?: { id: string; arrivedAt: number };
  /** What else this broker lists of it. It holds no content. */
  facts?: Fact[];
  /** Of a row that is shown: the properties and JSON paths that identify the messages of its queue. */
  keys?: readonly string[];
}

/** A message with its body. */
export interface Message extends Envelope {
  /** The form in which a broker holds it, or is to get it. `jms` is Core or OpenWire. */
  protocol?: 'amqp' | 'jms';
  contentEncoding: string | null;
  deliveryCount: number | null;
  body: Body;
  /** Set where the body did not travel in the section that is usual for its kind. */
  bodySection?: 'value' | 'sequence';
  /** The length of each section, in bytes or items, where the body came in several. */
  bodyParts?: number[];
  userId?: Uint8Array;
  groupSequence?: number;
  replyToGroupId?: string;
  /** Milliseconds. */
  timeToLive?: number;
  /** Set where this is not the whole original, which must then never be sent. */
  incomplete?: 'cut' | 'masked';
  /** Set where only headers were cut. */
  wholeBody?: true;
}

/** A message to be sent, with what only a sender can ask for. */
export interface OutgoingMessage extends Message {
  /** Milliseconds until it may be delivered. */
  delay?: number;
  routingType?: 'anycast' | 'multicast';
  /** Where it failed as a dead letter. */
  origin?: Pick<Origin, 'address' | 'queue'> | null;
}

/** Holds the id that a message had, where a broker could not let its copy keep it. */
export const formerIdProperty = 'originalMessageId';

export const javaObjectType = 'application/x-java-serialized-object';

export function emptyMessage(): Message {
  return {
    address: null,
    messageId: null,
    correlationId: null,
    groupId: null,
    subject: null,
    replyTo: null,
    contentType: null,
    contentEncoding: null,
    priority: null,
    durable: null,
    timestamp: null,
    expiration: null,
    deliveryCount: null,
    properties: [],
    annotations: [],
    body: { kind: 'none' },
  };
}

export function bytesBody(bytes: Uint8Array, contentType: string | null): Body {
  return { kind: contentType === javaObjectType ? 'object' : 'bytes', bytes };
}

/** Why this is not the whole original, if it is not. */
export function incompleteness(message: Message): Message['incomplete'] {
  return (
    message.incomplete ?? ([...message.properties, ...message.annotations].some(({ cut }) => cut) ? 'cut' : undefined)
  );
}

export function requireWhole(message: Message): void {
  const reason = incompleteness(message);
  if (!reason) return;
  throw unsafe(
    `The message is incomplete (${reason}): it is not the whole original, so it cannot be sent.`,
    reason === 'cut'
      ? 'Read it again through a connection that gives whole messages.'
      : 'Read it again with "content" access, or remove "incomplete" to send the masked values as stand-ins.',
  );
}

export function isBodyCut({ incomplete, wholeBody }: Message): boolean {
  return incomplete === 'cut' && !wholeBody;
}
