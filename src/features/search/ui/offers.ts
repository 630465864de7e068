import { accessRefusal } from '../../../model/connection/access';
import { queueArguments } from '../../../model/queueScope';
import type { Button } from '../../../model/panel/view';
import type { ActionInput, Drawing, ActionProvider } from '../../../workbench/panels/page';
import type { Slot } from '../../../workbench/panels/slots';

const searchLook = { label: 'Search Messages', icon: 'search' };
const places: Slot['at'][] = ['broker', 'queue', 'queueRows', 'matching', 'failure', 'messageRows'];

function actionsAt(slot: Slot, page: Drawing, exports: boolean): Button[] {
  const exportOf = (label: string, queue: string | undefined, args: (input: ActionInput) => object) => {
    const disabled = queue && accessRefusal(page.profile, queue, 'payload', 'Exporting')?.problem;
    return exports ? [page.command({ label, icon: 'export', look: 'menu', disabled }, 'export', args)] : [];
  };
  switch (slot.at) {
    case 'broker':
      return [page.command({ ...searchLook, look: 'icon' }, 'searchHere')];
    case 'queue': {
      const queue = slot.queue.name;
      return [
        page.command({ ...searchLook, look: 'icon' }, 'searchHere', { queue }),
        ...exportOf('Export Messages…', queue, () => ({ queue })),
      ];
    }
    case 'queueRows': {
      const args = ({ rows: [id = ''] }: ActionInput) => queueArguments(id);
      return [
        page.command({ ...searchLook, look: 'menu' }, 'searchHere', args),
        ...exportOf('Export Messages…', undefined, args),
      ];
    }
    case 'matching': {
      const { queue, selector, place } = slot;
      const label = selector === undefined ? 'Export All…' : 'Export Matching…';
      return place === 'waiting' ? exportOf(label, queue.name, () => ({ queue: queue.name, selector })) : [];
    }
    case 'failure':
      return exportOf('Export…', slot.queue.name, () => ({ queue: slot.queue.name, failure: slot.failure }));
    case 'messageRows':
      return slot.place === 'waiting'
        ? exportOf('Export…', slot.queue, ({ rows }) => ({ queue: slot.queue, refs: rows }))
        : [];
    default:
      return [];
  }
}

/** Search and Export on other pages, where the broker has the messages for them. */
export const offerSearch: ActionProvider = async (slot, page) => {
  if (!places.includes(slot.at)) return { actions: [] };
  const offer = await page.engine.reads.stats.offer(page.scope, page.caller).catch(() => undefined);
  return { actions: offer?.has.browsing ? actionsAt(slot, page, offer.metadataOnly === undefined) : [] };
};
