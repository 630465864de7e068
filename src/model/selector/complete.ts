import { deliveryModes, headerNamed, headers } from './headers';
import { identifier, stringLiteral } from './literal';
import { maxSelectorBytes } from './parse';
import type { Span } from './syntax';
import { isToken, tokenize, type Token } from './tokens';

export interface Completion {
  label: string;
  insert: string;
}

/** What could stand at the caret. The chosen `insert` replaces the text from `start` to `end`. */
export function completeSelector(text: string, caret: number, propertyNames: readonly string[]) {
  if (text.length > maxSelectorBytes) return { start: caret, end: caret, options: [] };
  const tokens = tokenize(text).filter((token) => token.kind !== 'end');
  const { start, end, typed } = wordAt(text, caret, tokens);
  const before = tokens.filter((token) => token.end <= start);
  const opener = start < end ? text.charAt(start) : '';
  const wanted = typed.toLowerCase();
  const rank = ({ label }: Completion) => label.toLowerCase().replace(/^'/, '').indexOf(wanted);
  const options = candidates(before, propertyNames)
    .filter((option) => opener !== "'" || option.insert.startsWith("'"))
    .filter((option) => (option.insert.endsWith(' ') ? rank(option) === 0 : rank(option) >= 0))
    .filter((option) => option.insert !== text.slice(start, end))
    .sort((a, b) => Math.sign(rank(a)) - Math.sign(rank(b)));
  return { start, end, options };
}

/** A name being typed may have hyphens and dots that it cannot keep without quotes. */
function wordAt(text: string, caret: number, tokens: Token[]): Span & { typed: string } {
  const quoted = tokens.find(
    ({ kind, start, end }) =>
      start < caret && (kind === 'unclosed' || ((kind === 'quoted' || kind === 'string') && caret < end)),
  );
  if (quoted) {
    const end = quoted.kind === 'unclosed' ? caret : quoted.end;
    return { start: quoted.start, end, typed: text.slice(quoted.start + 1, caret) };
  }
  const inWord = (at: number) => /[\p{L}\p{N}_$.-]/u.test(text.charAt(at));
  let start = caret;
  let end = caret;
  while (inWord(start - 1)) start--;
  while (inWord(end)) end++;
  return { start, end, typed: text.slice(start, caret) };
}

const words = (...labels: string[]) => labels.map((label) => ({ label, insert: `${label} ` }));

function candidates(before: Token[], propertyNames: readonly string[]): Completion[] {
  const [last, second, third] = [before.at(-1), before.at(-2), before.at(-3)];
  const isName = (token: Token | undefined) => token?.kind === 'name' || token?.kind === 'quoted';
  if (isToken(last, 'IS')) return words('NULL', 'NOT NULL');
  if (isToken(last, 'NOT') && isToken(second, 'IS')) return words('NULL');
  if (isToken(last, 'NOT') && isName(second)) return words('LIKE', 'IN', 'BETWEEN');
  if (isToken(last, '=', '<>')) {
    const header = second && headerNamed(second.value);
    if (header?.key !== 'durable') return header ? [] : words('TRUE', 'FALSE');
    return [...deliveryModes.keys()].map(stringLiteral).map((mode) => ({ label: mode, insert: mode }));
  }
  if (isToken(last, 'AND') && isToken(third, 'BETWEEN')) return [];
  if (isToken(last, '(') && isToken(second, 'IN')) return [];
  if (last === undefined || isToken(last, 'AND', 'OR', 'NOT', '(')) {
    const names = new Set([...propertyNames.toSorted(), ...headers.map((header) => header.name)]);
    return [...names].map((name) => ({ label: name, insert: identifier(name) }));
  }
  if (isName(last) && !isToken(second, '=', '<>', '<', '<=', '>', '>=')) {
    return words('=', '<>', '<', '>', 'LIKE', 'IN', 'BETWEEN', 'IS NULL', 'IS NOT NULL', 'NOT LIKE', 'NOT IN');
  }
  const endsValue = isName(last) || last.kind === 'string' || last.kind === 'number';
  return endsValue || isToken(last, ')', 'NULL', 'TRUE', 'FALSE') ? words('AND', 'OR') : [];
}
