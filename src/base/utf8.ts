import { concatBytes, toLatin1 } from './bytes';

const strict = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const encoder = new TextEncoder();

/** One valid multi-byte sequence, or else one stray byte, in bytes read as Latin-1. */
const sequenceOrStray =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;
const strayByte = /([\udc80-\udcff])/u;

/**
 * Loses nothing: a BOM stays, and a byte that is not UTF-8 becomes the lone surrogate U+DC00 + byte,
 * which `encodeUtf8` turns back into that byte.
 */
export function decodeUtf8(bytes: Uint8Array): string {
  try {
    return strict.decode(bytes);
  } catch {
    return toLatin1(bytes).replace(sequenceOrStray, (found) => {
      const first = found.charCodeAt(0);
      if (found.length === 1) return String.fromCharCode(0xdc00 + first);
      let point = first & (0x7f >> found.length);
      for (let at = 1; at < found.length; at++) point = (point << 6) | (found.charCodeAt(at) & 0x3f);
      return String.fromCodePoint(point);
    });
  }
}

export function encodeUtf8(text: string): Uint8Array {
  if (!strayByte.test(text)) return encoder.encode(text);
  const parts = text.split(strayByte);
  return concatBytes(parts.map((part, at) => (at % 2 ? Uint8Array.of(part.charCodeAt(0)) : encoder.encode(part))));
}

/** Whether `encodeUtf8` can keep all of it: any other lone surrogate has no bytes. */
export function isEncodable(text: string): boolean {
  return !/[\ud800-\udc7f\udd00-\udfff]/u.test(text);
}
