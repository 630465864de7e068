/**
 * Removes, moves and copies messages one by one, many to a request.
 * The broker's operations by id look only at what it has loaded, which a listing just before makes sure of.
 */
import type { MessageOperation, PreparedStep, StepResult } from '../../../model/capabilities/messageWrites';
import { done, failed, skipped, unknown, dropped } from '../../../model/job';
import type { MessageRow } from '../../../model/message/message';
import type { Queue } from '../../../model/topology';
import type { JolokiaRequest } from '../../../transport/jolokia/client';
import { nativeOf, numberIn } from '../../native';
import { type ManagementAnswer, exec, optionalAttributes, read } from '../management';
import type { ListedMessage } from '../messages/browseRow';
import { list, pair } from '../messages/listing';
import { readMemory, tooFull } from '../messages/memory';
import { readBrokerId } from '../messages/messageIds';
import { selectOne } from '../messages/selectors';
import type { ClassicNode } from '../node';
import { watchTarget } from './forwarding';
import { examineTarget, type MoveTarget } from './target';
import { groupBy } from '../../../base/groupBy';

/**
 * A request cannot stop halfway, so this also limits how many messages are lost if the target unexpectedly drops them.
 */
export const stepMessages = 50;

export const operationNames = {
  remove: ['removeMessage', 'removeMatchingMessages'],
  move: ['moveMessageTo', 'moveMatchingMessagesTo'],
  copy: ['copyMessageTo', 'copyMatchingMessagesTo'],
} as const;

export interface MoveSurvey {
  /** For each row, the message as it is listed now, or why it must be left alone. */
  verdicts: ({ entry: ListedMessage; hasLookalikes: boolean } | string)[];
  target: MoveTarget | undefined;
}

export async function survey(
  node: ClassicNode,
  queue: Queue,
  operation: MessageOperation,
  rows: readonly MessageRow[],
  signal: AbortSignal,
): Promise<MoveSurvey> {
  const target = 'target' in operation ? await examineTarget(node, queue, operation, signal) : undefined;
  const { all, held, unexamined } = await list(node, queue, signal);
  const pairs = pair(rows, all);
  const chosen = new Set(pairs.values());
  const byId = groupBy(all, ({ jmsId }) => jmsId);
  const verdicts = rows.map((row): MoveSurvey['verdicts'][number] => {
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
      (operation.kind !== 'copy' &&
        alike.slice(0, alike.indexOf(entry)).every((twin) => chosen.has(twin)) &&
        !alike.some((twin) => held.has(twin)));
    if (!reached)
      return 'another message on the queue has the same id and time, and the broker could take that one instead';
    return target?.refuses(entry) ?? { entry, hasLookalikes: lookalikes.length > 1 };
  });
  return { verdicts, target };
}

export async function prepareById(
  node: ClassicNode,
  queue: Queue,
  operation: MessageOperation,
  offered: readonly MessageRow[],
  signal: AbortSignal,
): Promise<PreparedStep> {
  const { management } = node;
  const { calls } = await readMemory(node, queue.name, signal);
  if (calls === 0) throw tooFull(queue.name);
  const rows = offered.slice(0, Math.min(stepMessages, calls));
  const { verdicts, target } = await survey(node, queue, operation, rows, signal);
  const mbean = management.destination('Queue', queue.name);
  const to = 'target' in operation ? operation.target.name : undefined;
  const [byId, bySelector] = operationNames[operation.kind as keyof typeof operationNames];
  const [more, moreTypes] = to === undefined ? [[], ''] : [[to], ',S'];
  const probes = to === undefined ? [] : [read(management.destination('Queue', to), ['EnqueueCount'])];
  const source = operation.kind === 'move' ? queue.name : null;
  const live = verdicts.filter((verdict) => typeof verdict !== 'string');
  const requests = live.flatMap(({ entry, hasLookalikes }): JolokiaRequest[] => [
    hasLookalikes
      ? exec(mbean, `${bySelector}(S${moreTypes},int)`, selectOne(entry), ...more, 1)
      : exec(mbean, `${byId}(S${moreTypes})`, entry.jmsId, ...more),
    ...probes,
  ]);
  return {
    count: rows.length,
    async send(signal) {
      const watch = 'target' in operation && target?.added === 0 && (await watchTarget(node, operation.target, signal));
      const answers = live.length === 0 ? [] : await management.bulk([...probes, ...requests], signal);
      const [refusal] = answers.flatMap((answer) =>
        !answer.ok && answer.error.kind === 'not-permitted' ? answer.error : [],
      );
      const stride = 1 + probes.length;
      if (refusal && live.every((_, index) => !answers[index * stride + probes.length]?.ok)) throw refusal;
      const taken = live.filter((_, index) => resultOf(answers[index * stride + probes.length]) === done);
      const forwarded = watch ? await watch(taken.length) : null;
      const results = verdicts.map((verdict) => {
        if (typeof verdict === 'string') return skipped(verdict);
        const at = live.indexOf(verdict) * stride + probes.length;
        const result = resultOf(answers[at]);
        if (to === undefined || result.outcome !== 'done') return result;
        if (forwarded && forwarded.outcome !== 'failed') return forwarded;
        return arrival(source, to, answers[at - 1], answers[at + 1]);
      });
      if (!('target' in operation) || !target?.doubt || live.length === 0 || forwarded) return results;
      // Another producer's message can have moved the counter in place of one that was dropped.
      const after = await examineTarget(node, queue, operation, signal).catch(() => null);
      const counted = results.filter((result) => result === done).length;
      const absent =
        after?.isListed && after.departed === target.departed
          ? notTaken(source, operation.target.name)
          : after?.added === target.added + counted && !after.hasProducers
            ? done
            : unknown(`others send to ${to} too, and it was not found there. To be sure of each, add "brokerUrl"`);
      return results.map((result, at) => {
        const verdict = verdicts[at];
        const isThere = typeof verdict === 'object' && Boolean(after?.refuses(verdict.entry));
        return result === done && !isThere ? absent : result;
      });
    },
  };
}

function resultOf(answer: ManagementAnswer): StepResult {
  if (answer?.ok) return answer.value ? done : skipped('it left the queue just before its turn');
  if (answer?.error.kind === 'not-found') return skipped('its queue no longer exists');
  // The text of an exception can hold the message that it concerns.
  return answer?.error.kind === 'not-permitted'
    ? failed('the broker did not permit it')
    : unknown('the broker answered with an error');
}

function arrival(leftQueue: string | null, target: string, ...probes: ManagementAnswer[]): StepResult {
  const [before = null, after = null] = probes.map((probe) =>
    numberIn(nativeOf(optionalAttributes(probe)), 'EnqueueCount'),
  );
  if (before === null || after === null) return unknown(`the broker took the request, but ${target} could not be read`);
  return after > before ? done : notTaken(leftQueue, target);
}

function notTaken(leftQueue: string | null, target: string): StepResult {
  const cause = `${target} did not take it: it has seen that id before, or only forwards to other destinations`;
  return leftQueue === null
    ? failed(`the broker took the request, but ${cause}`)
    : dropped(`it left ${leftQueue}, but ${cause}`);
}
