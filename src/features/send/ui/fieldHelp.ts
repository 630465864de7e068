/** Completion from a Protobuf or Avro type, and Problems in the body tab of a draft. */
import * as vscode from 'vscode';
import { toQueuescopeError, tryTo } from '../../../base/errors';
import { revealControls } from '../../../base/text';
import type { Shape } from '../../../model/body/schema';
import { FieldError, type FieldPath } from '../../../model/body/value';
import type { Engine } from '../../../engine/engine';
import { withoutIcons } from '../../../workbench/prompts/plainText';
import { editedBody } from '../bodies/bodyTab';
import { fieldCompletions } from '../bodies/fieldCompletion';
import { versionsOf } from '../bodies/typeVersions';
import { encodingIn, fieldSpan, outlineLimits } from '../files/outline';
import { outlineFor, rangeOf, typingPauseMs } from './documents';
import { draftScheme } from './draftFiles';
import type { Drafts } from './drafts';
import { editable } from './trigger';

export function registerFieldCompletions({ schemas }: Engine, drafts: Drafts): vscode.Disposable {
  async function typedText(document: vscode.TextDocument, offset: number) {
    const body = drafts.bodyAt(document.uri);
    const found = (shape: Shape | undefined, text: string, start = 0, within: FieldPath = []) =>
      shape && { shape, text, start, within };
    if (body) return found(body.decoded.schema?.shape, document.getText());
    const record = outlineFor(document).messages.findLast((each) => each.offset <= offset);
    const { type, ...rest } = (record && encodingIn(record)) ?? {};
    if (!record || !type) return undefined;
    const reader = await schemas.reader();
    return found(tryTo(() => versionsOf(reader, { type, ...rest })[0])?.shape, record.text, record.offset, [
      'body',
      'json',
    ]);
  }

  async function provideCompletionItems(document: vscode.TextDocument, position: vscode.Position) {
    const offset = document.offsetAt(position);
    const typed = offset < outlineLimits.characters ? await typedText(document, offset) : undefined;
    if (!typed) return [];
    const { span, items } = fieldCompletions(typed.text, offset - typed.start, typed.shape, typed.within);
    const range = rangeOf(document, { ...span, offset: span.offset + typed.start });
    const quoted = document.getText(range).startsWith('"');
    const hasValue = /^\s*:/.test(document.lineAt(position).text.slice(range.end.character));
    return items.map(({ label, isKey, value, detail, doc }, at): vscode.CompletionItem => {
      const name = JSON.stringify(label);
      const member = hasValue ? name : new vscode.SnippetString().appendText(`${name}: `).appendPlaceholder(value);
      return {
        label: { label: withoutIcons(label), description: detail && withoutIcons(detail) },
        kind: isKey ? vscode.CompletionItemKind.Field : vscode.CompletionItemKind.EnumMember,
        ...{ range, documentation: doc, filterText: quoted ? name : label, insertText: isKey ? member : value },
        sortText: String(at).padStart(5, '0'),
      };
    });
  }
  const bodyTabs = { scheme: draftScheme, pattern: '**/*.body.json' };
  return vscode.languages.registerCompletionItemProvider([...editable, bodyTabs], { provideCompletionItems }, '"');
}

/** What a resend would refuse in a body tab. The editor marks broken JSON by itself. */
export function registerBodyProblems(drafts: Drafts): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('queuescope-bodies');
  let timer: NodeJS.Timeout | undefined;

  function problemsIn(document: vscode.TextDocument): vscode.Diagnostic[] {
    const body = drafts.bodyAt(document.uri);
    const text = document.getText();
    try {
      if (body && text.length <= outlineLimits.characters) editedBody(body.reader, body.decoded, text);
      return [];
    } catch (cause) {
      const { message } = toQueuescopeError(cause);
      if (/not valid JSON|JSON is not valid/.test(message)) return [];
      const line = Math.min(Number(/\bline (\d+)/i.exec(message)?.[1] ?? 1), document.lineCount);
      const range =
        cause instanceof FieldError
          ? rangeOf(document, fieldSpan({ offset: 0, text }, cause.path))
          : document.lineAt(line - 1).range;
      return [Object.assign(new vscode.Diagnostic(range, revealControls(message)), { source: 'Queuescope' })];
    }
  }

  function update(): void {
    const documents = vscode.workspace.textDocuments.filter(({ uri }) => drafts.bodyAt(uri));
    collection.clear();
    collection.set(documents.map((document) => [document.uri, problemsIn(document)]));
  }
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(update, typingPauseMs);
  };
  return vscode.Disposable.from(
    collection,
    vscode.workspace.onDidChangeTextDocument(({ document }) => drafts.bodyAt(document.uri) && soon()),
    drafts.onDidChangeCodeLenses(soon),
    { dispose: () => clearTimeout(timer) },
  );
}
