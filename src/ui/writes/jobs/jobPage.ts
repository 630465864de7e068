import { hasEnded, type ItemOutcome, type Job } from '../../../core/jobs/report';
import { formatBytes, formatCount, plural } from '../../../core/text';
import { formatAge, formatDuration, formatTime } from '../../../core/time';
import { rich, type Fact, type Tone } from '../../../core/view/cells';
import type { Action, Block } from '../../../protocol/view';
import type { ActionLook, Page, PageContext } from '../../panels/page';
import { tabbed } from '../../panels/parts';
import { setting } from '../../settings';
import { takesSelection } from '../catalog';
import type { Writing } from '../writing';
import { isLong, itemBlocks, type ItemsState } from './jobItems';
import type { JobWatch } from './jobWatch';
import { capitalised, elapsedMs, isMissed, outcomeWord, rateOf, restoreOf, settledOf, statusBadge } from './jobWords';

type Context = PageContext<ItemsState>;

const banner = (tone: Tone, text: string, ...actions: Action[]): Block => ({ type: 'banner', tone, text, actions });
const timeOf = (iso: string) => formatTime(Date.parse(iso), setting('timeZone'));

async function undoBanner(page: Context, job: Job, watch: JobWatch): Promise<Block> {
  const copy = (await page.services.writes.copies.list()).find((each) => each.job === job.id);
  const restored = restoreOf(watch.jobs, job.id);
  const discard = copy ? [page.command({ label: 'Discard Copy…' }, 'discardSafetyCopy', { job: job.id })] : [];
  if (restored) {
    const show = page.command({ label: 'Show That Job' }, 'readJob', { job: restored.id });
    return banner('good', `This was undone at ${timeOf(restored.createdAt)}.`, show, ...discard);
  }
  if (!copy) return banner('muted', 'There is no safety copy of this job any more.');
  const text = `A safety copy of ${plural(copy.messages, 'message')} (${formatBytes(copy.bytes)}) is kept until ${timeOf(copy.expiresAt)}.`;
  const restore = page.command({ label: 'Restore…', icon: 'discard', look: 'primary' }, 'restore', { job: job.id });
  return banner('info', text, restore, ...discard);
}

/** What the job's state asks of its reader, with the button that does it. */
async function nextSteps(page: Context, job: Job, watch: JobWatch): Promise<Block[]> {
  const { jobs } = page.services.writes;
  const button = (label: string, name: string, look?: Partial<ActionLook>) =>
    page.command({ label, look: 'primary', ...look }, name, { job: job.id });
  const blocks: Block[] = [];

  if (job.dryRun) {
    const real = jobs.canRunForReal(job.id) && job.done > 0 ? [button('Run for Real…', 'runForReal')] : [];
    blocks.push(banner('info', 'This was a dry run: nothing was changed.', ...real));
  }
  if (job.status === 'scheduled' && job.at !== null) {
    const when = `${timeOf(job.at)} (${formatAge(Date.parse(job.at), Date.now())})`;
    blocks.push(
      isMissed(job)
        ? banner('warning', `It was due at ${when}, and will not run late by itself.`, button('Run Now…', 'runJobNow'))
        : banner(
            'info',
            `It runs at ${when}, if the editor is open.`,
            button('Run Now…', 'runJobNow', { look: undefined }),
          ),
    );
  }
  if (job.unknown > 0 && hasEnded(job)) {
    const text = `The outcome of ${plural(job.unknown, job.onMessages ? 'message' : 'item')} is unknown. Reconcile looks at the broker and changes nothing. Do that before you repeat anything.`;
    blocks.push(banner('error', text, button('Reconcile', 'reconcileJob')));
  }
  if (job.safetyCopy && hasEnded(job)) blocks.push(await undoBanner(page, job, watch));
  const tone = job.status === 'completed' ? 'info' : job.status === 'failed' ? 'error' : 'warning';
  return [...job.notes.map((note) => banner(tone, note)), ...blocks];
}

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

function figures(job: Job, now: number): Block[] {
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

export function jobPage(writing: Writing, watch: JobWatch): Page<ItemsState> {
  const runAgain = (page: Context, job: Job): Action[] => {
    const request = writing.requestOf(job.id);
    const action = page.services.writes.operations.actions.find(({ name }) => name === job.action);
    if (!request || !action || !takesSelection(action) || !hasEnded(job) || job.unknown > 0) return [];
    if (request.refs !== undefined && !job.dryRun) return [];
    const look = { label: 'Run Again…', icon: 'redo', hint: 'The same selection, with another count, rate or time' };
    return [page.command(look, job.action, { ...request, at: undefined, dryRun: undefined, review: true })];
  };

  return {
    id: 'job',
    identity: ['job'],
    beside: true,
    heading: () => ({ kind: 'Job', title: 'Job' }),
    polls: () => false,
    initialState: () => ({ text: '', offset: 0 }),
    follow: ({ route }, redraw) => watch.follow(route.job ?? '', redraw),

    async render(page) {
      const job = await page.services.writes.jobs.get(page.route.job ?? '');
      const now = Date.now();
      const onJob = (look: ActionLook, name: string) => page.command(look, name, { job: job.id });
      const { queue } = job;
      const summary = [...progress(job, now), ...figures(job, now)];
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
          ...(hasEnded(job) ? [] : [onJob({ label: 'Cancel Job', icon: 'debug-stop' }, 'cancelJob')]),
          ...runAgain(page, job),
          onJob({ label: 'Copy as Markdown', icon: 'copy' }, 'copyJobReport'),
        ],
        banners: await nextSteps(page, job, watch),
        ...content,
      };
    },
  };
}
