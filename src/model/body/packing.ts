import { constants, deflateSync, gunzipSync, gzipSync, inflateSync } from 'node:zlib';
import { asBuffer, isGzip } from '../../base/bytes';
import { invalid, overLimit, type QueuescopeError, toQueuescopeError } from '../../base/errors';
import { formatBytes, plural } from '../../base/text';

export const maxUnpackedBytes = 32 * 1024 * 1024;

export type Packing = 'gzip' | 'zlib';

const packings = {
  gzip: { pack: gzipSync, unpack: gunzipSync },
  zlib: { pack: deflateSync, unpack: inflateSync },
};

/** What zlib gives with the option `info`. */
interface Unpacked {
  buffer: Buffer;
  engine: { bytesWritten: number };
}

/** By their first four bytes. */
const otherPackings = new Map<number, string>([
  [0x28b52ffd, 'zstd'],
  [0x04224d18, 'LZ4'],
  [0xff060000, 'Snappy'],
  [0x82534e41, 'Snappy'],
  [0x504b0304, 'ZIP'],
  [0xfd377a58, 'xz'],
  ...[...'123456789'].map((level): [number, string] => [0x425a6830 + Number(level), 'bzip2']),
]);

/** The packing of bytes that have been unpacked as far as they can be. */
export function unreadPacking(bytes: Uint8Array): string | undefined {
  if (isGzip(bytes)) return 'gzip';
  return bytes.length > 8 ? otherPackings.get(asBuffer(bytes).readUInt32BE(0)) : undefined;
}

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
    const options = { maxOutputLength: maxUnpackedBytes, finishFlush, info: true };
    const { buffer, engine } = packings[packing].unpack(bytes, options) as unknown as Unpacked;
    // zlib ignores what follows the end, which would then escape masking and a search, and be lost in an edit.
    const rest = bytes.subarray(engine.bytesWritten);
    if (cut || rest.every((byte) => byte === 0 || byte === 10 || byte === 13)) return buffer;
    return invalid(
      `The body starts like ${packing} but does not unpack: ${plural(rest.length, 'byte')} follow its end.`,
    );
  } catch (cause) {
    return cause instanceof RangeError
      ? overLimit(`The ${packing} body unpacks to more than the limit of ${formatBytes(maxUnpackedBytes)}.`, { cause })
      : invalid(`The body starts like ${packing} but does not unpack: ${toQueuescopeError(cause).message}.`, { cause });
  }
}

export function pack(bytes: Uint8Array, packing: Packing | null): Uint8Array {
  return packing ? new Uint8Array(packings[packing].pack(bytes)) : bytes;
}
