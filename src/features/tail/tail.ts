import { randomUUID } from 'node:crypto';
import { bodyRuleFor } from '../../model/body/hints';
import type { BodyReader } from '../../model/body/reader';
import type { OpenTail, Tailing, TailPlan, Unseen } from '../../model/capabilities/tailing';
import type { ConnectionProfile } from '../../model/connection/profile';
import { notFound, type QueuescopeError, settle } from '../../base/errors';
import type { Scope } from '../../engine/reads/scope';
import type { ShownMessage } from '../../engine/reads/shown';
import { type TailedMessage, TailBuffer, tailLimits } from './buffer';
import { tailRefusal } from './permission';
import { TailView } from './view';

export type TailReading = Awaited<ReturnType<Tail['read']>>;

export interface TailEvents {
  profile(): ConnectionProfile;
  reader(queue: string): Promise<BodyReader>;
  changed(): void;
  failed(error: QueuescopeError): void;
}

const recountMs = 3000;
/** A busy tail is drawn several times a second, which is too often to look at the workspace's schemas. */
const rereadSchemasMs = 5000;
const countDeadlineMs = 10_000;

/** One address being watched, and what has arrived. Its messages stay readable after it has ended. */
export class Tail {
  /** `null` while it runs. `failure` is why it ended by itself. */
  ended: { failure: QueuescopeError | null } | null = null;
  /** Since the start. */
  total = 0;
  private readonly id = randomUUID();
  private shown = new TailBuffer();
  /** What arrives during a pause, so that the rows on screen stay where they are. */
  private held: TailBuffer | null = null;
  private unseen: Unseen = { missed: 0, leftOut: 0 };
  private unseenAtClear = this.unseen;
  private counting = false;
  private countedAt = 0;
  private view: TailView | undefined;
  private viewCheckedAt = 0;
  private link: OpenTail | undefined;

  constructor(
    readonly scope: Scope,
    readonly plan: TailPlan,
    private readonly tailing: Tailing,
    private readonly events: TailEvents,
  ) {}

  get paused(): boolean {
    return this.held !== null;
  }

  async open(signal: AbortSignal): Promise<void> {
    const onMessage = (bytes: Uint8Array, size: number) => {
      (this.held ?? this.shown).add({ number: ++this.total, time: Date.now(), bytes, size });
      this.events.changed();
    };
    const onFailure = (error: QueuescopeError) => this.events.failed(error);
    const listener = { mostBytes: tailLimits.messageBytes, onMessage, onFailure };
    this.link = await this.tailing.open(this.plan, listener, signal);
  }

  async close(failure: QueuescopeError | null): Promise<void> {
    this.ended = { failure };
    this.setPaused(false);
    await this.link?.close();
  }

  setPaused(paused: boolean): void {
    if (!paused && this.held) this.shown.absorb(this.held);
    this.held = paused ? (this.held ?? new TailBuffer()) : null;
    this.events.changed();
  }

  clear(): void {
    this.shown = new TailBuffer();
    this.held &&= new TailBuffer();
    this.unseenAtClear = this.unseen;
    this.events.changed();
  }

  /**
   * Asks the broker what it has dropped or left out. A failure leaves the last count, since the link reports its own.
   */
  async countMissed(signal: AbortSignal): Promise<void> {
    const outcome = this.link && !this.ended ? await settle(this.link.unseen(signal)) : undefined;
    if (outcome?.ok) this.unseen = { ...outcome.value, missed: Math.max(this.unseen.missed, outcome.value.missed) };
  }

  /** Schedules a refresh of the missed count. Nobody waits for it, so a busy broker delays no drawing. */
  watchMissed(): void {
    if (this.counting || Date.now() - this.countedAt < recountMs) return;
    const before = this.unseen;
    this.counting = true;
    void this.countMissed(AbortSignal.timeout(countDeadlineMs)).then(() => {
      [this.counting, this.countedAt] = [false, Date.now()];
      if (this.unseen.missed !== before.missed || this.unseen.leftOut !== before.leftOut) this.events.changed();
    });
  }

  /** `filter` is text to find in ids, properties and bodies, in any case. */
  async read(filter = '') {
    const view = await this.allowedView();
    const term = filter.trim().toLowerCase();
    const { arrivals, dropped } = this.shown;
    const waiting = this.held ? this.held.arrivals.length + this.held.dropped : 0;
    const verdicts = arrivals.map((arrival) => (term === '' ? undefined : view.match(arrival, term)));
    return {
      /** Newest first. */
      rows: arrivals
        .flatMap((arrival, at) => {
          const found = verdicts[at];
          return found === null || found === 'unread' ? [] : [{ ...view.row(arrival), found }];
        })
        .reverse(),
      /** Left out by the filter, although their bodies could not be read. */
      unsearched: verdicts.filter((verdict) => verdict === 'unread').length,
      /** In the buffer, whether or not the filter matches them. */
      kept: arrivals.length,
      /** Since the start, or the last Clear. */
      received: arrivals.length + dropped + waiting,
      /** Pushed out of the buffer by newer ones. */
      dropped: dropped + (this.held?.dropped ?? 0),
      /** Dropped or expired on the broker before they could be read. */
      missed: this.unseen.missed - this.unseenAtClear.missed,
      /** Sent to the address, and of a kind that the plan leaves out. */
      leftOut: Math.max(0, this.unseen.leftOut - this.unseenAtClear.leftOut),
      /** Arrived since the pause. */
      waiting,
      searchesWholeBodies: view.searchesWholeBodies,
    };
  }

  async message(ref: string): Promise<ShownMessage> {
    const arrival = this.shown.arrivals.find((each) => this.refOf(each) === ref);
    if (!arrival) throw messageGone();
    return (await this.allowedView()).message(arrival);
  }

  /** All that it holds, oldest first. */
  async *messages(): AsyncGenerator<ShownMessage, void> {
    const view = await this.allowedView();
    for (const arrival of [...this.shown.arrivals]) yield view.message(arrival);
  }

  /** By the rules and schemas as they are now, not as they were when a message arrived. */
  private async allowedView(): Promise<TailView> {
    if (this.view?.profile === this.events.profile() && Date.now() < this.viewCheckedAt + rereadSchemasMs)
      return this.view;
    this.viewCheckedAt = Date.now();
    const { address, queues } = this.plan;
    const ruled = [...queues, address].find((name) => bodyRuleFor(this.events.profile(), name));
    const reader = await this.events.reader(ruled ?? address);
    const profile = this.events.profile();
    if (this.view?.profile === profile && this.view.reader.schemas === reader.schemas) return this.view;
    const refusal = tailRefusal(profile, this.plan.address, this.plan.queues);
    if (refusal) throw refusal;
    return (this.view = new TailView(profile, reader, this.plan, this.tailing, (arrival) => this.refOf(arrival)));
  }

  private refOf({ number }: TailedMessage): string {
    return `${this.id}.${number}`;
  }
}

export function messageGone(): QueuescopeError {
  return notFound('The tail no longer holds this message.', 'Pause a tail to keep its messages from being pushed out.');
}
