import { formatCount, plural } from '../../../base/text';
import type { AuditEntry } from '../../../engine/audit/entry';

/** "export safety copy". An export of the trail keeps the command's name. */
export function actionWords({ action }: AuditEntry): string {
  return action.replace(/\p{Lu}/gu, (letter) => ` ${letter.toLowerCase()}`);
}

export function countsOf({ action, outcome, counts = {} }: AuditEntry): string {
  if (outcome === 'resumed')
    return `${formatCount(counts.done ?? null)} of ${formatCount(counts.planned ?? null)} done before`;
  const messages = counts.messages ?? counts.rows;
  if (action.endsWith('SafetyCopy') && typeof messages === 'number') return plural(messages, 'message');
  const all = Object.entries(counts).filter(([key, count]) => count || key === 'done' || key === 'rows');
  const telling = counts.planned === counts.done ? all.filter(([key]) => key !== 'planned') : all;
  return telling.map(([key, count]) => `${formatCount(count)} ${key}`).join(', ');
}

/** What an entry means, where its action and outcome do not say it. */
export function meaningOf({ action, outcome, subject }: AuditEntry): string | null {
  if (outcome === 'refused' || outcome === 'dry-run') return null;
  if (outcome === 'resumed') return 'A job that had ended early went on with what was left.';
  if (outcome === 'reconciled') return 'The broker was read to settle a job. Nothing on it was changed.';
  if (action === 'park') return `Parking moves dead letters to ${subject ?? 'a side queue'}, where Retry still works.`;
  if (action === 'exportSafetyCopy') return "The messages of a job's safety copy were written to a file.";
  if (action === 'discardSafetyCopy') return "A job's safety copy was given up, so that job can no longer be undone.";
  return null;
}
