/** Creating and removing. The broker takes a name as text here, and reads wildcards, lists and options into it. */
import { isKind, settle, unexpectedReply, unsafe } from '../../../base/errors';
import type { Queue } from '../../../model/topology';
import { numberIn } from '../../native';
import { requireDestination } from '../destination';
import { ClassicInventory } from '../inventory';
import { exec } from '../management';
import { type DestinationType, nameProblem } from '../names';
import type { ClassicNode } from '../node';

export function requirePlainName(name: string): void {
  const why = nameProblem(name);
  if (why) throw unsafe(`The name ${name} cannot be used here: ${why}.`);
}

/** Rejects where a look-alike has its MBean, since the new destination could then be neither seen nor removed. */
export async function createDestination(
  { management }: ClassicNode,
  type: DestinationType,
  name: string,
  signal: AbortSignal,
): Promise<void> {
  requirePlainName(name);
  const found = await settle(requireDestination(management, type, name, signal));
  if (!found.ok && found.error.kind !== 'not-found') throw found.error;
  await management.one(exec(management.broker, `add${type}(S)`, name), signal);
}

/** The broker would remove one that has consumers, which then get nothing until they attach again. */
export async function removeDestination(
  { management }: ClassicNode,
  type: DestinationType,
  name: string,
  signal: AbortSignal,
): Promise<void> {
  requirePlainName(name);
  const what = `The ${type.toLowerCase()} ${name}`;
  const state = await requireDestination(management, type, name, signal, ['ConsumerCount']);
  if (numberIn(state, 'ConsumerCount') !== 0) throw unsafe(`${what} has a consumer, so it was not deleted.`);
  await management.one(exec(management.broker, `remove${type}(S)`, name), signal);
  await requireGone(what, requireDestination(management, type, name, signal));
}

export async function destroySubscription(
  node: ClassicNode,
  { name, scope }: Queue,
  signal: AbortSignal,
): Promise<void> {
  const { management } = node;
  await management.one(exec(management.broker, 'destroyDurableSubscriber(S,S)', scope, name), signal);
  await requireGone(`The durable subscription ${name}`, new ClassicInventory(node).queue(name, signal, scope));
}

async function requireGone(what: string, lookup: Promise<unknown>): Promise<void> {
  const found = await settle(lookup);
  if (!found.ok && isKind(found.error, 'not-found')) return;
  const doubt = found.ok
    ? 'is still there, or a client created it again'
    : `could not be looked for afterwards. ${found.error.problem}`;
  throw unexpectedReply(`${what} ${doubt}.`);
}
