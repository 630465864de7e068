import * as z from 'zod';
import { isoTime } from '../../base/time';
import { brokerCommand } from '../../engine/commands/command';
import type { Feature, Foundation } from '../../engine/engine';
import type { Writes } from '../../engine/writes/compose';
import { Forecasts } from './forecasts';
import { Idleness } from './idleness';

const deletions = ['deleteQueue', 'deleteAddress', 'deleteTopic', 'cleanUpInactive'];

export function composeForecast(
  { readAccess, state, registry }: Foundation,
  writes: Writes,
): Feature & { forecasts: Forecasts } {
  const forecasts = new Forecasts(readAccess, new Idleness(state));
  readAccess.explainMissing = ({ profile, node }, name) =>
    forecasts.explain({ connection: profile.id, node: node ?? undefined }, { kind: 'queue', name });
  const subscriptions = [
    registry.onDidChange(() => forecasts.forgetShown()),
    writes.jobs.onDidStart(({ job }) => {
      if (deletions.includes(job.action) && !job.dryRun)
        forecasts.noteOwnDeletion(job.connectionId, job.queue ?? job.subject);
    }),
  ];
  const commands = [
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
  return { forecasts, commands, dispose: () => subscriptions.forEach((each) => each.dispose()) };
}
