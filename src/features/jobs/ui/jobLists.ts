import type { Job } from '../../../model/job';
import { gridOf, type ColumnOf } from '../../../model/view/cells';
import type { ActionLook, Drawing, Page } from '../../../workbench/panels/page';
import type { JobWatch } from '../../../workbench/writes/jobWatch';
import { briefOutcome, leftPaused, pausedBadge, statusBadge } from '../../../model/jobWords';
import type { CommandName } from '../../../workbench/commands/names';
import type { Block } from '../../../model/panel/view';
import { readJobs } from '../records';

/** The three records of what was written, as tabs of one another. */
export function recordTabs({ route }: Drawing) {
  const tabs = { jobs: 'Jobs', copies: 'Safety copies', audit: 'Audit trail' };
  return Object.entries(tabs).map(([page, label]) => ({ label, link: { page }, current: page === route.page }));
}

export const onRow = (page: Drawing, look: ActionLook, name: CommandName) =>
  page.command(look, name, ({ rows: [job] }) => ({ job }));

const jobColumns: ColumnOf<Job>[] = [
  {
    label: 'Outcome',
    width: 18,
    cell(job) {
      if (leftPaused(job).length > 0) return { value: null, badges: [pausedBadge] };
      const { tone } = statusBadge(job);
      return { value: briefOutcome(job), tone: tone === 'warning' || tone === 'error' ? tone : undefined };
    },
  },
  { label: 'Job', width: 30, cell: (job) => job.title },
  { label: 'Created', format: 'time', cell: (job) => Date.parse(job.createdAt) },
  { label: 'Connection', width: 10, cell: (job) => job.connection },
  { label: 'Reason', minor: true, cell: (job) => job.reason },
  { label: 'Change', minor: true, cell: (job) => job.changeReference },
];

/** A tab that is drawn from the jobs, and again whenever one changes. */
export function recordPage(
  id: string,
  title: string,
  watch: JobWatch,
  blocksOf: (page: Drawing) => Block[] | Promise<Block[]>,
): Page {
  const heading = { kind: 'Record of changes', title };
  return {
    id,
    heading: () => heading,
    initialState: () => ({}),
    follow: (_, redraw) => watch.follow(undefined, redraw),
    async render(page) {
      if (page.cause !== 'change') await watch.readAll(readJobs(page.engine.writes, page.caller));
      return { ...heading, tabs: recordTabs(page), blocks: await blocksOf(page) };
    },
  };
}

export function jobsPage(watch: JobWatch): Page {
  return recordPage('jobs', 'Jobs', watch, (page) => {
    const open = onRow(page, { label: 'Open the Job' }, 'readJob');
    const empty = 'There are no jobs yet. Every change to a broker is one.';
    return [{ type: 'table', id: 'Jobs', empty, open, ...gridOf(jobColumns, watch.jobs, ({ id }) => id) }];
  });
}
