import type { AuditEntry } from '../../../engine/audit/entry';
import type { Action } from '../../../engine/writes/action';
import { wordsOf } from './auditWords';

export const kinds = {
  changes: 'Changes and refusals',
  refusals: 'Refusals',
  reads: 'Reads of messages',
  all: 'Everything',
};

const hourMs = 3_600_000;

export const periods = {
  all: { label: 'Any time', ms: Infinity },
  hour: { label: 'Last hour', ms: hourMs },
  day: { label: 'Last 24 hours', ms: 24 * hourMs },
  week: { label: 'Last 7 days', ms: 7 * 24 * hourMs },
  month: { label: 'Last 30 days', ms: 30 * 24 * hourMs },
};

export interface AuditFilter {
  /** Each word must be somewhere in the entry, in any case. */
  text: string;
  /** A connection's name, or blank for all. */
  connection: string;
  kind: keyof typeof kinds;
  period: keyof typeof periods;
}

/** Every column of an entry, in the order of an export. */
export const auditKeys = [
  ...(['time', 'actor', 'environment', 'connection', 'broker', 'node', 'action', 'queue', 'subject'] as const),
  ...(['outcome', 'chosen', 'reason', 'changeReference', 'job', 'detail', 'title'] as const),
];

export function filterAudit(
  entries: readonly AuditEntry[],
  filter: AuditFilter,
  now: number,
  actions: readonly Action[] = [],
): AuditEntry[] {
  const words = filter.text.toLowerCase().split(/\s+/).filter(Boolean);
  const since = now - periods[filter.period].ms;
  const isWanted = ({ outcome }: AuditEntry) => {
    const read = outcome === 'read';
    return { all: true, reads: read, refusals: outcome === 'refused', changes: !read }[filter.kind];
  };
  return entries.filter((entry) => {
    if (!isWanted(entry) || (filter.connection && entry.connection !== filter.connection)) return false;
    if (Date.parse(entry.time) < since) return false;
    const text =
      words.length > 0 ? [wordsOf(entry, actions).text, ...auditKeys.map((key) => entry[key] ?? '')].join(' ') : '';
    return words.every((word) => text.toLowerCase().includes(word));
  });
}

/** Newest first. The start of a job says nothing that a later entry of it does not. */
export function withoutStarts(entries: readonly AuditEntry[]): AuditEntry[] {
  const later = new Set<string>();
  return entries.filter(({ job, outcome }) => {
    if (job === undefined) return true;
    const isTold = outcome === 'started' && later.has(job);
    later.add(job);
    return !isTold;
  });
}
