import type { Inventory } from '../../model/capabilities/inventory';
import { notFound, unwrap } from '../../base/errors';
import { inSlices } from '../../base/yielding';
import type { Address, Consumer, Divert, Queue, WildcardSyntax } from '../../model/topology';
import { consumerDetails } from './consumerDetails';
import { Fields, fieldsSchema } from './fields';
import { readAllFigures, readFiguresOfEach } from './figures';
import {
  addressAttributes,
  addressRow,
  divertAttributes,
  toAddress,
  toConsumer,
  toDivert,
  toQueue,
} from './inventoryRows';
import type { Management } from './management';
import { underManagementLock } from './messages/managementLock';
import { namingOf } from './naming';
import type { ArtemisNode } from './node';
import { ownClientPrefix } from '../../transport/ownClient';
import { CutReply } from '../../transport/jolokia/replyLimits';
import { readList } from './pagedList';
import { byName } from '../native';
import { has, hasAttribute } from './versions';

/** Over AMQP alone, whether an address is blocked costs a message for each. Past this many it stays unknown. */
export const mostAskedIfBlocked = 500;

export class ArtemisInventory implements Inventory {
  constructor(protected readonly node: ArtemisNode) {}

  async queues(signal: AbortSignal): Promise<Queue[]> {
    const rows = await readList(this.node.management, 'Queues', undefined, signal);
    const queues = (await inSlices(rows, (row) => [toQueue(row)], signal)).sort(byName);
    await namingOf(this.node).learn(queues, signal);
    return namingOf(this.node).marked(queues, signal);
  }

  wildcards(match: string): WildcardSyntax {
    return namingOf(this.node).syntax(match);
  }

  async queue(name: string, signal: AbortSignal): Promise<Queue> {
    const [row] = await readList(this.node.management, 'Queues', { field: 'name', value: name }, signal);
    if (row) return toQueue(row);
    throw notFound(`The queue ${name} does not exist on this broker.`, 'Check its name, which is case-sensitive.');
  }

  async addresses(signal: AbortSignal): Promise<Address[]> {
    const { endpoint } = this.node;
    // The broker's list waits for the broker-wide management lock.
    // Attributes need no lock, but only Jolokia reads those of every address in one request.
    if (endpoint.managementUrl === undefined && has(this.node, 'listsAddressFigures')) {
      return this.withBlocked((await this.listAddresses(signal)).map(toAddress).sort(byName), signal);
    }
    const wanted = [
      ...addressAttributes,
      hasAttribute(this.node, 'address', 'QueueCount') ? 'QueueCount' : 'QueueNames',
    ];
    const all = await readAllFigures(this.node, 'address', wanted, signal).catch((error: unknown) => {
      if (!(error instanceof CutReply)) throw error;
      return this.readEachAddress(signal);
    });
    const addresses = await inSlices(
      all,
      ({ resource, attributes }) => [toAddress(addressRow(resource, attributes))],
      signal,
    );
    return addresses.sort(byName);
  }

  async diverts(signal: AbortSignal): Promise<Divert[]> {
    const all = await readAllFigures(this.node, 'divert', divertAttributes, signal);
    const diverts = all.map(({ attributes }) => toDivert(new Fields(attributes))).sort(byName);
    return diverts.length > 0 ? namingOf(this.node).marked(diverts, signal) : diverts;
  }

  async consumers(queue: string | undefined, signal: AbortSignal): Promise<Consumer[]> {
    const { management } = this.node;
    const where = queue === undefined ? undefined : { field: 'queue', value: queue };
    const rows = (await readList(management, 'Consumers', where, signal)).filter((row) => !isOwn(row));
    if (rows.length === 0) return [];
    const byId = await consumerDetails(this.node, rows, signal);
    return rows.map((row) => toConsumer(row, byId.get(row.text('id')))).sort((a, b) => Number(a.id) - Number(b.id));
  }

  private listAddresses(signal: AbortSignal): Promise<Fields[]> {
    const { management } = this.node;
    return underManagementLock(management, signal, () => readList(management, 'Addresses', undefined, signal));
  }

  /** The broker's own list is one string, which no limit of Jolokia's cuts. */
  private async readEachAddress(signal: AbortSignal): ReturnType<Management['readAll']> {
    const rows = await this.listAddresses(signal);
    const resources = rows.map((row) => ({ type: 'address', name: row.required('name') }) as const);
    const answers = await readFiguresOfEach(this.node, resources, addressAttributes, signal);
    return resources.flatMap((resource, at) => {
      const answer = answers[at];
      if (!answer || (!answer.ok && answer.error.kind === 'not-found')) return [];
      return { resource, attributes: { ...unwrap(answer).values, QueueCount: rows[at]?.number('queueCount') } };
    });
  }

  private async withBlocked(addresses: Address[], signal: AbortSignal): Promise<Address[]> {
    if (!hasAttribute(this.node, 'address', 'BlockedViaManagement') || addresses.length > mostAskedIfBlocked)
      return addresses;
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
  // An older broker gives a Core client no id, and our sessions are named as our clients are.
  return (row.text('clientID') ?? row.text('session'))?.startsWith(ownClientPrefix) ?? false;
}
