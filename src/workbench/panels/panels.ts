import * as vscode from 'vscode';
import { Emitter } from '../../base/emitter';
import { notFound } from '../../base/errors';
import type { Route } from '../../model/view/cells';
import type { Engine } from '../../engine/engine';
import { onSettingsChange } from '../settings';
import { panelType, type Stubs } from '../../startup/stubs';
import { webviewOptions } from './document';
import type { Page, ActionProvider } from './page';
import { Panel, type PanelHome, type ShowOptions } from './panel';
import { fromSaved } from './savedPage';
import { currentRoute, identityOf } from './visit';

/** Opens pages. Features add their own pages, and actions for the pages of others. */
export class Panels implements vscode.Disposable {
  private readonly changed = new Emitter();
  /** Fires when a page comes into sight, leaves it, or has news. */
  readonly onDidChange = this.changed.event;
  private readonly pages = new Map<string, Page>();
  private readonly providers: ActionProvider[] = [];
  private readonly panels = new Set<Panel>();
  private readonly home: PanelHome;
  private readonly subscriptions: vscode.Disposable;

  constructor(extension: vscode.Uri, engine: Engine, stubs: Stubs) {
    stubs.restorePanel = (panel, state) => this.restore(panel, state);
    this.home = {
      extension,
      engine,
      providers: this.providers,
      changed: () => this.changed.fire(),
      follow: (...link) => this.follow(...link),
      peek: (...link) => this.peek(...link),
    };
    const redrawAll = () => this.panels.forEach((panel) => panel.redraw('change'));
    this.subscriptions = vscode.Disposable.from(
      onSettingsChange(redrawAll),
      engine.preferences.onDidChange(redrawAll),
      engine.registry.onDidChange(() => {
        for (const panel of this.panels) panel.followRenames();
        redrawAll();
      }),
      engine.connections.onDidChange((connection) => {
        const profile = engine.registry.find(connection)?.profile;
        if (profile && !engine.connections.needsLogin(profile)) this.refresh(connection);
      }),
      engine.connections.health.onDidChange((connection) =>
        this.panels.forEach((panel) => panel.followHealth(connection)),
      ),
    );
  }

  addPages(...pages: Page[]): void {
    for (const page of pages) this.pages.set(page.id, page);
  }

  addActions(provider: ActionProvider): void {
    this.providers.push(provider);
  }

  /** Reveals the panel that shows this page, or opens one. */
  open(given: Route, { beside = false, ...shown }: ShowOptions & { beside?: boolean } = {}): void {
    const route = currentRoute(this.home.engine, given);
    const page = this.pageOf(route);
    const panels = [...this.panels];
    const reused = page.beside ? panels.find((panel) => panel.visit?.page === page) : undefined;
    const existing = panels.find((panel) => panel.shows(page, route)) ?? reused;
    const viewColumn = beside ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    const options = { ...webviewOptions(this.home.extension), retainContextWhenHidden: true };
    const panel =
      existing ??
      this.adopt(vscode.window.createWebviewPanel(panelType, '', { viewColumn, preserveFocus: beside }, options));
    existing?.webviewPanel.reveal(undefined, beside);
    panel.show(page, route, { ...shown, replace: true });
  }

  /** Brings a page back from wherever it is in a panel's history, or else opens it. */
  reveal(route: Route): void {
    const wanted = identityOf(this.pageOf(route), route);
    for (const panel of this.panels) {
      const visit = panel.history.findLast((each) => identityOf(each.page, each.route) === wanted);
      if (visit) return panel.bringForward(visit);
    }
    this.open(route);
  }

  isOnScreen(given: Route): boolean {
    const route = currentRoute(this.home.engine, given);
    return [...this.panels].some((panel) => panel.webviewPanel.visible && panel.shows(this.pageOf(route), route));
  }

  /** Wherever a page is in a panel's history, with its state. */
  visitsTo<State extends object>(page: Page<State>): { route: Route; state: State }[] {
    const visits = [...this.panels].flatMap(({ history }) => history).filter((visit) => visit.page.id === page.id);
    return visits.map(({ route, state }) => ({ route, state: state as State }));
  }

  /** Reads the polling pages of a connection again, as after a write to it. */
  refresh(connection: string): void {
    for (const panel of this.panels) {
      const { visit } = panel;
      if (visit?.route.connection === connection && visit.polls === true) panel.redraw('refresh');
    }
  }

  /** The route of the panel that has focus, so that a command from the palette can start from it. */
  get activeRoute(): Route | undefined {
    return [...this.panels].find((panel) => panel.webviewPanel.active)?.visit?.route;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private follow(from: Panel, link: Route, seed?: object): void {
    const here = from.visit?.route;
    // A link's `scope` applies only to the queue that it names.
    const scope = link.scope ?? (link.queue !== undefined && link.queue === here?.queue ? here.scope : undefined);
    const route =
      link.connection === undefined ? { connection: here?.connection, node: here?.node, ...link, scope } : link;
    const page = this.pageOf(route);
    if (page.beside && from.visit?.page !== page) this.open(route, { seed, beside: true });
    else from.show(page, route, { seed });
  }

  private peek(from: Panel, link: Route): void {
    const page = this.pages.get(link.page);
    const showsOne = (panel: Panel) => panel !== from && panel.visit?.page === page && panel.webviewPanel.visible;
    if (page?.beside && [...this.panels].some(showsOne)) this.follow(from, link);
  }

  private restore(webviewPanel: vscode.WebviewPanel, state: unknown): void {
    const saved = fromSaved(state, this.pages);
    if (!saved) return void webviewPanel.dispose();
    this.adopt(webviewPanel).show(saved.page, currentRoute(this.home.engine, saved.route), { seed: saved.seed });
  }

  private adopt(webviewPanel: vscode.WebviewPanel): Panel {
    const panel = new Panel(webviewPanel, this.home);
    this.panels.add(panel);
    webviewPanel.onDidDispose(() => {
      this.panels.delete(panel);
      this.changed.fire();
    });
    return panel;
  }

  private pageOf(route: Route): Page {
    const page = this.pages.get(route.page);
    if (!page) throw notFound(`There is no page "${route.page}".`);
    return page;
  }
}
