import { type Outcome, settle, unwrap } from '../../base/errors';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import { refLifetimeMs } from '../../engine/reads/refs';
import { scopeKey, type Scope } from '../../engine/reads/scope';
import type { Failure } from './failures';
import type { TriageRequest } from './readPile';
import type { Triage } from './triage';

/** One triage, while it runs and after. */
export interface TriageRun {
  request: TriageRequest;
  read: number;
  total: number | null;
  /** The origin whose healthy messages are being read. */
  comparing?: string;
  outcome?: Outcome<Triage>;
  cancel(): void;
}

const mostKept = 20;

/** Keeps the last few triages for as long as their ids hold, so that a page shows one without reading again. */
export function triageService(engine: Engine) {
  let kept: { key: string; run: TriageRun; startedAt: number }[] = [];
  const running = new Set<TriageRun>();
  /** What was read under other access or masking rules is not found again. */
  const keyOf = (scope: Scope, queue: string) =>
    JSON.stringify([scopeKey(scope), scope.queueScope, queue, engine.reads.profile(scope)]);
  const runsOf = (scope: Scope, queue: string) => {
    const key = keyOf(scope, queue);
    kept = kept.filter(({ startedAt }) => Date.now() < startedAt + refLifetimeMs);
    return kept.flatMap((each) => (each.key === key ? each.run : []));
  };
  return {
    latest: (scope: Scope, queue: string): TriageRun | undefined => runsOf(scope, queue).at(-1),
    failure(scope: Scope, queue: string, id: string): { triage: Triage; failure: Failure } | undefined {
      const triages = runsOf(scope, queue).flatMap(({ outcome }) => (outcome?.ok ? outcome.value : []));
      return triages.flatMap((triage) =>
        triage.failures.filter((each) => each.id === id).map((failure) => ({ triage, failure })),
      )[0];
    },
    async run(scope: Scope, request: TriageRequest, caller: Caller): Promise<Triage> {
      const controller = new AbortController();
      const run: TriageRun = { request, read: 0, total: null, cancel: () => controller.abort() };
      kept = [...kept, { key: keyOf(scope, request.queue), run, startedAt: Date.now() }].slice(-mostKept);
      const own = {
        signal: AbortSignal.any([caller.signal, controller.signal]),
        interactive: caller.interactive,
        onProgress(read: number, total: number | null) {
          Object.assign(run, { read, total });
          caller.onProgress?.(read, total);
        },
        onComparing: (origin: string) => (run.comparing = origin),
      };
      running.add(run);
      run.outcome = await settle(import('./triage').then(({ triage }) => triage(engine, scope, request, own)));
      running.delete(run);
      return unwrap(run.outcome);
    },
    dispose() {
      for (const run of running) run.cancel();
    },
  };
}
