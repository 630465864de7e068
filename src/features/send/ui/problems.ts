import path from 'node:path';
import * as vscode from 'vscode';
import { bodyFileProblems, encodingProblems, problemsOf, type FileProblem, type Fix } from '../files/fileProblems';
import { revealControls } from '../../../base/text';
import type { Engine } from '../../../engine/engine';
import type { LensConnection } from '../../../workbench/lensConnection';
import { withoutIcons } from '../../../workbench/prompts/plainText';
import { editable } from './trigger';
import { destinationOf, outlineFor, rangeOf, typingPauseMs } from './documents';

const source = 'Queuescope';

/** Problems in open message files, and their quick fixes. Typing sends no request. */
export class MessageProblems implements vscode.CodeActionProvider, vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection('queuescope-messages');
  /** What each file last showed, so that showing it is not taken for a change. */
  private readonly shown = new Map<string, string>();
  private readonly subscriptions: vscode.Disposable;
  private namesBodyFiles = false;
  private updates = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly connection: LensConnection,
    private readonly engine: Pick<Engine, 'host' | 'schemas'>,
  ) {
    const files = vscode.workspace.createFileSystemWatcher('**/*', false, true);
    const touched = (document: vscode.TextDocument) => vscode.languages.match(editable, document) > 0 && this.soon();
    this.subscriptions = vscode.Disposable.from(
      this.collection,
      files,
      ...[files.onDidCreate, files.onDidDelete].map((on) => on(() => this.namesBodyFiles && this.soon())),
      vscode.languages.registerCodeActionsProvider(editable, this, {
        providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
      }),
      vscode.window.onDidChangeVisibleTextEditors(() => this.soon()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => touched(document)),
      vscode.workspace.onDidCloseTextDocument(touched),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => closed.length > 0 && this.shown.size > 0 && this.soon()),
      vscode.languages.onDidChangeDiagnostics(
        ({ uris }) => uris.some((uri) => this.shown.has(uri.toString())) && this.soon(),
      ),
      connection.onDidChange(() => this.soon()),
      engine.schemas.onDidLoad(() => this.shown.size > 0 && this.soon()),
      vscode.workspace.onDidSaveTextDocument(() => this.shown.size > 0 && this.soon()),
    );
    this.soon();
  }

  provideCodeActions(document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
    return this.problems(document)
      .filter((problem) => rangeOf(document, problem).intersection(range) ?? onLine(document, problem, range))
      .slice(0, 10)
      .flatMap((problem) =>
        problem.fixes.map((fix, index) => ({
          ...this.actionOf(document, fix),
          kind: vscode.CodeActionKind.QuickFix,
          isPreferred: index === 0 && 'edits' in fix && problem.code !== 'masked',
          diagnostics: [diagnosticOf(document, problem)],
        })),
      );
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.updates++;
    this.subscriptions.dispose();
  }

  private actionOf(document: vscode.TextDocument, fix: Fix): vscode.CodeAction {
    const title = withoutIcons(fix.title);
    if ('createQueue' in fix) {
      const args = { connectionId: this.connection.profile?.id, queue: fix.createQueue, address: fix.createQueue };
      return { title, command: { title, command: 'queuescope.createQueue', arguments: [args] } };
    }
    const edit = new vscode.WorkspaceEdit();
    for (const each of fix.edits) edit.replace(document.uri, rangeOf(document, each), each.text);
    return { title, edit };
  }

  /** A draft goes to a target of its own, on its own connection. */
  private problems(document: vscode.TextDocument): FileProblem[] {
    const [outline, text] = [outlineFor(document), document.getText()];
    if (document.uri.scheme !== 'queuescope-draft') return problemsOf(outline, text, destinationOf(this.connection));
    return problemsOf(outline, text).map((each) => (each.code === 'masked' ? { ...each, fixes: [] } : each));
  }

  private soon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.update(), typingPauseMs);
  }

  /** The editor keeps a document loaded for minutes after its tab has closed, so tabs say what is open. */
  private async update(): Promise<void> {
    const update = ++this.updates;
    const tabs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input));
    const open = new Set(tabs.flatMap((input) => (input instanceof vscode.TabInputText ? input.uri.toString() : [])));
    const documents = vscode.workspace.textDocuments.filter(
      (document) => open.has(document.uri.toString()) && vscode.languages.match(editable, document) > 0,
    );
    for (const key of this.shown.keys()) {
      if (!open.has(key) && this.shown.delete(key)) this.collection.delete(vscode.Uri.parse(key));
    }
    this.namesBodyFiles = documents.some((each) => outlineFor(each).messages.some(({ message }) => message?.bodyFile));
    for (const document of documents) {
      const { uri, version } = document;
      const isDraft = uri.scheme === 'queuescope-draft';
      this.connection.showsIn(document, 'messageFiles', !isDraft);
      const beside = isDraft ? undefined : path.dirname(uri.fsPath);
      const missing = await bodyFileProblems(outlineFor(document), this.engine.host.folders(), beside);
      const misfits = await encodingProblems(outlineFor(document), () => this.engine.schemas.reader());
      if (update !== this.updates || version !== document.version) return;
      // Where the editor has marked a line as broken JSON, once is enough.
      const others = vscode.languages
        .getDiagnostics(uri)
        .filter((each) => each.source?.startsWith('json') && each.severity === vscode.DiagnosticSeverity.Error);
      const problems = [...this.problems(document), ...missing, ...misfits].filter(
        (problem) => problem.code !== 'invalid' || !others.some(({ range }) => onLine(document, problem, range)),
      );
      const state = JSON.stringify([document.version, problems.map(({ offset, text }) => [offset, text])]);
      if (this.shown.get(uri.toString()) === state) continue;
      this.shown.set(uri.toString(), state);
      const diagnostics = problems.map((problem) => diagnosticOf(document, problem));
      this.collection.set(uri, diagnostics);
    }
  }
}

function onLine(document: vscode.TextDocument, { offset }: FileProblem, { start, end }: vscode.Range): boolean {
  const { line } = document.positionAt(offset);
  return start.line <= line && line <= end.line;
}

function diagnosticOf(document: vscode.TextDocument, problem: FileProblem): vscode.Diagnostic {
  const { Error, Warning } = vscode.DiagnosticSeverity;
  const severity = ['invalid', 'cut', 'body-file', 'encoding'].includes(problem.code) ? Error : Warning;
  const diagnostic = new vscode.Diagnostic(rangeOf(document, problem), revealControls(problem.text), severity);
  return Object.assign(diagnostic, { source, code: problem.code });
}
