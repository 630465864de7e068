import type { Plain } from './view/cells';

/** What a broker holds and how it is wired. A number that the broker did not give is `null`, never 0. */

export type RoutingType = 'anycast' | 'multicast';

export interface BrokerIdentity {
  /** Tells one broker from another, whatever URL leads to it. A primary and its backup share one. */
  id: string;
  name: string | null;
  product: string;
  version: string;
  role: 'active' | 'backup';
}

export interface WildcardSyntax {
  delimiter: string;
  /** Stands for any number of words, none included. */
  anyWords: string;
  singleWord: string;
  /** Set where the broker has not shown that this is its syntax. */
  assumed?: boolean;
}

/** Enough to address a queue without looking it up again. */
export interface QueueKey {
  name: string;
  /** Where its name is unique, on a broker that has such places: a store, or a subscriber's client id. */
  scope?: string;
  address: string | null;
  routingType: RoutingType | null;
}

export interface Queue extends QueueKey {
  /** What its broker calls it, where that is not "queue": "topic endpoint", "durable", "map". */
  noun?: string;
  /** What it holds, where that is not a "message": "key". */
  unit?: string;
  /** Waiting, scheduled and in flight together. */
  messageCount: number | null;
  /** What a browse can list. */
  waitingCount: number | null;
  deliveringCount: number | null;
  /** Set where a browse also lists the messages in flight, so that `waitingCount` includes them. */
  listsInFlight?: boolean;
  scheduledCount: number | null;
  consumerCount: number | null;
  /** Totals since the broker started. */
  added: number | null;
  acknowledged: number | null;
  expired: number | null;
  killed: number | null;
  filter: string | null;
  paused: boolean | null;
  enabled: boolean | null;
  durable: boolean | null;
  temporary: boolean;
  internal: boolean;
  exclusive: boolean;
  /** `null` for no limit. */
  maxConsumers: number | null;
  purgeOnNoConsumers: boolean;
  /** The property that keys a last-value queue. */
  lastValueKey: string | null;
  ringSize: number | null;
  /** Addresses beside its own whose messages it also gets, whatever their routing type. */
  fedBy?: string[];
  /** How its address is read, where not in the default syntax. `null` where the broker routes by no wildcard. */
  wildcards?: WildcardSyntax | null;
  /** Set where it keeps nothing itself, and only passes messages on. */
  forwardsOnly?: boolean;
  /** Where its failed messages go, if known without address settings. `null` where they are discarded. */
  deadLettersTo?: { name: string; routingType: RoutingType } | null;
  /** Set on a broker that does not tell where each queue's dead letters go. */
  holdsDeadLetters?: boolean;
  /** What one reading of the queue alone cannot tell. Only the queues of a snapshot are sure to have these two. */
  keeps?: 'dead letters' | 'expired messages';
  /** For how long its backlog has not been draining. */
  stalledMs?: number;
  /** Set where its list left out a count that `Inventory.lateCount` can get. It changes when the counts are likely to have. */
  countsSign?: string;
  /** When those counts were read, on a queue that is shown with them. */
  countedAt?: number;
  /** Its configuration as the broker names it, for display. */
  configuration: Record<string, string>;
  /** The id of the `QueueContainer` that holds it, on a broker that has them. */
  place?: string;
  /** All that the broker listed of it, under the broker's own keys. Only its adapter's `Layout` and writes read it. */
  native?: Record<string, Plain>;
}

/** A rule by which a queue gets what is sent to another name. */
export interface Forward {
  queue: string;
  scope?: string;
  /** The kind of message that the rule applies to. */
  from: RoutingType;
  filter: string | null;
  /** Why the queue may not get it all the same, as a sentence. */
  doubt?: string;
  /** The queue that the first such message creates, where it does not exist. */
  creates?: Queue;
}

export interface Address {
  name: string;
  routingTypes: RoutingType[];
  queueCount: number | null;
  routedCount: number | null;
  unroutedCount: number | null;
  size: number | null;
  /** How much of its memory limit it uses. */
  limitPercent: number | null;
  /** Whether producers then wait, on a broker that has no address settings to say so. */
  blocksWhenFull?: boolean;
  paging: boolean | null;
  paused: boolean | null;
  /** On a broker that forwards without diverts. */
  forwards?: Forward[];
  /** The kinds of message that it only forwards, and gives to no queue of its own. */
  forwardsOnly?: RoutingType[];
  /** What the broker does not show of where its messages go, as sentences. With no `queueCount`, that includes queues. */
  routeDoubt?: string;
  /** Whether an operator blocked its producers. */
  blocked: boolean | null;
  internal: boolean;
}

export interface Divert {
  name: string;
  routingName: string | null;
  address: string;
  /** One address, or several with commas between. */
  forwardingAddress: string;
  effect: 'moves' | 'copies';
  filter: string | null;
  /** What it does to a message's routing type. */
  routingType: 'strip' | 'pass' | RoutingType | null;
  transformer: string | null;
  /** See `Queue.wildcards`. */
  wildcards?: WildcardSyntax | null;
}

export interface Consumer {
  id: string;
  queue: string;
  /** The scope of its queue. */
  scope?: string;
  address: string | null;
  selector: string | null;
  /** `OK` or `Orphaned`, as the broker words it. */
  status: string | null;
  /** A browser takes no message. */
  browser: boolean;
  inFlight: number | null;
  delivered: number | null;
  acknowledged: number | null;
  lastDeliveredAt: number | null;
  lastAcknowledgedAt: number | null;
  createdAt: number | null;
  session: string | null;
  connection: string | null;
  clientId: string | null;
  user: string | null;
  protocol: string | null;
  remoteAddress: string | null;
  /** See `Queue.native`. */
  native?: Record<string, Plain>;
}

/** How many messages are in flight and are no part of `waitingCount`. */
export function unlistedInFlight({ listsInFlight, deliveringCount }: Queue): number | null {
  return listsInFlight ? 0 : deliveringCount;
}

export const parkedName = (queue: string): string => `${queue}.parked`;

/** `null` if any part is. */
export function sumOf(stats: readonly (number | null)[]): number | null {
  return stats.reduce((sum, figure) => (sum === null || figure === null ? null : sum + figure), 0);
}
