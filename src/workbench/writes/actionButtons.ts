import { queueArguments, queueId } from '../../model/queueScope';
import { suggestedOriginProperty } from '../../model/message/originProperty';
import type { Queue } from '../../model/topology';
import type { ActionTarget } from '../../model/view/form';
import type { Action } from '../../engine/writes/action';
import type { MenuSubject } from '../../engine/writes/actionLook';
import type { MessagePlace } from '../../engine/reads/refs';
import type { ShownRow } from '../../engine/reads/shown';
import type { ActionLook } from '../panels/page';
import type { Slot } from '../panels/slots';
import { actionsOn, actionsOnMessages, labelOf, needsTarget, takesSelection, titleCase } from './catalog';

/** `rows` are the keys of the table rows that it was run on. */
type Args = (rows: string[]) => object;

/** An action that a slot of a page shows, if the broker and the policy allow it. */
export interface ActionButton {
  action: Action;
  look: ActionLook;
  args: Args;
  /** The queue, or the name of the address, that decides whether it is allowed. */
  on?: Queue | string;
  /** It shows only where the action's form has this field. */
  field?: string;
  /** It is the button before it, with one more argument. */
  isVariant?: boolean;
}

/** It is a button where its declaration names the `place`, and otherwise goes under More. */
function actionButton(action: Action, place: string, args: Args, on?: Queue | string): ActionButton {
  const { icon, destructive } = action;
  const button = buttonOf(action, place);
  const label = typeof button === 'string' ? button : labelOf(action, typeof on === 'object' ? on : undefined);
  return { action, args, on, look: { label, icon, destructive, look: button ? undefined : 'menu' } };
}

function buttonOf({ buttonAt = {} }: Action, place: string): true | string | undefined {
  return new Map(Object.entries(buttonAt)).get(place);
}

function restyled(offered: ActionButton, look: Partial<ActionLook>): ActionButton {
  return { ...offered, look: { ...offered.look, ...look } };
}

const named = ({ name, scope }: Queue) => ({ queue: name, scope });

/** Some messages: the rows on screen, or what a triage knows of a group. */
type Messages = { queue: string; place: MessagePlace } & (
  { rows: readonly ShownRow[] } | { count: number; hasOrigin: boolean; originProperty?: string }
);

/** Makes the buttons of the actions that suit these messages. Where an application made the dead letters, a property is their origin. */
function onMessages(
  all: readonly Action[],
  { queue, place, ...some }: Messages,
  buttonsOf: (actions: Action[]) => ActionButton[],
): ActionButton[] {
  const { count, hasOrigin, originProperty } =
    'rows' in some
      ? {
          count: some.rows.length,
          hasOrigin: some.rows.some(({ origin }) => origin !== null),
          originProperty: suggestedOriginProperty(some.rows, queue),
        }
      : some;
  const goesByProperty = (action: Action) => originProperty !== undefined && 'originProperty' in action.arguments;
  const suits = (action: Action) =>
    place === (action.onScheduled ? 'scheduled' : 'waiting') &&
    (!action.needsOrigin || goesByProperty(action) || hasOrigin);
  const byProperty = (offered: ActionButton): ActionButton => ({
    ...restyled(offered, { hint: `Sends each to the queue that its property ${originProperty} names.` }),
    args: (keys) => ({ ...offered.args(keys), originProperty }),
  });
  return buttonsOf(actionsOnMessages(all, queue).filter(suits))
    .map((offered) => (goesByProperty(offered.action) ? byProperty(offered) : offered))
    .flatMap((offered) => (count > 1 ? withSteps(offered) : offered));
}

/** Steps are a second entry, so that the plain one stays quick. */
function withSteps(offered: ActionButton): ActionButton[] {
  if (!('inSteps' in offered.action.arguments)) return [offered];
  const label = offered.look.label.replace(/…?$/, ' in Steps$&');
  const hint = 'One message, then 20, then the rest at a rate. It stops if one comes back.';
  const inSteps = restyled(offered, { label, hint, icon: 'debug-step-over', look: 'menu' });
  return [offered, { ...inSteps, isVariant: true, args: (rows) => ({ ...offered.args(rows), inSteps: true }) }];
}

function onPicked(actions: Action[], place: string, queue: string, refsOf: (rows: string[]) => string[]) {
  return actions.map((action) => {
    const args = (rows: string[]) => ({ queue, refs: refsOf(rows) });
    const offered = actionButton(action, place, args, queue);
    return takesSelection(action) && needsTarget(action)
      ? restyled(offered, { label: `${offered.look.label} To…` })
      : offered;
  });
}

/** A pause that outlives a restart is a second entry, so that the plain one stays quick. */
function withLasting(actionButtons: ActionButton[]): ActionButton[] {
  return actionButtons.flatMap((offered) => {
    if (!('persist' in offered.action.arguments)) return [offered];
    const lasting = restyled(offered, { label: `${offered.look.label}, Even Across Restarts`, look: 'menu' });
    return [offered, { ...lasting, field: 'persist', args: (rows) => ({ ...offered.args(rows), persist: true }) }];
  });
}

/** Rows of one kind lend the menu their words. Whether one of them allows an action is said when it is chosen. */
function onQueueRows(all: readonly Action[], queues: readonly Queue[], withTopics = false): ActionButton[] {
  const [first] = queues;
  const kind =
    first && queues.every(({ noun }) => noun === first.noun) ? { ...first, paused: null, enabled: null } : undefined;
  const queueOf = ([id = '']: string[]) => queueArguments(id);
  const own = actionsOn(all, 'queue', { queue: kind }).map((action) =>
    restyled(actionButton(action, 'queueRows', queueOf), { label: labelOf(action, kind) }),
  );
  const topicOf = ([id]: string[]) => ({ address: queues.find((queue) => queueId(queue) === id)?.address });
  const topics = withTopics ? actionsOn(all, 'address').filter(({ onTopic }) => onTopic) : [];
  return [...own, ...topics.map((action) => actionButton(action, 'queueRows', topicOf))];
}

export function actionButtonsAt(slot: Slot, all: readonly Action[]): ActionButton[] {
  const place = slot.at === 'broker' ? slot.tab : slot.at;
  const of = (target: ActionTarget, args: Args, subject: MenuSubject = {}) =>
    actionsOn(all, target, subject).map((action) =>
      actionButton(action, place, args, subject.queue ?? subject.address?.name),
    );
  const buttonsHere = (args: Args, on: ActionButton['on']) =>
    all.filter((action) => buttonOf(action, place)).map((action) => actionButton(action, place, args, on));

  switch (slot.at) {
    case 'broker':
      return of('broker', () => ({}));
    case 'queue':
      return withLasting(of('queue', () => named(slot.queue), slot));
    case 'address':
      return withLasting(of('address', () => ({ address: slot.address.name }), slot));
    case 'settings':
      return buttonsHere(() => ({ address: slot.address }), slot.address);
    case 'matching': {
      const { queue, selector } = slot;
      const args = () => ({ ...named(queue), ...(selector ? { selector } : { all: true }), review: true });
      const which = slot.place === 'scheduled' ? '' : selector ? ' Matching' : ' All';
      const hint = 'Acts on the whole queue, not on this page. A dry run, the first N, a rate and a time come next.';
      return onMessages(all, { ...slot, queue: queue.name }, (actions) =>
        actions
          .filter(takesSelection)
          .map((action) => actionButton(action, place, args, queue))
          .map((offered) => restyled(offered, { label: `${offered.look.label.replace(/^\S+/, `$&${which}`)}…`, hint })),
      );
    }
    case 'failure': {
      const { queue, failure } = slot;
      const args = () => ({ ...named(queue), failure, review: true });
      return onMessages(all, { ...slot, queue: queue.name, place: 'waiting' }, (actions) =>
        actions
          .filter(takesSelection)
          .map((action) => actionButton(action, place, args, queue))
          .map((offered) => restyled(offered, { label: `${offered.look.label}…` })),
      );
    }
    case 'message':
      return onMessages(all, { ...slot, rows: [slot.row] }, (actions) =>
        onPicked(actions, place, slot.queue, () => [slot.row.ref]),
      );
    case 'messageRows':
      return onMessages(all, slot, (actions) => onPicked(actions, place, slot.queue, (rows) => rows));
    case 'groups':
      return slot.count === 0 ? [] : buttonsHere(() => named(slot.queue), slot.queue);
    case 'groupRows': {
      const args = ([group]: string[]) => ({ ...named(slot.queue), group });
      return buttonsHere(args, slot.queue).map((offered) => restyled(offered, { look: 'icon' }));
    }
    case 'remedy': {
      const { label, command, arguments: given } = slot.remedy;
      const review = given.all || given.selector !== undefined;
      const args = () => ({ ...given, ...(slot.node !== null && { node: slot.node }), ...(review && { review }) });
      const look = { label: titleCase(label) + (review ? '…' : ''), look: undefined };
      return all
        .filter(({ name }) => name === command)
        .map((action) => restyled(actionButton(action, place, args, given.queue), look));
    }
    case 'queueRows':
      return onQueueRows(all, slot.queues, slot.withTopics);
    case 'addressRows':
      return of('address', ([address]) => ({ address }));
    case 'divertRows':
      return of('divert', ([divert]) => ({ divert }));
    case 'consumerRows': {
      const find = (id?: string) => slot.consumers.find((consumer) => consumer.id === id);
      const consumer = ([id]: string[]) => ({ queue: find(id)?.queue, scope: find(id)?.scope, consumer: id });
      const client = ([id]: string[]) => ({ client: find(id)?.connection ?? undefined });
      return [
        ...of('consumer', consumer).map((offered) => restyled(offered, { look: 'icon' })),
        ...of('client', client),
      ];
    }
    case 'listingRows':
      return slot.listing === 'connections' ? of('client', ([client]) => ({ client })) : [];
  }
}
