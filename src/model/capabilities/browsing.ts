import type { Message, MessageRow } from '../message/message';
import type { RawSection } from '../message/rawMetadata';
import type { Queue } from '../topology';
import type { Scanner, ScanRequest } from './scanning';
import type { Coverage, Gap } from '../coverage';

/** Selectors arrive here as the user typed them; the adapter translates them for its broker. */
export interface BrowseRequest {
  selector?: string;
  offset: number;
  limit: number;
}

export interface BrowsePage extends Coverage {
  rows: MessageRow[];
  /** How many messages there are to page through, or `null` where a selector makes that costly to know. */
  total: number | null;
  /** Whether any row follows this page. */
  more: boolean;
  /** How many rows lie within reach, where only this read could tell. */
  reached?: number;
  /** What else to know of these rows. */
  notice?: string;
}

export interface StreamRequest {
  selector?: string;
  /** Text that a search looks for among ids. The stream is `unsupported` where only a message's row has that id. */
  soughtId?: string;
  /** Set where that text is a whole id, which matches with or without `ID:`. */
  messageId?: string;
}

export interface RowsRequest {
  selector?: string;
  limit?: number;
  /** With this, a broker that lists only the head of a queue says so here and ends, in place of rejecting. */
  onGap?(gap: UnlistedRest): void;
}

export interface UnlistedRest extends Gap {
  count: number;
  /** More comes within reach as the messages that were listed leave. */
  recedes?: boolean;
}

export type MessagePlace = 'waiting' | 'scheduled' | 'in-flight';

export interface OpenedMessage {
  row: MessageRow;
  /** With `incomplete: 'cut'` where only part could be had. */
  message: Message;
  /** The message as the broker stores it, where that could be had whole. Its first byte tells its protocol. */
  raw: Uint8Array | null;
  /** How the body was tied to its row. `listing` means that it is only what the row itself shows. */
  join: 'matched' | 'position' | 'listing';
  /** What the user should know: why it is cut, or why it was joined by position. */
  notice: string | null;
}

/** A row whose message is no longer waiting on the queue. */
export interface GoneMessage {
  row: MessageRow;
  join: 'gone';
}

export interface StreamSummary extends Coverage {
  seen: number;
  /** How many were waiting when the stream began. */
  expected: number;
}

/** A stream that was neither cancelled nor failed ends with exactly one summary. */
export type StreamPart = { messages: Uint8Array[] } | { summary: StreamSummary };

/** What a whole message and its row agree on. Plain JSON data, and message content: it stays out of logs and journals. */
export interface Fingerprint {
  id: string | null;
  timestamp: number | null;
  originId: string | null;
  /** Names and values as text, sorted by name. */
  values: [string, string][];
  /** The first bytes of the body, one character each, or `null` where they cannot be compared. */
  body: string | null;
}

export type Resolution =
  | { status: 'one'; row: MessageRow }
  /** Consumed, moved or in flight. */
  | { status: 'gone' }
  /** Nothing shows which of these it is, or that it is any of them. `untied` are messages like it that have no known row. */
  | { status: 'ambiguous'; candidates: MessageRow[]; untied?: OpenedMessage[] };

export interface ScheduledMessage {
  row: MessageRow;
  due: number | null;
}

export interface InFlightMessage {
  row: MessageRow;
  /** A consumer's id, or `null` for a message that a session holds in a transaction. */
  consumer: string | null;
  session: string | null;
}

export interface MessageGroup {
  group: string;
  consumer: string | null;
  connection: string | null;
  session: string | null;
  consumerSince: number | null;
}

export type Grouping = { by: 'origin' } | { by: 'property'; name: string };

export interface CountRequest {
  selector?: string;
  /** A filter as the broker itself holds it, such as a consumer's. It is sent as it is, mistakes and all. */
  storedFilter?: string;
  grouping?: Grouping;
}

export interface Count extends Coverage {
  count: number;
  /**
   * Largest first. `value` is `null` for messages without one, and `selector` picks out the group. `type` tells apart
   * values that read alike, as 1 and '1' do.
   */
  groups: { value: string | null; type?: string; count: number; selector: string | null }[];
}

/** Every `queue` is one that `Inventory.queue` has just returned. */
export interface Browsing {
  /** Waiting messages, in delivery order. It reads no body, so it is safe from a poll. */
  page(queue: Queue, request: BrowseRequest, signal: AbortSignal): Promise<BrowsePage>;
  /** Waiting messages over the whole queue. */
  count(queue: Queue, request: CountRequest, signal: AbortSignal): Promise<Count>;
  /**
   * The whole message behind a row. Call it only for a user's action. Rejects with `not-found` where the message has
   * left the queue.
   */
  open(queue: Queue, row: MessageRow, signal: AbortSignal): Promise<OpenedMessage>;
  /**
   * `open` for many rows at once: one result for each distinct row. Whole messages come in queue order. Call it only
   * for a user's action. A `write` is about to take them off the queue, and so may strain the broker more.
   */
  openMany(
    queue: Queue,
    rows: readonly MessageRow[],
    signal: AbortSignal,
    purpose?: 'read' | 'write',
  ): AsyncIterable<OpenedMessage | GoneMessage>;
  /** What the broker gives of an opened message, apart from its body. It may list the message again. */
  rawMetadata(queue: Queue, opened: OpenedMessage, place: MessagePlace, signal: AbortSignal): Promise<RawSection[]>;
  /** Every waiting row, once each, even while the queue moves. It rejects rather than end short. */
  rows(queue: Queue, request: RowsRequest, signal: AbortSignal): AsyncIterable<MessageRow[]>;
  /**
   * The encoded waiting messages in order, not tied to rows. Call it only for a user's action. Rejects with
   * `unsupported` or `unsafe` where whole bodies cannot be had.
   */
  stream(queue: Queue, request: StreamRequest, signal: AbortSignal): AsyncIterable<StreamPart>;
  /**
   * `stream` for a search or export, with the messages going straight to the scan thread. It rejects as `stream` does.
   * Without it they pass through `stream`, and where whole bodies cannot be had, `rows` are all that is read.
   */
  scan?(queue: Queue, request: ScanRequest, scanner: Scanner, signal: AbortSignal): Promise<StreamSummary>;
  /**
   * The waiting message with this broker's id, where it is one that a scan would give without it. Unless `thorough`, a
   * deep queue is looked through only where its other ids make this one likely.
   */
  withBrokerId?(queue: Queue, id: string, thorough: boolean, signal: AbortSignal): Promise<OpenedMessage | null>;
  /**
   * Whether some of the queue's messages, or of `rows`, can be read only by having the broker convert them, which can
   * destroy one. They are left out until `BrowseHarmLog.mayConvert` says otherwise.
   */
  needsConversion?(queue: Queue, signal: AbortSignal, rows?: readonly MessageRow[]): Promise<boolean>;
  /** Set where rows hold only ids, times and sizes, and a selector can read only those: a sentence that says so. */
  readonly metadataOnly?: string;
  /** Set in place of `metadataOnly` where rows are as bare, but whole messages may be had. */
  readonly listsNoContent?: boolean;
  /** Reads a message of a stream, and marks it where the broker delivered less than it holds. */
  decode(raw: Uint8Array): Message;
  /** For a search hit that came without the broker's id. Its body may have been shortened, though never below 4 KiB, or its map or list emptied. */
  fingerprintOf(message: Message): Fingerprint;
  /** Finds the rows of messages that a stream gave, in the order asked. A tie is never broken by position. */
  resolve(
    queue: Queue,
    fingerprints: readonly Fingerprint[],
    signal: AbortSignal,
    purpose?: 'read' | 'write',
  ): Promise<Resolution[]>;
  /** Why whole bodies cannot be had from this queue, or `null` where they can. It sends no request. */
  wholeBodiesUnavailable(queue: Queue): string | null;
  /** The broker sends each of these lists whole. */
  scheduled?(queue: Queue, signal: AbortSignal): Promise<ScheduledMessage[]>;
  /** `null` where this connection cannot show the body of a scheduled message. */
  openScheduled?(queue: Queue, row: MessageRow, signal: AbortSignal): Promise<OpenedMessage | null>;
  inFlight?(queue: Queue, signal: AbortSignal): Promise<InFlightMessage[]>;
  groups?(queue: Queue, signal: AbortSignal): Promise<MessageGroup[]>;
}

export const browseVerdicts = ['browses', 'refuses', 'consumes'] as const;
/** What a port did with a link that asked for copies. */
export type BrowseVerdict = (typeof browseVerdicts)[number];

/** Remembers the queues where reading bodies showed a sign of damage, so that it stays off for them. */
export interface BrowseDamageLog {
  reasonFor(broker: string, queue: string): string | undefined;
  record(broker: string, queue: string, reason: string): void;
  /** Whether the user of this connection has accepted what `Browsing.needsConversion` warns of. */
  mayConvert(broker: string): boolean;
  verdictOn(port: string): BrowseVerdict | undefined;
  recordVerdict(port: string, verdict: BrowseVerdict): void;
}
