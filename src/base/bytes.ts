/** A `Buffer` view of the same memory, for Node's encoders. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export const toLatin1 = (bytes: Uint8Array): string => asBuffer(bytes).toString('latin1');
export const toBase64 = (bytes: Uint8Array): string => asBuffer(bytes).toString('base64');
export const toHex = (bytes: Uint8Array): string => asBuffer(bytes).toString('hex');

/** Takes the URL alphabet, white space and missing padding too. Gives `null` for anything else, which `Buffer` would skip. */
export function fromBase64(text: string): Uint8Array | null {
  try {
    return new Uint8Array(Buffer.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), 'latin1'));
  } catch {
    return null;
  }
}

export function fromHex(text: string): Uint8Array | null {
  return text.length % 2 !== 0 || /[^0-9a-f]/i.test(text) ? null : new Uint8Array(Buffer.from(text, 'hex'));
}

/** A plain array, since the `slice` of a `Buffer` shares its memory. */
export function concatBytes(parts: readonly Uint8Array[]): Uint8Array {
  const whole = Buffer.concat(parts);
  return new Uint8Array(whole.buffer, whole.byteOffset, whole.length);
}

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b && bytes[2] === 0x08;
}
