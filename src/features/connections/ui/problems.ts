import * as vscode from 'vscode';
import { plural } from '../../../base/text';
import type { ConnectionFiles, Loaded } from '../../../engine/connections/connectionFiles';
import type { Problem } from '../../../model/connection/connectionFile';
import { withConsequence, type Declarations } from '../../../model/connection/declarations';
import { warn } from '../../../workbench/prompts/notify';
import { fileIn } from './stores';

function toDiagnostic({ start, end, message, severity }: Problem): vscode.Diagnostic {
  const range = new vscode.Range(start.line, start.character, end.line, end.character);
  const level = severity === 'error' ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
  return Object.assign(new vscode.Diagnostic(range, message, level), { source: 'Queuescope' });
}

function describeMistakes({ mistakes }: Declarations): string {
  const [first, ...rest] = [...mistakes].sort((a, b) => Number(a.effect === 'none') - Number(b.effect === 'none'));
  const [section, step] = first?.path ?? [];
  const entry = step === undefined ? '' : `, entry ${typeof step === 'number' ? step + 1 : `"${step}"`}`;
  const more =
    rest.length > 0 ? ` There ${rest.length === 1 ? 'is' : 'are'} ${plural(rest.length, 'more problem')}.` : '';
  return first ? `In your setting queuescope.${section}${entry}: ${withConsequence(first)}${more}` : '';
}

/** An extension cannot read the text of the user's settings, so their mistakes get a notification and no line in Problems. */
export function showProblems(files: ConnectionFiles): vscode.Disposable {
  const diagnostics = vscode.languages.createDiagnosticCollection('queuescope.connections');
  let reported = '';
  const report = async (text: string) => {
    if (text === reported) return;
    reported = text;
    if (text && (await warn(text, 'Open Settings')))
      await vscode.commands.executeCommand('workbench.action.openSettingsJson');
  };
  const show = ({ personal, shared }: Loaded) => {
    diagnostics.clear();
    for (const { folder, declarations } of shared)
      diagnostics.set(fileIn(vscode.Uri.file(folder.path)), declarations.problems.map(toDiagnostic));
    void report(describeMistakes(personal));
  };
  if (files.loaded) show(files.loaded);
  return vscode.Disposable.from(diagnostics, files.onDidLoad(show));
}
