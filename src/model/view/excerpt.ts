import { revealControls } from '../../base/text';

type Span = [start: number, end: number];

export const excerptLimits = { before: 16, longestMatch: 120, after: 120 };

/** One line that starts just before a match, so that a narrow column shows it. */
export function excerptAround(text: string, [start, end]: Span): { text: string; match: Span } {
  const { before, longestMatch, after } = excerptLimits;
  const isBinary = text.slice(Math.max(0, start - before), end + after).includes('\ufffd');
  const line = (from: number, to: number) => {
    const whole = text.slice(from, to).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
    const flat = whole.replace(/\s+/g, ' ');
    return revealControls(isBinary ? flat.replace(/[\p{Cc}\ufffd]/gu, '·') : flat);
  };
  const stop = Math.min(end, start + longestMatch);
  const lead = `${start > before ? '…' : ''}${line(Math.max(0, start - before), start).trimStart()}`;
  const match = line(start, stop);
  const tail = `${line(stop, stop + after)}${stop + after < text.length ? '…' : ''}`;
  return { text: lead + match + tail, match: [lead.length, lead.length + match.length] };
}
