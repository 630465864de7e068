import type { RemovalEstimate } from '../../../model/forecast/removalEstimate';

const units = [
  [86_400_000, 'd'],
  [3_600_000, 'h'],
  [60_000, 'min'],
] as const;

/** "in 3 to 5 min" or "within 40 s", rounded outwards. `null` where no time can be given. */
export function windowText({ earliest, latest }: RemovalEstimate, now: number): string | null {
  if (earliest === null || latest === null || latest <= now) return null;
  const [size, unit] = units.find(([length]) => latest - now > 2 * length) ?? [1000, 's'];
  const [from, to] = [Math.floor((earliest - now) / size), Math.ceil((latest - now) / size)];
  return from < 1 ? `within ${to} ${unit}` : `in ${from} to ${to} ${unit}`;
}

export function windowSentence(estimate: RemovalEstimate, now: number): string {
  const window = windowText(estimate, now);
  return window ? `Unless something uses it, it goes ${window}.` : '';
}

export function ruleText({ rule }: RemovalEstimate): string | null {
  return rule && (rule.line === undefined ? rule.text : `${rule.text}, line ${rule.line}`);
}
