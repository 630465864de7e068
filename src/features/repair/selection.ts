/** Turns picked rows, a failure, a selector or "all" into the messages that a job will keep to. */
import * as z from 'zod';
import type { RowsRequest } from '../../model/capabilities/browsing';
import { accessRefusal } from '../../model/connection/access';
import { invalid, notFound, overLimit, unsafe, type QueuescopeError } from '../../base/errors';
import { mostReportItems } from '../../model/job';
import type { MessageRow } from '../../model/message/message';
import { requireSelector } from '../../model/selector/check';
import { evaluateSelector } from '../../model/selector/evaluate';
import { yielder } from '../../base/yielding';
import { formatCount, plural } from '../../base/text';
import { unlistedInFlight, type Queue } from '../../model/topology';
import type { Gap } from '../../model/coverage';
import { failureArgument, nameArgument, queueArgument } from '../../engine/commands/command';
import { goesByContent, memberRows } from '../../engine/reads/members';
import { pin } from '../../engine/reads/pinning';
import { requireSameBroker, type FailureTarget, type MessagePlace } from '../../engine/reads/refs';
import type { AccessNeed, ActionContext, ArgumentsOf, PlannedItem } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { isConsumed } from '../../engine/writes/queueLock';
import { singleMessages } from './capability';
import { bareRow, entryOf, withKept, type ChosenMessage } from './entry';

export const rateArgument = z.number().min(0.001).max(1_000_000).optional().describe('The most messages a second.');

export const selectionArguments = {
  queue: queueArgument,
  refs: z
    .array(nameArgument)
    .min(1, 'must name at least one message')
    .optional()
    .describe('These messages. Give exactly one of `refs`, `failure`, `selector` and `all`.'),
  failure: failureArgument,
  selector: z
    .string()
    .regex(/\S/, 'must not be blank; for every message, give "all": true')
    .optional()
    .describe('Those that this JMS selector matches.'),
  all: z.boolean().optional().describe('`true` for every message.'),
  limit: z.int().positive().optional().describe('Only the first so many.'),
  ratePerSecond: rateArgument,
  at: nameArgument.optional().describe('When to run it, as ISO 8601.'),
};

export type SelectionArguments = ArgumentsOf<typeof selectionArguments>;

/** The first is where a selector or "all" looks. Picked rows may be in any of them. */
export type Places = readonly ['waiting' | 'scheduled', ...MessagePlace[]];

export interface Selection {
  entries: ChosenMessage[];
  chosen: string;
  notes: string[];
  needs: AccessNeed[];
  /** Why the broker listed only part of the queue. */
  gap?: Gap;
  /** How many more the job is to take in later rounds, where the broker lists them once these have gone. */
  rest?: number;
  /** Why our evaluator cannot tell which scheduled messages match. */
  undecided?: string;
}

const elsewhere: Record<MessagePlace, string> = {
  waiting: 'it is not scheduled',
  scheduled: 'it is scheduled, so it can only be delivered now or cancelled',
  'in-flight': 'a consumer holds it; close that consumer to get it back',
};
const left: Record<MessagePlace, string> = {
  waiting: 'it is no longer waiting: it was consumed, moved or expired, or a consumer holds it',
  scheduled: 'it is no longer scheduled',
  'in-flight': elsewhere['in-flight'],
};

export function cannotTell(why: string, nextStep: string): QueuescopeError {
  return unsafe(`Which scheduled messages match cannot be told, because ${why}.`, nextStep);
}

/** Whether it means whatever is waiting, or the first so many, rather than the very messages that were previewed. */
export function choosesAgain({ refs, failure, all, limit, at }: SelectionArguments): boolean {
  return !refs && failure === undefined && at === undefined && (all === true || limit !== undefined);
}

export async function select(
  context: ActionContext,
  queue: Queue,
  args: SelectionArguments,
  places: Places,
  takes: boolean,
): Promise<Selection> {
  const { refs, failure, selector, limit } = args;
  if ([refs, failure, selector, args.all || undefined].filter((given) => given !== undefined).length !== 1) {
    throw invalid('Say which messages, with exactly one of "refs", "failure", "selector" and "all": true.');
  }
  const needs = (selector === undefined ? [] : context.selectorNeeds(selector)).map(([flag, purpose]) => {
    // Checked before anything is listed, since even "nothing matches" gives a value away.
    const refusal = accessRefusal(context.session.profile, queue.name, flag, purpose);
    if (refusal) throw refusal;
    return { on: queue.name, flag, purpose };
  });
  if (context.pinned)
    return { entries: await pinned(context, queue, context.pinned, places), chosen: '', notes: [], needs };
  if (refs) {
    const entries = await picked(context, queue, [...new Set(refs)].slice(0, limit), places);
    const id = entries.length === 1 && entries[0]?.row.brokerId;
    const chosen = id ? `one message, broker id ${id}` : plural(entries.length, 'picked row');
    return { entries, chosen, notes: [], needs };
  }
  if (failure !== undefined) {
    if (places[0] !== 'waiting')
      throw invalid('A failure holds only waiting messages, and this acts on scheduled ones.');
    return { ...(await ofFailure(context, queue, failure, args)), needs };
  }
  const found = await (places[0] === 'waiting' ? waiting : scheduled)(context, queue, {
    selector,
    limit,
    inRounds: takes && selector === undefined && args.at === undefined,
  });
  const first = limit === undefined ? '' : `the first ${formatCount(limit)}`;
  const notes = sentences(
    selector !== undefined &&
      !found.gap &&
      `The selector acts on the whole queue, not on the page${first && `, and takes ${first} that match`}.`,
    selector !== undefined && args.at !== undefined
      ? 'It selects when it runs, so it takes what matches then. The count is of what matches now.'
      : !found.undecided &&
          !(choosesAgain(args) && isConsumed(queue)) &&
          'Messages that arrive from now on are left alone.',
    places[0] === 'waiting' && heldNote(queue),
    found.gap?.reason,
  );
  const chosen = selector === undefined ? first || 'all' : `a selector${first && `, ${first}`}`;
  return { ...found, chosen, notes, needs };
}

async function ofFailure(context: ActionContext, queue: Queue, id: string, { limit, dryRun }: SelectionArguments) {
  const failure = context.refs.resolveFailure(id, context.session.profile.id, queue.name);
  requireSameBroker(failure, context.session.identity.id);
  const found = await waiting(context, queue, { failure, limit });
  const { entries, gap } = found;
  if (entries.length === 0 && !dryRun)
    throw notFound(
      `No message of this failure was found waiting on ${queue.name}.`,
      gap?.reason ?? 'Triage the queue again.',
    );
  const lacking = entries.length === limit ? 0 : failure.count - entries.length;
  const notes = sentences(
    'It keeps to the messages that the triage put in this group.',
    goesByContent(failure)
      ? 'They are known only by their id and content, so one that has left and come back unchanged is taken too.'
      : 'Any that have failed since are left alone.',
    lacking > 0 &&
      !gap &&
      `Of those ${formatCount(failure.count)}, it leaves out ${formatCount(lacking)} that no longer wait there, or cannot be told from others.`,
    lacking > 0 && gap?.reason,
  );
  const chosen = `one failure${limit === undefined ? '' : `, the first ${formatCount(limit)}`}`;
  return { entries, gap: lacking > 0 ? gap : undefined, chosen, notes };
}

function heldNote(queue: Queue): string {
  const [scheduledCount, deliveringCount] = [queue.scheduledCount, unlistedInFlight(queue)];
  const held = sentences(
    scheduledCount && `${formatCount(scheduledCount)} scheduled`,
    deliveringCount && `${formatCount(deliveringCount)} in flight`,
  );
  return held.length > 0 ? `Only waiting messages are taken. The queue also has ${held.join(' and ')}.` : '';
}

type Found = Pick<Selection, 'entries' | 'gap' | 'rest' | 'undecided'>;
/** `inRounds` is for a job that takes every message that it lists off the queue. */
type Request = { selector?: string; failure?: FailureTarget; limit?: number; inRounds?: boolean };

/** As many as a report shows get a ref that other commands take. A ref holds the whole row, so the rest go without. */
function add(context: ActionContext, entries: ChosenMessage[], entry: ChosenMessage, row: MessageRow): void {
  if (entries.push(withKept(context, entry, row)) > mostReportItems) return;
  const { refs, session } = context;
  const { queue, place } = entry;
  const home = { connection: session.profile.id, broker: session.identity.id, node: session.node };
  [entry.ref] = refs.issueAll([{ ...home, queue: queue.name, scope: queue.scope, place, row }]);
}

export async function waiting(context: ActionContext, queue: Queue, request: Request = {}): Promise<Found> {
  const { writes, browsing } = singleMessages(context);
  const { round } = context;
  const earlier: ChosenMessage = { ...entryOf(queue, bareRow('', null), 'waiting'), skip: 'an earlier round had it' };
  const found: Found = { entries: new Array<ChosenMessage>(round?.before ?? 0).fill(earlier) };
  const onGap: RowsRequest['onGap'] = (gap) => {
    if (request.inRounds && gap.recedes)
      found.rest = Math.min(gap.count, (request.limit ?? Infinity) - found.entries.length);
    else found.gap = gap;
  };
  const yieldIfDue = yielder(context.signal);
  const listing = { selector: request.selector, limit: round ? undefined : request.limit, onGap };
  const pages = request.failure
    ? memberRows(browsing, queue, request.failure, listing, context.signal)
    : browsing.rows(queue, listing, context.signal);
  for await (const page of pages) {
    for (const row of page) {
      if (round?.seen.has(row.brokerId)) continue;
      add(context, found.entries, entryOf(queue, writes.slim(row), 'waiting'), row);
      if (round && found.entries.length === round.before + round.most) return found;
      await yieldIfDue();
    }
  }
  return found;
}

export async function scheduled(context: ActionContext, queue: Queue, request: Request = {}): Promise<Found> {
  const { writes, browsing } = singleMessages(context);
  const selector = request.selector === undefined ? undefined : requireSelector(request.selector);
  const entries: ChosenMessage[] = [];
  const yieldIfDue = yielder(context.signal);
  for (const { row } of (await browsing.scheduled?.(queue, context.signal)) ?? []) {
    if (entries.length === request.limit) break;
    const match = selector ? evaluateSelector(selector, row) : { matches: true };
    if ('why' in match) return { entries: [], undecided: match.why };
    if (match.matches) add(context, entries, entryOf(queue, writes.slim(row), 'scheduled'), row);
    await yieldIfDue();
  }
  return { entries };
}

/** In queue order, and then those that are skipped. */
async function picked(context: ActionContext, queue: Queue, refs: string[], places: Places): Promise<ChosenMessage[]> {
  const { session, settings, signal } = context;
  const { writes, browsing } = singleMessages(context);
  if (refs.length > settings.maxPicked) {
    const problem = `${formatCount(refs.length)} messages are picked, and one write takes at most ${formatCount(settings.maxPicked)}.`;
    throw overLimit(problem, 'Use a selector, or raise queuescope.writes.maxPicked.');
  }
  const refTargets = refs.map((ref) => context.refs.resolve(ref, session.profile.id, queue.name));
  for (const refTarget of refTargets) requireSameBroker(refTarget, session.identity.id);
  const pins = await pin(browsing, queue, refTargets, signal);
  const entries = new Map<string, ChosenMessage>();
  refTargets.forEach(({ row, place }, index) => {
    const [found, ref = ''] = [pins[index], refs[index]];
    if (found?.status === 'ambiguous') {
      throw unsafe(
        `A picked message cannot be told from others: ${found.reason}.`,
        "Browse the queue and pick it there, where each row has the broker's id.",
      );
    }
    const skip = places.includes(place) ? undefined : elsewhere[place];
    if (found?.status === 'one') entries.set(found.row.brokerId, { queue, row: found.row, place, ref, skip });
    else entries.set(ref, { queue, row, place, ref, skip: left[place] });
  });
  const rowsIn = (place: MessagePlace) =>
    [...entries.values()].filter((each) => each.place === place && !each.skip).map(({ row }) => row);
  const present: MessageRow[] = [
    ...(rowsIn('waiting').length > 0 ? await writes.stillWaiting(queue, rowsIn('waiting'), signal) : []),
    ...(rowsIn('scheduled').length > 0 ? (await scheduled(context, queue)).entries.map(({ row }) => row) : []),
  ];
  const live = present.flatMap((row) => {
    const entry = entries.get(row.brokerId);
    return entry && !entry.skip && entries.delete(row.brokerId)
      ? [withKept(context, { ...entry, row: writes.slim(row) }, row)]
      : [];
  });
  const rest = [...entries.values()].map((entry) => ({ ...entry, skip: entry.skip ?? left[entry.place] }));
  return [...live, ...rest];
}

/** Refs do not outlive the window, so a scheduled or resumed job finds its messages by the broker ids in its journal. */
async function pinned(context: ActionContext, queue: Queue, items: readonly PlannedItem[], places: Places) {
  const present = new Map<string, ChosenMessage>();
  for (const place of places.filter((each) => each === places[0] || queue.scheduledCount !== 0)) {
    const { entries } = await (place === 'waiting' ? waiting : scheduled)(context, queue);
    for (const entry of entries) present.set(entry.row.brokerId, entry);
  }
  // A job that ran through management alone knows its messages by management's ids.
  const known = new Set(items.map(({ brokerId }) => brokerId));
  const byLocator = new Map<string | undefined, ChosenMessage | null>();
  for (const entry of present.values()) {
    const { brokerId, locator } = entry.row;
    if (locator && !known.has(brokerId)) byLocator.set(locator.id, byLocator.has(locator.id) ? null : entry);
  }
  return items.map(({ ref, brokerId = '', messageId, skip, isCopied }): ChosenMessage => {
    const entry = present.get(brokerId) ?? byLocator.get(brokerId);
    if (entry) return { ...entry, ref, skip, isCopied };
    const row = bareRow(brokerId, messageId ? { type: 'string', value: messageId } : null);
    return { queue, row, place: places[0], ref, skip: skip ?? left[places[0]] };
  });
}
