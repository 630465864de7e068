/** A queue, its address and their settings as they are just before a write. */
import * as z from 'zod';
import { notFound, unwrap } from '../../../../base/errors';
import type { Queue } from '../../../../model/topology';
import { Fields, fieldsSchema, jsonReply } from '../../fields';
import { broker, queueResource, type ManagementRequest, type Resource } from '../../management';
import { readReply } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';
import { withCurrentNames } from '../../versions';

const stateSchema = z.object({
  MessageCount: z.number(),
  ScheduledCount: z.number(),
  ConsumerCount: z.number(),
  MessagesAdded: z.number(),
  Enabled: z.boolean(),
  Paused: z.boolean(),
  Durable: z.boolean(),
  PurgeOnNoConsumers: z.boolean(),
  RingSize: z.number(),
  LastValue: z.boolean(),
  LastValueKey: z.string().nullish(),
  Filter: z.string().nullish(),
});
const storeSchema = z.object({ Paging: z.boolean(), AddressSize: z.number(), NumberOfPages: z.number() });

export interface QueueFacts extends Omit<z.infer<typeof stateSchema>, 'LastValue' | 'LastValueKey'> {
  queue: Queue;
  /** The queue's address. Its `Paging` means "full" if the policy is to drop or fail. */
  store: z.infer<typeof storeSchema>;
  settings: Fields;
  /** What its address does when it is full. */
  fullPolicy: string;
  /** Whether some of its messages may be on disk alone. */
  paging: boolean;
  /** Set for a last-value queue. Its `LastValue` can be false where it was given a key alone. */
  lastValueKey: string | null;
}

export const addressOf = (queue: Queue): string => queue.address ?? queue.name;
export const addressResource = (queue: Queue): Resource => ({ type: 'address', name: addressOf(queue) });

export function settingsRequest(address: string): ManagementRequest {
  return { resource: broker, signature: 'getAddressSettingsAsJSON(java.lang.String)', args: [address] };
}

export function readSettings(reply: unknown): Fields {
  return new Fields(withCurrentNames(jsonReply(reply, fieldsSchema, 'address settings').values));
}

/** Reads the facts of all the queues in one round trip. */
export async function readQueueFacts<const Queues extends readonly Queue[]>(
  { management }: ArtemisNode,
  queues: Queues,
  signal: AbortSignal,
): Promise<{ [Index in keyof Queues]: QueueFacts }> {
  const requests = queues.flatMap((queue): ManagementRequest[] => [
    { resource: queueResource(queue), attributes: Object.keys(stateSchema.shape) },
    { resource: addressResource(queue), attributes: Object.keys(storeSchema.shape) },
    settingsRequest(addressOf(queue)),
  ]);
  const outcomes = requests.length === 0 ? [] : await management.batch(requests, signal);
  return queues.map((queue, index): QueueFacts => {
    const own = outcomes.slice(index * 3, index * 3 + 3);
    if (own.some((outcome) => !outcome.ok && outcome.error.kind === 'not-found')) {
      throw notFound(`The queue ${queue.name} no longer exists.`);
    }
    const [state, address, json] = own.map(unwrap);
    const store = readReply(storeSchema, address, 'state of an address');
    const settings = readSettings(json);
    const fullPolicy = settings.text('addressFullMessagePolicy') ?? 'PAGE';
    const paging = store.Paging && fullPolicy === 'PAGE';
    const { LastValue, LastValueKey, ...rest } = readReply(stateSchema, state, 'state of a queue');
    const lastValueKey = LastValueKey || (LastValue ? '_AMQ_LVQ_NAME' : null);
    return { ...rest, queue, store, settings, fullPolicy, paging, lastValueKey };
  }) as { [Index in keyof Queues]: QueueFacts };
}
