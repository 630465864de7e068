import * as z from 'zod';
import { unsupported } from '../../base/errors';
import type { JolokiaRequest } from '../../transport/jolokia/client';
import {
  type ManagementAnswer,
  exec,
  isMissing,
  type ClassicManagement,
  read,
  systemProperty,
  valueOf,
} from './management';
import { firstRelease } from './versions';

const jobSchema = z.object({
  jobId: z.string(),
  destinationName: z.string().nullish(),
  next: z.string(),
  cronEntry: z.string().nullish(),
  period: z.number(),
  repeat: z.number(),
});
const jobsSchema = z.record(z.string(), jobSchema);
const attributeSchema = z.object({ AllJobs: jobsSchema }).transform(({ AllJobs }) => AllJobs);
export type ScheduledJob = z.infer<typeof jobSchema>;

/** To list jobs the broker reads every one from its store. Past this many, polls leave the counts unknown for a while. */
export const mostPolledJobs = 2000;
const restMs = 5 * 60_000;

/** How many jobs wait for each name, or `null` where that is unknown. A job does not say whether it means a queue or a topic. */
export type ScheduledCounts = Map<string, number> | null;

/** Finds out where jobs go, by their ids, on a release whose management does not say. */
export type Locate = () => Promise<Map<string, string>>;

/** The broker's one scheduler, which is off unless `schedulerSupport` is set. */
export class Scheduler {
  /** As last seen. */
  running: boolean | undefined;
  /** For all destinations, as last seen. */
  jobCount = 0;
  readonly mbean: string;
  private restUntil = 0;
  /** By job id, as `Locate` last found them. A job never changes its destination. */
  private located = new Map<string, string>();

  constructor(
    private readonly management: ClassicManagement,
    readonly namesDestinations: boolean,
  ) {
    this.mbean = `${management.broker},service=JobScheduler,name=JMS`;
  }

  get listRequest(): JolokiaRequest {
    return this.namesDestinations ? exec(this.mbean, 'getAllJobs(boolean)', true) : read(this.mbean, ['AllJobs']);
  }

  /** None or one, to go last in a bulk request whose answer `countsOf` reads. */
  pollRequests(): JolokiaRequest[] {
    return Date.now() < this.restUntil ? [] : [this.listRequest];
  }

  countsOf(answer: ManagementAnswer): ScheduledCounts {
    if (answer?.ok !== true && !isMissing(answer)) return null;
    const counts = new Map<string, number>();
    for (const { destinationName: name } of this.jobsOf(answer)) {
      if (!name) return null;
      counts.set(name, (counts.get(name) ?? 0) + 1);
    }
    return counts;
  }

  jobsOf(answer: ManagementAnswer): ScheduledJob[] {
    this.running = !isMissing(answer);
    if (!this.running) return [];
    const schema = this.namesDestinations ? jobsSchema : attributeSchema;
    const jobs = Object.values(valueOf(answer, schema, 'list of scheduled messages'));
    this.jobCount = jobs.length;
    this.restUntil = jobs.length > mostPolledJobs ? Date.now() + restMs : 0;
    return jobs.map((job) => (job.destinationName ? job : { ...job, destinationName: this.located.get(job.jobId) }));
  }

  /** Soonest first. `due` is `null` where the broker's time zone cannot be read, since its times name none. */
  async jobsFor(
    name: string,
    signal: AbortSignal,
    locate?: Locate,
  ): Promise<(ScheduledJob & { due: number | null })[]> {
    const [list, zone] = await this.management.bulk([this.listRequest, systemProperty('user.timezone')], signal);
    let jobs = this.jobsOf(list);
    if (locate && jobs.some(({ destinationName }) => !destinationName)) {
      this.located = await locate();
      // A job that has run meanwhile gave no copy, and one that is new need not be listed.
      const earlier = new Set(jobs.map(({ jobId }) => jobId));
      const [again] = await this.management.bulk([this.listRequest], signal);
      jobs = this.jobsOf(again).filter(({ jobId }) => earlier.has(jobId));
    }
    if (jobs.some(({ destinationName }) => !destinationName)) {
      throw unsupported(
        `Before ${firstRelease('jobDestinations')}, the broker's management does not say where a scheduled message goes.`,
        locate ? 'The scheduler did not show them all over OpenWire either.' : 'Add "brokerUrl" to the connection.',
      );
    }
    return jobs
      .filter((job) => job.destinationName === name)
      .sort((a, b) => a.next.localeCompare(b.next) || a.jobId.localeCompare(b.jobId, 'en', { numeric: true }))
      .map((job) => ({
        ...job,
        due: zone?.ok && typeof zone.value === 'string' ? timeIn(job.next, zone.value) : null,
      }));
  }
}

/** Reads `yyyy-MM-dd HH:mm:ss` as a clock in one of Java's zones shows it. */
export function timeIn(text: string, timeZone: string): number | null {
  const asUtc = (clock: string) => Date.parse(`${clock.replace(' ', 'T')}Z`);
  const fixed = /^GMT([+-]\d\d:\d\d)$/.exec(timeZone)?.[1];
  try {
    const format = new Intl.DateTimeFormat('sv-SE', {
      timeZone: fixed ? 'UTC' : timeZone,
      dateStyle: 'short',
      timeStyle: 'medium',
    });
    const wall = fixed ? Date.parse(`${text.replace(' ', 'T')}${fixed}`) : asUtc(text);
    const offsetAt = (time: number) => asUtc(format.format(time)) - time;
    return wall - offsetAt(wall - offsetAt(wall));
  } catch {
    return null;
  }
}
