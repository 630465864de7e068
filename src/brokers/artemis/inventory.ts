import * as z from 'zod';
import type { Inventory } from '../../model/capabilities/inventory';
import { notFound, unwrap } from '../../base/errors';
import { inSlices } from '../../base/yielding';
import type { Address, Consumer, Divert, Queue } from '../../model/topology';
import { Fields, fieldsSchema, jsonReply } from './fields';
import {
  addressAttributes,
  addressRow,
  divertAttributes,
  toAddress,
  toConsumer,
  toDivert,
  toQueue,
} from './inventoryRows';
import { broker, type Management } from './management';
import { underManagementLock } from './messages/managementLock';
import { since, type ArtemisNode } from './node';
import { ownClientPrefix } from '../../transport/ownClient';
import { CutReply } from '../../transport/jolokia/replyLimits';
import { readList } from './pagedList';
import { byName } from '../native';

/** Over AMQP alone, whether an address is blocked costs a message for each. Past this many it stays unknown. */
export const mostAskedIfBlocked = 500;

export class ArtemisInventory implements Inventory {
  constructor(private readonly node: ArtemisNode) {}

  async queues(signal: AbortSignal): Promise<Queue[]> {
    const rows = await readList(this.node.management, 'Queues', undefined, signal);
    return (await inSlices(rows, (row) => [toQueue(row)], signal)).sort(byName);
  }

  async queue(name: string, signal: AbortSignal): Promise<Queue> {
    const [row] = await readList(this.node.management, 'Queues', { field: 'name', value: name }, signal);
    if (row) return toQueue(row);
    throw notFound(`The queue ${name} does not exist on this broker.`, 'Check its name, which is case-sensitive.');
  }

  async addresses(signal: AbortSignal): Promise<Address[]> {
    const { management, endpoint } = this.node;
    // The broker's list waits for the broker-wide management lock, and until 2.42 holds names alone.
    // Attributes need no lock, but only Jolokia reads those of every address in one request.
    if (endpoint.managementUrl === undefined && since(this.node, 42)) {
      return this.withBlocked((await this.listAddresses(signal)).map(toAddress).sort(byName), signal);
    }
    const wanted = [...addressAttributes, since(this.node, 42) ? 'QueueCount' : 'QueueNames'];
    if (since(this.node, 50)) wanted.push('BlockedViaManagement');
    const all = await management.readAll('address', wanted, signal).catch((error: unknown) => {
      if (!(error instanceof CutReply)) throw error;
      return this.readEachAddress(wanted, signal);
    });
    const addresses = await inSlices(
      all,
      ({ resource, attributes }) => [toAddress(addressRow(resource, attributes))],
      signal,
    );
    return addresses.sort(byName);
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

  private listAddresses(signal: AbortSignal): Promise<Fields[]> {
    const { management } = this.node;
    return underManagementLock(management, signal, () => readList(management, 'Addresses', undefined, signal));
  }

  /** The broker's own list is one string, which no limit of Jolokia's cuts. */
  private async readEachAddress(wanted: readonly string[], signal: AbortSignal): ReturnType<Management['readAll']> {
    const rows = await this.listAddresses(signal);
    const attributes = wanted.filter((name) => !name.startsWith('Queue'));
    const requests = rows.map((row) => ({
      resource: { type: 'address', name: row.required('name') } as const,
      attributes,
    }));
    const answers = await this.node.management.batch(requests, signal);
    return requests.flatMap(({ resource }, at) => {
      const answer = answers[at];
      if (!answer || (!answer.ok && answer.error.kind === 'not-found')) return [];
      const { values } = fieldsSchema.parse(unwrap(answer));
      return { resource, attributes: { ...values, QueueCount: rows[at]?.number('queueCount') } };
    });
  }

  private async withBlocked(addresses: Address[], signal: AbortSignal): Promise<Address[]> {
    if (!since(this.node, 50) || addresses.length > mostAskedIfBlocked) return addresses;
    const requests = addresses.map(({ name }) => ({
      resource: { type: 'address', name } as const,
      attributes: ['BlockedViaManagement'],
    }));
    const answers = await this.node.management.batch(requests, signal);
    return addresses.map((address, index) => {
      const answer = answers[index];
      return answer?.ok
        ? { ...address, blocked: fieldsSchema.parse(answer.value).flag('BlockedViaManagement') }
        : address;
    });
  }
}

/** Whether a consumer, producer or connection is one that Queuescope opened. */
export function isOwn(row: Fields): boolean {
  return row.text('clientID')?.startsWith(ownClientPrefix) ?? false;
}
