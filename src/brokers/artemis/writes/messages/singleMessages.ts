import type { Inventory } from '../../../../model/capabilities/inventory';
import type {
  Assessment,
  MessageOperation,
  PreparedStep,
  SingleMessageWrites,
  StepResult,
} from '../../../../model/capabilities/messageWrites';
import { unsafe } from '../../../../base/errors';
import { failed, skipped } from '../../../../model/job';
import type { MessageRow } from '../../../../model/message/message';
import { boundTo } from '../../../../model/routing/bindings';
import { listOf } from '../../../../base/text';
import type { Queue } from '../../../../model/topology';
import { queueResource } from '../../management';
import { listScheduled } from '../../messages/heldMessages';
import { listAll } from '../../messages/listing';
import { filterForRows } from '../../messages/narrowFilter';
import { QueueControl } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';
import { roleProblem } from '../role';
import { mayHaveDropped } from '../sending/readBack';
import { arrivalAt, confirmArrival } from './arrival';
import { batchMove, batchRemove } from './batch';
import { callById, exceptSettled, gone, signatures } from './byId';
import { deliverNowStep } from './deliverNow';
import { failureRoute, queuesOn } from './failureRoute';
import { refuseHazard } from './hazards';
import { headOnlyNote, outOfReach, reachesHeadOnly } from './headOnly';
import { fitting, requireCapacity } from './capacity';
import { hasMoreToLose, type KeepingMove } from './keepingMove';
import { lastValueNotes, replacements } from './lastValue';
import { pagedStep, promptPaging, type Reach } from './pagedStep';
import { rowSlimmer } from './slimRow';
import { addressOf, readQueueFacts, type QueueFacts } from './queueFacts';
import { has, releaseWith } from '../../versions';

type Transfer = Extract<MessageOperation, { target: Queue }>;

const keeps = ({ kind, retry, lossy }: Transfer) => kind === 'move' && !retry && !lossy;

/** The broker reads only so far ahead into a paged queue, so a longer step would mostly miss. */
const mostFromHead = 100;

/** Writes by broker id. Each step reads the queues again, because the broker reports success for what it discards. */
export class ArtemisSingleMessages implements SingleMessageWrites {
  readonly slim = rowSlimmer();

  constructor(
    private readonly node: ArtemisNode,
    private readonly inventory: Inventory,
    private readonly keeping: KeepingMove,
  ) {}

  async stillWaiting(queue: Queue, rows: readonly MessageRow[], signal: AbortSignal): Promise<MessageRow[]> {
    const wanted = new Set(rows.map(({ brokerId }) => brokerId));
    const found: MessageRow[] = [];
    if (wanted.size === 0) return found;
    for await (const page of listAll(new QueueControl(this.node, queue, signal), filterForRows(this.node, rows))) {
      for (const { row } of page) if (wanted.has(row.brokerId)) found.push(row);
      if (found.length === wanted.size) break;
    }
    return found;
  }

  async assess(
    queue: Queue,
    operation: MessageOperation,
    count: number,
    signal: AbortSignal,
    rows: readonly MessageRow[] = [],
  ): Promise<Assessment> {
    const { node, inventory } = this;
    const [source] = await readQueueFacts(node, [queue], signal);
    refuseHazard(node, source, operation);
    const isSent = await this.sendsCopies(source, operation, rows, signal);
    const notes = !isSent && reachesHeadOnly(node, source, operation) ? [headOnlyNote(node, source, operation)] : [];
    if ('target' in operation) {
      const [target] = await readQueueFacts(node, [operation.target], signal);
      const capacity = await requireCapacity(node, target, count, signal);
      await this.usesBrokersRetry(source, operation, signal);
      const inexact = isSent && (await this.keeping.whyNoSend(queue, rows, target.queue, signal));
      if (inexact) throw unsafe(`Before ${releaseWith('copyById')}, a copy must be read and sent. ${inexact}`);
      const copiesFirst = keeps(operation) && rows.some(hasMoreToLose);
      return {
        notes: [...notes, ...capacity.notes, ...lastValueNotes(target)],
        destinations: [operation.target],
        copiesFirst,
      };
    }
    const { kind } = operation;
    if (kind !== 'dead-letter' && kind !== 'expire') return { notes, reach: notes, destinations: [] };
    const route = await failureRoute({ node, inventory }, source, { kind, sentTo: addressOf(queue), count }, signal);
    const names =
      route.queues.length > 0 ? listOf(route.queues.map(({ name }) => name)) : 'a queue that the broker creates';
    return {
      notes: [
        `They go to ${names}, on the address ${route.address}.`,
        ...notes,
        ...route.capacities.flatMap((each) => each.notes),
      ],
      destinations: route.queues,
    };
  }

  async prepare(
    queue: Queue,
    operation: MessageOperation,
    planned: readonly MessageRow[],
    signal: AbortSignal,
  ): Promise<PreparedStep> {
    const { node } = this;
    const [source, target] = await readQueueFacts(
      node,
      [queue, ...('target' in operation ? [operation.target] : [])],
      signal,
    );
    refuseHazard(node, source, operation);
    const isSent = await this.sendsCopies(source, operation, planned, signal);
    const headOnly = !isSent && reachesHeadOnly(node, source, operation);
    const { kind } = operation;
    const reach: Reach = headOnly
      ? { byId: mostFromHead, byFilter: false }
      : source.paging && kind !== 'deliver-now' && !isSent
        ? await pagedStep(node, source, planned, signal)
        : { byId: planned.length, byFilter: true };
    if (headOnly && !has(node, 'readsPagesAhead')) await promptPaging(node, source, signal);
    const rows = planned.slice(0, reach.byId);
    const notFound = headOnly ? outOfReach(node, operation) : gone;
    if ('target' in operation && target)
      return this.transferStep(source, target, operation, planned, { ...reach, notFound, isSent }, signal);
    if (kind === 'deliver-now') return deliverNowStep(node, source, rows, signal);
    if (kind === 'dead-letter' || kind === 'expire') return this.failureStep(source, kind, rows, notFound, signal);
    return (
      (reach.byFilter && (await batchRemove(node, source, planned, signal))) || {
        count: rows.length,
        send: (signal) => callById(node, queue, { signature: signatures.remove, rows, notFound }, signal),
      }
    );
  }

  /** Where the broker has no copy, or none that reaches its pages, a browser reads each message and it is sent again. */
  private async sendsCopies(
    source: QueueFacts,
    operation: MessageOperation,
    rows: readonly MessageRow[],
    signal: AbortSignal,
  ): Promise<boolean> {
    if (operation.kind !== 'copy') return false;
    if (!has(this.node, 'copyById')) return true;
    return (
      reachesHeadOnly(this.node, source, operation) &&
      (await this.keeping.whyNoSend(source.queue, rows, operation.target, signal)) === null
    );
  }

  private async transferStep(
    source: QueueFacts,
    target: QueueFacts,
    operation: Transfer,
    planned: readonly MessageRow[],
    { byId, byFilter, notFound, isSent }: Reach & { notFound: StepResult; isSent: boolean },
    signal: AbortSignal,
  ): Promise<PreparedStep> {
    const { node } = this;
    const capacity = await requireCapacity(node, target, 1, signal);
    const fit = planned.slice(
      0,
      fitting(
        [capacity],
        planned.map(({ size }) => size),
      ),
    );
    const [run, way] = keeps(operation)
      ? await this.keeping.lead(source, fit, signal)
      : [fit, isSent ? ('send' as const) : ('atomic' as const)];
    const settled = await this.leftAlone(source, target, way === 'copy' ? way : operation.kind, run, signal);
    const rows = run.slice(0, byId);
    if (way !== 'atomic') {
      if (!isSent) refuseHazard(node, source, { kind: 'remove' });
      return this.keeping.step({ source, target, way, removes: !isSent }, rows, { settled, notFound }, signal);
    }
    const retries = await this.usesBrokersRetry(source, operation, signal);
    const mayBatch = byFilter && operation.kind === 'move' && !retries && !settled.some(Boolean);
    // Rejecting duplicates would delete them from the source.
    const args = operation.kind === 'move' ? [target.queue.name, false] : [target.queue.name];
    const step: PreparedStep = (mayBatch && (await batchMove(node, source, run, target.queue, signal))) || {
      count: rows.length,
      send: (signal) =>
        exceptSettled(rows, settled, (open) =>
          retries
            ? this.brokersRetry(source.queue, open, signal)
            : callById(
                node,
                source.queue,
                { signature: signatures[operation.kind], rows: open, args, notFound },
                signal,
              ),
        ),
    };
    return {
      count: step.count,
      send: async (signal) =>
        confirmArrival(await step.send(signal), arrivalAt(node, target, run.slice(0, step.count)), signal),
    };
  }

  private async leftAlone(
    source: QueueFacts,
    target: QueueFacts,
    kind: Transfer['kind'],
    rows: readonly MessageRow[],
    signal: AbortSignal,
  ): Promise<(StepResult | null)[]> {
    let settled: (StepResult | null)[] = [];
    if (target.lastValueKey) {
      const whole = new Map((await this.stillWaiting(source.queue, rows, signal)).map((row) => [row.brokerId, row]));
      const verdicts = await replacements(
        this.node,
        target,
        rows.map(({ brokerId }) => whole.get(brokerId)),
        signal,
      );
      settled = rows.map(({ brokerId }, index) => (whole.has(brokerId) ? (verdicts[index] ?? null) : gone));
    }
    if (kind !== 'copy' || source.ScheduledCount === 0 || !has(this.node, 'reachesEveryMessage')) return settled;
    const scheduled = await listScheduled(new QueueControl(this.node, source.queue, signal));
    const ids = new Set(scheduled.map(({ row }) => row.brokerId));
    const waits = skipped('it now waits for redelivery, and copying it would hide it until the broker restarts');
    return rows.map(({ brokerId }, index) => (ids.has(brokerId) ? waits : (settled[index] ?? null)));
  }

  private async failureStep(
    source: QueueFacts,
    kind: 'dead-letter' | 'expire',
    planned: readonly MessageRow[],
    notFound: StepResult,
    signal: AbortSignal,
  ): Promise<PreparedStep> {
    const { node, inventory } = this;
    const address = planned[0]?.address ?? null;
    const sentTo = address ?? addressOf(source.queue);
    const route = await failureRoute({ node, inventory }, source, { kind, sentTo, count: 1 }, signal);
    const other = planned.findIndex((row) => row.address !== address);
    const alike = other < 0 ? planned : planned.slice(0, other);
    const rows = alike.slice(
      0,
      fitting(
        route.capacities,
        alike.map(({ size }) => size),
      ),
    );
    const added = async (signal: AbortSignal) =>
      (await queuesOn(node, route.address, signal)).reduce((sum, queue) => sum + (queue.added ?? 0), 0);
    const before = await added(signal);
    const only = route.queues.length === 1 ? route.queues[0] : undefined;
    const destination = {
      name: route.address,
      taken: async (signal: AbortSignal) => (await added(signal)) - before,
      dropped: async (signal: AbortSignal) => (only ? mayHaveDropped(node, only, rows, { signal }) : []),
    };
    const call = { signature: signatures[kind], rows, notFound };
    return {
      count: rows.length,
      send: async (signal) => confirmArrival(await callById(node, source.queue, call, signal), destination, signal),
    };
  }

  /**
   * A role may have the broker's own retry and no move. That call routes through the original address again, so it
   * serves only where the address leads to the one queue, and nothing can filter or divert on the way.
   */
  private async usesBrokersRetry(
    source: QueueFacts,
    { target, retry, byProperty }: Transfer,
    signal: AbortSignal,
  ): Promise<boolean> {
    const { node, inventory } = this;
    if (!retry || !(await roleProblem(node.management, queueResource(source.queue), signatures.move, signal)))
      return false;
    const [queues, diverts = []] = await Promise.all([inventory.queues(signal), inventory.diverts?.(signal)]);
    const bound = boundTo(addressOf(target), [...queues, ...diverts]);
    const floods = source.paging && !has(node, 'reachesEveryMessage');
    if (bound.length === 1 && bound[0]?.filter === null && !floods && !byProperty) return true;
    const risk = byProperty
      ? 'cannot go by a property'
      : floods
        ? 'would load a paging queue into its heap'
        : `could lose or duplicate messages on their way to ${target.name}`;
    throw unsafe(
      `Moving is not permitted to your user, and the broker's own retry ${risk}.`,
      "Ask the broker's administrator for a role that may call moveMessage.",
    );
  }

  /** The broker answers true even for a message that it left where it was. */
  private async brokersRetry(queue: Queue, rows: MessageRow[], signal: AbortSignal): Promise<StepResult[]> {
    const results = await callById(this.node, queue, { signature: signatures.retry, rows }, signal);
    const left = new Set((await this.stillWaiting(queue, rows, signal)).map(({ brokerId }) => brokerId));
    const stayed = failed("the broker's own retry left it where it was");
    return results.map((result, index) =>
      result.outcome === 'done' && left.has(rows[index]?.brokerId ?? '') ? stayed : result,
    );
  }
}
