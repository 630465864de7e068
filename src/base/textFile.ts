import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { invalid } from './errors';

/**
 * Decodes a file chunk by chunk: as UTF-8, or as UTF-16 where a byte order mark says so. `more` tells that another
 * chunk follows. For the first line that is neither, it throws the error that `refuse` returns, since a guess would
 * change the text.
 */
export function textFileDecoder(refuse: (line: number, problem: string) => Error) {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let line = 1;
  return (chunk: Uint8Array, more = false): string => {
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? 'utf-8', { fatal: true });
    let text: string;
    try {
      text = decoder.decode(chunk, { stream: more });
    } catch {
      // The chunk may start inside a character, which is no fault.
      const lossy = new TextDecoder(decoder.encoding).decode(chunk).replace(/^\ufffd+/, '');
      const problem = `is not valid ${decoder.encoding.toUpperCase()} text`;
      throw refuse(line + lineEndsIn(lossy, lossy.indexOf('\ufffd')), problem);
    }
    const nul = text.indexOf('\0');
    line += lineEndsIn(text, nul < 0 ? text.length : nul);
    if (nul >= 0) throw refuse(line, 'holds a NUL character, as UTF-16 without a byte order mark does');
    return text;
  };
}

export const saveAsUtf8 = 'Save the file with the encoding UTF-8.';

/** Drops the byte order mark. Line ends stay as they are. */
export function decodeTextFile(bytes: Uint8Array): string {
  return textFileDecoder((line, problem) => invalid(`Line ${line} ${problem}.`, saveAsUtf8))(bytes);
}

function lineEndsIn(text: string, end: number): number {
  return text.slice(0, Math.max(0, end)).split('\n').length - 1;
}
