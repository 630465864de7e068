import type { Queue } from '../../../../model/topology';
import { gridOf, type ColumnOf } from '../../../../model/view/cells';
import type { Block } from '../../../../model/panel/view';
import type { Drawing } from '../../../../workbench/panels/page';
import { note } from '../../../../workbench/panels/parts';

const columns: ColumnOf<{ label: string; value: number | null }>[] = [
  { label: 'Hour, by the broker’s clock', cell: ({ label }) => label },
  { label: 'Added', format: 'count', cell: ({ value }) => value ?? { value: null, hint: 'Not sampled.' } },
];

export async function countersTab(page: Drawing, queue: Queue): Promise<Block[]> {
  const history = await page.engine.reads.stats.history(page.scope, queue, page.caller);
  if (history === null) {
    const text =
      'The broker keeps no history, so there is nothing to chart. Switch on message counters in its configuration.';
    return [{ type: 'state', icon: 'graph', title: 'Message counters are off.', text }];
  }
  if (history.length === 0) {
    const text =
      'Counters are on, but this queue has not been sampled yet, or its address is set to keep no days of history.';
    return [{ type: 'state', icon: 'graph', title: 'There is no history yet.', text }];
  }
  const bars = history.map(({ day, hour, added }) => ({
    label: `${day} ${String(hour).padStart(2, '0')}:00`,
    value: added,
  }));
  const grid = gridOf(columns, bars.toReversed(), ({ label }) => label);
  return [
    { type: 'chart', title: 'Messages added each hour', bars },
    note('This is the broker’s own record, in its own time zone. It starts anew when the broker restarts.'),
    { type: 'table', id: 'Hours', title: 'Hours', empty: '', ...grid },
  ];
}
