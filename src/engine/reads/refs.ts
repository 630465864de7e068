import { randomUUID } from 'node:crypto';
import { invalid, notFound, unsafe } from '../../base/errors';
import type { MessagePlace } from '../../model/capabilities/browsing';
import type { Message, MessageRow } from '../../model/message/message';
import type { Rename } from '../connections/renames';
import type { Scope } from './scope';

export type { MessagePlace };

export interface RefTarget {
  connection: string;
  /** The identity of the broker that listed it. */
  broker: string;
  node: string | null;
  queue: string;
  /** The scope of its queue. */
  scope?: string;
  place: MessagePlace;
  /** Unmasked, so it must never reach a screen or a result. */
  row: MessageRow;
  /** Set for a search hit that came without a broker id. Its `row` names no message until `pin` has found it. */
  searched?: SearchedMessage;
  /** Set for a search hit: how much memory it takes. */
  bytes?: number;
}

/** What the id of a failure stands for: the messages that a triage put in one group. */
export interface FailureTarget extends Pick<RefTarget, 'connection' | 'broker' | 'node' | 'queue' | 'scope'> {
  count: number;
  /** Their `memberKey`s, as JSON, which takes a fraction of the memory. */
  members: string;
  /** Matches all of them, and spares listing the rest of the queue. */
  selector?: string;
}

/** What a search keeps of a whole message, in order to find it again. */
export interface SearchedMessage {
  /** With no more of its body than a preview. */
  message: Message;
  /** The hash of the whole body. */
  contentHash: string;
}

export const refLifetimeMs = 60 * 60 * 1000;
const sweepMs = 60_000;
const capacity = 200_000;

/** Node hands out a UUID as a chain of pieces that takes 500 bytes. Changing its case makes one string of it. */
const newHandle = (): string => randomUUID().toLowerCase();

/** Random handles to messages. A message that is listed again keeps its handle, and the hour starts anew. */
export class Refs {
  /** In order of expiry. */
  private readonly entries = new Map<string, { refTarget: RefTarget; key: string; expires: number; used: boolean }>();
  private readonly byMessage = new Map<string, string>();

  private readonly failures = new Map<string, { target: FailureTarget; timer: NodeJS.Timeout }>();

  private hitBytes = 0;
  private sweep: NodeJS.Timeout | undefined;

  constructor(private readonly now: () => number = Date.now) {}

  /**
   * Where search hits take more than `mostBytes` together, the oldest of them expire.
   * `together` is the length of the whole list that these are a part of, all of which stays.
   */
  issueAll(refTargets: readonly RefTarget[], { mostBytes = Infinity, together = refTargets.length } = {}): string[] {
    const expires = this.now() + refLifetimeMs;
    const refs = refTargets.map((refTarget) => {
      const { connection, broker, queue, scope, row, bytes } = refTarget;
      const key = bytes ? newHandle() : JSON.stringify([connection, broker, queue, scope, row.brokerId]);
      this.hitBytes += bytes ?? 0;
      const ref = this.byMessage.get(key) ?? newHandle();
      this.entries.delete(ref);
      this.entries.set(ref, { refTarget, key, expires, used: false });
      this.byMessage.set(key, ref);
      return ref;
    });
    this.evict(Math.max(capacity, together), mostBytes);
    return refs;
  }

  /** Refuses a handle that has expired, or that belongs to another connection or queue. */
  resolve(ref: string, connection: string, queue: string): RefTarget {
    const entry = this.entries.get(ref);
    if (!entry || entry.expires <= this.now()) {
      throw notFound('This message reference has expired or is unknown.', 'Browse or search again.');
    }
    const { refTarget } = entry;
    if (refTarget.connection !== connection || refTarget.queue !== queue) {
      const home = refTarget.connection === connection ? `the queue ${refTarget.queue}` : 'another connection';
      throw invalid(`This message reference belongs to ${home}, not to ${queue} here.`);
    }
    entry.used = true;
    return refTarget;
  }

  peek(ref: string): RefTarget | undefined {
    return this.entries.get(ref)?.refTarget;
  }

  /** Takes in a handle that another process issued. */
  adopt(ref: string, refTarget: RefTarget): void {
    this.hitBytes += refTarget.bytes ?? 0;
    this.entries.set(ref, { refTarget, key: ref, expires: this.now() + refLifetimeMs, used: true });
  }

  /** Ends these handles early. One that has been used keeps its hour, since a page, a draft or a dry run may hold it. */
  release(refs: Iterable<string>): void {
    for (const ref of refs) if (this.entries.get(ref)?.used === false) this.remove(ref);
  }

  /** With `id`, it takes in one that another process issued. */
  issueFailure(target: FailureTarget, id = newHandle()): string {
    clearTimeout(this.failures.get(id)?.timer);
    this.failures.set(id, { target, timer: setTimeout(() => this.failures.delete(id), refLifetimeMs).unref() });
    return id;
  }

  peekFailure(id: string): FailureTarget | undefined {
    return this.failures.get(id)?.target;
  }

  /** Refuses as `resolve` does. */
  resolveFailure(id: string, connection: string, queue: string): FailureTarget {
    const target = this.peekFailure(id);
    if (!target) throw notFound('This failure id has expired or is unknown.', 'Triage the queue again.');
    if (target.connection === connection && target.queue === queue) return target;
    const home = target.connection === connection ? `the queue ${target.queue}` : 'another connection';
    throw invalid(`This failure belongs to ${home}, not to ${queue} here.`);
  }

  followRename({ from, to }: Rename): void {
    for (const { target } of this.failures.values()) if (target.connection === from) target.connection = to;
    for (const { refTarget } of this.entries.values()) if (refTarget.connection === from) refTarget.connection = to;
  }

  private evict(most: number, mostBytes: number): void {
    const now = this.now();
    for (const [ref, { expires, refTarget }] of this.entries) {
      if (expires > now && this.entries.size <= most) {
        if (this.hitBytes <= mostBytes) break;
        if (!refTarget.bytes) continue;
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
    this.hitBytes -= entry.refTarget.bytes ?? 0;
    this.entries.delete(ref);
    this.byMessage.delete(entry.key);
  }
}

/** Ids mean nothing on another broker, which a forwarded port can come to lead to. */
export function requireSameBroker(refTarget: Pick<RefTarget, 'broker'>, broker: string): void {
  if (refTarget.broker === broker) return;
  throw unsafe(
    'This message was listed on another broker than the connection now leads to.',
    'Browse or search again.',
  );
}

/** Where to ask for a message. A search covers several nodes and scopes, so its caller need not know. */
export function homeOf(refTarget: Pick<RefTarget, 'node' | 'scope'>, { connection, node, queueScope }: Scope): Scope {
  return { connection, node: node ?? refTarget.node ?? undefined, queueScope: queueScope ?? refTarget.scope };
}
