import { identifier, stringLiteral } from './literal';
import { problemAt, type SelectorProblem } from './syntax';
import { isToken, tokenize, type Token } from './tokens';

interface TokenContext {
  text: string;
  token: Token;
  /** A neighbour: -1 is the token before. */
  near: (offset: number) => Token | undefined;
}

type Rule = (place: TokenContext) => SelectorProblem | undefined;

/** Habits from other languages, found before parsing because most of them do not parse. */
export function spellingMistakes(text: string): SelectorProblem[] {
  const tokens = tokenize(text);
  const problems: SelectorProblem[] = [];
  const inOrder = Object.values(rules);
  let explained = 0;
  tokens.forEach((token, index) => {
    if (token.start < explained) return;
    const place = { text, token, near: (offset: number) => tokens[index + offset] };
    for (const rule of inOrder) {
      const problem = rule(place);
      if (!problem) continue;
      problems.push(problem);
      explained = problem.end;
      return;
    }
  });
  return problems;
}

function matchAt(pattern: RegExp, text: string, token: Token): RegExpExecArray | null {
  pattern.lastIndex = token.start;
  return pattern.exec(text);
}

function error(token: Token, length: number, message: string, fix?: string): SelectorProblem {
  return problemAt('error', { start: token.start, end: token.start + length }, message, fix);
}

const operators = new Map([
  ['===', '='],
  ['==', '='],
  ['!==', '<>'],
  ['!=', '<>'],
  ['=>', '>='],
  ['=<', '<='],
  ['&&', 'AND'],
  ['||', 'OR'],
  ['&', 'AND'],
  ['|', 'OR'],
  ['!', 'NOT'],
]);

const wildcards = new Map<string, [before: string, after: string]>([
  ['contains', ['%', '%']],
  ['includes', ['%', '%']],
  ['startswith', ['', '%']],
  ['endswith', ['%', '']],
]);

/** Tried in this order. The first that finds something speaks for the token. */
const rules: Record<string, Rule> = {
  foreignOperator({ text, token }) {
    const [typed, meant] = [...operators].find(([each]) => text.startsWith(each, token.start)) ?? [];
    if (!typed || !meant) return undefined;
    const gap = (at: number) => (/^[A-Z]/.test(meant) && /[^\s(&|]/.test(text.charAt(at)) ? ' ' : '');
    const fix = gap(token.start - 1) + meant + gap(token.start + typed.length);
    return error(token, typed.length, `A selector writes ${typed} as ${meant}.`, fix);
  },

  textOperator({ token, near }) {
    const twoWords = near(1)?.kind === 'name' && near(1)?.value.toLowerCase() === 'with';
    const word = token.value.toLowerCase().replace('_', '') + (twoWords ? 'with' : '');
    const around = token.kind === 'name' && wildcards.get(word);
    const value = near(twoWords ? 2 : 1);
    if (!around || (value?.kind !== 'string' && value?.kind !== 'quoted')) return undefined;
    const special = /[%_]/.test(value.value);
    const pattern = around[0] + (special ? value.value.replace(/[%_!]/g, '!$&') : value.value) + around[1];
    const message = 'A selector matches part of a text with LIKE, where % stands for any characters.';
    const fix = `LIKE ${stringLiteral(pattern)}${special ? " ESCAPE '!'" : ''}`;
    return error(token, value.end - token.start, message, fix);
  },

  curlyQuotes({ text, token }) {
    const found = matchAt(/[‘’“”`]([^‘’“”`]*)[‘’“”`]/y, text, token);
    if (!found) return undefined;
    return error(token, found[0].length, 'Text goes in straight single quotes.', stringLiteral(found[1] ?? ''));
  },

  doubleQuotedText({ token, near }) {
    const afterOperator = isToken(near(-1), '=', '<>', 'LIKE', 'ESCAPE', 'XPATH');
    const afterValue = ['string', 'number'].includes(near(-2)?.kind ?? '') && isToken(near(-1), '=', '<>');
    const listed = isToken(near(-1), ',') || (isToken(near(-1), '(') && isToken(near(-2), 'IN'));
    if (token.kind !== 'quoted' || !(listed || (afterOperator && !afterValue))) return undefined;
    const message =
      'Double quotes name a property; text goes in single quotes. (To compare with that property, put it in parentheses.)';
    return error(token, token.end - token.start, message, stringLiteral(token.value));
  },

  /** `order-id` is a subtraction and `order.id` is nothing at all. `n-1` is left to mean what it says. */
  unquotedName({ text, token, near }) {
    if (!['name', 'keyword', 'other'].includes(token.kind)) return undefined;
    const typed = matchAt(/[\p{L}_$][\p{L}\p{N}_$]*(?:[-.][\p{L}\p{N}_$]+)*/uy, text, token)?.[0];
    if (!typed || (token.kind !== 'other' && typed.length <= token.end - token.start)) return undefined;
    if (/^[\w$]+(?:-\d+(?:\.\d+)?)+$/.test(typed)) return undefined;
    if (isToken(near(-1), '=', '<>', 'LIKE')) {
      return error(token, typed.length, 'Text goes in single quotes.', stringLiteral(typed));
    }
    const message = /^[\w$-]+$/.test(typed)
      ? 'This reads as a subtraction. A name with a hyphen goes in double quotes; to subtract, put spaces around the minus.'
      : 'A name with anything but A-Z, digits, _ and $ in it goes in double quotes.';
    return error(token, typed.length, message, identifier(typed));
  },

  keywordAsName({ text, token, near }) {
    const starts = near(-1) === undefined || isToken(near(-1), 'AND', 'OR', '(');
    if (!starts || !isToken(token, 'IN', 'IS', 'LIKE', 'BETWEEN', 'ESCAPE', 'XPATH', 'XQUERY')) return undefined;
    if (!isToken(near(1), '=', '<>', '<', '>', '<=', '>=', 'IS')) return undefined;
    const name = text.slice(token.start, token.end);
    return error(token, name.length, 'A property named like a keyword goes in double quotes.', identifier(name));
  },

  unquotedDate({ text, token }) {
    const found = token.kind === 'number' && matchAt(/\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?/y, text, token);
    if (!found) return undefined;
    const message = 'This reads as a subtraction. Times are milliseconds since 1970, and text goes in single quotes.';
    return error(token, found[0].length, message);
  },

  leadingZero({ token }) {
    if (token.kind !== 'number' || !/^0+[1-9]\d+$/.test(token.value)) return undefined;
    const message = 'A number that starts with 0 is read as octal. Drop the zero, or put text in single quotes.';
    return error(token, token.value.length, message, String(BigInt(token.value)));
  },

  sqlClause({ token, near }) {
    const next = near(1);
    const first = near(-1) === undefined && token.kind === 'name' && token.value.toUpperCase() === 'WHERE';
    if (!first || (next?.kind !== 'name' && next?.kind !== 'quoted')) return undefined;
    return error(token, next.start - token.start, 'A selector is only the condition, without WHERE.', '');
  },

  oddSpace: ({ token }) =>
    token.kind === 'other' && /[\s\u200b]/.test(token.value)
      ? error(token, 1, 'This is not an ordinary space. It may have come with pasted text.', ' ')
      : undefined,
};
