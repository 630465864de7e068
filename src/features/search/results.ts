import type { Excerpt } from './matching/excerpt';
import type { Link } from './matching/links';
import type { MessagePlace, Refs } from '../../engine/reads/refs';
import type { ScanTarget } from '../../engine/reads/scans';
import type { Redactor, ShownRow } from '../../engine/reads/shown';
import type { SearchLimits } from './settings';
import type { Budget, Step } from './threadProtocol';
import { formatBytes, formatCount } from '../../base/text';

export interface SearchHit {
  target: ScanTarget;
  place: MessagePlace;
  /** The row without its preview, which the excerpt replaces. */
  row: ShownRow;
  excerpt: Excerpt;
  links?: Link[];
}

/** The limits that can stop a search. */
export type Limit = Exclude<keyof SearchLimits, 'previewBytes'>;

const bufferBytes = (limits: SearchLimits) => limits.maxBufferMegabytes * 1024 * 1024;

export function limitSentence(limit: Limit, limits: SearchLimits): string {
  const amount = {
    maxScanned: `${formatCount(limits.maxScanned)} messages scanned`,
    maxResults: `${formatCount(limits.maxResults)} results`,
    maxBufferMegabytes: `${formatBytes(bufferBytes(limits))} of results in memory`,
  }[limit];
  return `The search stopped at its limit of ${amount} (queuescope.search.${limit}).`;
}

/** The hits of a search, and how much is left of its limits. */
export class Results {
  hits: SearchHit[] = [];
  scanned = 0;
  /** How many hits Continue has dropped to make room. */
  dropped = 0;
  private bytes = 0;
  private scannedBefore = 0;
  private closed = false;

  constructor(
    private readonly refs: Refs,
    readonly limits: SearchLimits,
  ) {}

  get budget(): Budget {
    const { limits } = this;
    return {
      scanned: this.scannedBefore + limits.maxScanned - this.scanned,
      results: limits.maxResults - this.hits.length,
      bytes: bufferBytes(limits) - this.bytes,
    };
  }

  /** The limit that has been reached, if one has. */
  get limit(): Limit | null {
    const { scanned, results, bytes } = this.budget;
    return results <= 0 ? 'maxResults' : bytes <= 0 ? 'maxBufferMegabytes' : scanned <= 0 ? 'maxScanned' : null;
  }

  add({ seen, hits }: Step, target: ScanTarget, place: MessagePlace, redactor: Redactor): void {
    this.scanned += seen;
    if (hits.length === 0 || this.closed) return;
    for (const { bytes } of hits) this.bytes += bytes;
    const { scope, broker, node, queue } = target;
    const home = { connection: scope.connection, broker, node, queue: queue.name, scope: queue.scope, place };
    const refTargets = hits.map(({ row, searched, bytes }) => ({ ...home, row, searched, bytes }));
    const refs = this.refs.issueAll(refTargets, { mostBytes: Math.max(this.bytes, bufferBytes(this.limits)) });
    for (const [at, { row, excerpt, links }] of hits.entries()) {
      this.hits.push({ target, place, excerpt, links, row: redactor.row({ ...row, preview: null }, refs[at] ?? '') });
    }
  }

  /** Renews the limits, for Continue. If the limit was on hits, new hits replace the old ones. */
  renew(): void {
    if (this.limit !== 'maxScanned') {
      this.dropped += this.hits.length;
      this.free();
    }
    this.scannedBefore = this.scanned;
  }

  /** Frees the hits, and takes no more. */
  close(): void {
    this.closed = true;
    this.free();
  }

  private free(): void {
    this.refs.release(this.hits.map(({ row }) => row.ref));
    [this.hits, this.bytes] = [[], 0];
  }
}
