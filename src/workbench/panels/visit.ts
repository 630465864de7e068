import * as vscode from 'vscode';
import type { Subscription } from '../../base/emitter';
import { QueuescopeError, settle, unwrap, type Outcome } from '../../base/errors';
import type { Route } from '../../model/view/cells';
import type { Engine } from '../../engine/engine';
import type { Readings } from '../../engine/host';
import type { Scope } from '../../engine/reads/scope';
import type { Snapshot } from '../../engine/reads/snapshots';
import { refreshIntervalMs } from '../settings';
import { nameOf } from '../commands/names';
import { Buttons, subjectOf } from './buttons';
import type { ActionInput, Cause, Drawing, Page, PageContext, ActionProvider } from './page';

/** Switching tabs reuses data up to this age. */
const recentMs = 3000;

export function identityOf(page: Page, route: Route): string {
  const own = (page.identity ?? []).map((key) => route[key]);
  return JSON.stringify([page.id, route.connection, route.node, route.scope, ...own]);
}

/** One page in a panel's history, with all that it remembers. */
export class Visit {
  readonly state: object;
  private readonly kept = new Map<string, { inputs: string; outcome: Outcome<unknown>; readAt: number }>();
  private readonly following: Subscription | undefined;

  constructor(
    readonly page: Page,
    public route: Route,
    private readonly shared: { engine: Engine; providers: readonly ActionProvider[] },
    private readonly panel: { go(route: Route, seed?: object): void; redraw(visit: Visit): void },
  ) {
    this.state = page.initialState();
    this.following = page.follow?.({ route, state: this.state, engine: shared.engine }, () => panel.redraw(this));
  }

  /** Missing where the page has no connection, or that has been removed. */
  get profile() {
    const { connection } = this.route;
    return connection === undefined ? undefined : this.shared.engine.registry.find(connection)?.profile;
  }

  get intervalMs(): number {
    return this.page.polls?.(this.route) ? refreshIntervalMs(this.profile) : 0;
  }

  dispose(): void {
    this.following?.dispose();
  }

  /** `oldest` gives the time of the oldest reading that the drawing used. */
  context(
    cause: Cause,
    signal: AbortSignal,
    readings?: Readings,
  ): { context: PageContext<object>; buttons: Buttons; oldest(): number } {
    const { engine, providers } = this.shared;
    const { route } = this;
    const buttons = new Buttons();
    if (cause === 'refresh' || readings) this.kept.clear();
    let oldest = Date.now();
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
      caller: { signal, interactive: cause !== 'poll', readings },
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
          refusal: all.find(({ refusal }) => refusal)?.refusal,
          fates: all.find(({ fates }) => fates)?.fates,
          banners: all.flatMap(({ banners }) => banners ?? []),
        };
      },
      go: (target, seed) => this.panel.go(target, seed),
      keep: async <T>(key: string, inputs: unknown, load: () => Promise<T>) => {
        let entry = this.kept.get(key);
        // What was read under other access or masking rules must not stay on screen.
        const wanted = JSON.stringify([inputs, route.connection && context.profile]);
        if (entry?.inputs !== wanted || (!entry.outcome.ok && cause === 'open')) {
          entry = { inputs: wanted, outcome: await settle(load()), readAt: Date.now() };
          if (!signal.aborted) this.kept.set(key, entry);
        }
        if (entry.outcome.ok) oldest = Math.min(oldest, entry.readAt);
        return unwrap(entry.outcome) as T;
      },
      snapshot: async () => {
        reading ??= engine.reads.snapshots.read(context.scope, context.caller, context.maxAgeMs);
        const snapshot = await reading;
        oldest = Math.min(oldest, snapshot.readAt);
        return snapshot;
      },
    };
    return { context, buttons, oldest: () => oldest };
  }
}
