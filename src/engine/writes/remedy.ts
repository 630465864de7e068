import type { ActionName } from '../manifest';

/** The write that fixes the problem: `queuescope.<command>` with these arguments, the connection and the node. */
export interface Remedy {
  label: string;
  command: ActionName;
  arguments: { queue: string; scope?: string; consumer?: string; selector?: string; all?: true };
}
