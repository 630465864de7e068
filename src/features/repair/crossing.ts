/** Plans a move or a copy to queues on another connection. */
import { invalid, unsafe, unsupported } from '../../base/errors';
import { plural } from '../../base/text';
import { groupsOf } from '../../base/yielding';
import type { MessageOperation } from '../../model/capabilities/messageWrites';
import { accessRefusal } from '../../model/connection/access';
import { placeOf } from '../../model/connection/writePolicy';
import type { Queue } from '../../model/topology';
import { nameArgument } from '../../engine/commands/command';
import type { JobRun } from '../../engine/jobs/runner';
import { needsOn, type ActionContext, type Plan } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { onTarget, otherOf, targetRefusal } from '../../engine/writes/otherConnection';
import { singleMessages } from './capability';
import { carryStep, Crossing } from './crossingSteps';
import { howMany, isLive, nameOf, type ChosenMessage } from './entry';
import { stepThrough } from './stepping';

export const targetConnectionArgument = {
  targetConnection: nameArgument.optional().describe('The connection that the target is on, if it is another.'),
};

const purpose = 'Sending messages to another connection';
const removal = { kind: 'remove' } as const;
/** How many messages a preview holds whole at once. */
const mostExamined = 1000;

/** Refuses what it can before the queue is listed. Their content leaves whole, whatever is masked here. */
export function requireCrossing(context: ActionContext, other: ActionContext, queue: Queue): void {
  const refusal = accessRefusal(context.session.profile, queue.name, 'content', purpose);
  if (refusal) throw refusal;
  for (const { writes, session } of [context, other]) {
    if (writes.carrying) continue;
    throw unsupported(`Messages cannot go between ${session.identity.product} and another connection.`);
  }
}

export function findOn(other: ActionContext, name: string, signal = other.signal): Promise<Queue> {
  return onTarget(other.session.profile, other.reads.inventory.queue(name, signal, null));
}

/** "DLQ on "shop" (production)". */
function placed({ session: { profile, node } }: ActionContext, name: string): string {
  return `${name} on ${placeOf(profile)}${node === null ? '' : `, node ${node},`}`;
}

export function crossingTitle(what: string, context: ActionContext, queue: Queue, other: ActionContext, to: string) {
  return `${what} from ${placed(context, nameOf(queue))} to ${placed(other, to)}`.replace(/,$/, '');
}

export interface CrossingRequest {
  kind: 'move' | 'copy';
  queue: Queue;
  entries: readonly ChosenMessage[];
  /** The entries that go to each queue of the other connection. */
  groups: ReadonlyMap<Queue, readonly ChosenMessage[]>;
  /** Those of the targets that `create` makes when the job starts. */
  absent?: { queues: readonly Queue[]; create(job: JobRun): Promise<void> };
}

export async function checkCrossing(context: ActionContext, kind: 'move' | 'copy', queue: Queue, name: string) {
  const other = otherOf(context);
  requireCrossing(context, other, queue);
  const target = await findOn(other, name);
  if (kind === 'move') requireNoReturn(context, other, queue, [target]);
}

/** A move or a resubmit to one queue. */
export async function crossTo(
  context: ActionContext,
  request: Pick<CrossingRequest, 'kind' | 'queue' | 'entries'>,
  name: string,
) {
  const { kind, queue, entries } = request;
  const other = otherOf(context);
  const target = await findOn(other, name, context.signal);
  const intent = await intendCrossing(context, other, {
    ...request,
    groups: new Map([[target, entries.filter(isLive)]]),
  });
  const what = `${kind === 'move' ? 'Move' : 'Resubmit'} ${howMany(context, entries)}`;
  const originals =
    kind === 'move'
      ? 'Each original is removed once its copy has arrived. There is no undo, other than moving them back.'
      : `The originals stay on ${queue.name}.`;
  const [leaving = '', ...others] = intent.notes;
  return {
    ...intent,
    title: crossingTitle(what, context, queue, other, nameOf(target)),
    notes: [leaving, originals, ...others],
  };
}

/** Gives each entry its operation or its skip. */
export async function intendCrossing(
  context: ActionContext,
  other: ActionContext,
  { kind, queue, entries, groups, absent }: CrossingRequest,
): Promise<Pick<Plan, 'notes' | 'needs' | 'targetNeeds' | 'run'>> {
  const { signal } = context;
  const { profile } = other.session;
  const sending = (names: string[]) => needsOn([...new Set(names)], 'send', purpose);
  const reached = [...groups.keys()].map(({ name }) => name);
  const refusal = targetRefusal(profile, { targetNeeds: sending(reached) });
  if (refusal) throw refusal;
  const crossings = new Map<Queue, Crossing>();
  const notes: string[] = [];
  await requireReadable(context, queue, entries, kind);
  for (const [target, own] of groups) {
    const crossing = await Crossing.to(context, other, queue, target);
    crossings.set(target, crossing);
    const operation: MessageOperation = { kind, target, copiesFirst: kind === 'move' };
    for (const entry of own) entry.operation = entry.isCopied ? removal : operation;
    const open = own.filter((entry) => isLive(entry) && !entry.isCopied);
    if (crossing.mayRefuse && !context.resumed) await skipUncarried(crossing, open, signal);
    notes.push(...crossing.caveats);
    if (absent?.queues.includes(target)) continue;
    const { notes: remarks, destinations } = await crossing.assess(open.filter(isLive).length, signal);
    if (kind === 'move') requireNoReturn(context, other, queue, destinations);
    notes.push(...remarks.map((note) => `On "${profile.name}": ${note}`));
    reached.push(...destinations.map(({ name }) => name));
  }
  return {
    notes: sentences(leavingNote(context, other), ...new Set(notes)),
    needs: needsOn([queue.name], 'content', purpose),
    targetNeeds: [
      ...sending(reached),
      ...needsOn(absent?.queues.map(({ name }) => name) ?? [], 'manage', 'Creating a queue'),
    ],
    async run(job) {
      await absent?.create(job);
      await stepThrough(context, job, entries, {
        transfer: (target, offered) => carryStep(job, crossings.get(target), kind, offered),
      });
    },
  };
}

/** A copy is made only where it can be exact, and for a move only of a message that can then be removed. */
async function requireReadable(
  context: ActionContext,
  queue: Queue,
  all: readonly ChosenMessage[],
  kind: 'move' | 'copy',
) {
  const entries = all.filter((entry) => isLive(entry) && !entry.isCopied);
  const rows = entries.map(({ row }) => row);
  const why = await context.writes.carrying?.whyUnreadable(queue, rows, context.signal);
  if (why) throw unsafe(`Whole messages cannot be read on "${context.session.profile.name}". ${why}`);
  if (kind === 'copy' || rows.length === 0) return;
  const { reach = [], skips } = await singleMessages(context).writes.assess(
    queue,
    removal,
    rows.length,
    context.signal,
    rows,
  );
  if (reach.length > 0) {
    const problem = `The originals of ${plural(rows.length, 'message')} might not be removed once they are copied.`;
    throw unsafe(`${problem} ${reach.join(' ')}`, 'Move them to a queue that does not page first, or resubmit them.');
  }
  for (const entry of entries) entry.skip = skips?.get(entry.row.brokerId);
}

/** Tries each message as the job will, so that the confirmation counts only those that can go. */
async function skipUncarried(
  crossing: Crossing,
  entries: readonly ChosenMessage[],
  signal: AbortSignal,
): Promise<void> {
  for (const some of groupsOf(entries, mostExamined)) {
    const byId = new Map(some.map((entry) => [entry.row.brokerId, entry]));
    for await (const [id, copy] of crossing.copies(
      some.map(({ row }) => row),
      signal,
    )) {
      const entry = byId.get(id);
      if (entry && !(copy instanceof Uint8Array)) entry.skip = copy.reason;
    }
  }
}

function requireNoReturn(context: ActionContext, other: ActionContext, queue: Queue, reached: readonly Queue[]): void {
  if (context.session.identity.id !== other.session.identity.id) return;
  if (!reached.some(({ name, scope }) => name === queue.name && scope === queue.scope)) return;
  const both = `"${context.session.profile.name}" and "${other.session.profile.name}"`;
  throw invalid(
    `${both} lead to the same broker, and the messages are already on ${queue.name}.`,
    'Name another target.',
  );
}

function leavingNote(
  { session: { profile: from } }: ActionContext,
  { session: { profile: to } }: ActionContext,
): string {
  const isSame = from.environment !== null && from.environment === to.environment && from.masking.length === 0;
  return isSame
    ? `The whole content goes to "${to.name}", where its own access rules apply.`
    : `The content leaves its environment, whole and unmasked.`;
}
