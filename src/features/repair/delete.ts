import type { Queue } from '../../model/topology';
import type { ActionContext } from '../../engine/writes/action';
import { removeWithUndo } from './copying';
import { assign, defineMessageAction, type Intent } from './declaration';
import { howMany, itemsOf, nameOf, type ChosenMessage } from './entry';
import { reconcileDeparture } from './reconcile';
import { deadLetterNote, noUndoNote, offerUndo, safetyCopyArgument } from './undo';
import { cannotTell } from './selection';

const removing = {
  icon: 'trash',
  destructive: true,
  takes: 'remove',
  arguments: safetyCopyArgument,
  flag: 'delete',
  reason: 'always',
  reconcile: reconcileDeparture('removed'),
} as const;

export const deleteMessages = defineMessageAction({
  ...removing,
  name: 'delete',
  title: 'Delete Messages…',
  description: 'Deletes messages.',
  order: 110,
  group: '3_remove@1',
  buttonAt: { messageRows: true },
  kind: 'remove',
  words: { label: 'Delete', verb: 'delete', done: 'deleted' },
  places: ['waiting', 'scheduled'],
  typedName: ({ queue, all, limit }) => (all && limit === undefined ? queue : undefined),
  async intend(context, queue, { entries }, { safetyCopy }) {
    const titleOf: TitleOf = (some) => `Delete ${howMany(context, some)} from ${nameOf(queue)}`;
    const fate = await deadLetterNote(context, [queue]);
    return removal(context, queue, entries, { titleOf, fate, label: 'Delete', safetyCopy });
  },
});

export const cancelScheduled = defineMessageAction({
  ...removing,
  name: 'cancelScheduled',
  title: 'Cancel Scheduled Messages…',
  description: 'Deletes scheduled messages.',
  label: 'Cancel and Delete',
  order: 100,
  group: '2_scheduled@2',
  buttonAt: { matching: true, message: true, messageRows: true },
  kind: 'cancel-scheduled',
  words: { label: 'Delete Scheduled', verb: 'delete', done: 'deleted' },
  places: ['scheduled'],
  async intend(context, queue, { entries, undecided }, { safetyCopy }) {
    if (undecided !== undefined) throw cannotTell(undecided, 'Pick the rows instead.');
    const titleOf: TitleOf = (some) => `Cancel ${howMany(context, some, 'scheduled message')} of ${nameOf(queue)}`;
    const fate = 'They are deleted, and not delivered.';
    return removal(context, queue, entries, { titleOf, fate, label: 'Delete Scheduled', safetyCopy });
  },
});

type TitleOf = (entries: readonly ChosenMessage[]) => string;

/** With an undo where there can be one, and a second button to go without. */
async function removal(
  context: ActionContext,
  queue: Queue,
  entries: readonly ChosenMessage[],
  { titleOf, fate, label, safetyCopy }: { titleOf: TitleOf; fate: string; label: string; safetyCopy?: boolean },
): Promise<Intent> {
  const { notes } = await assign(context, queue, entries, { kind: 'remove' });
  const button = `${label} Without Undo`;
  const without = (note: string): Intent => ({
    title: titleOf(entries),
    notes: [fate, note, ...notes],
    button,
    promised: { safetyCopy: false },
  });
  const undo = safetyCopy === false ? '' : await offerUndo(context, { queues: [queue], entries, label });
  if (typeof undo === 'string') return without(noUndoNote(undo, safetyCopy));
  return {
    title: titleOf(undo.entries),
    notes: [fate, ...undo.notes, ...notes],
    ...(undo.entries !== entries && { items: await itemsOf(context, undo.entries) }),
    button: undo.button,
    promised: { safetyCopy: true },
    otherwise: safetyCopy ? undefined : { button, intent: without(noUndoNote(null, false)) },
    run: (job) => removeWithUndo(context, job, undo),
  };
}
