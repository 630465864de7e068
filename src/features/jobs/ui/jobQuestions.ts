import { notFound } from '../../../base/errors';
import type { Job } from '../../../model/job';
import { formatTime } from '../../../base/time';
import type { Writes } from '../../../engine/writes/compose';
import type { Invocation } from '../../../workbench/commands/invocation';
import { pick } from '../../../workbench/prompts/ask';
import { setting } from '../../../workbench/settings';
import { statusBadge, tallyOf } from '../../../model/jobWords';

export const timeOf = (iso: string | null): string => formatTime(Date.parse(iso ?? ''), setting('timeZone'));

/** The newest job comes first, so that Enter takes it. `none` is the error where there is no job to choose. */
export function askJob(call: Invocation, placeholder: string, none: string, list: () => Promise<Job[]>) {
  return call.ask('job', async () => {
    const choices = (await list()).map((job) => ({
      label: job.title,
      icon: statusBadge(job).icon,
      description: `${statusBadge(job).label} · ${tallyOf(job)} · ${job.connection} · ${timeOf(job.createdAt)}`,
      value: job.id,
    }));
    if (choices.length === 0) throw notFound(none);
    return pick(choices, { placeholder });
  });
}

/** Asks for a connection only where none is given, and none is seen to lead to the job's broker. */
export async function askConnection(call: Invocation, { jobs, connections }: Writes, id: string): Promise<void> {
  if (call.args.connection !== undefined || call.args.connectionId !== undefined) return;
  if ((await connections.find(await jobs.get(id))) === undefined) await call.scope();
}
