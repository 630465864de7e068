import { compact } from '../../base/compact';
import { isKind, toQueuescopeError } from '../../base/errors';
import { plural } from '../../base/text';
import { allows } from '../../model/connection/access';
import type { Consumer } from '../../model/topology';
import type { Fact } from '../../model/view/cells';
import type { Caller } from '../../engine/host';
import type { Reads } from '../../engine/reads';
import type { Scope } from '../../engine/reads/scope';
import { known } from '../../engine/reads/snapshots';
import type { Finding } from './finding';
import { missesOf } from './nearMiss';

/** What a finding rests on, as this user may see it. It can quote values, so it is for a screen and never for a model. */
export interface FindingEvidence {
  nearMisses: string[];
  facts: Fact[];
  /** What the comparison with the messages covered, or why there is none. */
  note?: string;
}

const sampled = 100;

const code = (label: string, text: string | null | undefined) =>
  !!text && ({ label, format: 'code', cell: text } as const);

function consumerFacts({ clientId, user, protocol, remoteAddress, selector }: Consumer): Fact[] {
  const client = compact(clientId, user && `user ${user}`, protocol, remoteAddress).join(' · ');
  return compact<Fact>(client && { label: 'Client', cell: client }, code('Selector', selector));
}

/** Lists messages, which is recorded, so it is for a user's action and not for a poll. */
async function compared(reads: Reads, scope: Scope, { queue, selector }: Consumer, caller: Caller) {
  const profile = reads.profile(scope);
  if (!selector || !allows(profile, queue, 'content') || !allows(profile, queue, 'browse')) return {};
  try {
    const { rows, more } = await reads.messages.browse(scope, queue, { offset: 0, limit: sampled }, caller);
    const misses = missesOf(selector, rows);
    return {
      nearMisses: misses.flatMap(({ nearMiss }) => nearMiss ?? []),
      facts: misses.map(({ name, values }): Fact => ({
        label: 'Messages',
        format: 'code',
        cell: `${name}: ${values}`,
      })),
      note:
        more && misses.length > 0 ? `The values are those of the first ${plural(rows.length, 'message')}.` : undefined,
    };
  } catch (error) {
    if (isKind(error, 'cancelled', 'login', 'unreachable')) throw error;
    return { note: `Its messages could not be compared with the selector. ${toQueuescopeError(error).problem}` };
  }
}

/** Call it just after the diagnosis, whose snapshot it reads. */
export async function findingEvidence(
  reads: Reads,
  asked: Scope,
  { code: rule, rests, node, link }: Finding,
  caller: Caller,
): Promise<FindingEvidence> {
  const queueScope = ('scope' in link && link.scope) || asked.queueScope;
  const scope = { connection: asked.connection, node: node ?? asked.node, queueScope };
  const { snapshot } = reads.snapshots.peek(scope);
  const only = (...facts: (Fact | false)[]) => ({ nearMisses: [], facts: compact(...facts) });
  if (!rests || !snapshot) return only();
  if ('divert' in rests)
    return only(code('Filter', known(snapshot.diverts).find(({ name }) => name === rests.divert)?.filter));
  if ('filterOf' in rests) {
    const namesakes = snapshot.queues.filter(({ name }) => name === rests.filterOf);
    return only(code('Filter', (namesakes.find((each) => each.scope === queueScope) ?? namesakes[0])?.filter));
  }
  const consumer = known(snapshot.consumers).find(({ id }) => id === rests.consumer);
  if (!consumer) return only();
  const more: Partial<FindingEvidence> =
    rule === 'selector-matches-nothing' ? await compared(reads, scope, consumer, caller) : {};
  return { nearMisses: [], ...more, facts: [...consumerFacts(consumer), ...(more.facts ?? [])] };
}
