/** One thing that a read left out or cannot vouch for. */
export interface Gap {
  /** One or more whole sentences. */
  reason: string;
}

/** How much of what was asked a read covered. With any gap, finding nothing proves nothing. */
export interface Coverage<G extends Gap = Gap> {
  gaps: readonly G[];
}

/** Coverage as the commands' results give it. */
export interface Completeness {
  complete: boolean;
  reason?: string;
}

export const whole: Coverage<never> = { gaps: [] };

/** Has a gap for each reason that holds, and is whole where none does. */
export function coverageOf(...reasons: (string | false | null | undefined)[]): Coverage {
  return { gaps: reasons.flatMap((reason) => (reason ? { reason } : [])) };
}

export function combined<G extends Gap>(...parts: Coverage<G>[]): Coverage<G> {
  return { gaps: parts.flatMap(({ gaps }) => gaps) };
}

export function isWhole({ gaps }: Coverage): boolean {
  return gaps.length === 0;
}

/** Empty where it is whole. */
export function whyPartial({ gaps }: Coverage): string {
  return gaps.map(({ reason }) => reason).join(' ');
}

export function completenessOf(coverage: Coverage): Completeness {
  return isWhole(coverage) ? { complete: true } : { complete: false, reason: whyPartial(coverage) };
}
