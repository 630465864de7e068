import * as z from 'zod';
import { allows } from '../../../../model/connection/access';
import { queueId } from '../../../../model/queueScope';
import type { Queue } from '../../../../model/topology';
import { queueListOf, type Layout } from '../../../../model/view/layout';
import { queueMarks } from '../../../../model/view/marks';
import type { Block } from '../../../../model/panel/view';
import { Keepers } from '../../../../engine/reads/keepers';
import type { Snapshot } from '../../../../engine/reads/snapshots';
import type { Drawing, Page, PageContext } from '../../../../workbench/panels/page';
import { banner, refusalNote, tabbed, type TabOf } from '../../../../workbench/panels/parts';
import { countersTab } from './counters';
import { groupsTab, inFlightTab, scheduledTab, type HeldState } from './heldMessages';
import { messagesTab, type MessagesState } from './messages';
import { diagnoseButton, drawSections, readsOf, tableOf } from './sections';
import { trendBlocks } from './trend';
import { compact } from '../../../../base/compact';

export interface QueuePageState extends MessagesState, HeldState {
  keepers?: Keepers;
}

const states = {
  disabled: ['Enable', 'enable', 'What is sent to its address goes to the other queues there, or nowhere.'],
  paused: ['Resume', 'resume', 'Messages still arrive, and none is handed to a consumer.'],
} as const;

async function stateBanner(page: Drawing, queue: Queue, layout: Layout, state: keyof typeof states): Promise<Block> {
  const [label, command, effect] = states[state];
  const remedy = { label, command, arguments: { queue: queue.name } };
  const { actions } = await page.offers({ at: 'remedy', remedy, node: null });
  return banner('warning', layout.explain?.(state, queue) ?? `This queue is ${state}. ${effect}`, actions);
}

/** Adds what only a snapshot knows, as far as that still holds for the queue as it was just read. */
function withStanding(queue: Queue, snapshot: Snapshot): Queue {
  const listed = snapshot.queues.find((each) => queueId(each) === queueId(queue));
  const hasShrunk = (queue.messageCount ?? 0) < (listed?.messageCount ?? 0);
  return { ...queue, keeps: listed?.keeps, stalledMs: hasShrunk ? undefined : listed?.stalledMs };
}

/** With what the tree marks it by. A broker is not listed whole for that. */
async function marked(page: PageContext<QueuePageState>, queue: Queue): Promise<Queue> {
  const { snapshots, stats } = page.engine.reads;
  const { snapshot } = snapshots.peek(page.scope);
  if (snapshot?.queues.some(({ name, waitingCount }) => name === queue.name && waitingCount))
    return withStanding(queue, snapshot);
  const [{ has }, own] = [await stats.offer(page.scope, page.caller), { ...queue }];
  const settings = (names: (string | null)[]) => stats.settings(page.scope, names, page.caller);
  await (page.state.keepers ??= new Keepers()).mark([own], has.settings ? settings : undefined);
  return own;
}

export const queuePage: Page<QueuePageState> = {
  id: 'queue',
  identity: ['queue'],
  heading: (route) => ({ kind: 'Queue', title: route.queue ?? '' }),
  polls: () => true,
  saved: z.object({ selector: z.string() }),
  initialState: () => ({ selector: '', offset: 0, revision: 0, fetchAnyway: new Set() }),

  async render(page) {
    const { scope, caller } = page;
    const { stats } = page.engine.reads;
    const queue = await stats.queue(scope, page.route.queue ?? '', caller);
    const { has, layout, queueListings, metadataOnly, listsNoContent } = await stats.offer(scope, caller);
    const { name } = queue;
    const address = has.addresses ? layout.addresses.above(queue) : null;
    const standing = await marked(page, queue);
    const offered = await page.offers({ at: 'queue', queue: standing });
    // Where a subscription is not a queue to its broker, nothing is scheduled or grouped on it.
    const isQueue = !queueListOf(layout, queue)?.byTopic;
    const opensOnMessages = has.browsing && allows(page.profile, name, 'browse');
    const consumers = async () => {
      const items = await stats.consumers(scope, name, caller);
      const empty = `No ${layout.consumers.noun} is attached to this ${queue.noun ?? 'queue'}.`;
      return [await tableOf(page, { list: layout.consumers, items, empty, owned: true })];
    };
    const overview = async () => {
      const [sections, snapshot] = await Promise.all([layout.overviews.queue(readsOf(page), queue), page.snapshot()]);
      const blocks = await drawSections(page, sections);
      const charts = trendBlocks(withStanding(queue, snapshot), snapshot.trends.of(queue));
      return [
        ...blocks.toSpliced(blocks.findIndex(({ type }) => type === 'stats') + 1, 0, ...charts),
        ...refusalNote(offered),
      ];
    };
    const bare = { selectable: layout.selectable ?? [], hasBodies: listsNoContent };
    const messages = () => messagesTab(page, queue, metadataOnly !== undefined || listsNoContent ? bare : undefined);
    const tab = (id: string, label: string, draw: TabOf['draw'], count?: number | null) => ({ id, label, draw, count });
    const listingTab = ({ id, title, empty }: (typeof queueListings)[number]) =>
      tab(id, title, async () => [
        { type: 'table', id: title, empty, ...(await stats.queueListing(scope, id, queue, caller)) },
      ]);
    const tabs = [
      ...(offered.tabs ?? []),
      tab('overview', 'Overview', overview),
      has.browsing &&
        tab('messages', queue.lastValueKey === null ? 'Messages' : 'Keys and values', messages, queue.waitingCount),
      has.scheduled && isQueue && tab('scheduled', 'Scheduled', () => scheduledTab(page, queue), queue.scheduledCount),
      has.inFlight && tab('in-flight', 'In flight', () => inFlightTab(page, queue), queue.deliveringCount),
      has.groups && isQueue && tab('groups', 'Groups', () => groupsTab(page, queue)),
      { ...tab('consumers', layout.consumers.title, consumers, queue.consumerCount), countsRows: true },
      ...queueListings.filter((listing) => listing.appliesTo(queue)).map(listingTab),
      has.history && tab('counters', 'Counters', () => countersTab(page, queue)),
    ];
    const content = await tabbed(page, tabs, opensOnMessages ? 'messages' : 'overview');
    return {
      kind:
        queue.noun?.replace(/^./, (letter) => letter.toUpperCase()) ??
        (queue.routingType === 'multicast' ? 'Subscription' : 'Queue'),
      title: name,
      crumbs: address !== null ? [{ label: address, link: { page: 'address', address } }] : [],
      badges: queueMarks(standing),
      actions: compact(queue.unit === undefined && diagnoseButton(page, { queue: name }), ...offered.actions),
      banners: [
        ...(queue.enabled === false ? [await stateBanner(page, queue, layout, 'disabled')] : []),
        ...(queue.paused ? [await stateBanner(page, queue, layout, 'paused')] : []),
        ...(offered.banners ?? []),
      ],
      ...content,
    };
  },
};
