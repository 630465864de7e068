import type * as z from 'zod';
import type { Administration, Change } from '../../model/capabilities/administration';
import { unsafe, unsupported } from '../../base/errors';
import type { Queue } from '../../model/topology';
import { defineAction, type Action, type ActionContext, type ArgumentsOf, type Plan } from '../../engine/writes/action';
import { singleStep, type SingleStep } from '../../engine/writes/steps';

/** Most changes are one write that is read back, so a plan may give that step in place of its items and `run`. */
type ChangePlan = Plan | (Omit<Plan, 'items' | 'run'> & SingleStep);

type Declaration<Name, Args, Part> = Omit<Action<Args>, 'name' | 'flag' | 'reason' | 'offered' | 'plan'> & {
  name: Name;
  reason?: Action['reason'];
  /** The part of the broker's administration that it uses. Where that is absent, so is the action. */
  uses: (administration: Administration) => Part | undefined;
  plan: (context: ActionContext, args: Args, part: Part) => Promise<ChangePlan>;
};

/** An action that needs `manage` access, and by default a reason only in a guarded environment. */
export function defineChange<Name extends Change, Shape extends z.ZodRawShape, Part>(
  declaration: Declaration<Name, ArgumentsOf<Shape>, Part> & { arguments: Shape },
) {
  const { uses, plan, ...rest } = declaration;
  return defineAction<Name, Shape>({
    flag: 'manage',
    reason: 'guarded',
    offered: ({ administration }) => administration !== undefined && uses(administration) !== undefined,
    unavailableReason: async ({ writes, signal }, queue) =>
      (await writes.administration?.unavailableReason?.(rest.name, queue, signal)) ?? null,
    ...rest,
    async plan(context, args) {
      const { administration } = context.writes;
      const part = administration && uses(administration);
      if (part === undefined) throw unsupported(`${context.session.identity.product} cannot do ${rest.name}.`);
      const planned = await plan(context, args, part);
      return 'run' in planned ? planned : { ...planned, ...singleStep(planned) };
    },
  });
}

export const onQueue = { on: ['queue'], about: ({ queue }: { queue: string }) => ({ queue }) } as const;

/** "the queue orders", or "the durable billing in shop". */
export function theQueue({ noun = 'queue', name, scope }: Queue): string {
  return `the ${noun} ${name}${scope === undefined ? '' : ` in ${scope}`}`;
}

export function effectsOf({ writes }: ActionContext, change: Change, queue: Queue): string[] | undefined {
  return writes.administration?.effects?.(change, queue);
}

/** Stops a write whose subject someone changed while the confirmation was open. */
export function requireUnchanged(what: string, before: unknown, now: unknown): void {
  if (JSON.stringify(before) === JSON.stringify(now)) return;
  throw unsafe(`Someone changed ${what} after the preview, so nothing was written.`, 'Look at it and try again.');
}
