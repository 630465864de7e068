import { recover, unsupported } from '../../../base/errors';
import type { Carrying, PortableMessage } from '../../../model/capabilities/carrying';
import { whyNotJms } from '../../../model/message/jmsForm';
import type { Field, Message } from '../../../model/message/message';
import { decodeMessage, spliceMessage } from '../../../transport/amqp/codec';
import { classOf, stringField, valueNamed } from '../../../transport/jms';
import { contentOf, holdsAmqp } from '../../../transport/openwire/message';
import { encodeRecord, readRecord } from '../../../transport/openwire/record';
import { decodeFields } from '../../../transport/openwire/values';
import { wireFormOf } from '../../../transport/wireForm';
import { ClassicInventory } from '../inventory';
import { failureProperty, originAnnotation, originOf } from '../messages/brokerKeys';
import type { ClassicBrowsing } from '../messages/browsing';
import { bareName, decodeDelivered } from '../messages/delivered';
import type { ClassicNode } from '../node';
import { frameLimitOf, headBytes } from './openWireSender';
import { jmsRecord } from './outgoing';

const jmsTypeAnnotation = 'x-opt-jms-msg-type';
const needsOpenWire = 'it is a JMS message, and the target\'s connection has no "brokerUrl"';

export function classicCarrying(browsing: ClassicBrowsing): Carrying {
  const { node } = browsing;
  return {
    whyUnreadable(queue, rows) {
      const isConverted = rows.some(({ locator, protocol }) => !locator && protocol !== 'AMQP');
      const why = node.endpoint.brokerUrl
        ? `${queue.name} cannot be read over OpenWire.`
        : 'An exact copy of a JMS message needs "brokerUrl" in the connection.';
      return Promise.resolve(isConverted ? why : browsing.wholeBodiesUnavailable());
    },
    portable,
    async receiver(queue, signal) {
      const { brokerUrl, amqpUrl } = node.endpoint;
      if (!brokerUrl && !amqpUrl) throw unsupported('This connection has no messaging port.', 'Add "brokerUrl" to it.');
      const mostBytes = brokerUrl ? (await frameLimitOf(browsing, signal)).mostFrameBytes : Infinity;
      const framed = await whoGetsFraming(node, queue, signal);
      const servesAmqp = node.connectors.amqp.length > 0;
      const inOwnForm = (message: PortableMessage): Uint8Array | string => {
        const origin = originFields(message);
        if ('jms' in message) return brokerUrl ? asJms(message.jms, origin) : needsOpenWire;
        const sections = spliceMessage(message.sections, { annotations: { set: origin } });
        if (!node.connectors.framesAmqp) return sections;
        // An OpenWire consumer gets an AMQP message as bytes, framing and all. A JMS message suits most consumers.
        const decoded = decodeMessage(message.sections);
        const jms = brokerUrl ? amqpAsJms(decoded, origin, servesAmqp) : 'the target has no "brokerUrl"';
        if (typeof jms !== 'string') return jms;
        // Whoever is attached now, a JMS consumer of either protocol may come for what a JMS producer sent.
        if (valueNamed(decoded.annotations, jmsTypeAnnotation)) return brokerUrl ? jms : needsOpenWire;
        return framed ? `${jms}, and ${framed}` : sections;
      };
      const schedules = node.scheduler.running !== false;
      return {
        isSelective: !brokerUrl || !servesAmqp || schedules,
        caveats: [],
        accept(message) {
          const given = message instanceof Uint8Array && !servesAmqp && isAmqp(message) ? portable(message) : message;
          const raw = given instanceof Uint8Array ? given : inOwnForm(given);
          if (typeof raw === 'string') return raw;
          const asking = schedules && schedulingProperty(raw);
          if (asking) return `its property ${asking} would have the target's scheduler hold it back or repeat it`;
          if (!brokerUrl && wireFormOf(raw) === 'openwire') return needsOpenWire;
          return raw.length + headBytes > mostBytes ? "it is larger than the target's wireFormat.maxFrameSize" : raw;
        },
      };
    },
  };
}

const isAmqp = (raw: Uint8Array) => wireFormOf(raw) !== 'openwire' || holdsAmqp(readRecord(raw));

/** A broker with no scheduler leaves these on a waiting message. One that a scheduler has delivered has its job's id. */
function schedulingProperty(raw: Uint8Array): string | undefined {
  if (wireFormOf(raw) !== 'openwire') return undefined;
  const names = decodeFields(readRecord(raw).properties).map(({ name }) => name);
  return names.includes('scheduledJobId')
    ? undefined
    : names.find((name) => /^AMQ_SCHEDULED_(DELAY|PERIOD|CRON)$/.test(name));
}

function portable(raw: Uint8Array): PortableMessage {
  const record = wireFormOf(raw) === 'openwire' ? readRecord(raw) : null;
  const isJms = record !== null && !holdsAmqp(record);
  const message = decodeDelivered(raw, { body: isJms });
  const origin = originOf(message);
  if (isJms)
    return {
      jms: { ...message, annotations: message.annotations.filter(({ name }) => name !== originAnnotation) },
      origin,
    };
  // The wrapping has the expiry that holds now, and why it failed.
  const { expiration } = message;
  const sections = spliceMessage((record && contentOf(record)) ?? raw, {
    fields: {
      ...(record && { expiration }),
      ...(record && !expiration && { timeToLive: null }),
      ...bareReplyTo(message),
    },
    annotations: { drop: [originAnnotation] },
    properties: { set: message.properties.filter(({ name }) => name === failureProperty) },
  });
  return { sections, origin };
}

/** This broker has JMS clients on AMQP write `queue://orders`. Another goes by the mark that they set as well. */
function bareReplyTo({ replyTo, annotations }: Message): { replyTo?: string | null } {
  return replyTo && valueNamed(annotations, 'x-opt-jms-reply-to') ? { replyTo: bareName(replyTo) } : {};
}

function originFields({ origin }: PortableMessage): Field[] {
  const destination = origin?.queue ? `queue://${origin.queue}` : origin?.address && `topic://${origin.address}`;
  return destination ? [stringField(originAnnotation, destination)] : [];
}

function asJms(message: Message, origin: Field[]): Uint8Array | string {
  const why = whyNotJms(message, { nested: true });
  if (why) return `${why}, which JMS lacks`;
  if (message.body.kind === 'bytes' && classOf(message) !== 'bytes')
    return 'it is a plain message with a body, which OpenWire lacks';
  if (message.correlationId?.type === 'binary') return 'its correlation id is binary, which OpenWire lacks';
  if (isGarbled(message)) return 'a property or map entry holds NUL or an emoji, which OpenWire clients garble';
  const timeToLive = message.expiration ? undefined : message.timeToLive;
  return encodeRecord(jmsRecord({ ...message, timeToLive, annotations: [...message.annotations, ...origin] }));
}

/** They are written as Java's modified UTF-8, and read as ordinary UTF-8. */
function isGarbled({ properties, body }: Message): boolean {
  const values = [...properties.map(({ value }) => value), ...(body.kind === 'map' ? body.entries.flat() : [])];
  return values.some((each) => each.type === 'string' && /[\0\u{10000}-\u{10ffff}]/u.test(each.value));
}

/** The broker fails to hand an AMQP consumer a JMS stream that holds bytes. */
function convertsToAmqp({ body }: Message): boolean {
  return body.kind !== 'list' || !body.items.some(({ type }) => type === 'binary');
}

function amqpAsJms(message: Message, origin: Field[], servesAmqp: boolean): Uint8Array | string {
  if (servesAmqp && !convertsToAmqp(message))
    return 'it is a stream that holds bytes, which the target cannot give to both AMQP and OpenWire consumers';
  return message.bodyParts ? 'its body has several sections, which JMS lacks' : asJms(message, origin);
}

/** Why a message that stays AMQP would not be read as it was sent, as a clause, or `null`. */
async function whoGetsFraming(node: ClassicNode, queue: string, signal: AbortSignal): Promise<string | null> {
  const { amqp, framesAmqp } = node.connectors;
  if (amqp.length === 0) return 'the target has no AMQP connector';
  if (!framesAmqp) return null;
  const consumers = await new ClassicInventory(node).consumers(undefined, signal).catch(recover([], 'unsupported'));
  const isHarmed = consumers.some(
    ({ address, protocol, browser }) => address === queue && !browser && protocol !== null && !amqp.includes(protocol),
  );
  return isHarmed ? `a consumer of ${queue} does not speak AMQP` : null;
}
