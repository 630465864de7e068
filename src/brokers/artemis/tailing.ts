import * as z from 'zod';
import type { OpenTail, Tailing, TailListener, TailPlan, TailTraces } from '../../core/capabilities/tailing';
import { isKind, QueuescopeError } from '../../core/errors';
import { emptyMessage, type Message } from '../../core/message/message';
import { stringLiteral } from '../../core/selector/literal';
import type { RoutingType } from '../../core/topology';
import { subscribe } from '../../transport/amqp/subscriber';
import { Fields } from './fields';
import { ArtemisInventory } from './inventory';
import { broker, queueResource, type Resource } from './management';
import { decodeDelivered } from './messages/delivered';
import type { MessagingPorts } from './messages/messagingPorts';
import { originOf } from './messages/origin';
import { readReply } from './messages/queueControl';
import { ArtemisMonitoring } from './monitoring';
import type { ArtemisNode } from './node';
import { tailQueuePrefix } from './ownQueues';
import { readList } from './pagedList';
import { planTail, tailAddressOf } from './tailPlan';

/** Beyond this many unread copies the broker drops the oldest, so that a stalled tail cannot fill the address. */
export const tailRingSize = 1000;
const credit = 200;

export class ArtemisTailing implements Tailing {
  constructor(
    private readonly node: ArtemisNode,
    private readonly ports: MessagingPorts,
  ) {}

  unavailable(): string | null {
    return this.ports.knows('amqp') !== false ? null : 'A live tail needs AMQP. Add "amqpUrl" to the connection.';
  }

  plan(address: string, routingType: RoutingType | undefined, signal: AbortSignal): Promise<TailPlan> {
    const reads = { inventory: new ArtemisInventory(this.node), monitoring: new ArtemisMonitoring(this.node) };
    return planTail(reads, address, routingType, signal);
  }

  async open(plan: TailPlan, listener: TailListener, signal: AbortSignal): Promise<OpenTail> {
    if (!(await this.ports.serves('amqp', signal))) throw this.ports.lacking('amqp');
    const connection = await this.ports.amqp.take(signal);
    const close = () => connection.close().finally(() => this.ports.amqp.giveBack(connection));
    try {
      await this.createQueue(plan, signal);
      const source = { address: `${tailAddressOf(plan)}::${plan.traces.queue}`, capabilities: ['queue'] };
      const onMessage = (bytes: Buffer, size: number) => listener.onMessage(bytes, size);
      await subscribe(
        connection,
        { source, what: 'the tail', credit, mostBytes: listener.mostBytes, onMessage },
        signal,
      );
      await this.requireIntact(plan, signal);
      if (connection.failure) throw connection.failure;
    } catch (error) {
      await close();
      throw error;
    }
    const watch = connection.onDidFail((error) => {
      this.ports.amqp.giveBack(connection);
      listener.onFailure(error);
    });
    return { missed: (signal) => this.missed(plan, signal), close: () => (watch.dispose(), close()) };
  }

  async remove({ queue, address }: TailTraces, signal: AbortSignal): Promise<boolean> {
    const { management } = this.node;
    const unlessGone = (error: unknown) => {
      if (!isKind(error, 'broker') || !/AMQ229(017|203)/.test(String(error))) throw error;
    };
    if (!queue.startsWith(tailQueuePrefix)) return true;
    const [own] = await readList(management, 'Queues', { field: 'name', value: queue }, signal);
    if (own?.number('consumerCount')) return false;
    if (own) {
      const signature = 'destroyQueue(java.lang.String,boolean,boolean)';
      await management.call(broker, signature, [queue, false, false], signal).catch(unlessGone);
    }
    if (address === null) return true;
    const others = await readList(management, 'Queues', { field: 'address', value: address }, signal);
    // A newer tail did not create the address, and so will not remove it.
    if (others.length > 0) return !others.every((row) => row.text('name')?.startsWith(tailQueuePrefix));
    await management
      .call(broker, 'deleteAddress(java.lang.String,boolean)', [address, false], signal)
      .catch(unlessGone);
    return true;
  }

  decode(bytes: Uint8Array, size: number): ReturnType<Tailing['decode']> {
    const message = bytes.length < size ? beforeBody(bytes) : decodeDelivered(bytes);
    return { message, origin: originOf(message) };
  }

  /** A transient queue goes with its last consumer, and so with the socket. */
  private async createQueue(plan: TailPlan, signal: AbortSignal): Promise<void> {
    const configuration = {
      name: plan.traces.queue,
      address: tailAddressOf(plan),
      'routing-type': plan.routingType.toUpperCase(),
      'filter-string': plan.routingType === 'anycast' ? `AMQAddress = ${stringLiteral(plan.address)}` : undefined,
      'auto-create-address': plan.traces.address !== null,
      'ring-size': tailRingSize,
      durable: false,
      temporary: true,
      transient: true,
      // The address's defaults would otherwise hide copies or hold them back.
      'last-value': false,
      'non-destructive': false,
      'consumers-before-dispatch': 0,
    };
    const signature = 'createQueue(java.lang.String,boolean)';
    await this.node.management.call(broker, signature, [JSON.stringify(configuration), false], signal);
  }

  private async requireIntact(plan: TailPlan, signal: AbortSignal): Promise<void> {
    const { address, traces } = plan;
    // Attaching makes a lasting, unbounded queue in the place of one that has just been deleted.
    if (!new Fields(await this.node.management.read(resourceOf(plan), ['Temporary'], signal)).flag('Temporary')) {
      throw new QueuescopeError('unsafe', "The tail's queue was deleted as it started.", { nextStep: 'Try again.' });
    }
    const reply = await this.node.management.read({ type: 'address', name: address }, ['BindingNames'], signal);
    if (readReply(z.array(z.string()), reply.BindingNames, 'list of bindings').includes(traces.queue)) return;
    throw new QueuescopeError(
      'unsupported',
      `${address} cannot be tailed: this broker has wildcard routing switched off, or a wildcard syntax of its own.`,
    );
  }

  /** The broker has no counter for this. Read in this order, a message on its way is never taken for a dropped one. */
  private async missed(plan: TailPlan, signal: AbortSignal): Promise<number> {
    const resource = resourceOf(plan);
    const figure = async (name: string) =>
      new Fields(await this.node.management.read(resource, [name], signal)).number(name) ?? 0;
    const added = await figure('MessagesAdded');
    return Math.max(0, added - (await figure('MessageCount')) - (await figure('MessagesAcknowledged')));
  }
}

function resourceOf(plan: TailPlan): Resource {
  return queueResource({ name: plan.traces.queue, address: tailAddressOf(plan), routingType: plan.routingType });
}

/** A body section starts with the bytes 00 53 and one of 75 to 77. Cut there, what precedes it is a whole message. */
function beforeBody(start: Uint8Array): Message {
  const bytes = Buffer.from(start.buffer, start.byteOffset, start.length);
  const marker = Buffer.from([0x00, 0x53]);
  for (let at = bytes.indexOf(marker), tries = 0; at >= 0 && tries < 100; at = bytes.indexOf(marker, at + 1), tries++) {
    if (![0x75, 0x76, 0x77].includes(bytes[at + 2] ?? 0)) continue;
    try {
      return { ...decodeDelivered(bytes.subarray(0, at)), incomplete: 'cut' };
    } catch {
      // Those bytes were part of a property's value.
    }
  }
  return { ...emptyMessage(), incomplete: 'cut' };
}
