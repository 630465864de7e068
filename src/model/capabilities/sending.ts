import type { QueuescopeError } from '../../base/errors';
import type { ItemResult } from '../job';
import type { Message, OutgoingMessage } from '../message/message';
import type { QueueKey, RoutingType } from '../topology';

/** An address, which routes a message as it would any producer's, or one queue alone. */
export type SendTarget = { address: string; routingType: RoutingType | null } | { queue: QueueKey };

/**
 * `accepted` is the broker's word only: it also accepts what it then drops, so compare `Sending.added` before and after.
 * An `unsent` message never left this machine, and an `unknown` one got no answer.
 */
export type SendOutcome = { status: 'accepted' } | { status: 'rejected' | 'unknown' | 'unsent'; reason: string };

export interface SendResult {
  /** One for each message, in order. */
  outcomes: SendOutcome[];
  /** Why the sender stopped. It is then of no further use. */
  failure: QueuescopeError | null;
}

/** Sends to one target. Nothing is ever sent twice. */
export interface MessageSender {
  /** Sends in order and never rejects. After a cancel it sends no more, and waits briefly for the answers still due. */
  send(messages: readonly Uint8Array[], signal: AbortSignal): Promise<SendResult>;
  close(): Promise<void>;
}

/** What became of the messages for those targets that kept none of them. */
export interface Forwarded {
  /** Those targets, in the order given, are marked true. */
  targets: boolean[];
  result: ItemResult;
  takers: { queue: Pick<QueueKey, 'name' | 'scope'>; count: number }[];
}

/** Takes how many messages the broker accepted for each target. Gives `null` where every target counted its own. */
export type ForwardingCheck = (accepted: readonly number[]) => Promise<Forwarded | null>;

export interface Sending {
  /** Why messages cannot be sent with their bytes and types, or `null` where they can. It sends no request. */
  exactUnavailable(): string | null;
  /** Why this target cannot be sent to, as far as its name shows. It sends no request. */
  targetProblem(target: SendTarget): QueuescopeError | null;
  /** Its first send fails where the target is missing, or where sending would make the broker create anything. */
  open(target: SendTarget): MessageSender;
  /** How many messages each queue has taken since the broker started. Rejects with `not-found` where one has gone. */
  added(queues: readonly QueueKey[], signal: AbortSignal): Promise<number[]>;
  /**
   * Learns which protocols the connection's ports serve, on which `encode` and `reachesQueueAlone` depend. Call it only
   * for a user's action.
   */
  prepare?(signal: AbortSignal): Promise<void>;
  /** Whether a send of this message to one queue passes the diverts that would copy it. */
  reachesQueueAlone?(message: OutgoingMessage): boolean;
  /** False where the broker gives this message an id and a time of its own. */
  keepsId?(raw: Uint8Array): boolean;
  /** For each accepted message, whether the queue may have dropped it. Where others send too, its counter cannot tell. */
  mayHaveDropped?(queue: QueueKey, sent: readonly Uint8Array[], signal: AbortSignal): Promise<boolean[]>;
  /** Call it just before sending to targets that have a `routeDoubt`. Gives `null` where none of them can be a mere forwarder. */
  watchForwarding?(targets: readonly SendTarget[], signal: AbortSignal): Promise<ForwardingCheck | null>;
  /** Whether the queue keeps nothing, and forwards by a rule that is not known here. `null` where only a write would tell. */
  forwardsUnseen?(queue: string, signal: AbortSignal): Promise<boolean | null>;
  /** A new message. Throws where it could not arrive as it is. One that was read from a queue loses what the broker stamped on it there, and a mark for another type than `routingType`. */
  encode(message: OutgoingMessage, routingType?: RoutingType | null): Uint8Array;
  /** A message that was read from a queue, less what the broker stamped on it there, its duplicate id included. */
  forResend(raw: Uint8Array): Uint8Array;
  /** `forResend` with the changes that make it `edited`. Whatever did not change keeps its bytes. */
  edited(raw: Uint8Array, edited: OutgoingMessage, routingType: RoutingType | null): Uint8Array;
  decode(raw: Uint8Array): Message;
  /** `decode` less the body, where that costs less, for a message that is about to be sent. */
  headOf?(raw: Uint8Array): Readonly<Message>;
  /** The kind of queue that the message itself asks for. */
  routingTypeOf(message: OutgoingMessage): RoutingType | null;
  /** Whether it carries an id by which the broker would accept a second one and drop it. */
  mayBeDuplicate(message: Message): boolean;
  /** What a user must know of what is sent to these queues with its bytes and types, a sentence each. */
  caveats?(queues: readonly QueueKey[], signal: AbortSignal): Promise<string[]>;
  /** For where `exactUnavailable` gives a reason. */
  text?: TextSending;
}

/** Sends through management, which takes text, and strings as properties. */
export interface TextSending {
  /** What a user must know beforehand, a sentence each. */
  warnings: string[];
  /** The message as it would arrive. Throws `unsupported` where that would change its meaning. */
  asSent(message: OutgoingMessage): OutgoingMessage;
  send(target: SendTarget, messages: readonly OutgoingMessage[], signal: AbortSignal): Promise<SendResult>;
}
