export interface Log {
  info(line: string): void;
  warn(line: string): void;
}

/** Small values that outlive a restart. */
export interface StateStore {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

/** Who wants something of a broker. */
export interface Caller {
  signal: AbortSignal;
  /** Whether a missing password may be asked for. Polls and quiet commands never ask. */
  interactive: boolean;
}
