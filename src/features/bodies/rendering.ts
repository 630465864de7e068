import { encodeUtf8 } from '../../base/utf8';
import { formatBytes, formatCount } from '../../base/text';
import { decodeText } from '../../model/body/charset';
import type { Decoded } from '../../model/body/decoded';
import { hexDump } from '../../model/body/hexDump';
import { bodyValue, typedBodyText } from '../../model/body/snippet';
import { valueJson } from '../../model/body/value';
import type { Body } from '../../model/message/message';

export type BodyView = 'formatted' | 'sent' | 'hex';

export interface RenderedBody {
  text: string;
  /** Of the tab that shows it. */
  extension: string;
  isDump: boolean;
  /** The view that could be given, which may not be the one asked for. */
  view: BodyView;
  /** The views that this body has. */
  views: BodyView[];
  /** Why this is less than the whole body. */
  notice: string | null;
}

/** The editor stops sharing a document with extensions at 50 million characters. */
export const maxShownChars = 40_000_000;
/** A dump is five times the size of its bytes. */
export const maxHexBytes = 4 * 1024 * 1024;

/** Formatted by default. Hex always shows the bytes as sent, so for a packed body the packed ones. */
export function renderBody(decoded: Decoded, view: BodyView = 'formatted'): RenderedBody {
  const { body, bytes, packing, reading, textFormat, cut } = decoded;
  const shown = (text: string, extension: string, as: BodyView, views: BodyView[]): RenderedBody =>
    view === 'hex' && views.includes('hex')
      ? asHex(bodyBytes(body), views)
      : capped({ text, extension, isDump: false, view: as, views, notice: null });
  if (reading) return shown(valueJson(reading.value, 2, maxShownChars), 'json', 'formatted', ['formatted', 'hex']);
  if (textFormat) {
    const text = decoded.text ?? '';
    const formatted = textFormat.format?.(text, { cut, maxLength: maxShownChars }) ?? text;
    // What masking leaves of a binary or packed body was never sent as this text.
    if (body.kind === 'text' && body.decodedFrom)
      return shown(formatted, textFormat.extension, 'formatted', ['formatted']);
    if (formatted === text) return shown(text, textFormat.extension, 'sent', ['sent', 'hex']);
    const views: BodyView[] = ['formatted', 'sent', 'hex'];
    return shown(view === 'sent' ? text : formatted, textFormat.extension, view, views);
  }
  if (bytes && !packing) return asHex(bytes, ['hex']);
  if (bytes)
    return {
      ...asHex(view === 'hex' ? bodyBytes(body) : bytes, ['formatted', 'hex']),
      view: view === 'hex' ? view : 'formatted',
    };
  if (body.kind === 'none') return { ...shown('', 'txt', 'sent', ['sent']), notice: 'This message has no body.' };
  return shown(typedText(body), 'json', 'formatted', ['formatted']);
}

/** Only the start of a long body is formatted, so that a large message opens as fast as a small one. */
export function renderStart(decoded: Decoded, length: number): { text: string; partial: boolean; isDump: boolean } {
  const { body, bytes, charset, reading, textFormat } = decoded;
  const start = (text: string, more = false, isDump = false) => ({
    text: text.slice(0, length),
    partial: more || text.length > length,
    isDump,
  });
  if (reading) return start(valueJson(reading.value, 2, length));
  const more = (bytes?.length ?? decoded.text?.length ?? 0) > length;
  if (textFormat) {
    const cut = more || decoded.cut;
    const text =
      bytes && charset ? decodeText(bytes.subarray(0, length), charset, cut) : (decoded.text ?? '').slice(0, length);
    return start(textFormat.format?.(text, { cut, maxLength: maxShownChars }) ?? text, more);
  }
  return bytes ? start(hexDump(bytes.subarray(0, length)), more, true) : start(typedText(body));
}

/** What Save As writes: the exact bytes of text and bytes, and JSON with types for a map, list or value. */
export function bodyBytes(body: Body): Uint8Array {
  return 'bytes' in body ? body.bytes : encodeUtf8(body.kind === 'text' ? body.text : typedText(body));
}

/** The start of a body of text or bytes. Any other body is given whole. */
export function startOf(body: Body, length: number): { body: Body; cut: boolean } {
  if (body.kind === 'text')
    return { body: { ...body, text: body.text.slice(0, length) }, cut: body.text.length > length };
  if (!('bytes' in body)) return { body, cut: false };
  return { body: { ...body, bytes: body.bytes.subarray(0, length) }, cut: body.bytes.length > length };
}

function typedText(body: Body): string {
  return body.kind === 'map' || body.kind === 'list' || body.kind === 'value' ? typedBodyText(bodyValue(body)) : '';
}

function asHex(bytes: Uint8Array, views: BodyView[]): RenderedBody {
  const text = hexDump(bytes.subarray(0, maxHexBytes));
  const rendered: RenderedBody = { text, extension: 'txt', isDump: true, view: 'hex', views, notice: null };
  if (bytes.length <= maxHexBytes) return rendered;
  return shortened(rendered, `${formatBytes(maxHexBytes)} of ${formatBytes(bytes.length)}`);
}

function capped(rendered: RenderedBody): RenderedBody {
  if (rendered.text.length <= maxShownChars) return rendered;
  return shortened(
    { ...rendered, text: rendered.text.slice(0, maxShownChars) },
    `${formatCount(maxShownChars)} characters`,
  );
}

function shortened(rendered: RenderedBody, extent: string): RenderedBody {
  const notice = `Only the first ${extent} are shown. Save As writes the whole body.`;
  return { ...rendered, text: `${rendered.text}\n… ${notice}`, notice };
}
