import * as vscode from 'vscode';
import { isKind } from '../../base/errors';
import { clip, revealControls } from '../../base/text';
import type { Route } from '../../model/view/cells';
import { intentSchema, type HostMessage, type PanelIntent } from '../../model/panel/messages';
import type { PageView } from '../../model/panel/view';
import { BrokerPoller } from '../../engine/connections/health';
import type { Readings } from '../../engine/host';
import type { Engine } from '../../engine/engine';
import { showError } from '../prompts/notify';
import { setting } from '../settings';
import { webviewDocument, webviewOptions } from './document';
import { failureView, located, readingView, staleBanner } from './framing';
import type { Cause, Page, ActionProvider } from './page';
import { toSaved } from './savedPage';
import { layoutsOn, saveLayout } from './tableLayouts';
import { shortened, tablesOf, takeFromView } from './viewData';
import { identityOf, readAgain, Visit, type Shown } from './visit';

export interface PanelHome {
  engine: Engine;
  providers: readonly ActionProvider[];
  extension: vscode.Uri;
  /** Called when a page comes into sight, leaves it, or has news. */
  changed(): void;
  /** Decides which panel a link opens in. */
  follow(from: Panel, route: Route, seed?: object): void;
  /** Follows a link only into a panel that is already in view beside this one. */
  peek(from: Panel, route: Route): void;
}

export interface ShowOptions {
  /** Sets part of the page's state. */
  seed?: object;
  /** What the command that opens the page has read. */
  readings?: Readings;
}

interface DrawOptions {
  readings?: Readings;
  /** Only a drawing that the user caused may ask for a password. */
  interactive?: boolean;
}

const byUser = { interactive: true };
const longestHistory = 30;
/** A read that takes less than this shows no progress indicator. */
const patienceMs = 200;

/** One editor tab. It draws the page on top of its history, and polls only while it is visible. */
export class Panel {
  readonly history: Visit[] = [];
  private readonly poller: BrokerPoller;
  private drawing: { stop: AbortController; interactive: boolean } | undefined;
  /** `staleness` is why it could not be read again. */
  private shown: (Shown & { visit: Visit; staleness?: unknown }) | undefined;
  private ready = false;
  private missed: Cause | undefined;

  constructor(
    readonly webviewPanel: vscode.WebviewPanel,
    private readonly home: PanelHome,
  ) {
    this.poller = new BrokerPoller(
      home.engine.connections.health,
      () => this.visit?.broker,
      () => (this.drawing ? Promise.resolve() : this.draw('poll', {})),
      () => this.visit?.intervalMs ?? 0,
    );
    const { webview } = webviewPanel;
    webview.options = webviewOptions(home.extension);
    webview.html = webviewDocument(webview, home.extension);
    webview.onDidReceiveMessage((message: unknown) => {
      const intent = intentSchema.safeParse(message);
      if (intent.success) this.handle(intent.data).catch(showError);
    });
    let visible = webviewPanel.visible;
    webviewPanel.onDidChangeViewState(() => {
      if (visible === webviewPanel.visible) return;
      visible = webviewPanel.visible;
      home.changed();
      if (!visible) this.poller.stop();
      else if (this.missed) this.redraw(this.missed);
      else this.poller.start({ now: (this.visit?.intervalMs ?? 0) > 0 });
    });
    webviewPanel.onDidDispose(() => {
      this.ready = false;
      this.poller.stop();
      this.drawing?.stop.abort();
      for (const visit of this.history.splice(0)) visit.dispose();
    });
  }

  get visit(): Visit | undefined {
    return this.history.at(-1);
  }

  shows(page: Page, route: Route): boolean {
    return this.visit !== undefined && identityOf(this.visit.page, this.visit.route) === identityOf(page, route);
  }

  /** With `replace`, the page takes the place of the history. */
  show(page: Page, route: Route, { seed, readings, replace = false }: ShowOptions & { replace?: boolean } = {}): void {
    let { visit } = this;
    if (!visit || !this.shows(page, route)) {
      visit = new Visit(page, route, this.home, {
        go: (target, targetSeed) => this.home.follow(this, target, targetSeed),
        redraw: (source) => {
          this.home.changed();
          if (source === this.visit) this.redraw('change');
        },
      });
      const dropped = replace ? this.history.length : this.history.length + 1 - longestHistory;
      for (const old of this.history.splice(0, Math.max(0, dropped))) old.dispose();
      this.history.push(visit);
    }
    visit.route = route;
    Object.assign(visit.state, seed);
    this.redraw('open', { readings, interactive: true });
  }

  /** Puts a page of its history on top again, with all that it holds. */
  bringForward(visit: Visit): void {
    this.history.push(...this.history.splice(this.history.indexOf(visit), 1));
    this.webviewPanel.reveal();
    this.redraw('change');
  }

  /** Marks the page in an outage of its connection. After one, it reads again what could not be read. */
  followHealth(connection: string): void {
    for (const visit of this.history) {
      if (visit.route.connection !== connection) continue;
      if (!visit.outage) visit.kept.forgetFailures();
      if (visit !== this.visit) continue;
      if (visit.outage) this.postFrame();
      else this.redraw('change');
    }
  }

  /** Its pages move to the new id of a connection that has been renamed. */
  followRenames(): void {
    for (const visit of this.history) visit.followRename();
    if (this.visit) this.label(this.visit);
  }

  /** A hidden panel is drawn when it is next seen. */
  redraw(cause: Cause, options: DrawOptions = {}): void {
    if (!this.webviewPanel.visible && cause !== 'open') {
      if (this.missed !== 'refresh') this.missed = cause;
      return;
    }
    this.missed = undefined;
    const resume = () => this.visit && this.webviewPanel.visible && this.poller.start();
    this.draw(cause, options).then(resume, (error: unknown) =>
      isKind(error, 'login', 'policy') ? this.poller.stop() : resume(),
    );
    this.home.changed();
  }

  private async handle(intent: PanelIntent): Promise<void> {
    switch (intent.type) {
      case 'ready':
        this.ready = true;
        this.post({ type: 'busy', busy: this.drawing !== undefined });
        return this.postFrame();
      case 'refresh':
        return this.redraw('refresh', byUser);
      case 'cancel':
        return this.drawing?.stop.abort();
      case 'back':
        if (this.history.length > 1) this.history.pop()?.dispose();
        return this.redraw('change', byUser);
      case 'go':
        return this.home.follow(this, intent.route);
      case 'peek':
        return this.home.peek(this, intent.route);
      case 'layOut':
        if (this.visit) await saveLayout(this.home.engine.host.state, this.visit.page.id, intent.table, intent.layout);
        return this.postFrame();
      case 'act': {
        const { visit } = this;
        const before = visit?.route;
        const outcome = await this.shown?.drawn.buttons.press(intent, tablesOf(this.shown.view));
        if (visit && visit === this.visit && visit.route === before)
          this.redraw(outcome === readAgain ? 'refresh' : 'change', byUser);
        return;
      }
      default:
        return (
          this.shown && takeFromView(located(this.shown.view, this.shown.visit.route, this.shown.visit.profile), intent)
        );
    }
  }

  /** Shows its own failure, and rejects with it too, so that polling backs off. */
  private async draw(cause: Cause, { readings, ...options }: DrawOptions): Promise<void> {
    const { visit } = this;
    if (!visit) return;
    const interactive = options.interactive ?? this.drawing?.interactive ?? false;
    this.drawing?.stop.abort();
    const drawing = (this.drawing = { stop: new AbortController(), interactive });
    const { page, route } = visit;
    const key = JSON.stringify([identityOf(page, route), route.tab]);
    const drawn = visit.begin(cause, { signal: drawing.stop.signal, interactive, readings });
    const present = (shown: Shown, staleness?: unknown) => {
      this.shown = { ...shown, visit, staleness };
      this.postFrame();
    };
    const inPlace = (view: PageView) => present({ key, drawn, view, readAt: null });
    const waiting = setTimeout(() => {
      if (cause === 'poll' || this.drawing !== drawing) return;
      this.post({ type: 'busy', busy: true });
      if (this.shown?.key !== key) inPlace(readingView(page, route));
    }, patienceMs);
    this.label(visit);
    try {
      const view = await page.render(drawn.context);
      if (this.drawing !== drawing) return;
      const { lastRead } = visit;
      // Figures are not replaced by the news that they could not be read again.
      const failure = drawn.failure ?? visit.outage;
      if (failure && lastRead.has(key) && (cause === 'poll' || cause === 'refresh')) throw failure;
      const shown = { key, drawn, view, readAt: view.readAt ?? drawn.oldest };
      if (drawn.failure) lastRead.delete(key);
      else lastRead.set(key, shown);
      present(shown);
    } catch (error) {
      if (this.drawing !== drawing) return;
      const { lastRead } = visit;
      // Data that is gone or no longer allowed does not stay on screen.
      if (isKind(error, 'policy', 'not-found')) lastRead.clear();
      const last = lastRead.get(key);
      if (last) present(last, error);
      else inPlace(failureView(page, error, drawn.context, [...lastRead.values()].at(-1)?.view));
      throw error;
    } finally {
      clearTimeout(waiting);
      // A button may use this caller much later.
      Object.assign(drawn.context.caller, { readings: undefined, interactive: true });
      if (this.drawing === drawing) {
        this.drawing = undefined;
        this.post({ type: 'busy', busy: false });
      }
    }
  }

  private label({ page, route, profile }: Visit): void {
    const parts = [clip(page.heading(route).title, 40), profile?.name].filter(Boolean);
    this.webviewPanel.title = revealControls(parts.join(' · '));
    const icon = (theme: string) => vscode.Uri.joinPath(this.home.extension, 'media', `panel-${theme}.svg`);
    this.webviewPanel.iconPath ??= { light: icon('light'), dark: icon('dark') };
  }

  private postFrame(): void {
    if (!this.shown) return;
    const { key, visit, drawn, readAt, staleness } = this.shown;
    const view = located(this.shown.view, visit.route, visit.profile);
    const failure = readAt === null || drawn.failure ? undefined : (visit.outage ?? staleness);
    const marks = failure === undefined ? [] : [staleBanner(failure, drawn.context)];
    const frame = {
      key,
      readAt,
      saved: toSaved(visit.page, visit.route, visit.state),
      view: shortened({ ...view, banners: [...marks, ...(view.banners ?? [])] }),
      canGoBack: this.history.length > 1,
      zone: setting('timeZone'),
      layouts: layoutsOn(this.home.engine.host.state, visit.page.id),
    };
    this.post({ type: 'frame', frame });
  }

  private post(message: HostMessage): void {
    if (this.ready) void this.webviewPanel.webview.postMessage(message);
  }
}
