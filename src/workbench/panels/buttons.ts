import { createHash } from 'node:crypto';
import { notFound } from '../../base/errors';
import { queueId } from '../../model/queueScope';
import type { Button, TableBlock } from '../../model/panel/view';
import type { ActionInput, ActionLook } from './page';
import type { Slot } from './slots';

type Handler = (input: ActionInput) => unknown;

export const rowGone = () => notFound('That row is no longer listed, so nothing was done.');

const onRows = (table: TableBlock) => [
  table.open,
  ...(table.groups ?? [table]).flatMap(({ rowActions = [], selectionActions = [] }) => [
    ...rowActions,
    ...selectionActions,
  ]),
];

/** What the buttons of a slot act on. It leaves out whatever changes as the broker works. */
export function subjectOf(slot: Slot): unknown[] {
  switch (slot.at) {
    case 'queue':
    case 'groups':
    case 'groupRows':
      return [slot.at, queueId(slot.queue)];
    case 'address':
      return [slot.at, slot.address.name];
    case 'settings':
      return [slot.at, slot.address];
    case 'matching':
      return [slot.at, queueId(slot.queue), slot.place, slot.selector];
    case 'failure':
      return [slot.at, slot.failure];
    case 'message':
      return [slot.at, slot.row.ref];
    case 'messageRows':
      return [slot.at, slot.queue, slot.place];
    case 'remedy':
      return [slot.at, slot.remedy.command, slot.remedy.arguments, slot.node];
    case 'listingRows':
      return [slot.at, slot.listing];
    default:
      return [slot.at];
  }
}

/**
 * The buttons of one drawing. An id follows from what its button does, so a click on an older drawing finds the same
 * button in this one, or none, but never another.
 */
export class Buttons {
  private readonly byId = new Map<string, { button: Button; run: Handler }>();

  /** `subject` is what the button acts on: its page, and its slot there. */
  add(subject: unknown, { key, ...look }: ActionLook, run: Handler): Button {
    const meaning = JSON.stringify([subject, key ?? look.label]);
    const hash = createHash('sha256').update(meaning).digest('base64url').slice(0, 16);
    let id = hash;
    for (let twins = 1; this.byId.has(id); twins++) id = `${hash}.${twins}`;
    const button = { ...look, id };
    this.byId.set(id, { button, run });
    return button;
  }

  /** Runs a click, or throws why it no longer applies. `tables` are those of this drawing. */
  press(click: ActionInput & { action: string; label: string }, tables: readonly TableBlock[] = []): unknown {
    const found = this.byId.get(click.action);
    const refusal = `"${click.label}" no longer applies, so nothing was done.`;
    if (!found) throw notFound(refusal, 'The page has changed since.');
    if (found.button.disabled !== undefined) throw notFound(refusal, found.button.disabled);
    const table = tables.find((each) => onRows(each).some((button) => button?.id === click.action));
    const listed = new Set(table?.rows.filter(({ gone }) => !gone).map(({ key }) => key));
    if (table && !click.rows.every((key) => listed.has(key))) throw rowGone();
    return found.run(click);
  }
}
