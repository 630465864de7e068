import { formatCount, plural } from '../../../base/text';
import { compact } from '../../../base/compact';
import { gridOf, type Badge, type ColumnOf } from '../../../model/view/cells';
import type { Button, Block } from '../../../model/panel/view';
import { tailLimits } from '../buffer';
import type { Tail, TailReading } from '../tail';
import type { TailRow } from '../view';
import { textOf, type Page, type PageContext } from '../../../workbench/panels/page';
import { banner, note } from '../../../workbench/panels/parts';
import { tailKey, tailService } from '../tails';
import { messageColumns } from '../../browse/ui';

interface TailState {
  filter: string;
  revision: number;
}

type Context = PageContext<TailState>;

/** A burst is drawn a few times a second, however many messages it brings. */
const redrawMs = 300;

const columns: ColumnOf<TailRow>[] = [
  { label: '#', format: 'count', hint: 'In order of arrival', cell: ({ number }) => number },
  { label: 'Arrived', format: 'instant', cell: ({ time }) => time },
  {
    ...messageColumns.id,
    cell: ({ row }) =>
      row.messageId ? messageColumns.id.cell(row) : { value: null, hint: 'The producer gave it no id.' },
  },
  {
    ...messageColumns.body,
    cell: ({ row }) => (row.preview ? messageColumns.body.cell(row) : { value: '(not kept)', tone: 'muted' }),
  },
  { ...messageColumns.properties, width: 20, cell: ({ row }) => messageColumns.properties.cell(row) },
  { ...messageColumns.size, cell: ({ row }) => row.size },
];

function startAction(page: Context, tail: Tail | undefined): Button {
  const { address, routingType } = page.route;
  const look = { label: tail ? 'Start Again' : 'Start', icon: 'play', look: 'primary' } as const;
  const hint = tail && 'Starts with an empty list.';
  return page.command({ ...look, hint }, 'startTail', { address, routingType: tail?.plan.routingType ?? routingType });
}

function controls(page: Context, tail: Tail): Button[] {
  const clear = page.action({ label: 'Clear', icon: 'clear-all' }, () => tail.clear());
  if (tail.ended) return [startAction(page, tail), clear];
  const pause = tail.paused
    ? page.action({ label: 'Resume', icon: 'debug-continue', look: 'primary' }, () => tail.setPaused(false))
    : page.action(
        { label: 'Pause', icon: 'debug-pause', hint: 'Holds the list still. What arrives meanwhile is kept.' },
        () => tail.setPaused(true),
      );
  const stop = page.action(
    { label: 'Stop', icon: 'debug-stop', hint: 'Removes the tail from the broker, and keeps the list.' },
    () => page.engine.get(tailService).stop(page.scope, tail.plan.address),
  );
  return [pause, clear, stop];
}

function stateBadge({ ended, paused }: Tail): Badge {
  if (ended) return { label: 'Stopped', tone: 'muted', icon: 'debug-stop' };
  if (paused) return { label: 'Paused', tone: 'warning', icon: 'debug-pause' };
  return { label: 'Live', tone: 'good', icon: 'broadcast' };
}

function warnings(tail: Tail, { dropped, missed, leftOut }: TailReading): Block[] {
  const limits = `${formatCount(tailLimits.messages)} messages or ${tailLimits.bytes / 1024 ** 2} MiB`;
  const texts = compact<string>(
    tail.ended?.failure && `The tail has stopped, so later messages are not shown. ${tail.ended.failure.message}`,
    missed > 0 &&
      `The tail missed ${plural(missed, 'message')} that came too fast, or expired before it could read them. Real consumers lost nothing.`,
    leftOut > 0 && [`The tail left out ${plural(leftOut, 'message')}.`, ...tail.plan.leftOut].join(' '),
  );
  const pushedOut = `The tail dropped ${plural(dropped, 'older message')}: it keeps the latest ${limits}.`;
  return compact(...texts.map((text) => banner('warning', text)), dropped > 0 && banner('info', pushedOut));
}

function filterForm(page: Context, { searchesWholeBodies }: TailReading): Block {
  const { state } = page;
  const placeholder = `Text in an id, a property or ${searchesWholeBodies ? 'the body' : 'the start of the body'}`;
  const apply = page.action({ label: 'Filter', icon: 'filter' }, ({ values }) => {
    state.filter = textOf(values, 'filter').trim();
  });
  const showAll = () => Object.assign(state, { filter: '', revision: state.revision + 1 });
  return {
    type: 'form',
    id: 'filter',
    inline: true,
    revision: state.revision,
    fields: [{ id: 'filter', label: 'Filter', kind: 'text', value: state.filter, placeholder, wide: true }],
    actions: compact(apply, state.filter !== '' && page.action({ label: 'Show All' }, showAll)),
  };
}

function whyEmpty({ ended, paused, plan }: Tail, kept: number): string {
  if (kept > 0) return 'No message here holds that text.';
  if (ended) return 'There are no messages to show.';
  if (paused) return 'Resume to see what arrives.';
  return `Waiting for messages sent to ${plan.address}. Its consumers still get every one.`;
}

function messageTable(page: Context, tail: Tail, { rows, kept, waiting }: TailReading): Block {
  const linkOf = ({ row }: TailRow) => ({ page: 'tailMessage', address: tail.plan.address, ref: row.ref });
  const grid = gridOf(columns, rows, ({ row }) => row.ref, linkOf);
  const all = plural(kept, 'message');
  const shown = page.state.filter ? `${formatCount(rows.length)} of ${all} match` : all;
  const rest =
    waiting > 0 ? `, and ${formatCount(waiting)} more since the pause` : rows.length > 1 ? ', newest first' : '';
  const title = kept + waiting > 0 ? shown + rest : undefined;
  return { type: 'table', id: 'tail', title, fixed: true, ...grid, empty: whyEmpty(tail, kept) };
}

/** The tail runs for as long as some panel has this page in its history. */
export function tailPage(): Page<TailState> {
  const viewers = new Map<string, number>();
  return {
    id: 'tail',
    identity: ['address'],
    heading: (route) => ({ kind: 'Live tail', title: `Tail of ${route.address}` }),
    // Arrivals redraw it. A poll asks only what the broker has dropped.
    polls: () => true,
    initialState: () => ({ filter: '', revision: 0 }),

    follow({ route: { connection = '', node, address = '' }, engine }, redraw) {
      const tails = engine.get(tailService);
      const key = tailKey({ connection, node }, address);
      viewers.set(key, (viewers.get(key) ?? 0) + 1);
      let timer: NodeJS.Timeout | undefined;
      const changes = tails.onDidChange((changed) => {
        if (changed !== key) return;
        timer ??= setTimeout(() => {
          timer = undefined;
          redraw();
        }, redrawMs);
      });
      return {
        dispose() {
          clearTimeout(timer);
          changes.dispose();
          const left = (viewers.get(key) ?? 1) - 1;
          viewers.set(key, left);
          if (left === 0) void tails.discard({ connection, node }, address);
        },
      };
    },

    render(page) {
      const { address = '' } = page.route;
      const tail = page.engine.get(tailService).find(page.scope, address);
      const crumbs = [{ label: address, link: { page: 'address', address } }];
      const frame = { kind: 'Live tail', title: address, crumbs };
      if (!tail) {
        const text = 'A tail ends with its window, and starts only when you ask, since it creates a temporary queue.';
        const actions = [startAction(page, undefined)];
        const state: Block = { type: 'state', icon: 'broadcast', title: 'This tail is not running.', text, actions };
        return Promise.resolve({ ...frame, blocks: [state] });
      }
      tail.watchMissed();
      const reading = tail.read(page.state.filter);
      const caveats = [...(reading.leftOut > 0 ? [] : tail.plan.leftOut), ...tail.plan.notes];
      return Promise.resolve({
        ...frame,
        badges: [stateBadge(tail)],
        actions: controls(page, tail),
        banners: warnings(tail, reading),
        blocks: [filterForm(page, reading), messageTable(page, tail, reading), note(caveats.join(' '))],
      });
    },
  };
}
