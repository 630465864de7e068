import { toLatin1 } from '../../base/bytes';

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
  // Streaming also avoids a shortcut in Node 20 and 22 that reads Windows 1252 as Latin-1.
  const decoder = new TextDecoder(charset);
  return decoder.decode(bytes, { stream: true }) + (cut ? '' : decoder.decode());
}

/** Goes by a BOM, then the content type, then the first 64 KiB. Gives `null` for bytes that are not text. */
export function detectCharset(bytes: Uint8Array, contentType: string | null = null): Charset | null {
  const sample = bytes.subarray(0, sampleBytes);
  const candidates = [
    byMark(sample),
    declaredCharset(contentType),
    byZeros(sample),
    'utf-8',
    declaredInXml(sample),
  ] as const;
  for (const charset of candidates) {
    if (charset && readsAs(sample, charset)) return charset;
  }
  const high = sample.reduce((count, byte) => count + (byte >> 7), 0);
  if (high > sample.length * 0.4) return null;
  return (['iso-8859-1', 'windows-1252'] as const).find((charset) => readsAs(sample, charset)) ?? null;
}

function readsAs(sample: Uint8Array, charset: Charset): boolean {
  if (charset === 'iso-8859-1') return looksLikeText(toLatin1(sample));
  try {
    const text = new TextDecoder(charset, { fatal: true }).decode(sample, { stream: true });
    // "café" in Latin-1 is also ASCII followed by the start of a UTF-8 character.
    const lastIsLatin1 = charset === 'utf-8' && (sample.at(-1) ?? 0) >= 0xc0 && text.length === sample.length - 1;
    return looksLikeText(text) && !lastIsLatin1;
  } catch {
    return false;
  }
}

function byMark([first, second, third]: Uint8Array): Charset | null {
  if (first === 0xef && second === 0xbb && third === 0xbf) return 'utf-8';
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : null;
}

/** UTF-16 that is mostly Latin has a zero in every other byte. */
function byZeros(sample: Uint8Array): Charset | null {
  const head = sample.subarray(0, 256);
  const zeros = (parity: number) => head.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  if (head.length < 4) return null;
  if (zeros(1) > head.length * 0.3) return 'utf-16le';
  return zeros(0) > head.length * 0.3 ? 'utf-16be' : null;
}

function declaredCharset(contentType: string | null): Charset | null {
  return charsetNamed(/;\s*charset="?([\w-]+)/i.exec(contentType?.slice(0, 200) ?? '')?.[1]);
}

function declaredInXml(sample: Uint8Array): Charset | null {
  return charsetNamed(/^<\?xml[^>]*encoding=["']([\w-]+)/.exec(toLatin1(sample.subarray(0, 200)))?.[1]);
}

function charsetNamed(name: string | undefined): Charset | null {
  if (!name || /^(utf-?16|(us-)?ascii)$/i.test(name)) return null;
  if (/^(iso[-_]?8859[-_]1|latin-?1)$/i.test(name)) return 'iso-8859-1';
  try {
    const { encoding } = new TextDecoder(name);
    return charsets.find(({ id }) => id === (encoding === 'gbk' ? 'gb18030' : encoding))?.id ?? null;
  } catch {
    return null;
  }
}
