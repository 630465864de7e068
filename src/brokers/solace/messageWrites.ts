import type {
  Assessment,
  MessageOperation,
  MessageWriteKind,
  MessageWrites,
  PreparedStep,
} from '../../model/capabilities/messageWrites';
import { isKind, settle, unexpectedReply } from '../../base/errors';
import { done, failed, skipped, unknown, type ItemResult } from '../../model/job';
import type { MessageRow } from '../../model/message/message';
import { idText } from '../../model/message/valueText';
import { plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import type { Unavailable } from '../../model/capabilities/unavailable';
import { holdsOnlyNewer, lookFor, requireEffect } from '../afterWrite';
import { numberIn } from '../native';
import { isSameMessage, type SolaceBrowsing } from './browsing';
import { arrivalAt, requireReceptive } from './copying';
import { kindOf, pathOf } from './endpoints';
import type { SolaceInventory } from './inventory';
import { accessProblem, configurationProblem, versionProblem } from './unavailable';
import type { Vpn } from './vpn';

/** Up to this many messages are looked up one by one. For more, reading the queue's list takes fewer requests. */
const mostLookups = 5;

const gone = skipped('it is no longer on the queue');

function answerOf(result: ItemResult): PreparedStep {
  return { count: 1, send: () => Promise.resolve([result]) };
}

export class SolaceMessageWrites implements MessageWrites {
  readonly kinds = ['remove', 'move', 'copy', 'purge', 'delete-queue'] as const;
  readonly purgeTakes = { inFlight: true, scheduled: true };

  constructor(
    private readonly vpn: Vpn,
    private readonly inventory: SolaceInventory,
    private readonly browsing: SolaceBrowsing,
  ) {}

  unavailableReason(kind: MessageWriteKind, queue: Queue | undefined): Promise<Unavailable | null> {
    const own: Partial<Record<MessageWriteKind, string | null>> = {
      move: versionProblem(this.vpn, 'Moving a message', 29),
      copy: versionProblem(this.vpn, 'Copying a message', 29),
      purge: versionProblem(this.vpn, 'Purging', 28),
      'delete-queue': configurationProblem(queue),
    };
    return Promise.resolve(accessProblem(this.vpn) ?? own[kind] ?? null);
  }

  caveats(kind: MessageWriteKind, { consumerCount }: Queue): string[] {
    if (kind !== 'delete-queue') return [];
    const unbound = consumerCount ? [`Its ${plural(consumerCount, 'consumer')} will be cut off.`] : [];
    return [...unbound, 'Its configuration and subscriptions go with it.'];
  }

  slim({ facts, ...row }: MessageRow): MessageRow {
    return { ...row, groupId: null };
  }

  async stillWaiting(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<MessageRow[]> {
    const wanted = new Map(rows.map((row) => [row.brokerId, row]));
    if (wanted.size <= mostLookups) {
      const found = await Promise.all([...wanted.values()].map((row) => this.browsing.find(queue, row, signal)));
      return found.filter((row) => row !== null).sort((a, b) => Number(BigInt(a.brokerId) - BigInt(b.brokerId)));
    }
    const found: MessageRow[] = [];
    for await (const batch of this.browsing.rows(queue, {}, signal)) {
      found.push(...batch.filter((row) => isSameMessage(row, wanted.get(row.brokerId))));
      if (found.length === wanted.size) break;
    }
    return found;
  }

  async assess(queue: Queue, operation: MessageOperation, _count: number, signal: AbortSignal): Promise<Assessment> {
    const held = queue.deliveringCount
      ? [
          `Consumers hold ${plural(queue.deliveringCount, 'message')} of ${queue.name}, and may process one that is chosen.`,
        ]
      : [];
    if (!('target' in operation)) return { notes: held, destinations: [] };
    const target = await this.afresh(operation.target, signal);
    requireReceptive(queue, target);
    const twoSteps = `Each is copied, and deleted once ${target.name} shows that it arrived. A fault between the two leaves it on both.`;
    return { notes: [...(operation.kind === 'move' ? [twoSteps] : []), ...held], destinations: [target] };
  }

  /** SEMP takes one message a request. */
  async prepare(
    queue: Queue,
    operation: MessageOperation,
    [listed]: readonly MessageRow[],
    signal: AbortSignal,
  ): Promise<PreparedStep> {
    const row = listed && (await this.browsing.find(queue, listed, signal));
    if (!row) return answerOf(gone);
    if (!('target' in operation)) return { count: 1, send: async (signal) => [await this.remove(queue, row, signal)] };
    const id = idText(row.messageId);
    if (id === null) return answerOf(skipped('it has no replication group message id, which a copy needs'));
    const target = await this.afresh(operation.target, signal);
    requireReceptive(queue, target, row);
    const send = async (signal: AbortSignal) => {
      const copied = await this.copy(queue, id, target, signal);
      if (operation.kind === 'copy' || copied.outcome === 'skipped') return copied;
      if (copied.outcome !== 'done') return { ...copied, reason: `${copied.reason}, so the original was kept` };
      return this.removeCopied(queue, row, signal);
    };
    return { count: 1, send: async (signal) => [await send(signal)] };
  }

  async purge(planned: Queue, signal: AbortSignal): Promise<number | null> {
    const before = await this.afresh(planned, signal);
    await this.vpn.semp.act(pathOf(this.vpn, planned, 'deleteMsgs'), {}, signal);
    await requireEffect(async () => {
      const { messageCount: count, added, native } = await this.afresh(planned, signal);
      return holdsOnlyNewer(before, { count, added }) ?? numberIn(native, 'msgSpoolUsage') === 0;
    }, `${planned.name} does not show as empty`);
    return before.messageCount;
  }

  async deleteQueue(queue: Queue, signal: AbortSignal): Promise<void> {
    await this.vpn.semp.delete(pathOf(this.vpn, queue), signal);
    const isGone = async () => (await this.inventory.find(kindOf(queue), queue.name, signal)) === null;
    await requireEffect(isGone, `${queue.name} is still there`);
  }

  private afresh(queue: Queue, signal: AbortSignal): Promise<Queue> {
    return this.inventory.queue(queue.name, signal, kindOf(queue).collection);
  }

  private async copy(source: Queue, id: string, target: Queue, signal: AbortSignal): Promise<ItemResult> {
    const { copyAction, sourceKey } = kindOf(source);
    const body = { [sourceKey]: source.name, replicationGroupMsgId: id };
    const sent = await settle(this.vpn.semp.act(pathOf(this.vpn, target, copyAction), body, signal));
    if (!sent.ok && isKind(sent.error, 'not-found')) return skipped(`it was not copied: ${sent.error.problem}`);
    if (!sent.ok) throw sent.error;
    const arrival = await settle(arrivalAt(target, () => this.inventory.find(kindOf(target), target.name, signal)));
    return arrival.ok
      ? arrival.value
      : unknown(`the broker accepted the copy, but ${target.name} could not be read (${arrival.error.kind})`);
  }

  private async remove(queue: Queue, row: MessageRow, signal: AbortSignal): Promise<ItemResult> {
    const sent = await settle(this.vpn.semp.act(pathOf(this.vpn, queue, 'msgs', row.brokerId, 'delete'), {}, signal));
    if (!sent.ok && !isKind(sent.error, 'not-found')) throw sent.error;
    const left = await settle(
      lookFor(async () => (await this.browsing.find(queue, row, signal)) === null || undefined),
    );
    if (!left.ok) throw unexpectedReply(`The queue could not be read after the delete. ${left.error.problem}`);
    if (left.value) return sent.ok ? done : gone;
    return failed(sent.ok ? 'the broker accepted the delete, but the message is still there' : sent.error.problem);
  }

  /** It never rejects, since the report must say that the copy was made. */
  private async removeCopied(queue: Queue, row: MessageRow, signal: AbortSignal): Promise<ItemResult> {
    const removal = await settle(this.remove(queue, row, signal));
    if (removal.ok) {
      const { outcome, reason } = removal.value;
      if (outcome === 'done') return done;
      return failed(
        `copied, not removed: ${outcome === 'skipped' ? 'something else took the original first' : reason}`,
      );
    }
    const { error } = removal;
    if (!isKind(error, 'timeout', 'unreachable', 'refused', 'unexpected-reply'))
      return failed(`copied, not removed: ${error.problem}`);
    const now = await settle(this.browsing.find(queue, row, signal));
    if (now.ok) return now.value ? failed(`copied, not removed: ${error.problem}`) : done;
    return unknown(`copied, and perhaps not removed: ${error.problem}`);
  }
}
