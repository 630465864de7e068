/** The usual shapes of `Plan.run`. */
import { settle } from '../../base/errors';
import { done, failed, unknown } from '../../model/job';
import type { Plan } from './action';

export interface SingleStep {
  /** The one item: "the queue orders". */
  label: string;
  /** Runs just before the write, and rejects where the preview no longer holds. */
  check?(signal: AbortSignal): Promise<void>;
  write(signal: AbortSignal): Promise<void>;
  /** Reads the broker again, and gives `null` where the write took effect or else what is wrong. */
  verify(signal: AbortSignal): Promise<string | null>;
}

/** Spread the result into a plan. */
export function singleStep(step: SingleStep): Pick<Plan, 'items' | 'run'> {
  return {
    items: [{ label: step.label }],
    async run(job) {
      await job.turn(1);
      await step.check?.(job.signal);
      await job.attempt([0], async (signal) => {
        await step.write(signal);
        const wrong = await settle(step.verify(signal));
        if (!wrong.ok)
          return unknown(`the broker took the request, but it could not be verified: ${wrong.error.problem}`);
        return wrong.value === null ? done : failed(wrong.value);
      });
    },
  };
}

export function indices(from: number, count: number): number[] {
  return new Array<number>(count).fill(0).map((_, offset) => from + offset);
}
