/** Which broker to ask: a connection's id, and one of its nodes where the active one will not do. */
export interface Scope {
  connection: string;
  node?: string;
}

export function scopeKey({ connection, node }: Scope): string {
  return JSON.stringify([connection, node ?? null]);
}
