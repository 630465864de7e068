import type { MessageWriteKind, MessageWrites, PreparedStep, Restoring } from '../../model/capabilities/messageWrites';
import { isKind, settle, unexpectedReply } from '../../base/errors';
import { done, failed, skipped, unknown, type ItemResult } from '../../model/job';
import type { MessageRow } from '../../model/message/message';
import { plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import { holdsOnlyNewer, lookFor, requireEffect } from '../afterWrite';
import { numberIn } from '../native';
import { arrivalAt, requireReceptive } from './copying';
import { configurationProblem, findEndpoint, kindOf, pathOf, scratchProblem } from './endpoints';
import { readAgain } from './inventory';
import { findRow, findRows, groupMessageIdOf } from './rows';
import { accessProblem, versionProblem, type Vpn } from './vpn';

const gone = skipped('it is no longer on the queue');

function answerOf(result: ItemResult): PreparedStep {
  return { count: 1, send: () => Promise.resolve([result]) };
}

export const solaceMessageWrites = (vpn: Vpn, restoring?: Restoring): MessageWrites => ({
  ...restoring,
  kinds: ['remove', 'move', 'copy', 'purge', 'delete-queue', ...(restoring ? (['restore'] as const) : [])],
  purgeTakes: { inFlight: true, scheduled: true },
  slim: ({ facts, ...row }) => ({ ...row, groupId: null }),

  unavailableReason(kind, queue) {
    const own: Partial<Record<MessageWriteKind, string | null>> = {
      move: scratchProblem(queue) ?? versionProblem(vpn, 'Moving a message', 29),
      copy: scratchProblem(queue) ?? versionProblem(vpn, 'Copying a message', 29),
      purge: versionProblem(vpn, 'Purging', 28),
      'delete-queue': configurationProblem(queue),
    };
    return Promise.resolve(accessProblem(vpn) ?? own[kind] ?? null);
  },

  caveats(kind, { consumerCount }) {
    if (kind !== 'delete-queue') return [];
    const unbound = consumerCount ? [`Its ${plural(consumerCount, 'consumer')} will be cut off.`] : [];
    const again = restoring ? ' A restore brings back its settings, and no subscription.' : '';
    return [...unbound, `Its configuration and subscriptions go with it.${again}`];
  },

  stillWaiting: (queue, rows, signal) => findRows(vpn, queue, rows, signal),

  async assess(queue, operation, _count, signal) {
    const holding = `Consumers hold ${plural(queue.deliveringCount ?? 0, 'message')} of ${queue.name}`;
    const held = queue.deliveringCount ? [`${holding}, and may process one that is chosen.`] : [];
    if (!('target' in operation)) return { notes: held, destinations: [] };
    const target = await readAgain(vpn, operation.target, signal);
    requireReceptive(queue, target);
    const twoSteps = `Each is copied, and deleted once ${target.name} shows that it arrived. A fault between the two leaves it on both.`;
    return { notes: [...(operation.kind === 'move' ? [twoSteps] : []), ...held], destinations: [target] };
  },

  /** SEMP takes one message a request. */
  async prepare(queue, operation, [listed], signal) {
    const row = listed && (await findRow(vpn, queue, listed, signal));
    if (!row) return answerOf(gone);
    if (!('target' in operation)) return { count: 1, send: async (signal) => [await remove(vpn, queue, row, signal)] };
    const id = groupMessageIdOf(row);
    if (id === null) return answerOf(skipped('it has no replication group message id, which a copy needs'));
    const target = await readAgain(vpn, operation.target, signal);
    requireReceptive(queue, target, row);
    const send = async (signal: AbortSignal) => {
      const copied = await copy(vpn, queue, id, target, signal);
      if (operation.kind === 'copy' || copied.outcome === 'skipped') return copied;
      if (copied.outcome !== 'done') return { ...copied, reason: `${copied.reason}, so the original was kept` };
      return removeCopied(vpn, queue, row, signal);
    };
    return { count: 1, send: async (signal) => [await send(signal)] };
  },

  async purge(planned, signal) {
    const before = await readAgain(vpn, planned, signal);
    await vpn.semp.act(pathOf(vpn, planned, 'deleteMsgs'), {}, signal);
    await requireEffect(async () => {
      const { messageCount: count, added, native } = await readAgain(vpn, planned, signal);
      return holdsOnlyNewer(before, { count, added }) ?? numberIn(native, 'msgSpoolUsage') === 0;
    }, `${planned.name} does not show as empty`);
    return before.messageCount;
  },

  async deleteQueue(queue, signal) {
    await vpn.semp.delete(pathOf(vpn, queue), signal);
    const isGone = async () => (await findEndpoint(vpn, kindOf(queue), queue.name, signal)) === null;
    await requireEffect(isGone, `${queue.name} is still there`);
  },
});

async function copy(vpn: Vpn, source: Queue, id: string, target: Queue, signal: AbortSignal): Promise<ItemResult> {
  const { copyAction, sourceKey } = kindOf(source);
  const body = { [sourceKey]: source.name, replicationGroupMsgId: id };
  const sent = await settle(vpn.semp.act(pathOf(vpn, target, copyAction), body, signal));
  if (!sent.ok && isKind(sent.error, 'not-found')) return skipped(`it was not copied: ${sent.error.problem}`);
  if (!sent.ok) throw sent.error;
  const arrival = await settle(arrivalAt(vpn, target, signal));
  if (arrival.ok) return arrival.value;
  return unknown(`the broker accepted the copy, but ${target.name} could not be read (${arrival.error.kind})`);
}

async function remove(vpn: Vpn, queue: Queue, row: MessageRow, signal: AbortSignal): Promise<ItemResult> {
  const sent = await settle(vpn.semp.act(pathOf(vpn, queue, 'msgs', row.brokerId, 'delete'), {}, signal));
  if (!sent.ok && !isKind(sent.error, 'not-found')) throw sent.error;
  const left = await settle(lookFor(async () => (await findRow(vpn, queue, row, signal)) === null || undefined));
  if (!left.ok) throw unexpectedReply(`The queue could not be read after the delete. ${left.error.problem}`);
  if (left.value) return sent.ok ? done : gone;
  return failed(sent.ok ? 'the broker accepted the delete, but the message is still there' : sent.error.problem);
}

/** It never rejects, since the report must say that the copy was made. */
async function removeCopied(vpn: Vpn, queue: Queue, row: MessageRow, signal: AbortSignal): Promise<ItemResult> {
  const notRemoved = (why?: string) => failed(`copied, not removed: ${why}`);
  const removal = await settle(remove(vpn, queue, row, signal));
  if (removal.ok) {
    const { outcome, reason } = removal.value;
    if (outcome === 'done') return done;
    return notRemoved(outcome === 'skipped' ? 'something else took the original first' : reason);
  }
  const { error } = removal;
  if (!isKind(error, 'timeout', 'unreachable', 'refused', 'unexpected-reply')) return notRemoved(error.problem);
  const now = await settle(findRow(vpn, queue, row, signal));
  if (now.ok) return now.value ? notRemoved(error.problem) : done;
  return unknown(`copied, and perhaps not removed: ${error.problem}`);
}
