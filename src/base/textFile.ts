import { QueuescopeError } from './errors';

/** Without a byte order mark, UTF-16 gives itself away by the zero half of its first character, which is ASCII in JSON. */
export function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return 'utf-8';
}

/**
 * Reads UTF-8 or UTF-16 and drops the byte order mark. Line ends stay as they are.
 * Any other encoding is refused, because a guess at it would change the text.
 */
export function decodeTextFile(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    const lenient = new TextDecoder(encoding).decode(bytes);
    const line = lenient.slice(0, lenient.indexOf('\ufffd')).split('\n').length;
    throw new QueuescopeError('invalid-input', `Line ${line} is not valid ${encoding.toUpperCase()} text.`, {
      nextStep: 'Save the file with the encoding UTF-8.',
      cause,
    });
  }
}
