/** A command's result for a person to read. It follows the result's shape, so a new command needs nothing here. */
import * as z from 'zod';
import { formatCount } from '../base/text';
import type { Command } from '../engine/commands/command';
import { hasEnded, type JobReport } from '../model/job';
import { leftPaused, nameOfItem, outcomeWord, pausedSentence, statusBadge, tallyOf } from '../model/jobWords';
import { facts, table, type Row } from './table';
import { safe, safeJson, type Palette } from './terminal';

const mostItems = 20;

export const isReport = (value: unknown): value is JobReport =>
  typeof value === 'object' && value !== null && 'doneLabel' in value && 'items' in value;
const isRows = (value: unknown): value is Row[] =>
  Array.isArray(value) && value.length > 0 && value.every((row) => typeof row === 'object' && row !== null);

function reportText(job: JobReport, palette: Palette): string[] {
  const { label, tone } = statusBadge(job);
  const paint = { error: palette.red, warning: palette.yellow, good: palette.green }[String(tone)] ?? String;
  const outcome = job.status === 'scheduled' ? `for ${job.at}` : tallyOf(job);
  const listed = job.items.filter((item) => job.dryRun || (item.outcome !== 'done' && item.outcome !== 'pending'));
  const rows = listed.slice(0, mostItems).map((item) => ({
    item: nameOfItem(item),
    outcome: outcomeWord(job, item.outcome),
    target: item.target,
    reason: item.reason,
  }));
  const more = job.skipped + job.failed + job.unknown + (job.dryRun ? job.done : 0) - rows.length;
  const next = hasEnded(job) &&
    !job.dryRun && [
      job.status !== 'completed' && job.status !== 'partial' && `To go on: queuescope resume-job --job ${job.id}`,
      job.safetyCopy && `To undo: queuescope restore --job ${job.id}`,
    ];
  return [
    palette.bold(safe(job.title)) + (job.destination ? '' : ` on ${safe(job.connection)}`),
    `${paint(label)}: ${safe(outcome)}`,
    ...job.notes.map(safe),
    ...(leftPaused(job).length > 0 ? [palette.red(safe(pausedSentence(job, 'It')))] : []),
    ...(rows.length > 0 ? ['', ...table(rows, palette)] : []),
    ...(rows.length > 0 && more > 0 ? [`and ${formatCount(more)} more`] : []),
    '',
    `Job ${job.id}`,
    ...(next || []).filter((line) => line !== false),
  ];
}

/** A list of whole reports, findings, failures or audit entries would be too wide to read. */
function narrowed(row: Row): Row {
  if (isReport(row))
    return {
      id: row.id,
      connection: row.connection,
      status: statusBadge(row).label,
      result: tallyOf(row),
      job: row.title,
    };
  if ('severity' in row) return { severity: row.severity, node: row.node ?? undefined, finding: row.message };
  if ('marker' in row) {
    const { id, count, trend, origins, first, summary, evidence } = row;
    const location = row.location as { file: string; line: number } | null;
    const where = location ? `${location.file.replace(/^.*\//, '')}:${location.line}` : undefined;
    return { id, count, trend, origins, first, where, failure: [summary, evidence].filter(Boolean).join('. ') };
  }
  if (!('actor' in row)) return row;
  const { time, actor, connection, action, queue, outcome, job, reason } = row;
  return { time, actor, connection, action, queue, outcome, job, reason };
}

export function resultText(command: Command, result: object, palette: Palette): string[] {
  if (isReport(result)) return reportText(result, palette);
  const isContent = z.globalRegistry.get(command.result)?.title === 'message' || 'value' in result;
  if (isContent) return [safeJson(result, 2)];
  const { complete, reason, ...rest } = result as Row;
  const tables = Object.values(rest).filter(isRows);
  const others = Object.fromEntries(Object.entries(rest).filter(([, value]) => !isRows(value)));
  const parts = [...tables.map((rows) => table(rows.map(narrowed), palette)), facts(others, palette)];
  return parts.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ['', ...lines] : lines));
}
