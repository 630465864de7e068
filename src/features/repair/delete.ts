import type { Queue } from '../../model/topology';
import type { ActionContext } from '../../engine/writes/action';
import { removeWithUndo } from './copying';
import { assign, defineMessageAction, type Intent } from './declaration';
import { howMany, itemsOf, nameOf, type ChosenMessage } from './entry';
import { reconcileDeparture } from './reconcile';
import { deadLetterNote, noUndoNote, offerUndo, safetyCopyArgument } from './undo';

export const deleteMessages = defineMessageAction({
  name: 'delete',
  title: 'Delete Messages…',
  description: 'Deletes messages.',
  label: 'Delete',
  icon: 'trash',
  order: 110,
  group: '3_remove@1',
  buttonAt: { messageRows: true },
  destructive: true,
  takes: 'remove',
  kind: 'remove',
  words: { label: 'Delete', verb: 'delete', done: 'deleted' },
  arguments: safetyCopyArgument,
  places: ['waiting', 'scheduled'],
  flag: 'delete',
  reason: 'always',
  typedName: ({ queue, all, limit }) => (all && limit === undefined ? queue : undefined),
  reconcile: reconcileDeparture('removed'),
  async intend(context, queue, { entries }, { safetyCopy }) {
    const titleOf = (some: readonly ChosenMessage[]) => `Delete ${howMany(context, some)} from ${nameOf(queue)}`;
    const fate = await deadLetterNote(context, [queue]);
    return removal(context, queue, entries, { titleOf, fate, label: 'Delete', safetyCopy });
  },
});

/** With an undo where there can be one, and a second button to go without. */
export async function removal(
  context: ActionContext,
  queue: Queue,
  entries: readonly ChosenMessage[],
  words: {
    titleOf(entries: readonly ChosenMessage[]): string;
    fate: string;
    label: string;
    safetyCopy: boolean | undefined;
  },
): Promise<Intent> {
  const { fate, label, safetyCopy } = words;
  const { notes } = await assign(context, queue, entries, { kind: 'remove' });
  const button = `${label} Without Undo`;
  const without = (note: string): Intent => ({
    title: words.titleOf(entries),
    notes: [fate, note, ...notes],
    button,
    promised: { safetyCopy: false },
  });
  const undo = safetyCopy === false ? '' : await offerUndo(context, { queues: [queue], entries, label });
  if (typeof undo === 'string') return without(noUndoNote(undo, safetyCopy));
  return {
    title: words.titleOf(undo.entries),
    notes: [fate, ...undo.notes, ...notes],
    ...(undo.entries !== entries && { items: await itemsOf(context, undo.entries) }),
    button: undo.button,
    promised: { safetyCopy: true },
    otherwise: safetyCopy ? undefined : { button, intent: without(noUndoNote(null, false)) },
    run: (job) => removeWithUndo(context, job, undo),
  };
}
