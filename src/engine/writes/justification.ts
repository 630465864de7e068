import type { ConnectionProfile } from '../../model/connection/profile';
import { placeOf } from '../../model/connection/writePolicy';
import { compact } from '../../base/compact';
import { QueuescopeError } from '../../base/errors';
import type { Action, Plan, WriteOptions } from './action';
import type { Host } from '../host';

export interface Justification {
  reason: string | null;
  changeReference: string | null;
}

type Part = keyof Justification;

export const longestJustification = 1000;
const rememberedMs = 60 * 60 * 1000;
const wording: Record<Part, { name: string; prompt: string }> = {
  reason: { name: 'reason', prompt: 'Why? The reason goes into the audit trail.' },
  changeReference: {
    name: 'change reference',
    prompt: 'The change or incident that this belongs to, such as CHG-1042.',
  },
};

export function justificationIn({ reason, changeReference }: WriteOptions): Justification {
  return { reason: reason?.trim() || null, changeReference: changeReference?.trim() || null };
}

function missingParts(profile: ConnectionProfile, action: Action, given: Justification): Part[] {
  const required = {
    reason: action.reason === 'always' || profile.policy !== 'open',
    changeReference: profile.requireChangeReference && !action.urgent,
  };
  return (['reason', 'changeReference'] as const).filter((part) => required[part] && given[part] === null);
}

export function requireJustification(profile: ConnectionProfile, action: Action, given: Justification): void {
  const missing = missingParts(profile, action, given);
  if (missing.length === 0) return;
  const needed = missing.map((part) => `a ${wording[part].name}`).join(' and ');
  throw new QueuescopeError(
    'policy',
    `${action.words.label} on ${placeOf(profile)} needs ${needed}.`,
    `Give ${missing.map((part) => `"${part}"`).join(' and ')}.`,
  );
}

/** Asks for what a write still needs, and offers the last answers for the same queue again for an hour. */
export class JustificationPrompts {
  private readonly last = new Map<string, { answer: string; at: number }>();

  constructor(private readonly host: Pick<Host, 'ask'>) {}

  /** `undefined` where the user backed out. `other` is the connection that the messages go to. */
  async complete(
    profile: ConnectionProfile,
    other: ConnectionProfile | undefined,
    action: Action,
    args: WriteOptions,
    plan: Plan,
  ) {
    const given = justificationIn(args);
    const title = other ? plan.title : `${plan.title} on ${placeOf(profile)}`;
    const { queue, subject } = action.about(args);
    const keyOf = (part: Part) => JSON.stringify([part, profile.id, queue ?? subject ?? plan.title]);
    const missing = compact(profile, other).flatMap((each) => missingParts(each, action, given));
    for (const part of new Set(missing)) {
      const { name, prompt } = wording[part];
      const before = this.last.get(keyOf(part));
      const value = before && Date.now() - before.at < rememberedMs ? before.answer : undefined;
      const validate = (text: string) => {
        if (text.trim() === '') return `A ${name} is required.`;
        return text.length > longestJustification ? `This ${name} is too long.` : undefined;
      };
      const answer = await this.host.ask({ kind: part, title, prompt, value, validate });
      if (!answer?.trim()) return undefined;
      given[part] = answer.trim();
    }
    for (const part of ['reason', 'changeReference'] as const) {
      const answer = given[part];
      if (answer !== null) this.last.set(keyOf(part), { answer, at: Date.now() });
    }
    const name = profile.policy === 'guarded' ? action.typedName?.(args, plan) : undefined;
    if (name === undefined) return given;
    const validate = (text: string) => (text === name ? undefined : `Type ${name} exactly.`);
    const typed = await this.host.ask({ kind: 'name', title, prompt: `Type ${name} to go on.`, validate });
    return typed === name ? given : undefined;
  }
}
