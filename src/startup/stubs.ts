import * as vscode from 'vscode';
import { StubView } from './stubView';

export const panelType = 'queuescope.page';

interface PackageJson {
  activationEvents: string[];
  contributes: {
    commands: { command: string }[];
    views: Record<string, { id: string }[]>;
    languageModelTools: { name: string }[];
  };
}

/** Answers for everything that package.json declares, and loads the product when any of it is first used. */
export class Stubs implements vscode.Disposable {
  /** The product sets these as it loads. */
  restorePanel?: (panel: vscode.WebviewPanel, state: unknown) => void;
  openUri?: (uri: vscode.Uri) => void;
  readonly tools = new Map<string, vscode.LanguageModelTool<unknown>>();

  private readonly willLoad = new vscode.EventEmitter<void>();
  readonly onWillLoad = this.willLoad.event;
  private readonly views = new Map<string, StubView<unknown>>();
  private readonly commands: vscode.Disposable[];
  private readonly others: vscode.Disposable[];
  private loading: Promise<void> | undefined;

  constructor(
    context: vscode.ExtensionContext,
    private readonly loadProduct: () => Promise<void>,
  ) {
    const { activationEvents, contributes } = context.extension.packageJSON as PackageJson;

    const commands = new Set([
      ...contributes.commands.map(({ command }) => command),
      ...activationEvents.flatMap((event) => /^onCommand:(.*)/.exec(event)?.[1] ?? []),
    ]);
    this.commands = [...commands].map((id) =>
      vscode.commands.registerCommand(id, (...args: unknown[]) =>
        this.load().then(() => vscode.commands.executeCommand(id, ...args)),
      ),
    );
    for (const { id } of Object.values(contributes.views).flat())
      this.views.set(id, new StubView(id, () => this.load()));
    this.others = [
      vscode.window.registerWebviewPanelSerializer(panelType, {
        deserializeWebviewPanel: (panel, state) => this.load().then(() => this.restorePanel?.(panel, state)),
      }),
      vscode.window.registerUriHandler({ handleUri: (uri) => this.load().then(() => this.openUri?.(uri)) }),
      ...contributes.languageModelTools.map(({ name }) =>
        vscode.lm.registerTool(name, {
          prepareInvocation: (...call) => this.load().then(() => this.tools.get(name)?.prepareInvocation?.(...call)),
          invoke: (...call) => this.load().then(() => this.tools.get(name)?.invoke(...call)),
        }),
      ),
    ];
  }

  load(): Promise<void> {
    if (!this.loading) this.willLoad.fire();
    return (this.loading ??= this.loadProduct());
  }

  /** Frees the ids of the commands, for the product to register. */
  releaseCommands(): void {
    for (const command of this.commands.splice(0)) command.dispose();
  }

  /** Replaces `createTreeView`. */
  treeView<Row>(id: string, provider: vscode.TreeDataProvider<Row>): vscode.TreeView<Row> {
    const stub = this.views.get(id) as StubView<Row> | undefined;
    if (!stub) throw new Error(`package.json declares no view ${id}.`);
    return stub.fillFrom(provider);
  }

  dispose(): void {
    vscode.Disposable.from(...this.commands, ...this.others, ...this.views.values(), this.willLoad).dispose();
  }
}
