import type { SafetyCopies } from '../../../safety/safetyCopies';
import type { Action } from '../../action';
import { assign, defineMessageAction, type Intent } from './declaration';
import { howMany, nameOf } from './entry';
import { reconcileDeparture } from './reconcile';
import { stepThrough } from './stepping';
import {
  copiedOf,
  copyObstacle,
  copyOrSkip,
  deadLetterNote,
  noUndoNote,
  safetyCopyArgument,
  sizeObstacle,
  undoNotes,
} from './undo';

export const deleteMessages = (copies: SafetyCopies): Action =>
  defineMessageAction({
    name: 'delete',
    kind: 'remove',
    words: { label: 'Delete', verb: 'delete', done: 'deleted' },
    arguments: safetyCopyArgument,
    places: ['waiting', 'scheduled'],
    flag: 'delete',
    reason: 'always',
    typedName: ({ queue, all, limit }) => (all && limit === undefined ? queue : undefined),
    reconcile: reconcileDeparture('removed'),
    async intend(context, queue, { entries }, { safetyCopy }) {
      const { notes } = await assign(context, queue, entries, { kind: 'remove' });
      const title = `Delete ${howMany(entries)} from ${nameOf(queue)}`;
      const fate = await deadLetterNote(context, [queue]);
      const button = 'Delete Without Undo';
      const without = (note: string): Intent => ({
        title,
        notes: [fate, note, ...notes],
        promised: { safetyCopy: false },
      });
      const obstacle =
        (await copyObstacle(context, [queue])) ?? sizeObstacle(copies, copiedOf(entries).length, entries);
      if (obstacle || safetyCopy === false) return { ...without(noUndoNote(obstacle, safetyCopy)), button };
      return {
        title,
        notes: [fate, ...(await undoNotes(context, entries)), ...notes],
        promised: { safetyCopy: true },
        otherwise: { button, intent: without(noUndoNote(null, false)) },
        async run(job) {
          if (copiedOf(entries).length > 0) await copyOrSkip(context, copies, job, [queue], entries);
          await stepThrough(context, job, entries);
        },
      };
    },
  });
