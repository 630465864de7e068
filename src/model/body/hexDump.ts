export const hexLineBytes = 16;
const hexColumn = 10;
const digits = '0123456789abcdef';

const asciiColumnOf = (perLine: number) => hexColumn + perLine * 3 + Math.ceil(perLine / 8) + 1;

/** Without the line end. */
export const hexLineLength = (perLine: number): number => asciiColumnOf(perLine) + perLine;

/** Offset, bytes, and their ASCII. Built in one buffer, since a large body has a million lines. */
export function hexDump(bytes: Uint8Array, perLine = hexLineBytes): string {
  const [asciiColumn, lineLength] = [asciiColumnOf(perLine), hexLineLength(perLine) + 1];
  const lines = Math.ceil(bytes.length / perLine);
  const out = new Uint8Array(lines * lineLength).fill(0x20);
  let end = 0;
  for (let line = 0; line < lines; line++) {
    const start = line * lineLength;
    const offset = line * perLine;
    const count = Math.min(perLine, bytes.length - offset);
    for (let digit = 0; digit < 8; digit++) out[start + digit] = digits.charCodeAt((offset >>> (28 - digit * 4)) & 15);
    for (let column = 0; column < count; column++) {
      const byte = bytes[offset + column] ?? 0;
      const at = start + hexColumn + column * 3 + (column >> 3);
      out[at] = digits.charCodeAt(byte >> 4);
      out[at + 1] = digits.charCodeAt(byte & 15);
      out[start + asciiColumn + column] = byte >= 0x20 && byte < 0x7f ? byte : 0x2e;
    }
    end = start + asciiColumn + count;
    out[end] = 0x0a;
  }
  return new TextDecoder().decode(out.subarray(0, end));
}

/** Reads back a dump of the usual width, which may have been cut anywhere. */
export function bytesOfDump(dump: string): Uint8Array {
  const pairsOf = (line: string) => line.slice(hexColumn, asciiColumnOf(hexLineBytes)).match(/[0-9a-f]{2}/g) ?? [];
  return Uint8Array.from(dump.split('\n').flatMap(pairsOf), (pair) => parseInt(pair, 16));
}
