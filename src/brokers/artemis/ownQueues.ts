import * as z from 'zod';
import { isKind } from '../../base/errors';
import type { Address, Queue } from '../../model/topology';
import { fieldsSchema, jsonReply } from './fields';
import { ArtemisInventory, isOwn } from './inventory';
import { broker } from './management';
import { namingOf } from './naming';
import { managementClientPrefix } from './node';
import { ownClientPrefix } from '../../transport/ownClient';

export const tailQueuePrefix = 'queuescope.tail.';

/** The broker names a reply queue and its address with a UUID, as it does any client's temporary queue. */
const uuid = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

const mostOwn = 10_000;
const pageSchema = z.object({ data: z.array(fieldsSchema) });

/** Leaves out the queues that Queuescope makes for management replies and live tails, in this window or any other. */
export class InventoryWithoutOwn extends ArtemisInventory {
  override async queues(signal: AbortSignal): Promise<Queue[]> {
    const queues = await super.queues(signal);
    const suspects = queues.filter(({ name, temporary }) => temporary && uuid.test(name));
    const own = await this.ownAmong(suspects, signal);
    return queues.filter(({ name, temporary }) => !own.has(name) && !(temporary && name.startsWith(tailQueuePrefix)));
  }

  override async addresses(signal: AbortSignal): Promise<Address[]> {
    const addresses = await super.addresses(signal);
    const { delimiter, anyWords } = this.wildcards('');
    const suspects = addresses.filter(
      ({ name, queueCount }) =>
        (queueCount === 1 && uuid.test(name)) ||
        ((queueCount === 1 || queueCount === 2) && name.endsWith(delimiter + anyWords)),
    );
    const own = await this.ownAmong(suspects, signal);
    const brokers = await namingOf(this.node).ownAddresses(signal);
    return addresses
      .filter(({ name }) => !own.has(name))
      .map((address) => (brokers.includes(address.name) ? { ...address, internal: true } : address));
  }

  /** Only its consumer tells whose a queue is, so this costs one more request where there is any doubt. */
  private async ownAmong(suspects: readonly { name: string }[], signal: AbortSignal): Promise<Set<string>> {
    const { management } = this.node;
    const own = new Set(management.replyQueue === undefined ? [] : [management.replyQueue]);
    const doubtful = new Set(suspects.map(({ name }) => name).filter((name) => !own.has(name)));
    if (doubtful.size === 0) return own;
    try {
      const where = { field: 'clientID', operation: 'CONTAINS', value: ownClientPrefix };
      const reply = await management.call(
        broker,
        'listConsumers(java.lang.String,int,int)',
        [JSON.stringify(where), 1, mostOwn],
        signal,
      );
      for (const consumer of jsonReply(reply, pageSchema, 'list of consumers').data.filter(isOwn)) {
        const [queue, address] = [consumer.text('queue') ?? '', consumer.text('address') ?? ''];
        // One of our browsers may be reading somebody else's queue.
        const made = queue.startsWith(tailQueuePrefix) || consumer.text('clientID')?.startsWith(managementClientPrefix);
        if (made && doubtful.has(address)) own.add(address);
      }
    } catch (error) {
      if (!isKind(error, 'not-permitted')) throw error;
    }
    return own;
  }
}
