import { isKind, toQueuescopeError, unsafe } from '../../../base/errors';
import { sentenceOf } from '../../../model/capabilities/unavailable';
import type { MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import { groupBy } from '../../../base/groupBy';
import { numberIn } from '../../native';
import { isScratch } from '../endpoints';
import { findRows } from '../rows';
import { fetchProblem } from '../vpn';
import { whyNoBrowse } from './copyLink';
import { KnownBodies, mostBrowsedBytes } from './knownBodies';
import { type BrowseParts, mostTied, Pass } from './pass';

/** A row with its body, or with why it has none. */
export type RowBody = { row: MessageRow; raw: Uint8Array } | { row: MessageRow; why: string };

/** The bodies of listed messages, as far as browsing or an earlier fetch ties them to their rows. */
export class Bodies {
  readonly known = new KnownBodies();

  constructor(readonly parts: BrowseParts) {}

  /** Why the queue cannot be browsed, and what would read its bodies. It sends no request. */
  whyNoBrowse(queue: Queue): string | null {
    const why = whyNoBrowse(queue, this.parts.verdict.get());
    return why && (isScratch(queue.name) ? why : this.withWayOut(why));
  }

  withWayOut(why: string): string {
    const problem = fetchProblem(this.parts.vpn);
    const way = problem
      ? `Nor can they be fetched. ${sentenceOf(problem)}`
      : 'Fetch Bodies reads copies of the messages instead.';
    return `${why} ${way}`;
  }

  /** `null` where each of the rows has a body or has left the queue, and otherwise a sentence. It may browse. */
  async whyNotAll(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<string | null> {
    const why = await this.tie(queue, rows, signal).then(() => null, this.explain);
    const untied = rows.filter((row) => !this.known.has(queue, row));
    return why && (await findRows(this.parts.vpn, queue, untied, signal)).length > 0 ? why : null;
  }

  /** One result for each row. The rows are in queue order, and so are the bodies that one browse gives. */
  async *of(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): AsyncGenerator<RowBody, void> {
    const { known } = this;
    let why = await this.tie(queue, rows, signal).then(() => null, this.explain);
    const left = new Map(rows.map((row) => [row, known.rawOf(queue, row)]));
    if (rows.some((row) => !left.get(row) && known.has(queue, row))) {
      const byHash = groupBy(rows, (row) => known.hashOf(queue, row));
      byHash.delete(undefined);
      try {
        for await (const batch of new Pass(this.parts, queue, signal).batches()) {
          for (const { hash, raw } of batch) {
            const row = byHash.get(hash)?.shift();
            if (byHash.get(hash)?.length === 0) byHash.delete(hash);
            if (row && left.delete(row)) yield { row, raw };
          }
          if (byHash.size === 0) break;
        }
      } catch (error) {
        why = this.explain(error);
      }
    }
    why ??= this.withWayOut('The browse did not give this message, which a consumer may hold or have taken.');
    for (const [row, raw] of left) yield raw ? { row, raw } : { row, why };
  }

  /** Browses the queue to learn which bodies are those of the rows. Rejects where some stay unknown. */
  private async tie(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<void> {
    const { known } = this;
    const isUnknown = (row: MessageRow) => !known.has(queue, row);
    const wanted = new Set(rows.filter(isUnknown).map(({ brokerId }) => brokerId));
    if (wanted.size === 0) return;
    const pass = new Pass(this.parts, queue, signal);
    const why = whyNoBrowse(queue, this.parts.verdict.get());
    if (why) throw unsafe(why);
    if (
      (queue.messageCount ?? 0) > mostTied.messages ||
      (numberIn(queue.native, 'msgSpoolUsage') ?? 0) > mostTied.bytes
    )
      throw unsafe(`${queue.name} is too deep to tell by browsing which body belongs to which row.`);
    let room = mostBrowsedBytes / 2;
    for await (const batch of pass.batches())
      for (const { hash, raw } of batch) if ((room -= raw.length) > 0) known.keepBrowsed(hash, raw);
    const tied = await pass.tie(({ brokerId }) => wanted.delete(brokerId) && wanted.size === 0);
    for (const [row, { hash }] of tied) known.tie(queue, row, hash);
    if (rows.some(isUnknown))
      throw unsafe(`Nothing shows which body belongs to which row, as happens while consumers work on ${queue.name}.`);
  }

  /** A refused login must reach the engine, which then stops using that password. */
  private readonly explain = (cause: unknown): string => {
    const error = toQueuescopeError(cause);
    if (isKind(error, 'cancelled', 'login', 'not-found', 'internal')) throw error;
    return isKind(error, 'unsafe', 'broker', 'invalid-input') ? this.withWayOut(error.message) : error.message;
  };
}
