import { isJson, withinJsonValues } from './jsonValues';
import { builtInSpans, edgeSpan, longestPartialAddress } from './patterns';
import { behindReferences } from './references';
import { escapedStrings, mask, namedValues, type Replacement } from './structure';
import type { UserPattern } from './userPattern';

/** A user's pattern cannot be matched against half a value, so this much of the end of cut text is hidden. */
const edgeOfPatterns = 64;
/** How many layers of JSON inside JSON strings are read. Anything deeper is hidden. */
const maxLayers = 8;

/** Short of a user's pattern, all that is hidden has one of these in or before it. Most values of a body have none. */
const mayHoldSecret = /[@%=:<&\\]|\d{4}|bearer|eyJ/i;

/** Every rule reads the original text, so that one rule's mask cannot break another's match. */
export function textMask(patterns: UserPattern[], isSecret: ((name: string) => boolean) | null) {
  return function maskText(text: string, cut = false, layer = 0): string {
    if (layer > maxLayers) return mask;
    if (!cut && patterns.length === 0 && !mayHoldSecret.test(text)) return text;
    const secretsIn = (each: string): Replacement[] => [
      ...(isSecret ? namedValues(each, isSecret) : []),
      ...builtInSpans(each),
      ...patterns.flatMap((pattern) => pattern.spans(each)),
      ...(cut ? [edgeSpan(each, patterns.length ? Infinity : longestPartialAddress)] : []),
    ];
    // Of two that cover the same span, the first gives the replacement.
    const found = [
      ...secretsIn(text),
      ...escapedStrings(text, (inner, open) => maskText(inner, cut && open, layer + 1)),
      ...behindReferences(text, secretsIn),
    ];
    if (cut && patterns.length) found.push([Math.max(0, text.length - edgeOfPatterns), text.length]);
    if (found.length === 0) return text;
    const apart = merged(found);
    return replace(text, isJson(text) ? withinJsonValues(text, apart) : apart);
  };
}

/** In order, with none overlapping. */
function merged(found: Replacement[]): Replacement[] {
  const apart: Replacement[] = [];
  for (const next of found.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    const [[start, end], last] = [next, apart.at(-1)];
    if (end <= (last?.[1] ?? 0) || start >= end) continue;
    if (!last || start >= last[1]) apart.push(next);
    // Where spans overlap, a replacement that keeps some of the text may keep what the other one hides.
    else apart[apart.length - 1] = [last[0], end];
  }
  return apart;
}

function replace(text: string, replacements: Iterable<Replacement>): string {
  const parts: string[] = [];
  let done = 0;
  for (const [start, end, replacement = mask] of replacements) {
    parts.push(text.slice(done, start), replacement);
    done = end;
  }
  return parts.join('') + text.slice(done);
}
