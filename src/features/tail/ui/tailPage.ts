import { formatCount, listOf, plural } from '../../../base/text';
import { compact } from '../../../base/compact';
import { gridOf, type Badge, type ColumnOf } from '../../../model/view/cells';
import type { Button, Block } from '../../../model/panel/view';
import { tailLimits } from '../buffer';
import type { Tail, TailReading } from '../tail';
import type { TailRow } from '../view';
import { textOf, type Page, type PageContext } from '../../../workbench/panels/page';
import { banner } from '../../../workbench/panels/parts';
import { tailKey, tailService } from '../tails';
import { columnOn, leadColumn, messageColumns } from '../../browse/ui';

interface TailState {
  filter: string;
  revision: number;
}

type Context = PageContext<TailState>;

/** A burst is drawn a few times a second, however many messages it brings. */
const redrawMs = 300;

const rowOf = ({ row }: TailRow) => row;

function columnsFor(rows: readonly TailRow[]): ColumnOf<TailRow>[] {
  const { subject, properties, size, id } = messageColumns;
  // Arrivals are not compared with each other, or a row would change as others come.
  const lead = leadColumn([]);
  const match: ColumnOf<TailRow> = {
    label: 'Match',
    format: 'code',
    width: 26,
    cell: ({ found }) => ({ value: found?.text ?? null, match: found?.match }),
  };
  return [
    ...(rows[0]?.found ? [match] : []),
    { ...lead, cell: ({ row }) => (row.preview ? lead.cell(row) : { value: '(not kept)', tone: 'muted' }) },
    { label: 'Arrived', format: 'instant', cell: ({ time }) => time },
    { label: '#', format: 'count', hint: 'In order of arrival', minor: true, cell: ({ number }) => number },
    { ...columnOn(subject, rowOf), hidden: true },
    { ...columnOn(properties, rowOf), width: 24, minor: true },
    columnOn(size, rowOf),
    { ...id, cell: ({ row }) => (row.messageId ? id.cell(row) : { value: null, hint: 'The producer gave it no id.' }) },
  ];
}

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

/** What the list lacks, in one line that expands to the reasons. */
function notShown({ plan }: Tail, { dropped, missed, leftOut, unsearched }: TailReading): Block {
  const limits = `${formatCount(tailLimits.messages)} messages or ${tailLimits.bytes / 1024 ** 2} MiB`;
  const losses = compact<{ label: string; text: string }>(
    missed > 0 && {
      label: `missed ${plural(missed, 'message')}`,
      text: 'They came too fast, or expired before the tail could read them. Real consumers lost nothing.',
    },
    leftOut > 0 && { label: `left out ${plural(leftOut, 'message')}`, text: plan.leftOut.join(' ') },
    unsearched > 0 && {
      label: `could not filter ${plural(unsearched, 'message')}`,
      text: 'Their bodies are damaged, too large or hidden by masking.',
    },
    dropped > 0 && { label: `dropped ${plural(dropped, 'older message')}`, text: `It keeps the latest ${limits}.` },
  );
  return {
    type: 'details',
    id: 'Not shown',
    tone: missed + leftOut + unsearched > 0 ? 'warning' : dropped > 0 ? 'info' : 'muted',
    text: losses.length > 0 ? `The tail ${listOf(losses.map(({ label }) => label))}` : 'What this tail does not see',
    lines: [
      ...losses.map(({ label, text }) => ({ label: `It ${label}`, text })),
      ...[...(leftOut > 0 ? [] : plan.leftOut), ...plan.notes].map((text) => ({ text })),
    ],
  };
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
  const grid = gridOf(columnsFor(rows), rows, ({ row }) => row.ref, linkOf);
  const all = plural(kept, 'message');
  const shown = page.state.filter ? `${formatCount(rows.length)} of ${all} match` : all;
  const rest =
    waiting > 0 ? `, and ${formatCount(waiting)} more since the pause` : rows.length > 1 ? ', newest first' : '';
  const title = kept + waiting > 0 ? shown + rest : undefined;
  return { type: 'table', id: 'tail', title, fills: true, fixed: true, ...grid, empty: whyEmpty(tail, kept) };
}

/** The tail runs for as long as some panel has this page in its history. */
export function tailPage(): Page<TailState> {
  const viewers = new Map<string, number>();
  return {
    id: 'tail',
    identity: ['address'],
    local: true,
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

    async render(page) {
      const { address = '' } = page.route;
      const tail = page.engine.get(tailService).find(page.scope, address);
      const crumbs = [{ label: address, link: { page: 'address', address } }];
      const frame = { kind: 'Live tail', title: address, crumbs };
      if (!tail) {
        const text = 'A tail ends with its window, and starts only when you ask, since it creates a temporary queue.';
        const actions = [startAction(page, undefined)];
        const state: Block = { type: 'state', icon: 'broadcast', title: 'This tail is not running.', text, actions };
        return { ...frame, blocks: [state] };
      }
      tail.watchMissed();
      const reading = await tail.read(page.state.filter);
      const failure = tail.ended?.failure;
      return {
        ...frame,
        badges: [stateBadge(tail)],
        actions: controls(page, tail),
        banners: failure
          ? [banner('warning', `The tail has stopped, so later messages are not shown. ${failure.message}`)]
          : [],
        blocks: [filterForm(page, reading), notShown(tail, reading), messageTable(page, tail, reading)],
      };
    },
  };
}
