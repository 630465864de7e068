import type {
  Assessment,
  Keeper,
  MessageOperation,
  MessageWriteKind,
  MessageWrites,
  PreparedStep,
} from '../../../model/capabilities/messageWrites';
import { settle, unsafe, unsupported, unwrap } from '../../../base/errors';
import type { MessageRow } from '../../../model/message/message';
import { formatCount, plural } from '../../../base/text';
import type { Queue } from '../../../model/topology';
import type { Unavailable } from '../../../model/capabilities/unavailable';
import { nativeOf, numberIn } from '../../native';
import { requireDestination } from '../destination';
import { isSubscription } from '../inventoryRows';
import { attributesOf, exec, read } from '../management';
import type { ClassicBrowsing } from '../messages/browsing';
import { list, pair } from '../messages/listing';
import { readBrokerId } from '../messages/messageIds';
import { nameProblem } from '../names';
import type { ClassicNode } from '../node';
import { assessRemoval, operationNames, prepareRemoval } from './byId';
import { createDestination, destroySubscription, removeDestination } from './destinations';
import { assessForwarding } from './forwarding';
import { assessTransfer, prepareTransfer } from './managementTransfer';
import { frameCaveats } from './openWireSender';
import { assessOverOpenWire, prepareOverOpenWire } from './openWireSteps';
import { copyCaveats, restoreCaveats, restoreStep } from './restoring';
import { cancelStep, isScheduled, whyNoScheduled, takingStep } from './scheduledJobs';
import type { ClassicSending } from './sending';
import { bareRow } from '../../rows';

const operations: Partial<Record<MessageWriteKind, string>> = {
  remove: operationNames.remove[0],
  move: operationNames.move[0],
  retry: operationNames.move[0],
  copy: operationNames.copy[0],
  purge: 'purge',
  'cancel-scheduled': 'removeJob',
  'delete-queue': 'removeQueue',
};

const blankRow = bareRow('');

const noWayBack =
  'The broker cannot put a message back on one subscription alone, so a safety copy of this one cannot be restored.';

/** There is no "deliver now": to resend a scheduled message and remove its job would neither be one step nor keep it whole. */
export class ClassicMessageWrites implements MessageWrites {
  readonly kinds = ['remove', 'move', 'copy', 'retry', 'cancel-scheduled', 'purge', 'delete-queue', 'restore'] as const;
  readonly purgeTakes = { inFlight: true, scheduled: false };

  private readonly node: ClassicNode;

  constructor(
    private readonly browsing: ClassicBrowsing,
    private readonly sending: ClassicSending,
  ) {
    this.node = browsing.node;
  }

  unavailableReason(kind: MessageWriteKind, queue: Queue | undefined): Promise<Unavailable | null> {
    return Promise.resolve(
      queue && isSubscription(queue) ? this.onSubscription(kind, queue) : this.onQueue(kind, queue),
    );
  }

  caveats(kind: MessageWriteKind, queue: Queue): string[] {
    const { scheduledCount, deliveringCount, name } = queue;
    const stay = scheduledCount
      ? `${plural(scheduledCount, 'scheduled message')} will stay with the scheduler`
      : undefined;
    if (kind === 'purge') {
      const held = deliveringCount ? ['A consumer will still process the messages that it already holds.'] : [];
      return [...held, ...(stay ? [`${stay}, and arrive when due.`] : [])];
    }
    if (kind !== 'delete-queue') return [];
    return isSubscription(queue)
      ? []
      : [stay ? `${stay}, and create ${name} again when due.` : 'A client that uses its name creates it again.'];
  }

  slim({ brokerId, messageId, origin, size, timestamp, protocol, locator, failureProperty }: MessageRow): MessageRow {
    // What all rows lack is shared, which is several times quicker than a spread, and smaller.
    return Object.assign(Object.create(blankRow) as MessageRow, {
      brokerId,
      messageId,
      origin,
      size,
      timestamp,
      protocol,
      locator,
      failureProperty,
    });
  }

  /** One that a search met beyond the head is passed on, so that the preview can say why it is out of reach. */
  async stillWaiting(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<MessageRow[]> {
    if (rows.some(({ locator }) => locator)) {
      const there: MessageRow[] = [];
      for await (const { row, join } of this.browsing.openMany(queue, rows, signal))
        if (join !== 'gone') there.push(row);
      return there;
    }
    const { all, held, unexamined } = await list(this.node, queue, signal);
    const rowOf = new Map([...pair(rows, all)].map(([row, entry]) => [entry, row]));
    const listed = all.flatMap((entry) => {
      const row = rowOf.get(entry);
      return row && !held.has(entry) ? [{ ...entry.row, brokerId: row.brokerId }] : [];
    });
    return [...listed, ...rows.filter(({ brokerId }) => unexamined > 0 && readBrokerId(brokerId).mark === 'beyond')];
  }

  async assess(
    queue: Queue,
    operation: MessageOperation,
    _count: number,
    signal: AbortSignal,
    rows: readonly MessageRow[] = [],
  ): Promise<Assessment> {
    const waiting = rows.filter((row) => !isScheduled(row));
    const notes = waiting.length < rows.length ? await this.scheduleNotes(queue, signal) : [];
    if (waiting.length === 0 && !('target' in operation)) return { notes, destinations: [] };
    const transfer = 'target' in operation ? operation : undefined;
    const job = { source: operation.kind === 'move' ? queue : undefined, retry: transfer?.retry };
    const forwarding = transfer && (await assessForwarding(this.node, transfer.target, job, signal));
    notes.push(...(forwarding?.notes ?? []));
    if (transfer?.target.paused) notes.push(`${transfer.target.name} is paused, so the messages will wait there.`);
    if (queue.deliveringCount)
      notes.push(
        `Only waiting messages are taken. The queue also has ${formatCount(queue.deliveringCount)} in flight.`,
      );
    const assessment = await (waiting.some(({ locator }) => locator)
      ? assessOverOpenWire(this.browsing, queue, operation, waiting, signal)
      : transfer
        ? assessTransfer(this.node, queue, transfer, waiting, signal)
        : assessRemoval(this.node, queue, waiting, signal));
    return { ...assessment, notes: [...notes, ...assessment.notes], destinations: forwarding?.destinations ?? [] };
  }

  async prepare(
    queue: Queue,
    operation: MessageOperation,
    rows: readonly MessageRow[],
    signal: AbortSignal,
  ): Promise<PreparedStep> {
    if (!(operation.kind in operationNames) || isSubscription(queue)) {
      throw unsupported(`The broker cannot do that to the messages of ${queue.name}.`);
    }
    if (operation.kind === 'remove' && rows.every(isScheduled)) {
      // Only the scheduler's copy of a message says whether it is for the queue.
      const noCopy = { job: '', keep: () => Promise.resolve() };
      return (await this.hasNamesake(queue, signal))
        ? takingStep(this.browsing, queue, rows, noCopy, signal)
        : cancelStep(this.node, rows);
    }
    if (rows[0]?.locator) return prepareOverOpenWire(this.browsing, queue, operation, rows, signal);
    const listed = rows.findIndex(({ locator }) => locator);
    const own = listed < 0 ? rows : rows.slice(0, listed);
    return 'target' in operation
      ? prepareTransfer(this.node, queue, operation, own, signal)
      : prepareRemoval(this.node, queue, own, signal);
  }

  /** The broker gives no count, so it is what the queue's own counter of departures gained. */
  async purge({ name }: Queue, signal: AbortSignal): Promise<number | null> {
    const { management } = this.node;
    await requireDestination(management, 'Queue', name, signal);
    const mbean = management.destination('Queue', name);
    const probe = read(mbean, ['QueueSize', 'DequeueCount']);
    const [before, purged, after] = await management.bulk([probe, exec(mbean, 'purge()'), probe], signal);
    if (purged) unwrap(purged);
    const [was, is] = [before, after].map((answer) => nativeOf(attributesOf(answer)));
    const [size, left] = [
      numberIn(was, 'QueueSize') ?? 0,
      (numberIn(is, 'DequeueCount') ?? 0) - (numberIn(was, 'DequeueCount') ?? 0),
    ];
    return Math.min(size, left);
  }

  deleteQueue(queue: Queue, signal: AbortSignal): Promise<void> {
    return isSubscription(queue)
      ? destroySubscription(this.node, queue, signal)
      : removeDestination(this.node, 'Queue', queue.name, signal);
  }

  deadLetterQueues(queues: readonly Queue[]): Promise<Queue[]> {
    return Promise.resolve(queues.filter(({ holdsDeadLetters }) => holdsDeadLetters));
  }

  async recreateQueue(queue: Queue, signal: AbortSignal): Promise<void> {
    if (isSubscription(queue)) throw unsupported(noWayBack);
    await createDestination(this.node, 'Queue', queue.name, signal);
  }

  whyNoScheduled(): Promise<string | null> {
    return Promise.resolve(whyNoScheduled(this.node));
  }

  prepareTaking(queue: Queue, rows: readonly MessageRow[], keeper: Keeper, signal: AbortSignal): Promise<PreparedStep> {
    return takingStep(this.browsing, queue, rows, keeper, signal);
  }

  moveLoss(_: Queue, rows: readonly MessageRow[]): Promise<string | null> {
    const loses = rows.some(({ origin, locator }) => origin && !locator);
    const why = this.node.endpoint.brokerUrl
      ? 'This queue cannot be read over OpenWire.'
      : 'Keeping it needs "brokerUrl" in the connection.';
    return Promise.resolve(loses ? why : null);
  }

  async restoreCaveats(_: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<string[]> {
    const tooLarge = this.node.endpoint.brokerUrl ? await frameCaveats(this.browsing, rows, signal) : [];
    return [...restoreCaveats(this.node, rows), ...tooLarge];
  }

  async assessRestore(
    queue: Queue,
    _count: number,
    signal: AbortSignal,
    copy: () => AsyncIterable<{ raw: Uint8Array }>,
  ): Promise<Assessment> {
    const unavailableReason = this.sending.targetProblem({ queue });
    if (unavailableReason) throw unavailableReason;
    const notes = this.node.endpoint.brokerUrl
      ? await this.sending.caveats([queue], signal)
      : await copyCaveats(this.node, copy());
    const forwarding = await assessForwarding(this.node, queue, {}, signal);
    return { ...forwarding, notes: [...notes, ...forwarding.notes] };
  }

  prepareRestore(queue: Queue, messages: readonly Uint8Array[]): Promise<PreparedStep> {
    return Promise.resolve(restoreStep(this.node, this.sending, queue, messages));
  }

  private onQueue(kind: MessageWriteKind, queue: Queue | undefined): Unavailable | null {
    const why = queue && (kind === 'delete-queue' || kind === 'restore') && nameProblem(queue.name);
    if (why) return `The broker would not take the name ${queue.name} for this queue alone: ${why}.`;
    if (kind === 'delete-queue' && queue?.consumerCount) {
      return `${queue.name} has ${plural(queue.consumerCount, 'consumer')}, which would stop getting messages without being told. Stop them first.`;
    }
    const operation = operations[kind];
    return operation ? this.node.management.refusalOf(operation) : null;
  }

  private onSubscription(kind: MessageWriteKind, { temporary, consumerCount, name }: Queue): Unavailable | null {
    if (temporary) return 'A subscriber that is not durable cannot be changed. It goes when its client leaves.';
    if (kind === 'restore') return noWayBack;
    if (kind !== 'delete-queue')
      return 'The messages of a subscription cannot be moved, retried or deleted. You can only delete the whole subscription.';
    return consumerCount
      ? `The client of ${name} is connected. Stop it first.`
      : this.node.management.refusalOf('destroyDurableSubscriber');
  }

  private async scheduleNotes(queue: Queue, signal: AbortSignal): Promise<string[]> {
    const note = `A topic is also named ${queue.name}. What is scheduled for that one is left.`;
    return (await this.hasNamesake(queue, signal)) ? [note] : [];
  }

  /** Rejects where the topic's scheduled messages could not be told from the queue's. */
  private async hasNamesake({ name }: Queue, signal: AbortSignal): Promise<boolean> {
    const { ok } = await settle(requireDestination(this.node.management, 'Topic', name, signal));
    const why = ok && whyNoScheduled(this.node);
    if (!why) return ok;
    throw unsafe(
      `A topic is also named ${name}, and only a scheduled message's copy says which of the two it is for.`,
      why,
    );
  }
}
