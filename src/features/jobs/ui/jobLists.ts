import type { Job } from '../../../model/job';
import { gridOf, type ColumnOf } from '../../../model/view/cells';
import type { ActionLook, Drawing, Page } from '../../../workbench/panels/page';
import type { JobWatch } from '../../../workbench/writes/jobWatch';
import { leftPaused, pausedBadge, statusBadge, tallyOf } from '../../../workbench/writes/jobWords';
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
  { label: 'Created', format: 'time', cell: (job) => Date.parse(job.createdAt) },
  { label: 'Job', width: 30, cell: (job) => job.title },
  {
    label: 'Status',
    width: 14,
    cell(job) {
      const badge = leftPaused(job).length > 0 ? pausedBadge : statusBadge(job);
      return job.status === 'completed' && badge !== pausedBadge ? badge.label : { value: null, badges: [badge] };
    },
  },
  { label: 'Result', cell: (job) => (job.status === 'scheduled' ? null : tallyOf(job)) },
  { label: 'Connection', width: 10, cell: (job) => job.connection },
  { label: 'Reason', cell: (job) => job.reason },
  { label: 'Change', width: 10, cell: (job) => job.changeReference },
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
