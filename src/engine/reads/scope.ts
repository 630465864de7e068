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
