import * as vscode from 'vscode';
import { isKind } from '../../../base/errors';
import type { ConfigProblem } from '../configProblems';
import type { XmlRange } from '../../../base/xmlTree';
import { isXml, mayHaveProblems } from './trigger';

const pauseMs = 300;

async function problemsIn(document: vscode.TextDocument): Promise<ConfigProblem[]> {
  if (!mayHaveProblems(document)) return [];
  // The XML parser loads only for such a file.
  const { configProblems } = await import('../configProblems');
  try {
    return document.isClosed ? [] : configProblems(document.getText());
  } catch (error) {
    // A file is not well-formed for most of the time that someone types in it.
    if (isKind(error, 'invalid-input', 'limit')) return [];
    throw error;
  }
}

function rangeOf(document: vscode.TextDocument, { start, end }: XmlRange): vscode.Range {
  return new vscode.Range(document.positionAt(start), document.positionAt(end));
}

function diagnosticOf(document: vscode.TextDocument, problem: ConfigProblem): vscode.Diagnostic {
  const { Warning } = vscode.DiagnosticSeverity;
  const diagnostic = new vscode.Diagnostic(rangeOf(document, problem), problem.message, Warning);
  const tags = problem.code === 'deprecated-timeout' ? [vscode.DiagnosticTag.Deprecated] : [];
  return Object.assign(diagnostic, { source: 'Queuescope', code: problem.code, tags });
}

async function quickFixes(document: vscode.TextDocument, range: vscode.Range): Promise<vscode.CodeAction[]> {
  return (await problemsIn(document)).flatMap((problem) => {
    if (!problem.fix || !rangeOf(document, problem).intersection(range)) return [];
    const action = new vscode.CodeAction(problem.fix.title, vscode.CodeActionKind.QuickFix);
    action.edit = new vscode.WorkspaceEdit();
    action.edit.replace(document.uri, rangeOf(document, problem.fix), problem.fix.text);
    action.diagnostics = [diagnosticOf(document, problem)];
    // The other fix makes a broker start deleting, which Auto Fix must not decide.
    action.isPreferred = problem.code === 'deprecated-timeout';
    return action;
  });
}

/** Problems and quick fixes in every open broker configuration. */
export function reportConfigProblems(): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('queuescope.brokerConfig');
  const timers = new Map<vscode.TextDocument, NodeJS.Timeout>();
  const check = async (document: vscode.TextDocument) => {
    timers.delete(document);
    const diagnostics = (await problemsIn(document)).map((problem) => diagnosticOf(document, problem));
    if (diagnostics.length === 0) collection.delete(document.uri);
    else collection.set(document.uri, diagnostics);
  };
  const report = (document: vscode.TextDocument) => void check(document);
  vscode.workspace.textDocuments.forEach(report);
  return vscode.Disposable.from(
    collection,
    vscode.workspace.onDidOpenTextDocument(report),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => collection.delete(uri)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      clearTimeout(timers.get(document));
      if (isXml(document)) timers.set(document, setTimeout(report, pauseMs, document));
    }),
    vscode.languages.registerCodeActionsProvider(
      [{ language: 'xml' }, { pattern: '**/*.xml' }],
      { provideCodeActions: quickFixes },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
    { dispose: () => timers.forEach((timer) => clearTimeout(timer)) },
  );
}
