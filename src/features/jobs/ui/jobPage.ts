import { placeOf } from '../../../model/connection/writePolicy';
import { hasEnded, type Job } from '../../../model/job';
import { rich, type Fact } from '../../../model/view/cells';
import type { Button, Block } from '../../../model/panel/view';
import type { Page, PageContext } from '../../../workbench/panels/page';
import { tabbed } from '../../../workbench/panels/parts';
import { takesSelection } from '../../../workbench/writes/catalog';
import type { Writing } from '../../../workbench/writes/writing';
import { bannersOf, onJob } from './jobBanners';
import { isLong, itemBlocks, type ItemsState } from './jobItems';
import type { JobOffers } from './jobOffers';
import { sharedCauses } from './jobOutcome';
import type { JobWatch } from '../../../workbench/writes/jobWatch';
import { capitalised, elapsedMs, rateOf, statusBadge } from '../../../model/jobWords';

type Context = PageContext<ItemsState>;

function details(job: Job, now: number): Block {
  const time = (label: string, iso: string | null): Fact => ({ label, format: 'time', cell: iso && Date.parse(iso) });
  const { destination } = job;
  const ran = hasEnded(job) && job.status !== 'interrupted';
  const facts: Fact[] = [
    { label: 'To', cell: destination ? placeOf({ ...destination, name: destination.connection }) : null },
    { label: 'Chosen', cell: job.chosen && capitalised(job.chosen) },
    { label: 'Rate limit', cell: job.ratePerSecond === null ? null : `${job.ratePerSecond} a second` },
    { label: 'Reason', cell: job.reason },
    { label: 'Change reference', cell: job.changeReference },
    time('Scheduled for', job.at),
    job.startedAt === null ? time('Created', job.createdAt) : time('Started', job.startedAt),
    { label: 'Took', format: 'duration', cell: ran && !job.dryRun ? elapsedMs(job, now) : null },
    { label: 'Rate', format: 'rate', cell: rateOf(job, now) },
    { label: 'Job', format: 'code', cell: job.id },
  ];
  return { type: 'facts', title: 'Details', facts: facts.filter(({ cell }) => rich(cell).value !== null) };
}

export function jobPage(writing: Writing, watch: JobWatch, offers: JobOffers): Page<ItemsState> {
  const runAgain = (page: Context, job: Job): Button[] => {
    const request = writing.requestOf(job.id);
    const action = page.engine.writes.pipeline.actions.find(({ name }) => name === job.action);
    if (!request?.queue || !action || !takesSelection(action) || !hasEnded(job) || job.unknown > 0) return [];
    if (request.refs !== undefined && !job.dryRun) return [];
    const look = { label: 'Run Again…', icon: 'redo', hint: 'The same selection, with another count, rate or time' };
    return [page.command(look, action, { ...request, at: undefined, dryRun: undefined, review: true })];
  };

  return {
    id: 'job',
    identity: ['job'],
    beside: true,
    local: true,
    heading: () => ({ kind: 'Job', title: 'Job' }),
    initialState: () => ({ text: '', offset: 0 }),
    follow: ({ route }, redraw) => watch.follow(route.job ?? '', redraw),

    async render(page) {
      const job = await page.engine.writes.jobs.get(page.route.job ?? '');
      const now = Date.now();
      // A restore of this job is another job, and may be from any window.
      if (job.safetyCopy && page.cause !== 'change') await watch.readAll();
      const [offer] = await offers.of([job], watch.jobs);
      const { queue } = job;
      const shared = sharedCauses(job.done === job.planned ? [] : await page.engine.writes.jobs.causes(job.id));
      const items = () => itemBlocks(page, job, shared);
      // A long list of items needs the room.
      const content = isLong(job)
        ? await tabbed(page, [
            { id: 'items', label: job.onMessages ? 'Messages' : 'Items', count: job.planned, draw: items },
            { id: 'details', label: 'Details', draw: () => Promise.resolve([details(job, now)]) },
          ])
        : { blocks: [...(await items()), details(job, now)] };
      return {
        kind: 'Job',
        title: job.title,
        crumbs: queue === null ? [] : [{ label: queue, link: { page: 'queue', queue } }],
        badges: [statusBadge(job)],
        actions: [
          ...(hasEnded(job) ? [] : [onJob(page, job, { label: 'Cancel Job', icon: 'debug-stop' }, 'cancelJob')]),
          ...runAgain(page, job),
          onJob(page, job, { label: 'Copy as Markdown', icon: 'copy' }, 'copyJobReport'),
        ],
        banners: offer && bannersOf(page, offer, shared),
        ...content,
      };
    },
  };
}
