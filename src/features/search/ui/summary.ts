/** What a search looked for, and how far it has got, in words. */
import { type Criteria, fieldLabels, searchFields, termFields } from '../matching/criteria';
import { clip, formatCount, listOf, plural } from '../../../base/text';
import { formatDuration, formatTime, type Zone } from '../../../base/time';
import type { Search } from '../search';

const quoted = (text: string) => `“${clip(text, 80)}”`;

/** Whether it is a term in any field, and nothing more. */
export function isPlain(criteria: Criteria): boolean {
  const { term, mode, fields, ...filters } = criteria;
  const isFiltered = Object.values(filters).some((value) => value !== undefined);
  return term !== undefined && !isFiltered && termFields(criteria).length === searchFields.length;
}

export function criteriaLine(criteria: Criteria, queues: readonly string[], zone: Zone): string {
  const { term, mode, destination, messageId, correlationId, property, payload, from, to, selector } = criteria;
  const fields = termFields(criteria).map((field) => fieldLabels[field].toLowerCase());
  const where = fields.length === searchFields.length ? 'any field' : listOf(fields);
  const kind = { text: '', regex: 'The regular expression ', jsonPath: 'The JSON path ' }[mode ?? 'text'];
  const parts = [
    term !== undefined && `${kind}${quoted(term)} in ${where}`,
    messageId !== undefined && `Message id is ${quoted(messageId)}`,
    correlationId !== undefined && `Correlation id is ${quoted(correlationId)}`,
    destination !== undefined && `Destination is ${quoted(destination)}`,
    property && `Property ${quoted(property.name)} is ${property.value === undefined ? 'set' : quoted(property.value)}`,
    payload !== undefined && `Payload contains ${quoted(payload)}`,
    from !== undefined && `From ${formatTime(from, zone)}`,
    to !== undefined && `To ${formatTime(to, zone)}`,
    selector !== undefined && `Selector ${quoted(selector)}`,
  ].filter(Boolean);
  const place = queues.join() === '*' ? 'All queues' : listOf(queues);
  return [...(parts.length > 0 ? parts : ['Every message']), place].join(' · ');
}

export function progressLine({ results, progress, status, elapsedMs }: Search): string {
  const { total, current, queueCount } = progress;
  const { scanned, hits, dropped } = results;
  if (status === 'running' && queueCount === 0) return 'Finding the queues…';
  const extent = total === null ? plural(scanned, 'message') : `${formatCount(scanned)} of ${plural(total, 'message')}`;
  const parts = [
    plural(hits.length + dropped, 'match', 'matches') +
      (dropped > 0 ? `, the last ${formatCount(hits.length)} shown` : ''),
    `${extent} scanned${queueCount > 1 ? ` in ${plural(queueCount, 'queue')}` : ''}`,
    scanned >= 1000 && `${formatCount(Math.round((scanned / Math.max(1, elapsedMs)) * 1000))}/s`,
    status === 'running' ? current && `reading ${clip(current, 60)}…` : formatDuration(elapsedMs),
  ];
  return parts.filter(Boolean).join(' · ');
}
