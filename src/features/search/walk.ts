import { isKind, type QueuescopeError, toQueuescopeError, unsafe } from '../../base/errors';
import type { Schemas } from '../../model/body/schema';
import type { Criteria } from './matching/criteria';
import { plural } from '../../base/text';
import { unlistedInFlight } from '../../model/topology';
import { isWhole, whyPartial, type Coverage } from '../../model/coverage';
import type { Caller } from '../../engine/host';
import type { HeldPlace, Scans, ScanTarget } from '../../engine/reads/scans';
import { visibilityOf } from '../../engine/reads/shown';
import type { QueuePlan } from './plan';
import type { SearchProgress } from './progress';
import type { SearchTask } from './threadProtocol';
import type { ThreadReader } from './threadReader';

/** What is the same for every queue of a search. */
export interface WalkOrder extends Pick<SearchTask, 'profile' | 'criteria' | 'previewBytes' | 'links'> {
  /** The most scheduled or in-flight messages of a queue to ask for. */
  mostHeld: number;
  schemas: Schemas;
}

/** A broker that has lost count of a queue may say that it is empty. */
function isEmpty({ queue }: ScanTarget, count: number | null): boolean {
  return count === 0 && (queue.deliveringCount ?? 0) >= 0;
}

/** These errors would only recur at the next queue, each time after the same wait. */
function endsAll(error: QueuescopeError, { mode }: Criteria): boolean {
  return isKind(error, 'storage', 'timeout', 'internal') || (error.kind === 'limit' && mode === 'regex');
}

/** Searches one queue after another, each in the best way that it allows. */
export class SearchWalk {
  /** By node, why its messaging port failed, so that it is not waited for again at every queue. */
  private readonly deadPorts = new Map<string | null, string>();

  constructor(
    private readonly scans: Scans,
    private readonly reader: ThreadReader,
    private readonly progress: SearchProgress,
    private readonly order: WalkOrder,
    private readonly caller: Caller,
  ) {}

  /** A queue that fails becomes a gap. It rejects where that leaves nothing scanned at all. */
  async through(plans: readonly QueuePlan[]): Promise<void> {
    const { progress } = this;
    const failures: QueuescopeError[] = [];
    for (const plan of plans) {
      const { target } = plan;
      if (isEmpty(target, target.queue.messageCount) && !target.uncounted) continue;
      if (failures.some((error) => endsAll(error, this.order.criteria))) {
        progress.gap(target, 'The search had ended.', { skipped: true });
        continue;
      }
      const before = progress.results.scanned;
      try {
        await this.queue(plan);
      } catch (cause) {
        const error = toQueuescopeError(cause);
        if (error.kind === 'cancelled') throw error;
        failures.push(error);
        progress.gap(target, error.message, { skipped: progress.results.scanned === before });
      }
    }
    if (failures[0] && progress.results.scanned === 0) throw failures[0];
  }

  private async queue(plan: QueuePlan): Promise<void> {
    const { target, needs, fields, narrowed } = plan;
    const { name, address, waitingCount, scheduledCount } = target.queue;
    const { mostHeld, schemas, ...task } = this.order;
    await this.scans.admit(target, { action: task.links ? 'follow' : 'search', queue: name, needs }, this.caller);
    const sought = await this.sought(plan);
    await this.reader.begin(
      { kind: 'search', ...task, queue: name, address: address ?? name, fields, sought },
      schemas,
    );
    if (narrowed) this.progress.gap(target, narrowed);
    if (!isEmpty(target, waitingCount)) await this.waiting(target);
    if (target.uncounted) this.progress.gap(target, target.uncounted);
    await this.held(plan, 'scheduled', scheduledCount ?? 0);
    await this.held(plan, 'in-flight', unlistedInFlight(target.queue) ?? 0);
  }

  private async sought({ target, fields }: QueuePlan): Promise<SearchTask['sought']> {
    const { messageId, term, mode = 'text' } = this.order.criteria;
    const id = messageId ?? (mode === 'text' && fields.includes('messageId') ? term : undefined);
    const isListed = target.unavailableReason !== null || this.deadPorts.has(target.node);
    if (id === undefined || isListed || isEmpty(target, target.queue.waitingCount)) return undefined;
    try {
      const thorough = messageId !== undefined || this.order.criteria.fields?.length === 1;
      const found = await this.scans.withBrokerId(target, id, thorough, this.caller);
      if (found && !found.raw) throw unsafe(found.notice ?? 'It could not be read whole.');
      return found?.raw ? { raw: new Uint8Array(found.raw), row: found.row } : undefined;
    } catch (error) {
      if (isKind(error, 'cancelled', 'not-found', 'internal')) throw error;
      const why = toQueuescopeError(error).problem;
      return void this.progress.gap(target, `A message with that broker’s id may have been missed. ${why}`);
    }
  }

  private async waiting(target: ScanTarget): Promise<void> {
    const { progress, reader } = this;
    const before = progress.results.scanned;
    progress.enter(target, 'waiting');
    const read = target.unavailableReason ?? this.deadPorts.get(target.node) ?? (await this.whole(target));
    let coverage: Coverage;
    if (typeof read === 'string') {
      const { selector } = this.order.criteria;
      const listed = target.listsNoContent ? 'ids and times' : 'the start of each body and value';
      const why = `Only what the broker lists was searched, which is ${listed}. ${read}`;
      if (!target.metadataOnly) progress.gap(target, why);
      coverage = await this.scans.listed(target, selector, this.caller, (rows) =>
        reader.read(rows.map((row) => ({ row }))),
      );
    } else coverage = read;
    if (isWhole(coverage)) progress.expect(progress.results.scanned - before);
    else progress.gap(target, whyPartial(coverage));
  }

  /** Resolves to a sentence where not one whole message could be had, and the rows may still be read. */
  private async whole(target: ScanTarget): Promise<Coverage | string> {
    const { profile, criteria } = this.order;
    const { selector, from, to } = criteria;
    // A count of what the broker matched would give away an id that masking hides.
    const { messageId, term } = visibilityOf(profile, target.queue.name) === 'exact' ? criteria : {};
    const before = this.progress.results.scanned;
    try {
      return await this.scans.whole(
        target,
        { selector, from, to, messageId, soughtId: messageId ?? term },
        this.reader,
        this.caller,
      );
    } catch (cause) {
      const error = toQueuescopeError(cause);
      const started = this.progress.results.scanned > before;
      if (started || isKind(error, 'cancelled', 'not-found', 'invalid-input', 'limit', 'internal')) throw error;
      if (!isKind(error, 'unsafe', 'unsupported', 'not-permitted', 'broker'))
        this.deadPorts.set(target.node, error.message);
      return error.message;
    }
  }

  private async held({ target, fields }: QueuePlan, place: HeldPlace, count: number): Promise<void> {
    if (count <= 0) return;
    const { progress } = this;
    const { criteria, mostHeld } = this.order;
    const gap = (number: number, what: string) =>
      void progress.gap(target, `${plural(number, `${place} message`)} ${what}`);
    if (count > mostHeld) {
      progress.heldLeft += count;
      return gap(count, 'went unsearched, because the broker can only send them all at once.');
    }
    const held = await this.scans.held(target, place, criteria.selector, this.caller);
    if (!held) return gap(count, 'went unsearched: the broker does not list them.');
    const { rows, undecided } = held;
    progress.enter(target, place);
    progress.expect(rows.length + undecided);
    if (undecided > 0) gap(undecided, 'went unsearched: the listing shows too little to test the selector.');
    const unshown = rows.filter(({ preview }) => preview?.cut !== false).length;
    if (unshown > 0 && (fields.includes('payload') || criteria.payload !== undefined)) {
      gap(unshown, "could be matched by id and properties only: the broker does not show such a message's body.");
    }
    await this.reader.read(rows.map((row) => ({ row })));
  }
}
