import * as z from 'zod';
import type { Consumer, Queue } from '../model/topology';
import type { Plain } from '../model/view/cells';
import { queueId } from '../model/queueScope';
import type { QueueDetail } from '../model/stats';

/** For brokers that answer in typed JSON, in which any field may be missing. */

export type Native = Record<string, Plain>;

/** Takes an object as it is: copying each of thousands of rows would cost more than the request. */
export const objectSchema = z.custom<Record<string, unknown>>(
  (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
);

/** The scalars of an object. A whole number too large for a double keeps its digits as text. */
export function nativeOf(object: Record<string, unknown>): Native {
  const native: Native = {};
  for (const key of Object.keys(object)) {
    const value = object[key];
    if (typeof value === 'number' || (typeof value === 'string' && value !== '')) native[key] = value;
    else if (typeof value === 'boolean') native[key] = value ? 'Yes' : 'No';
    else if (typeof value === 'bigint') native[key] = String(value);
  }
  return native;
}

export function textIn(native: Native | undefined, key: string): string | null {
  return native?.[key]?.toString() ?? null;
}

export function numberIn(native: Native | undefined, key: string): number | null {
  const value = Number(native?.[key] ?? NaN);
  return Number.isFinite(value) ? value : null;
}

export function flagIn(native: Native | undefined, key: string): boolean | null {
  const value = native?.[key];
  return value === 'Yes' ? true : value === 'No' ? false : null;
}

/** A queue of which nothing is known, to be filled in. */
export const blankQueue: Omit<Queue, 'name'> = {
  address: null,
  routingType: null,
  messageCount: null,
  waitingCount: null,
  deliveringCount: null,
  scheduledCount: null,
  consumerCount: null,
  added: null,
  acknowledged: null,
  expired: null,
  killed: null,
  filter: null,
  paused: null,
  enabled: null,
  durable: null,
  temporary: false,
  internal: false,
  exclusive: false,
  maxConsumers: null,
  purgeOnNoConsumers: false,
  lastValueKey: null,
  ringSize: null,
  configuration: {},
};

export function blankConsumer(id: string, { name, scope, address }: Queue): Consumer {
  return {
    id,
    queue: name,
    scope,
    address,
    selector: null,
    status: null,
    browser: false,
    inFlight: null,
    delivered: null,
    acknowledged: null,
    lastDeliveredAt: null,
    lastAcknowledgedAt: null,
    createdAt: null,
    session: null,
    connection: null,
    clientId: null,
    user: null,
    protocol: null,
    remoteAddress: null,
  };
}

export function byName(a: { name: string; scope?: string }, b: { name: string; scope?: string }): number {
  const [one, other] = [queueId(a), queueId(b)];
  return one < other ? -1 : one > other ? 1 : 0;
}

/** The detail of a queue of which only the size is told. */
export function detailOfSize(size: number | null): QueueDetail {
  return { size, oldestAgeMs: null, groupCount: null, deadLetterAddress: null, expiryAddress: null, facts: [] };
}
