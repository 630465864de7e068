import type { TailPlan, Unseen } from '../../../model/capabilities/tailing';
import { Fields } from '../fields';
import { type Management, queueResource, type Resource } from '../management';

export function resourceOf(plan: TailPlan, queue: string): Resource {
  return queueResource({ name: queue, address: plan.home, routingType: plan.routingType });
}

/**
 * Returns a function that counts the messages that the tail has missed since this call. The broker has no counter for
 * them.
 */
export async function countUnseen(
  management: Management,
  plan: TailPlan,
  signal: AbortSignal,
): Promise<(signal: AbortSignal) => Promise<Unseen>> {
  const figure = async (resource: Resource, name: string, signal: AbortSignal) =>
    new Fields(await management.read(resource, [name], signal)).number(name) ?? 0;
  const total = async (name: string, signal: AbortSignal) => {
    const each = await Promise.all(plan.feeds.map(({ queue }) => figure(resourceOf(plan, queue), name, signal)));
    return each.reduce((sum, count) => sum + count, 0);
  };
  const routed = async (signal: AbortSignal) =>
    plan.leftOut.length > 0 ? figure({ type: 'address', name: plan.address }, 'RoutedMessageCount', signal) : 0;
  const addedBefore = await total('MessagesAdded', signal);
  const routedBefore = await routed(signal);
  // Read in this order, a message on its way is taken neither for a dropped one nor for one that was left out.
  return async (signal) => {
    const sent = (await routed(signal)) - routedBefore;
    const added = await total('MessagesAdded', signal);
    const missed = added - (await total('MessageCount', signal)) - (await total('MessagesAcknowledged', signal));
    return { missed: Math.max(0, missed), leftOut: Math.max(0, sent - (added - addedBefore)) };
  };
}
