import type { Queue } from '../../model/topology';
import type { ActionContext, Plan } from '../../engine/writes/action';
import { removeWithUndo } from './copying';
import { assign, defineMessageAction, type Intent } from './declaration';
import { howMany, itemsOf, nameOf, type ChosenMessage } from './entry';
import { reconcileDeparture } from './reconcile';
import { deadLetterNote, noUndoNote, offerUndo, safetyCopyArgument } from './undo';
import { cannotTell, type SelectionArguments } from './selection';

const removing = {
  icon: 'trash',
  destructive: true,
  takes: 'remove',
  arguments: safetyCopyArgument,
  flag: 'delete',
  reason: 'always',
  reconcile: reconcileDeparture('removed'),
  typedName: ({ queue }: { queue: string }, { takesAll }: Plan) => (takesAll ? queue : undefined),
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
  async intend(context, queue, { entries }, args) {
    const titleOf: TitleOf = (some) => `Delete ${howMany(context, some)} from ${nameOf(queue)}`;
    const fate = await deadLetterNote(context, [queue]);
    const intent = await removal(context, queue, entries, { titleOf, fate, safetyCopy: args.safetyCopy });
    return { ...intent, takesAll: takesAll(context, args, entries, queue.waitingCount) };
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
  async intend(context, queue, { entries, undecided }, args) {
    if (undecided !== undefined) throw cannotTell(undecided, 'Pick the rows instead.');
    const titleOf: TitleOf = (some) => `Delete ${howMany(context, some, 'scheduled message')} from ${nameOf(queue)}`;
    const fate = 'They will not be delivered.';
    const intent = await removal(context, queue, entries, { titleOf, fate, safetyCopy: args.safetyCopy });
    return { ...intent, takesAll: takesAll(context, args, entries, queue.scheduledCount) };
  },
});

/** Whether "all", a limit or a selector leaves none of the `held` messages. Picked rows were each seen. */
function takesAll(
  { pinned, unlisted = 0 }: ActionContext,
  { refs, all, limit = Infinity }: SelectionArguments,
  entries: readonly ChosenMessage[],
  held: number | null,
): boolean {
  const count = entries.length + unlisted;
  if (refs || pinned || count === 0) return false;
  return (all === true && count < limit) || count >= (held ?? Infinity);
}

type TitleOf = (entries: readonly ChosenMessage[]) => string;

/** With an undo where there can be one, and a second button to go without. */
async function removal(
  context: ActionContext,
  queue: Queue,
  entries: readonly ChosenMessage[],
  { titleOf, fate, safetyCopy }: { titleOf: TitleOf; fate: string; safetyCopy?: boolean },
): Promise<Intent> {
  const { notes } = await assign(context, queue, entries, { kind: 'remove' });
  const label = 'Delete';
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
