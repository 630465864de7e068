import { compact } from '../../base/compact';
import { markdownTable, markdownText } from '../../base/markdown';
import { formatCount, listOf, plural } from '../../base/text';
import { formatTime } from '../../base/time';
import type { ConnectionProfile } from '../../model/connection/profile';
import { placeOf } from '../../model/connection/writePolicy';
import { whyPartial } from '../../model/coverage';
import { evidenceOf, type Failure, summaryOf } from './failures';
import type { Triage } from './triage';

const mostRows = 30;

const timeText = (time: number | null) => (time === null ? '' : formatTime(time, 'utc'));

function rowOf(failure: Failure): string[] {
  const { count, change, location, frame, origins, timeIs, first, last } = failure;
  const trend = change && (change.trend === 'new' ? '(new)' : `(+${formatCount(change.grownBy)})`);
  return [
    compact(formatCount(count), trend).join(' '),
    compact(summaryOf(failure), evidenceOf(failure)).join('. '),
    location ? `${location.file}:${location.line}` : (frame ?? ''),
    listOf(origins.map(({ name }) => name)),
    first === null ? '' : `${timeIs} ${timeText(first)}`,
    timeText(last),
  ];
}

/** The incident for a ticket. It is masked, and holds no sample and no selector. */
export function markdownOf(triage: Triage, profile: ConnectionProfile): string {
  const { queue, failures, scanned, selector, at } = triage;
  const rest = failures.slice(mostRows);
  const read = `${plural(scanned, 'message')}${selector === undefined ? '' : ' that a selector matched'}`;
  const paragraphs = compact(
    `### Failures in ${markdownText(queue)} on ${markdownText(placeOf(profile))}`,
    `${read} in ${plural(failures.length, 'group')}, read at ${timeText(at)}.`,
    triage.gaps.length > 0 && `**Partial.** ${markdownText(whyPartial(triage))}`,
    markdownTable(['Count', 'Failure', 'Where', 'Origin', 'First', 'Last'], failures.slice(0, mostRows).map(rowOf)),
    rest.length > 0 &&
      `And ${plural(rest.length, 'smaller group')}, with ${plural(
        rest.reduce((sum, { count }) => sum + count, 0),
        'message',
      )}.`,
  );
  return `${paragraphs.join('\n\n')}\n`;
}
