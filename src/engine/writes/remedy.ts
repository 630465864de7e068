import type { ActionName } from '../manifest';

/** The write that would put it right: `queuescope.<command>` with these arguments, the connection and the node. */
export interface Remedy {
  label: string;
  command: ActionName;
  arguments: { queue: string; scope?: string; consumer?: string; selector?: string; all?: true };
}
