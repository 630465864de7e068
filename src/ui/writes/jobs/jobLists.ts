import * as vscode from 'vscode';
import type { Job } from '../../../core/jobs/report';
import { formatBytes, listOf, plural } from '../../../core/text';
import { gridOf, type ColumnOf } from '../../../core/view/cells';
import type { SafetyCopy } from '../../../services/safety/safetyCopies';
import type { ActionLook, Drawing, Page } from '../../panels/page';
import { jobRoute } from './jobRoute';
import type { JobWatch } from './jobWatch';
import { statusBadge, tallyOf } from './jobWords';

/** The three records of what was written, as tabs of one another. */
export function recordTabs({ route }: Drawing) {
  const tabs = { jobs: 'Jobs', copies: 'Safety copies', audit: 'Audit trail' };
  return Object.entries(tabs).map(([page, label]) => ({ label, link: { page }, current: page === route.page }));
}

const onRow = (page: Drawing, look: ActionLook, name: string) =>
  page.command(look, name, ({ rows: [job] }) => ({ job }));

const jobColumns: ColumnOf<Job>[] = [
  { label: 'Created', format: 'time', cell: (job) => Date.parse(job.createdAt) },
  { label: 'Job', width: 30, cell: (job) => job.title },
  {
    label: 'Status',
    width: 14,
    cell: (job) => (job.status === 'completed' ? statusBadge(job).label : { value: null, badges: [statusBadge(job)] }),
  },
  { label: 'Result', cell: (job) => (job.status === 'scheduled' ? null : tallyOf(job)) },
  { label: 'Connection', width: 10, cell: (job) => job.connection },
  { label: 'Reason', cell: (job) => job.reason },
  { label: 'Change', width: 10, cell: (job) => job.changeReference },
];

export function jobsPage(watch: JobWatch): Page {
  const heading = { kind: 'Record of changes', title: 'Jobs' };
  return {
    id: 'jobs',
    identity: [],
    heading: () => heading,
    polls: () => false,
    initialState: () => ({}),
    follow: (_, redraw) => watch.follow(undefined, redraw),
    async render(page) {
      if (page.cause !== 'change') await watch.readAll();
      const { jobs } = watch;
      const { columns, rows } = gridOf(jobColumns, jobs, ({ id }) => id);
      const links = jobs.map(jobRoute);
      const table = { columns, rows: rows.map((row, index) => ({ ...row, link: links[index] })) };
      const empty = 'There are no jobs yet. Every change to a broker is one.';
      return { ...heading, tabs: recordTabs(page), blocks: [{ type: 'table', id: 'Jobs', empty, ...table }] };
    },
  };
}

const copyColumns: ColumnOf<SafetyCopy>[] = [
  { label: 'Taken', format: 'time', cell: (copy) => Date.parse(copy.createdAt) },
  { label: 'Queue', width: 20, cell: (copy) => listOf(copy.queues) },
  { label: 'Connection', width: 10, cell: (copy) => copy.connection },
  { label: 'Messages', format: 'count', cell: (copy) => copy.messages },
  { label: 'Size', format: 'bytes', cell: (copy) => copy.bytes },
  { label: 'Kept until', format: 'time', cell: (copy) => Date.parse(copy.expiresAt) },
];

const copiesHeading = { kind: 'Record of changes', title: 'Safety Copies' };

export const copiesPage: Page = {
  id: 'copies',
  identity: [],
  heading: () => copiesHeading,
  polls: () => false,
  initialState: () => ({}),
  follow: ({ services }, redraw) => services.writes.copies.onDidChange(redraw),
  async render(page) {
    const { copies } = page.services.writes;
    const all = await copies.list();
    const used = all.reduce((sum, { bytes }) => sum + bytes, 0);
    const limits = page.action({ label: 'Change the Limits', icon: 'gear', look: 'icon' }, () =>
      vscode.commands.executeCommand('workbench.action.openSettings', 'queuescope.safetyCopies'),
    );
    const text = `${plural(all.length, 'copy', 'copies')}, ${formatBytes(used)} of ${formatBytes(copies.mostBytes)}. The oldest go first when room runs out.`;
    return {
      ...copiesHeading,
      tabs: recordTabs(page),
      blocks: [
        { type: 'toolbar', text, actions: [limits] },
        {
          type: 'table',
          id: 'Safety copies',
          empty: 'There is no safety copy. One is kept before a delete or a purge, so that it can be undone.',
          open: onRow(page, { label: 'Open the Job' }, 'readJob'),
          rowActions: [
            onRow(page, { label: 'Restore…', icon: 'discard', look: 'icon' }, 'restore'),
            onRow(
              page,
              { label: 'Discard Copy…', icon: 'trash', look: 'menu', destructive: true },
              'discardSafetyCopy',
            ),
          ],
          ...gridOf(copyColumns, all, ({ job }) => job),
        },
      ],
    };
  },
};
