/**
 * Moves and copies through management alone. A target silently drops a message whose key it remembers, and a composite
 * one drops what no selector matches. So a message counts only once it is found there.
 */
import type { Assessment, PreparedStep, StepResult } from '../../../model/capabilities/messageWrites';
import { QueuescopeError, settle, unsafe } from '../../../base/errors';
import { done, dropped, skipped, unknown } from '../../../model/job';
import type { MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import { isSearchable, lookUp } from '../messages/lookup';
import { readMemory } from '../messages/memory';
import { selectOne } from '../messages/selectors';
import type { ClassicNode } from '../node';
import { callEach, isListed, type Listed, removeAndForget, rowsForStep, skipsOf, stepOf, survey } from './byId';
import { watchTarget } from './forwarding';
import { afterCopy, requireTarget, suitsBrokersMove, type Transfer } from './target';

/** A copy loads two pages of a queue that is read from disk, and the removal one more. */
const pagesPerCopy = 3;

const safetyCopy =
  'A queue drops a message that it has had a copy of since it failed. So each is put in a safety copy, and looked for there.';

const selectorsOf = (messages: readonly Listed[]) => messages.map(({ entry }) => selectOne(entry));

/** What would make a transfer possible that management cannot do. */
const otherWay = ({ endpoint }: ClassicNode) =>
  endpoint.brokerUrl ? 'a source that can be read over OpenWire' : '"brokerUrl" in the connection';

/** Rejects where messages could not be looked for on the target. */
async function examine(
  node: ClassicNode,
  queue: Queue,
  { target }: Transfer,
  rows: readonly MessageRow[],
  signal: AbortSignal,
) {
  const { name } = target;
  if (name === queue.name) {
    throw unsafe(
      'The broker drops a copy of a message on the queue that holds it.',
      'Use Edit and Resend, which sends a new message.',
    );
  }
  const state = await requireTarget(node, target, signal);
  const listed = await survey(node, queue, rows, { takes: false }, signal);
  const live = listed.filter(isListed);
  const held = await lookUp(node, name, selectorsOf(live), signal);
  if (held.includes(null) || !isSearchable(await readMemory(node, name, signal))) {
    const problem = `${name} could drop a message, and is too deep for the broker's memory to look for it there. That needs ${otherWay(node)}.`;
    throw new QueuescopeError('unsafe', problem, { suggests: 'testConnection' });
  }
  const twins = new Set<unknown>(live.filter((_, at) => held[at]));
  const twin = `${name} already holds a message with its id, and would drop this one`;
  return { state, verdicts: listed.map((verdict) => (twins.has(verdict) ? twin : verdict)) };
}

/**
 * The broker's own move serves for a retry to an idle queue, where a safety copy can hold every message. Anything else
 * is copied, found, and only then removed.
 */
export async function assessTransfer(
  node: ClassicNode,
  queue: Queue,
  transfer: Transfer,
  rows: readonly MessageRow[],
  signal: AbortSignal,
): Promise<Omit<Assessment, 'destinations'>> {
  const { state, verdicts } = await examine(node, queue, transfer, rows, signal);
  const isWhole = verdicts.filter(isListed).every(({ entry }) => !entry.message.incomplete);
  const skips = skipsOf(rows, verdicts);
  return transfer.retry && suitsBrokersMove(state) && !queue.consumerCount && isWhole
    ? { notes: [], skips, safetyCopy }
    : { notes: [], skips, copiesFirst: true, pausesTarget: state.hasConsumers };
}

export async function prepareTransfer(
  node: ClassicNode,
  queue: Queue,
  transfer: Transfer,
  offered: readonly MessageRow[],
  signal: AbortSignal,
): Promise<PreparedStep> {
  const { kind, target, copiesFirst } = transfer;
  const call = kind === 'move' && !copiesFirst ? 'move' : 'copy';
  const rows = await rowsForStep(node, queue, offered, call === 'move' ? 1 : pagesPerCopy, signal);
  const { state, verdicts } = await examine(node, queue, transfer, rows, signal);
  if (call === 'move' ? !suitsBrokersMove(state) : state.hasConsumers && !state.isPaused) {
    const change = state.isPaused ? `${target.name} has been paused` : `A consumer has attached to ${target.name}`;
    throw unsafe(`${change} since the preview.`, 'Resume the job, which then allows for that.');
  }
  return stepOf(verdicts, async (messages, signal) => {
    const results = await sendAndFind(node, queue, messages, [call, target], signal);
    if (call === kind) return results;
    const copied = messages.filter((each) => results.get(each) === done);
    const removal = await settle(removeAndForget(node, queue, copied, signal));
    for (const each of copied)
      results.set(each, afterCopy(target, removal.ok ? removal.value.get(each) : unknown(removal.error.problem)));
    return results;
  });
}

async function sendAndFind(
  node: ClassicNode,
  queue: Queue,
  messages: readonly Listed[],
  [call, target]: ['move' | 'copy', Queue],
  signal: AbortSignal,
): Promise<Map<Listed, StepResult>> {
  const { name } = target;
  const watch = await watchTarget(node, queue, target, signal);
  const before = await readMemory(node, name, signal);
  const results = await callEach(node, queue, messages, [call, name], signal);
  const taken = messages.filter((each) => results.get(each) === done);
  const notTaken = (cause: string) =>
    call === 'move' ? dropped(`it left ${queue.name}, but ${cause}`) : skipped(`it stays on ${queue.name}: ${cause}`);
  const find = async (): Promise<StepResult[]> => {
    const forwarded = await watch(taken.map(({ entry }) => entry.jmsId));
    if (forwarded) return forwarded.map((each) => (each.outcome === 'failed' ? notTaken(each.reason ?? '') : each));
    const found = await lookUp(node, name, selectorsOf(taken), signal);
    if (found.every(Boolean)) return found.map(() => done);
    // Consumers finish what they held before a pause, but can take nothing new.
    const [now, state] = [await readMemory(node, name, signal), await requireTarget(node, target, signal)];
    const isUntouched = state.isPaused || now.departed === before.departed;
    return found.map((isThere) =>
      isThere
        ? done
        : isThere === false && isUntouched
          ? notTaken(`${name} did not take it, since it has seen that id before. That needs ${otherWay(node)}`)
          : unknown(`the broker took the request, but it was not seen on ${name}`),
    );
  };
  const look = await settle(find());
  taken.forEach((each, at) =>
    results.set(
      each,
      (look.ok && look.value[at]) || unknown(`the broker took the request, but ${name} could not be read`),
    ),
  );
  return results;
}
