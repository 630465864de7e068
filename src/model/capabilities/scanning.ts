import type { Endpoint } from '../connection/endpoint';
import type { Envelope, Message, MessageRow, Origin } from '../message/message';

/** The protocols that the scan thread speaks itself. */
export type ScanProtocol = 'amqp' | 'core';

/** One browse. Plain data, so that it can cross to a worker thread. */
export interface BrowsePlan {
  /** The source of an AMQP link, or over Core the queue's name. */
  address: string;
  capabilities?: string[];
  /** In the broker's own dialect. */
  filter?: string;
  /** How many messages management says will come. With fewer, the broker is asked again before the browse ends. */
  expected: number;
  /** No more than this many are asked for. */
  limit: number;
  /** A guess at the size of one message, which sets the first credit. */
  typicalBytes?: number;
}

/** What a logged-in connection says of itself, by which an adapter can tell which broker it reached. */
export interface DialledPort {
  clientId: string;
  /** The AMQP container id that the broker gave. */
  containerId?: string;
  /** `host:port`, for messages. */
  place: string;
}

/** The scan thread as an adapter sees it. The adapter decides what is safe to browse. */
export interface Scanner {
  /**
   * Logs in from the thread. `prove` rejects where the port leads to the wrong broker.
   * A connection that an earlier queue of the same scan has proven is used again.
   */
  dial(
    protocol: ScanProtocol,
    endpoint: Endpoint,
    clientPrefix: string,
    prove: (port: DialledPort) => Promise<void>,
  ): Promise<void>;
  /**
   * Resolves to how many messages came. It may pause for minutes at a limit, with the link open. `check` is called
   * every few seconds and before each pause, and ends the browse by rejecting.
   */
  browse(protocol: ScanProtocol, plan: BrowsePlan, check?: () => Promise<void>): Promise<number>;
  /** Takes messages that the adapter has read itself. */
  read(messages: readonly Uint8Array[]): Promise<void>;
  /** How many messages are about to come. */
  expect(count: number): void;
}

export interface ScanRequest {
  /** As the user typed it. The broker must apply it. */
  selector?: string;
  /** Whether the messages must come in the order of the queue. */
  inOrder?: boolean;
  /** The thread checks these three again, so an adapter passes on only those that cannot lose a match. */
  from?: number;
  to?: number;
  messageId?: string;
  /** As in `StreamRequest`. */
  soughtId?: string;
}

export type RowIdentity = Pick<MessageRow, 'brokerId' | 'protocol'> &
  Partial<
    Pick<MessageRow, 'origin' | 'locator' | 'failureProperty' | 'redelivered' | 'timestamp' | 'size' | 'secondId'>
  >;

/** What a broker recorded of a dead letter's end. */
export interface Death {
  how: 'expired' | 'redelivery limit' | null;
  /** When it failed, in epoch milliseconds. */
  at: number | null;
  /** What the broker was told of the consumer's exception, or else its own reason where `how` has no word for that. */
  cause?: string;
  /** The property that all this was read from. */
  property?: string;
}

/** How the thread reads one kind of broker's messages. These functions run there, so they use no connection. */
export interface Dialect {
  /** The same as `Browsing.decode`. */
  decode(raw: Uint8Array): Message;
  /** Headers and properties alone, where `decode` fails on the body and the message carries the broker's id. */
  decodeHead?(raw: Uint8Array): Message | null;
  originOf(message: Message): Origin | null;
  /** `identity` is the message's own, or its row. */
  deathOf?(message: Envelope, identity: RowIdentity | null): Death | null;
  /** What a row has beyond its message, where the encoded message carries the broker's id. */
  identityOf?(raw: Uint8Array, message: Message): RowIdentity | null;
  /**
   * False where `decode` would certainly not mark the message as cut. It is asked of every message, so it must be quick.
   * `content` is where the string or the bytes of the body start.
   */
  mayBeCut?(raw: Uint8Array, content: number, body: 'text' | 'bytes'): boolean;
}
