import {
  halfMoved,
  isHalfMoved,
  itemOutcomes,
  untried,
  type ItemIdentity,
  type ItemOutcome,
  type JobItem,
  type TracedItem,
} from '../../model/job';
import { groupBy } from '../../base/groupBy';
import { mask } from '../../model/masking/structure';
import { type JournalRecord, type Runs, kindBeforeVersion3 } from './journal';

export interface ItemQuery {
  offset?: number;
  limit?: number;
  outcomes?: readonly ItemOutcome[];
  kind?: JobItem['kind'];
  /** Part of a message id, broker id, target or reason, in any case. */
  text?: string;
}

type Verdict = Pick<JobItem, 'outcome' | 'reason' | 'kind'>;

/** One reason, and how many items it holds for. */
export type Cause = Verdict & { count: number };

const pending: Verdict = { outcome: 'pending' };
const inStep: Verdict = { outcome: 'pending' };
const cutOff: Verdict = { outcome: 'unknown', reason: 'the job was cut off before the broker answered' };

/** The outcome of each item of one job, built from its journal's records. */
export class ItemStates {
  private planned: number | null = null;
  private version = 3;
  private identities: ItemIdentity[] = [];
  /** Items that share a result share its object. */
  private verdicts: Verdict[] = [];
  /** Kept only while an item's outcome is open. */
  private readonly traces = new Map<number, TracedItem['trace']>();
  /** Until such an item is done, no later result may hide that its target has a copy. */
  private readonly halfMoved = new Map<number, Verdict>();
  private tally = { unknown: 0, failed: 0, skipped: 0, pending: 0, done: 0 };

  constructor(private readonly job: string) {}

  get counts() {
    return { planned: this.planned, ...this.tally };
  }

  get mayHaveDoubled(): boolean {
    return this.halfMoved.size > 0 || this.verdicts.some(({ kind }) => kind === 'maybe-copied');
  }

  apply(record: JournalRecord): void {
    switch (record.type) {
      case 'plan':
        this.version = record.version;
        this.identities = [];
        this.resize(0);
        this.resize(record.planned ?? 0);
        this.planned = record.planned;
        break;
      case 'resize':
        this.resize(record.planned);
        break;
      case 'items':
        record.items.forEach((identity, offset) => (this.identities[record.from + offset] = identity));
        break;
      case 'step':
        this.setAll(record.runs, inStep);
        for (const [at, index] of record.trace ? itemsIn(record.runs).entries() : [])
          this.traces.set(index, { marks: record.trace?.marks ?? [], key: record.trace?.keys[at] ?? '' });
        break;
      case 'copied':
        for (const index of itemsIn(record.runs))
          this.halfMoved.set(index, halfMoved(this.identities[index]?.target ?? 'Its target'));
        break;
      case 'reopen':
        this.setAll(record.runs, pending);
        break;
      case 'result': {
        const { outcome, reason, kind = this.version < 3 ? kindBeforeVersion3(outcome, reason) : undefined } = record;
        this.setAll(record.runs, { outcome, reason, kind });
        break;
      }
      case 'end': {
        const rest = untried(record.reason);
        this.verdicts.forEach((verdict, index) => {
          if (verdict.outcome === 'pending') this.set(index, verdict === inStep ? cutOff : rest);
        });
      }
    }
  }

  outcomeOf(index: number): ItemOutcome | undefined {
    return this.verdicts[index]?.outcome;
  }

  /** Has the unmasked broker id, so it is for actions only. A report takes its items from `find`. */
  item(index: number): JobItem {
    const { ref = `${this.job}.${index}`, messageId = null, brokerId, target, label } = this.identities[index] ?? {};
    const { outcome, reason, kind } = this.verdicts[index] ?? pending;
    const known = Object.entries({ reason, kind, brokerId, target, label }).filter(([, value]) => value !== undefined);
    return { index, ref, messageId, outcome, ...Object.fromEntries(known) };
  }

  /** In plan order. */
  *all(): Generator<JobItem> {
    for (let index = 0; index < this.verdicts.length; index++) yield this.item(index);
  }

  /** Those whose outcome is not known or that are half moved, in plan order. */
  doubtful(): TracedItem[] {
    return this.verdicts.flatMap(({ outcome }, index) =>
      outcome === 'unknown' || this.halfMoved.has(index)
        ? { ...this.item(index), trace: this.traces.get(index), isCopied: this.halfMoved.has(index) }
        : [],
    );
  }

  /** The broker ids of the messages whose target has a copy or may have one, and that are not done. */
  mayBeHalfMoved(): string[] {
    return [...this.traces.keys(), ...this.halfMoved.keys()].flatMap((index) => this.identities[index]?.brokerId ?? []);
  }

  /** Why items were not done, commonest first. */
  causes(): Cause[] {
    const counts = new Map<Verdict, number>();
    for (const verdict of this.verdicts) if (verdict.reason) counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
    const same = groupBy(counts, ([{ outcome, reason }]) => `${outcome} ${reason}`);
    return [...same.values()]
      .map((parts) => ({ ...pending, ...parts[0]?.[0], count: parts.reduce((sum, [, count]) => sum + count, 0) }))
      .filter(({ outcome }) => outcome !== 'done')
      .sort((a, b) => b.count - a.count);
  }

  /** Problems first, and otherwise in plan order. */
  find({ offset = 0, limit = Infinity, outcomes = itemOutcomes, kind, text }: ItemQuery) {
    const wanted = text?.toLowerCase();
    const items: JobItem[] = [];
    let total = 0;
    for (const outcome of itemOutcomes.filter((each) => outcomes.includes(each) && this.tally[each] > 0)) {
      this.verdicts.forEach((verdict, index) => {
        if (verdict.outcome !== outcome || (kind && verdict.kind !== kind)) return;
        if (wanted && !this.textOf(index).includes(wanted)) return;
        if (total++ >= offset && items.length < limit) items.push(this.shown(index));
      });
    }
    return { items, total };
  }

  private shown(index: number): JobItem {
    return this.identities[index]?.brokerIdMasked ? { ...this.item(index), brokerId: mask } : this.item(index);
  }

  private textOf(index: number): string {
    const { messageId, brokerId, brokerIdMasked, target, label } = this.identities[index] ?? {};
    return [messageId, brokerIdMasked ? mask : brokerId, target, label, this.verdicts[index]?.reason]
      .join('\n')
      .toLowerCase();
  }

  private setAll(runs: Runs, verdict: Verdict): void {
    for (const [from, count] of runs) {
      const end = Math.min(from + count, this.verdicts.length);
      for (let index = from; index < end; index++) this.set(index, verdict);
    }
  }

  private set(index: number, given: Verdict): void {
    const before = this.verdicts[index];
    if (!before) return;
    if (isHalfMoved(given)) this.halfMoved.set(index, given);
    else if (given.outcome === 'done') this.halfMoved.delete(index);
    const isNotDone = given.outcome === 'skipped' || given.outcome === 'failed';
    const verdict = (isNotDone && this.halfMoved.get(index)) || given;
    this.tally[before.outcome]--;
    this.tally[verdict.outcome]++;
    this.verdicts[index] = verdict;
    if (verdict.outcome !== 'unknown') this.traces.delete(index);
  }

  private resize(planned: number): void {
    for (const { outcome } of this.verdicts.splice(planned)) this.tally[outcome]--;
    this.tally.pending += planned - this.verdicts.length;
    while (this.verdicts.length < planned) this.verdicts.push(pending);
    this.planned = planned;
  }
}

function itemsIn(runs: Runs): number[] {
  return runs.flatMap(([from, count]) => Array.from({ length: count }, (_, offset) => from + offset));
}
