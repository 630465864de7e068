import { idText } from '../../../model/message/valueText';
import { clip, revealControls } from '../../../base/text';
import { compact } from '../../../base/compact';
import type { ShownMessage } from '../../../engine/reads/shown';

/** A reason not to take a body at face value: a word for a tab or file name, and a sentence. */
export interface Mark {
  word: 'cut' | 'masked' | 'by position';
  sentence: string;
}

export function marksOf({ message, join, notice }: ShownMessage): Mark[] {
  // Masking replaces "cut" with "masked", so a masked message tells of its cut only by its notice.
  const isCut = message.incomplete === 'cut' || (message.incomplete && notice !== null && join !== 'position');
  const masked = 'Some values are masked, because you lack "content" access to this queue.';
  const joined = notice ?? 'This body was joined to its row by position, so it may belong to another message.';
  return compact<Mark>(
    isCut && { word: 'cut', sentence: `This is not the whole message. ${notice ?? ''}`.trim() },
    message.incomplete === 'masked' && { word: 'masked', sentence: masked },
    join === 'position' && { word: 'by position', sentence: joined },
  );
}

/** A message that lacks only headers has a whole body. */
export function bodyMarksOf(shown: ShownMessage): Mark[] {
  return marksOf(shown).filter(({ word }) => word !== 'cut' || !shown.message.wholeBody);
}

/** Safe as one segment of a path on any platform, and as a label. */
export function segment(text: string): string {
  return revealControls(clip(text, 60)).replace(/[/\\:*?"<>|]|\$(?=\()|^\./g, '_') || '_';
}

/** "order-1 (cut, gzip)". */
export function titleOf(shown: ShownMessage, ...notes: string[]): string {
  const words = [...bodyMarksOf(shown).map(({ word }) => word), ...notes];
  const name = segment(idText(shown.message.messageId) ?? `message ${shown.row.brokerId}`);
  return words.length ? `${name} (${words.join(', ')})` : name;
}
