import { randomUUID } from 'node:crypto';
import { QueuescopeError } from '../../core/errors';
import type { Message, MessageRow } from '../../core/message/message';
import type { Scope } from './scope';

export type Place = 'waiting' | 'scheduled' | 'in-flight';

export interface Referent {
  connection: string;
  /** The identity of the broker that listed it. */
  broker: string;
  node: string | null;
  queue: string;
  /** That of its queue. */
  scope?: string;
  place: Place;
  /** Unmasked, so it never leaves services. */
  row: MessageRow;
  /** Set for a search hit that came without a broker id. Its `row` names no message until `pin` has found it. */
  sighting?: Sighting;
  /** Set for a search hit: how much memory it takes. */
  bytes?: number;
}

/** What a search keeps of a whole message, in order to find it again. */
export interface Sighting {
  /** With no more of its body than a preview. */
  message: Message;
  /** Of the whole body. */
  digest: string;
}

const lifetimeMs = 60 * 60 * 1000;
const sweepMs = 60_000;
const capacity = 200_000;

/** Node hands out a UUID as a chain of pieces that takes 500 bytes. Changing its case makes one string of it. */
const newHandle = (): string => randomUUID().toLowerCase();

/** Random handles to messages. A message that is listed again keeps its handle, and the hour starts anew. */
export class Refs {
  /** In order of expiry. */
  private readonly entries = new Map<string, { referent: Referent; key: string; expires: number; used: boolean }>();
  private readonly byMessage = new Map<string, string>();

  private hitBytes = 0;
  private sweep: NodeJS.Timeout | undefined;

  constructor(private readonly now: () => number = Date.now) {}

  /**
   * Where search hits take more than `mostBytes` together, the oldest of them expire.
   * `together` is the length of the whole list that these are a part of, all of which stays.
   */
  issueAll(referents: readonly Referent[], { mostBytes = Infinity, together = referents.length } = {}): string[] {
    const expires = this.now() + lifetimeMs;
    const refs = referents.map((referent) => {
      const { connection, broker, queue, scope, row, bytes } = referent;
      const key = bytes ? newHandle() : JSON.stringify([connection, broker, queue, scope, row.brokerId]);
      this.hitBytes += bytes ?? 0;
      const ref = this.byMessage.get(key) ?? newHandle();
      this.entries.delete(ref);
      this.entries.set(ref, { referent, key, expires, used: false });
      this.byMessage.set(key, ref);
      return ref;
    });
    this.evict(Math.max(capacity, together), mostBytes);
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
    entry.used = true;
    return referent;
  }

  /** Ends these handles early. One that has been used keeps its hour, since a page, a draft or a dry run may hold it. */
  release(refs: Iterable<string>): void {
    for (const ref of refs) if (this.entries.get(ref)?.used === false) this.remove(ref);
  }

  private evict(most: number, mostBytes: number): void {
    const now = this.now();
    for (const [ref, { expires, referent }] of this.entries) {
      if (expires > now && this.entries.size <= most) {
        if (this.hitBytes <= mostBytes) break;
        if (!referent.bytes) continue;
      }
      this.remove(ref);
    }
    if (this.entries.size === 0) return;
    // What has expired is freed although nothing more is listed.
    this.sweep ??= setTimeout(() => {
      this.sweep = undefined;
      this.evict(Infinity, Infinity);
    }, sweepMs).unref();
  }

  private remove(ref: string): void {
    const entry = this.entries.get(ref);
    if (!entry) return;
    this.hitBytes -= entry.referent.bytes ?? 0;
    this.entries.delete(ref);
    this.byMessage.delete(entry.key);
  }
}

/** Ids mean nothing on another broker, which a forwarded port can come to lead to. */
export function requireSameBroker(referent: Pick<Referent, 'broker'>, broker: string): void {
  if (referent.broker === broker) return;
  throw new QueuescopeError('unsafe', 'This message was listed on another broker than the connection now leads to.', {
    nextStep: 'Browse or search again.',
  });
}

/** Where to ask for a message. A search covers several nodes and scopes, so its caller need not know. */
export function homeOf(referent: Referent, { connection, node, scope }: Scope): Scope {
  return { connection, node: node ?? referent.node ?? undefined, scope: scope ?? referent.scope };
}
