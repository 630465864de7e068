import * as vscode from 'vscode';
import { problemsOf, type FileProblem, type Fix } from '../files/fileProblems';
import { revealControls } from '../../../base/text';
import type { LensConnection } from '../../../workbench/lensConnection';
import { withoutIcons } from '../../../workbench/prompts/plainText';
import { editable } from './trigger';
import { destinationOf, outlineFor, rangeOf } from './documents';

const source = 'Queuescope';
const typingPauseMs = 250;

/** Problems in open message files, and their quick fixes. Typing sends no request. */
export class MessageProblems implements vscode.CodeActionProvider, vscode.Disposable {
  private readonly collection = vscode.languages.createDiagnosticCollection('queuescope-messages');
  /** What each file last showed, so that showing it is not taken for a change. */
  private readonly shown = new Map<string, string>();
  private readonly subscriptions: vscode.Disposable;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly connection: LensConnection) {
    const touched = (document: vscode.TextDocument) => vscode.languages.match(editable, document) > 0 && this.soon();
    this.subscriptions = vscode.Disposable.from(
      this.collection,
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
    this.timer = setTimeout(() => this.update(), typingPauseMs);
  }

  /** The editor keeps a document loaded for minutes after its tab has closed, so tabs say what is open. */
  private update(): void {
    const tabs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input));
    const open = new Set(tabs.flatMap((input) => (input instanceof vscode.TabInputText ? input.uri.toString() : [])));
    const documents = vscode.workspace.textDocuments.filter(
      (document) => open.has(document.uri.toString()) && vscode.languages.match(editable, document) > 0,
    );
    for (const key of this.shown.keys()) {
      if (!open.has(key) && this.shown.delete(key)) this.collection.delete(vscode.Uri.parse(key));
    }
    for (const document of documents) {
      const { uri } = document;
      this.connection.showsIn(document, 'messageFiles', uri.scheme !== 'queuescope-draft');
      // Where the editor's own check against the schema has marked a line, once is enough.
      const others = vscode.languages.getDiagnostics(uri).filter((each) => each.source !== source);
      const problems = this.problems(document).filter(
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
  const severity = problem.code === 'invalid' || problem.code === 'cut' ? Error : Warning;
  const diagnostic = new vscode.Diagnostic(rangeOf(document, problem), revealControls(problem.text), severity);
  return Object.assign(diagnostic, { source, code: problem.code });
}
