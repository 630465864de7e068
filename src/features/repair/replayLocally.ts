/** Sends copies of dead letters to the queues where they failed, on the user's own broker. */
import { invalid, notPermitted } from '../../base/errors';
import { listOf } from '../../base/text';
import { sentenceOf } from '../../model/capabilities/unavailable';
import { developmentConnections } from '../../model/connection/development';
import { cutNameMark, type Origin } from '../../model/message/message';
import { queuesNamedBy } from '../../model/message/originProperty';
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
import { originPropertyArgument, refusalByProperty, suggestionFor, suggestionOf } from './origins';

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
  arguments: {
    targetConnection: nameArgument.optional().describe('In place of the development connection.'),
    ...originPropertyArgument,
  },
  storable: ['originProperty'],
  keepsProperty: ({ originProperty }) => originProperty,
  targetConnections: developmentConnections,
  offered: ({ carrying }) => carrying !== undefined,
  flag: 'resubmit',
  reason: 'guarded',
  reconcile: reconcileArrival,
  check(context, queue, args) {
    requireCrossing(context, otherOf(context), queue);
    const refusal = args.originProperty && refusalByProperty(args);
    return refusal ? Promise.reject(refusal) : Promise.resolve();
  },
  async intend(context, queue, { entries }, { originProperty, dryRun }) {
    const other = otherOf(context);
    const { groups, absent, suggested } = await byOrigin(context, queue, entries.filter(isLive), originProperty);
    const suggestion = suggested && suggestionOf(suggested);
    if (suggestion && groups.size === 0 && !dryRun && !context.pinned)
      throw invalid(`Nothing says where these messages of ${queue.name} failed.`, suggestion);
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
      ...(originProperty && { request: { originProperty } }),
      title: crossingTitle(`Replay ${howMany(context, entries)}`, context, queue, other, to),
      notes: sentences(
        ...crossing.notes,
        originProperty && `Each goes to the queue that its sender named in ${originProperty}.`,
        suggestion && `Some have no queue to go to. ${suggestion}`,
        `The originals stay on ${queue.name}.`,
        absent.length > 0 && `"${other.session.profile.name}" lacks ${names(absent)}, which the job creates first.`,
      ),
    };
  },
});

/** Skips the entries whose origin the other broker lacks and cannot be given. */
async function byOrigin(context: ActionContext, source: Queue, entries: readonly ChosenMessage[], property?: string) {
  const other = otherOf(context);
  const { profile } = other.session;
  const there = new Map(
    (await onTarget(profile, other.reads.inventory.queues(other.signal))).map((each) => [each.name, each]),
  );
  const groups = new Map<Queue, ChosenMessage[]>();
  const absent: Queue[] = [];
  const targetOf = (origin: Origin | null): Queue | string => {
    if (!origin?.queue) return 'nothing names the queue where it failed';
    const { queue: name, address } = origin;
    const found = there.get(name);
    if (found) return found.internal ? `its origin, ${name}, is one of the broker's own queues` : found;
    if (name.endsWith(cutNameMark)) return `the broker lists only the start of its origin, ${name}`;
    // Nothing says how a queue on another address was bound to it.
    if ((address ?? name) !== name) return `"${profile.name}" has no queue ${name} on the address ${address}`;
    requireUsableName(other, name);
    const planned = { ...source, name, address: name, scope: undefined };
    there.set(name, planned);
    absent.push(planned);
    return planned;
  };
  const isStamped = !property && entries.every(({ row }) => row.origin?.queue);
  const known = [...there.values(), ...(isStamped ? [] : await context.reads.inventory.queues(context.signal))];
  const byName = new Map(known.map((each) => [each.name, each]));
  // A sender chose the value, so it counts only as the name of a queue that one of the two brokers has.
  const named = ({ kept }: ChosenMessage): Queue | string => {
    if (!kept) return `it has no property ${property}`;
    const [queue] = queuesNamedBy(kept).flatMap((name) => byName.get(name) ?? []);
    if (!queue) return `its ${property} names no queue that exists`;
    return targetOf({ address: queue.address ?? queue.name, queue: queue.name, brokerId: null });
  };
  for (const entry of entries) {
    const target = property ? named(entry) : targetOf(entry.row.origin);
    if (typeof target === 'string') entry.skip = target;
    else if (!groups.get(target)?.push(entry)) groups.set(target, [entry]);
  }
  const refusal =
    absent[0] && (await other.writes.administration?.unavailableReason?.('createQueue', undefined, other.signal));
  if (refusal)
    throw notPermitted(`"${profile.name}" lacks ${absent[0]?.name}, and it cannot be created. ${sentenceOf(refusal)}`);
  const suggested = suggestionFor(
    context,
    source,
    entries.filter((entry) => !isLive(entry)),
    known,
  );
  return { groups, absent, ...(suggested !== property && { suggested }) };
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
