import type { QueuescopeError } from '../../base/errors';
import type { Message, Origin } from '../message/message';
import type { RoutingType } from '../topology';

/** What a tail creates on the broker. Plain data, so that a later window can remove it. */
export interface TailTraces {
  queue: string;
  /** `null` where the tail uses an address that was already there. */
  address: string | null;
}

/** One of a tail's queues, and the protocol in which it is read. */
export interface TailFeed {
  protocol: 'amqp' | 'core';
  queue: string;
  filter: string;
}

export interface TailPlan {
  address: string;
  routingType: RoutingType;
  /** The address that its own queues are on. */
  home: string;
  /** The real queues that get the same messages, whose access rules therefore apply. */
  queues: string[];
  traces: TailTraces;
  feeds: TailFeed[];
  /** The kinds of message that it takes no copy of, a sentence each. */
  leftOut: string[];
  /** What else this tail will not see, and what it changes while it runs. */
  notes: string[];
}

export interface TailListener {
  /** Of a larger message, `onMessage` gets at most this much. */
  mostBytes: number;
  onMessage(bytes: Uint8Array, size: number): void;
  /** The tail has ended without having been closed. */
  onFailure(error: QueuescopeError): void;
}

export interface Unseen {
  /** At least this many copies were dropped or expired on the broker before they were read. */
  missed: number;
  /** Sends of which it took no copy. They are counted only where its plan leaves some out. */
  leftOut: number;
}

export interface OpenTail {
  unseen(signal: AbortSignal): Promise<Unseen>;
  close(): Promise<void>;
}

/** Copies of what is sent to an address, which take nothing from its consumers. */
export interface Tailing {
  /** Why this connection cannot, or `null`. It sends no request. */
  unavailable(): string | null;
  /** Changes nothing. Rejects with `unsafe` where a tail could change what becomes of a real message. */
  plan(address: string, routingType: RoutingType | undefined, signal: AbortSignal): Promise<TailPlan>;
  open(plan: TailPlan, listener: TailListener, signal: AbortSignal): Promise<OpenTail>;
  /** Resolves to false, and removes nothing, while a tail is still reading there. */
  remove(traces: TailTraces, signal: AbortSignal): Promise<boolean>;
  /** Where `bytes` is only part of a message, this gives what precedes its body, marked as cut. So is one whose body is unreadable, with a `notice`. */
  decode(bytes: Uint8Array, size: number): { message: Message; origin: Origin | null; notice?: string };
}
