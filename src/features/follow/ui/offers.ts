import { invalid } from '../../../base/errors';
import type { ActionInput, ActionProvider } from '../../../workbench/panels/page';

const look = {
  label: 'Follow',
  icon: 'git-merge',
  hint: 'Find its copies, replies and other relatives on every queue',
};

/** Follow on a message's page, and on each row of a list or of a search. */
export const offerFollow: ActionProvider = async (slot, page) => {
  if (slot.at !== 'message' && slot.at !== 'messageRows') return { actions: [] };
  const offer = await page.engine.reads.stats.offer(page.scope, page.caller).catch(() => undefined);
  if (!offer || offer.metadataOnly !== undefined) return { actions: [] };
  const { queue } = slot;
  if (slot.at === 'message') return { actions: [page.command(look, 'follow', { queue, ref: slot.row.ref })] };
  const args = ({ rows }: ActionInput) => {
    if (rows.length !== 1) throw invalid('Follow starts from one message.', 'Tick only that one.');
    return { queue, ref: rows[0] };
  };
  return { actions: [page.command({ ...look, look: 'menu' }, 'follow', args)] };
};
