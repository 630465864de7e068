import { invalid, notFound, unsupported } from '../../base/errors';
import { readUntil } from '../../base/waiting';
import { addressMatches } from '../../model/routing/bindings';
import type { Address, Divert, Queue } from '../../model/topology';
import type { Sending } from '../../model/capabilities/sending';
import type { AccessNeed, ActionContext } from './action';

export async function findAddress(
  { reads }: ActionContext,
  name: string,
  signal: AbortSignal,
): Promise<Address | undefined> {
  return (await reads.inventory.addresses?.(signal))?.find((address) => address.name === name);
}

export async function requireAddress(context: ActionContext, name: string, signal = context.signal): Promise<Address> {
  const address = await findAddress(context, name, signal);
  if (address) return address;
  throw notFound(`The address ${name} does not exist on this broker.`);
}

export async function diverts({ reads }: ActionContext, signal: AbortSignal): Promise<Divert[]> {
  return (await reads.inventory.diverts?.(signal)) ?? [];
}

/** The queues that a change to an address, or to a wildcard match, bears on. */
export async function queuesUnder(context: ActionContext, match: string, signal = context.signal): Promise<Queue[]> {
  const queues = await context.reads.inventory.queues(signal);
  const syntax = context.reads.inventory.wildcards?.(match);
  return queues.filter(({ address }) => address !== null && addressMatches(match, address, syntax));
}

/** Access rules name queues, so a change to an address needs the flag on each queue under it. */
export function manageNeeds(queues: readonly Queue[], purpose: string): AccessNeed[] {
  return queues.map(({ name }) => ({ on: name, flag: 'manage', purpose }));
}

export function requireUsableName({ writes }: ActionContext, name: string): void {
  const why = name.trim() === name ? writes.administration?.nameProblem?.(name) : 'it starts or ends with a space';
  if (why) throw invalid(`The name "${name}" cannot be used: ${why}.`);
}

/** Reads until nothing is wrong or time is up, for an effect that the broker finishes after it has answered. */
export function soon(wrong: () => Promise<string | null>, withinMs = 3000): Promise<string | null> {
  return readUntil(wrong, (problem) => problem === null, { withinMs });
}

export function sendingOf({ writes, session }: ActionContext): Sending {
  if (writes.sending) return writes.sending;
  throw unsupported(`Queuescope cannot send to ${session.identity.product}.`);
}
