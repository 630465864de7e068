import { isKind, settle, type Outcome } from '../../base/errors';

interface Entry {
  inputs: string;
  /** The broker's figures when it was read. */
  signs: string;
  outcome: Outcome<unknown>;
  readAt: number;
}

/** The reads of a page that a poll does not repeat. */
export class KeptReads {
  private readonly entries = new Map<string, Entry>();

  /** With `renew`, an entry that failed or whose signs have changed is read again. */
  async get(
    key: string,
    wanted: { inputs: unknown; signs: unknown; renew: boolean },
    load: () => Promise<unknown>,
    signal: AbortSignal,
  ): Promise<Entry & { hasChanged: boolean }> {
    const [inputs, signs] = [JSON.stringify([wanted.inputs]), JSON.stringify([wanted.signs])];
    let entry = this.entries.get(key);
    if (entry?.inputs !== inputs || (wanted.renew && (!entry.outcome.ok || entry.signs !== signs))) {
      entry = { inputs, signs, outcome: await settle(load()), readAt: Date.now() };
      if (!signal.aborted) this.entries.set(key, entry);
    }
    return { ...entry, hasChanged: entry.signs !== signs };
  }

  forget(key: string): void {
    this.entries.delete(key);
  }

  /** For the end of an outage. What the broker itself has answered stays. */
  forgetFailures(): void {
    for (const [key, { outcome }] of this.entries)
      if (!outcome.ok && !isKind(outcome.error, 'not-found', 'unsafe', 'broker', 'limit')) this.entries.delete(key);
  }

  clear(): void {
    this.entries.clear();
  }
}
