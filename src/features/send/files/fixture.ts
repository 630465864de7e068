import { gzip } from 'node:zlib';
import { promisify } from 'node:util';
import { formatJson } from '../../../model/body/formatJson';
import type { Field, Message, Origin } from '../../../model/message/message';
import { toMessageFile } from '../../../model/message/messageFile';
import { parseMessageText } from '../../../model/message/readMessage';
import { isHiddenBody } from '../../../model/masking/hiddenBody';
import type { Masker } from '../../../model/masking/masker';
import { unpackGzip } from '../../../model/body/gzip';
import { settle, tryTo } from '../../../base/errors';
import { isGzip } from '../../../base/bytes';

/** What brokers stamp on a message for one stay in a queue. Sent again, some would delay it or have it dropped. */
const stamps =
  /^(_AMQ_(ORIG_|ACTUAL_EXPIRY|SCHED_|LARGE_|DUPL_ID)|JMSXDeliveryCount$|x-opt-(ORIG-|ACTUAL-EXPIRY|delivery-))/;

/** A message as a file that people will read and edit, addressed to where its producer sent it. */
export function fixtureText(message: Message, origin: Origin | null, { keepTimeToLive = false } = {}): string {
  const own = (fields: Field[]) => fields.filter(({ name }) => !stamps.test(name));
  const { body, ...file } = toMessageFile({
    ...message,
    address: origin?.address ?? message.address,
    timeToLive: keepTimeToLive ? message.timeToLive : undefined,
    properties: own(message.properties),
    annotations: own(message.annotations),
  });
  const plain = `${JSON.stringify({ ...file, body }, null, 2)}\n`;
  const text = message.body.kind === 'text' ? message.body.text : '';
  const json = /^[[{]/.test(text) ? formatJson(text) : null;
  if (json === null) return plain;
  const head = JSON.stringify(file, null, 2).replace(/\n}$/, '');
  const readable = `${head},\n  "body": {\n    "json": ${json.replaceAll('\n', '\n    ')}\n  }\n}\n`;
  return sends(readable, text) ? readable : plain;
}

/** A `json` body goes without its white space, so it suits only a text that had none. */
function sends(file: string, text: string): boolean {
  const body = tryTo(() => parseMessageText(file).body);
  return body?.kind === 'text' && body.text === text;
}

/**
 * A message with masks in it, and with a body that its consumer can still read: gzip is masked inside, and packed
 * again. Gives the same object where there is nothing to hide, and `null` where masking cannot read the body.
 */
export async function maskedFixture(message: Message, masker: Masker): Promise<Message | null> {
  const masked = masker.message(message);
  if (!isHiddenBody(masked.body)) return masked;
  const { body } = message;
  const unpacked = body.kind === 'bytes' && isGzip(body.bytes) ? await settle(unpackGzip(body.bytes)) : undefined;
  if (!unpacked?.ok) return null;
  const inner = masker.message({ ...message, body: { kind: 'bytes', bytes: unpacked.value } });
  if (inner.body.kind !== 'bytes') return null;
  if (inner.body.bytes === unpacked.value) return maskedButForBody(message, masker);
  return { ...inner, body: { kind: 'bytes', bytes: await promisify(gzip)(inner.body.bytes) } };
}

export function maskedButForBody(message: Message, masker: Masker): Message {
  const masked = masker.message({ ...message, body: { kind: 'none' } });
  return masked.incomplete === 'masked' ? { ...masked, body: message.body } : message;
}
