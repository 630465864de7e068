import * as vscode from 'vscode';
import { notFound } from '../../base/errors';
import type { Route } from '../../model/view/cells';
import { routeSchema } from '../../model/panel/messages';
import type { Engine } from '../../engine/engine';
import { onSettingsChange } from '../settings';
import { panelType, type Stubs } from '../../startup/stubs';
import { webviewOptions } from './document';
import type { Page, ActionProvider } from './page';
import { Panel, type PanelHome, type ShowOptions } from './panel';

/** Opens pages. Features add their own pages, and actions for the pages of others. */
export class Panels implements vscode.Disposable {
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
      follow: (...link) => this.follow(...link),
      peek: (...link) => this.peek(...link),
    };
    const redrawAll = () => this.panels.forEach((panel) => panel.redraw('change'));
    this.subscriptions = vscode.Disposable.from(
      onSettingsChange(redrawAll),
      engine.preferences.onDidChange(redrawAll),
      engine.registry.onDidChange(redrawAll),
      engine.connections.onDidChange((connection) => this.refresh(connection)),
    );
  }

  addPages(...pages: Page[]): void {
    for (const page of pages) this.pages.set(page.id, page);
  }

  addActions(provider: ActionProvider): void {
    this.providers.push(provider);
  }

  /** Reveals the panel that shows this page, or opens one. */
  open(route: Route, { beside = false, ...shown }: ShowOptions & { beside?: boolean } = {}): void {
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

  /** Reads the polling pages of a connection again, as after a write to it. */
  refresh(connection: string): void {
    for (const panel of this.panels) {
      const { visit } = panel;
      if (visit?.route.connection === connection && visit.page.polls?.(visit.route)) panel.redraw('refresh');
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
    const route = routeSchema.safeParse(state).data;
    const page = route && this.pages.get(route.page);
    if (route && page) this.adopt(webviewPanel).show(page, route);
    else webviewPanel.dispose();
  }

  private adopt(webviewPanel: vscode.WebviewPanel): Panel {
    const panel = new Panel(webviewPanel, this.home);
    this.panels.add(panel);
    webviewPanel.onDidDispose(() => this.panels.delete(panel));
    return panel;
  }

  private pageOf(route: Route): Page {
    const page = this.pages.get(route.page);
    if (!page) throw notFound(`There is no page "${route.page}".`);
    return page;
  }
}
