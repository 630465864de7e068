import { allows } from '../../../core/connection/access';
import type { Queue } from '../../../core/topology';
import { queueMarks } from '../../../core/view/marks';
import type { Block } from '../../../protocol/view';
import type { Drawing, Page } from '../page';
import { refusalNote, tabbed } from '../parts';
import { countersTab } from './counters';
import { groupsTab, inFlightTab, scheduledTab, type HeldState } from './heldMessages';
import { consumerTable } from './lists';
import { messagesTab, type MessagesState } from './messages';
import { queueOverview } from './queueOverview';

export interface QueueState extends MessagesState, HeldState {}

async function banners(page: Drawing, { name, paused, enabled }: Queue): Promise<Block[]> {
  const banner = async (text: string, label: string, command: 'resume' | 'enable'): Promise<Block> => {
    const remedy = { label, command, arguments: { queue: name } };
    const { actions } = await page.offers({ at: 'remedy', remedy, node: null });
    return { type: 'banner', tone: 'warning', text, actions };
  };
  return Promise.all([
    ...(enabled === false
      ? [
          banner(
            'This queue is disabled. What is sent to its address goes to the other queues there, or nowhere.',
            'Enable',
            'enable',
          ),
        ]
      : []),
    ...(paused
      ? [banner('This queue is paused. Messages still arrive, and none is handed to a consumer.', 'Resume', 'resume')]
      : []),
  ]);
}

export const queuePage: Page<QueueState> = {
  id: 'queue',
  identity: ['queue'],
  heading: (route) => ({ kind: 'Queue', title: route.queue ?? '' }),
  polls: () => true,
  initialState: () => ({ selector: '', offset: 0, revision: 0, fetchAnyway: new Set() }),

  async render(page) {
    const { scope, caller } = page;
    const { figures } = page.services.reads;
    const queue = await figures.queue(scope, page.route.queue ?? '', caller);
    const { has } = await figures.offer(scope, caller);
    const { name, address } = queue;
    const offered = await page.offers({ at: 'queue', queue });
    const opensOnMessages = has.browsing && allows(page.profile, name, 'browse');
    const consumers = async () => [
      await consumerTable(page, await figures.consumers(scope, name, caller), {
        omit: ['Queue'],
        empty: 'No consumer is attached to this queue.',
      }),
    ];

    const content = await tabbed(
      page,
      [
        {
          id: 'overview',
          label: 'Overview',
          draw: async () => [...(await queueOverview(page, queue)), ...refusalNote(offered)],
        },
        has.browsing && {
          id: 'messages',
          label: queue.lastValueKey === null ? 'Messages' : 'Keys and values',
          count: queue.waitingCount,
          draw: () => messagesTab(page, queue),
        },
        has.scheduled && {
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
        has.groups && { id: 'groups', label: 'Groups', draw: () => groupsTab(page, queue) },
        { id: 'consumers', label: 'Consumers', count: queue.consumerCount, draw: consumers },
        has.history && { id: 'counters', label: 'Counters', draw: () => countersTab(page, queue) },
      ],
      opensOnMessages ? 'messages' : 'overview',
    );
    return {
      kind: queue.routingType === 'multicast' ? 'Subscription' : 'Queue',
      title: name,
      crumbs: address !== null && has.addresses ? [{ label: address, link: { page: 'address', address } }] : [],
      badges: queueMarks(queue),
      actions: [
        page.action({ label: 'Diagnose', icon: 'pulse' }, () => page.go({ page: 'diagnosis', queue: name })),
        ...offered.actions,
      ],
      banners: [...(await banners(page, queue)), ...(offered.banners ?? [])],
      ...content,
    };
  },
};
