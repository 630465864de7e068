import * as vscode from 'vscode';
import { isKind, toQueuescopeError } from '../../base/errors';
import { clip, revealControls } from '../../base/text';
import type { Route } from '../../model/view/cells';
import { intentSchema, type HostMessage, type PanelIntent } from '../../model/panel/messages';
import type { PageView, Block } from '../../model/panel/view';
import { Poller } from '../../base/poller';
import type { Readings } from '../../engine/host';
import type { Engine } from '../../engine/engine';
import type { ConnectionProfile } from '../../model/connection/profile';
import { showError } from '../prompts/notify';
import { setting } from '../settings';
import type { Buttons } from './buttons';
import { webviewDocument, webviewOptions } from './document';
import type { Cause, Page, ActionProvider } from './page';
import { failureBlock, profileBadges } from './parts';
import { layoutsOn, saveLayout } from './tableLayouts';
import { shortened, tablesOf, takeFromView } from './viewData';
import { identityOf, Visit } from './visit';

export interface PanelHome {
  engine: Engine;
  providers: readonly ActionProvider[];
  extension: vscode.Uri;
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

interface Shown {
  key: string;
  view: PageView;
  buttons: Buttons;
  readAt: number | null;
  /** Why the page could not be refreshed. */
  staleness?: string;
}

const longestHistory = 30;
/** A read that takes less than this shows no progress indicator. */
const patienceMs = 200;

/** One editor tab. It draws the page on top of its history, and polls only while it is visible. */
export class Panel {
  private readonly history: Visit[] = [];
  private readonly poller: Poller;
  private drawing: AbortController | undefined;
  private shown: Shown | undefined;
  private ready = false;
  private missed: Cause | undefined;

  constructor(
    readonly webviewPanel: vscode.WebviewPanel,
    private readonly home: PanelHome,
  ) {
    this.poller = new Poller(
      () => (this.drawing ? Promise.resolve() : this.draw('poll')),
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
      if (!visible) this.poller.stop();
      else if (this.missed) this.redraw(this.missed);
      else this.poller.start({ now: (this.visit?.intervalMs ?? 0) > 0 });
    });
    webviewPanel.onDidDispose(() => {
      this.ready = false;
      this.poller.stop();
      this.drawing?.abort();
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
        redraw: (source) => source === this.visit && this.redraw('change'),
      });
      const dropped = replace ? this.history.length : this.history.length + 1 - longestHistory;
      for (const old of this.history.splice(0, Math.max(0, dropped))) old.dispose();
      this.history.push(visit);
    }
    visit.route = route;
    Object.assign(visit.state, seed);
    this.redraw('open', readings);
  }

  /** A hidden panel is drawn when it is next seen. */
  redraw(cause: Cause, readings?: Readings): void {
    if (!this.webviewPanel.visible && cause !== 'open') {
      if (this.missed !== 'refresh') this.missed = cause;
      return;
    }
    this.missed = undefined;
    const resume = () => this.visit && this.webviewPanel.visible && this.poller.start();
    this.draw(cause, readings).then(resume, (error: unknown) =>
      isKind(error, 'login', 'policy') ? this.poller.stop() : resume(),
    );
  }

  private async handle(intent: PanelIntent): Promise<void> {
    switch (intent.type) {
      case 'ready':
        this.ready = true;
        this.post({ type: 'busy', busy: this.drawing !== undefined });
        return this.postFrame();
      case 'refresh':
        return this.redraw('refresh');
      case 'cancel':
        return this.drawing?.abort();
      case 'back':
        if (this.history.length > 1) this.history.pop()?.dispose();
        return this.redraw('change');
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
        await this.shown?.buttons.press(intent, tablesOf(this.shown.view));
        if (visit && visit === this.visit && visit.route === before) this.redraw('change');
        return;
      }
      default:
        return this.shown && takeFromView(this.shown.view, intent);
    }
  }

  /** Shows its own failure, and rejects with it too, so that polling backs off. */
  private async draw(cause: Cause, readings?: Readings): Promise<void> {
    const { visit } = this;
    if (!visit) return;
    this.drawing?.abort();
    const drawing = (this.drawing = new AbortController());
    const { page, route } = visit;
    const key = JSON.stringify([identityOf(page, route), route.tab]);
    const drawn = visit.context(cause, drawing.signal, readings);
    const blank = { ...page.heading(route), blocks: [] };
    const present = (shown: Pick<Shown, 'view' | 'readAt'>) => {
      this.shown = { ...shown, key, buttons: drawn.buttons, view: located(shown.view, route, visit.profile) };
      this.postFrame();
    };
    const waiting = setTimeout(() => {
      if (cause === 'poll' || this.drawing !== drawing) return;
      this.post({ type: 'busy', busy: true });
      const reading = { type: 'state', icon: 'loading codicon-modifier-spin', title: 'Reading…' } as const;
      if (this.shown?.key !== key) present({ view: { ...blank, blocks: [reading] }, readAt: null });
    }, patienceMs);
    this.label(visit);
    try {
      const view = await page.render(drawn.context);
      if (this.drawing === drawing) present({ view, readAt: view.readAt ?? drawn.oldest() });
    } catch (error) {
      if (this.drawing !== drawing) return;
      // Stale data stays on screen, marked, if it cannot be refreshed. Data that is gone or no longer allowed does not.
      if (this.shown?.key === key && this.shown.readAt !== null && !isKind(error, 'policy', 'not-found')) {
        this.shown.staleness = toQueuescopeError(error).message;
        this.postFrame();
      } else present({ view: { ...blank, blocks: [failureBlock(error, drawn.context)] }, readAt: null });
      throw error;
    } finally {
      clearTimeout(waiting);
      // A button may use this caller much later.
      drawn.context.caller.readings = undefined;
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
    if (!this.shown || !this.visit) return;
    const { key, view, readAt, staleness } = this.shown;
    const stale = staleness !== undefined;
    const warning: Block[] = stale
      ? [{ type: 'banner', tone: 'warning', text: `This is out of date. ${staleness}` }]
      : [];
    const frame = {
      key,
      readAt,
      route: this.visit.route,
      view: shortened({ ...view, banners: [...warning, ...(view.banners ?? [])] }),
      stale,
      canGoBack: this.history.length > 1,
      zone: setting('timeZone'),
      layouts: layoutsOn(this.home.engine.host.state, this.visit.page.id),
    };
    this.post({ type: 'frame', frame });
  }

  private post(message: HostMessage): void {
    if (this.ready) void this.webviewPanel.webview.postMessage(message);
  }
}

/** Every page of a connection names it, and says whether it is production. */
function located(view: PageView, route: Route, profile: ConnectionProfile | undefined): PageView {
  if (!profile) return view;
  const label = route.node === undefined ? profile.name : `${profile.name} (${route.node})`;
  return {
    ...view,
    title: view.title || label,
    crumbs: [...(route.page === 'broker' ? [] : [{ label, link: { page: 'broker' } }]), ...(view.crumbs ?? [])],
    badges: [...(view.badges ?? []), ...profileBadges(profile)],
  };
}
