/** What the actions on a selection of messages share. */
import type * as z from 'zod';
import type { Assessment, MessageOperation, MessageWriteKind } from '../../model/capabilities/messageWrites';
import { notFound, unsafe } from '../../base/errors';
import type { Job, JobItem } from '../../model/job';
import type { Queue } from '../../model/topology';
import type { Action, ActionContext, ArgumentsOf, Plan, WriteOptions } from '../../engine/writes/action';
import { pauseNote, whyNoPause } from '../../engine/writes/queueLock';
import { refusalOf } from '../../engine/writes/permission';
import type { ActionLook } from '../../engine/writes/actionLook';
import { keepingUp } from './busyQueues';
import { needing, singleMessages } from './capability';
import { isLive, itemsOf, nameOf, type ChosenMessage } from './entry';
import {
  choosesAgain,
  select,
  selectionArguments,
  type Places,
  type Selection,
  type SelectionArguments,
} from './selection';
import { inRounds, type Round } from './rounds';
import { copiesFirst, stepThrough } from './stepping';

/** `run` defaults to taking each entry through its operation. */
export type Intent = Pick<Plan, 'title' | 'notes'> &
  Partial<Omit<Plan, 'otherwise'>> & {
    otherwise?: { button: string; intent: Intent };
  };

type Args<Shape extends z.ZodRawShape> = ArgumentsOf<Shape> & SelectionArguments;

interface Declaration<Name extends string, Shape extends z.ZodRawShape>
  extends
    Omit<ActionLook, 'on' | 'onScheduled'>,
    Pick<
      Action<Args<Shape>, Name>,
      | 'name'
      | 'words'
      | 'flag'
      | 'reason'
      | 'takes'
      | 'form'
      | 'typedName'
      | 'reconcile'
      | 'withDefaults'
      | 'targetConnections'
    > {
  kind: MessageWriteKind;
  /** Where `kind` alone does not tell. */
  offered?: Action['offered'];
  /** Beyond those of a selection. */
  arguments: Shape;
  /** Those of `arguments` that hold no content. */
  storable?: readonly (keyof Shape & string)[];
  places?: Places;
  /** A property that `intend` needs of each message. */
  keepsProperty?: (args: Args<Shape>) => string | undefined;
  /** The target queue. */
  subject?: (args: Args<Shape>) => string;
  /** Refuses what it can before a deep queue is listed. */
  check?: (context: ActionContext, queue: Queue, args: Args<Shape>) => Promise<unknown>;
  /** Gives each entry its operation or its skip. */
  intend: (context: ActionContext, queue: Queue, selection: Selection, args: Args<Shape>) => Promise<Intent>;
}

/** A job on fewer messages than this, chosen by a selector, is over before a pause would help. */
const leastPausedFor = 100;
const removal = { kind: 'remove' } as const;

export function defineMessageAction<Name extends string, Shape extends z.ZodRawShape>(
  declaration: Declaration<Name, Shape>,
): Action<WriteOptions, Name> {
  const { kind, places = ['waiting'], subject, check, intend, keepsProperty, storable = [], ...rest } = declaration;

  const takes = places[0] === 'waiting' && kind !== 'copy';

  const planNow = async (context: ActionContext, args: Args<Shape>): Promise<Round & { queue: Queue }> => {
    const queue = await context.reads.inventory.queue(args.queue, context.signal);
    await check?.(context, queue, args);
    const selection = await select({ ...context, keepsProperty: keepsProperty?.(args) }, queue, args, places, takes);
    const selectsLater = args.selector !== undefined && args.at !== undefined;
    if (selection.entries.length === 0 && !selection.undecided && !args.dryRun && !selectsLater) {
      throw nothingSelected(queue, args, places, selection);
    }
    const intent = await intend({ ...context, unlisted: selection.rest }, queue, selection, args);
    const caveats = singleMessages(context).writes.caveats?.(kind, queue) ?? [];
    const items = (await itemsOf(context, selection.entries)).concat(unexamined(selection));
    const planOf = ({ otherwise, run, ...own }: Intent): Plan => ({
      items,
      chosen: selection.chosen,
      selectsLater,
      ...own,
      notes: [...own.notes, ...caveats, ...selection.notes],
      needs: [...selection.needs, ...(own.needs ?? [])],
      otherwise: otherwise && { button: otherwise.button, plan: planOf(otherwise.intent) },
      run(job) {
        if (selection.gap) job.note(selection.gap.reason);
        return run ? run(job) : stepThrough(context, job, selection.entries);
      },
    });
    const round = { queue, entries: selection.entries, plan: planOf(intent) };
    if (!selection.rest || context.round) return round;
    const planNext = async (later: ActionContext) => {
      const next = await planNow(later, args);
      // A retry can meet origins that the first round did not.
      const refusal = refusalOf(later.session.profile, action, action.about(args), next.plan);
      if (refusal) throw refusal;
      return next;
    };
    return { ...round, plan: inRounds(context, round, selection.rest, planNext) };
  };

  const action: Action<Args<Shape>, Name> = {
    ...needing(kind),
    label: rest.words.label,
    ...rest,
    copies: kind === 'copy',
    on: ['message'],
    onScheduled: places[0] === 'scheduled',
    arguments: { ...selectionArguments, ...declaration.arguments },
    storable: {
      anywhere: ['all', 'limit', 'targetConnection', ...storable],
      forResume: ['inRounds'],
      forSchedule: ['selector'],
    },
    about: (args) => ({ queue: args.queue, subject: subject?.(args) }),
    resume(job, left) {
      const way = resumption(job, left, subject !== undefined);
      const own = Object.entries(job.request ?? {}).filter(([name]) => name in declaration.arguments);
      return way && { ...way, args: { ...way.args, ...Object.fromEntries(own) } };
    },
    async plan(context, args) {
      const { queue, entries, plan } = await planNow(context, args);
      const note = await pauseForCopies(context, queue, entries);
      const again = choosesAgain(args) && !context.pinned;
      const planAgain = async (now: ActionContext) => (await planNow(now, args)).plan;
      const busy = { ...args, queues: [queue], planAgain: again ? planAgain : undefined };
      const whole =
        takes && (again || context.resumed || entries.length >= leastPausedFor)
          ? await keepingUp(context, plan, busy)
          : plan;
      return note && !whole.pauses?.length ? { ...whole, notes: [...whole.notes, note] } : whole;
    },
  };
  return action;
}

/** Implements `Action.resume` for a job that knows its messages by their broker ids. */
export function resumption({ queue, subject, planned, request }: Job, left: readonly JobItem[], hasTarget: boolean) {
  const args = { queue, all: true, limit: planned, ...(hasTarget && { target: subject }) };
  if (left.every(({ brokerId }) => brokerId !== undefined)) return { args };
  return request?.inRounds ? { args: { ...args, limit: left.length }, afresh: true } : undefined;
}

/** A consumer that took a message between its copy and its removal would leave two. */
async function pauseForCopies(
  context: ActionContext,
  queue: Queue,
  entries: readonly ChosenMessage[],
): Promise<string | null> {
  if (!queue.consumerCount || !entries.some(({ operation, skip }) => !skip && copiesFirst(operation))) return null;
  const unavailableReason = await whyNoPause(context, queue);
  if (!unavailableReason)
    return pauseNote(queue, 'for a moment at each step, so that no consumer takes a message twice');
  if (queue.paused) return null;
  const problem = `${queue.name} has consumers, which could take a message as it is moved, and it cannot be paused.`;
  throw unsafe(`${problem} ${unavailableReason}`, 'Stop its consumers first.');
}

async function pauseForLooks(context: ActionContext, target: Queue): Promise<string[]> {
  const unavailableReason = await whyNoPause(context, target);
  if (!unavailableReason)
    return [pauseNote(target, 'for a moment at each step, so that each message can be found there')];
  if (target.paused) return [];
  const problem = `${target.name} has consumers, which could take a message before it is seen to arrive, and it cannot be paused.`;
  throw unsafe(`${problem} ${unavailableReason}`, 'Add "brokerUrl" to the connection, or stop its consumers.');
}

/** Gives the entries one operation, as far as the adapter finds that safe, and rejects if it is not. */
export async function assign(
  context: ActionContext,
  queue: Queue,
  entries: readonly ChosenMessage[],
  wanted: MessageOperation,
): Promise<Assessment> {
  const live = entries.filter(isLive);
  // An adapter chooses its way by the rows, and with none might refuse the second button's messages too.
  if (context.resumed && live.length === 0) return { notes: [], destinations: [] };
  const rows = live.map(({ row }) => row);
  const assessment = await singleMessages(context).writes.assess(queue, wanted, rows.length, context.signal, rows);
  const { copiesFirst, pausesTarget } = assessment;
  const operation = {
    ...wanted,
    ...(copiesFirst && wanted.kind === 'move' && { copiesFirst }),
    ...(pausesTarget && { pausesTarget }),
  };
  if (pausesTarget && 'target' in wanted) assessment.notes.push(...(await pauseForLooks(context, wanted.target)));
  for (const entry of live) {
    entry.operation = entry.isCopied ? removal : operation;
    // That its target holds it already is no reason to leave the original.
    entry.skip = entry.isCopied ? undefined : assessment.skips?.get(entry.row.brokerId);
  }
  return assessment;
}

/** It keeps a job on part of a queue from reading as completed. */
function unexamined({ gap }: Selection) {
  return gap ? [{ label: 'the rest of the queue', skip: 'the broker does not list it, so it was not examined' }] : [];
}

function nothingSelected(queue: Queue, { selector }: SelectionArguments, [place]: Places, { gap }: Selection) {
  const problem =
    selector === undefined
      ? `There is no ${place} message on ${nameOf(queue)}.`
      : `The selector matches no ${place} message ${gap ? 'that was examined ' : ''}on ${nameOf(queue)}.`;
  return notFound(problem, gap?.reason);
}
