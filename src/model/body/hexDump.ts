import { toLatin1 } from '../../base/bytes';

export const hexLineBytes = 16;
const lineLength = 78;
const asciiColumn = 61;
const digits = '0123456789abcdef';

/** Offset, sixteen bytes, and their ASCII. Built in one buffer, since a large body has a million lines. */
export function hexDump(bytes: Uint8Array): string {
  const lines = Math.ceil(bytes.length / hexLineBytes);
  const out = new Uint8Array(lines * lineLength).fill(0x20);
  let end = 0;
  for (let line = 0; line < lines; line++) {
    const start = line * lineLength;
    const offset = line * hexLineBytes;
    const count = Math.min(hexLineBytes, bytes.length - offset);
    for (let digit = 0; digit < 8; digit++) out[start + digit] = digits.charCodeAt((offset >>> (28 - digit * 4)) & 15);
    for (let column = 0; column < count; column++) {
      const byte = bytes[offset + column] ?? 0;
      const at = start + 10 + column * 3 + (column >> 3);
      out[at] = digits.charCodeAt(byte >> 4);
      out[at + 1] = digits.charCodeAt(byte & 15);
      out[start + asciiColumn + column] = byte >= 0x20 && byte < 0x7f ? byte : 0x2e;
    }
    end = start + asciiColumn + count;
    out[end] = 0x0a;
  }
  return toLatin1(out.subarray(0, end));
}
