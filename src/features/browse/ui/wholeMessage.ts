import { cancelled } from '../../../base/errors';
import { formatBytes } from '../../../base/text';
import type { Engine } from '../../../engine/engine';
import type { ShownMessage } from '../../../engine/reads/shown';
import type { Invocation } from '../../../workbench/commands/invocation';
import { confirm } from '../../../workbench/prompts/notify';
import { withCancellableProgress } from '../../../workbench/prompts/progress';

const largeMessageBytes = 25 * 1024 * 1024;

/** What a user is told before a message of this size is read, where it is large. */
export function sizeWarning(size: number | null): string | undefined {
  if ((size ?? 0) <= largeMessageBytes) return undefined;
  return `This message is ${formatBytes(size)}. Reading it takes a few times that in memory.`;
}

/** Rejects as cancelled where the message is large and the user would rather not read it. */
export async function agreeToSize(call: Invocation, { reads }: Engine, ref: string): Promise<void> {
  if (call.quiet) return;
  const { row } = await reads.messages.row(await call.scope(), await call.queue(), ref);
  const warning = sizeWarning(row.size);
  if (warning && !(await confirm('Load a large message?', warning, 'Load It'))) throw cancelled();
}

export async function readWhole(call: Invocation, engine: Engine, ref: string): Promise<ShownMessage> {
  const [queue, scope] = [await call.queue(), await call.scope()];
  await agreeToSize(call, engine, ref);
  return withCancellableProgress('Reading the message', (signal) =>
    engine.reads.messages.open(scope, queue, ref, { ...call.caller, signal }),
  );
}
