import { z } from 'zod';
import type { Inventory } from '../../core/capabilities/inventory';
import { QueuescopeError } from '../../core/errors';
import type { Address, Consumer, Divert, Queue } from '../../core/topology';
import { Fields, fieldsSchema, jsonReply } from './fields';
import { addressAttributes, divertAttributes, toAddress, toConsumer, toDivert, toQueue } from './inventoryRows';
import { broker } from './management';
import { ownClientPrefix, since, type ArtemisNode } from './node';
import { readList } from './pagedList';

export class ArtemisInventory implements Inventory {
  constructor(private readonly node: ArtemisNode) {}

  async queues(signal: AbortSignal): Promise<Queue[]> {
    return (await readList(this.node.management, 'Queues', undefined, signal)).map(toQueue).sort(byName);
  }

  async queue(name: string, signal: AbortSignal): Promise<Queue> {
    const [row] = await readList(this.node.management, 'Queues', { field: 'name', value: name }, signal);
    if (row) return toQueue(row);
    throw new QueuescopeError('not-found', `The queue ${name} does not exist on this broker.`, {
      nextStep: 'Check its name, which is case-sensitive.',
    });
  }

  async addresses(signal: AbortSignal): Promise<Address[]> {
    const { management } = this.node;
    if (since(this.node, 42)) {
      return (await readList(management, 'Addresses', undefined, signal)).map(toAddress).sort(byName);
    }
    // Until then the list holds names alone.
    const all = await management.readAll('address', Object.values(addressAttributes), signal);
    return all
      .map(({ attributes }) => {
        const row = Object.entries(addressAttributes).map(([key, attribute]) => [key, attributes[attribute]] as const);
        return toAddress(new Fields(Object.fromEntries(row)));
      })
      .sort(byName);
  }

  async diverts(signal: AbortSignal): Promise<Divert[]> {
    const all = await this.node.management.readAll('divert', divertAttributes, signal);
    return all.map(({ attributes }) => toDivert(new Fields(attributes))).sort(byName);
  }

  async consumers(queue: string | undefined, signal: AbortSignal): Promise<Consumer[]> {
    const { management } = this.node;
    const where = queue === undefined ? undefined : { field: 'queue', value: queue };
    const rows = (await readList(management, 'Consumers', where, signal)).filter((row) => !isOwn(row));
    if (rows.length === 0) return [];
    // Only this second list tells a browser from a consumer.
    const reply = await management.call(broker, 'listAllConsumersAsJSON()', [], signal);
    const details = jsonReply(reply, z.array(fieldsSchema), 'list of consumers');
    const byId = new Map(details.map((detail) => [detail.text('sequentialId'), detail]));
    return rows.map((row) => toConsumer(row, byId.get(row.text('id')))).sort((a, b) => Number(a.id) - Number(b.id));
  }
}

/** Whether a consumer, producer or connection is one that Queuescope opened. */
export function isOwn(row: Fields): boolean {
  return row.text('clientID')?.startsWith(ownClientPrefix) ?? false;
}

function byName(a: { name: string }, b: { name: string }): number {
  return a.name < b.name ? -1 : a.name > b.name ? 1 : 0;
}
