import * as vscode from 'vscode';
import type { Subscription } from '../../base/emitter';
import { QueuescopeError, unwrap } from '../../base/errors';
import type { Button, PageView } from '../../model/panel/view';
import { soundsLikeOutage } from '../../engine/connections/health';
import type { Route } from '../../model/view/cells';
import type { Engine } from '../../engine/engine';
import type { Caller } from '../../engine/host';
import type { Scope } from '../../engine/reads/scope';
import type { Snapshot } from '../../engine/reads/snapshots';
import { refreshIntervalMs } from '../settings';
import { nameOf } from '../commands/names';
import { withCancellableProgress } from '../prompts/progress';
import { Buttons, subjectOf } from './buttons';
import { KeptReads } from './kept';
import type { ActionInput, Cause, Drawing, Page, PageContext, ActionProvider, Tracked } from './page';

/** Switching tabs reuses data up to this age. */
const recentMs = 3000;

/** What a button's handler gives, to have its page read afresh. */
export const readAgain = Symbol('read again');

export interface Drawn {
  context: PageContext<object>;
  buttons: Buttons;
  /** The time of the oldest reading that it used. */
  oldest: number;
  /** Set where the page itself says that the broker could not be reached. */
  failure?: QueuescopeError;
}

/** A drawing with its result. `key` tells its page and tab. */
export interface Shown {
  key: string;
  drawn: Drawn;
  view: PageView;
  /** `null` where it shows nothing that was read. */
  readAt: number | null;
}

/** A route may be older than a rename of its connection. */
export function currentRoute({ renames }: Engine, route: Route): Route {
  const connection = route.connection && renames.current(route.connection);
  return connection === route.connection ? route : { ...route, connection };
}

export function identityOf(page: Page, route: Route): string {
  const own = (page.identity ?? []).map((key) => route[key]);
  return JSON.stringify([page.id, route.connection, route.node, route.scope, ...own]);
}

/** One page in a panel's history, with all that it remembers. */
export class Visit {
  readonly state: object;
  readonly kept = new KeptReads();
  private readonly readings = new Map<string, Shown>();
  /** The connection as it was for `readings`, as JSON. */
  private rules: string | undefined;
  private following: Subscription | undefined;

  constructor(
    readonly page: Page,
    public route: Route,
    private readonly shared: { engine: Engine; providers: readonly ActionProvider[] },
    private readonly panel: { go(route: Route, seed?: object): void; redraw(visit: Visit): void },
  ) {
    this.state = page.initialState();
    this.follow();
  }

  followRename(): void {
    const route = currentRoute(this.shared.engine, this.route);
    if (route === this.route) return;
    this.route = route;
    this.follow();
  }

  /** Missing where the page has no connection, or that has been removed. */
  get profile() {
    const { connection } = this.route;
    return connection === undefined ? undefined : this.shared.engine.registry.find(connection)?.profile;
  }

  get polls(): boolean | 'for changes' {
    return this.page.polls?.(this.route, this.state) ?? false;
  }

  get intervalMs(): number {
    return this.polls ? refreshIntervalMs(this.profile) : 0;
  }

  /** The broker whose health the page follows. */
  get broker(): Scope | undefined {
    const { connection, node } = this.route;
    return connection === undefined || this.page.local ? undefined : { connection, node };
  }

  get outage(): QueuescopeError | undefined {
    return this.broker && this.shared.engine.connections.health.outage(this.broker);
  }

  /** Each tab as it was last read whole, by its key. What was read under other access or masking rules is dropped. */
  get lastRead(): Map<string, Shown> {
    const rules = JSON.stringify(this.profile);
    if (rules !== this.rules) this.readings.clear();
    this.rules = rules;
    return this.readings;
  }

  dispose(): void {
    this.following?.dispose();
  }

  begin(cause: Cause, caller: Caller): Drawn {
    const { engine, providers } = this.shared;
    const { route } = this;
    const buttons = new Buttons();
    if (cause === 'refresh' || caller.readings) this.kept.clear();
    const remedies = new Map<boolean, Button>();
    let reading: Promise<Snapshot> | undefined;

    const buttonsOn = (slot?: unknown): Pick<Drawing, 'action' | 'command'> => {
      const subject = [identityOf(this.page, route), slot];
      return {
        action: (look, run) => buttons.add(subject, look, run),
        command: (look, command, args = {}) => {
          const key = JSON.stringify([nameOf(command), typeof args === 'function' ? look.label : args]);
          return buttons.add(subject, { key, ...look }, (input) =>
            vscode.commands.executeCommand(`queuescope.${nameOf(command)}`, {
              connectionId: route.connection,
              node: route.node,
              scope: route.scope,
              ...(typeof args === 'function' ? (args as (input: ActionInput) => object)(input) : args),
            }),
          );
        },
      };
    };

    const context: PageContext<object> = {
      engine,
      route,
      cause,
      state: this.state,
      caller,
      maxAgeMs: cause === 'refresh' ? 0 : cause === 'poll' ? this.intervalMs / 2 : recentMs,
      get scope(): Scope {
        if (route.connection === undefined) throw new QueuescopeError('internal', 'This page has no connection.');
        return { connection: route.connection, node: route.node, queueScope: route.scope };
      },
      get profile() {
        return engine.registry.byId(this.scope.connection);
      },
      ...buttonsOn(),
      offers: async (slot) => {
        // A spread would run the getters, which throw on a page with no connection.
        const within = Object.assign(Object.create(context) as Drawing, buttonsOn(subjectOf(slot)));
        const all = await Promise.all(providers.map(async (provide) => provide(slot, within)));
        return {
          actions: all.flatMap(({ actions }) => actions),
          // An outage refuses everything, and is said once, by the panel.
          refusal: this.outage ? undefined : all.find(({ refusal }) => refusal)?.refusal,
          fates: all.find(({ fates }) => fates)?.fates,
          banners: all.flatMap(({ banners }) => banners ?? []),
          tabs: all.flatMap(({ tabs }) => tabs ?? []),
        };
      },
      go: (target, seed) => this.panel.go(target, seed),
      redraw: () => this.panel.redraw(this),
      keep: async (key, inputs, load) => (await context.track(key, { inputs, signs: null }, load)).value,
      track: async <T>(key: string, { inputs, signs, subject = 'Queue' }: Tracked, load: () => Promise<T>) => {
        // What was read under other access or masking rules must not stay on screen.
        const wanted = { inputs: [inputs, route.connection && context.profile], signs, renew: cause === 'open' };
        const { outcome, readAt, hasChanged } = await this.kept.get(key, wanted, load, caller.signal);
        if (outcome.ok) drawn.oldest = Math.min(drawn.oldest, readAt);
        else context.showsFailure(outcome.error);
        const look = {
          label: `${subject} has changed: read again`,
          key: `reread ${key}`,
          icon: 'refresh',
          urgent: true,
        };
        const reread = hasChanged ? [context.action(look, () => this.kept.forget(key))] : [];
        return { value: unwrap(outcome) as T, reread };
      },
      remedy: ({ kind }) => {
        const needsLogin = kind === 'login';
        const button =
          remedies.get(needsLogin) ??
          (needsLogin
            ? context.command({ label: 'Sign In', look: 'primary' }, 'signIn')
            : context.action({ label: 'Try Again', look: 'primary' }, () => this.tryAgain()));
        remedies.set(needsLogin, button);
        return button;
      },
      showsFailure: (error) => {
        if (soundsLikeOutage(error) || error.kind === 'login' || this.outage) drawn.failure ??= error;
      },
      snapshot: async () => {
        reading ??= engine.reads.snapshots.read(context.scope, context.caller, context.maxAgeMs);
        const snapshot = await reading;
        drawn.oldest = Math.min(drawn.oldest, snapshot.readAt);
        return snapshot;
      },
    };
    const drawn: Drawn = { context, buttons, oldest: Date.now() };
    return drawn;
  }

  private follow(): void {
    const { route, state } = this;
    this.following?.dispose();
    this.following = this.page.follow?.({ route, state, engine: this.shared.engine }, () => this.panel.redraw(this));
  }

  /** The broker is asked first, so that a page loses nothing that it holds while that is still away. */
  private async tryAgain(): Promise<typeof readAgain> {
    const { broker } = this;
    if (broker) {
      await withCancellableProgress('Asking the broker', (signal) =>
        this.shared.engine.reads.stats.offer(broker, { signal, interactive: true }),
      );
    }
    return readAgain;
  }
}
