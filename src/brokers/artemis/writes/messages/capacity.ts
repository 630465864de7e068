/** Whether a queue keeps what is put into it. Where it does not, the broker still reports success. */
import { settle, unsafe } from '../../../../base/errors';
import { formatCount, plural } from '../../../../base/text';
import { Fields } from '../../fields';
import { broker } from '../../management';
import type { ArtemisNode } from '../../node';
import { has } from '../../versions';
import { addressOf, addressResource, type QueueFacts } from './queueFacts';

interface Room {
  messages: number;
  bytes: number;
}

/** How many more messages a queue is sure to keep. */
export interface Capacity extends Room {
  notes: string[];
}

const limitOf = ({ settings }: QueueFacts, key: string) => settings.positive(key) ?? Infinity;

/** The broker's estimate of a message's memory is well above its encoded size. */
const memoryOf = (size: number | null) => 3 * (size ?? 100_000) + 2048;

/** Rejects with `unsafe` unless the queue keeps at least `count` more. */
export async function requireCapacity(
  node: ArtemisNode,
  target: QueueFacts,
  count: number,
  signal: AbortSignal,
): Promise<Capacity> {
  const { name } = target.queue;
  if (!target.Enabled) throw unsafe(`${name} is disabled, and would discard every message.`, 'Enable it first.');
  if (target.PurgeOnNoConsumers && target.ConsumerCount === 0) {
    throw unsafe(`${name} keeps nothing while it has no consumer, and would discard every message.`);
  }
  const ring = target.RingSize < 0 ? Infinity : target.RingSize - target.MessageCount;
  if (ring < count) {
    const room = `has room for ${plural(Math.max(0, ring), 'more message')}`;
    throw unsafe(`${name} is a ring of ${formatCount(target.RingSize)} that ${room}, and would discard its oldest.`);
  }
  const room = await addressRoom(node, target, signal);
  if (room && (room.bytes <= 0 || room.messages < count)) {
    throw unsafe(
      `The address of ${name} is too full for ${plural(count, 'message')}, and is set to drop or refuse what does not fit.`,
      'Drain it, or raise its limit.',
    );
  }
  const notes = [
    target.Paused && `${name} is paused, so the messages will wait there.`,
    target.PurgeOnNoConsumers && `${name} purges itself when its last consumer leaves.`,
    !target.Durable && `${name} is not durable: its messages do not survive a restart of the broker.`,
    room && `${addressOf(target.queue)} drops or refuses messages once it is full. The job stops before that.`,
  ];
  // Where a limit on the number of messages may be hidden, only the address's being full tells, after each one.
  const isBlind = room && has(node, 'limitsMessages') && !has(node, 'showsEveryLimit');
  return {
    messages: Math.min(ring, isBlind ? 1 : (room?.messages ?? Infinity)),
    bytes: room?.bytes ?? Infinity,
    notes: notes.filter((note) => typeof note === 'string'),
  };
}

/** How many of the leading messages fit. An address that is not yet full takes one of any size. */
export function fitting(capacities: readonly Room[], sizes: readonly (number | null)[]): number {
  const most = Math.min(sizes.length, ...capacities.map(({ messages }) => messages));
  let bytes = Math.min(...capacities.map((capacity) => capacity.bytes));
  let count = 0;
  for (; count < most && bytes > 0; count++) bytes -= memoryOf(sizes[count] ?? null);
  return count;
}

/**
 * What the address takes before it starts to page. A send that crosses that point must end there, since the first
 * page overtakes messages that are still being journalled.
 */
export async function roomBeforePaging(node: ArtemisNode, target: QueueFacts, signal: AbortSignal): Promise<Room> {
  const unlimited = { bytes: Infinity, messages: Infinity };
  if (target.paging || target.fullPolicy !== 'PAGE') return unlimited;
  const room = await settle(memoryRoom(node, target, signal));
  if (room.ok) return { bytes: Math.max(1, room.value.bytes), messages: Math.max(1, room.value.messages) };
  if (room.error.kind === 'not-permitted') return unlimited;
  throw room.error;
}

/** `null` where the address pages or blocks without limit, and so loses nothing. */
async function addressRoom(node: ArtemisNode, target: QueueFacts, signal: AbortSignal): Promise<Room | null> {
  const { store, settings, fullPolicy: policy } = target;
  if (policy === 'DROP' || policy === 'FAIL') return memoryRoom(node, target, signal);
  const [bytes, messages] = [limitOf(target, 'pageLimitBytes'), limitOf(target, 'pageLimitMessages')];
  if (policy !== 'PAGE' || !settings.text('pageFullMessagePolicy') || Math.min(bytes, messages) === Infinity)
    return null;
  const paged = store.Paging ? store.NumberOfPages * (settings.positive('pageSizeBytes') ?? 10 * 1024 ** 2) : 0;
  return { bytes: bytes - paged, messages: await lessHeld(node, target, messages, signal) };
}

async function memoryRoom(node: ArtemisNode, target: QueueFacts, signal: AbortSignal): Promise<Room> {
  const { Paging, AddressSize } = target.store;
  const all = new Fields(await node.management.read(broker, ['GlobalMaxSize', 'AddressMemoryUsage'], signal));
  const shared = (all.positive('GlobalMaxSize') ?? Infinity) - (all.number('AddressMemoryUsage') ?? 0);
  const bytes = Paging ? 0 : Math.min(shared, limitOf(target, 'maxSizeBytes') - AddressSize);
  return { bytes, messages: await lessHeld(node, target, limitOf(target, 'maxSizeMessages'), signal) };
}

async function lessHeld(node: ArtemisNode, { queue }: QueueFacts, most: number, signal: AbortSignal): Promise<number> {
  if (most === Infinity) return most;
  const held = new Fields(await node.management.read(addressResource(queue), ['MessageCount'], signal));
  return most - (held.number('MessageCount') ?? most);
}
