import { isUtf8 } from 'node:buffer';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { asBuffer, toLatin1 } from '../../base/bytes';
import { tryTo } from '../../base/errors';

export const charsets = [
  { id: 'utf-8', label: 'UTF-8' },
  { id: 'utf-16le', label: 'UTF-16 LE' },
  { id: 'utf-16be', label: 'UTF-16 BE' },
  { id: 'iso-8859-1', label: 'Latin-1 (ISO 8859-1)' },
  { id: 'windows-1252', label: 'Western (Windows 1252)' },
  { id: 'iso-8859-15', label: 'Western (ISO 8859-15)' },
  { id: 'iso-8859-2', label: 'Central European (ISO 8859-2)' },
  { id: 'windows-1250', label: 'Central European (Windows 1250)' },
  { id: 'windows-1251', label: 'Cyrillic (Windows 1251)' },
  { id: 'koi8-r', label: 'Cyrillic (KOI8-R)' },
  { id: 'windows-1253', label: 'Greek (Windows 1253)' },
  { id: 'windows-1254', label: 'Turkish (Windows 1254)' },
  { id: 'windows-1255', label: 'Hebrew (Windows 1255)' },
  { id: 'windows-1256', label: 'Arabic (Windows 1256)' },
  { id: 'shift_jis', label: 'Japanese (Shift JIS)' },
  { id: 'euc-jp', label: 'Japanese (EUC-JP)' },
  { id: 'gb18030', label: 'Simplified Chinese (GB 18030)' },
  { id: 'big5', label: 'Traditional Chinese (Big5)' },
  { id: 'euc-kr', label: 'Korean (EUC-KR)' },
] as const;

export type Charset = (typeof charsets)[number]['id'];

const sampleBytes = 64 * 1024;

/** Any control character but tab, line ends, form feed and escape. */
const binarySign = /[^\P{Cc}\t\n\r\f\u001b]/u; // eslint-disable-line no-control-regex

export function looksLikeText(text: string): boolean {
  return !binarySign.test(text);
}

/** Drops a BOM. Where the bytes are `cut`, half a character at their end is dropped too. */
export function decodeText(bytes: Uint8Array, charset: Charset, cut = false): string {
  // TextDecoder takes this name to mean Windows 1252.
  if (charset === 'iso-8859-1') return toLatin1(bytes);
  if (charset === 'utf-8' && !cut) return asBuffer(bytes).toString('utf8', getBOMEncoding(bytes) === charset ? 3 : 0);
  // Streaming also avoids a shortcut in Node 20 and 22 that reads Windows 1252 as Latin-1.
  const decoder = new TextDecoder(charset);
  return decoder.decode(bytes, { stream: true }) + (cut ? '' : decoder.decode());
}

/**
 * What the message declares by a byte order mark, its content type or an XML declaration, and otherwise UTF-8. Nothing is
 * guessed: it gives `null` where the bytes are not text in that charset.
 */
export function charsetOf(bytes: Uint8Array, contentType: string | null = null, cut = false): Charset | null {
  const inType = charsetNamed(/;\s*charset="?([\w-]+)/i.exec(contentType?.slice(0, 200) ?? '')?.[1]);
  const charset = getBOMEncoding(bytes) ?? inType ?? 'utf-8';
  if (isTextIn(bytes, charset, cut)) return charset;
  if (bytes[0] !== 0x3c) return null;
  // This comes last, since a program that sends XML as UTF-8 often leaves the declaration as it was.
  const inXml = charsetNamed(/^<\?xml[^>]*encoding=["']([\w-]+)/.exec(toLatin1(bytes.subarray(0, 200)))?.[1]);
  return inXml && isTextIn(bytes, inXml, cut) ? inXml : null;
}

/** Goes by the first 64 KiB. Bytes that are `cut` may end inside a character. */
export function isTextIn(bytes: Uint8Array, charset: Charset, cut = false): boolean {
  const sample = bytes.length > sampleBytes ? bytes.subarray(0, sampleBytes) : bytes;
  if (charset === 'iso-8859-1') return looksLikeText(toLatin1(sample));
  const stream = cut || sample.length < bytes.length;
  // A search asks this of every body, and a decoder that throws is slow.
  if (charset === 'utf-8' && !stream) return isUtf8(sample) && looksLikeText(asBuffer(sample).toString());
  return tryTo(() => looksLikeText(new TextDecoder(charset, { fatal: true }).decode(sample, { stream }))) ?? false;
}

/** `null` for a name that is unknown, that leaves the byte order open, or that UTF-8 covers. */
export function charsetNamed(name: string | undefined): Charset | null {
  if (!name || /^(utf-?16|(us-)?ascii)$/i.test(name)) return null;
  if (/^(iso[-_]?8859[-_]1|latin-?1)$/i.test(name)) return 'iso-8859-1';
  const encoding = tryTo(() => new TextDecoder(name).encoding);
  return charsets.find(({ id }) => id === (encoding === 'gbk' ? 'gb18030' : encoding))?.id ?? null;
}
