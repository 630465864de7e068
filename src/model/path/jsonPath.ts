/** `$.order.items[*].sku`: a path of `.name`, `['name']`, `[0]`, `[*]`, `.*` and `..name` steps. */
import { invalid, type QueuescopeError } from '../../base/errors';

/** A `key` of `null` is any. A `deep` step may come any number of levels further down. */
export interface PathStep {
  key: string | null;
  deep: boolean;
  /** Whether it was written as `[0]` or `[*]`. */
  item: boolean;
}

export type JsonPath = readonly PathStep[];

const stepSyntax = /(\.{0,2})(?:\[(?:(\d+)|\*|'([^']*)'|"([^"]*)")\]|(\*|[^\s.[\]{}()*?=<>!~&|,'"]+))/y;

/** Tells a path from the name of a property, where either may stand. */
export function isPath(text: string): boolean {
  return /^\$[.[]/.test(text);
}

/** Refuses anything but one whole path. */
export function parsePath(text: string): JsonPath {
  const { path, end } = leadingPath(text);
  if (end === text.trimEnd().length) return path;
  throw unreadablePath(end, 'Write a path alone, like $.order.id or $.items[*].sku.');
}

/** The path that a text starts with, and where it ends. The `$.` may be left out. */
export function leadingPath(text: string): { path: JsonPath; end: number } {
  const path: PathStep[] = [];
  let end = /^\$(?![\p{L}\d])/u.test(text) ? 1 : 0;
  for (;;) {
    stepSyntax.lastIndex = end;
    const [step, dots, index, single, double, bare] = stepSyntax.exec(text) ?? [];
    if (step === undefined || (bare !== undefined && dots === '' && end > 0)) break;
    const key = index ?? single ?? double ?? (bare === '*' ? null : bare) ?? null;
    path.push({ key, deep: dots === '..', item: index !== undefined || step.endsWith('[*]') });
    end += step.length;
  }
  if (end === 0) throw unreadablePath(0);
  return { path, end };
}

export function unreadablePath(
  at: number,
  nextStep = 'Write it like $.order.id = 4471, $.items[*].price >= 9.99 or $..customer.',
): QueuescopeError {
  return invalid(`The JSON path cannot be read from character ${at + 1} on.`, nextStep);
}
