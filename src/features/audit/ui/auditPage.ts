import { plural } from '../../../base/text';
import { gridOf, rich, type Cell, type ColumnOf, type Fact, type Tone } from '../../../model/view/cells';
import type { Block, PanelField } from '../../../model/panel/view';
import type { AuditEntry } from '../../../engine/audit/entry';
import { once } from '../../../engine/reads/once';
import { textOf, type Page, type PageContext } from '../../../workbench/panels/page';
import { lastOffset, pagerOf } from '../../../workbench/panels/pager';
import { recordTabs } from '../../jobs/ui';
import { exportAudit } from './auditExport';
import { filterAudit, kinds, periods, type AuditFilter } from './auditFilter';
import { actionWords, countsOf, meaningOf } from './auditWords';

interface AuditState extends AuditFilter {
  offset: number;
  /** The entry that is shown in full. */
  opened?: AuditEntry;
}

type Context = PageContext<AuditState>;

const tones: Record<string, Tone> = { refused: 'warning', partial: 'warning', failed: 'error', interrupted: 'error' };

const outcomeCell = ({ outcome, detail }: AuditEntry): Cell => ({ value: outcome, tone: tones[outcome], hint: detail });

const columns: ColumnOf<AuditEntry>[] = [
  { label: 'Time', format: 'time', cell: ({ time }) => Date.parse(time) },
  { label: 'Action', width: 12, cell: actionWords },
  { label: 'On', width: 14, cell: ({ queue, subject }) => queue ?? subject ?? null },
  { label: 'Outcome', width: 10, cell: outcomeCell },
  { label: 'Counts', width: 10, cell: (entry) => countsOf(entry) || null },
  { label: 'Connection', width: 10, cell: ({ connection }) => connection },
  { label: 'Actor', width: 6, cell: ({ actor }) => actor },
  { label: 'Reason', width: 12, cell: ({ reason }) => reason },
  { label: 'Change', width: 8, cell: ({ changeReference }) => changeReference ?? null },
];

function entryFacts(page: Context, entry: AuditEntry): Block {
  const { environment, broker, node, queue, subject, chosen, detail, job } = entry;
  const more = { Environment: environment, Broker: broker, Node: node, Target: queue && subject, Chosen: chosen };
  const others = { Meaning: meaningOf(entry), 'Refused because': detail, ...more, Job: job };
  const facts: Fact[] = [
    ...columns.map((column) => ({ label: column.label, format: column.format, cell: column.cell(entry) })),
    ...Object.entries(others).map(([label, cell]) => ({ label, cell: cell ?? null })),
  ];
  return {
    type: 'facts',
    title: 'Entry',
    facts: facts.filter(({ cell }) => rich(cell).value !== null),
    actions: [
      ...(job === undefined ? [] : [page.command({ label: 'Open Job' }, 'readJob', { job })]),
      page.action({ label: 'Close Entry', icon: 'close', look: 'icon' }, () => (page.state.opened = undefined)),
    ],
  };
}

function filterForm(page: Context, entries: readonly AuditEntry[]): Block {
  const { state } = page;
  const select = (id: keyof AuditFilter, label: string, choices: (readonly [string, string])[]): PanelField => ({
    kind: 'select',
    options: choices.map(([value, text]) => ({ value, label: text })),
    ...{ id, label, value: state[id] },
  });
  const names = [...new Set(entries.map(({ connection }) => connection))].sort();
  const periodLabels = Object.entries(periods).map(([value, { label }]) => [value, label] as const);
  const placeholder = 'Queue, action, reason…';
  const filterIn = (values: Parameters<typeof textOf>[0]) => {
    const [kind, period] = [textOf(values, 'kind'), textOf(values, 'period')];
    return Object.assign(state, {
      text: textOf(values, 'text').trim(),
      connection: textOf(values, 'connection'),
      kind: Object.hasOwn(kinds, kind) ? kind : state.kind,
      period: Object.hasOwn(periods, period) ? period : state.period,
      offset: 0,
    });
  };
  return {
    type: 'form',
    id: 'Filter the audit trail',
    inline: true,
    eager: true,
    fields: [
      { id: 'text', kind: 'text', label: 'Words', wide: true, value: state.text, placeholder },
      select('kind', 'Kind', Object.entries(kinds)),
      select('connection', 'Connection', [['', 'Every connection'], ...names.map((name) => [name, name] as const)]),
      select('period', 'Period', periodLabels),
    ],
    actions: [
      page.action({ label: 'Filter' }, ({ values }) => filterIn(values)),
      page.action({ label: 'Export…', hint: 'Every entry that the filter matches, on all pages' }, ({ values }) =>
        exportAudit(filterAudit(entries, filterIn(values), Date.now())),
      ),
    ],
  };
}

/** Each reading goes through the whole trail, so a burst of entries gets one. */
const rereadMs = 1500;

const heading = { kind: 'Record of changes', title: 'Audit Trail' };

export const auditPage: Page<AuditState & { revision: number }> = {
  id: 'audit',
  heading: () => heading,
  initialState: () => ({ text: '', connection: '', kind: 'changes', period: 'all', offset: 0, revision: 0 }),
  follow({ engine, state }, redraw) {
    let timer: NodeJS.Timeout | undefined;
    const readAgain = () => {
      timer = undefined;
      // Further back, rows would shift under the reader.
      if (state.offset > 0) return;
      state.revision++;
      redraw();
    };
    const subscription = engine.audit.onDidAppend(() => (timer ??= setTimeout(readAgain, rereadMs)));
    return {
      dispose() {
        clearTimeout(timer);
        subscription.dispose();
      },
    };
  },

  async render(page) {
    const { state, engine } = page;
    const { entries, unreadable } = await page.keep('trail', state.revision, () =>
      once(page.caller, ['audit'], () => engine.audit.read()),
    );
    const matching = filterAudit(entries, state, Date.now());
    const size = engine.preferences.pageSize;
    const last = lastOffset(matching.length, size);
    const offset = Math.min(state.offset, last);
    const shown = matching.slice(offset, offset + size);
    const torn = `${plural(unreadable, 'line')} could not be read: cut off by a crash, or written by a newer release.`;
    return {
      ...heading,
      tabs: recordTabs(page),
      blocks: [
        ...(unreadable > 0 ? [{ type: 'banner', tone: 'warning', text: torn } as const] : []),
        filterForm(page, entries),
        {
          type: 'table',
          id: 'Audit trail',
          fixed: true,
          empty:
            entries.length > 0
              ? `None of the ${plural(entries.length, 'entry', 'entries')} matches the filter.`
              : 'Nothing is recorded yet. Every change, refusal and read of messages made from this machine will be.',
          open: page.action({ label: 'Show Entry' }, ({ rows: [key] }) => (state.opened = shown[Number(key)])),
          ...gridOf(columns, shown, (entry) => String(shown.indexOf(entry))),
          pager: pagerOf(page, {
            offset,
            shown: shown.length,
            total: matching.length,
            more: offset < last,
            moveTo: (to) => (state.offset = to === 'last' ? last : to),
          }),
        },
        ...(state.opened ? [entryFacts(page, state.opened)] : []),
      ],
    };
  },
};
