import * as z from 'zod';
import { isoTime } from '../../base/time';
import { completenessOf } from '../../model/coverage';
import { defineCommand, nameArgument } from '../../engine/commands/command';
import { onTreeRow, rowIs } from '../../engine/commands/menus';
import { completeness, countOrNull, text, textOrNull } from '../../engine/commands/results';
import { evidenceOf, type Failure, summaryOf } from './failures';
import { triageService } from './service';

const failureRow = z.object({
  id: text,
  count: z.number(),
  origins: z.array(text),
  exception: textOrNull,
  summary: text,
  location: z.object({ file: text, line: z.number() }).nullable(),
  marker: z.object({ field: text, value: textOrNull, relation: text.optional() }).nullable(),
  first: textOrNull,
  last: textOrNull,
  timeIs: z.enum(['sent', 'failed']),
  trend: z.enum(['new', 'growing']).optional(),
  originProperty: text.optional(),
  evidence: text.optional(),
});

function rowOf(failure: Failure): z.infer<typeof failureRow> {
  const { id, count, origins, exception, location, marker, timeIs, change, originProperty } = failure;
  const evidence = evidenceOf(failure);
  return {
    ...{ id, count, origins: origins.map(({ name }) => name), exception, summary: summaryOf(failure) },
    location: location && { file: location.file, line: location.line },
    marker: marker && {
      field: marker.field,
      value: marker.value,
      ...(marker.relation !== 'equal' && { relation: marker.relation }),
    },
    ...{ first: isoTime(failure.first), last: isoTime(failure.last), timeIs },
    ...(change && { trend: change.trend }),
    ...(originProperty && { originProperty }),
    ...(evidence && { evidence }),
  };
}

export const triageCommand = defineCommand({
  name: 'triage',
  title: 'Triage Dead Letters',
  description: 'Groups dead letters by cause, largest first. Give an `id` as `failure` to act on that group.',
  icon: 'bug',
  menus: [onTreeRow('1_look@9', rowIs('queue'), rowIs('exportable'))],
  arguments: {
    queue: nameArgument.describe('The queue that holds them.'),
    selector: z.string().optional().describe('Only the messages that this JMS selector matches.'),
  },
  result: z.object({ failures: z.array(failureRow), scanned: z.number(), total: countOrNull, ...completeness }),
  async run({ queue, selector }, { engine, scope, caller }) {
    const { failures, scanned, total, gaps } = await engine.get(triageService).run(scope, { queue, selector }, caller);
    return { failures: failures.map(rowOf), scanned, total, ...completenessOf({ gaps }) };
  },
});
