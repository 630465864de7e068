/** Which hits have left their queue since the search, as far as jobs and the broker's counters tell. */
import { groupBy } from '../../../base/groupBy';
import type { JobItem, JobReport } from '../../../model/job';
import { idText } from '../../../model/message/valueText';
import { queueId } from '../../../model/queueScope';
import type { Queue } from '../../../model/topology';
import type { Engine } from '../../../engine/engine';
import type { ScanTarget } from '../../../engine/reads/scans';
import type { SearchHit } from '../results';

const leftSoFar = ({ added, messageCount }: Queue) =>
  added === null || messageCount === null ? null : added - messageCount;

export class Departures {
  /** "moved", for a hit that a job took by another list's ref or by a selector. */
  readonly fates = new WeakMap<SearchHit, string>();
  private readonly startedAt = Date.now();
  /** How many messages have left that are known to be marked hits, or no hits at all. */
  private readonly explained = new Map<ScanTarget, number>();
  private readonly doubted = new Set<ScanTarget>();

  noteJob({ writes, refs }: Engine, report: JobReport, all: readonly SearchHit[]): void {
    const { takes } = writes.jobs.effectsOf(report);
    if (report.dryRun || !(takes === 'onRequest' ? report.request?.removeOriginal : takes)) return;
    const done = report.items.filter(({ outcome }) => outcome === 'done');
    const isOwn = ({ target: { scope, node, queue } }: SearchHit) =>
      scope.connection === report.connectionId && queue.name === report.queue && (report.node ?? node) === node;
    for (const [target, hits] of groupBy(all.filter(isOwn), (hit) => hit.target)) {
      const rowOf = (hit: SearchHit) => refs.peek(hit.row.ref)?.row ?? hit.row;
      const byBrokerId = new Map(hits.map((hit) => [rowOf(hit).brokerId, hit]));
      // An AMQP hit has no broker id. Producers repeat ids, so its time must agree too.
      const unpinned = groupBy(
        hits.filter((hit) => !rowOf(hit).brokerId),
        (hit) => idText(rowOf(hit).messageId),
      );
      /** `null` where it is none of the hits, and `undefined` where that cannot be told. */
      const hitOf = (item: JobItem): SearchHit | null | undefined => {
        const listed = refs.peek(item.ref);
        if (listed && listed.scope !== target.queue.scope) return null;
        const brokerId = listed?.row.brokerId ?? (item.brokerIdMasked ? undefined : item.brokerId);
        if (!brokerId) return undefined;
        if (byBrokerId.has(brokerId) || unpinned.size === 0) return byBrokerId.get(brokerId) ?? null;
        if (!listed) return undefined;
        const { messageId, timestamp } = listed.row;
        const [hit, ...others] = unpinned.get(idText(messageId)) ?? [];
        if (!hit) return null;
        return messageId && timestamp && others.length === 0 && hit.row.timestamp === timestamp ? hit : undefined;
      };
      const taken = done.map(hitOf);
      for (const hit of taken) if (hit) this.fates.set(hit, report.doneLabel);
      this.explained.set(target, (this.explained.get(target) ?? 0) + done.length);
      if (taken.includes(undefined) || report.done + report.unknown > done.length) this.doubted.add(target);
    }
  }

  /** Whether hits without a mark may have gone too, by the latest snapshot. */
  isStale({ reads }: Engine, target: ScanTarget): boolean {
    if (this.doubted.has(target)) return true;
    const { snapshot } = reads.snapshots.peek(target.scope);
    if (!snapshot || snapshot.readAt <= this.startedAt) return false;
    const now = snapshot.queues.find(
      (queue) => queue.name === target.queue.name && queueId(queue) === queueId(target.queue),
    );
    const [before, after] = [leftSoFar(target.queue), now && leftSoFar(now)];
    if (after === undefined) return snapshot.gaps.length === 0;
    return before !== null && after !== null && after - before > (this.explained.get(target) ?? 0);
  }
}
