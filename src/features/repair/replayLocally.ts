/** Sends copies of dead letters to the queues where they failed, on the user's own broker. */
import { notPermitted } from '../../base/errors';
import { listOf } from '../../base/text';
import { sentenceOf } from '../../model/capabilities/unavailable';
import { developmentConnections } from '../../model/connection/development';
import { cutNameMark, type Origin } from '../../model/message/message';
import type { Queue } from '../../model/topology';
import { nameArgument } from '../../engine/commands/command';
import type { JobRun } from '../../engine/jobs/runner';
import type { ActionContext } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { requireUsableName } from '../../engine/writes/lookups';
import { onTarget, otherOf } from '../../engine/writes/otherConnection';
import { ifFound } from '../../engine/writes/queueLock';
import { reconcileArrival } from '../../engine/writes/tracing';
import { crossingTitle, findOn, intendCrossing, requireCrossing } from './crossing';
import { defineMessageAction } from './declaration';
import { howMany, isLive, type ChosenMessage } from './entry';

export const replayLocally = defineMessageAction({
  name: 'replayLocally',
  title: 'Replay Dead Letters Locally…',
  description: 'Copies dead letters to their queues on your development connection.',
  icon: 'device-desktop',
  order: 75,
  buttonAt: { message: true },
  needsOrigin: true,
  kind: 'copy',
  words: { label: 'Replay Locally', verb: 'replay', done: 'replayed' },
  arguments: { targetConnection: nameArgument.optional().describe('In place of the development connection.') },
  targetConnections: developmentConnections,
  offered: ({ carrying }) => carrying !== undefined,
  flag: 'resubmit',
  reason: 'guarded',
  reconcile: reconcileArrival,
  check: (context, queue) => Promise.resolve(requireCrossing(context, otherOf(context), queue)),
  async intend(context, queue, { entries }) {
    const other = otherOf(context);
    const { groups, absent } = await byOrigin(other, queue, entries.filter(isLive));
    const create = (job: JobRun) => createAll(other, job, absent);
    const crossing = await intendCrossing(context, other, {
      kind: 'copy',
      queue,
      entries,
      groups,
      absent: { queues: absent, create },
    });
    const names = (queues: Queue[]) =>
      listOf(
        queues.map(({ name }) => name),
        3,
      );
    const to = groups.size > 0 ? names([...groups.keys()]) : 'where they failed';
    return {
      ...crossing,
      title: crossingTitle(`Replay ${howMany(context, entries)}`, context, queue, other, to),
      notes: sentences(
        ...crossing.notes,
        `The originals stay on ${queue.name}.`,
        absent.length > 0 && `"${other.session.profile.name}" lacks ${names(absent)}, which the job creates first.`,
      ),
    };
  },
});

/** Skips the entries whose origin the other broker lacks and cannot be given. */
async function byOrigin(other: ActionContext, source: Queue, entries: readonly ChosenMessage[]) {
  const { profile } = other.session;
  const there = new Map(
    (await onTarget(profile, other.reads.inventory.queues(other.signal))).map((each) => [each.name, each]),
  );
  const groups = new Map<Queue, ChosenMessage[]>();
  const absent: Queue[] = [];
  const targetOf = (origin: Origin | null): Queue | string => {
    if (!origin?.queue) return 'nothing names the queue where it failed';
    const { queue: name, address } = origin;
    const known = there.get(name);
    if (known) return known.internal ? `its origin, ${name}, is one of the broker's own queues` : known;
    if (name.endsWith(cutNameMark)) return `the broker lists only the start of its origin, ${name}`;
    // Nothing says how a queue on another address was bound to it.
    if ((address ?? name) !== name) return `"${profile.name}" has no queue ${name} on the address ${address}`;
    requireUsableName(other, name);
    const planned = { ...source, name, address: name, scope: undefined };
    there.set(name, planned);
    absent.push(planned);
    return planned;
  };
  for (const entry of entries) {
    const target = targetOf(entry.row.origin);
    if (typeof target === 'string') entry.skip = target;
    else if (!groups.get(target)?.push(entry)) groups.set(target, [entry]);
  }
  const refusal =
    absent[0] && (await other.writes.administration?.unavailableReason?.('createQueue', undefined, other.signal));
  if (refusal)
    throw notPermitted(`"${profile.name}" lacks ${absent[0]?.name}, and it cannot be created. ${sentenceOf(refusal)}`);
  return { groups, absent };
}

async function createAll(other: ActionContext, job: JobRun, queues: readonly Queue[]): Promise<void> {
  const { profile } = other.session;
  for (const { name } of queues) {
    if (await ifFound(findOn(other, name, job.signal))) continue;
    const definition = { name, address: name, routingType: 'anycast', settings: { durable: true } } as const;
    await job.attempt([], async (signal) => {
      await onTarget(profile, Promise.resolve(other.writes.administration?.createQueue?.(definition, signal)));
      return [];
    });
    job.note(`The queue ${name} was created on "${profile.name}".`);
  }
}
