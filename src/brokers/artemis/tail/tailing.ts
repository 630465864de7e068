import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { BrokerReads } from '../../../model/capabilities/adapter';
import type {
  OpenTail,
  TailFeed,
  Tailing,
  TailListener,
  TailPlan,
  TailTraces,
} from '../../../model/capabilities/tailing';
import { isKind, type QueuescopeError, settle, toQueuescopeError, unsafe, unsupported } from '../../../base/errors';
import type { RoutingType } from '../../../model/topology';
import { subscribe } from '../../../transport/amqp/subscriber';
import { Fields } from '../fields';
import { ArtemisInventory } from '../inventory';
import { broker } from '../management';
import type { MessagingPorts } from '../messages/messagingPorts';
import { originOf } from '../messages/origin';
import { readReply } from '../messages/queueControl';
import { ArtemisMonitoring } from '../monitoring';
import type { ArtemisNode } from '../node';
import { tailQueuePrefix } from '../ownQueues';
import { readList } from '../pagedList';
import { decodeArrival } from './arrival';
import { CoreSubscriber } from '../../../transport/core/subscriber';
import { countUnseen, resourceOf } from './tailCounts';
import { feedQueues } from './tailFeeds';
import { planTail } from './tailPlan';

/** Beyond this many unread copies the broker drops the oldest, so that a stalled tail cannot fill the address. */
export const tailRingSize = 1000;
const credit = 200;
const recheckMs = 10_000;
const longestTimerMs = 2 ** 31 - 1;

interface Attachment {
  listener: TailListener;
  signal: AbortSignal;
  onFailure: (error: QueuescopeError) => void;
  onClose: (closer: () => Promise<void>) => void;
}

export class ArtemisTailing implements Tailing {
  constructor(
    private readonly node: ArtemisNode,
    private readonly ports: MessagingPorts,
  ) {}

  unavailable(): string | null {
    return this.ports.exist
      ? null
      : 'A live tail needs a messaging port. Add "amqpUrl" or "brokerUrl" to the connection.';
  }

  async plan(name: string, wanted: RoutingType | undefined, signal: AbortSignal): Promise<TailPlan> {
    const served = { amqp: await this.ports.serves('amqp', signal), core: await this.ports.serves('core', signal) };
    const prefixes = await this.ports.prefixes('amqp', [name], signal);
    // No AMQP source names a queue on an address that has the port's prefix.
    const hindrance =
      served.amqp && prefixes.mayAlter(name) && prefixes.refusal('Messages from AMQP producers are not shown', name);
    if (hindrance && !served.core) throw hindrance;
    const reached = hindrance ? { ...served, amqp: false, whyNotAmqp: hindrance.message } : served;
    return planTail(this.reads, { name, wanted, served: reached, queue: `${tailQueuePrefix}${randomUUID()}` }, signal);
  }

  async open(plan: TailPlan, listener: TailListener, signal: AbortSignal): Promise<OpenTail> {
    const ended = new AbortController();
    const closers: (() => Promise<void>)[] = [];
    const close = async () => {
      ended.abort();
      await Promise.all(closers.splice(0).map((each) => each()));
    };
    let failure: QueuescopeError | undefined;
    let fail = (error: QueuescopeError): void => void (failure ??= error);
    const attachment: Attachment = {
      listener,
      signal,
      onFailure: (error) => fail(error),
      onClose: (closer) => closers.push(closer),
    };
    try {
      for (const feed of plan.feeds) {
        await (feed.protocol === 'amqp'
          ? this.attachAmqp(plan, feed, attachment)
          : this.attachCore(plan, feed, attachment));
        await this.requireIntact(plan, feed, signal);
      }
      const unseen = await countUnseen(this.node.management, plan, signal);
      if (failure) throw failure;
      fail = (error) => void (ended.signal.aborted || close().then(() => listener.onFailure(error)));
      this.watchPlan(plan, ended.signal).catch((error: unknown) => fail(toQueuescopeError(error)));
      return { unseen, close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  async remove({ queue, address }: TailTraces, signal: AbortSignal): Promise<boolean> {
    const { management } = this.node;
    const unlessGone = (error: unknown) => {
      if (!['AMQ229017', 'AMQ229203'].includes(toQueuescopeError(error).code ?? '')) throw error;
    };
    if (!queue.startsWith(tailQueuePrefix)) return true;
    for (const name of Object.values(feedQueues(queue))) {
      const [own] = await readList(management, 'Queues', { field: 'name', value: name }, signal);
      if (own?.number('consumerCount')) return false;
      const signature = 'destroyQueue(java.lang.String,boolean,boolean)';
      if (own) await management.call(broker, signature, [name, false, false], signal).catch(unlessGone);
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
    const { message, notice } = decodeArrival(bytes, size);
    return { message, origin: originOf(message), notice };
  }

  private get reads(): BrokerReads {
    return { inventory: new ArtemisInventory(this.node), monitoring: new ArtemisMonitoring(this.node) };
  }

  private async attachAmqp(plan: TailPlan, feed: TailFeed, { listener, signal, onFailure, onClose }: Attachment) {
    const connection = await this.ports.amqp.take(signal);
    onClose(() => connection.close().finally(() => this.ports.amqp.giveBack(connection)));
    connection.onDidFail(onFailure);
    await this.createQueue(plan, feed, signal);
    const source = { address: `${plan.home}::${feed.queue}`, capabilities: ['queue'] };
    const onMessage = (bytes: Buffer, size: number) => listener.onMessage(bytes, size);
    await subscribe(connection, { source, what: 'the tail', credit, mostBytes: listener.mostBytes, onMessage }, signal);
  }

  private async attachCore(plan: TailPlan, feed: TailFeed, { listener, signal, onFailure, onClose }: Attachment) {
    const connection = await this.ports.core.take(signal);
    const subscriber = new CoreSubscriber(connection, listener);
    onClose(() => subscriber.close().finally(() => this.ports.core.giveBack(connection)));
    connection.until(() => false, new AbortController().signal, { patienceMs: longestTimerMs }).catch(onFailure);
    await this.createQueue(plan, feed, signal);
    await subscriber.attach(feed.queue, this.node.endpoint, signal);
  }

  /** Rejects once the broker has changed so that this tail would no longer be started as it is. */
  private async watchPlan(plan: TailPlan, signal: AbortSignal): Promise<never> {
    const has = (protocol: TailFeed['protocol']) => plan.feeds.some((feed) => feed.protocol === protocol);
    const served = { amqp: has('amqp'), core: has('core') };
    const request = { name: plan.address, wanted: plan.routingType, queue: plan.traces.queue, served };
    for (;;) {
      await sleep(recheckMs, undefined, { signal, ref: false });
      const now = await settle(planTail(this.reads, request, signal));
      // A broker that does not answer has not changed for that, and the tail's own sockets tell if it is gone.
      if (!now.ok && isKind(now.error, 'unsafe', 'not-found', 'invalid-input', 'login')) throw now.error;
      if (now.ok && now.value.leftOut.length > plan.leftOut.length) {
        throw unsafe(
          `${plan.address} now has an expiry or dead-letter address, where the tail's copies could end up.`,
          'Start it again.',
        );
      }
    }
  }

  /** A transient queue goes with its last consumer, and so with the socket. */
  private async createQueue(plan: TailPlan, feed: TailFeed, signal: AbortSignal): Promise<void> {
    const configuration = {
      name: feed.queue,
      address: plan.home,
      'routing-type': plan.routingType.toUpperCase(),
      'filter-string': feed.filter || undefined,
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

  private async requireIntact(plan: TailPlan, { queue }: TailFeed, signal: AbortSignal): Promise<void> {
    const { address } = plan;
    // Attaching makes a lasting, unbounded queue in the place of one that has just been deleted.
    if (
      !new Fields(await this.node.management.read(resourceOf(plan, queue), ['Temporary'], signal)).flag('Temporary')
    ) {
      throw unsafe("The tail's queue was deleted as it started.", 'Try again.');
    }
    const reply = await this.node.management.read({ type: 'address', name: address }, ['BindingNames'], signal);
    if (readReply(z.array(z.string()), reply.BindingNames, 'list of bindings').includes(queue)) return;
    throw unsupported(
      `${address} cannot be tailed: this broker has wildcard routing switched off, or a wildcard syntax of its own.`,
      'For the second, set "wildcards" in the connection, as its <wildcard-addresses> has them.',
    );
  }
}
