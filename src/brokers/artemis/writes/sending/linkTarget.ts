/** Attaching a sender creates whatever its target lacks: the address, a routing type of it, or a queue. */
import type { SendTarget } from '../../../../model/capabilities/sending';
import { isKind, QueuescopeError, unsafe } from '../../../../base/errors';
import type { QueueKey, RoutingType } from '../../../../model/topology';
import type { SenderTarget } from '../../../../transport/amqp/sender';
import { Fields } from '../../fields';
import { toQueue } from '../../inventoryRows';
import { queueResource } from '../../management';
import type { ArtemisNode } from '../../node';
import { readList } from '../../pagedList';
import type { Prefixes } from '../../prefixes';
import { has } from '../../versions';

/** `via` is the address to send to, for a queue on a wildcard address. */
export type ArtemisTarget = SendTarget & { via?: string };

export function nameProblem(name: string): string | null {
  return /\?|::|:$/.test(name) ? 'the broker splits a name at "?" or "::", and would take it for another' : null;
}

/** Over Core the broker reads nothing into a question mark. */
export function targetProblem(target: SendTarget, overCore = false): QueuescopeError | null {
  const names = 'queue' in target ? [target.queue.name, target.queue.address ?? ''] : [target.address];
  const why = names
    .filter((name) => !overCore || name.includes('::'))
    .map(nameProblem)
    .find((found) => found !== null);
  if (why) return unsafe(`Nothing is sent to ${names[0]}: ${why}.`);
  // A message to this address is a management call, which no policy of ours would have seen.
  if (names.some((name) => /^activemq\.management(\.|$)/.test(name))) {
    return unsafe(`Nothing is sent to ${names[0]}: the broker runs its messages as commands.`);
  }
  return null;
}

/** Whether a queue's name would lose a prefix in `address::queue`, while a send to its address would reach others too. */
export async function isOutOfReach(
  node: ArtemisNode,
  prefixes: Prefixes,
  { name, address }: QueueKey,
  signal: AbortSignal,
): Promise<boolean> {
  return prefixes.mayAlter(name) && !(await hasOneBinding(node, address ?? name, signal));
}

async function hasOneBinding({ management }: ArtemisNode, name: string, signal: AbortSignal): Promise<boolean> {
  const { BindingNames: bound } = await management.read({ type: 'address', name }, ['BindingNames'], signal);
  return Array.isArray(bound) && bound.length === 1;
}

export async function linkTarget(
  node: ArtemisNode,
  prefixes: Prefixes,
  target: ArtemisTarget,
  signal: AbortSignal,
): Promise<SenderTarget> {
  const link = (address: string, type: RoutingType | null, queue?: string) => ({
    address: prefixes.forSend(address, type) + (queue === undefined ? '' : `::${queue}`),
    capabilities: type === null ? [] : [type === 'multicast' ? 'topic' : 'queue'],
  });
  const { management } = node;
  if ('queue' in target) {
    const { queue } = target;
    await management.read(queueResource(queue), ['Name'], signal).catch(missing(`queue ${queue.name}`));
    const home = queue.address ?? queue.name;
    if (!has(node, 'pagesQueueSends') && (await isAlone(node, queue, signal))) return link(home, queue.routingType);
    if (!prefixes.mayAlter(queue.name)) return link(target.via ?? home, queue.routingType, queue.name);
    if ((target.via ?? home) === home && !(await isOutOfReach(node, prefixes, queue, signal)))
      return link(home, queue.routingType);
    throw prefixes.refusal(`Nothing is sent to ${queue.name} over AMQP`, queue.name);
  }
  const { address } = target;
  const reply = await management
    .read({ type: 'address', name: address }, ['RoutingTypesAsJSON'], signal)
    .catch(missing(`address ${address}`));
  const routes = (type: RoutingType) => new Fields(reply).text('RoutingTypesAsJSON')?.toLowerCase().includes(type);
  // A link that names no type reaches both kinds of queue.
  const type = target.routingType ?? (!routes('multicast') ? 'anycast' : routes('anycast') ? null : 'multicast');
  if (type && !routes(type)) throw wouldCreate(`make the address ${address} ${type} as well`);
  if (type !== 'multicast') {
    const bound = await readList(management, 'Queues', { field: 'address', value: address }, signal);
    if (!bound.map(toQueue).some((queue) => queue.address === address)) throw wouldCreate(`create a queue ${address}`);
  }
  return link(address, type);
}

/** Whether a send to its address is the same as one to the queue. */
async function isAlone(node: ArtemisNode, queue: QueueKey, signal: AbortSignal): Promise<boolean> {
  if (queue.address !== queue.name || queue.routingType !== 'anycast') return false;
  if (!(await hasOneBinding(node, queue.name, signal))) return false;
  return new Fields(await node.management.read(queueResource(queue), ['Filter'], signal)).text('Filter') === null;
}

function missing(what: string): (error: unknown) => never {
  return (error) => {
    if (!isKind(error, 'not-found')) throw error;
    throw new QueuescopeError('not-found', `The ${what} does not exist on this broker.`, { cause: error });
  };
}

function wouldCreate(effect: string): QueuescopeError {
  return unsafe(`Sending there could ${effect}.`, 'If you want that, make the change first.');
}
