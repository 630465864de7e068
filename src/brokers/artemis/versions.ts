/** All that differs between the releases of Artemis. Nothing else in the adapter compares a version. */
import { unsupported } from '../../base/errors';
import type { Resource } from './management';

/** Each number here is the x of a release 2.x. */
const oldest = 19;

/** The first release with each trait. */
const firstRelease = {
  block: 20,
  /** Before it, a listing shows an AMQP message converted to Core, and a scheduled one without its due time. */
  listsAmqpAsStored: 20,
  /** Before it, a listing fails for a message that has a property with no value. */
  listsNullValues: 21,
  /** Whether an address can be limited by its number of messages. */
  limitsMessages: 21,
  /** Before it, the broker reads no further page into a queue whose head management has emptied. */
  readsPagesAhead: 24,
  deliverNow: 25,
  listsAmqpCorrelationId: 28,
  /** Before it, a listing puts `ID:` before an AMQP id that already starts so. */
  listsIdPrefixOnce: 29,
  /** Before it, what is sent to `address::queue` is not counted against its address, which then never starts to page. */
  pagesQueueSends: 29,
  /** The older calls take a fixed list of settings, and reset the rest. */
  editAddressSettings: 32,
  /** Before it, an address's settings leave out its limits on messages and pages. */
  showsEveryLimit: 32,
  /** Whether the lists that give a consumer's id within its session also give its id on the broker. */
  listsBothConsumerIds: 32,
  /** Whether a send to `address::queue` must pass the queue's filter. */
  sendMeetsFilter: 35,
  /** The older update stores the divert without its address. */
  divertAsJson: 38,
  /** Before it, a filter on `AMQUserID` logs an error, which quotes the filter, for each message that has no id. */
  filtersMissingId: 38,
  /** The broker's copy keeps a message's origin. Its move does not. */
  copyById: 39,
  /** Before it, the list of addresses holds little but names. */
  listsAddressFigures: 42,
  /** Whether a send to `address::queue` meets the diverts that copy. */
  sendMeetsDiverts: 43,
  /** Before it, a count by filter examines only the first 200 messages. */
  countsWholeQueue: 50,
  /** Whether Unrouted includes what a filter or a disabled queue turned away. */
  countsDroppedAsUnrouted: 50,
  diskFullPolicy: 50,
  /** Whether a call by id finds a paged or a scheduled message. Before it, a filter loads each page that it passes. */
  reachesEveryMessage: 53,
  /** From 2.53 until this one, removing a message by id can deadlock a paging queue. */
  removesWhilePaging: 56,
} as const;

/** The first release with each attribute that the oldest lacks. One unknown name fails a whole read. */
const firstAttribute: Partial<Record<Resource['type'], Record<string, number>>> = {
  broker: { AcceptorsAsJSON: 20, Name: 23, CurrentTimeMillis: 31 },
  address: { AddressLimitPercent: 20, QueueCount: 42, BlockedViaManagement: 50 },
  queue: { AutoDelete: 27 },
  bridge: { Connected: 41 },
};

/** The names that address settings had before 2.32. */
const renamedSettings = new Map([
  ['DLA', 'deadLetterAddress'],
  ['lastValueQueue', 'defaultLastValueQueue'],
]);

export type Trait = keyof typeof firstRelease;

/** A node, or as much of one as is known while connecting. */
export interface Versioned {
  identity: { version: string };
}

/** A vendor's build adds to the number, as in `2.28.0.redhat-00003`. */
function runs({ identity }: Versioned, release: number): boolean {
  const [major = 0, minor = 0] = identity.version.split('.').map((part) => parseInt(part, 10));
  return major > 2 || (major === 2 && minor >= release);
}

export const has = (node: Versioned, trait: Trait): boolean => runs(node, firstRelease[trait]);

/** Such as "Artemis 2.25". */
export const releaseWith = (trait: Trait): string => `Artemis 2.${firstRelease[trait]}`;

/** Why what needs this trait is disabled, or `null`. */
export function whyLacking(node: Versioned, trait: Trait | undefined): string | null {
  if (!trait || has(node, trait)) return null;
  return `This needs ${releaseWith(trait)} or later, and the broker runs ${node.identity.version}.`;
}

export function hasAttribute(node: Versioned, type: Resource['type'], name: string): boolean {
  return runs(node, firstAttribute[type]?.[name] ?? oldest);
}

export function requireSupported(node: Versioned): void {
  if (runs(node, oldest)) return;
  throw unsupported(
    `Queuescope needs Artemis 2.${oldest} or later, and this broker runs ${node.identity.version}.`,
    'Upgrade the broker.',
  );
}

export function withCurrentNames(settings: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(settings).map(([key, value]) => [renamedSettings.get(key) ?? key, value]));
}
