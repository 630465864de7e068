import { compact } from '../../../base/compact';
import { capitalised } from '../../../model/jobWords';
import { formatCount, plural } from '../../../base/text';
import { formatDuration } from '../../../base/time';
import { leadOf } from '../../../model/message/lead';
import type { Block } from '../../../model/panel/view';
import { gridOf, type Cell, type ColumnOf, type Tone } from '../../../model/view/cells';
import { type Page, type PageContext, textOf } from '../../../workbench/panels/page';
import { attempt, banner, note } from '../../../workbench/panels/parts';
import { columnOn, leadColumn, messageColumns } from '../../browse/ui';
import { consumedNote } from '../commands';
import { follow, type Followed, type FollowRequest } from '../following';
import { type Relative, thisMessage } from '../relatives';

/** A term is content, so the request is in no route, and a reload drops it. */
interface FollowState {
  request?: FollowRequest;
}

const heading = { kind: 'Follow', title: 'Follow' };
const tones: Partial<Record<Relative['state'], Tone>> = { 'dead letter': 'error', expired: 'warning', gone: 'muted' };
const rowOf = ({ row }: Relative) => row;

function columnsFor(relatives: readonly Relative[]): ColumnOf<Relative>[] {
  const first = relatives[0]?.row.timestamp ?? 0;
  const after = ({ row: { timestamp } }: Relative): Cell =>
    timestamp ? { value: timestamp === first ? '' : `+${formatDuration(timestamp - first)}`, tone: 'muted' } : null;
  const queueCell = ({ queue, scope, node }: Relative): Cell => ({
    value: queue,
    link: { page: 'queue', queue, scope, ...(node && { node }) },
    detail: node ? `on ${node}` : undefined,
  });
  return [
    {
      ...columnOn(messageColumns.time, rowOf),
      label: 'Sent',
      hint: 'By its producer’s clock. A copy has the time of its original.',
    },
    { label: 'Queue', width: 12, cell: queueCell },
    { label: 'State', width: 13, cell: ({ state }) => ({ value: capitalised(state), tone: tones[state] }) },
    {
      label: 'Linked by',
      width: 16,
      cell: ({ linkedBy }) =>
        linkedBy === thisMessage
          ? { value: '', badges: [{ label: 'This message', tone: 'info' }] }
          : capitalised(linkedBy),
    },
    columnOn(leadColumn(relatives.map(rowOf)), rowOf),
    { label: 'After', hint: 'How long after the first', minor: true, cell: after },
    { ...columnOn(messageColumns.id, rowOf), hidden: true },
  ];
}

function timeline({ relatives, scanned, total, queueCount, notFollowed, gaps }: Followed): Block[] {
  const extent = total === null ? plural(scanned, 'message') : `${formatCount(scanned)} of ${plural(total, 'message')}`;
  const count = plural(relatives.filter(({ linkedBy }) => linkedBy !== thisMessage).length, 'relative');
  const linkOf = ({ queue, scope, row }: Relative) => ({ page: 'message', queue, scope, ref: row.ref });
  const grid = gridOf(columnsFor(relatives), relatives, ({ row }) => row.ref, linkOf);
  const common = notFollowed.map(({ link, count }) => `the ${link}, which ${plural(count, 'message')} share`);
  const lines = gaps.map(({ reason }) => ({ text: reason }));
  return compact<Block>(
    note(`${count} · ${extent} scanned in ${plural(queueCount, 'queue')}. ${consumedNote}`),
    gaps.length > 0 && {
      type: 'details',
      id: 'Not scanned',
      tone: 'warning',
      text: 'Some relatives may be missing',
      lines,
    },
    common.length > 0 && banner('info', `Too common to follow: ${common.join('; ')}.`),
    {
      type: 'table',
      id: 'Timeline',
      fixed: true,
      ...grid,
      empty: 'No message that was scanned leads on from this term.',
    },
  );
}

function termForm(page: PageContext<FollowState>): Block {
  const { from, queues } = page.state.request ?? {};
  const value = from && 'term' in from ? from.term : '';
  const placeholder = 'An order number, or a message, correlation or trace id';
  return {
    type: 'form',
    id: 'Term',
    inline: true,
    fields: [{ id: 'term', kind: 'text', label: 'What to follow', wide: true, value, placeholder }],
    actions: [page.command({ label: 'Follow' }, 'follow', ({ values }) => ({ term: textOf(values, 'term'), queues }))],
  };
}

export const followPage: Page<FollowState> = {
  id: 'follow',
  heading: () => heading,
  // It reads whole queues, which only a user's action may cause.
  polls: () => false,
  initialState: () => ({}),

  async render(page) {
    const { request } = page.state;
    if (!request)
      return { ...heading, blocks: [termForm(page), note('Type what to follow, or press Follow on a message.')] };
    let { title } = heading;
    const blocks = await attempt(page, async () => {
      const found = await page.keep('relatives', request, () => follow(page.engine, page.scope, request, page.caller));
      const start = found.relatives.find(({ linkedBy }) => linkedBy === thisMessage);
      if (start) title += ` ${leadOf(start.row).title}`;
      return timeline(found);
    });
    return { ...heading, title, blocks: [...('term' in request.from ? [termForm(page)] : []), ...blocks] };
  },
};
