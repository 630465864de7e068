import { headerNamed } from '../selector/headers';
import { mask } from './structure';

/** A stored filter may have mistakes, or syntax of its broker's own, so this is looser than the selector parser. */
const tokens = /'[^']*(?:''[^']*)*'?|"[^"]*"?|[\p{L}\p{N}_$.]+(?:-[\p{L}\p{N}_$.]+)*/gu;
const keywords = /^(AND|OR|NOT|BETWEEN|IN|LIKE|ESCAPE|IS|NULL|hyphenated_props|(no_)?convert_string_expressions)$/i;

/** Hides all that a filter compares a secret name with, by any operator and from either side. */
export function maskComparisons(filter: string, isSecret: (name: string) => boolean): string {
  const namesSecret = (token: string) => {
    const name = token.replace(/^"|"$/g, '');
    return [name, name.replace(/^m\./, ''), headerNamed(name)?.key ?? name].some(isSecret);
  };
  const hidden = new Set<number>();
  for (const condition of conditionsOf(filter)) {
    if (!condition.some(([token]) => namesSecret(token))) continue;
    for (const { 0: token, index } of condition) if (!namesSecret(token)) hidden.add(index);
  }
  return filter.replace(tokens, (token, index: number) => (hidden.has(index) ? `'${mask}'` : token));
}

/** The names and values between one AND or OR and the next. */
function* conditionsOf(filter: string): Generator<RegExpExecArray[]> {
  let [condition, between]: [RegExpExecArray[], boolean] = [[], false];
  for (const token of filter.matchAll(tokens)) {
    const word = token[0].toUpperCase();
    if (word === 'OR' || (word === 'AND' && !between)) {
      yield condition;
      condition = [];
    }
    if (word === 'BETWEEN' || word === 'AND') between = word === 'BETWEEN';
    if (!keywords.test(word)) condition.push(token);
  }
  yield condition;
}
