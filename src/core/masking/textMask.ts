import { QueuescopeError } from '../errors';
import { builtInSpans, edgeSpan, longestPartialAddress, matches } from './patterns';
import { escapedStrings, mask, namedValues, type Replacement } from './structure';

/** A user's pattern cannot be matched against half a value, so this much of the end of cut text is hidden. */
const edgeOfPatterns = 64;
/** How many layers of JSON inside JSON strings are read. Anything deeper is hidden. */
const maxLayers = 8;

export function compilePattern(pattern: string): RegExp {
  for (const flags of ['gu', 'g']) {
    try {
      return new RegExp(pattern, flags);
    } catch {
      // Unicode mode refuses needless escapes such as "\-", which the plain mode takes.
    }
  }
  throw new QueuescopeError('invalid-input', `The masking pattern ${pattern} is not a regular expression.`, {
    nextStep: 'Correct it in the connection file or in your settings.',
  });
}

/** Every rule reads the original text, so that one rule's mask cannot break another's match. */
export function textMask(patterns: RegExp[], isSecret: ((name: string) => boolean) | null) {
  return function maskText(text: string, cut = false, layer = 0): string {
    if (layer > maxLayers) return mask;
    const found: Replacement[] = [
      ...(isSecret ? namedValues(text, isSecret) : []),
      ...escapedStrings(text, (inner, open) => maskText(inner, cut && open, layer + 1)),
      ...builtInSpans(text),
      ...patterns.flatMap((pattern) => [...matches(text, pattern)]),
    ];
    if (cut) found.push(edgeSpan(text, patterns.length ? Infinity : longestPartialAddress));
    if (cut && patterns.length) found.push([Math.max(0, text.length - edgeOfPatterns), text.length]);
    return replace(text, found);
  };
}

function replace(text: string, found: Replacement[]): string {
  const parts: string[] = [];
  let done = 0;
  for (const [start, end, replacement = mask] of found.sort((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (end <= done || start === end) continue;
    if (start >= done) parts.push(text.slice(done, start), replacement);
    // Where spans overlap, a replacement that keeps some of the text may keep what the other one hides.
    else parts[parts.length - 1] = mask;
    done = end;
  }
  return parts.join('') + text.slice(done);
}
