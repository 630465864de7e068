import { tryTo } from '../../../base/errors';
import type { Decoded } from '../../../model/body/decoded';
import { formatJson } from '../../../model/body/formatJson';
import type { BodyReader } from '../../../model/body/reader';
import type { Schemas, SchemaType } from '../../../model/body/schema';
import { parseJson } from '../../../model/body/text/json';
import { FieldError, isFields, setField, valueJson, type BodyValue, type FieldPath } from '../../../model/body/value';
import { toFileEncoding, type BodyEncoding } from '../../../model/message/bodyEncoding';
import { emptyMessage, type Body, type Field, type Message, type Origin } from '../../../model/message/message';
import { messageFileVersion, toMessageFile } from '../../../model/message/messageFile';
import { parseMessageText } from '../../../model/message/readMessage';
import { isHiddenBody } from '../../../model/masking/hiddenBody';
import type { Masker } from '../../../model/masking/masker';
import { skeletonOf } from '../bodies/skeleton';
import { namingOf } from '../bodies/typeVersions';

/** What brokers stamp on a message for one stay in a queue. Sent again, some would delay it or have it dropped. */
const stamps =
  /^(_AMQ_(ORIG_|ACTUAL_EXPIRY|SCHED_|LARGE_|DUPL_ID)|JMSXDeliveryCount$|x-opt-(ORIG-|ACTUAL-EXPIRY|delivery-))/;

export interface FixtureOptions {
  keepTimeToLive?: boolean;
  /** Stands for a body of bytes. */
  readable?: { body: Body; encoding: BodyEncoding } | null;
}

/** A message as a file that people will read and edit, addressed to where its producer sent it. */
export function fixtureText(
  message: Message,
  origin: Origin | null,
  { keepTimeToLive, readable }: FixtureOptions = {},
): string {
  const own = (fields: Field[]) => fields.filter(({ name }) => !stamps.test(name));
  const shown = readable?.body ?? message.body;
  const { body, ...headers } = toMessageFile({
    ...message,
    address: origin?.address ?? message.address,
    timeToLive: keepTimeToLive ? message.timeToLive : undefined,
    properties: own(message.properties),
    annotations: own(message.annotations),
    bodyParts: readable ? undefined : message.bodyParts,
    body: shown,
  });
  const file = readable
    ? { ...headers, version: messageFileVersion, bodyEncoding: toFileEncoding(readable.encoding) }
    : headers;
  const plain = `${JSON.stringify({ ...file, body }, null, 2)}\n`;
  const text = shown.kind === 'text' ? shown.text : '';
  const json = /^[[{]/.test(text) ? formatJson(text) : null;
  if (json === null) return plain;
  const head = JSON.stringify(file, null, 2).replace(/\n}$/, '');
  const indented = `${head},\n  "body": {\n    "json": ${json.replaceAll('\n', '\n    ')}\n  }\n}\n`;
  return sends(indented, text) ? indented : plain;
}

/** A message file for a new message of this type, with every field to fill in. */
export function skeletonText(schemas: Schemas, type: SchemaType): string {
  const body = { kind: 'text', text: valueJson(skeletonOf(type.shape)) } as const;
  return fixtureText({ ...emptyMessage(), durable: true }, null, {
    readable: { body, encoding: namingOf(schemas, type) },
  });
}

/** A `json` body goes without its white space, so it suits only a text that had none. */
function sends(file: string, text: string): boolean {
  const body = tryTo(() => parseMessageText(file).body);
  return body?.kind === 'text' && body.text === text;
}

/**
 * A message with masks in it, and with a body that its consumer can still read: bytes are masked as text or fields, and
 * written again. Gives the same object where there is nothing to hide, and `null` where masking cannot read the body.
 */
export function maskedFixture(message: Message, masker: Masker, reader: BodyReader, decoded: Decoded): Message | null {
  const { reading } = decoded;
  if (!reading?.write) return maskedAsText(message, masker, reader, decoded);
  const fields = masker.fields(decoded, reading);
  const rest = maskedButForBody(message, masker);
  if (fields === reading) return rest;
  // The copy shares nothing with the real value.
  const body = fields && tryTo(() => withStandIns(reader, decoded, parseJson(valueJson(fields.value))));
  return body ? { ...rest, body, bodyParts: undefined, incomplete: 'masked' } : null;
}

function maskedAsText(message: Message, masker: Masker, reader: BodyReader, decoded: Decoded): Message | null {
  const masked = masker.message(message);
  const { body } = masked;
  if (isHiddenBody(body)) return null;
  const standsIn = body.kind === 'text' && body.decodedFrom !== undefined;
  if (!standsIn && (body.kind !== 'bytes' || body === message.body)) return masked;
  // Masking unpacks text or makes it UTF-8, and gives only the fields of anything else.
  const { text, format } = reader.read({ ...message, body: standsIn ? { kind: 'text', text: body.text } : body });
  const asItWas = text !== null && format === decoded.format && tryTo(() => reader.rewriteText(decoded, text));
  return asItWas ? { ...masked, body: asItWas } : standsIn ? null : masked;
}

export function maskedButForBody(message: Message, masker: Masker): Message {
  const masked = masker.message({ ...message, body: { kind: 'none' } });
  return masked.incomplete === 'masked' ? { ...masked, body: message.body } : message;
}

/** For a field that cannot hold a mask: a number, bytes, or a field that its type lacks, which `null` removes. */
const standIns = [0, '', null];
const mostStandIns = 1000;

function withStandIns(reader: BodyReader, decoded: Decoded, value: BodyValue): Body {
  const tried = new Map<string, number>();
  for (;;) {
    try {
      return reader.rewrite(decoded, value);
    } catch (error) {
      const path = error instanceof FieldError ? error.path : [];
      const times = tried.get(path.join()) ?? 0;
      const standIn = standIns[times];
      if (path.length === 0 || standIn === undefined || tried.size > mostStandIns) throw error;
      tried.set(path.join(), times + 1);
      setAt(value, path, standIn);
    }
  }
}

function setAt(value: BodyValue | undefined, [step = '', ...rest]: FieldPath, item: BodyValue): void {
  if (Array.isArray(value)) {
    if (rest.length > 0) setAt(value[Number(step)], rest, item);
    else value[Number(step)] = item;
  } else if (isFields(value)) {
    if (rest.length > 0) setAt(value[step], rest, item);
    else setField(value, String(step), item);
  }
}
