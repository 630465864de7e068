import type { Inventory } from '../../model/capabilities/inventory';
import type { BrokerSession } from '../connections/sessions';

/** Which broker to ask: a connection's id, and one of its nodes where the active one will not do. */
export interface Scope {
  connection: string;
  node?: string;
  /** Where the queue that is named lives, on a broker whose queue names are not unique. See `QueueKey.scope`. */
  scope?: string;
}

/** One broker. Its lists are the same whichever queue is named, so `scope` is no part of this. */
export function scopeKey({ connection, node }: Scope): string {
  return JSON.stringify([connection, node ?? null]);
}

/** The session as a command with this `scope` sees it: a queue that is named with none is looked for there. */
export function withinScope(session: BrokerSession, { scope }: Scope): BrokerSession {
  if (scope === undefined) return session;
  const { adapter } = session;
  const whole = adapter.reads.inventory;
  const inventory = overriding<Inventory>(whole, {
    queue: (name, signal, where = scope) => whole.queue(name, signal, where),
    consumers: (name, signal, where = scope) => whole.consumers(name, signal, where),
  });
  return { ...session, adapter: overriding(adapter, { reads: { ...adapter.reads, inventory } }) };
}

/** A spread would lose the methods of a class. */
function overriding<T extends object>(base: T, changes: Partial<T>): T {
  return Object.assign(Object.create(base) as T, changes);
}
