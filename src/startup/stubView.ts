import * as vscode from 'vscode';

/**
 * A tree view whose rows come from the product, once the editor has asked for them. It stays in place, since the editor
 * disposes of a view a moment later than it is told to, and would take a successor with the same id along.
 */
export class StubView<Row> implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Row | Row[] | undefined | null | void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view: vscode.TreeView<Row>;
  private provider: vscode.TreeDataProvider<Row> | undefined;

  constructor(
    id: string,
    private readonly load: () => Promise<void>,
  ) {
    this.view = vscode.window.createTreeView(id, {
      treeDataProvider: this,
      showCollapseAll: id === 'queuescope.brokers',
    });
    // A view that shows its welcome text is not asked for rows.
    this.view.onDidChangeVisibility(({ visible }) => visible && void load());
  }

  fillFrom(provider: vscode.TreeDataProvider<Row>): vscode.TreeView<Row> {
    this.provider = provider;
    provider.onDidChangeTreeData?.((rows) => this.changed.fire(rows));
    return this.view;
  }

  getChildren(row?: Row): vscode.ProviderResult<Row[]> {
    return this.provider ? this.provider.getChildren(row) : this.load().then(() => this.provider?.getChildren(row));
  }

  getTreeItem(row: Row): vscode.TreeItem | Thenable<vscode.TreeItem> {
    return this.provider?.getTreeItem(row) ?? {};
  }

  dispose(): void {
    this.view.dispose();
  }
}
