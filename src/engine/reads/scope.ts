/** Which broker to ask: a connection's id, and one of its nodes where the active one will not do. */
export interface Scope {
  connection: string;
  node?: string;
  /** Where the queue that is named lives, on a broker whose queue names are not unique. See `QueueKey.scope`. */
  queueScope?: string;
}

/** One broker. Its lists are the same whichever queue is named, so `queueScope` is no part of this. */
export function scopeKey({ connection, node }: Scope): string {
  return JSON.stringify([connection, node ?? null]);
}

/** A scope with the keys that routes and command arguments use, where `queueScope` is called `scope`. */
export function publicScope(scope: Scope): { connection: string; node?: string; scope?: string } {
  const { queueScope, ...broker } = scope;
  return 'queueScope' in scope ? { ...broker, scope: queueScope } : broker;
}
