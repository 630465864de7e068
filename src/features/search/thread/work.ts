import type { Flaw, Item, Step } from '../threadProtocol';

/** What is done with each message of one queue. */
export interface Work {
  /** Whether one message could take for ever, so that it needs a deadline. */
  readonly mayRunAway: boolean;
  /** Adds what it finds to the step, and gives how many bytes of memory that takes. */
  visit(item: Item, step: Step): number;
  /** Called before each step is reported. */
  flush?(): void;
}

export function note(step: Step, flaw: Flaw): 0 {
  step.flaws[flaw] = (step.flaws[flaw] ?? 0) + 1;
  return 0;
}
