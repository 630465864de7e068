import { isGzip } from '../../base/bytes';
import { charsetOf, decodeText, type Charset } from '../../model/body/charset';
import { hexDump } from '../../model/body/hexDump';
import { bodyValue, typedBodyText } from '../../model/body/snippet';
import { encodeUtf8 } from '../../base/utf8';
import { settle } from '../../base/errors';
import { type Body, isBodyCut, type Message } from '../../model/message/message';
import { formatBytes, formatCount } from '../../base/text';
import { type BodyContent, formatOf } from './formats';
import { unpackGzip } from '../../model/body/gzip';

export type BodyView = 'formatted' | 'sent' | 'hex';

export interface ViewChoice {
  view?: BodyView;
  charset?: Charset;
}

export interface RenderedBody {
  text: string;
  /** Of the tab that shows it. */
  extension: string;
  isDump: boolean;
  /** The view that could be given, which may not be the one asked for. */
  view: BodyView;
  /** The views that this body has. */
  views: BodyView[];
  /** How its bytes were read, or `null` where it was not read from bytes. */
  charset: Charset | null;
  /** Whether the body is bytes, which can be read in another charset. */
  decodable: boolean;
  unpacked: boolean;
  /** Why this is less than the whole body, or not what was asked for. */
  notice: string | null;
}

/** The editor stops sharing a document with extensions at 50 million characters. */
export const maxShownChars = 40_000_000;
/** A dump is five times the size of its bytes. */
export const maxHexBytes = 4 * 1024 * 1024;

const plain = { extension: 'txt', isDump: false, charset: null, decodable: false, unpacked: false, notice: null };

/** Text is formatted by default. Hex always shows the bytes as sent, so for gzip the packed ones. */
export async function renderBody(message: Message, choice: ViewChoice = {}): Promise<RenderedBody> {
  const { body, contentType } = message;
  const cut = isBodyCut(message);
  switch (body.kind) {
    case 'none':
      return { ...plain, text: '', view: 'sent', views: ['sent'], notice: 'This message has no body.' };
    case 'text': {
      const rendered = asFormat({ bytes: null, text: body.text, contentType, cut }, choice.view);
      return choice.view === 'hex' ? asHex(encodeUtf8(body.text), rendered.views) : rendered;
    }
    case 'object':
      return asHex(body.bytes, ['hex']);
    case 'bytes': {
      const unpacking = isGzip(body.bytes) ? await settle(unpackGzip(body.bytes, { cut })) : null;
      if (unpacking?.ok === false) {
        const rendered = asHex(body.bytes, ['hex']);
        const notice = `${unpacking.error.message} ${rendered.notice ?? 'These are its packed bytes.'}`;
        return { ...rendered, notice };
      }
      const bytes = unpacking?.value ?? body.bytes;
      const charset = choice.charset ?? charsetOf(bytes, contentType, cut);
      const text = charset && decodeText(bytes, charset, cut);
      const read = { decodable: true, unpacked: unpacking !== null, charset };
      const rendered = { ...asFormat({ bytes, text, contentType, cut }, choice.view), ...read };
      // Hex is kept for the packed bytes, so a dump of the unpacked ones stands as the formatted view.
      if (unpacking && rendered.isDump) [rendered.view, rendered.views] = ['formatted', ['formatted', 'hex']];
      return choice.view === 'hex' ? { ...asHex(body.bytes, rendered.views), decodable: true } : rendered;
    }
    default: {
      const text = typedBodyText(bodyValue(body));
      return capped({ ...plain, text, extension: 'json', view: 'formatted', views: ['formatted'] });
    }
  }
}

/** What Save As writes: the exact bytes of text and bytes, and JSON with types for a map, list or value. */
export function bodyBytes(body: Body): Uint8Array {
  if (body.kind === 'none') return new Uint8Array();
  if (body.kind === 'text') return encodeUtf8(body.text);
  return 'bytes' in body ? body.bytes : encodeUtf8(typedBodyText(bodyValue(body)));
}

/** The start of a body of text or bytes. Any other body is given whole. */
export function startOf(body: Body, length: number): { body: Body; cut: boolean } {
  if (body.kind === 'text')
    return { body: { ...body, text: body.text.slice(0, length) }, cut: body.text.length > length };
  if (!('bytes' in body)) return { body, cut: false };
  return { body: { ...body, bytes: body.bytes.subarray(0, length) }, cut: body.bytes.length > length };
}

function asFormat(content: BodyContent, view: BodyView | undefined): RenderedBody {
  const { text, bytes } = content;
  const { extension, format } = formatOf(content);
  const formatted = format?.(content, maxShownChars) ?? null;
  const views: BodyView[] = text === null ? ['hex'] : ['sent', 'hex'];
  if (formatted !== null && formatted !== text) {
    views.unshift('formatted');
    if (view !== 'sent') return { ...plain, extension, views, view: 'formatted', text: formatted };
  }
  if (text === null) return asHex(bytes ?? new Uint8Array(), views);
  return capped({ ...plain, extension, views, view: 'sent', text });
}

function asHex(bytes: Uint8Array, views: BodyView[]): RenderedBody {
  const text = hexDump(bytes.subarray(0, maxHexBytes));
  const rendered: RenderedBody = { ...plain, text, isDump: true, view: 'hex', views };
  if (bytes.length <= maxHexBytes) return rendered;
  return shortened(rendered, `${formatBytes(maxHexBytes)} of ${formatBytes(bytes.length)}`);
}

function capped(rendered: RenderedBody): RenderedBody {
  const { text } = rendered;
  if (text.length <= maxShownChars) return rendered;
  const extent = `${formatCount(maxShownChars)} of ${formatCount(text.length)} characters`;
  return shortened({ ...rendered, text: text.slice(0, maxShownChars) }, extent);
}

function shortened(rendered: RenderedBody, extent: string): RenderedBody {
  const notice = `Only the first ${extent} are shown. Save As writes the whole body.`;
  return { ...rendered, text: `${rendered.text}\n… ${notice}`, notice };
}
