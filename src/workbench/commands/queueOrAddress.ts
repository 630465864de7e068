import type { Engine } from '../../engine/engine';
import { known, type Snapshot } from '../../engine/reads/snapshots';
import { pick, type Choice } from '../prompts/ask';
import type { Invocation } from './invocation';
import { describeQueue, listed } from './pickers';

export type QueueOrAddress = { queue: string; scope?: string } | { address: string };

/** Puts `queue` or `address` into the arguments, where neither is there. */
export async function askQueueOrAddress(call: Invocation, { reads }: Engine, placeholder: string): Promise<void> {
  const scope = await call.scope();
  if (call.quiet || call.args.queue !== undefined || call.args.address !== undefined) return;
  const choices = reads.snapshots.read(scope, call.caller, 5000).then(targetChoices);
  Object.assign(call.args, await pick(choices, { placeholder }));
}

export function targetChoices({ queues, addresses }: Snapshot): Choice<QueueOrAddress>[] {
  return [
    ...listed(queues).map((queue) => ({
      label: queue.name,
      icon: 'inbox',
      description: `queue · ${describeQueue(queue)}`,
      value: { queue: queue.name, scope: queue.scope },
    })),
    ...listed(known(addresses)).map(({ name }) => ({
      label: name,
      icon: 'mention',
      description: 'address',
      value: { address: name },
    })),
  ];
}
