/** Remembers how large each failure was at the last look. A failure is kept as a salted hash, so this holds no content. */
import { createHmac, randomBytes } from 'node:crypto';
import * as z from 'zod';
import { type StateStore, storedState } from '../../base/storedState';
import type { Group } from './groups';

const look = z.object({ of: z.string(), at: z.number(), salt: z.string(), counts: z.record(z.string(), z.number()) });
const stored = storedState('triageLooks', z.object({ looks: z.array(look) }));

const mostLooks = 30;
/** With more groups than this, a look is not kept. */
const mostCounts = 1000;

export type Change = { trend: 'new' | 'growing'; grownBy: number } | null;

const hashOf = (salt: string, text: string) => createHmac('sha256', salt).update(text).digest('hex').slice(0, 12);

function countsOf(groups: readonly Group[], salt: string): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { signature, peerSignature, messages } of groups) {
    for (const key of [hashOf(salt, signature), ...(peerSignature ? [hashOf(salt, `all ${peerSignature}`)] : [])])
      counts[key] = (counts[key] ?? 0) + messages.length;
  }
  return counts;
}

/** `subject` tells what was looked at: the broker, the queue and any selector. `null` at the first look. */
export function changesSince(
  state: StateStore,
  subject: string,
  groups: readonly Group[],
): { at: number; changes: Change[] } | null {
  const last = stored.read(state)?.looks.find(({ of, salt }) => of === hashOf(salt, subject));
  if (!last) return null;
  const now = countsOf(groups, last.salt);
  const growthOf = (text: string) => (now[hashOf(last.salt, text)] ?? 0) - (last.counts[hashOf(last.salt, text)] ?? 0);
  const changes = groups.map(({ signature, peerSignature, messages }): Change => {
    const own = growthOf(signature);
    const ofPeers = peerSignature === undefined ? own : growthOf(`all ${peerSignature}`);
    const mayBeRegrouped = own === messages.length || signature === peerSignature;
    // Markers come and go with the healthy messages, which regroups dead letters that were here before.
    const grownBy = mayBeRegrouped ? Math.min(own, ofPeers) : own;
    return grownBy <= 0 ? null : { trend: grownBy === messages.length ? 'new' : 'growing', grownBy };
  });
  return { at: last.at, changes };
}

export async function rememberLook(state: StateStore, subject: string, groups: readonly Group[]): Promise<void> {
  if (stored.isUnreadable(state)) return;
  const others = stored.read(state)?.looks.filter(({ of, salt }) => of !== hashOf(salt, subject)) ?? [];
  const salt = randomBytes(12).toString('base64url');
  const own =
    groups.length > mostCounts
      ? []
      : [{ of: hashOf(salt, subject), at: Date.now(), salt, counts: countsOf(groups, salt) }];
  await stored.write(state, { looks: [...own, ...others].slice(0, mostLooks) });
}
