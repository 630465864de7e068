import * as vscode from 'vscode';
import { connectionForLenses, lensChoiceSchema, mayBeProduction } from '../model/connection/lensChoice';
import type { ConnectionProfile } from '../model/connection/profile';
import type { Engine } from '../engine/engine';
import { BrokerPoller } from '../engine/connections/health';
import { storedState } from '../base/storedState';
import type { SnapshotState } from '../engine/reads/snapshots';
import type { Shared } from './workbench';
import { onSettingsChange, refreshIntervalMs } from './settings';

const stored = storedState('lensConnection', lensChoiceSchema);

/** The connection whose state shows in files. It is read only while a file that shows it is on screen. */
export class LensConnection implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires for another connection, a new snapshot of it, or a change in `onScreen`. */
  readonly onDidChange = this.changed.event;
  private readonly users = new WeakMap<vscode.TextDocument, Set<string>>();
  private readonly poller: BrokerPoller;
  private readonly subscriptions: vscode.Disposable;
  /** The profile that is being polled, as JSON. */
  private polled: string | undefined;
  /** Whether a file that shows the connection's state is on screen. */
  onScreen = false;

  constructor(
    private readonly engine: Engine,
    private readonly memory: vscode.Memento,
  ) {
    const { registry, reads, connections } = engine;
    this.poller = new BrokerPoller(
      connections.health,
      () => this.profile && { connection: this.profile.id },
      (signal) => this.read(signal),
      () => refreshIntervalMs(this.profile),
    );
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      vscode.window.onDidChangeVisibleTextEditors(() => this.follow()),
      onSettingsChange(() => this.polled !== undefined && this.poller.start()),
      registry.onDidChange(() => this.restart()),
      reads.snapshots.onDidChange(({ connection }) => connection === this.profile?.id && this.changed.fire()),
      connections.onDidChange((connection) => {
        const { profile } = this;
        if (profile?.id !== connection || connections.needsLogin(profile)) return;
        if (this.polled !== undefined) this.poller.start({ now: true });
      }),
    );
  }

  get profile(): ConnectionProfile | undefined {
    return connectionForLenses(this.engine.registry.list(), this.choice);
  }

  /** Whether the user has said that files should show no connection. */
  get declined(): boolean {
    return this.choice?.connection === null;
  }

  /** What is known of the connection, with no request. */
  peek(): SnapshotState {
    const { profile } = this;
    return profile ? this.engine.reads.snapshots.peek({ connection: profile.id }) : {};
  }

  /** Says whether `user`, a provider's name, shows the connection in a document. Repeating it sends no request. */
  showsIn(document: vscode.TextDocument, user: string, shows = true): void {
    const users = this.users.get(document) ?? new Set();
    this.users.set(document, users);
    if (users.has(user) === shows) return;
    if (shows) users.add(user);
    else users.delete(user);
    this.follow();
  }

  async choose(profile: ConnectionProfile | undefined): Promise<void> {
    const production = profile !== undefined && mayBeProduction(profile);
    await stored.write(this.memory, { connection: profile?.id ?? null, production });
    this.restart();
  }

  dispose(): void {
    this.poller.stop();
    this.subscriptions.dispose();
  }

  private get choice() {
    const choice = stored.read(this.memory);
    const connection = choice?.connection && this.engine.renames.current(choice.connection);
    // A rename is inferred, which is not enough to let lenses and model tools use production.
    return !connection || connection === choice.connection ? choice : { connection, production: false };
  }

  private restart(): void {
    // A changed address or login leaves the profile as it was.
    this.polled = undefined;
    this.follow();
    this.changed.fire();
  }

  private follow(): void {
    const shown = vscode.window.visibleTextEditors.some(({ document }) => this.users.get(document)?.size);
    const wanted = shown ? JSON.stringify(this.profile) : undefined;
    if (wanted === undefined) this.poller.stop();
    else if (wanted !== this.polled) this.poller.start({ now: true });
    this.polled = wanted;
    if (shown === this.onScreen) return;
    this.onScreen = shown;
    this.changed.fire();
  }

  /** The choice may change during a reading, and the new connection must not wait for the next poll. */
  private async read(signal: AbortSignal): Promise<void> {
    const { profile } = this;
    if (!profile) return;
    const maxAgeMs = refreshIntervalMs(profile) / 2 || Infinity;
    try {
      await this.engine.reads.snapshots.read({ connection: profile.id }, { signal, interactive: false }, maxAgeMs);
    } finally {
      if (JSON.stringify(this.profile) !== JSON.stringify(profile)) setTimeout(() => this.restart());
    }
  }
}

/** Source files and message files share one choice. */
export const sharedLensConnection: Shared<LensConnection> = ({ engine, context }) =>
  new LensConnection(engine, context.workspaceState);
