/** Where the broker sends a dead letter or an expired message. With nowhere to send it, it discards it and says "done". */
import type { Inventory } from '../../../../model/capabilities/inventory';
import { unsafe, unwrap } from '../../../../base/errors';
import { emptyMessage, type Field } from '../../../../model/message/message';
import { boundTo } from '../../../../model/routing/bindings';
import { propertiesOf } from '../../../../model/selector/check';
import { evaluateFilter } from '../../../../model/selector/evaluate';
import { headers } from '../../../../model/selector/headers';
import { parseSelector } from '../../../../model/selector/parse';
import type { Queue } from '../../../../model/topology';
import { toQueue } from '../../inventoryRows';
import { originNames } from '../../messages/origin';
import type { ArtemisNode } from '../../node';
import { readList } from '../../pagedList';
import { requireCapacity, type Capacity } from './capacity';
import { addressOf, readSettings, settingsRequest, readQueueFacts, type QueueFacts } from './queueFacts';

const wording = {
  'dead-letter': { key: 'deadLetterAddress', creates: 'autoCreateDeadLetterResources', name: 'dead-letter address' },
  expire: { key: 'expiryAddress', creates: 'autoCreateExpiryResources', name: 'expiry address' },
};

export interface FailureRoute {
  address: string;
  /** The queues that may take a message. Empty if the broker has yet to auto-create one. */
  queues: Queue[];
  capacities: Capacity[];
}

export async function queuesOn(node: ArtemisNode, address: string, signal: AbortSignal): Promise<Queue[]> {
  return (await readList(node.management, 'Queues', { field: 'address', value: address }, signal)).map(toQueue);
}

/** For messages that were sent to `sentTo`. Rejects with `unsafe` unless each is sure to be kept. */
export async function failureRoute(
  { node, inventory }: { node: ArtemisNode; inventory: Inventory },
  source: QueueFacts,
  request: { kind: keyof typeof wording; sentTo: string; count: number },
  signal: AbortSignal,
): Promise<FailureRoute> {
  const { kind, sentTo, count } = request;
  const { key, creates, name } = wording[kind];
  const own = addressOf(source.queue);
  // Expiry goes by the settings of the address that the message was sent to, and dead-lettering by those of the queue's.
  const governing = kind === 'expire' ? sentTo : own;
  const settings =
    governing === own
      ? source.settings
      : readSettings((await node.management.batch([settingsRequest(governing)], signal)).map(unwrap)[0]);
  const address = settings.text(key);
  const discard = 'so the broker would discard the messages';
  const instead = 'Move them to a queue instead, or delete them.';
  if (address === null) throw unsafe(`${governing} has no ${name}, ${discard}.`, instead);
  if (address === own) throw unsafe(`${source.queue.name} is itself on its ${name}, ${address}.`, instead);

  const [bound, diverts] = await Promise.all([queuesOn(node, address, signal), inventory.diverts?.(signal)]);
  const mover = boundTo(address, diverts ?? []).find(({ effect }) => effect === 'moves');
  if (mover) throw unsafe(`The divert ${mover.name} takes messages away from the ${name} ${address}.`, instead);
  const verdicts = new Map(bound.map((queue) => [queue, takes(queue, sentTo, source.queue.name)]));
  // A disabled anycast queue stays in the round robin, and loses the messages routed to it.
  const queues = bound.filter(
    (queue) => verdicts.get(queue) !== false && (queue.enabled !== false || queue.routingType === 'anycast'),
  );
  const isCreated = settings.flag(creates) && governing === sentTo && ![...verdicts.values()].includes(true);
  if (!isCreated && !queues.some((queue) => verdicts.get(queue))) {
    throw unsafe(`No queue on the ${name} ${address} is sure to take them, ${discard}.`, instead);
  }
  const capacities: Capacity[] = [];
  for (const target of await readQueueFacts(node, queues, signal)) {
    if (target.lastValueKey) throw unsafe(`${target.queue.name} keeps only the last message for each key.`, instead);
    capacities.push(await requireCapacity(node, target, count, signal));
  }
  return { address, queues, capacities };
}

/** `null` where its filter reads more than the origin that the broker is about to stamp. */
function takes({ filter }: Queue, address: string, queue: string): boolean | null {
  if (filter === null) return true;
  const stamp = (name: string, value: string): Field => ({ name, value: { type: 'string', value } });
  const properties = [stamp(originNames.address.property, address), stamp(originNames.queue.property, queue)];
  const parsed = parseSelector(filter);
  if (!parsed.ok || propertiesOf(parsed.selector).some((read) => !properties.some(({ name }) => name === read))) {
    return null;
  }
  return evaluateFilter(filter, { ...emptyMessage(), properties, undecided: headers.map(({ key }) => key) }).matches;
}
