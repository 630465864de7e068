import { constants, deflateSync, gunzipSync, gzipSync, inflateSync } from 'node:zlib';
import { isGzip } from '../../base/bytes';
import { invalid, overLimit, type QueuescopeError, toQueuescopeError } from '../../base/errors';
import { formatBytes } from '../../base/text';

export const maxUnpackedBytes = 32 * 1024 * 1024;

export type Packing = 'gzip' | 'zlib';

const packings = {
  gzip: { pack: gzipSync, unpack: gunzipSync },
  zlib: { pack: deflateSync, unpack: inflateSync },
};

/** zlib's mark is only two bytes, with which text or Protobuf may start too. */
export function packingOf(bytes: Uint8Array): Packing | null {
  if (isGzip(bytes)) return 'gzip';
  const [method = 0, flags = 0] = bytes;
  return bytes.length > 6 && (method & 0x8f) === 8 && !(flags & 0x20) && (method * 256 + flags) % 31 === 0
    ? 'zlib'
    : null;
}

/** Stops at the limit rather than unpacking first and measuring after. Bytes that are `cut` give what they hold. */
export function unpack(bytes: Uint8Array, packing: Packing, cut = false): Buffer | QueuescopeError {
  try {
    const finishFlush = cut ? constants.Z_SYNC_FLUSH : constants.Z_FINISH;
    return packings[packing].unpack(bytes, { maxOutputLength: maxUnpackedBytes, finishFlush });
  } catch (cause) {
    return cause instanceof RangeError
      ? overLimit(`The ${packing} body unpacks to more than the limit of ${formatBytes(maxUnpackedBytes)}.`, { cause })
      : invalid(`The body starts like ${packing} but does not unpack: ${toQueuescopeError(cause).message}.`, { cause });
  }
}

export function pack(bytes: Uint8Array, packing: Packing | null): Uint8Array {
  return packing ? new Uint8Array(packings[packing].pack(bytes)) : bytes;
}
