import * as z from 'zod';
import { isoTime } from '../../base/time';
import { brokerCommand, type ApiCommand } from '../../engine/commands/command';
import type { Forecasts } from './forecasts';

export function forecastCommands(forecasts: Forecasts): ApiCommand[] {
  return [
    brokerCommand('forecastInactive', {}, async (scope, _, caller) => {
      const { outlooks, basis } = await forecasts.read(scope, caller);
      const rows = outlooks.map(({ name, kind, verdict, reason, rule, earliest, latest }) => ({
        ...{ name, kind, verdict, reason, rule: rule?.text ?? null, line: rule?.line ?? null },
        earliest: isoTime(earliest),
        latest: isoTime(latest),
      }));
      return { rows, complete: true, basis };
    }),
    brokerCommand(
      'listInactive',
      { idleSeconds: z.number().min(0).default(0) },
      async (scope, { idleSeconds }, caller) => {
        const { outlooks, readAt } = await forecasts.read(scope, caller);
        const rows = outlooks
          .filter(({ idleSince }) => idleSince !== null && readAt - idleSince >= idleSeconds * 1000)
          .map(({ name, kind, idleSince }) => ({ name, kind, idleSince: isoTime(idleSince) }));
        return { rows, complete: true };
      },
    ),
  ];
}
