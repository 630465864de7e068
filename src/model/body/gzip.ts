import { promisify } from 'node:util';
import { constants, gunzip } from 'node:zlib';
import { invalid, overLimit, toQueuescopeError } from '../../base/errors';
import { formatBytes } from '../../base/text';

import { maxUnpackedBytes } from './packing';

export { maxUnpackedBytes };

/** Stops at the limit rather than unpacking first and measuring after. Bytes that are `cut` give what they hold. */
export async function unpackGzip(
  bytes: Uint8Array,
  { cut = false, limit = maxUnpackedBytes } = {},
): Promise<Uint8Array> {
  try {
    const finishFlush = cut ? constants.Z_SYNC_FLUSH : constants.Z_FINISH;
    return await promisify(gunzip)(bytes, { maxOutputLength: limit, finishFlush });
  } catch (cause) {
    throw cause instanceof RangeError
      ? overLimit(`The gzip body unpacks to more than the limit of ${formatBytes(limit)}.`, { cause })
      : invalid(`The body starts like gzip but does not unpack: ${toQueuescopeError(cause).message}.`, { cause });
  }
}
