import type { Engine } from '../../engine/engine';
import { Forecasts } from './forecasts';
import { Idleness } from './idleness';

export function forecastService({ readAccess, host, registry, writes }: Engine) {
  const forecasts = new Forecasts(readAccess, new Idleness(host.state));
  readAccess.explainMissing = (scope, missing) => forecasts.explain(scope, missing);
  const subscriptions = [
    registry.onDidChange(() => forecasts.forgetShown()),
    writes.jobs.onDidStart(({ job }) => {
      if (writes.jobs.effectsOf(job).deletesDestination && !job.dryRun)
        forecasts.noteOwnDeletion(job.connectionId, job.queue ?? job.subject);
    }),
  ];
  return { forecasts, dispose: () => subscriptions.forEach((each) => each.dispose()) };
}
