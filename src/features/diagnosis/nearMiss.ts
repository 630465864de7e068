import { groupBy } from '../../base/groupBy';
import { nearest } from '../../base/suggest';
import { clip, formatCount, listOf } from '../../base/text';
import { tryTo } from '../../base/errors';
import { evaluateFilter } from '../../model/selector/evaluate';
import { stringLiteral } from '../../model/selector/literal';
import { valueNamed, type Candidate } from '../../model/selector/messageValues';
import { parseSelector } from '../../model/selector/parse';
import { childrenOf, type Expression } from '../../model/selector/syntax';

/** One test of a selector that no message passes. It quotes values, so it is only for a user with `content`. */
export interface Miss {
  /** The property that is tested. */
  name: string;
  /** What the messages have there, commonest first: "'DHL' (12) and 'UPS' (6)". */
  values: string;
  /** Set where the selector was probably meant for some of them. */
  nearMiss?: string;
}

const longestValue = 60;
const mostMisses = 3;

/** Those that must hold for a match, or are one way to it. Under NOT, a test that fails is no miss. */
function testsOf(node: Expression): Expression[] {
  return node.kind === 'and' || node.kind === 'or' ? node.operands.flatMap(testsOf) : node.kind === 'not' ? [] : [node];
}

/** As a selector would write it, or `undefined` where that cannot be told. */
function literalIn(name: string, message: Candidate): string | null | undefined {
  const found = tryTo(() => valueNamed(name, message));
  if (!found) return found;
  if (!('value' in found)) return undefined;
  return found.type === 'string' ? stringLiteral(found.value) : String(found.value);
}

/** The literals that a test asks for, as they are written. */
function wantedBy(test: Expression, selector: string): string[] {
  const asks = test.kind === 'compare' ? test.operator === '=' : test.kind === 'in' && !test.negated;
  const others = asks ? childrenOf(test).filter((part) => part !== subjectOf(test)) : [];
  return others.map(({ start, end }) => selector.slice(start, end));
}

const subjectOf = (test: Expression) => childrenOf(test).find((part) => part.kind === 'name');
const bare = (literal: string) => literal.replace(/^(['"])(.*)\1$/s, '$2');

/** Why two literals that a person would take for the same are not, or `undefined`. */
function differenceOf(wanted: string, found: string): string | undefined {
  const [a, b] = [bare(wanted), bare(found)];
  if (a === b && found.startsWith("'"))
    return wanted.startsWith("'") ? undefined : ' Text needs single quotes in a selector.';
  if (a === b) return wanted === found ? undefined : ' The selector asks for text, which this value is not.';
  if (a.toLowerCase() === b.toLowerCase()) return ' Only the case differs.';
  if (a.trim().toLowerCase() === b.trim().toLowerCase()) return ' The spaces differ.';
  // Ids and numbers that differ by a digit are no slips.
  return !/\d/.test(a) && nearest(a, [b]) === b ? '' : undefined;
}

function missOf(test: Expression, selector: string, messages: readonly Candidate[]): Miss[] {
  const subject = subjectOf(test);
  const text = selector.slice(test.start, test.end);
  if (!subject || messages.some((message) => evaluateFilter(text, message).matches !== false)) return [];
  const { name } = subject;
  const literals = messages.map((message) => literalIn(name, message));
  if (literals.includes(undefined)) return [];
  const counted = [...groupBy(literals, (literal) => literal ?? null)].sort((a, b) => b[1].length - a[1].length);
  const shown = (literal: string | null) => (literal === null ? 'not set' : clip(literal, longestValue));
  const values = listOf(
    counted.map(([literal, all]) => `${shown(literal)} (${formatCount(all.length)})`),
    4,
  );
  const found = counted.flatMap(([literal]) => literal ?? []);
  if (found.length === 0) {
    // A broker answers for its own headers from places that a listed message may not show.
    if (/^(JMS|AMQ)/.test(name)) return [];
    const names = [...new Set(messages.flatMap(({ properties }) => properties.map((field) => field.name)))];
    const meant = names.find((each) => each.toLowerCase() === name.toLowerCase()) ?? nearest(name, names);
    return [{ name, values, nearMiss: meant && `The selector tests ${name}, and the messages have ${meant}.` }];
  }
  const nearMisses = wantedBy(test, selector).flatMap((wanted) =>
    found.flatMap((literal) => {
      const difference = differenceOf(wanted, literal);
      if (difference === undefined) return [];
      return `The selector wants ${shown(wanted)}, and the messages say ${shown(literal)}.${difference}`;
    }),
  );
  return [{ name, values, nearMiss: nearMisses[0] }];
}

/** Why a selector matches none of these messages, near misses first. */
export function missesOf(selector: string, messages: readonly Candidate[]): Miss[] {
  const parsed = parseSelector(selector);
  if (!parsed.ok || messages.length === 0) return [];
  const misses = testsOf(parsed.selector.root).flatMap((test) => missOf(test, selector, messages));
  const nearFirst = misses.toSorted((a, b) => Number(!a.nearMiss) - Number(!b.nearMiss));
  return [...groupBy(nearFirst, ({ name }) => name).values()].flatMap((same) => same.slice(0, 1)).slice(0, mostMisses);
}
