import type { Outlet, Sending, SendOutcome, SendResult, SendTarget } from '../../../core/capabilities/sending';
import { QueuescopeError, settle } from '../../../core/errors';
import { type Message, type OutgoingMessage, requireWhole } from '../../../core/message/message';
import type { QueueKey, RoutingType } from '../../../core/topology';
import { decodeMessage, encodeMessage } from '../../../transport/amqp/codec';
import { spliceEdits } from '../../../transport/amqp/codec/edit';
import { openOutlet } from '../../../transport/amqp/outlet';
import type { AmqpPool } from '../../../transport/amqp/pool';
import { provenRow, requireDestination } from '../destination';
import { ClassicInventory } from '../inventory';
import { isSubscription, required } from '../inventoryRows';
import { read } from '../management';
import { isStamped, messageWithoutBrokerKeys, withoutBrokerKeys } from '../messages/brokerKeys';
import { decodeDelivered } from '../messages/delivered';
import { nameObstacle } from '../names';
import type { ClassicNode } from '../node';
import { destinationOf, goesAsText, ManagementSending, sendOperation } from './managementSending';

export const framingCaveat =
  'Unless its AMQP connector has transport.transformer=jms, the broker hands what came over AMQP to OpenWire and STOMP consumers as bytes, framing and all. Text with no id of its own, and only string, boolean and long properties, goes through management and arrives as text.';

export class ClassicSending implements Sending {
  readonly text: ManagementSending;
  readonly caveats = [framingCaveat];
  /** Listing the scheduler's jobs is costly, so `added` does it only once a delay has been asked for. */
  private scheduling = false;

  constructor(
    private readonly node: ClassicNode,
    private readonly pool: AmqpPool,
  ) {
    this.text = new ManagementSending(node);
  }

  exactUnavailable(): string | null {
    if (this.node.endpoint.amqpUrl) return null;
    return 'This connection has no AMQP address. Switch on the broker\'s AMQP connector, and add "amqpUrl" to the connection.';
  }

  targetObstacle(target: SendTarget): QueuescopeError | null {
    if ('queue' in target && isSubscription(target.queue)) {
      return new QueuescopeError('unsupported', 'The broker cannot send to one subscription alone.', {
        nextStep: `Send to its topic, ${target.queue.address}, which reaches every subscriber.`,
      });
    }
    const { name } = destinationOf(target);
    const why = nameObstacle(name);
    return why === null ? null : new QueuescopeError('unsafe', `Nothing can be sent to ${name} alone: ${why}.`);
  }

  /** Each message takes the way by which it arrives whole, and as text where both would do. */
  async open(target: SendTarget, signal: AbortSignal): Promise<Outlet> {
    const obstacle = this.targetObstacle(target);
    if (obstacle) throw obstacle;
    const { type, name } = destinationOf(target);
    await requireDestination(this.node.management, type, name, signal);
    let link: Outlet | undefined;
    let textWorks = this.node.management.refusalOf(sendOperation) === null;
    const sendRun = async (run: Run, signal: AbortSignal): Promise<SendResult> => {
      if (run.asText && textWorks) {
        const result = await this.text.send(
          target,
          run.raws.map((raw) => decodeMessage(raw)),
          signal,
        );
        const refusedAtOnce = result.failure?.kind === 'not-permitted' && result.outcomes[0]?.status === 'rejected';
        if (!refusedAtOnce) return result;
        textWorks = false;
      }
      const opened = await settle(link ? Promise.resolve(link) : this.openLink(target, signal));
      if (!opened.ok) return { outcomes: [], failure: opened.error };
      link = opened.value;
      return link.send(run.raws, signal);
    };
    return {
      async send(messages, signal) {
        const outcomes: SendOutcome[] = [];
        let failure: QueuescopeError | null = null;
        for (const run of runsOf(messages)) {
          const result = await sendRun(run, signal);
          outcomes.push(...result.outcomes);
          if ((failure = result.failure)) break;
        }
        return {
          outcomes: messages.map((_, at) => outcomes[at] ?? { status: 'unsent', reason: failure?.problem ?? '' }),
          failure,
        };
      },
      close: async () => link?.close(),
    };
  }

  /** A scheduled message is counted while the scheduler holds it, since the queue's own count rises only when it is due. */
  async added(queues: readonly QueueKey[], signal: AbortSignal): Promise<number[]> {
    const { management, scheduler } = this.node;
    const plain = queues.filter((queue) => !isSubscription(queue));
    const reads = plain.map(({ name }) => read(management.destination('Queue', name), ['Name', 'EnqueueCount']));
    const answers = await management.bulk([...reads, ...(this.scheduling ? [scheduler.listRequest] : [])], signal);
    const jobs = scheduler.countsOf(answers[plain.length]);
    const listed = plain.length === queues.length ? [] : await new ClassicInventory(this.node).queues(signal);
    return queues.map((queue) => {
      const { name, scope, address } = queue;
      const scheduled = jobs?.get(address ?? name) ?? 0;
      if (!isSubscription(queue))
        return Number(required(provenRow(answers[plain.indexOf(queue)], 'Queue', name), 'EnqueueCount')) + scheduled;
      const now = listed.find((each) => isSubscription(each) && each.name === name && each.scope === scope);
      if (!now) throw new QueuescopeError('not-found', `The subscription ${name} no longer exists.`);
      return (now.added ?? 0) + scheduled;
    });
  }

  encode(message: OutgoingMessage): Uint8Array {
    const own = isStamped(message) ? messageWithoutBrokerKeys(message) : message;
    const asks = [...own.properties, ...own.annotations].some(({ name }) =>
      /^(AMQ_SCHEDULED_|x-opt-delivery-)/.test(name),
    );
    if (own.delay || asks) {
      this.scheduling = true;
      if (this.node.scheduler.running === false) {
        throw new QueuescopeError(
          'unsupported',
          "The broker's scheduler is off, so it would deliver a delayed message at once.",
          {
            nextStep: 'Set schedulerSupport="true" on the broker, or send without a delay.',
          },
        );
      }
    }
    return encodeMessage({ ...own, routingType: undefined });
  }

  forResend(raw: Uint8Array, options?: { keepOrigin?: boolean }): Uint8Array {
    return withoutBrokerKeys(raw, options?.keepOrigin);
  }

  edited(raw: Uint8Array, edited: OutgoingMessage): Uint8Array {
    requireWhole(edited);
    // A time to live that was only carried along would make an expired message expire again.
    const carried = edited.timeToLive === decodeMessage(raw, { body: false }).timeToLive;
    const wanted = this.encode({
      ...messageWithoutBrokerKeys(edited),
      timeToLive: carried ? undefined : edited.timeToLive,
    });
    return spliceEdits(withoutBrokerKeys(raw), wanted);
  }

  decode(raw: Uint8Array): Message {
    return decodeDelivered(raw);
  }

  /** As for any client, a bare name that is both a queue and a topic means the queue. */
  routingTypeOf(message: OutgoingMessage): RoutingType {
    return message.routingType ?? 'anycast';
  }

  /** The broker gives each arrival an id of its own, whatever the message says. */
  mayBeDuplicate(): boolean {
    return false;
  }

  private openLink(target: SendTarget, signal: AbortSignal): Promise<Outlet> {
    const { type, name } = destinationOf(target);
    const find = async () => {
      await requireDestination(this.node.management, type, name, signal);
      return { address: `${type.toLowerCase()}://${name}` };
    };
    return openOutlet(this.pool, find, signal);
  }
}

interface Run {
  asText: boolean;
  raws: Uint8Array[];
}

function runsOf(messages: readonly Uint8Array[]): Run[] {
  const runs: Run[] = [];
  for (const raw of messages) {
    const asText = goesAsText(decodeMessage(raw));
    if (runs.at(-1)?.asText !== asText) runs.push({ asText, raws: [] });
    runs.at(-1)?.raws.push(raw);
  }
  return runs;
}
