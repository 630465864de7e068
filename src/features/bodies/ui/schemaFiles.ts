import * as vscode from 'vscode';
import { groupBy } from '../../../base/groupBy';
import type { SchemaCatalogue } from '../../../engine/schemas/catalogue';
import { isSchemaFile } from '../../../engine/schemas/schemaFiles';
import type { Schemas, SchemaType } from '../../../model/body/schema';

const lineRange = (line: number) => new vscode.Range(line - 1, 0, line - 1, 0);

/** In another column, so that the body stays in sight. */
export function schemaCommand({ file, line }: SchemaType): Pick<Required<vscode.Command>, 'command' | 'arguments'> {
  const { One, Beside } = vscode.ViewColumn;
  const viewColumn = vscode.window.tabGroups.activeTabGroup.viewColumn === One ? Beside : One;
  return { command: 'vscode.open', arguments: [vscode.Uri.file(file), { selection: lineRange(line), viewColumn }] };
}

export async function openSchema(type: SchemaType): Promise<void> {
  const { command, arguments: args } = schemaCommand(type);
  await vscode.commands.executeCommand(command, ...(args as unknown[]));
}

/** Shows broken schemas in Problems, and watches the schema files, from when they are first needed. */
export function followSchemas(catalogue: SchemaCatalogue): vscode.Disposable {
  const diagnostics = vscode.languages.createDiagnosticCollection('queuescope.schemas');
  let watching: vscode.Disposable | undefined;
  const reload = () => void catalogue.current();
  const relist = () => (catalogue.relist(), reload());
  const watch = () => {
    const watcher = vscode.workspace.createFileSystemWatcher('**/*.{proto,avsc}');
    watcher.onDidCreate(relist);
    watcher.onDidChange(reload);
    watcher.onDidDelete(reload);
    // On Linux, the editor may never watch inside a folder that was made with files already in it.
    return vscode.Disposable.from(
      watcher,
      vscode.workspace.onDidSaveTextDocument(({ uri }) => isSchemaFile(uri.path) && relist()),
    );
  };
  const show = ({ problems }: Schemas) => {
    watching ??= watch();
    diagnostics.clear();
    for (const [file, own] of groupBy(problems, (problem) => problem.file)) {
      const toDiagnostic = ({ line, message }: (typeof own)[number]) => {
        const range = lineRange(line).with({ end: new vscode.Position(line - 1, 1000) });
        return Object.assign(new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Warning), {
          source: 'Queuescope',
        });
      };
      diagnostics.set(vscode.Uri.file(file), own.map(toDiagnostic));
    }
  };
  if (catalogue.loaded) show(catalogue.loaded);
  return vscode.Disposable.from(diagnostics, catalogue.onDidLoad(show), { dispose: () => void watching?.dispose() });
}
