import { hasEnded, type Job } from '../../../model/job';
import type { Writes } from '../../../engine/writes/compose';
import type { SafetyCopy } from '../../../engine/copies/safetyCopies';
import { copyStateOf, type CopyState } from './copyState';

/** What can still be done about a job. */
export interface JobOffer {
  job: Job;
  resumable: boolean;
  copy: SafetyCopy | undefined;
  /** For a job that kept a safety copy, even one that has gone. */
  copyState: CopyState | undefined;
}

/** Keeps its answers until a job changes, since each may read a long journal. */
export class JobOffers {
  private readonly known = new Map<string, { key: string; offer: JobOffer }>();

  constructor(private readonly writes: Pick<Writes, 'jobs' | 'copies' | 'resuming'>) {}

  /** `all` is every job, newest first. `listed` are the safety copies, where the caller has them. */
  async of(wanted: readonly Job[], all: readonly Job[], listed?: SafetyCopy[]): Promise<JobOffer[]> {
    const needsCopies = wanted.some((job) => job.safetyCopy && hasEnded(job));
    const copies = listed ?? (needsCopies ? await this.writes.copies.list() : []);
    const offers: JobOffer[] = [];
    for (const job of wanted) {
      const copy = copies.find((each) => each.job === job.id);
      const key = JSON.stringify([job, copy, all.filter(({ subject }) => subject === job.id)]);
      const known = this.known.get(job.id);
      const offer = known?.key === key ? known.offer : await this.read(job, copy, all);
      this.known.set(job.id, { key, offer });
      offers.push(offer);
    }
    return offers;
  }

  /** Newest first, the jobs that `fit` and whose offer `has` something. */
  async jobsWith(fits: (job: Job) => boolean, has: (offer: JobOffer) => unknown): Promise<Job[]> {
    const all = await this.writes.jobs.list();
    return (await this.of(all.filter(fits), all)).filter(has).map(({ job }) => job);
  }

  private async read(job: Job, copy: SafetyCopy | undefined, all: readonly Job[]): Promise<JobOffer> {
    const { jobs, resuming } = this.writes;
    if (!hasEnded(job)) return { job, resumable: false, copy: undefined, copyState: undefined };
    const resumable = job.status !== 'completed' && (await resuming.canResume(job.id));
    return { job, resumable, copy, copyState: job.safetyCopy ? await copyStateOf(jobs, all, job, copy) : undefined };
  }
}
