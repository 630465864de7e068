import type { Address, Queue } from '../../model/topology';
import type { ActionTarget } from '../../model/view/form';
import { inView, onTreeRow, rowIs, rowIsNot, type CommandLook, type MenuEntry } from '../commands/menus';

/** What is known of the object whose menu is drawn. A table's row menu is the same for every row, and knows nothing. */
export interface MenuSubject {
  queue?: Queue;
  address?: Address;
}

/** The tabs of a broker's page, and the other places on a page that have buttons: see `Slot`. */
export type ButtonPlace =
  | ('overview' | 'queues' | 'subscriptions' | 'addresses' | 'diverts')
  | ('queue' | 'address' | 'settings' | 'matching' | 'failure' | 'message' | 'messageRows' | 'groups' | 'groupRows');

/** Where an action is offered, as far as the broker and the policy allow it. `title` is for the palette and the tree. */
export interface ActionLook extends CommandLook {
  icon: string;
  /** On a page, in place of `title`. `{Queue}` stands for what the broker calls the queue. */
  label?: string;
  /** Whose menus offer it. The first is what its command asks for. */
  on: readonly ActionTarget[];
  /** Its place in a page's menu, lowest first. */
  order: number;
  /** Its group and place in the tree's menu, as "4_write@1". Without one, the tree does not offer it. */
  group?: string;
  /** The tree's folder that it adds to, whose row has it as an icon. */
  folder?: 'queues' | 'addresses' | 'diverts';
  /** Where it is a button, with its label if that differs. Elsewhere it is under More. */
  buttonAt?: Partial<Record<ButtonPlace, true | string>>;
  destructive?: boolean;
  /** False where the object's state makes it pointless, as Pause is on a paused queue. */
  fits?(subject: MenuSubject): boolean;
  /** False where it is pointless on the messages of a queue of this name. */
  suitsQueue?(name: string): boolean;
  /** It acts on a whole topic, so an anycast address does not offer it, and a subscription's row does. */
  onTopic?: boolean;
  /** It acts on scheduled messages, and not on waiting ones. */
  onScheduled?: boolean;
  /** It is for dead letters, which have an origin, whatever their queue is called. */
  needsOrigin?: boolean;
  /** It cannot work on a message that could not be read whole. */
  needsWhole?: boolean;
  /** Its job's page opens without taking the focus, so that the user can run it again. */
  keepsFocus?: boolean;
  /** A native menu's titles are fixed, so a map or a subscription gets this command, whose title does not say "Queue". */
  withoutNoun?: { name: string; title: string };
}

/** For `fits`: a state that is not known rules nothing out. */
export const mayBe = (state: boolean | null | undefined, wanted: boolean) => (state ?? wanted) === wanted;

/** The tree gives a row the word `can:NAME` where it offers that command. A folder's row has its broker's words. */
export function treeMenusOf({ on, group, folder }: ActionLook, name: string): MenuEntry[] {
  const can = rowIs(`can:${name}`);
  if (group === undefined) return [];
  if (on.includes('message')) return [inView('brokers', 'queuescope.messages')(group, can)];
  if (!on.includes('broker')) return [onTreeRow(group, can)];
  if (!folder) return [onTreeRow(group, can, rowIsNot('group'))];
  return [
    onTreeRow('inline@2', can, rowIs(folder)),
    onTreeRow(group, can, `(${rowIsNot('group')} || ${rowIs(folder)})`),
  ];
}
