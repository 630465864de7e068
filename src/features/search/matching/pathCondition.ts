/** `$.order.total >= 99.90`: a path, and perhaps a comparison that some value at it must pass. */
import { compareNumber, isNumber } from 'lossless-json';
import { tryTo } from '../../../base/errors';
import { type BodyValue, isFields, numberText } from '../../../model/body/value';
import { fieldText } from '../../../model/path/fields';
import { type JsonPath, leadingPath, unreadablePath } from '../../../model/path/jsonPath';
import { patternOf, spellings } from './caseless';
import { instantOf, timestampText } from './instants';

export interface PathCondition {
  path: JsonPath;
  test: (value: BodyValue) => boolean;
  /** Whether a value is of a kind that cannot be compared, so that failing the test proves nothing. */
  isIncomparable: (value: BodyValue) => boolean;
}

/** Each is given the sign of the difference between a value and the one that was typed. */
const operators: Record<string, (sign: number) => boolean> = {
  '=': (sign) => sign === 0,
  '==': (sign) => sign === 0,
  '!=': (sign) => sign !== 0,
  '<>': (sign) => sign !== 0,
  '<': (sign) => sign < 0,
  '<=': (sign) => sign <= 0,
  '>': (sign) => sign > 0,
  '>=': (sign) => sign >= 0,
};

/** Taken as text, each of these would find nothing: more operators, a second condition, a path, a list or a map. */
const notOneValue = /^[=<>!~"'[{]|^\$[.[]|&&|\|\||\s(and|or)\s+(\$|\S+\s*[=<>!])|[\s,;]\$[.[]/i;

/** Whether a term that was given with no mode is meant as a path. A path alone may well be the text of an error. */
export function readsAsCondition(term: string): boolean {
  return /^\$[.[][^=<>]*[=<>]/.test(term);
}

export function parseCondition(given: string): PathCondition {
  const term = given.trim();
  const { path, end } = leadingPath(term);
  if (end === term.length) return { path, test: () => true, isIncomparable: () => false };
  const [lead = '', operator = ''] = /^\s*(?:(==|[!<>]=|<>|[=<>])\s*)?/.exec(term.slice(end)) ?? [];
  const holds = operators[operator];
  const at = end + lead.length;
  const written = term.slice(at);
  if (!holds || written === '') throw unreadablePath(at);
  const quoted = unquoted(written);
  if (quoted === undefined && notOneValue.test(written)) {
    throw unreadablePath(at, 'Compare one path with one value, and put text with such signs in quotes.');
  }
  const text = quoted ?? written;
  const number = numberIn(text);
  const orders = holds(-1) !== holds(1);
  const isDate = /^\d{4}-\d\d/.test(text);
  if (orders && quoted === undefined && number === null && !isDate) {
    throw unreadablePath(at, `After ${operator} write a number such as 1000.50, a date or text in quotes.`);
  }
  const same = new RegExp(`^${patternOf(spellings(text))}$`);
  const lower = text.toLowerCase();
  const instant = instantOf(text);
  const passes = (value: BodyValue): boolean => {
    if (Array.isArray(value)) return false;
    if (isFields(value)) {
      const time = isDate ? timestampText(value) : undefined;
      return time !== undefined && passes(time);
    }
    const own = fieldText(value);
    // Amounts and 64-bit numbers are often sent as strings.
    const isNumeric = typeof value === 'string' ? quoted === undefined : numberText(value) !== undefined;
    const amount = number !== null && isNumeric && (isNumber(own) ? own : orders && numberIn(unpadded(own)));
    if (number !== null && amount) return holds(compareNumber(amount, number));
    const moment = instant === undefined ? undefined : instantOf(own);
    if (instant !== undefined && moment !== undefined) return holds(Math.sign(Number(moment - instant)));
    if (!orders) return holds(same.test(own) ? 0 : 1);
    if (typeof value !== 'string' || (number !== null && quoted === undefined)) return false;
    return holds(Number(own.toLowerCase() > lower) - Number(own.toLowerCase() < lower));
  };
  // A count names a list or a record by its JSON.
  const isJson = !orders && /^[[{]/.test(text);
  const test = (value: BodyValue) => {
    if (isJson && (Array.isArray(value) || isFields(value))) return holds(fieldText(value) === text ? 0 : 1);
    return Array.isArray(value) ? value.some(passes) : passes(value);
  };
  // A wildcard leads to values of every kind.
  const namesField = !/^\d*$/.test(path.at(-1)?.key ?? '');
  const isIncomparable = (value: BodyValue): boolean => {
    if (!namesField || isJson) return false;
    if (Array.isArray(value)) return value.some((item) => Array.isArray(item) || isIncomparable(item));
    if (isFields(value)) return !isDate || timestampText(value) === undefined;
    return isDate && orders && numberText(value) !== undefined;
  };
  return { path, test, isIncomparable };
}

const unpadded = (text: string) => text.trim().replace(/^([+-]?)0+(?=\d)/, '$1');

/** Double quotes take JSON's escapes. A backslash that starts none stands for itself. */
function unquoted(written: string): string | undefined {
  if (/^'[^']*'$/.test(written)) return written.slice(1, -1);
  if (!/^"(?:[^"\\]|\\.)*"$/s.test(written)) return undefined;
  return tryTo(() => JSON.parse(written) as string) ?? written.slice(1, -1);
}

/** As JSON writes it. A leading zero makes it an id rather than a number. */
function numberIn(text: string): string | null {
  const plain = text.replace(/^\+(?=\.?\d)/, '').replace(/^(-?)\.(?=\d)/, '$10.');
  return isNumber(plain) ? plain : null;
}
