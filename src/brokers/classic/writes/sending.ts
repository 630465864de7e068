import type { ForwardingCheck, MessageSender, Sending, SendTarget } from '../../../model/capabilities/sending';
import { notFound, QueuescopeError, recover, tryTo, unsafe, unsupported } from '../../../base/errors';
import { done, unknown } from '../../../model/job';
import { type Message, type OutgoingMessage, requireWhole } from '../../../model/message/message';
import type { Queue, QueueKey, RoutingType } from '../../../model/topology';
import { encodeMessage } from '../../../transport/amqp/codec';
import { spliceEdits } from '../../../transport/amqp/codec/edit';
import { openAmqpSender } from '../../../transport/amqp/openSender';
import { stringField } from '../../../transport/jms';
import { contentOf, holdsAmqp } from '../../../transport/openwire/message';
import { encodeRecord, readRecord } from '../../../transport/openwire/record';
import { wireFormOf } from '../../../transport/wireForm';
import { senderByTransport } from '../../senderByTransport';
import { provenRow, requireDestination } from '../destination';
import { ClassicInventory } from '../inventory';
import { isSubscription, required } from '../inventoryRows';
import { read } from '../management';
import { isStamped, messageWithoutBrokerKeys, originAnnotation, withoutBrokerKeys } from '../messages/brokerKeys';
import { decodeDelivered } from '../messages/delivered';
import { jmsIdOf } from '../messages/messageIds';
import type { Reader } from '../messages/messagingPorts';
import { type Destination, nameProblem } from '../names';
import type { ClassicNode } from '../node';
import { mayOnlyForward, type Sent, type SentIds, watchForwarding } from './forwarding';
import { destinationOf, goesAsText, longHint, ClassicManagementSending } from './managementSending';
import { idCaveat, losesIds, sendRecords, wouldKeep } from './openWireSender';
import { asRecord, jmsRecord } from './outgoing';

const addBrokerUrl = 'Add "brokerUrl" to the connection';

const keyOf = ({ type, name }: Destination) => `${type} ${name}`;
const idInAmqp = (raw: Uint8Array) => jmsIdOf(tryTo(() => decodeDelivered(raw, { body: false }).messageId) ?? null);

/** With `brokerUrl` everything goes over OpenWire. Without, AMQP goes over its own port, and plain text through management. */
export class ClassicSending implements Sending {
  private readonly node: ClassicNode;
  /** Listing the scheduler's jobs is costly, so `added` does it only once a delay has been asked for. */
  private scheduling = false;
  /** Where the scheduler does not say which queue a job is for, each one that has been seen counts for every queue. */
  private readonly jobsSeen = new Set<string>();
  /** By destination that may only forward, the ids of what it has accepted since `watchForwarding`. */
  private readonly watched = new Map<string, SentIds[]>();

  constructor(private readonly reader: Reader) {
    this.node = reader.node;
  }

  /** Always available, since `encode` refuses each message that this connection cannot send exactly. */
  exactUnavailable(): null {
    return null;
  }

  async caveats(queues: readonly QueueKey[], signal: AbortSignal): Promise<string[]> {
    const { brokerUrl, amqpUrl } = this.node.endpoint;
    if (!brokerUrl)
      return amqpUrl ? [] : [`The broker sets the message's id and time itself. ${addBrokerUrl} to keep them.`];
    const notes: string[] = [];
    for (const { name, address } of queues)
      if (await losesIds(this.node, address ?? name, signal)) notes.push(idCaveat(name));
    return notes;
  }

  targetProblem(target: SendTarget): QueuescopeError | null {
    if ('queue' in target && isSubscription(target.queue)) {
      return unsupported(
        'The broker cannot send to one subscription alone.',
        `Send to its topic, ${target.queue.address}, which reaches every subscriber.`,
      );
    }
    const { name } = destinationOf(target);
    const why = nameProblem(name);
    return why === null ? null : unsafe(`Nothing can be sent to ${name} alone: ${why}.`);
  }

  open(target: SendTarget): MessageSender {
    const { node, reader } = this;
    const { type, name } = destinationOf(target);
    const find = async (signal: AbortSignal) => {
      await requireDestination(node.management, type, name, signal);
      return { address: `${type.toLowerCase()}://${name}` };
    };
    const wayOf = (raw: Uint8Array) =>
      node.endpoint.brokerUrl ? 'openwire' : wireFormOf(raw) === 'amqp' ? 'amqp' : 'text';
    return senderByTransport(wayOf, async (way, signal) => {
      const unavailableReason = this.targetProblem(target);
      if (unavailableReason) throw unavailableReason;
      const amqp = way === 'amqp' ? await openAmqpSender(reader.ports.amqp, () => find(signal), signal) : undefined;
      const sendBy = async (raws: readonly Uint8Array[], signal: AbortSignal): Promise<Sent> => {
        if (way === 'openwire') return sendRecords(reader, { type, name }, raws.map(asRecord), signal);
        if (!amqp)
          return new ClassicManagementSending(node).send(
            target,
            raws.map((raw) => decodeDelivered(raw)),
            signal,
          );
        const result = await amqp.send(raws, signal);
        const accepted = raws.filter((_, at) => result.outcomes[at]?.status === 'accepted');
        return { ...result, ids: this.watched.has(keyOf({ type, name })) ? accepted.map(idInAmqp) : [] };
      };
      return {
        send: async (raws, signal) => {
          const { ids, ...result } = await sendBy(raws, signal);
          this.watched.get(keyOf({ type, name }))?.push(ids);
          return result;
        },
        close: async () => amqp?.close(),
      };
    });
  }

  /** A scheduled message is counted while the scheduler holds it, since the queue's own count rises only when it is due. */
  async added(queues: readonly (QueueKey & Pick<Queue, 'fedBy'>)[], signal: AbortSignal): Promise<number[]> {
    const { management, scheduler } = this.node;
    const plain = queues.filter((queue) => !isSubscription(queue));
    const reads = plain.map(({ name }) => read(management.destination('Queue', name), ['Name', 'EnqueueCount']));
    const answers = await management.bulk([...reads, ...(this.scheduling ? [scheduler.listRequest] : [])], signal);
    const listing = answers[plain.length];
    const jobs = scheduler.namesDestinations ? scheduler.countsOf(listing) : null;
    if (!scheduler.namesDestinations && listing?.ok)
      for (const { jobId } of scheduler.jobsOf(listing)) this.jobsSeen.add(jobId);
    const listed = plain.length === queues.length ? [] : await new ClassicInventory(this.node).queues(signal);
    return queues.map((queue) => {
      const { name, scope, address, fedBy = [] } = queue;
      const scheduled = [address ?? name, ...fedBy].reduce(
        (sum, each) => sum + (jobs?.get(each) ?? 0),
        this.jobsSeen.size,
      );
      if (!isSubscription(queue))
        return Number(required(provenRow(answers[plain.indexOf(queue)], 'Queue', name), 'EnqueueCount')) + scheduled;
      const now = listed.find((each) => isSubscription(each) && each.name === name && each.scope === scope);
      if (!now) throw notFound(`The subscription ${name} no longer exists.`);
      return (now.added ?? 0) + scheduled;
    });
  }

  async watchForwarding(targets: readonly SendTarget[], signal: AbortSignal): Promise<ForwardingCheck | null> {
    const destinations = targets.map(destinationOf);
    const follow = await watchForwarding(this.node, destinations, signal);
    if (!follow) return null;
    const logs = new Map(destinations.map((destination) => [keyOf(destination), [] as SentIds[]]));
    for (const [key, log] of logs) this.watched.set(key, log);
    const check: ForwardingCheck = async (accepted) => {
      const sent = destinations.map(keyOf).map((key, at): SentIds => {
        const [ids, count] = [logs.get(key)?.flat() ?? [], accepted[at] ?? 0];
        this.watched.delete(key);
        // Another job of this window may have sent there meanwhile.
        return ids.length === count ? ids : new Array<null>(count).fill(null);
      });
      const sightings = await follow(sent);
      const results = sightings.flatMap((each) => each?.results ?? []);
      if (results.length === 0) return null;
      // One result stands for all, and those of several targets can differ.
      const worst = results.find((result) => result !== done) ?? done;
      const result = results.every(({ outcome }) => outcome === worst.outcome) ? worst : unknown(worst.reason ?? '');
      return { targets: sightings.map(Boolean), result, takers: sightings.flatMap((each) => each?.takers ?? []) };
    };
    if (!this.scheduling) return check;
    // A destination counts a scheduled message only when it is due, and so would seem to have forwarded it.
    const { management, scheduler } = this.node;
    const jobIds = async (signal: AbortSignal) =>
      scheduler.jobsOf((await management.bulk([scheduler.listRequest], signal))[0]).map(({ jobId }) => jobId);
    const before = new Set(await jobIds(signal));
    return async (accepted) => {
      const now = await jobIds(AbortSignal.timeout(this.node.endpoint.timeoutMs)).catch(() => null);
      return now?.every((id) => before.has(id)) ? check(accepted) : null;
    };
  }

  async forwardsUnseen(name: string, signal: AbortSignal): Promise<boolean | null> {
    const [isDoubted] = await mayOnlyForward(this.node, [{ type: 'Queue', name }], signal);
    if (!isDoubted) return false;
    if (!this.node.endpoint.brokerUrl) return null;
    return wouldKeep(this.reader, name, signal).then((keeps) => !keeps, recover(null, 'not-permitted'));
  }

  encode(message: OutgoingMessage): Uint8Array {
    const own = isStamped(message) ? messageWithoutBrokerKeys(message) : message;
    const asks = [...own.properties, ...own.annotations].some(({ name }) =>
      /^(AMQ_SCHEDULED_|x-opt-delivery-)/.test(name),
    );
    if (own.delay || asks) {
      this.scheduling = true;
      if (this.node.scheduler.running === false) {
        throw unsupported(
          "The broker's scheduler is off, so it would deliver a delayed message at once.",
          'Set schedulerSupport="true" on the broker, or send without a delay.',
        );
      }
    }
    const form = this.formFor(own);
    const { queue, address } = message.origin ?? {};
    const origin = queue ? `queue://${queue}` : address && `topic://${address}`;
    const isText = form === 'jms' && !this.node.endpoint.brokerUrl;
    const annotations = [...own.annotations, ...(origin && !isText ? [stringField(originAnnotation, origin)] : [])];
    if (form === 'amqp') return encodeMessage({ ...own, annotations, routingType: undefined });
    return encodeRecord(jmsRecord({ ...own, annotations }));
  }

  forResend(raw: Uint8Array): Uint8Array {
    const sections = amqpIn(raw);
    return sections
      ? withoutBrokerKeys(sections)
      : encodeRecord(jmsRecord(messageWithoutBrokerKeys(decodeDelivered(raw))));
  }

  edited(raw: Uint8Array, edited: OutgoingMessage): Uint8Array {
    requireWhole(edited);
    // A time to live that was only carried along would make an expired message expire again.
    const carried = edited.timeToLive === decodeDelivered(raw, { body: false }).timeToLive;
    const wanted = this.encode({
      ...messageWithoutBrokerKeys(edited),
      timeToLive: carried ? undefined : edited.timeToLive,
    });
    const sections = wireFormOf(wanted) === 'amqp' && amqpIn(raw);
    return sections ? spliceEdits(withoutBrokerKeys(sections), wanted) : wanted;
  }

  decode(raw: Uint8Array): Message {
    return decodeDelivered(raw);
  }

  keepsId(raw: Uint8Array): boolean {
    const { endpoint, connectors } = this.node;
    if (endpoint.brokerUrl || !endpoint.amqpUrl || wireFormOf(raw) !== 'amqp') return Boolean(endpoint.brokerUrl);
    return !connectors.framesAmqp || decodeDelivered(raw, { body: false }).protocol === 'amqp';
  }

  /** As for any client, a bare name that is both a queue and a topic means the queue. */
  routingTypeOf(message: OutgoingMessage): RoutingType {
    return message.routingType ?? 'anycast';
  }

  /** The broker gives each arrival an id of its own, whatever the message says. */
  mayBeDuplicate(): boolean {
    return false;
  }

  /** Throws where some consumer would get another message than this one. */
  private formFor(message: OutgoingMessage): 'amqp' | 'jms' {
    const { endpoint, connectors } = this.node;
    const { protocol } = message;
    if (endpoint.brokerUrl) return protocol ?? 'jms';
    if (endpoint.amqpUrl && (protocol === 'amqp' || !connectors.framesAmqp)) return 'amqp';
    if (goesAsText(message, { anyId: !endpoint.amqpUrl })) return 'jms';
    if (endpoint.amqpUrl) {
      const problem = "The broker's AMQP connector would hand this message to JMS consumers as bytes, framing and all.";
      throw new QueuescopeError('unsafe', problem, {
        suggests: 'testConnection',
        nextStep: `${addBrokerUrl}.${longHint(message)} If its consumers all speak AMQP, "protocol": "amqp" in the message sends it regardless.`,
      });
    }
    const what =
      message.body.kind === 'text'
        ? 'headers, or properties other than strings, booleans and longs'
        : 'body, which is not text';
    throw new QueuescopeError('unsupported', `Management alone cannot send this message's ${what}.`, {
      suggests: 'testConnection',
      nextStep: `${addBrokerUrl}.${longHint(message)}`,
    });
  }
}

/** The sections of a message that was read over AMQP, or that an AMQP producer sent. */
function amqpIn(raw: Uint8Array): Uint8Array | null {
  if (wireFormOf(raw) === 'amqp') return raw;
  const record = readRecord(raw);
  return holdsAmqp(record) ? contentOf(record) : null;
}
