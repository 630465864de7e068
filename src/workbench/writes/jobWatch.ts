import { Emitter, type Subscription } from '../../base/emitter';
import { hasEnded, type Job } from '../../model/job';
import { toQueuescopeError } from '../../base/errors';
import type { Engine } from '../../engine/engine';
import type { Shared } from '../workbench';

/** A job changes at every step, which is far more often than anyone can read. */
const redrawMs = 400;
/** The jobs of other windows give no event. */
const pollMs = 2000;
const pollsPerListing = 15;

/** The jobs as the screens last saw them. It reads files alone, and polls them only while a screen follows it. */
export class JobWatch {
  /** Fires with the ids of the jobs that changed. */
  private readonly changed = new Emitter<ReadonlySet<string>>();
  readonly onDidChange = this.changed.event;
  private known = new Map<string, Job>();
  private readonly stale = new Set<string>();
  private readonly subscriptions: Subscription[];
  private flush: NodeJS.Timeout | undefined;
  private poll: NodeJS.Timeout | undefined;
  private followers = 0;
  private polls = 0;

  constructor(private readonly engine: Engine) {
    const { writes } = engine;
    this.subscriptions = [
      writes.jobs.onDidChange((id) => this.touch(id)),
      writes.jobs.onDidStart(({ job }) => this.touch(job.id)),
      writes.copies.onDidChange(() => this.changed.fire(new Set(this.known.keys()))),
    ];
  }

  /** Newest first. */
  get jobs(): Job[] {
    return [...this.known.values()].sort((a, b) => (a.createdAt < b.createdAt ? 1 : -1));
  }

  async readAll(listing = this.engine.writes.jobs.list()): Promise<void> {
    const before = this.known;
    this.known = new Map((await listing).map((job) => [job.id, structuredClone(job)]));
    const ids = [...new Set([...before.keys(), ...this.known.keys()])];
    const differing = ids.filter((id) => JSON.stringify(before.get(id)) !== JSON.stringify(this.known.get(id)));
    if (differing.length > 0) this.changed.fire(new Set(differing));
  }

  /** `id` is `undefined` for every job. A job is also drawn again when a restore of it changes. */
  follow(id: string | undefined, redraw: () => void): Subscription {
    const concerns = (changed: string) => changed === id || this.known.get(changed)?.subject === id;
    const subscription = this.onDidChange((ids) => (id === undefined || [...ids].some(concerns)) && redraw());
    if (id !== undefined) this.touch(id);
    if (this.followers++ === 0) this.poll = setInterval(() => this.look(), pollMs);
    return {
      dispose: () => {
        subscription.dispose();
        if (--this.followers === 0) clearInterval(this.poll);
      },
    };
  }

  /** Has the screens of a job drawn again, even where its record has not changed. */
  announce(id: string): void {
    this.changed.fire(new Set([id]));
  }

  touch(id: string): void {
    this.stale.add(id);
    this.flush ??= setTimeout(() => void this.readStale(), redrawMs);
  }

  dispose(): void {
    clearTimeout(this.flush);
    clearInterval(this.poll);
    for (const subscription of this.subscriptions) subscription.dispose();
  }

  private look(): void {
    const failed = (error: unknown) =>
      this.engine.host.log.warn(`Listing the jobs: ${toQueuescopeError(error).message}`);
    if (++this.polls % pollsPerListing === 0) this.readAll().catch(failed);
    else for (const job of this.known.values()) if (!hasEnded(job)) this.touch(job.id);
  }

  private async readStale(): Promise<void> {
    const ids = [...this.stale];
    this.stale.clear();
    this.flush = undefined;
    const differing = new Set<string>();
    for (const id of ids) {
      // A job that could not start leaves nothing behind.
      const job = await this.engine.writes.jobs.get(id).catch(() => undefined);
      if (JSON.stringify(job) !== JSON.stringify(this.known.get(id))) differing.add(id);
      if (job) this.known.set(id, structuredClone(job));
      else this.known.delete(id);
    }
    if (differing.size > 0) this.changed.fire(differing);
  }
}

export const sharedJobWatch: Shared<JobWatch> = ({ engine }) => new JobWatch(engine);
