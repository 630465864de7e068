import * as vscode from 'vscode';
import { unsupported } from '../../../base/errors';
import { groupBy } from '../../../base/groupBy';
import { listOf, plural } from '../../../base/text';
import { compact } from '../../../base/compact';
import type { Button, Block } from '../../../model/panel/view';
import { isWhole } from '../../../model/coverage';
import type { SearchGap } from '../coverage';
import type { Search } from '../search';
import type { Drawing, Page } from '../../../workbench/panels/page';
import { attempt, banner, failureBlock, note } from '../../../workbench/panels/parts';
import { ShownCounts } from '../../../workbench/panels/shownCounts';
import { confirm } from '../../../workbench/prompts/notify';
import { setting } from '../../../workbench/settings';
import type { Writing } from '../../../workbench/writes/writing';
import { searchForm, startSearch } from './form';
import { hitTable, staleTargets } from './hitTable';
import { queueTable } from './queueTable';
import { type SearchSeed, SearchSession } from './session';
import { criteriaLine, isPlain, progressLine } from './summary';
import { searchService } from '../service';

interface SearchState {
  session: SearchSession;
  counts: ShownCounts;
  arrival?: SearchSeed;
}

const heading = { kind: 'Search', title: 'Search' };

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

/** What was left out, in one line that expands to each reason and its queues. */
function leftOut(page: Drawing, session: SearchSession, { progress: { gaps, heldLeft } }: Search): Block[] {
  if (gaps.length === 0) return [];
  const namesIn = (some: readonly SearchGap[]) => [
    ...new Set(some.flatMap(({ queue, node }) => (queue && node ? `${queue} on ${node}` : (queue ?? [])))),
  ];
  const lines = [...groupBy(gaps, ({ reason }) => reason)].map(([text, same]) => ({
    label: listOf(namesIn(same), Infinity),
    text,
  }));
  const names = namesIn(gaps);
  const text = `Not everything was searched${names.length > 0 ? ` in ${listOf(names, 3)}` : ''}`;
  const actions = heldLeft > 0 ? [heldAction(page, session, heldLeft)] : [];
  return [{ type: 'details', id: 'Not searched', tone: 'warning', text, lines, actions }];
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
  // The form shows neither its folded filters nor what it held before a mistake.
  const isInForm = !session.mistake && isPlain(criteria);
  const sought = isInForm ? [] : [note(criteriaLine(criteria, queues, setting('timeZone')))];
  if (search.failure) return [...sought, failureBlock(search.failure, page)];
  const hits = await hitTable(page, session, search, idsOnly);
  return [
    ...sought,
    note(progressLine(search)),
    ...stopBanner(page, search),
    ...leftOut(page, session, search),
    ...(hits.length > 0 || search.status === 'running' ? hits : [noMatch(search)]),
  ];
}

export const searchPage = (writing: Pick<Writing, 'onDidEnd'>): Page<SearchState> => ({
  id: 'search',
  heading: () => heading,
  // Until there are results, it lists the queues.
  polls: (_, { session: { search } }) => !search || (search.results.hits.length > 0 && 'for changes'),
  initialState: () => ({ session: new SearchSession(), counts: new ShownCounts() }),

  follow({ route, state: { session, counts }, engine }, redraw) {
    engine.get(searchService).parts.threads.warm();
    const watch = session.onDidChange(redraw);
    // A hit may be taken from another page, such as its open message.
    const jobs = writing.onDidEnd((report) => {
      session.departures.noteJob(engine, report, session.search?.results.hits ?? []);
      redraw();
    });
    let stale = 0;
    const figures = engine.reads.snapshots.onDidChange(() => {
      const before = stale;
      stale = staleTargets(engine, session).size;
      if (stale !== before) redraw();
    });
    const counted = counts.follow(engine, route, redraw);
    return { dispose: () => [watch, jobs, figures, counted, session].forEach((each) => each.dispose()) };
  },

  async render(page) {
    const { state, engine } = page;
    const { session, counts, arrival } = state;
    state.arrival = undefined;
    if (arrival) session.receive(arrival);
    else if (page.cause === 'refresh' && session.search) startSearch(page, session);
    if (session.search && !session.search.isCurrent) session.show(undefined);

    const offer = await page.keep('offer', null, () => engine.reads.stats.offer(page.scope, page.caller));
    if (!offer.has.browsing) {
      throw unsupported(`${offer.identity.product} has no way to list messages, so they cannot be searched.`);
    }
    const { search, mistake } = session;
    // The broker's counters tell whether hits may have left.
    if (search && page.cause === 'poll') await page.snapshot();
    counts.isShown = !search;
    const idsOnly = offer.metadataOnly !== undefined;
    return {
      ...heading,
      readAt: search && session.changedAt,
      blocks: compact<Block>(
        searchForm(page, session, offer),
        mistake && banner('error', mistake),
        offer.metadataOnly && note(offer.metadataOnly),
        ...(await (search
          ? results(page, session, search, idsOnly)
          : attempt(page, () => queueTable(page, session, counts)))),
      ),
    };
  },
});
