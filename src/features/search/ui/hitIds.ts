import { settle } from '../../../base/errors';
import type { SearchHit } from '../results';
import type { Search } from '../search';

/** A hit may come without the broker's id. Finding that costs a listing, so it is asked for only the hits on screen. */
export class HitIds {
  private readonly found = new WeakMap<SearchHit, { id?: string; whyNone?: string }>();
  private controller = new AbortController();
  /** One listing at a time. */
  private last: Promise<void> = Promise.resolve();

  constructor(private readonly changed: () => void) {}

  of(hit: SearchHit): string | null {
    return hit.row.brokerId || (this.found.get(hit)?.id ?? null);
  }

  whyNone(hit: SearchHit): string | undefined {
    return this.found.get(hit)?.whyNone;
  }

  /** For hits of one queue. */
  ask(search: Search, shown: readonly SearchHit[]): void {
    const hits = shown.filter((hit) => !hit.row.brokerId && !this.found.has(hit));
    if (hits.length === 0) return;
    for (const hit of hits) this.found.set(hit, { whyNone: 'The broker is being asked.' });
    const { signal } = this.controller;
    this.last = this.last.then(async () => {
      if (signal.aborted) return;
      const read = await settle(search.brokerIdsOf(hits, signal));
      if (signal.aborted) return;
      const whyNone = read.ok
        ? 'The broker’s listing does not show which of its messages this is.'
        : read.error.message;
      for (const [at, hit] of hits.entries()) {
        const id = read.ok ? read.value[at] : undefined;
        this.found.set(hit, id === undefined ? { whyNone } : { id });
      }
      this.changed();
    });
  }

  /** Drops what is still being asked. */
  stop(): void {
    this.controller.abort();
    this.controller = new AbortController();
  }
}
