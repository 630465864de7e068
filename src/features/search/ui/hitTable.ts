import { compact } from '../../../base/compact';
import { formatCount, plural } from '../../../base/text';
import { allows } from '../../../model/connection/access';
import { idText, isSameId } from '../../../model/message/valueText';
import type { Block, RowGroup, TableRow } from '../../../model/panel/view';
import { gridOf, rich, type Cell, type ColumnOf, type Route } from '../../../model/view/cells';
import type { Engine } from '../../../engine/engine';
import type { ScanTarget } from '../../../engine/reads/scans';
import type { ShownRow } from '../../../engine/reads/shown';
import type { Drawing } from '../../../workbench/panels/page';
import { inMenu, note } from '../../../workbench/panels/parts';
import type { Offered } from '../../../workbench/panels/slots';
import { columnOn, messageColumns } from '../../browse/ui';
import { brokerIdLabel, fieldLabels } from '../matching/criteria';
import type { SearchHit } from '../results';
import type { Search } from '../search';
import { startSearch } from './form';
import type { HitIds } from './hitIds';
import type { SearchSession } from './session';

/** Hits of one queue on one node, all waiting or all in the same other state. Actions apply within one such set. */
type HitSet = [SearchHit, ...SearchHit[]];

/** Every drawing sends all its rows, and some thousands of them would hold up the host. */
const pageSizes = { alone: 500, amongOthers: 100 };

function whereOf({ excerpt: { field, name } }: SearchHit): string | null {
  if (field === 'payload') return name ?? null;
  if (field === 'messageId' && name !== undefined) return name;
  return name === undefined ? field && fieldLabels[field] : `Property ${name}`;
}

function matchCell(hit: SearchHit): Cell {
  const { field, text, match } = hit.excerpt;
  if (match) return { value: text, match, detail: whereOf(hit) ?? undefined };
  if (field === null) return text || null;
  const hint = 'Results are masked. Open the message to read the match.';
  return { value: null, badges: [{ label: 'Masked', icon: 'eye-closed', hint }] };
}

const rowOf = ({ row }: SearchHit) => row;

function columnsFor(search: Search, ids: HitIds, hits: readonly SearchHit[], idsOnly: boolean): ColumnOf<SearchHit>[] {
  const { time, subject, origin, correlation, id } = messageColumns;
  const { term, payload } = search.request.criteria;
  const match = { label: 'Match', format: 'code', width: 30, cell: matchCell } as const;
  const unlessEmpty = (column: ColumnOf<ShownRow>, minor: boolean) => ({
    ...columnOn(column, rowOf),
    minor,
    hidden: hits.every(({ row }) => column.cell(row) === null),
  });
  const ownId = { ...id, cell: ({ row }: SearchHit) => (idText(row.messageId) === null ? null : id.cell(row)) };
  const brokerId: ColumnOf<SearchHit> = {
    label: brokerIdLabel,
    format: 'code',
    width: 10,
    minor: true,
    hidden: hits.every((hit) => isSameId(ids.of(hit) ?? '', hit.row.messageId)),
    cell: (hit) => ({ value: ids.of(hit), keepEnd: true, hint: ids.whyNone(hit) }),
  };
  if (idsOnly)
    return [
      ...(term === undefined ? [] : [match]),
      columnOn(time, rowOf),
      { ...brokerId, width: 20, minor: false },
      { ...ownId, width: 30, minor: false },
    ];
  return [
    (term ?? payload) === undefined ? { ...match, label: 'Body' } : match,
    unlessEmpty(subject, false),
    columnOn(time, rowOf),
    unlessEmpty(origin, true),
    unlessEmpty(correlation, true),
    { label: 'Found in', minor: true, hidden: true, cell: whereOf },
    {
      label: 'Destination',
      width: 10,
      minor: true,
      hidden: hits.every(({ row, target }) => (row.address ?? target.queue.name) === target.queue.name),
      cell: ({ row }) => row.address,
    },
    // The heading of its group says this, but a CSV file has no groups.
    { label: 'Queue', minor: true, hidden: true, cell: ({ target }) => target.queue.name },
    brokerId,
    ownId,
  ];
}

function linkOf({ target: { queue }, row }: SearchHit): Route {
  return { page: 'message', queue: queue.name, scope: queue.scope, ref: row.ref };
}

/** Results outlive what is done to them, so a hit that a job has taken says so. */
function withFate(row: TableRow, fate: string | undefined): TableRow {
  if (fate === undefined) return row;
  const [first = null, ...rest] = row.cells;
  const label = fate.charAt(0).toUpperCase() + fate.slice(1);
  const badge = { label, hint: 'It has left this queue since the search.' };
  return { ...row, gone: true, cells: [{ ...rich(first), badges: [badge] }, ...rest] };
}

/** A search goes through one set after another, so each is a run of its hits. */
function setsOf(hits: readonly SearchHit[]): HitSet[] {
  const sets: HitSet[] = [];
  for (const hit of hits) {
    const last = sets.at(-1);
    if (last?.[0].target === hit.target && last[0].place === hit.place) last.push(hit);
    else sets.push([hit]);
  }
  return sets;
}

function nameOf([{ target }]: HitSet): string {
  const { queue, node } = target;
  return [queue.name, queue.scope && `in ${queue.scope}`, node && `on ${node}`].filter(Boolean).join(' ');
}

/** The queues of the hits on the page, where some of those may have left. */
export function staleTargets(engine: Engine, { search, groups, departures }: SearchSession): Set<ScanTarget> {
  const targets = setsOf(search?.results.hits ?? [])
    .slice(0, groups)
    .map(([{ target }]) => target);
  return new Set(targets.filter((target) => departures.isStale(engine, target)));
}

/** No actions are offered while hits still come in. */
async function groupOf(page: Drawing, session: SearchSession, hits: HitSet, size: number, running: boolean) {
  const [{ target, place }] = hits;
  const queue = target.queue.name;
  const key = `${nameOf(hits)} ${place}`;
  const offset = session.offsets.get(hits[0]) ?? 0;
  const listed = hits.slice(offset, offset + size);
  const paged = listed.length < hits.length;
  const offered: Offered = running
    ? { actions: [] }
    : await page.offers({ at: 'messageRows', queue, place, rows: listed.map(rowOf) });
  const step = (label: string, icon: string, to: number) => {
    const disabled = to < 0 || to >= hits.length ? 'There is no such page.' : undefined;
    return page.action({ label, key: `${label} ${key}`, icon, disabled }, () => session.offsets.set(hits[0], to));
  };
  const exportable = !running && place === 'waiting' && !target.metadataOnly && allows(page.profile, queue, 'payload');
  const exportAll = () =>
    page.command(
      { label: `Export All ${formatCount(hits.length)}…`, key: `export ${key}`, icon: 'export' },
      'export',
      () => ({
        queue,
        refs: hits.map(({ row }) => row.ref),
      }),
    );
  const range = paged ? `${formatCount(offset + 1)}–${formatCount(offset + listed.length)} of ` : '';
  const state = { waiting: '', scheduled: ', scheduled', 'in-flight': ', in flight' }[place];
  const tab = place === 'waiting' ? 'messages' : place;
  const group: RowGroup = {
    key,
    label: nameOf(hits),
    link: { page: 'queue', queue, scope: target.queue.scope, tab, ...(target.node && { node: target.node }) },
    note: range + plural(hits.length, 'match', 'matches') + state,
    actions: paged
      ? compact(
          step('Previous Page', 'chevron-left', offset - size),
          step('Next Page', 'chevron-right', offset + size),
          exportable && exportAll(),
        )
      : [],
    rowActions: inMenu(offered.actions),
    selectionActions: offered.actions,
  };
  return { group, listed, offered };
}

/** One table, with a group for each queue. */
export async function hitTable(page: Drawing, session: SearchSession, search: Search, idsOnly: boolean) {
  const sets = setsOf(search.results.hits);
  if (sets.length === 0) return [];
  const size = sets.length > 1 ? pageSizes.amongOthers : pageSizes.alone;
  const [shown, rest] = [sets.slice(0, session.groups), sets.slice(session.groups)];
  const parts = await Promise.all(shown.map((hits) => groupOf(page, session, hits, size, search.status === 'running')));
  if (search.status !== 'running') for (const { listed } of parts) session.ids.ask(search, listed);
  const columns = columnsFor(
    search,
    session.ids,
    parts.flatMap(({ listed }) => listed),
    idsOnly,
  );
  const rows = parts.flatMap(({ group, listed, offered }) =>
    gridOf(columns, listed, ({ row }) => row.ref, linkOf).rows.map((row, at) => {
      const hit = listed[at];
      return withFate(
        { ...row, group: group.key },
        offered.fates?.get(row.key) ?? (hit && session.departures.fates.get(hit)),
      );
    }),
  );
  const stale = staleTargets(page.engine, session);
  for (const { group, listed } of parts)
    if (listed[0] && stale.has(listed[0].target)) group.note += ', some may have left';
  const again = { label: 'Queue has changed: search again', icon: 'refresh', urgent: true };
  const label = `Show More (${plural(rest.flat().length, 'match', 'matches')} in ${plural(rest.length, 'other queue')})`;
  return [
    ...parts
      .flatMap(({ offered }) => offered.refusal ?? [])
      .slice(0, 1)
      .map(note),
    {
      type: 'table',
      id: 'Matches',
      ...gridOf(columns, [], String),
      rows,
      groups: parts.map(({ group }) => group),
      empty: 'No message matches.',
      fixed: rows.length < search.results.hits.length,
      actions: compact(
        stale.size > 0 && page.action(again, () => startSearch(page, session)),
        rest.length > 0 && page.action({ label, key: 'more groups' }, () => session.showMoreGroups()),
      ),
    } satisfies Block,
  ];
}
