/** An agent's limits on a reply. It cuts what exceeds them, and still answers 200. */
import { type Outcome, QueuescopeError } from '../../base/errors';
import { formatCount } from '../../base/text';

export const limitNames = ['maxCollectionSize', 'maxDepth', 'maxObjects'] as const;
type LimitName = (typeof limitNames)[number];

/** `Infinity` where there is none. */
export type ReplyLimits = Record<LimitName, number>;

export const noLimits: ReplyLimits = { maxCollectionSize: Infinity, maxDepth: Infinity, maxObjects: Infinity };

/** No reply that we ask for is nested deeper, so the JVM agent's usual limit of 15 costs no check. */
const deepestReply = 6;
const pastMaxObjects = '[Object limit exceeded]';

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/** At a `maxDepth` of 1, each of the agent's settings is Java's rendering of them all. */
export const isRendered = (value: unknown): boolean => typeof value === 'string' && value.startsWith('{');

/** From the agent's own settings, which are text. */
export function limitsFrom(config: Record<string, unknown>): ReplyLimits {
  const limit = (name: LimitName) => Number(config[name]) || Infinity;
  const maxDepth = isRendered(config.maxDepth) ? 1 : limit('maxDepth');
  return {
    maxCollectionSize: limit('maxCollectionSize'),
    maxDepth: maxDepth > deepestReply ? Infinity : maxDepth,
    maxObjects: limit('maxObjects'),
  };
}

export class CutReply extends QueuescopeError {
  /** Private, since a reply can hold message content and an error is logged. */
  readonly #value: unknown;

  constructor(
    readonly setting: LimitName,
    limit: number,
    value: unknown,
  ) {
    super(
      'limit',
      `Jolokia's ${setting} is ${formatCount(limit)}, and the reply reached that, so part of it may be missing.`,
      `Ask the broker's administrator to raise ${setting}.`,
    );
    this.#value = value;
  }

  /** The start of a list that was only too long, for a caller that goes on to say so. Any other answer is unchanged. */
  static start<A extends Outcome<unknown> | undefined>(answer: A): A | Outcome<unknown> {
    const cut = cutIn(answer);
    return cut?.setting === 'maxCollectionSize' ? { ok: true, value: cut.#value } : answer;
  }
}

export function cutIn(answer: Outcome<unknown> | undefined): CutReply | undefined {
  return answer?.ok === false && answer.error instanceof CutReply ? answer.error : undefined;
}

/**
 * A collection of exactly the limit's size counts as cut, since nothing tells the two apart. Only those in the first
 * `levels` levels are measured: the caller deals with any below.
 */
export function checkedReply(value: unknown, limits: ReplyLimits, levels: number): Outcome<unknown> {
  const reached = new Set<LimitName>();
  const visit = (part: unknown, depth: number) => {
    if (part === pastMaxObjects && limits.maxObjects < Infinity) reached.add('maxObjects');
    // From that depth on, every value is Java's rendering of it.
    else if (typeof part === 'string' && depth >= limits.maxDepth) reached.add('maxDepth');
    if (!isRecord(part)) return;
    const members = Object.values(part);
    if (depth < levels && members.length === limits.maxCollectionSize) reached.add('maxCollectionSize');
    for (const member of members) visit(member, depth + 1);
  };
  if (limitNames.some((name) => limits[name] < Infinity)) visit(value, 0);
  const setting = limitNames.findLast((name) => reached.has(name));
  return setting ? { ok: false, error: new CutReply(setting, limits[setting], value) } : { ok: true, value };
}
