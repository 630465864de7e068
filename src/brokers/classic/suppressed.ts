/** `suppressMBean` keeps queues, consumers and connections out of management, whose lists then look whole. */
import * as z from 'zod';
import { unsupported } from '../../base/errors';
import { plural } from '../../base/text';
import type { JolokiaRequest } from '../../transport/jolokia/client';
import { nativeOf, numberIn, textIn } from '../native';
import { isMissing, type ManagementAnswer, matchesOf, optionalAttributes, read } from './management';
import type { ClassicNode } from './node';
import { routingRules } from './routingRules';
import { has } from './versions';

/** None or one, for `unlistedIn`. */
export function totalsRequests({ management, identity }: ClassicNode): JolokiaRequest[] {
  return has(identity, 'queueTotals') ? [read(management.broker, ['TotalQueuesCount', 'TotalManagedQueuesCount'])] : [];
}

export function unlistedIn(answer: ManagementAnswer): number {
  const row = nativeOf(optionalAttributes(answer));
  return (numberIn(row, 'TotalQueuesCount') ?? 0) - (numberIn(row, 'TotalManagedQueuesCount') ?? Infinity);
}

/** Why a list of queues may lack some, or `null`. With `first`, the answer to `totalsRequests`, it seldom asks again. */
export async function whyUnlisted(node: ClassicNode, signal: AbortSignal, first?: ManagementAnswer) {
  const requests = totalsRequests(node);
  if (requests.length === 0) {
    const { hidesQueues } = await routingRules(node, signal);
    return hidesQueues ? "The broker's suppressMBean may keep queues from being listed." : null;
  }
  if (first && unlistedIn(first) <= 0) return null;
  // A queue that is removed between the two counts would seem hidden.
  const count = Math.min(...(await node.management.bulk([...requests, ...requests], signal)).map(unlistedIn));
  return count > 0
    ? `Management cannot list ${plural(count, 'queue')}, because of suppressMBean or a name that looks like another's there.`
    : null;
}

const subscribedSchema = z.array(z.object({ objectName: z.string() }));

/** Call it where no consumer is listed. It rejects if one stays on a queue for as long as the list stays empty. */
export async function requireConsumersShown({ management }: ClassicNode, signal: AbortSignal): Promise<void> {
  const attached = read(management.every('Queue'), ['Subscriptions']);
  const listed = read(`${management.broker},endpoint=Consumer,*`, ['ClientId']);
  const [before, list, after] = await management.bulk([attached, listed, attached], signal);
  const namesIn = (answer: ManagementAnswer) =>
    (answer?.ok ? matchesOf(answer) : [])
      .flatMap(({ Subscriptions }) => subscribedSchema.safeParse(Subscriptions).data ?? [])
      .map(({ objectName }) => objectName);
  const earlier = new Set(namesIn(before));
  if (isMissing(list) && namesIn(after).some((name) => earlier.has(name))) {
    throw unsupported(
      'The broker has consumers, but its suppressMBean keeps them from being listed.',
      'Take endpoint=Consumer out of that setting to see them.',
    );
  }
}

/** The broker's id, where it has connections and lists none. Otherwise `null`. */
export async function hiddenConnections({ management }: ClassicNode, signal: AbortSignal) {
  const counts = read(management.broker, ['BrokerId', 'CurrentConnectionsCount']);
  const listed = read(`${management.broker},connector=clientConnectors,connectionName=*,*`, ['Active']);
  const [before, list, after] = await management.bulk([counts, listed, counts], signal);
  const [was, is] = [before, after].map((answer) => nativeOf(optionalAttributes(answer)));
  const hasStayed = [was, is].every((row) => numberIn(row, 'CurrentConnectionsCount'));
  return isMissing(list) && hasStayed ? { brokerId: textIn(is, 'BrokerId') } : null;
}

export async function requireConnectionsShown(node: ClassicNode, signal: AbortSignal): Promise<void> {
  if (await hiddenConnections(node, signal))
    throw unsupported('The broker has connections, but its suppressMBean keeps them from being listed.');
}
