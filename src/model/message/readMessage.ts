import type { Node } from 'jsonc-parser';
import { unsafe, type QueuescopeError } from '../../base/errors';
import { hiddenBodyRefusal, isHiddenBody } from '../masking/hiddenBody';
import { readBodyEncoding, type BodyEncoding } from './bodyEncoding';
import { whyNotJms } from './jmsForm';
import { JsonSource, type SourceLine } from './jsonSource';
import { bytesBody, emptyMessage, type Field, type OutgoingMessage } from './message';
import { messageFileVersion } from './messageFile';
import { FileValues } from './readValue';

/** A `file` body is only named here, and `body` is empty until a caller with a file system has read it. */
export interface ParsedMessage extends OutgoingMessage {
  bodyFile?: string;
  /** Until a caller with the workspace's schemas has applied it, `body` is the text that the file holds. */
  bodyEncoding?: BodyEncoding;
  /** Set where masking left only the fields of a body in this format. They are not what its consumer reads. */
  bodyDecodedFrom?: string;
}

/** What `${index}`, `${uuid}` and `${now}` stand for in one message. */
export interface TemplateValues {
  index: number;
  uuid: string;
  now: number;
}

type Reader = (values: FileValues, node: Node, source: JsonSource) => Partial<ParsedMessage>;

const text =
  (key: keyof OutgoingMessage): Reader =>
  (values, node) => ({ [key]: values.string(node) });
const count =
  (key: keyof OutgoingMessage, type: 'ubyte' | 'uint'): Reader =>
  (values, node) => ({ [key]: Number(values.integer(type, node)) });
const fields = (values: FileValues, node: Node, source: JsonSource): Field[] =>
  [...source.members(node)].map(([name, value]) => ({ name, value: values.value(value) }));

const bodies: Record<string, Reader> = {
  text: (values, node) => ({ body: { kind: 'text', text: values.string(node) } }),
  json: (_, node, source) => ({ body: { kind: 'text', text: source.compact(node) } }),
  base64: (values, node) => ({ body: { kind: 'bytes', bytes: values.base64(node) } }),
  file: (values, node) => ({ bodyFile: values.string(node), body: { kind: 'bytes', bytes: new Uint8Array() } }),
  map: (values, node) => ({ body: { kind: 'map', entries: values.map(node) } }),
  list: (values, node) => ({ body: { kind: 'list', items: values.list(node) } }),
  value: (values, node) => ({ body: { kind: 'value', value: values.value(node) } }),
};

export const originKeys = ['address', 'queue'];

const readers: Record<string, Reader> = {
  address: text('address'),
  protocol: (values, node) => ({ protocol: values.word(node, ['amqp', 'jms'] as const) }),
  origin: (values, node, source) => {
    if (node.type !== 'object') throw source.error(node, 'must look like { "address": "orders", "queue": "orders" }.');
    const parts = source.members(node, originKeys);
    const [address = null, queue = null] = originKeys.map((key) => {
      const part = parts.get(key);
      return part && part.type !== 'null' ? values.string(part) : null;
    });
    return { origin: address === null && queue === null ? null : { address, queue } };
  },
  routingType: (values, node) => ({ routingType: values.word(node, ['anycast', 'multicast'] as const) }),
  messageId: (values, node) => ({ messageId: values.value(node) }),
  correlationId: (values, node) => ({ correlationId: values.value(node) }),
  groupId: text('groupId'),
  groupSequence: count('groupSequence', 'uint'),
  subject: text('subject'),
  replyTo: text('replyTo'),
  replyToGroupId: text('replyToGroupId'),
  userId: (values, node) => ({ userId: values.base64(node) }),
  contentType: text('contentType'),
  contentEncoding: text('contentEncoding'),
  priority: count('priority', 'ubyte'),
  durable: (values, node) => ({ durable: values.boolean(node) }),
  timestamp: (values, node) => ({ timestamp: Number(values.timestamp(node)) }),
  timeToLive: count('timeToLive', 'uint'),
  delay: (values, node, source) => {
    const delay = Number(values.integer('long', node));
    if (delay < 0 || !Number.isSafeInteger(delay))
      throw source.error(node, 'must be a number of milliseconds, from 0 up.');
    return { delay };
  },
  properties: (...read) => ({ properties: fields(...read) }),
  annotations: (...read) => ({ annotations: fields(...read) }),
  body: (values, node, source) => {
    const forms = Object.keys(bodies);
    const [only, other] = node.type === 'object' ? source.members(node, forms) : [];
    const read = only && !other && bodies[only[0]];
    if (!read) throw source.error(node, `must have exactly one of ${forms.join(', ')}, as in { "text": "hello" }.`);
    return read(values, only[1], source);
  },
  bodyEncoding: (...read) => ({ bodyEncoding: readBodyEncoding(...read) }),
  bodyDecodedFrom: (values, node) => ({ bodyDecodedFrom: values.string(node) }),
  bodySection: (values, node) => ({ bodySection: values.word(node, ['value', 'sequence'] as const) }),
  bodyParts: (values, node, source) => ({
    bodyParts: source.items(node).map((part) => Number(values.integer('uint', part))),
  }),
  incomplete: (values, node) => ({ incomplete: values.word(node, ['cut', 'masked'] as const) }),
};

export const bodyForms = Object.keys(bodies);
export const messageFileKeys = [...Object.keys(readers), 'template', 'version', '$schema'];

/** Why a body that masking made can never be sent as it stands, if that is so. */
export function maskedBodyRefusal({ body, bodyDecodedFrom, bodyEncoding }: ParsedMessage): QueuescopeError | null {
  if (isHiddenBody(body)) return hiddenBodyRefusal();
  if (bodyDecodedFrom === undefined || bodyEncoding) return null;
  const nextStep = 'Add "bodyEncoding", or read the message again with "content" access.';
  return unsafe('Masking left only the fields of this body, as JSON, which its consumers cannot read.', nextStep);
}

/** One message from the text of a file, where `2.0` is a double and a long keeps every digit. */
export function parseMessageText(
  text: string,
  place: SourceLine = { name: 'The message', line: 1 },
  template?: TemplateValues,
): ParsedMessage {
  return readMessage(new JsonSource(text.replace(/^\ufeff/, ''), place), template);
}

/** One message from a command's argument. */
export function parseMessageObject(argument: unknown, template?: TemplateValues): ParsedMessage {
  return readMessage(JsonSource.of(argument), template);
}

function readMessage(written: JsonSource, template?: TemplateValues): ParsedMessage {
  const top = written.members(written.root);
  // Before the keys, since a newer format may well have keys that this one does not know.
  const version = versionOf(written, top.get('version'));
  const isTemplate = top.get('template');
  const source = isTemplate && new FileValues(written).boolean(isTemplate) ? expand(written, template) : written;

  const values = new FileValues(source);
  const message: ParsedMessage = { ...emptyMessage(), durable: true };
  for (const [key, node] of source.members(source.root, messageFileKeys)) {
    if (node.type !== 'null') Object.assign(message, readers[key]?.(values, node, source));
  }
  if (message.body.kind === 'bytes') message.body = bytesBody(message.body.bytes, message.contentType);
  // Version 1 has no "protocol". What JMS cannot hold can only have been exported from an AMQP message.
  if (version === 1 && whyNotJms(message, { nested: true }) !== null) message.protocol ??= 'amqp';
  return message;
}

function versionOf(source: JsonSource, node: Node | undefined): number {
  if (!node) return messageFileVersion;
  const version: unknown = node.type === 'string' ? Number(node.value) : node.value;
  if (typeof version === 'number' && version > messageFileVersion) {
    const problem = `is ${version}, and this Queuescope reads message files up to version ${messageFileVersion}. Update Queuescope to read a newer version.`;
    throw source.error(node, problem, 'unsupported');
  }
  if (version === 1 || version === 2 || version === messageFileVersion) return version;
  throw source.error(node, `must be 1, 2 or ${messageFileVersion}.`);
}

/** No value needs an escape or adds a line, so the text itself can be expanded, `json` bodies included. */
function expand(source: JsonSource, template?: TemplateValues): JsonSource {
  const { index, uuid, now } = template ?? { index: 0, uuid: crypto.randomUUID(), now: Date.now() };
  const values: Record<string, string> = { index: String(index), uuid, now: new Date(now).toISOString() };
  const text = source.text.replace(/\$\{(index|uuid|now)\}/g, (whole, name: string) => values[name] ?? whole);
  return new JsonSource(text, source.place);
}
