import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { invalid, tryTo } from '../../../base/errors';
import { type Charset, charsets } from '../charset';

const multibyte: Charset[] = ['shift_jis', 'euc-jp', 'gb18030', 'big5', 'euc-kr'];

/** Text in the charset of `original`, with a byte order mark if that has one. A character that it lacks is refused. */
export function encodeText(text: string, charset: Charset, original: Uint8Array): Uint8Array {
  if (charset.startsWith('utf-')) {
    if (/\p{Surrogate}/u.test(text)) throw invalid('The body holds half a character, which its charset cannot carry.');
    const marked = getBOMEncoding(original) === charset ? `\ufeff${text}` : text;
    const bytes = Buffer.from(marked, charset === 'utf-8' ? 'utf8' : 'utf16le');
    return new Uint8Array(charset === 'utf-16be' ? bytes.swap16() : bytes);
  }
  const encode = (multibyte.includes(charset) ? createMultibyteEncoder : createSinglebyteEncoder)(charset);
  const bytes = tryTo(() => encode(text));
  if (bytes) return bytes;
  const line = text.split('\n').findIndex((each) => !tryTo(() => encode(each))) + 1;
  const label = charsets.find(({ id }) => id === charset)?.label ?? charset;
  throw invalid(`Line ${line} of the body holds a character that its charset, ${label}, does not have.`);
}
