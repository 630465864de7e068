import { allows } from '../../../../model/connection/access';
import type { Queue } from '../../../../model/topology';
import { gridOf } from '../../../../model/view/cells';
import type { Layout } from '../../../../model/view/layout';
import { queueMarks } from '../../../../model/view/marks';
import type { Block } from '../../../../model/panel/view';
import type { Drawing, Page } from '../../../../workbench/panels/page';
import { refusalNote, tabbed } from '../../../../workbench/panels/parts';
import { countersTab } from './counters';
import { groupsTab, inFlightTab, scheduledTab, type HeldState } from './heldMessages';
import { sheetBlocks } from './laidOut';
import { consumerTable } from './lists';
import { messagesTab, type MessagesState } from './messages';
import { queueOverview } from './queueOverview';

export interface QueuePageState extends MessagesState, HeldState {}

async function banners(page: Drawing, queue: Queue, layout: Layout | undefined): Promise<Block[]> {
  const { name, paused, enabled } = queue;
  const banner = async (text: string, label: string, command: 'resume' | 'enable'): Promise<Block> => {
    const remedy = { label, command, arguments: { queue: name } };
    const { actions } = await page.offers({ at: 'remedy', remedy, node: null });
    return { type: 'banner', tone: 'warning', text, actions };
  };
  return Promise.all([
    ...(enabled === false
      ? [
          banner(
            layout?.explain?.('disabled', queue) ??
              'This queue is disabled. What is sent to its address goes to the other queues there, or nowhere.',
            'Enable',
            'enable',
          ),
        ]
      : []),
    ...(paused
      ? [
          banner(
            layout?.explain?.('paused', queue) ??
              'This queue is paused. Messages still arrive, and none is handed to a consumer.',
            'Resume',
            'resume',
          ),
        ]
      : []),
  ]);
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
    const { name, address } = queue;
    const offered = await page.offers({ at: 'queue', queue });
    // Where a subscription is not a queue to its broker, nothing is scheduled or grouped on it.
    const isQueue = !layout || queue.routingType !== 'multicast';
    const opensOnMessages = has.browsing && allows(page.profile, name, 'browse');
    const consumers = async (): Promise<Block[]> => {
      const all = await stats.consumers(scope, name, caller);
      const empty = `No ${layout?.consumers.noun ?? 'consumer'} is attached to this ${queue.noun ?? 'queue'}.`;
      if (!layout) return [await consumerTable(page, all, { omit: ['Queue'], empty })];
      const rowActions = (await page.offers({ at: 'consumerRows', consumers: all })).actions;
      return [
        {
          type: 'table',
          id: layout.consumers.title,
          empty,
          rowActions,
          ...gridOf(layout.consumers.columns, all, ({ id }) => id),
        },
      ];
    };
    const overview = async () =>
      layout ? sheetBlocks(await stats.sheet(scope, queue, caller)) : queueOverview(page, queue);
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
        {
          id: 'overview',
          label: 'Overview',
          draw: async () => [...(await overview()), ...refusalNote(offered)],
        },
        has.browsing && {
          id: 'messages',
          label: queue.lastValueKey === null ? 'Messages' : 'Keys and values',
          count: queue.waitingCount,
          draw: () => messagesTab(page, queue, metadataOnly === undefined ? undefined : (layout?.selectable ?? [])),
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
        { id: 'consumers', label: layout?.consumers.title ?? 'Consumers', count: queue.consumerCount, draw: consumers },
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
      crumbs:
        address !== null && has.addresses && !(layout && queue.routingType === 'anycast')
          ? [{ label: address, link: { page: 'address', address } }]
          : [],
      badges: queueMarks(queue),
      actions: [
        ...(queue.unit === undefined
          ? [page.action({ label: 'Diagnose', icon: 'pulse' }, () => page.go({ page: 'diagnosis', queue: name }))]
          : []),
        ...offered.actions,
      ],
      banners: [...(await banners(page, queue, layout)), ...(offered.banners ?? [])],
      ...content,
    };
  },
};
