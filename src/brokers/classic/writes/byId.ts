/**
 * Removes, moves and copies messages one by one, many to a request.
 * The broker's operations by id look only at what it has loaded, which a listing just before makes sure of.
 */
import type { Assessment, PreparedStep, StepResult } from '../../../model/capabilities/messageWrites';
import { recover } from '../../../base/errors';
import { done, failed, skipped, unknown } from '../../../model/job';
import type { MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import { type ManagementAnswer, exec } from '../management';
import type { ListedMessage } from '../messages/browseRow';
import { list, pair } from '../messages/listing';
import { nowhere } from '../messages/lookup';
import { readMemory, tooFull } from '../messages/memory';
import { readBrokerId } from '../messages/messageIds';
import { selectOne } from '../messages/selectors';
import type { ClassicNode } from '../node';
import { groupBy } from '../../../base/groupBy';

/** A request cannot stop halfway. */
const stepMessages = 50;

export const operationNames = {
  remove: ['removeMessage', 'removeMatchingMessages'],
  move: ['moveMessageTo', 'moveMatchingMessagesTo'],
  copy: ['copyMessageTo', 'copyMatchingMessagesTo'],
} as const;

/** A message as it is listed now. */
export interface Listed {
  entry: ListedMessage;
  hasLookalikes: boolean;
}

/** A row's message, or why it must be left alone. */
export type Verdict = Listed | string;

export const isListed = (verdict: Verdict): verdict is Listed => typeof verdict !== 'string';

/** `takes` is for a removal. A moved message is looked for afterwards, which cannot tell it from one with its id and time. */
export async function survey(
  node: ClassicNode,
  queue: Queue,
  rows: readonly MessageRow[],
  { takes }: { takes: boolean },
  signal: AbortSignal,
): Promise<Verdict[]> {
  const { all, held, unexamined } = await list(node, queue, signal);
  const pairs = pair(rows, all);
  const chosen = new Set(pairs.values());
  const byId = groupBy(all, ({ jmsId }) => jmsId);
  return rows.map((row) => {
    const entry = pairs.get(row);
    if (!entry) {
      return unexamined > 0 && readBrokerId(row.brokerId).mark === 'beyond'
        ? `it lies beyond the first ${all.length} messages, which is as far as maxBrowsePageSize lets the broker list`
        : 'it is no longer waiting: it was consumed, moved or expired';
    }
    if (held.has(entry)) return 'a consumer may hold it, and would process it all the same';
    const lookalikes = byId.get(entry.jmsId) ?? [];
    const alike = lookalikes.filter((twin) => twin.row.timestamp === entry.row.timestamp);
    // The broker takes the first that matches. That is one of the chosen only if all before it are chosen too, and have gone.
    const reached =
      alike.length === 1 ||
      (takes &&
        alike.slice(0, alike.indexOf(entry)).every((twin) => chosen.has(twin)) &&
        !alike.some((twin) => held.has(twin)));
    if (!reached)
      return 'another message on the queue has the same id and time, and the broker could take that one instead';
    return { entry, hasLookalikes: lookalikes.length > 1 };
  });
}

export function skipsOf(rows: readonly MessageRow[], verdicts: readonly Verdict[]): Map<string, string> {
  return new Map(verdicts.flatMap((verdict, at) => (isListed(verdict) ? [] : [[rows[at]?.brokerId ?? '', verdict]])));
}

/** The leading rows for one step, in which the broker loads `pages` for each. */
export async function rowsForStep(
  node: ClassicNode,
  { name }: Queue,
  offered: readonly MessageRow[],
  pages: number,
  signal: AbortSignal,
): Promise<MessageRow[]> {
  const { calls } = await readMemory(node, name, signal);
  if (calls < pages) throw tooFull(name);
  return offered.slice(0, Math.min(stepMessages, Math.floor(calls / pages)));
}

/** A step that gives `work` the messages that can be acted on, and skips the others. */
export function stepOf(
  verdicts: readonly Verdict[],
  work: (messages: Listed[], signal: AbortSignal) => Promise<Map<Listed, StepResult>>,
): PreparedStep {
  return {
    count: verdicts.length,
    async send(signal) {
      const results = await work(verdicts.filter(isListed), signal);
      return verdicts.map((each) =>
        isListed(each) ? (results.get(each) ?? unknown('the broker gave no answer')) : skipped(each),
      );
    },
  };
}

/** Makes one call for each. `to` is the target of a move or copy. Rejects where the broker permits none of them. */
export async function callEach(
  { management }: ClassicNode,
  queue: Queue,
  messages: readonly Listed[],
  [kind, ...to]: ['remove'] | ['move' | 'copy', string],
  signal: AbortSignal,
): Promise<Map<Listed, StepResult>> {
  const mbean = management.destination('Queue', queue.name);
  const [byId, bySelector] = operationNames[kind];
  const types = to.length > 0 ? 'S,S' : 'S';
  const requests = messages.map(({ entry, hasLookalikes }) =>
    hasLookalikes
      ? exec(mbean, `${bySelector}(${types},int)`, selectOne(entry), ...to, 1)
      : exec(mbean, `${byId}(${types})`, entry.jmsId, ...to),
  );
  const answers = requests.length > 0 ? await management.bulk(requests, signal) : [];
  const [refusal] = answers.flatMap((answer) =>
    !answer.ok && answer.error.kind === 'not-permitted' ? answer.error : [],
  );
  if (refusal && answers.every(({ ok }) => !ok)) throw refusal;
  return new Map(messages.map((each, at) => [each, resultOf(answers[at])]));
}

/**
 * A dead-letter strategy discards a message whose key it has had, until that has been moved away. So after a plain
 * removal, a copy that the broker has made would be lost if it failed.
 */
export async function removeAndForget(
  node: ClassicNode,
  queue: Queue,
  messages: readonly Listed[],
  signal: AbortSignal,
) {
  const moved = await callEach(node, queue, messages, ['move', nowhere], signal).catch(recover(null, 'not-permitted'));
  return moved ?? callEach(node, queue, messages, ['remove'], signal);
}

export async function assessRemoval(
  node: ClassicNode,
  queue: Queue,
  rows: readonly MessageRow[],
  signal: AbortSignal,
): Promise<Omit<Assessment, 'destinations'>> {
  return { notes: [], skips: skipsOf(rows, await survey(node, queue, rows, { takes: true }, signal)) };
}

export async function prepareRemoval(
  node: ClassicNode,
  queue: Queue,
  offered: readonly MessageRow[],
  signal: AbortSignal,
): Promise<PreparedStep> {
  const rows = await rowsForStep(node, queue, offered, 1, signal);
  return stepOf(await survey(node, queue, rows, { takes: true }, signal), (messages, signal) =>
    messages.some(({ entry }) => entry.row.origin)
      ? removeAndForget(node, queue, messages, signal)
      : callEach(node, queue, messages, ['remove'], signal),
  );
}

function resultOf(answer: ManagementAnswer): StepResult {
  if (answer?.ok) return answer.value ? done : skipped('it left the queue just before its turn');
  if (answer?.error.kind === 'not-found') return skipped('its queue no longer exists');
  // The text of an exception can hold the message that it concerns.
  return answer?.error.kind === 'not-permitted'
    ? failed('the broker did not permit it')
    : unknown('the broker answered with an error');
}
