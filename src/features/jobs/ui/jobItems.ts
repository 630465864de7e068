import { itemOutcomes, type ItemOutcome, type Job, type JobItem } from '../../../model/job';
import { formatCount } from '../../../base/text';
import { gridOf, queueLink, type Badge, type Cell, type ColumnOf } from '../../../model/view/cells';
import type { Block } from '../../../model/panel/view';
import type { Cause } from '../../../engine/jobs/itemStates';
import { textOf, type PageContext } from '../../../workbench/panels/page';
import { lastOffset, pagerOf } from '../../../workbench/panels/pager';
import { capitalised, nameOfItem, outcomeWord } from '../../../model/jobWords';
import { isAmong } from './jobOutcome';

export interface ItemsState {
  text: string;
  outcome?: ItemOutcome;
  offset: number;
}

const marks: Partial<Record<ItemOutcome, Omit<Badge, 'label'>>> = {
  skipped: { tone: 'warning', icon: 'debug-step-over' },
  failed: { tone: 'error', icon: 'error' },
  unknown: { tone: 'error', icon: 'question' },
};

export function isLong({ planned }: Job): boolean {
  return (planned ?? 0) > 5;
}

function filterForm(page: PageContext<ItemsState>, job: Job): Block {
  const { state } = page;
  const outcomes = itemOutcomes.filter((outcome) => job[outcome] > 0 || outcome === state.outcome);
  const label = (outcome: ItemOutcome) => `${capitalised(outcomeWord(job, outcome))} (${formatCount(job[outcome])})`;
  return {
    type: 'form',
    id: 'Filter the items',
    inline: true,
    eager: true,
    fields: [
      { id: 'text', kind: 'text', label: 'Text', wide: true, value: state.text, placeholder: 'Id, target or reason' },
      {
        id: 'outcome',
        kind: 'select',
        label: 'Outcome',
        value: state.outcome ?? '',
        options: [{ value: '', label: 'Every outcome' }, ...outcomes.map((value) => ({ value, label: label(value) }))],
      },
    ],
    actions: [
      page.action({ label: 'Filter' }, ({ values }) => {
        const outcome = itemOutcomes.find((each) => each === values.outcome);
        Object.assign(state, { text: textOf(values, 'text').trim(), outcome, offset: 0 });
      }),
    ],
  };
}

/** A message that reached several queues has a list of them. */
function targetCell({ destination }: Job, queue: string | null): Cell {
  if (queue?.includes(' and ')) return queue;
  if (!destination || queue === null) return queueLink(queue);
  const { connection, connectionId, node } = destination;
  const link = { page: 'queue', queue, connection: connectionId, node: node ?? undefined };
  return { value: `${queue} on ${connection}`, link };
}

/** One page of a job's items, problems first. The filter covers all of them. The `shared` causes are said elsewhere. */
export async function itemBlocks(page: PageContext<ItemsState>, job: Job, shared: readonly Cause[]): Promise<Block[]> {
  const { state, engine } = page;
  if (!job.planned) return [];
  const limit = engine.preferences.pageSize;
  const query = { limit, text: state.text || undefined, outcomes: state.outcome && [state.outcome] };
  const find = () => engine.writes.jobs.items(job.id, { ...query, offset: state.offset });
  let { items, total } = await find();
  if (items.length === 0 && state.offset > 0) {
    state.offset = lastOffset(total, limit);
    ({ items, total } = await find());
  }

  const outcomeCell = ({ outcome, reason }: JobItem) => {
    const [label, mark] = [capitalised(outcomeWord(job, outcome)), marks[outcome]];
    return mark ? { value: null, badges: [{ label, hint: reason, ...mark }] } : label;
  };
  const ownReason = (item: JobItem) => (isAmong(shared, item) ? undefined : item.reason);
  const where = (has: (item: JobItem) => unknown, column: ColumnOf<JobItem>) => (items.some(has) ? [column] : []);
  const columns: ColumnOf<JobItem>[] = [
    { label: job.onMessages ? 'Message' : 'Item', format: job.onMessages ? 'code' : 'text', cell: nameOfItem },
    { label: 'Outcome', cell: outcomeCell, width: 12 },
    ...where(({ target }) => target, {
      label: 'To',
      cell: ({ target }) => targetCell(job, target || null),
    }),
    ...where(ownReason, {
      label: 'Why',
      width: 24,
      cell: (item) => capitalised(ownReason(item) ?? ''),
    }),
  ];
  return [
    ...(isLong(job) ? [filterForm(page, job)] : []),
    {
      type: 'table',
      id: 'Items',
      title: isLong(job) ? undefined : job.onMessages ? 'Messages' : 'Items',
      fixed: true,
      empty: 'No item matches the filter.',
      ...gridOf(columns, items, ({ index }) => String(index)),
      pager: isLong(job)
        ? pagerOf(page, {
            offset: state.offset,
            shown: items.length,
            total,
            more: state.offset + items.length < total,
            moveTo: (to) => (state.offset = to === 'last' ? lastOffset(total, limit) : to),
          })
        : undefined,
    },
  ];
}
