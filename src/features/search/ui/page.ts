import * as vscode from 'vscode';
import { unsupported } from '../../../base/errors';
import { plural } from '../../../base/text';
import { compact } from '../../../base/compact';
import { gridOf, type ColumnOf } from '../../../model/view/cells';
import type { Button, Block } from '../../../model/panel/view';
import { isWhole } from '../../../model/coverage';
import { type SearchGap, gapSentences } from '../coverage';
import type { Search } from '../search';
import type { Drawing, Page } from '../../../workbench/panels/page';
import { attempt, banner, failureBlock, note } from '../../../workbench/panels/parts';
import { confirm } from '../../../workbench/prompts/notify';
import { setting } from '../../../workbench/settings';
import { searchForm, startSearch } from './form';
import { hitTables } from './hitTables';
import { queueTable } from './queueTable';
import { type SearchSeed, SearchSession } from './session';
import { criteriaLine, progressLine } from './summary';
import { searchService } from '../service';

interface SearchState {
  session: SearchSession;
  arrival?: SearchSeed;
}

const heading = { kind: 'Search', title: 'Search' };
/** More gaps than this go into a table, so that the hits stay in view. */
const mostBanners = 3;

function stopBanner(page: Drawing, search: Search): Block[] {
  const { stop, stopReason, status } = search;
  if (stopReason === null) return [];
  if (stop === 'cancelled' || stop === 'declined')
    return [banner('warning', `${stopReason} The rest was not searched.`)];
  const hint = stop === 'maxScanned' ? 'Scans as many again' : 'The next matches take the place of these';
  const actions = compact(
    status === 'resting' && page.action({ label: 'Continue', look: 'primary', hint }, () => search.continue()),
    page.action({ label: 'Change Limit' }, () =>
      vscode.commands.executeCommand('workbench.action.openSettings', `queuescope.search.${stop}`),
    ),
  );
  const lapsed = status === 'resting' ? '' : ' It no longer holds its place, so it cannot go on from there.';
  return [banner('warning', stopReason + lapsed, actions)];
}

function heldAction(page: Drawing, session: SearchSession, count: number): Button {
  return page.action({ label: 'Include Them…' }, async () => {
    const question = `Search again, with ${plural(count, 'scheduled or in-flight message')}?`;
    const detail =
      'The broker builds each such list in its memory and sends it whole. Its other management calls wait meanwhile.';
    if (await confirm(question, detail, 'Search')) startSearch(page, session, { allHeld: true });
  });
}

/** What was left out: above the hits in short, and below them in full where that is long. */
function gapBlocks(page: Drawing, session: SearchSession, { progress: { gaps, heldLeft } }: Search) {
  if (gaps.length === 0) return { above: [], below: [] };
  const sentences = gapSentences(gaps);
  const brief = sentences.length <= mostBanners && gaps.length <= 5;
  const actions = heldLeft > 0 ? [heldAction(page, session, heldLeft)] : [];
  const text = `Not everything was searched. ${brief ? sentences.join(' ') : `${sentences[0]} The last table lists all that was left out.`}`;
  const columns: ColumnOf<SearchGap>[] = [
    { label: 'Queue', width: 20, cell: ({ queue, node }) => (queue && node ? `${queue} on ${node}` : queue) },
    { label: 'Searched', width: 8, cell: ({ queue, skipped }) => (queue === null || skipped ? 'No' : 'In part') },
    { label: 'Why', width: 40, cell: ({ reason }) => reason },
  ];
  const grid = gridOf(columns, gaps, (_, at) => String(at));
  const table: Block = { type: 'table', id: 'Not searched', title: 'Not searched', empty: 'Nothing.', ...grid };
  return { above: [banner('warning', text, actions)], below: brief ? [] : [table] };
}

function noMatch({ coverage, results, progress: { queueCount } }: Search): Block {
  const scanned = plural(results.scanned, 'message');
  if (!isWhole(coverage))
    return { type: 'state', icon: 'search', title: `No match so far, in the ${scanned} scanned.` };
  const text = `Nothing was left out of ${queueCount === 1 ? 'the queue' : `the ${plural(queueCount, 'queue')}`}. A message that has been consumed is no longer there to find.`;
  return { type: 'state', icon: 'search', title: 'No message matches.', text };
}

async function results(page: Drawing, session: SearchSession, search: Search, idsOnly: boolean): Promise<Block[]> {
  const { criteria, queues } = search.request;
  const sought = note(criteriaLine(criteria, queues, setting('timeZone')));
  if (search.failure) return [sought, failureBlock(search.failure, page)];
  const running = search.status === 'running';
  const { above, below } = gapBlocks(page, session, search);
  const hits = await hitTables(page, session, search, idsOnly);
  return [
    sought,
    note(progressLine(search)),
    ...stopBanner(page, search),
    ...above,
    ...(hits.length > 0 || running ? hits : [noMatch(search)]),
    ...below,
  ];
}

export const searchPage: Page<SearchState> = {
  id: 'search',
  heading: () => heading,
  initialState: () => ({ session: new SearchSession() }),

  follow({ state: { session }, engine }, redraw) {
    engine.get(searchService).parts.threads.warm();
    const watch = session.onDidChange(redraw);
    return { dispose: () => [watch, session].forEach((each) => each.dispose()) };
  },

  async render(page) {
    const { state, engine } = page;
    const { session, arrival } = state;
    state.arrival = undefined;
    if (arrival) session.receive(arrival);
    else if (page.cause === 'refresh' && session.search) startSearch(page, session);
    if (session.search && !session.search.isCurrent) session.show(undefined);

    const offer = await page.keep('offer', null, () => engine.reads.stats.offer(page.scope, page.caller));
    if (!offer.has.browsing) {
      throw unsupported(`${offer.identity.product} has no way to list messages, so they cannot be searched.`);
    }
    const { search, mistake } = session;
    const idsOnly = offer.metadataOnly !== undefined;
    return {
      ...heading,
      readAt: search && session.changedAt,
      blocks: compact<Block>(
        searchForm(page, session, offer),
        mistake && banner('error', mistake),
        offer.metadataOnly && note(offer.metadataOnly),
        ...(await (search ? results(page, session, search, idsOnly) : attempt(page, () => queueTable(page, session)))),
      ),
    };
  },
};
