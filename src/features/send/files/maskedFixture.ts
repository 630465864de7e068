import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { isGzip } from '../../../base/bytes';
import { settle } from '../../../base/errors';
import { isHiddenBody } from '../../../model/masking/hiddenBody';
import type { Masker } from '../../../model/masking/masker';
import type { Message } from '../../../model/message/message';
import { unpackGzip } from '../../../model/body/gzip';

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
