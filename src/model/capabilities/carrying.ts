import type { Message, MessageRow, Origin } from '../message/message';
import type { Queue } from '../topology';

/** A message without what only its own kind of broker understands. One that an AMQP producer sent keeps its bytes. */
export type PortableMessage = ({ sections: Uint8Array } | { jms: Message }) & {
  origin: Pick<Origin, 'address' | 'queue'> | null;
};

/** Takes the messages of another connection for one queue. */
export interface Receiver {
  /** Whether it may turn down a message even of its own kind of broker. */
  isSelective: boolean;
  /** What a confirmation must say of messages from another kind of broker, a sentence each. */
  caveats: string[];
  /**
   * The message as `prepareRestore` takes it, or why its consumers would not get the same one, as a clause that quotes no
   * content. Bytes are from the same kind of broker.
   */
  accept(message: Uint8Array | PortableMessage): Uint8Array | string;
}

/** For a broker whose messages can go to another broker, and that takes those of others. */
export interface Carrying {
  /** Why exact copies of these rows cannot be read on this connection, as a sentence, or `null`. */
  whyUnreadable(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<string | null>;
  /** For a message that `Browsing` gave, after `forCopy`. Throws where it is malformed. */
  portable(raw: Uint8Array): PortableMessage;
  /** Changes nothing. The queue may not exist yet. Rejects where this connection can send nothing exactly. */
  receiver(queue: string, signal: AbortSignal): Promise<Receiver>;
}
