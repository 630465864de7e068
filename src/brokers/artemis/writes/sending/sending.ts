import type { MessageSender, Sending, SendTarget, TextSending } from '../../../../model/capabilities/sending';
import { notFound, type QueuescopeError, recover, settle, unsupported, unwrap } from '../../../../base/errors';
import { skipped, type ItemResult } from '../../../../model/job';
import { inSlices } from '../../../../base/yielding';
import { resultOfSend } from '../../../afterWrite';
import type { Message, OutgoingMessage } from '../../../../model/message/message';
import type { QueueKey, RoutingType } from '../../../../model/topology';
import { openAmqpSender } from '../../../../transport/amqp/openSender';
import { wireFormOf } from '../../../../transport/wireForm';
import { senderByTransport } from '../../../senderByTransport';
import { fieldsSchema } from '../../fields';
import { queueResource } from '../../management';
import { decodeDelivered, decodeHead, headOfSent } from '../../messages/delivered';
import type { MessagingPorts } from '../../messages/messagingPorts';
import { originOf } from '../../messages/origin';
import { namingOf } from '../../naming';
import type { ArtemisNode } from '../../node';
import { namesOf } from '../../prefixes';
import { exceptSettled } from '../messages/byId';
import { openCoreSender } from './coreSender';
import { type ArtemisTarget, linkTarget, targetProblem } from './linkTarget';
import { ManagementSending } from './managementSending';
import { encodeNew, forResend, forRestore, hasDuplicateId, routingTypeOf, withEdits } from './outgoing';
import { expires, SendPath } from './path';
import { queueSender } from './queueSender';
import { mayHaveDropped } from './readBack';
import { has } from '../../versions';

export class ArtemisSending implements Sending {
  readonly text: TextSending;

  constructor(
    private readonly node: ArtemisNode,
    readonly ports: MessagingPorts,
  ) {
    this.text = new ManagementSending(node);
  }

  exactUnavailable(): string | null {
    return this.ports.exist ? null : 'This connection has no messaging port. Add "brokerUrl" or "amqpUrl" to it.';
  }

  targetProblem(target: SendTarget): QueuescopeError | null {
    return targetProblem(target);
  }

  async prepare(signal: AbortSignal): Promise<void> {
    // A port that fails here fails the send too, which reports it.
    for (const protocol of ['amqp', 'core'] as const) await settle(this.ports.serves(protocol, signal));
  }

  reachesQueueAlone(message: OutgoingMessage): boolean {
    return this.goesOverCore(message) || !has(this.node, 'sendMeetsDiverts') || !expires(message);
  }

  /** The detour would end an expiry, so such a message meets the diverts, as `reachesQueueAlone` says. */
  open(target: SendTarget): MessageSender {
    if (!('queue' in target)) return this.direct(target);
    const { queue } = target;
    return senderByTransport(
      () => queue,
      async (_, signal) => {
        const path = await SendPath.to(this.node, this.ports, queue, false, signal).catch(
          recover(undefined, 'not-permitted'),
        );
        const route = (message: Message, overCore: boolean) =>
          path?.direct(message, overCore) ?? (!path || expires(message) ? (queue.address ?? queue.name) : null);
        return queueSender(this.node, this.ports, queue, route, (each) => this.direct(each));
      },
    );
  }

  /**
   * Puts messages that came from a queue on this queue alone. A message that would be changed on the way is skipped.
   */
  async place(
    queue: QueueKey,
    path: SendPath,
    raws: readonly Uint8Array[],
    signal: AbortSignal,
  ): Promise<ItemResult[]> {
    const { node, ports } = this;
    const messages = await inSlices(raws, (raw) => [forRestore(raw, queue.routingType)], signal);
    const route = (message: Message, overCore: boolean) => path.direct(message, overCore);
    const refusal = (raw: Uint8Array) => {
      const head = decodeHead(raw);
      const lost = expires(head) ? 'expiry' : !has(node, 'copyById') && originOf(head) && 'origin';
      return lost && route(head, wireFormOf(raw) === 'core') === null
        ? skipped(`it would lose its ${lost} on the way past ${path.hindrance}: change that, or choose another queue`)
        : null;
    };
    const settled = path.hindrance ? await inSlices(messages, (raw) => [refusal(raw)], signal) : [];
    const sender = queueSender(node, ports, queue, route, (each) => this.direct(each));
    const send = async (open: Uint8Array[]) => (await sender.send(open, signal)).outcomes.map(resultOfSend);
    return exceptSettled(messages, settled, send).finally(() => sender.close());
  }

  mayHaveDropped(queue: QueueKey, sent: readonly Uint8Array[], signal: AbortSignal): Promise<boolean[]> {
    const heads = sent.map(decodeHead);
    return mayHaveDropped(this.node, queue, heads, { duplicate: heads.some(hasDuplicateId), signal });
  }

  private direct(target: ArtemisTarget): MessageSender {
    const { node, ports } = this;
    return senderByTransport(wireFormOf, async (form, signal) => {
      if (form === 'openwire') throw unsupported('This message is in the form of another kind of broker.');
      const unavailableReason = targetProblem(target, form === 'core');
      if (unavailableReason) throw unavailableReason;
      if (!(await ports.serves(form, signal))) throw ports.lacking(form);
      await namingOf(node).requireOrdinary('queue' in target ? (target.queue.address ?? '') : target.address, signal);
      const names = 'queue' in target ? namesOf(target.queue) : [target.address];
      const prefixes = await ports.prefixes(form, names.concat(target.via ?? []), signal);
      if (form === 'core') return openCoreSender(node, ports.core, prefixes, target, signal);
      return openAmqpSender(ports.amqp, () => linkTarget(node, prefixes, target, signal), signal);
    });
  }

  async added(queues: readonly QueueKey[], signal: AbortSignal): Promise<number[]> {
    if (queues.length === 0) return [];
    const requests = queues.map((queue) => ({ resource: queueResource(queue), attributes: ['MessagesAdded'] }));
    const outcomes = await this.node.management.batch(requests, signal);
    return outcomes.map((outcome, index) => {
      if (!outcome.ok && outcome.error.kind === 'not-found') {
        throw notFound(`The queue ${queues[index]?.name} no longer exists.`);
      }
      return Number(fieldsSchema.parse(unwrap(outcome)).required('MessagesAdded'));
    });
  }

  encode(message: OutgoingMessage, routingType?: RoutingType | null): Uint8Array {
    return encodeNew(message, this.requireWay(message), routingType);
  }

  forResend(raw: Uint8Array): Uint8Array {
    return forResend(raw);
  }

  edited(raw: Uint8Array, edited: OutgoingMessage, routingType: RoutingType | null): Uint8Array {
    return withEdits(raw, edited, this.requireWay(edited), routingType);
  }

  decode(raw: Uint8Array): Message {
    return decodeDelivered(raw);
  }

  headOf(raw: Uint8Array): Readonly<Message> {
    return headOfSent(raw);
  }

  routingTypeOf(message: OutgoingMessage): RoutingType | null {
    return routingTypeOf(message);
  }

  mayBeDuplicate(message: Message): boolean {
    return hasDuplicateId(message);
  }

  /**
   * The broker converts either form for any consumer. If the message names no protocol, AMQP is preferred, since it
   * holds every type.
   */
  private goesOverCore({ protocol }: OutgoingMessage): boolean {
    return protocol ? protocol === 'jms' : this.ports.knows('amqp') === false && this.ports.exist;
  }

  /** Throws if no port can carry the message. Otherwise gives whether it goes over Core. */
  private requireWay(message: OutgoingMessage): boolean {
    const way = this.goesOverCore(message) ? 'core' : 'amqp';
    if (this.ports.knows(way) !== false || !this.ports.exist) return way === 'core';
    const { problem, nextStep } = this.ports.lacking(way);
    throw unsupported(
      `The message has "protocol": "${message.protocol}". ${problem}`,
      `${nextStep} Or remove "protocol", and the broker converts it for its consumers.`,
    );
  }
}
