import { hasEnded, type ItemOutcome, type Job } from '../../../model/job';
import { formatCount } from '../../../base/text';
import { formatDuration } from '../../../base/time';
import { rich, type Fact, type Tone } from '../../../model/view/cells';
import type { Button, Block } from '../../../model/panel/view';
import type { Page, PageContext } from '../../../workbench/panels/page';
import { tabbed } from '../../../workbench/panels/parts';
import { takesSelection } from '../../../workbench/writes/catalog';
import type { Writing } from '../../../workbench/writes/writing';
import { bannersOf, onJob } from './jobBanners';
import { isLong, itemBlocks, type ItemsState } from './jobItems';
import type { JobOffers } from './jobOffers';
import type { JobWatch } from '../../../workbench/writes/jobWatch';
import {
  capitalised,
  elapsedMs,
  outcomeWord,
  rateOf,
  settledOf,
  statusBadge,
} from '../../../workbench/writes/jobWords';

type Context = PageContext<ItemsState>;

function progress(job: Job, now: number): Block[] {
  if (job.status !== 'running') return [];
  const { planned, activity, pending } = job;
  const rate = rateOf(job, now);
  const left =
    rate && pending > 0 ? `About ${formatDuration(Math.max(1000, (pending / rate) * 1000))} left` : undefined;
  const gauge = {
    label: activity ? capitalised(activity) : 'Progress',
    fraction: planned ? settledOf(job) / planned : null,
    text: planned === null ? '' : `${formatCount(settledOf(job))} of ${formatCount(planned)}`,
    note: left ?? 'Cancel stops after the step under way. It undoes nothing.',
  };
  return [{ type: 'gauges', gauges: [gauge] }];
}

function countBlocks(job: Job, now: number): Block[] {
  if (job.planned === null || (!job.onMessages && job.planned === 1)) return [];
  const tones: Partial<Record<ItemOutcome, Tone>> = { skipped: 'warning', failed: 'error', unknown: 'error' };
  const counts = (['done', 'skipped', 'failed', 'unknown', 'pending'] as const)
    .filter((outcome) => outcome === 'done' || job[outcome] > 0)
    .map((outcome) => ({
      label: capitalised(outcomeWord(job, outcome)),
      cell: { value: job[outcome], tone: tones[outcome] },
    }));
  const rate = rateOf(job, now);
  const took = hasEnded(job) && job.status !== 'interrupted' ? elapsedMs(job, now) : null;
  const stats: Fact[] = [
    ...(job.done === job.planned ? [] : [{ label: 'Planned', cell: job.planned }]),
    ...counts,
    ...(rate === null ? [] : [{ label: 'Rate', format: 'rate' as const, cell: rate }]),
    ...(took === null ? [] : [{ label: 'Took', format: 'duration' as const, cell: took }]),
  ];
  return [{ type: 'stats', sum: counts.length > 1 ? counts.length : 0, stats }];
}

function details(job: Job): Block {
  const time = (label: string, iso: string | null): Fact => ({ label, format: 'time', cell: iso && Date.parse(iso) });
  const facts: Fact[] = [
    { label: 'Chosen', cell: job.chosen && capitalised(job.chosen) },
    { label: 'Rate limit', cell: job.ratePerSecond === null ? null : `${job.ratePerSecond} a second` },
    { label: 'Reason', cell: job.reason },
    { label: 'Change reference', cell: job.changeReference },
    time('Scheduled for', job.at),
    job.startedAt === null ? time('Created', job.createdAt) : time('Started', job.startedAt),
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
      const summary = [...progress(job, now), ...countBlocks(job, now)];
      const items = async () => [...summary, ...(await itemBlocks(page, job))];
      // A long list of items needs the room.
      const content = isLong(job)
        ? await tabbed(page, [
            { id: 'items', label: job.onMessages ? 'Messages' : 'Items', count: job.planned, draw: items },
            { id: 'details', label: 'Details', draw: () => Promise.resolve([...summary, details(job)]) },
          ])
        : { blocks: [...(await items()), details(job)] };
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
        banners: offer && bannersOf(page, offer),
        ...content,
      };
    },
  };
}
