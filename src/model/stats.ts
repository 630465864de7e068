/** What a broker reports of itself, beyond its lists. */
import type { Fact, FactGroup, Grid } from './view/cells';

export interface ResourceUse {
  kind: 'memory' | 'disk' | 'other';
  label: string;
  unit: 'bytes' | 'percent';
  used: number | null;
  /** `null` where there is no limit. */
  limit: number | null;
  /** What the broker does at the limit. */
  atLimit: string;
}

export interface Overview {
  uptimeMs: number | null;
  /** The broker's own clock. */
  now: number | null;
  /** Whether an address's unrouted count also holds what filters, disabled queues and moving diverts took away. */
  unroutedIncludesDropped: boolean;
  resources: ResourceUse[];
  groups: FactGroup[];
  /** The headline stats, where the broker gives its own. */
  stats?: Fact[];
}

/** The broker offers consumers one page of a queue at a time, and that page is full of messages that none has taken. */
export interface FullPage {
  /** The name of the setting, and its value. */
  setting: string;
  size: number;
  offered: number;
  /** How many wait behind those. Any browse would have the broker offer some of them too. */
  behind: number;
  /** The ids of the consumers that have a selector and room for more. */
  starved: string[];
}

export interface QueueDetail {
  fullPage?: FullPage;
  /** How long the message at the head has waited, by the broker's clock. `null` with none, or no timestamp on it. */
  oldestAgeMs: number | null;
  size: number | null;
  groupCount: number | null;
  deadLetterAddress: string | null;
  expiryAddress: string | null;
  /** Whatever else this broker knows of a queue. */
  facts: Fact[];
}

export type SettingValue = string | number | boolean;

/** What applies to one address. A value that nobody set is `null`, or missing from `values`. */
export interface AddressSettings {
  deadLetterAddress: string | null;
  expiryAddress: string | null;
  maxDeliveryAttempts: number | null;
  /** What happens to a send once the address is full. */
  whenFull: 'page' | 'block' | 'fail' | 'drop';
  deadLettersUnrouted: boolean;
  autoCreatesAddresses: boolean;
  autoCreatesQueues: boolean;
  /** All of them, as the broker names them. */
  values: Record<string, SettingValue>;
}

export interface Producer {
  id: string;
  address: string | null;
  sent: number | null;
  sentBytes: number | null;
  createdAt: number | null;
  clientId: string | null;
  user: string | null;
  protocol: string | null;
  remoteAddress: string | null;
}

/** Messages added in each hour, oldest first. Days and hours are in the broker's own zone. */
export type History = { day: string; hour: number; added: number | null }[];

export interface Cluster {
  /** Every active node that this one knows of, itself included. Empty where it is not clustered. */
  members: { id: string; location: string | null; backup: string | null }[];
  /** `none`: no backup can take over. */
  availability: 'none' | 'replication' | 'shared-store';
  policy: string | null;
  /** Whether a replicating backup has all the data. `null` without replication. */
  inSync: boolean | null;
  links: Grid;
}

/** The overview of a queue, as an adapter reads it. */
export interface Sheet {
  stats: Fact[];
  groups: FactGroup[];
}
