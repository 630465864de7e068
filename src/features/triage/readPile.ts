import { isKind, settle } from '../../base/errors';
import { formatCount, plural } from '../../base/text';
import { combined, coverageOf, isWhole } from '../../model/coverage';
import { unlistedInFlight } from '../../model/topology';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import type { ContentRead } from '../../engine/reads/readAccess';
import type { ScanTarget } from '../../engine/reads/scans';
import type { Scope } from '../../engine/reads/scope';
import { scanQueue, searchService } from '../search';
import { Pile } from './pile';
import type { Findings } from './triaging';

export interface TriageRequest {
  queue: string;
  selector?: string;
}

/** A cancel or a failure part of the way leaves what was read until then. */
export async function readPile(engine: Engine, scope: Scope, { queue, selector }: TriageRequest, caller: Caller) {
  const pile = new Pile();
  const seen: { target?: ScanTarget; scanned: number; total: number | null } = { scanned: 0, total: null };
  const needs: ContentRead['needs'] = [['browse', 'Triage'], ...engine.reads.messages.needsOf(selector, scope)];
  const onProgress = (scanned: number, total: number | null) => {
    Object.assign(seen, { scanned, total });
    caller.onProgress?.(scanned, total);
  };
  const outcome = await settle(
    scanQueue(
      engine.get(searchService).parts,
      scope,
      {
        read: { action: 'triage', queue, needs },
        selector,
        order: { kind: 'feature', work: 'triage' },
        begin: (target) => (seen.target = target),
        take: ({ found }) => found && pile.add(found as Findings),
      },
      { ...caller, onProgress },
    ),
  );
  const { target, scanned } = seen;
  if (!outcome.ok && (scanned === 0 || isKind(outcome.error, 'internal'))) throw outcome.error;
  if (!target) throw new Error('The scan named no queue.');
  if (!outcome.ok) {
    const why = isKind(outcome.error, 'cancelled') ? 'It was cancelled' : `${outcome.error.problem} It stopped`;
    const share = seen.total
      ? `${formatCount(scanned)} of ${plural(seen.total, 'message')}`
      : plural(scanned, 'message');
    return { pile, target, scanned, total: seen.total, ...coverageOf(`${why} after ${share}.`) };
  }
  const { cut = 0, undecodable = 0 } = outcome.value.flaws;
  const held = Math.max(0, target.queue.scheduledCount ?? 0) + Math.max(0, unlistedInFlight(target.queue) ?? 0);
  const flaws = coverageOf(
    cut > 0 && `Only a part of ${plural(cut, 'message')} could be read, so a cause may have been missed.`,
    undecodable > 0 &&
      `${plural(undecodable, 'message')} could not be read, and ${undecodable === 1 ? 'is' : 'are'} in no group.`,
    held > 0 && `It leaves out ${plural(held, 'message')} in flight or scheduled.`,
  );
  const total = isWhole(outcome.value) ? scanned : seen.total;
  return { pile, target, scanned, total, ...combined(flaws, outcome.value) };
}
