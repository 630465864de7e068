import { allows } from '../../../model/connection/access';
import { idText } from '../../../model/message/valueText';
import { fieldLabels } from '../matching/criteria';
import { formatCount, plural } from '../../../base/text';
import { gridOf, rich, type Cell, type ColumnOf, type Route } from '../../../model/view/cells';
import type { Block, Pager, TableBlock, TableRow } from '../../../model/panel/view';
import type { SearchHit } from '../results';
import type { Search } from '../search';
import type { Drawing } from '../../../workbench/panels/page';
import { inMenu, refusalNote } from '../../../workbench/panels/parts';
import type { Offered } from '../../../workbench/panels/slots';
import { messageColumns } from '../../browse/ui';
import type { SearchSession } from './session';

/** Hits of one queue on one node, all waiting or all in the same other state. Actions apply within one such set. */
type HitSet = [SearchHit, ...SearchHit[]];

/** Every drawing sends all its rows, and some thousands of them would hold up the host. */
const pageSizes = { few: 500, many: 100 };
const fewTables = 3;

function matchCell({ excerpt: { field, text, match } }: SearchHit): Cell {
  if (match) return { value: text, match };
  if (field === null) return text || null;
  const hint = 'Results are masked. Open the message to read the match.';
  return { value: null, badges: [{ label: 'Masked', icon: 'eye-closed', hint }] };
}

function destinationCell({ row: { address, origin } }: SearchHit): Cell {
  return origin?.address && origin.address !== address ? `${address}, from ${origin.address}` : address;
}

const columns = {
  id: { ...messageColumns.id, cell: ({ row }) => (row.brokerId ? messageColumns.id.cell(row) : idText(row.messageId)) },
  match: { label: 'Match', format: 'code', width: 30, cell: matchCell },
  where: {
    label: 'Found in',
    width: 8,
    cell: ({ excerpt: { field, name } }) => (name === undefined ? field && fieldLabels[field] : `Property ${name}`),
  },
  correlation: { ...messageColumns.correlation, cell: ({ row }) => messageColumns.correlation.cell(row) },
  destination: { label: 'Destination', width: 10, cell: destinationCell },
  time: { ...messageColumns.time, cell: ({ row }) => messageColumns.time.cell(row) },
} satisfies Record<string, ColumnOf<SearchHit>>;

function columnsFor(search: Search, idsOnly: boolean): ColumnOf<SearchHit>[] {
  const { id, match, where, correlation, destination, time } = columns;
  const { term, payload } = search.request.criteria;
  if (idsOnly) return term === undefined ? [id, time] : [id, match, time];
  const content = (term ?? payload) === undefined ? [{ ...match, label: 'Body' }] : [match, where];
  return [id, ...content, correlation, destination, time];
}

function linkOf({ target: { queue }, row }: SearchHit): Route {
  return { page: 'message', queue: queue.name, scope: queue.scope, ref: row.ref };
}

/** Results outlive what is done to them, so a hit that a job has taken says so. */
function withFate(row: TableRow, fate: string | undefined): TableRow {
  if (fate === undefined) return row;
  const [id = null, ...rest] = row.cells;
  const label = fate.charAt(0).toUpperCase() + fate.slice(1);
  const badge = { label, hint: 'It has left this queue since the search.' };
  return { ...row, cells: [{ ...rich(id), tone: 'muted', badges: [badge] }, ...rest] };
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

function nameOf([{ target, place }]: HitSet): string {
  const { queue, node } = target;
  const state = place === 'in-flight' ? '(in flight)' : place === 'scheduled' && '(scheduled)';
  return [queue.name, queue.scope && `in ${queue.scope}`, node && `on ${node}`, state].filter(Boolean).join(' ');
}

function pagerOf(page: Drawing, session: SearchSession, hits: HitSet, offset: number, size: number): Pager {
  const step = (label: string, icon: string, to: number) => {
    const disabled = to < 0 || to >= hits.length ? 'There is no such page.' : undefined;
    return page.action({ label, icon, look: 'icon', disabled }, () => session.offsets.set(hits[0], to));
  };
  return {
    label: `${formatCount(offset + 1)}–${formatCount(Math.min(hits.length, offset + size))} of ${formatCount(hits.length)}`,
    actions: [step('Previous Page', 'chevron-left', offset - size), step('Next Page', 'chevron-right', offset + size)],
    sizes: [page.action({ label: `${size} a page`, checked: true }, () => undefined)],
  };
}

interface Look {
  columns: ColumnOf<SearchHit>[];
  pageSize: number;
  titled: boolean;
  /** No actions are offered while hits still come in. */
  running: boolean;
}

async function tableOf(page: Drawing, session: SearchSession, hits: HitSet, look: Look): Promise<Block[]> {
  const [{ target, place }] = hits;
  const queue = target.queue.name;
  const offset = session.offsets.get(hits[0]) ?? 0;
  const listed = hits.slice(offset, offset + look.pageSize);
  const paged = listed.length < hits.length;
  const offered: Offered = look.running
    ? { actions: [] }
    : await page.offers({ at: 'messageRows', queue, place, rows: listed.map(({ row }) => row) });
  const marked = listed.some(({ row }) => offered.fates?.has(row.ref));
  const exportable =
    paged && !look.running && place === 'waiting' && !target.metadataOnly && allows(page.profile, queue, 'payload');
  const all = () => ({ queue, refs: hits.map(({ row }) => row.ref) });
  const grid = gridOf(look.columns, listed, ({ row }) => row.ref, linkOf);
  const table: TableBlock = {
    type: 'table',
    id: `Matches in ${nameOf(hits)}`,
    title: look.titled ? `${nameOf(hits)}: ${plural(hits.length, 'match', 'matches')}` : undefined,
    columns: marked ? grid.columns.map((column, at) => (at === 0 ? { ...column, width: 26 } : column)) : grid.columns,
    rows: grid.rows.map((row) => withFate(row, offered.fates?.get(row.key))),
    empty: 'No message matches.',
    fixed: paged,
    pager: paged ? pagerOf(page, session, hits, offset, look.pageSize) : undefined,
    actions: exportable
      ? [page.command({ label: `Export All ${formatCount(hits.length)}…`, icon: 'export' }, 'export', all)]
      : [],
    rowActions: inMenu(offered.actions),
    selectionActions: offered.actions,
  };
  return [...refusalNote(offered), table];
}

export async function hitTables(page: Drawing, session: SearchSession, search: Search, idsOnly: boolean) {
  const sets = setsOf(search.results.hits);
  const [only] = sets.length === 1 ? (sets[0] ?? []) : [];
  // The line above names the queue already, and a table with no title takes the rest of the page.
  const named =
    only?.place === 'waiting' && !only.target.node && search.request.queues.join() === only.target.queue.name;
  const look: Look = {
    columns: columnsFor(search, idsOnly),
    pageSize: sets.length > fewTables ? pageSizes.many : pageSizes.few,
    titled: !named,
    running: search.status === 'running',
  };
  const tables = await Promise.all(sets.slice(0, session.tables).map((hits) => tableOf(page, session, hits, look)));
  const rest = sets.slice(session.tables);
  if (rest.length === 0) return tables.flat();
  const text = `${plural(rest.flat().length, 'more match', 'more matches')} in ${plural(rest.length, 'other queue')}.`;
  const more = page.action({ label: 'Show More' }, () => session.showMoreTables());
  return [...tables.flat(), { type: 'toolbar', text, actions: [more] } satisfies Block];
}
