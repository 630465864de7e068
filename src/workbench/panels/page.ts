import type * as z from 'zod';
import type { QueuescopeError } from '../../base/errors';
import type { ConnectionProfile } from '../../model/connection/profile';
import type { Subscription } from '../../base/emitter';
import type { Route } from '../../model/view/cells';
import type { Button, FieldValue, PageView } from '../../model/panel/view';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import type { Scope } from '../../engine/reads/scope';
import type { Snapshot } from '../../engine/reads/snapshots';
import type { Action } from '../../engine/writes/action';
import type { CommandName } from '../commands/names';
import type { Offered, Slot } from './slots';

/** Why a page is drawn. `change` follows an action or a tab; `refresh` is the user asking for fresh data. */
export type Cause = 'open' | 'change' | 'refresh' | 'poll';

export interface ActionInput {
  /** The keys of the table rows that it was run on. */
  rows: string[];
  /** The values of the form that it was run from. */
  values: Record<string, FieldValue>;
}

export interface ActionLook extends Omit<Button, 'id'> {
  /** Tells the button from the page's others in every drawing. Give one where the label changes, or is shared. */
  key?: string;
}

export interface Tracked {
  inputs?: unknown;
  signs: unknown;
  /** What has changed, where that is not a "Queue". */
  subject?: string;
}

/** The part of a page's context that does not depend on which page it is. */
export interface Drawing {
  readonly engine: Engine;
  readonly route: Route;
  /** These two throw on a page that belongs to no connection. */
  readonly scope: Scope;
  readonly profile: ConnectionProfile;
  readonly caller: Caller;
  readonly cause: Cause;
  /** A button. After `run`, the page is drawn again; what it throws is shown as a notification. */
  action(look: ActionLook, run: (input: ActionInput) => unknown): Button;
  /** A button that runs `queuescope.NAME` on this page's connection and node. */
  command(look: ActionLook, command: CommandName | Action, args?: object | ((input: ActionInput) => object)): Button;
  /** The actions that other features add to a slot of the page. */
  offers(slot: Slot): Promise<Offered>;
  /** `seed` sets part of the target page's state, for what must stay out of a route, such as a selector. */
  go(route: Route, seed?: object): void;
  /** Draws the page again, if it is still on top of its panel. */
  redraw(): void;
  /** Loads once, and again only on Refresh or when `inputs` differ. Polls leave it, so its rows never shift. */
  keep<T>(key: string, inputs: unknown, load: () => Promise<T>): Promise<T>;
  /**
   * `keep` for a list or a count. `signs` are figures of this drawing that change when it does. Once they have, `reread`
   * holds the button that says so, for the page to show beside it.
   */
  track<T>(key: string, given: Tracked, load: () => Promise<T>): Promise<{ value: T; reread: Button[] }>;
  /** Sign In or Try Again, for a read that failed. */
  remedy(error: QueuescopeError): Button;
  /** Says that the page itself shows this failure of one of its parts. */
  showsFailure(error: QueuescopeError): void;
  /** The shared snapshot, as fresh as the cause calls for. Every part of one drawing gets the same. */
  snapshot(): Promise<Snapshot>;
  /** How old a shared reading may be for this drawing. */
  readonly maxAgeMs: number;
}

export interface PageContext<State> extends Drawing {
  /** Kept in memory only. It survives tab changes and Back, and is dropped when the panel closes. */
  readonly state: State;
}

export interface Page<State = object> {
  /** The `page` of its routes. */
  id: string;
  /** The route parameters that tell one such page from another. The rest, such as `tab`, move within it. */
  identity?: string[];
  /** Its name before anything has been read. An empty title stands for the connection's name. */
  heading(route: Route): { kind: string; title: string };
  /** It opens beside the page that links to it, in one panel that is reused. */
  beside?: boolean;
  /**
   * Whether it is drawn again at its connection's refresh interval while it is visible. A page that polls `for changes`
   * only says that what it shows is old, and is not read anew after a write.
   */
  polls?(route: Route, state: State): boolean | 'for changes';
  /** What it shows is in this window or on this machine, so an outage does not make it stale. */
  local?: boolean;
  /** Picks the part of its state that survives a reload, in the editor's storage. */
  saved?: z.ZodType<Partial<State>>;
  initialState(): State;
  /** Lets a page follow events of its own for as long as it is in a panel's history. */
  follow?(page: { route: Route; state: State; engine: Engine }, redraw: () => void): Subscription;
  render(context: PageContext<State>): Promise<PageView>;
}

export function textOf(values: ActionInput['values'], id: string): string {
  const value = values[id];
  return typeof value === 'string' ? value : '';
}

export type ActionProvider = (slot: Slot, page: Drawing) => Offered | Promise<Offered>;
