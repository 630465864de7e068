import type { BrokerAdapter } from '../../model/capabilities/adapter';
import type { Endpoint } from '../../model/connection/endpoint';
import { cancelled, isKind } from '../../base/errors';
import type { BrokerIdentity } from '../../model/topology';

export interface OpenNode {
  adapter: BrokerAdapter;
  identity: BrokerIdentity;
  endpoint: Endpoint;
}

export type Dial = (endpoint: Endpoint, signal: AbortSignal) => Promise<BrokerAdapter>;

/** Stops waiting when the signal aborts, and leaves the work to the others who share it. */
export function until<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const cancel = () => reject(cancelled());
    signal.addEventListener('abort', cancel);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', cancel));
    if (signal.aborted) cancel();
  });
}

/** One node's adapter, and the identity of the broker that it leads to. */
export class NodeLink {
  private current: OpenNode | undefined;
  private opening: Promise<OpenNode> | undefined;
  private identifiedAt = -Infinity;
  private lastId: string | undefined;
  private readonly closing = new AbortController();

  constructor(
    readonly endpoint: Endpoint,
    private readonly dial: Dial,
    private readonly onReplaced: () => void,
  ) {}

  /** Gives the node with an identity that was read within `maxAgeMs`. Concurrent callers share one dial. */
  open(maxAgeMs: number): Promise<OpenNode> {
    if (this.current && performance.now() - this.identifiedAt < maxAgeMs) return Promise.resolve(this.current);
    return (this.opening ??= this.reopen().finally(() => (this.opening = undefined)));
  }

  /** Makes the next `open` ask the broker who it is. */
  doubt(): void {
    this.identifiedAt = -Infinity;
  }

  close(): void {
    this.closing.abort();
    this.drop();
  }

  private async reopen(): Promise<OpenNode> {
    const node = (await this.confirmed()) ?? (await this.dialled());
    if (this.closing.signal.aborted) {
      release(node.adapter);
      throw cancelled();
    }
    const replaced = this.lastId !== undefined && this.lastId !== node.identity.id;
    this.current = node;
    this.identifiedAt = performance.now();
    if (node.identity.role === 'active') {
      this.lastId = node.identity.id;
      if (replaced) this.onReplaced();
    }
    return node;
  }

  private async confirmed(): Promise<OpenNode | undefined> {
    const { current } = this;
    if (!current) return undefined;
    try {
      const identity = await current.adapter.identify(this.closing.signal);
      const { id, version, role } = current.identity;
      if (identity.id === id && identity.version === version && identity.role === role) return { ...current, identity };
    } catch (error) {
      // A second dial would repeat a refused login, add to the requests, or double the wait.
      if (isKind(error, 'login', 'rate-limit', 'timeout', 'cancelled')) throw error;
    }
    this.drop();
    return undefined;
  }

  private async dialled(): Promise<OpenNode> {
    const adapter = await this.dial(this.endpoint, this.closing.signal);
    try {
      return { adapter, endpoint: this.endpoint, identity: await adapter.identify(this.closing.signal) };
    } catch (error) {
      release(adapter);
      throw error;
    }
  }

  private drop(): void {
    if (this.current) release(this.current.adapter);
    this.current = undefined;
  }
}

function release(adapter: BrokerAdapter): void {
  adapter.close().catch(() => undefined);
}
