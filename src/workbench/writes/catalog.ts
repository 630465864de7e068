import * as z from 'zod';
import { type Address, type Queue, parkedName } from '../../model/topology';
import type { ActionTarget } from '../../model/view/form';
import type { Action } from '../../engine/writes/action';

/** What is known of the object whose menu is drawn. A table's row menu is the same for every row, and knows nothing. */
export interface MenuSubject {
  queue?: Queue;
  address?: Address;
}

/** How an action shows in a menu. Whether it is there at all is its declaration's to say. */
export interface Look {
  /** `{Queue}` stands for what the broker calls the queue. */
  label: string;
  icon: string;
  /** Whose menus offer it. */
  on: ActionTarget[];
  destructive?: boolean;
  /** False where the object's state makes it pointless, as Pause is on a paused queue. */
  fits?(subject: MenuSubject): boolean;
}

const isTopic = ({ address }: MenuSubject) => address?.routingTypes.includes('multicast') ?? true;
const mayBe = (state: boolean | null | undefined, wanted: boolean) => (state ?? wanted) === wanted;

/** In the order of their menus. */
const looks: Record<string, Look> = {
  send: { label: 'Send Message…', icon: 'send', on: ['queue', 'address', 'broker'] },

  retry: { label: 'Retry', icon: 'debug-restart', on: ['message'] },
  park: { label: 'Park', icon: 'archive', on: ['message'] },
  editAndResend: { label: 'Edit and Resend', icon: 'edit', on: ['message'] },
  deliverNow: { label: 'Deliver Now', icon: 'run', on: ['message'] },
  move: { label: 'Move', icon: 'arrow-right', on: ['message'] },
  resubmit: { label: 'Resubmit', icon: 'copy', on: ['message'] },
  deadLetter: { label: 'Dead-Letter', icon: 'error', on: ['message'] },
  expire: { label: 'Expire', icon: 'watch', on: ['message'] },
  cancelScheduled: { label: 'Cancel and Delete', icon: 'trash', on: ['message'], destructive: true },
  delete: { label: 'Delete', icon: 'trash', on: ['message'], destructive: true },

  pause: { label: 'Pause', icon: 'debug-pause', on: ['queue'], fits: ({ queue }) => mayBe(queue?.paused, false) },
  resume: { label: 'Resume', icon: 'play', on: ['queue'], fits: ({ queue }) => mayBe(queue?.paused, true) },
  disable: { label: 'Disable', icon: 'circle-slash', on: ['queue'], fits: ({ queue }) => mayBe(queue?.enabled, true) },
  enable: { label: 'Enable', icon: 'pass', on: ['queue'], fits: ({ queue }) => mayBe(queue?.enabled, false) },
  editQueue: { label: 'Edit {Queue}…', icon: 'settings', on: ['queue'] },
  rewind: { label: 'Rewind {Queue}…', icon: 'history', on: ['queue'], fits: ({ queue }) => queue?.unit === undefined },
  replay: { label: 'Replay…', icon: 'history', on: ['queue'] },
  unpinGroup: { label: 'Unpin Every Group', icon: 'pinned', on: ['queue'] },
  purge: { label: 'Purge {Queue}', icon: 'clear-all', on: ['queue'], destructive: true },
  deleteQueue: { label: 'Delete {Queue}', icon: 'trash', on: ['queue'], destructive: true },

  createQueue: { label: 'Create Queue…', icon: 'add', on: ['broker', 'address'] },
  createAddress: { label: 'Create Address…', icon: 'add', on: ['broker'] },
  createDivert: { label: 'Create Divert…', icon: 'add', on: ['broker', 'address'] },

  pauseAddress: {
    label: 'Pause Address',
    icon: 'debug-pause',
    on: ['address'],
    fits: ({ address }) => mayBe(address?.paused, false),
  },
  resumeAddress: {
    label: 'Resume Address',
    icon: 'play',
    on: ['address'],
    fits: ({ address }) => mayBe(address?.paused, true),
  },
  block: {
    label: 'Block Producers',
    icon: 'circle-slash',
    on: ['address'],
    fits: ({ address }) => mayBe(address?.blocked, false),
  },
  unblock: {
    label: 'Unblock Producers',
    icon: 'pass',
    on: ['address'],
    fits: ({ address }) => mayBe(address?.blocked, true),
  },
  editAddress: { label: 'Edit Address…', icon: 'edit', on: ['address'] },
  editAddressSettings: { label: 'Edit Address Settings…', icon: 'settings', on: ['address'] },
  rewindTopic: { label: 'Rewind Topic…', icon: 'history', on: ['address'], fits: isTopic },
  purgeTopic: { label: 'Purge Topic', icon: 'clear-all', on: ['address'], destructive: true, fits: isTopic },
  deleteTopic: { label: 'Delete Topic', icon: 'trash', on: ['address'], destructive: true, fits: isTopic },
  deleteAddress: { label: 'Delete Address', icon: 'trash', on: ['address'], destructive: true },

  editDivert: { label: 'Edit Divert…', icon: 'edit', on: ['divert'] },
  deleteDivert: { label: 'Delete Divert', icon: 'trash', on: ['divert'], destructive: true },
  closeConsumer: { label: 'Close Consumer', icon: 'debug-disconnect', on: ['consumer'], destructive: true },
  closeConnection: { label: 'Close Connection', icon: 'debug-disconnect', on: ['client'], destructive: true },
  restore: { label: 'Restore', icon: 'discard', on: [] },
};

const order = Object.keys(looks);

export function titleCase(words: string): string {
  return words.replace(/(?<=^| )\p{Ll}(?=\p{Ll}*(?: |$))/gu, (letter) => letter.toUpperCase());
}

/** An action that is not listed above still shows, under its own words. */
export function lookOf(action: Action, queue?: Queue): Look {
  const { name, words, appliesTo } = action;
  const look = looks[name] ?? {
    label: words.label + (action.form ? '…' : ''),
    icon: 'tools',
    on: appliesTo ? [appliesTo] : [],
  };
  const noun = titleCase(queue?.noun ?? 'queue');
  return { ...look, label: look.label.replace('{Queue}', () => noun) };
}

/** A label as a heading, without the dots that promise more questions. */
export function titleOf(action: Action): string {
  return lookOf(action).label.replace(/…$/, '');
}

export function actionsOn(all: readonly Action[], target: ActionTarget, subject: MenuSubject = {}): Action[] {
  const rank = ({ name }: Action) => (order.includes(name) ? order.indexOf(name) : order.length);
  return all
    .filter((action) => {
      const look = lookOf(action);
      return look.on.includes(target) && (look.fits?.(subject) ?? true);
    })
    .sort((a, b) => rank(a) - rank(b));
}

/** Whether it acts on picked messages, a selector or all of them. */
export function takesSelection(action: Action): boolean {
  return 'refs' in action.arguments;
}

/** Whether it cannot do without a target queue. Park has one of its own. */
export function needsTarget({ arguments: { target } }: Action): boolean {
  return target !== undefined && !z.safeParse(target, undefined).success;
}

/** What is parked already has no need of another side queue. */
export function suitsQueue({ name }: Action, queue: string): boolean {
  return name !== 'park' || !queue.endsWith(parkedName(''));
}

const forScheduled = ['deliverNow', 'cancelScheduled'];

/** Where the messages are that it acts on. */
export function placeOf({ name }: Action): 'waiting' | 'scheduled' {
  return forScheduled.includes(name) ? 'scheduled' : 'waiting';
}
