import { compact } from '../../../base/compact';
import { formatCount, plural } from '../../../base/text';
import type { ListItem } from '../../../model/panel/view';
import type { AuditEntry } from '../../../engine/audit/entry';
import type { Action } from '../../../engine/writes/action';
import { needsTarget } from '../../../workbench/writes/catalog';
import { capitalised } from '../../../model/jobWords';

/** An entry in plain words. An export of the trail keeps the names of commands. */
export type EntryWords = Pick<ListItem, 'icon' | 'tone' | 'kind' | 'text'> & {
  /** Counts and causes. */
  more: string[];
};

/** For an entry that is not a job's: what was tried, and what was done, where `#` stands for its count of messages. */
const others: Record<string, [tried: string, did?: string]> = {
  browse: ['List the messages of', 'Listed # of'],
  openMessage: ['Open a message of', 'Opened # of'],
  count: ['Count the messages of', 'Counted # of'],
  listScheduled: ['List the scheduled messages of', 'Listed # scheduled on'],
  listInFlight: ['List the messages in flight on', 'Listed # in flight on'],
  listGroups: ['List the message groups of', 'Listed the message groups of'],
  search: ['Search', 'Searched # of'],
  follow: ['Follow a message through', 'Followed a message through # of'],
  triage: ['Triage with the messages of', 'Read # for a triage from'],
  export: ['Export the messages of', 'Exported # of'],
  startTail: ['Live tail of'],
  exportSafetyCopy: ['Export a safety copy of', 'Exported # from a safety copy of'],
  discardSafetyCopy: ['Discard a safety copy of', 'Discarded a safety copy with # of'],
};

const outcomes: Record<string, Omit<EntryWords, 'text' | 'more'>> = {
  read: { kind: 'Read', icon: 'eye' },
  refused: { kind: 'Refused', icon: 'circle-slash', tone: 'warning' },
  'dry-run': { kind: 'Dry run', icon: 'beaker' },
  scheduled: { kind: 'Scheduled', icon: 'calendar' },
  started: { kind: 'Started', icon: 'play' },
  running: { kind: 'Running', icon: 'play' },
  resumed: { kind: 'Resumed', icon: 'debug-continue' },
  reconciled: { kind: 'Reconciled', icon: 'checklist' },
  completed: { kind: 'Done', icon: 'pass' },
  partial: { kind: 'Partly done', icon: 'warning', tone: 'warning' },
  cancelled: { kind: 'Cancelled', icon: 'stop-circle' },
  failed: { kind: 'Failed', icon: 'error', tone: 'error' },
  interrupted: { kind: 'Interrupted', icon: 'debug-disconnect', tone: 'error' },
};

/** For a write that was refused before it had a title, or that an earlier release recorded. */
function untitled({ action: name, queue, subject }: AuditEntry, action: Action | undefined): string {
  const words = action?.title.replace(/…$/, '') ?? name.replace(/\p{Lu}/gu, ' $&');
  const what = capitalised(words.toLowerCase());
  if (queue === null) return subject === undefined ? what : `${what} (${subject})`;
  if (subject === undefined || action?.onJob) return `${what} on ${queue}`;
  return action && needsTarget(action) ? `${what} from ${queue} to ${subject}` : `${what} on ${queue} (${subject})`;
}

function countsOf({ outcome, counts = {}, title }: AuditEntry, action: Action | undefined): string | false {
  const { planned = null, done = null, rows = null } = counts;
  if (rows !== null) return `It saw ${plural(rows, 'message')}.`;
  if (done === null)
    return title === undefined && planned !== null && planned > 1 && `${formatCount(planned)} planned.`;
  const did = `${formatCount(done)} of ${formatCount(planned)}`;
  if (outcome === 'dry-run') return `It would ${action?.words.verb ?? 'do'} ${did}. Nothing was changed.`;
  if (outcome === 'resumed') return `${did} had been ${action?.words.done ?? 'done'} before.`;
  // A title has the count, and one change is told by its outcome.
  if ((done === planned && title !== undefined) || (planned === 1 && !action?.onMessages)) return false;
  const rest = (['skipped', 'failed', 'unknown'] as const).flatMap((key) =>
    counts[key] ? `${formatCount(counts[key])} ${key}` : [],
  );
  return `${[`${did} ${action?.words.done ?? 'done'}`, ...rest].join(', ')}.`;
}

export function wordsOf(entry: AuditEntry, actions: readonly Action[]): EntryWords {
  const { action: name, outcome, counts = {}, detail } = entry;
  const look = outcomes[outcome] ?? { kind: capitalised(outcome), icon: 'circle-outline' };
  const action = actions.find((each) => each.name === name);
  const [tried, did] = others[name] ?? [];
  const place = entry.queue ?? entry.subject ?? 'the broker';
  if (did && (outcome === 'read' || outcome === 'completed')) {
    const count = counts.messages ?? counts.rows ?? null;
    const text = `${did.replace('#', count === null ? 'messages' : plural(count, 'message'))} ${place}`;
    return { ...look, text, more: [] };
  }
  if (name === 'cancelJob')
    return { ...look, text: `Asked to cancel: ${entry.title ?? `a job on ${place}`}`, more: [] };
  const what = entry.title ?? (tried ? `${tried} ${place}` : untitled(entry, action));
  return { ...look, text: `${look.kind}: ${what}`, more: compact(countsOf(entry, action), detail) };
}
