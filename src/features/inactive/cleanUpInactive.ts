import * as z from 'zod';
import { type Destination, destinationKinds, type InactiveStatus } from '../../model/capabilities/forecasting';
import { settle, unsafe } from '../../base/errors';
import { advance, destinationKey } from '../../model/forecast/removalEstimate';
import { done, failed, skipped, unknown } from '../../model/job';
import { listOf, plural } from '../../base/text';
import { formatDuration } from '../../base/time';
import type { Queue } from '../../model/topology';
import { sentenceOf } from '../../model/capabilities/unavailable';
import { nameArgument } from '../../engine/commands/command';
import { idleMark } from './forecasts';
import { Idleness } from './idleness';
import type { JobRun } from '../../engine/jobs/runner';
import { offered } from '../../engine/reads/readAccess';
import { type ActionContext, defineAction } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';

export const mostCleanedUp = 5000;
const mostNamed = 20;

/** A bare name means the queue of that name, or else the topic or address. */
const destinationArgument = z.union([
  nameArgument,
  z.strictObject({ name: nameArgument, kind: z.enum(destinationKinds) }),
]);

interface Candidate extends Destination {
  counters: string;
  queue?: Queue;
  skip?: string;
}

const labelOf = ({ kind, name }: Destination) => `the ${kind} ${name}`;

export const cleanUpInactive = defineAction({
  name: 'cleanUpInactive',
  title: 'Delete Inactive Destinations',
  description: 'Deletes destinations that are still idle.',
  label: 'Delete',
  icon: 'trash',
  order: 610,
  on: [],
  unlisted: true,
  deletesDestination: true,
  words: { label: 'Delete', verb: 'delete', done: 'deleted' },
  storable: { anywhere: ['destinations', 'idleSeconds'] },
  arguments: {
    destinations: z.array(destinationArgument).min(1).max(mostCleanedUp).describe('Each a name, or `{name, kind}`.'),
    idleSeconds: z.number().min(0).describe('How long each must have been seen idle.'),
  },
  flag: 'manage',
  reason: 'always',
  about: () => ({ queue: null }),
  offered: ({ messages }) => messages?.kinds.includes('delete-queue') ?? false,
  async plan(context, { destinations, idleSeconds }) {
    const { session, reads, signal } = context;
    const forecasting = offered(reads.forecasting, session, 'list of inactive destinations');
    const { statuses, uptimeMs } = await forecasting.survey(signal);
    const at = Date.now();
    const startedAt = uptimeMs === null ? null : at - uptimeMs;
    const stored = new Idleness(context.engine.host.state).read(session.identity.id, startedAt);
    const idle = advance(stored, statuses, idleMark, { from: null, at });
    const candidates = chosenOf(destinations, statuses, (status) => {
      const seenMs = at - (idle.get(destinationKey(status))?.since ?? at);
      const tooShort = `it has been seen unused for only ${formatDuration(seenMs)}`;
      return status.inUse ?? (seenMs < idleSeconds * 1000 ? tooShort : undefined);
    });
    await findUnavailable(context, candidates);
    const live = candidates.filter(({ skip }) => !skip);
    const left = candidates.filter(({ skip }) => skip).map((each) => `${each.name} (${each.skip})`);
    if (live.length === 0) throw unsafe(`Nothing would be deleted: ${listOf(left)}.`);
    const subscriptions = live.filter(({ queue }) => queue?.routingType === 'multicast').map(({ name }) => name);
    return {
      title: `Delete ${plural(live.length, 'inactive destination')}`,
      notes: sentences(
        `${listOf(live.map(labelOf), mostNamed).replace(/^t/, 'T')}.`,
        `Each has been seen empty and unused${idleSeconds > 0 ? ` for at least ${formatDuration(idleSeconds * 1000)}` : ''}. It is checked again just before it is deleted, and left if anything has used it.`,
        subscriptions.length > 0 && `What is published from then on is no longer kept for ${listOf(subscriptions)}.`,
        left.length > 0 && `Left alone: ${listOf(left)}.`,
        'There is no undo. Where the broker creates destinations on demand, a client brings one back by using it.',
      ),
      items: candidates.map((each) => ({ label: labelOf(each), skip: each.skip })),
      chosen: listOf(live.map(labelOf), mostNamed),
      needs: live.flatMap(({ name }) =>
        (['manage', 'delete'] as const).map((flag) => ({ on: name, flag, purpose: 'Clean Up Inactive' })),
      ),
      async run(job) {
        for (const [index, candidate] of candidates.entries())
          if (!candidate.skip) await remove(context, job, candidate, index);
      },
    };
  },
});

function chosenOf(
  destinations: readonly z.infer<typeof destinationArgument>[],
  statuses: readonly InactiveStatus[],
  skipOf: (status: InactiveStatus) => string | undefined,
): Candidate[] {
  const byKey = new Map(statuses.map((status) => [destinationKey(status), status]));
  const candidates = destinations.map((given): Candidate => {
    const meanings = typeof given === 'string' ? destinationKinds.map((kind) => ({ kind, name: given })) : [given];
    const found = meanings.map((each) => byKey.get(destinationKey(each))).find(Boolean);
    if (found) return { name: found.name, kind: found.kind, counters: found.counters, skip: skipOf(found) };
    const missing: Destination = typeof given === 'string' ? { kind: 'queue', name: given } : given;
    return { ...missing, counters: '', skip: 'it does not exist' };
  });
  return [...new Map(candidates.map((each) => [destinationKey(each), each])).values()];
}

/** A dead-letter queue is empty for as long as all goes well, and is needed all the same. */
async function findUnavailable({ reads, writes, signal }: ActionContext, candidates: Candidate[]): Promise<void> {
  const { messages, administration } = writes;
  const unscoped = (await reads.inventory.queues(signal)).filter(({ scope }) => scope === undefined);
  const byName = new Map(unscoped.map((queue) => [queue.name, queue]));
  const live = candidates.filter(({ skip }) => !skip);
  for (const candidate of live) if (candidate.kind === 'queue') candidate.queue = byName.get(candidate.name);
  const queues = live.flatMap(({ queue }) => queue ?? []);
  const deadEnds = new Set(await messages?.deadLetterQueues?.(queues, signal));
  for (const candidate of live) {
    const { queue, kind } = candidate;
    const unavailableReason = await (kind === 'queue'
      ? messages?.unavailableReason('delete-queue', queue, signal)
      : administration?.unavailableReason?.('deleteAddress', undefined, signal));
    const refusal = sentenceOf(unavailableReason) || (queue ? null : administration?.nameProblem?.(candidate.name));
    if (kind === 'queue' && !queue) candidate.skip = 'it does not exist';
    else if (queue && deadEnds.has(queue)) candidate.skip = 'it takes dead letters';
    else candidate.skip = refusal?.replace(/\.$/, '');
  }
}

async function remove({ reads, writes }: ActionContext, job: JobRun, candidate: Candidate, index: number) {
  await job.turn(1);
  const use = await settle(Promise.resolve(reads.forecasting?.useOf(candidate, job.signal)));
  if (!use.ok && use.error.kind !== 'not-found') throw use.error;
  const changed = !use.ok
    ? 'it has already gone'
    : (use.value?.inUse ??
      (use.value?.counters === candidate.counters ? null : 'a message passed through it after the preview'));
  if (changed) return job.settle([index], skipped(changed));
  const { queue, name } = candidate;
  await job.attempt([index], async (signal) => {
    if (queue) await writes.messages?.deleteQueue(queue, signal);
    else await writes.administration?.addresses?.delete(name, signal);
    const after = await settle(Promise.resolve(reads.forecasting?.useOf(candidate, signal)));
    if (after.ok) return failed('it is still there, or a client created it again');
    if (after.error.kind === 'not-found') return done;
    return unknown(`it could not be looked for afterwards: ${after.error.problem}`);
  });
}
