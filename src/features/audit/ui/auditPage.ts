import { compact } from '../../../base/compact';
import { plural } from '../../../base/text';
import { briefTime } from '../../../model/view/times';
import { placeOf } from '../../../model/connection/writePolicy';
import type { Block, ListItem, PanelField } from '../../../model/panel/view';
import type { AuditEntry } from '../../../engine/audit/entry';
import { once } from '../../../engine/reads/once';
import { textOf, type Page, type PageContext } from '../../../workbench/panels/page';
import { lastOffset, pagerOf } from '../../../workbench/panels/pager';
import { banner } from '../../../workbench/panels/parts';
import { setting } from '../../../workbench/settings';
import { recordTabs } from '../../jobs/ui';
import { exportAudit } from './auditExport';
import { filterAudit, kinds, periods, withoutStarts, type AuditFilter } from './auditFilter';
import { wordsOf } from './auditWords';

interface AuditState extends AuditFilter {
  offset: number;
}

type Context = PageContext<AuditState>;

function itemOf(page: Context, entry: AuditEntry): ListItem {
  const { time, actor, connection, environment, node, reason, changeReference, chosen, job } = entry;
  const { more, ...words } = wordsOf(entry, page.engine.writes.pipeline.actions);
  const circumstances = compact(
    briefTime(Date.parse(time), setting('timeZone')),
    `${actor} on ${placeOf({ name: connection, environment })}${node ? `, node ${node}` : ''}`,
    reason && `Reason: ${reason}`,
    changeReference && `Change: ${changeReference}`,
    chosen && `Chosen: ${chosen}`,
  );
  const open = {
    label: 'Open Job',
    icon: 'arrow-right',
    look: 'icon',
    key: `${time} ${job} ${entry.outcome}`,
  } as const;
  return {
    ...words,
    title: words.text,
    text: more.join(' '),
    detail: circumstances.join(' · '),
    actions: job === undefined ? [] : [page.command(open, 'readJob', { job })],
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
        exportAudit(filterAudit(entries, filterIn(values), Date.now(), page.engine.writes.pipeline.actions)),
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
    const filtered = filterAudit(entries, state, Date.now(), engine.writes.pipeline.actions);
    const matching = state.kind === 'all' ? filtered : withoutStarts(filtered);
    const size = engine.preferences.pageSize;
    const last = lastOffset(matching.length, size);
    const offset = Math.min(state.offset, last);
    const shown = matching.slice(offset, offset + size);
    const pager = pagerOf(page, {
      offset,
      shown: shown.length,
      total: matching.length,
      more: offset < last,
      moveTo: (to) => (state.offset = to === 'last' ? last : to),
    });
    const torn = `${plural(unreadable, 'line')} could not be read: cut off by a crash, or written by a newer release.`;
    const empty =
      entries.length > 0
        ? { title: `None of the ${plural(entries.length, 'entry', 'entries')} matches the filter.` }
        : {
            title: 'Nothing is recorded yet.',
            text: 'Every change, refusal and read of messages from this machine will be.',
          };
    return {
      ...heading,
      tabs: recordTabs(page),
      blocks: compact<Block>(
        unreadable > 0 && banner('warning', torn),
        filterForm(page, entries),
        pager && last > 0 && { type: 'toolbar', text: pager.label, actions: pager.actions },
        shown.length > 0
          ? { type: 'list', items: shown.map((entry) => itemOf(page, entry)) }
          : { type: 'state', icon: 'book', ...empty },
      ),
    };
  },
};
