import { accessRefusal, allows } from '../../model/connection/access';
import type { ConnectionProfile } from '../../model/connection/profile';
import { type QueuescopeError, unsupported } from '../../base/errors';
import { type Criteria, isContent, requiredFields, type SearchField, termFields } from './matching/criteria';
import type { Need } from '../../engine/reads/readAccess';
import type { ScanTarget } from '../../engine/reads/scans';

/** How one queue is to be searched. */
export interface QueuePlan {
  target: ScanTarget;
  needs: Need[];
  /** Those in which the term is looked for. */
  fields: SearchField[];
  /** Why that is fewer than were meant. */
  narrowed: string | null;
  /** Why it cannot be searched at all. */
  refusal: QueuescopeError | null;
}

/** Fields that were asked for by name are all searched, or the queue is refused. The default shrinks to what is allowed. */
export function planQueue(
  profile: ConnectionProfile,
  target: ScanTarget,
  criteria: Criteria,
  selectorNeeds: readonly Need[],
): QueuePlan {
  const { queue, metadataOnly } = target;
  const required = requiredFields(criteria);
  const needs: Need[] = [['browse', 'Searching'], ...selectorNeeds];
  if (required.some(isContent)) needs.push(['content', 'Searching payloads or properties']);
  const refusals = needs.map(([flag, purpose]) => accessRefusal(profile, queue.name, flag, purpose));
  if (metadataOnly && required.some((field) => field !== 'messageId')) {
    refusals.push(unsupported(metadataOnly, 'Search by message id, time or selector.'));
  }
  const meant = termFields(criteria);
  const content = allows(profile, queue.name, 'content');
  const fields = meant.filter((field) => (metadataOnly ? field === 'messageId' : content || !isContent(field)));
  const why = metadataOnly
    ? `Only message ids were searched. ${metadataOnly}`
    : 'Only ids and destinations were searched: payloads and properties need "content" access.';
  const narrowed = fields.length < meant.length ? why : null;
  return { target, needs, fields, narrowed, refusal: refusals.find(Boolean) ?? null };
}
