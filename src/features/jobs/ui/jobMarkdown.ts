import { placeOf } from '../../../model/connection/writePolicy';
import type { JobReport, JobItem } from '../../../model/job';
import { markdownTable, markdownText } from '../../../base/markdown';
import { formatCount } from '../../../base/text';
import { formatTime } from '../../../base/time';
import type { Cause } from '../../../engine/jobs/itemStates';
import { nameOfItem, outcomeWord, statusBadge, tallyOf } from '../../../model/jobWords';
import { isAmong, notesBeside, sharedCauses } from './jobOutcome';

/** A report for a ticket. Like the job itself, it holds no body, property value or selector. */
export function markdownOf(report: JobReport, causes: readonly Cause[] = []): string {
  const time = (iso: string | null) => iso && formatTime(Date.parse(iso), 'utc');
  const facts = {
    Status: report.dryRun ? 'Dry run: nothing was changed' : statusBadge(report).label,
    Result: report.planned === null ? null : `${tallyOf(report)} (of ${formatCount(report.planned)})`,
    Connection: placeOf({ name: report.connection, environment: report.environment }),
    Node: report.node,
    Queue: report.queue,
    Chosen: report.chosen,
    'Rate limit': report.ratePerSecond === null ? null : `${report.ratePerSecond} a second`,
    Reason: report.reason,
    'Change reference': report.changeReference,
    'Scheduled for': time(report.at),
    Started: time(report.startedAt),
    Ended: time(report.endedAt),
    Job: report.id,
  };
  const { items } = report;
  const shared = sharedCauses(causes);
  const why = (item: JobItem) => (isAmong(shared, item) ? undefined : item.reason);
  const cellsOf = (item: JobItem) => [nameOfItem(item), outcomeWord(report, item.outcome), item.target, why(item)];
  const parts = [
    `### ${report.dryRun ? 'Dry run: ' : ''}${markdownText(report.title)}`,
    Object.entries(facts)
      .flatMap(([label, value]) => (value ? `- **${label}:** ${markdownText(value)}` : []))
      .join('\n'),
    ...shared.map(
      ({ count, outcome, reason }) =>
        `> ${formatCount(count)} ${outcomeWord(report, outcome)}: ${markdownText(reason)}`,
    ),
    ...notesBeside(shared, report).map((note) => `> ${markdownText(note)}`),
    items.length > 0 &&
      markdownTable([report.onMessages ? 'Message' : 'Item', 'Outcome', 'To', 'Why'], items.map(cellsOf)),
    items.length < (report.planned ?? 0) &&
      `The table holds ${formatCount(items.length)} of ${formatCount(report.planned)} items, problems first.`,
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
