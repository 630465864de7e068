import { invalid, overLimit, tryTo } from '../../base/errors';
import { matches, type SecretRange } from './patterns';
import { stopwatch, withinTime } from './timeLimit';

/** How far a pattern may exceed its time allowance, over one text or many. */
export const mostDebtMs = 250;
const pace = { msPerText: 0.02, msPerCharacter: 0.0001 };
/**
 * The share of elapsed time by which the excess shrinks, and so the largest share of the CPU that a runaway pattern can
 * keep taking.
 */
const forgiven = 0.1;
/** So many steps take a few milliseconds, and need no watchdog. */
const fewSteps = 5e6;

/** A pattern from the user's rules. It may backtrack without end, so it runs on an allowance of time. */
export class UserPattern {
  private static readonly known = new Map<string, UserPattern>();
  private readonly expression: RegExp;
  private readonly mostSteps: (length: number) => number;
  private debtMs = 0;
  private lastRunAt = 0;

  /** Every masker shares a pattern's allowance. */
  static of(source: string): UserPattern {
    const pattern = this.known.get(source) ?? new UserPattern(source);
    this.known.set(source, pattern);
    return pattern;
  }

  private constructor(private readonly source: string) {
    this.expression = compilePattern(source);
    this.mostSteps = stepBound(source);
  }

  /** Throws where the pattern is too slow, so that what it should have read is not shown. */
  spans(text: string): SecretRange[] {
    const earned = pace.msPerText + text.length * pace.msPerCharacter;
    const owed = Math.max(0, this.debtMs - (performance.now() - this.lastRunAt) * forgiven);
    const allowed = mostDebtMs - owed + earned;
    const find = () => [...matches(text, this.expression)];
    let [found, spent]: [SecretRange[] | undefined, number] = [undefined, 0];
    // The watchdog goes by the clock, so on a busy machine it can stop a pattern that has hardly run.
    for (let ms = Math.max(allowed, 10); !found && spent < allowed; ms *= 2) {
      const elapsed = stopwatch();
      found = this.mostSteps(text.length) <= fewSteps ? find() : withinTime(ms * 1.2, find);
      spent = elapsed();
    }
    this.lastRunAt = performance.now();
    if (found && spent <= allowed) {
      this.debtMs = Math.max(0, owed + spent - earned);
      return found;
    }
    // Enough is left for texts on which the pattern is quick.
    this.debtMs = mostDebtMs * 0.9;
    throw overLimit(
      `The masking pattern ${this.source} is too slow, so the content stays hidden.`,
      'Take out repeats within repeats, and give long ones a limit, such as {1,64}.',
    );
  }
}

export function compilePattern(pattern: string): RegExp {
  // Unicode mode refuses needless escapes such as "\-", which the plain mode takes.
  const expression = tryTo(() => new RegExp(pattern, 'gu')) ?? tryTo(() => new RegExp(pattern, 'g'));
  if (expression) return expression;
  throw invalid(
    `The masking pattern ${pattern} is not a regular expression.`,
    'Correct it in the connection file or in your settings.',
  );
}

/** An upper bound: every sign that could be a repeat or a choice counts as one, and a repeated group has no bound. */
function stepBound(source: string): (length: number) => number {
  if (/\)[*+{]/.test(source)) return () => Infinity;
  const count = (signs: RegExp) => source.match(signs)?.length ?? 0;
  const [repeats, choices] = [count(/[*+]|\{\d*,/g), count(/[?|]/g)];
  return (length) => (length + 1) ** (repeats + 1) * 2 ** choices * (length + source.length);
}
