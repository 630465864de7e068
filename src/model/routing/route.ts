import type { Candidate } from '../selector/messageValues';
import type { Address, Consumer, Divert, Queue, RoutingType } from '../topology';
import type { ScreenLink } from './link';
import type { Coverage } from '../coverage';

/** The settings of one address that decide where its messages go. */
export interface RouteSettings {
  deadLetterAddress: string | null;
  expiryAddress: string | null;
  deadLettersUnrouted: boolean;
  createsAddresses: boolean;
  createsQueues: boolean;
  /** What an address that is created by a send becomes, unless the message says. */
  defaultRoutingType: RoutingType;
}

/** How one node is wired, at one moment. */
export interface Topology {
  addresses: readonly Address[];
  queues: readonly Queue[];
  diverts: readonly Divert[];
  consumers: readonly Consumer[];
  /** By address. Where one is missing, what depends on it cannot be predicted. */
  settings: ReadonlyMap<string, RouteSettings>;
  /**
   * Whether a message is unrouted whenever no queue of its own address took it (filtered out, disabled, or moved
   * by a divert). Otherwise it is so only where nothing at all is bound to the address.
   */
  unroutedIncludesDropped: boolean;
}

/** A message about to be sent. Its address may be `address::queue`. */
export interface RoutedMessage extends Candidate {
  address: string;
  routingType: RoutingType | null;
}

export interface Verdict {
  outcome: 'takes' | 'may-take' | 'unpredictable' | 'drops';
  /** One plain sentence. It holds none of the message's values. */
  reason: string;
}

/** One box of the map. All its text comes from a broker, and must stay text. */
export interface RouteNode {
  /** `dead-letter` and `expiry` are addresses, where messages go that fail or expire in the queue above. */
  kind: 'address' | 'divert' | 'queue' | 'consumer' | 'dead-letter' | 'expiry';
  name: string;
  /** Short words about it, such as "anycast", "moves" or "paused". */
  tags: { text: string; attention: boolean }[];
  /** A queue's or divert's filter, or a consumer's selector. */
  filter: string | null;
  counts: { label: string; value: number | null }[];
  /** `null` for what does not exist. */
  link: ScreenLink | null;
  /** `null` in a map that was drawn without a message. */
  verdict: Verdict | null;
  children: RouteNode[];
}

export interface RoutePreview extends Coverage {
  root: RouteNode;
  /** The queues that could receive the message, sorted. */
  queues: string[];
  /** The answer in one sentence. */
  summary: string;
}
