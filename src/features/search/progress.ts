import type { ConnectionProfile } from '../../model/connection/profile';
import { unlistedInFlight } from '../../model/topology';
import type { MessagePlace } from '../../engine/reads/refs';
import type { ScanTarget } from '../../engine/reads/scans';
import { Redactor } from '../../engine/reads/shown';
import { type SearchGap, unreadReason } from './coverage';
import type { Results } from './results';
import { type Budget, type Flaw, flawsOf, type Step } from './threadProtocol';

const places: MessagePlace[] = ['waiting', 'scheduled', 'in-flight'];

/** The messages being scanned: those in one state in one queue. */
interface Stretch {
  target: ScanTarget;
  place: MessagePlace;
  redactor: Redactor;
  expected: number;
  flaws: Map<Flaw, { count: number; gap: SearchGap }>;
}

/** `null` where the broker does not tell. */
function sizeOf({ queue }: ScanTarget, place: MessagePlace): number | null {
  const size = {
    waiting: queue.waitingCount ?? queue.messageCount,
    scheduled: queue.scheduledCount ?? 0,
    'in-flight': unlistedInFlight(queue) ?? 0,
  }[place];
  return size && Math.max(0, size);
}

/** How far a search has got, and what it has had to leave out. */
export class SearchProgress {
  readonly gaps: SearchGap[] = [];
  queueCount = 0;
  /** Scheduled and in-flight messages that were too many to ask for. */
  heldLeft = 0;
  private expected: number | null = null;
  private stretch: Stretch | undefined;

  constructor(
    readonly results: Results,
    private readonly profile: ConnectionProfile,
    private readonly changed: () => void,
    private readonly takeLinks?: (queue: string, links: number[]) => void,
  ) {}

  /** How many messages there are to scan. A queue counts in full until the broker has said how many of it match. */
  get total(): number | null {
    return this.expected === null ? null : Math.max(this.expected, this.results.scanned);
  }

  /** The name of the queue being scanned. */
  get current(): string | undefined {
    return this.stretch?.target.queue.name;
  }

  start(targets: readonly ScanTarget[]): void {
    const sizes = targets.flatMap((target) => places.map((place) => sizeOf(target, place)));
    this.expected = sizes.includes(null) ? null : sizes.reduce<number>((sum, size) => sum + (size ?? 0), 0);
    this.queueCount = targets.length;
    this.changed();
  }

  /** Says which messages come next. */
  enter(target: ScanTarget, place: MessagePlace): void {
    const redactor = new Redactor(this.profile, target.queue.name);
    this.stretch = { target, place, redactor, expected: sizeOf(target, place) ?? 0, flaws: new Map() };
  }

  gap({ queue, node }: ScanTarget, reason: string, more?: Pick<SearchGap, 'skipped' | 'namesQueue'>): SearchGap {
    const gap = { queue: queue.name, node, reason, ...more };
    this.gaps.push(gap);
    return gap;
  }

  budget(): Budget {
    return this.results.budget;
  }

  expect(count: number): void {
    if (!this.stretch) return;
    if (this.expected !== null) this.expected += count - this.stretch.expected;
    this.stretch.expected = count;
    this.changed();
  }

  take(step: Step): void {
    if (!this.stretch) return;
    const { target, place, redactor, flaws } = this.stretch;
    this.results.add(step, target, place, redactor);
    if (step.links) this.takeLinks?.(target.queue.name, step.links);
    for (const [flaw, count] of flawsOf(step.flaws)) {
      const entry = flaws.get(flaw) ?? { count: 0, gap: this.gap(target, '') };
      entry.gap.reason = unreadReason(flaw, (entry.count += count), 'searched in full');
      flaws.set(flaw, entry);
    }
    this.changed();
  }
}
