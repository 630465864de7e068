/** `$.order.id = 4471`: a path of `.name`, `['name']`, `[0]`, `[*]`, `.*` and `..name` steps, and perhaps a value. */
import { type JSONPath, visit } from 'jsonc-parser';
import { compareNumber, isNumber } from 'lossless-json';
import { invalid } from '../../../base/errors';
import type { SecretRange } from '../../../model/masking/patterns';
import { patternOf, spellings } from './caseless';

/** A `key` of `null` is any. A `deep` step may come any number of levels further down. */
type Step = { key: string | number | null; deep: boolean };

const stepSyntax = /(\.{0,2})(?:\[(?:(\d+)|\*|'([^']*)'|"([^"]*)")\]|(\*|[^\s.[\]=*()?]+))/y;

/** It finds the first value at the path that equals the given one. Numbers keep every digit. */
export function jsonPathFinder(term: string): (text: string) => SecretRange | null {
  const { steps, value } = parse(term.trim());
  const whole = value === undefined ? null : new RegExp(`^${patternOf(spellings(value))}$`);
  const numeric = value !== undefined && isNumber(value);
  const names = steps.flatMap(({ key }) => (typeof key === 'string' ? [key] : []));
  return (text) => {
    if (!/^\ufeff?\s*[{[]/.test(text)) return null;
    // An escape can spell a name, and without one a missing name saves reading the JSON.
    if (names.some((name) => !text.includes(name)) && !text.includes('\\')) return null;
    let found: SecretRange | null = null;
    const container = (offset: number, _length: number, _line: number, _column: number, path: () => JSONPath) => {
      if (!whole && !found && leadsTo(steps, path())) found = [offset, offset + 1];
    };
    visit(text, {
      onObjectBegin: container,
      onArrayBegin: container,
      onLiteralValue(literal: unknown, offset, length, _line, _column, path) {
        if (found) return;
        const written = typeof literal === 'string' ? literal : text.slice(offset, offset + length);
        const sameNumber = () =>
          numeric && typeof literal === 'number' && isNumber(written) && compareNumber(written, value) === 0;
        if ((!whole || whole.test(written) || sameNumber()) && leadsTo(steps, path()))
          found = [offset, offset + length];
      },
    });
    return found;
  };
}

/** It tracks every step that the path so far could have reached, so its time is the product of the two lengths. */
function leadsTo(steps: readonly Step[], path: JSONPath): boolean {
  let reached = new Set([0]);
  for (const segment of path) {
    const next = new Set<number>();
    for (const at of reached) {
      const step = steps[at];
      if (step?.deep) next.add(at);
      if (step && (step.key === null || step.key === segment)) next.add(at + 1);
    }
    reached = next;
  }
  return reached.has(steps.length);
}

function parse(term: string): { steps: Step[]; value?: string } {
  const steps: Step[] = [];
  let at = /^\$(?=[.[])/.test(term) ? 1 : 0;
  for (;;) {
    stepSyntax.lastIndex = at;
    const [step, dots, index, single, double, bare] = stepSyntax.exec(term) ?? [];
    if (step === undefined || (bare !== undefined && dots === '' && at > 0)) break;
    const key = index === undefined ? (single ?? double ?? (bare === '*' ? null : bare) ?? null) : Number(index);
    steps.push({ key, deep: dots === '..' });
    at += step.length;
  }
  const rest = /^(?:\s*==?\s*(\S.*))?$/s.exec(term.slice(at));
  if (steps.length === 0 || !rest) {
    throw invalid(
      `The JSON path cannot be read from character ${at + 1} on.`,
      'Write it like $.order.id = 4471, $.items[*].sku = "A-1" or $..customer.',
    );
  }
  return { steps, value: rest[1]?.replace(/^(["'])(.*)\1$/s, '$2') };
}
