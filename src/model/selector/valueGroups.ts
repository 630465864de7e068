import type { Count } from '../capabilities/browsing';
import type { TypedValue } from '../message/typedValue';
import { valueText } from '../message/valueText';
import { stringLiteral } from './literal';

type Group = Count['groups'][number];

/** Without an exponent, a selector would read a large whole number as a long. */
export function numberLiteral(value: number): string {
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? value.toExponential() : String(value);
}

/** `null` for a value that no selector can name. */
function literalOf(value: TypedValue): string | null {
  switch (value.type) {
    case 'string':
    case 'symbol':
      return stringLiteral(value.value);
    case 'float':
    case 'double':
      // A broker widens a float to compare it, so the float 0.1 equals 0.10000000149011612 and not 0.1.
      if (!Number.isFinite(value.value)) return null;
      return numberLiteral(value.type === 'float' ? Math.fround(value.value) : value.value);
    default:
      return /^(boolean|u?byte|u?short|u?int|long)$/.test(value.type) ? valueText(value) : null;
  }
}

/** Counts the values of a property as a selector tells them apart: 1 and 1.0 are one group, and '1' is another. */
export class ValueGroups {
  private readonly groups = new Map<string, Group>();

  /** `name` is as a selector spells it. */
  constructor(private readonly name: string) {}

  add(value: TypedValue | null, count = 1): void {
    const { name } = this;
    const literal = value && literalOf(value);
    const selector = value ? literal && `${name} = ${literal}` : `${name} IS NULL`;
    const text = value && valueText(value);
    const key = selector ?? `${value?.type}\n${text}`;
    const group = this.groups.get(key) ?? { value: text, type: value?.type, count: 0, selector };
    group.count += count;
    this.groups.set(key, group);
  }

  get all(): Group[] {
    return [...this.groups.values()];
  }
}

/** Largest first. A group keeps its `type` only where another's value reads the same. */
export function ranked(groups: readonly Group[]): Group[] {
  const uses = new Map<string | null, number>();
  for (const { value } of groups) uses.set(value, (uses.get(value) ?? 0) + 1);
  return groups
    .filter(({ count }) => count > 0)
    .map(({ type, ...group }) => (uses.get(group.value) === 1 ? group : { ...group, type }))
    .sort((a, b) => b.count - a.count || (a.value ?? '\uffff').localeCompare(b.value ?? '\uffff'));
}
