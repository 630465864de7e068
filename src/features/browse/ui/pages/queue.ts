import { allows } from '../../../../model/connection/access';
import type { Queue } from '../../../../model/topology';
import { queueListOf, type Layout } from '../../../../model/view/layout';
import { queueMarks } from '../../../../model/view/marks';
import type { Block } from '../../../../model/panel/view';
import type { Drawing, Page } from '../../../../workbench/panels/page';
import { refusalNote, tabbed } from '../../../../workbench/panels/parts';
import { countersTab } from './counters';
import { groupsTab, inFlightTab, scheduledTab, type HeldState } from './heldMessages';
import { messagesTab, type MessagesState } from './messages';
import { drawSections, readsOf } from './sections';
import { tableOf } from './tables';

export interface QueuePageState extends MessagesState, HeldState {}

const states = {
  disabled: ['Enable', 'enable', 'What is sent to its address goes to the other queues there, or nowhere.'],
  paused: ['Resume', 'resume', 'Messages still arrive, and none is handed to a consumer.'],
} as const;

async function stateBanner(page: Drawing, queue: Queue, layout: Layout, state: keyof typeof states): Promise<Block> {
  const [label, command, effect] = states[state];
  const remedy = { label, command, arguments: { queue: queue.name } };
  const { actions } = await page.offers({ at: 'remedy', remedy, node: null });
  const text = layout.explain?.(state, queue) ?? `This queue is ${state}. ${effect}`;
  return { type: 'banner', tone: 'warning', text, actions };
}

export const queuePage: Page<QueuePageState> = {
  id: 'queue',
  identity: ['queue'],
  heading: (route) => ({ kind: 'Queue', title: route.queue ?? '' }),
  polls: () => true,
  initialState: () => ({ selector: '', offset: 0, revision: 0, fetchAnyway: new Set() }),

  async render(page) {
    const { scope, caller } = page;
    const { stats } = page.engine.reads;
    const queue = await stats.queue(scope, page.route.queue ?? '', caller);
    const { has, layout, queueListings, metadataOnly } = await stats.offer(scope, caller);
    const { name } = queue;
    const address = has.addresses ? layout.addresses.above(queue) : null;
    const offered = await page.offers({ at: 'queue', queue });
    // Where a subscription is not a queue to its broker, nothing is scheduled or grouped on it.
    const isQueue = !queueListOf(layout, queue)?.byTopic;
    const opensOnMessages = has.browsing && allows(page.profile, name, 'browse');
    const consumers = async () => {
      const items = await stats.consumers(scope, name, caller);
      const empty = `No ${layout.consumers.noun} is attached to this ${queue.noun ?? 'queue'}.`;
      return [await tableOf(page, { list: layout.consumers, items, empty, owned: true })];
    };
    const overview = async () => [
      ...(await drawSections(page, await layout.overviews.queue(readsOf(page), queue))),
      ...refusalNote(offered),
    ];
    const listings = queueListings
      .filter((listing) => listing.appliesTo(queue))
      .map(({ id, title, empty }) => ({
        id,
        label: title,
        draw: async (): Promise<Block[]> => [
          { type: 'table', id: title, empty, ...(await stats.queueListing(scope, id, queue, caller)) },
        ],
      }));

    const content = await tabbed(
      page,
      [
        { id: 'overview', label: 'Overview', draw: overview },
        has.browsing && {
          id: 'messages',
          label: queue.lastValueKey === null ? 'Messages' : 'Keys and values',
          count: queue.waitingCount,
          draw: () => messagesTab(page, queue, metadataOnly === undefined ? undefined : (layout.selectable ?? [])),
        },
        has.scheduled &&
          isQueue && {
            id: 'scheduled',
            label: 'Scheduled',
            count: queue.scheduledCount,
            draw: () => scheduledTab(page, queue),
          },
        has.inFlight && {
          id: 'in-flight',
          label: 'In flight',
          count: queue.deliveringCount,
          draw: () => inFlightTab(page, queue),
        },
        has.groups && isQueue && { id: 'groups', label: 'Groups', draw: () => groupsTab(page, queue) },
        { id: 'consumers', label: layout.consumers.title, count: queue.consumerCount, draw: consumers },
        ...listings,
        has.history && { id: 'counters', label: 'Counters', draw: () => countersTab(page, queue) },
      ],
      opensOnMessages ? 'messages' : 'overview',
    );
    return {
      kind:
        queue.noun?.replace(/^./, (letter) => letter.toUpperCase()) ??
        (queue.routingType === 'multicast' ? 'Subscription' : 'Queue'),
      title: name,
      crumbs: address !== null ? [{ label: address, link: { page: 'address', address } }] : [],
      badges: queueMarks(queue),
      actions: [
        ...(queue.unit === undefined
          ? [page.action({ label: 'Diagnose', icon: 'pulse' }, () => page.go({ page: 'diagnosis', queue: name }))]
          : []),
        ...offered.actions,
      ],
      banners: [
        ...(queue.enabled === false ? [await stateBanner(page, queue, layout, 'disabled')] : []),
        ...(queue.paused ? [await stateBanner(page, queue, layout, 'paused')] : []),
        ...(offered.banners ?? []),
      ],
      ...content,
    };
  },
};
