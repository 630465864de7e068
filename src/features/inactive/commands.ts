import * as z from 'zod';
import { isoTime } from '../../base/time';
import { completenessOf, whole } from '../../model/coverage';
import { defineCommand } from '../../engine/commands/command';
import { onTreeRow, rowIs } from '../../engine/commands/menus';
import { countOrNull, listOfRows, text, textOrNull } from '../../engine/commands/results';
import { forecastService } from './forecasts';

const onBroker = (group: string) => [onTreeRow(group, rowIs('broker', 'node'), rowIs('forecast'))];
const destination = z.object({ name: text, kind: z.enum(['queue', 'topic', 'address']) });
const estimate = destination.extend({
  verdict: z.enum(['kept', 'at-risk', 'unknown']),
  reason: text,
  rule: textOrNull,
  line: countOrNull,
  earliest: textOrNull,
  latest: textOrNull,
});

export const forecastInactive = defineCommand({
  name: 'forecastInactive',
  title: 'Forecast Inactive Destinations',
  description: 'Says which destinations the broker will remove: `kept`, `at-risk` or `unknown`.',
  menus: onBroker('6_inactive@1'),
  arguments: {},
  result: listOfRows(estimate).extend({ basis: z.array(text) }),
  async run(_, { engine, scope, caller }) {
    const { estimates, basis } = await engine.get(forecastService).forecasts.read(scope, caller);
    const rows = estimates.map(({ name, kind, verdict, reason, rule, earliest, latest }) => ({
      ...{ name, kind, verdict, reason, rule: rule?.text ?? null, line: rule?.line ?? null },
      earliest: isoTime(earliest),
      latest: isoTime(latest),
    }));
    return { rows, ...completenessOf(whole), basis };
  },
});

export const listInactive = defineCommand({
  name: 'listInactive',
  title: 'Clean Up Inactive…',
  description: 'Lists empty, unused destinations.',
  menus: onBroker('6_inactive@2'),
  arguments: { idleSeconds: z.number().min(0).default(0).describe('Only those seen idle for at least this long.') },
  result: listOfRows(destination.extend({ idleSince: textOrNull })),
  async run({ idleSeconds }, { engine, scope, caller }) {
    const { estimates, readAt } = await engine.get(forecastService).forecasts.read(scope, caller);
    const rows = estimates
      .filter(({ idleSince }) => idleSince !== null && readAt - idleSince >= idleSeconds * 1000)
      .map(({ name, kind, idleSince }) => ({ name, kind, idleSince: isoTime(idleSince) }));
    return { rows, ...completenessOf(whole) };
  },
});
