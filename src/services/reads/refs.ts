import { randomUUID } from 'node:crypto';
import { QueuescopeError } from '../../core/errors';
import type { MessageRow } from '../../core/message/message';

export type Place = 'waiting' | 'scheduled' | 'in-flight';

export interface Referent {
  connection: string;
  /** The identity of the broker that listed it. */
  broker: string;
  node: string | null;
  queue: string;
  place: Place;
  /** Unmasked, so it never leaves services. */
  row: MessageRow;
}

const lifetimeMs = 60 * 60 * 1000;
const capacity = 200_000;

/** Random handles to messages. A message that is listed again keeps its handle, and the hour starts anew. */
export class Refs {
  /** In order of expiry. */
  private readonly entries = new Map<string, { referent: Referent; key: string; expires: number }>();
  private readonly byMessage = new Map<string, string>();

  constructor(private readonly now: () => number = Date.now) {}

  issueAll(referents: readonly Referent[]): string[] {
    const expires = this.now() + lifetimeMs;
    const refs = referents.map((referent) => {
      const key = JSON.stringify([referent.connection, referent.broker, referent.queue, referent.row.brokerId]);
      const ref = this.byMessage.get(key) ?? randomUUID();
      this.entries.delete(ref);
      this.entries.set(ref, { referent, key, expires });
      this.byMessage.set(key, ref);
      return ref;
    });
    this.evict(Math.max(capacity, refs.length));
    return refs;
  }

  /** Refuses a handle that has expired, or that belongs to another connection or queue. */
  resolve(ref: string, connection: string, queue: string): Referent {
    const entry = this.entries.get(ref);
    if (!entry || entry.expires <= this.now()) {
      throw new QueuescopeError('not-found', 'This message reference has expired or is unknown.', {
        nextStep: 'Browse or search again.',
      });
    }
    const { referent } = entry;
    if (referent.connection !== connection || referent.queue !== queue) {
      const home = referent.connection === connection ? `the queue ${referent.queue}` : 'another connection';
      throw new QueuescopeError('invalid-input', `This message reference belongs to ${home}, not to ${queue} here.`);
    }
    return referent;
  }

  private evict(most: number): void {
    const now = this.now();
    for (const [ref, { key, expires }] of this.entries) {
      if (expires > now && this.entries.size <= most) return;
      this.entries.delete(ref);
      this.byMessage.delete(key);
    }
  }
}

/** Ids mean nothing on another broker, which a forwarded port can come to lead to. */
export function requireSameBroker(referent: Referent, broker: string): void {
  if (referent.broker === broker) return;
  throw new QueuescopeError('unsafe', 'This message was listed on another broker than the connection now leads to.', {
    nextStep: 'Browse or search again.',
  });
}
