/** What the screens ask of the actions' declarations. */
import * as z from 'zod';
import type { Queue } from '../../model/topology';
import type { ActionTarget } from '../../model/view/form';
import type { Action } from '../../engine/writes/action';
import type { MenuSubject } from '../../engine/writes/actionLook';

export function titleCase(words: string): string {
  return words.replace(/(?<=^| )\p{Ll}(?=\p{Ll}*(?: |$))/gu, (letter) => letter.toUpperCase());
}

export function labelOf({ title, label = title }: Action, queue?: Queue): string {
  return label.replace('{Queue}', () => titleCase(queue?.noun ?? 'queue'));
}

/** A label as a heading, without the dots that promise more questions. */
export function titleOf(action: Action): string {
  return labelOf(action).replace(/…$/, '');
}

export function actionsOn(all: readonly Action[], target: ActionTarget, subject: MenuSubject = {}): Action[] {
  const mayBeTopic = subject.address?.routingTypes.includes('multicast') ?? true;
  const suits = (action: Action) => (mayBeTopic || !action.onTopic) && (action.fits?.(subject) ?? true);
  return all.filter((action) => action.on.includes(target) && suits(action)).sort((a, b) => a.order - b.order);
}

export function actionsOnMessages(all: readonly Action[], queue: string): Action[] {
  return actionsOn(all, 'message').filter((action) => action.suitsQueue?.(queue) ?? true);
}

/** Whether it acts on picked messages, a selector or all of them. */
export function takesSelection(action: Action): boolean {
  return 'refs' in action.arguments;
}

/** Whether it cannot do without a target queue. Park has one of its own. */
export function needsTarget({ arguments: { target } }: Action): boolean {
  return target !== undefined && !z.safeParse(target, undefined).success;
}
