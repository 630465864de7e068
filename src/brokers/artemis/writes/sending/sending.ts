import type { Outlet, Sending, SendTarget, TextSending } from '../../../../core/capabilities/sending';
import { QueuescopeError, unwrap } from '../../../../core/errors';
import type { Message, OutgoingMessage } from '../../../../core/message/message';
import type { QueueKey, RoutingType } from '../../../../core/topology';
import { openOutlet } from '../../../../transport/amqp/outlet';
import type { AmqpPool } from '../../../../transport/amqp/pool';
import { fieldsSchema } from '../../fields';
import { queueResource } from '../../management';
import { decodeDelivered } from '../../messages/delivered';
import type { ArtemisNode } from '../../node';
import { linkTarget, targetObstacle } from './linkTarget';
import { ManagementSending } from './managementSending';
import { encodeNew, forResend, hasDuplicateId, routingTypeOf, withEdits } from './outgoing';

export class ArtemisSending implements Sending {
  readonly text: TextSending;

  /** The pool's connections must be proven to lead to this node, as those of `ArtemisBrowsing.pool` are. */
  constructor(
    private readonly node: ArtemisNode,
    private readonly pool: AmqpPool,
  ) {
    this.text = new ManagementSending(node);
  }

  exactUnavailable(): string | null {
    return this.node.endpoint.amqpUrl ? null : 'This connection has no AMQP address. Add "amqpUrl" to it.';
  }

  targetObstacle(target: SendTarget): QueuescopeError | null {
    return targetObstacle(target);
  }

  async open(target: SendTarget, signal: AbortSignal): Promise<Outlet> {
    const obstacle = targetObstacle(target);
    if (obstacle) throw obstacle;
    return openOutlet(this.pool, () => linkTarget(this.node, target, signal), signal);
  }

  async added(queues: readonly QueueKey[], signal: AbortSignal): Promise<number[]> {
    if (queues.length === 0) return [];
    const requests = queues.map((queue) => ({ resource: queueResource(queue), attributes: ['MessagesAdded'] }));
    const outcomes = await this.node.management.batch(requests, signal);
    return outcomes.map((outcome, index) => {
      if (!outcome.ok && outcome.error.kind === 'not-found') {
        throw new QueuescopeError('not-found', `The queue ${queues[index]?.name} no longer exists.`);
      }
      return Number(fieldsSchema.parse(unwrap(outcome)).required('MessagesAdded'));
    });
  }

  encode(message: OutgoingMessage, routingType?: RoutingType | null): Uint8Array {
    return encodeNew(message, routingType);
  }

  forResend(raw: Uint8Array, options?: { keepOrigin?: boolean; routingType?: RoutingType | null }): Uint8Array {
    return forResend(raw, options);
  }

  edited(raw: Uint8Array, edited: OutgoingMessage, routingType: RoutingType | null): Uint8Array {
    return withEdits(raw, edited, routingType);
  }

  decode(raw: Uint8Array): Message {
    return decodeDelivered(raw);
  }

  routingTypeOf(message: OutgoingMessage): RoutingType | null {
    return routingTypeOf(message);
  }

  mayBeDuplicate(message: Message): boolean {
    return hasDuplicateId(message);
  }
}
