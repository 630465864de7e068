import { compact } from '../../../base/compact';
import { plural } from '../../../base/text';
import { framesIn } from '../../../model/failure/stackTrace';
import type { Block } from '../../../model/panel/view';
import type { Queue } from '../../../model/topology';
import { gridOf } from '../../../model/view/cells';
import { gapBanners } from '../../../model/view/overviews';
import type { ShownRow } from '../../../engine/reads/shown';
import type { Page, PageContext } from '../../../workbench/panels/page';
import { pagerOf } from '../../../workbench/panels/pager';
import { attempt, inMenu, note } from '../../../workbench/panels/parts';
import { copy } from '../../../workbench/panels/viewData';
import { findFrames, frameLinks, listColumns } from '../../browse/ui';
import type { Failure } from '../failures';
import { triageService } from '../service';
import { cardOf } from './card';

interface State {
  offset: number;
}

async function messageTable(page: PageContext<State>, queue: Queue, { id, count }: Failure): Promise<Block[]> {
  const { state, scope, caller, engine } = page;
  const request = { offset: state.offset, limit: engine.preferences.pageSize };
  const { value, reread } = await page.track('messages', { inputs: request, signs: queue.waitingCount }, () =>
    engine.reads.messages.ofFailure(scope, queue.name, id, request, caller),
  );
  const { rows, more, total, gaps } = value;
  const { actions } = await page.offers({ at: 'messageRows', queue: queue.name, place: 'waiting', rows });
  const linkOf = ({ ref }: ShownRow) => ({ page: 'message', queue: queue.name, ref });
  // The group has said these already.
  const columns = listColumns(rows, []).map((column) =>
    ['Origin', 'Failure'].includes(column.label) ? { ...column, hidden: true } : column,
  );
  const moveTo = (to: number | 'last') =>
    (state.offset = to === 'last' ? Math.floor(((total ?? count) - 1) / request.limit) * request.limit : to);
  return [
    ...gapBanners(gaps),
    {
      type: 'table',
      id: 'Messages',
      title: 'Its messages that still wait',
      fills: true,
      fixed: true,
      ...gridOf(columns, rows, (row) => row.ref, linkOf),
      empty:
        gaps.length > 0
          ? 'None of them could be listed.'
          : state.offset > 0
            ? 'Fewer than this are left.'
            : 'None of them is waiting here any more.',
      actions: reread,
      rowActions: inMenu(actions),
      selectionActions: actions,
      pager: pagerOf(page, { offset: state.offset, shown: rows.length, total, more, moveTo }),
    },
  ];
}

async function sampleBlock(page: PageContext<State>, sample: string): Promise<Block> {
  const links = frameLinks(page, await page.keep('frames', sample, () => findFrames(sample)));
  const actions = [page.action({ label: 'Copy Sample', icon: 'copy', look: 'icon' }, () => copy(sample))];
  const title = framesIn(sample).length > 0 ? 'Sample trace' : 'Sample text';
  return { type: 'code', title, note: 'of its first message, masked', text: sample, links, actions };
}

/** One group of a triage: its sample, and its messages. */
export const failurePage: Page<State> = {
  id: 'failure',
  identity: ['queue', 'failure'],
  heading: (route) => ({ kind: 'Failure', title: `Failure in ${route.queue}` }),
  polls: () => true,
  initialState: () => ({ offset: 0 }),

  async render(page) {
    const { queue: name = '', failure: id = '' } = page.route;
    const toQueue = { page: 'queue', queue: name, tab: 'failures' };
    const crumbs = [{ label: name, link: toQueue }];
    const found = page.engine.get(triageService).failure(page.scope, name, id);
    if (!found) {
      const actions = [page.action({ label: 'Show Failures', look: 'primary' }, () => page.go(toQueue))];
      const text = 'A triage lasts for an hour, or until the window closes or the connection changes.';
      return {
        kind: 'Failure',
        title: name,
        crumbs,
        blocks: [{ type: 'state', icon: 'history', title: 'This group has expired.', text, actions }],
      };
    }
    const { triage, failure } = found;
    const queue = await page.engine.reads.stats.queue(page.scope, name, page.caller);
    const { card, refusal } = await cardOf(page, queue, triage, failure);
    const blocks = compact<Block>(
      { type: 'ranking', items: [{ ...card, link: undefined }] },
      refusal !== undefined && note(refusal),
      failure.sample !== null && (await sampleBlock(page, failure.sample)),
      ...(await attempt(page, () => messageTable(page, queue, failure))),
    );
    return { kind: 'Failure', title: plural(failure.count, 'dead letter'), crumbs, blocks };
  },
};
