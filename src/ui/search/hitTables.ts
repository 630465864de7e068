import { idText } from '../../core/message/valueText';
import { fieldLabels } from '../../core/search/criteria';
import { formatCount, plural } from '../../core/text';
import { type Cell, type ColumnOf, rich } from '../../core/view/cells';
import type { Block, TableBlock, TableRow } from '../../protocol/view';
import type { SearchHit } from '../../services/search/results';
import type { Search } from '../../services/search/search';
import type { Drawing } from '../panels/page';
import { messageColumns } from '../panels/pages/messageColumns';
import { inMenu, refusalNote } from '../panels/parts';
import type { Offered } from '../panels/slots';
import type { SearchSession } from './session';

/** Hits of one queue on one node, all waiting or all in the same other state. Actions apply within one such set. */
type HitSet = [SearchHit, ...SearchHit[]];

/** Every drawing sends all its rows, so a running search shows only this many of each queue. */
const rowsWhileRunning = 200;

function matchCell({ excerpt: { field, text, match } }: SearchHit): Cell {
  if (match) return { value: text, match };
  if (field === null) return text || null;
  return {
    value: null,
    badges: [{ label: 'Masked', icon: 'eye-closed', hint: 'Results are masked. Open the message to read the match.' }],
  };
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

/** A hit never changes, and there may be tens of thousands to draw again and again. */
const drawn = new WeakMap<SearchHit, TableRow>();

function rowOf(hit: SearchHit, shown: readonly ColumnOf<SearchHit>[]): TableRow {
  const { queue } = hit.target;
  const row = drawn.get(hit) ?? {
    key: hit.row.ref,
    cells: shown.map((column) => column.cell(hit)),
    link: { page: 'message', queue: queue.name, scope: queue.scope, ref: hit.row.ref },
  };
  drawn.set(hit, row);
  return row;
}

/** Results outlive what is done to them, so a hit that a job has taken says so. */
function withFate(row: TableRow, fate: string | undefined): TableRow {
  if (fate === undefined) return row;
  const [id = null, ...rest] = row.cells;
  const badge = {
    label: fate.charAt(0).toUpperCase() + fate.slice(1),
    hint: 'It has left this queue since the search.',
  };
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

async function tableOf(
  page: Drawing,
  search: Search,
  hits: HitSet,
  shown: ColumnOf<SearchHit>[],
  alone: boolean,
): Promise<Block[]> {
  const [{ target, place }] = hits;
  const { queue, node } = target;
  const running = search.status === 'running';
  const name = [
    queue.name,
    queue.scope && `in ${queue.scope}`,
    node && `on ${node}`,
    place !== 'waiting' && `(${place === 'scheduled' ? place : 'in flight'})`,
  ]
    .filter(Boolean)
    .join(' ');
  const listed = running ? hits.slice(0, rowsWhileRunning) : hits;
  const offered: Offered = running
    ? { actions: [] }
    : await page.offers({ at: 'messageRows', queue: queue.name, place, rows: hits.map(({ row }) => row) });
  const first = listed.length < hits.length ? `, the first ${formatCount(listed.length)} shown` : '';
  const table: TableBlock = {
    type: 'table',
    id: `Matches in ${name}`,
    title: alone ? undefined : `${name}: ${plural(hits.length, 'match', 'matches')}${first}`,
    columns: shown.map(({ label, format, hint, width }) => ({ label, format, hint, width })),
    rows: listed.map((hit) => withFate(rowOf(hit, shown), offered.fates?.get(hit.row.ref))),
    empty: 'No message matches.',
    rowActions: inMenu(offered.actions),
    selectionActions: offered.actions,
  };
  return [...refusalNote(offered), table];
}

export async function hitTables(
  page: Drawing,
  session: SearchSession,
  search: Search,
  idsOnly: boolean,
): Promise<Block[]> {
  const sets = setsOf(search.results.hits);
  const shown = columnsFor(search, idsOnly);
  const [only] = sets.length === 1 && search.status !== 'running' ? (sets[0] ?? []) : [];
  // The line above names the queue already, and a table with no title takes the rest of the page.
  const alone =
    only?.place === 'waiting' && !only.target.node && search.request.queues.join() === only.target.queue.name;
  const tables = await Promise.all(
    sets.slice(0, session.tables).map((hits) => tableOf(page, search, hits, shown, alone)),
  );
  const rest = sets.slice(session.tables);
  if (rest.length === 0) return tables.flat();
  const text = `${plural(rest.flat().length, 'more match', 'more matches')} in ${plural(rest.length, 'other queue')}.`;
  return [
    ...tables.flat(),
    { type: 'toolbar', text, actions: [page.action({ label: 'Show More' }, () => session.showMoreTables())] },
  ];
}
