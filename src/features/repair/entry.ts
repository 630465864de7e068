import type { MessageOperation } from '../../model/capabilities/messageWrites';
import { allows } from '../../model/connection/access';
import { emptyMessage, type Field, type MessageRow } from '../../model/message/message';
import { propertyOf } from '../../model/message/originProperty';
import { idText } from '../../model/message/valueText';
import { groupsOf, inSlices } from '../../base/yielding';
import { clip, formatCount, plural } from '../../base/text';
import type { Queue } from '../../model/topology';
import type { MessagePlace } from '../../engine/reads/refs';
import type { ActionContext, PlannedItem } from '../../engine/writes/action';

/** One message of a plan. Its place among the entries is its place in the job. */
export interface ChosenMessage {
  queue: Queue;
  row: MessageRow;
  place: MessagePlace;
  ref?: string;
  /** Entries that go the same way share one object. */
  operation?: MessageOperation;
  skip?: string;
  /** As `PlannedItem.isCopied`. */
  isCopied?: boolean;
  /** The property that `ActionContext.keepsProperty` names, which a slim row lacks. */
  kept?: Field;
}

const longestId = 300;

/** With every field from the start, which takes less memory than adding two later. */
export function entryOf(queue: Queue, row: MessageRow, place: MessagePlace): ChosenMessage {
  return { queue, row, place, operation: undefined, skip: undefined };
}

/** `row` is the message as it was listed. */
export function withKept({ keepsProperty }: ActionContext, entry: ChosenMessage, row: MessageRow): ChosenMessage {
  if (keepsProperty !== undefined) entry.kept = propertyOf(row, keepsProperty);
  return entry;
}

/** A row that shows nothing but its ids. */
export function bareRow(brokerId: string, messageId: MessageRow['messageId']): MessageRow {
  const unlisted = { origin: null, size: null, protocol: null, redelivered: null, bodyKind: null, preview: null };
  return { ...emptyMessage(), ...unlisted, brokerId, messageId };
}

export const isLive = ({ skip }: ChosenMessage): boolean => skip === undefined;

/**
 * A report shows ids only to a user who may browse the queue. `JobRedactor` masks them. A later round gets only its
 * own.
 */
export function itemsOf(
  { session, signal, round }: ActionContext,
  all: readonly ChosenMessage[],
): Promise<PlannedItem[]> {
  const entries = all.slice(round?.before);
  const { profile } = session;
  const queues = new Set(entries.map(({ queue }) => queue));
  const listable = new Set([...queues].filter(({ name }) => allows(profile, name, 'browse')));
  const itemOf = ({ queue, row, ref, operation, skip }: ChosenMessage): PlannedItem => {
    const id = listable.has(queue) ? idText(row.messageId) : null;
    return {
      ref,
      messageId: id && clip(id, longestId),
      brokerId: row.brokerId || undefined,
      target: operation && 'target' in operation ? operation.target.name : undefined,
      label: queues.size > 1 ? `in ${queue.name}` : undefined,
      skip,
    };
  };
  return inSlices(groupsOf(entries, 1000), (some) => some.map(itemOf), signal);
}

/** "3 messages", or "1 of 3 messages" where some are skipped. It counts those of later rounds too. */
export function howMany({ unlisted = 0 }: ActionContext, entries: readonly ChosenMessage[], unit = 'message'): string {
  const [live, all] = [entries.filter(isLive).length + unlisted, entries.length + unlisted];
  return `${live < all ? `${formatCount(live)} of ` : ''}${plural(all, unit)}`;
}

/** "orders", "the map prices in east". */
export function nameOf({ name, noun, scope }: Queue): string {
  return `${noun ? `the ${noun} ` : ''}${name}${scope === undefined ? '' : ` in ${scope}`}`;
}
