import { listOf, plural } from '../../base/text';
import type { Gap } from '../../model/coverage';
import { unreadReasons } from '../../model/path/fields';
import type { Flaw } from './threadProtocol';

/** One way in which a search or export fell short. */
export interface SearchGap extends Gap {
  /** `null` where it concerns no one queue. */
  queue: string | null;
  node?: string | null;
  /** Whether none of the queue was read. */
  skipped?: boolean;
  /** Whether the reason already says which queue it is about. */
  namesQueue?: boolean;
}

const mostSentences = 8;

/** Gaps with one reason make one sentence. */
export function gapSentences(gaps: readonly SearchGap[]): string[] {
  const byReason = new Map<string, Set<string>>();
  for (const { queue, node, reason, namesQueue } of gaps) {
    const names = byReason.get(reason) ?? new Set();
    if (queue !== null && (node || !namesQueue)) names.add(node ? `${queue} on ${node}` : queue);
    byReason.set(reason, names);
  }
  const all = [...byReason].map(([reason, names]) => (names.size > 0 ? `In ${listOf([...names])}: ${reason}` : reason));
  const more = all.length - mostSentences;
  return more > 1 ? [...all.slice(0, mostSentences), `There are ${plural(more, 'more gap')}.`] : all;
}

export function unreadReason(flaw: Flaw, count: number, done: 'searched in full' | 'grouped'): string {
  return `${plural(count, 'message')} could not be ${done} (${flaw === 'too-long' ? flaw : unreadReasons[flaw]}).`;
}
