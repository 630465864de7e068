import * as z from 'zod';
import type { Address, Consumer, Queue } from '../../model/topology';
import { blankConsumer, blankQueue, numberIn, textIn, type Native } from '../native';
import type { DurableRow } from './replies';
import type { StoreKey } from './webApi';
import { tryTo } from '../../base/errors';

/** FTL keeps topics' subscriptions, queues and maps alike as durables. The destination's prefix tells which. */

export type Kind = 'topics' | 'queues' | 'maps' | 'durables';

export interface Durable extends DurableRow, StoreKey {
  kind: Kind;
  destination: string | null;
}

const matcherSchema = z.object({ _ftldest: z.string() });

function destinationOf({ name, native }: DurableRow): string | null {
  const given = textIn(native, 'destination');
  if (given !== null) return given;
  const matcher = tryTo(() => matcherSchema.parse(JSON.parse(textIn(native, 'matcher') ?? '')));
  return matcher?._ftldest ?? (/^[QM]:/.test(name) ? name : null);
}

/** `listedAs` is the list of destinations that gave the row, if one did. */
export function toDurable(row: DurableRow, { cluster, store }: StoreKey, listedAs: Kind = 'durables'): Durable {
  const destination = destinationOf(row);
  const prefixed = destination?.startsWith('Q:') ? 'queues' : destination?.startsWith('M:') ? 'maps' : undefined;
  const kind = prefixed ?? (listedAs === 'durables' && destination !== null ? 'topics' : listedAs);
  return { ...row, cluster, store, kind, destination };
}

export function storeId({ cluster, store }: StoreKey): string {
  return JSON.stringify([cluster, store]);
}

/** The manual has no example of one, so its type is matched loosely, and so is the asterisk that its name ends in. */
export function isLastValue({ native }: Queue): boolean {
  return /last.?value/i.test(textIn(native, 'type') ?? '') || /(^|\.)\*$/.test(textIn(native, 'destination') ?? '');
}

/** Without retention all that is stored is pending, and 6.x gives no other count. */
function pendingIn(native: Native | undefined): number | null {
  const stored = numberIn(native, 'retention_time') ? null : numberIn(native, 'message_count');
  return numberIn(native, 'unacked_message_count') ?? stored;
}

export function nameOf({ kind, name, destination }: Durable): string {
  return kind === 'queues' || kind === 'maps' ? (destination ?? name) : name;
}

const nouns = { topics: 'durable', durables: 'durable', queues: 'queue', maps: 'map' };

export function toQueue(durable: Durable, scope: string): Queue {
  const { kind, name, cluster, store, destination, subscribers } = durable;
  const connected = subscribers?.length ?? null;
  const native = { ...durable.native, name, cluster, store, destination, kind, subscribers: connected };
  const count = kind === 'maps' ? numberIn(native, 'message_count') : pendingIn(native);
  const temporary = name.startsWith('_ephm');
  return {
    ...blankQueue,
    name: nameOf(durable),
    scope,
    place: storeId(durable),
    noun: nouns[kind],
    unit: kind === 'maps' ? 'key' : undefined,
    address: kind === 'topics' ? destination : null,
    routingType: kind === 'topics' ? 'multicast' : kind === 'queues' ? 'anycast' : null,
    messageCount: count,
    waitingCount: kind === 'maps' ? null : count,
    consumerCount: connected,
    added: numberIn(native, 'inbound_message_count'),
    expired: numberIn(native, 'expiration_count'),
    durable: !temporary,
    temporary,
    internal: (destination ?? (temporary ? '' : name)).startsWith('_'),
    native,
  };
}

export function toConsumers({ subscribers }: Durable, queue: Queue): Consumer[] {
  return (subscribers ?? []).map((native, index) => ({
    ...blankConsumer(`${queue.scope}/${queue.name}/${textIn(native, 'sub_id') ?? index + 1}`, queue),
    inFlight: numberIn(native, 'num_unacked'),
    clientId: textIn(native, 'client_id'),
    native: { ...native, last_send: native.last_send ?? native.last_sent ?? null },
  }));
}

/** A topic exists for as long as a durable subscribes to it. */
export function toTopics(queues: readonly Queue[]): Address[] {
  const counts = new Map<string, number>();
  for (const { address } of queues) if (address !== null) counts.set(address, (counts.get(address) ?? 0) + 1);
  return [...counts].map(([name, queueCount]) => ({
    name,
    routingTypes: ['multicast'],
    queueCount,
    routedCount: null,
    unroutedCount: null,
    size: null,
    limitPercent: null,
    paging: null,
    paused: null,
    blocked: null,
    internal: name.startsWith('_'),
  }));
}
