import * as vscode from 'vscode';
import { slotAt, typedExamples } from '../files/completion';
import { outlineLimits } from '../files/outline';
import { listOf } from '../../../base/text';
import type { Engine } from '../../../engine/engine';
import type { LensConnection } from '../../../workbench/lensConnection';
import { withoutIcons } from '../../../workbench/prompts/plainText';
import { editable } from './trigger';
import { destinationOf, holdsLines, rangeOf } from './documents';

const { Property, Reference, TypeParameter } = vscode.CompletionItemKind;

/** Live addresses, types and typed values. The editor completes keys from the schema, except in a file of lines. */
export function registerCompletions(connection: LensConnection, { schemas }: Engine): vscode.Disposable {
  const provideCompletionItems = async (document: vscode.TextDocument, position: vscode.Position) => {
    const offset = document.offsetAt(position);
    const lines = holdsLines(document);
    const slot = lines || offset < outlineLimits.characters ? slotAt(document.getText(), offset, lines) : undefined;
    if (!slot) return [];
    const range = rangeOf(document, slot.span);
    const quoted = document.getText(range).startsWith('"');
    const named = (name: string) => ({ range, filterText: quoted ? JSON.stringify(name) : name });
    if (slot.wants === 'key') {
      const hasValue = /^\s*:/.test(document.lineAt(position).text.slice(range.end.character));
      return (lines ? slot.keys : []).map((key): vscode.CompletionItem => ({
        ...named(key),
        ...{ label: key, kind: Property, insertText: hasValue ? `"${key}"` : `"${key}": ` },
      }));
    }
    if (slot.wants === 'typedValue') {
      return typedExamples.map(([type, example], index): vscode.CompletionItem => ({
        ...{ range, label: type, kind: TypeParameter, detail: `{ "${type}": ${example} }` },
        sortText: String(index).padStart(2, '0'),
        insertText: new vscode.SnippetString(`{ "${type}": `).appendPlaceholder(example).appendText(' }'),
      }));
    }
    if (slot.wants === 'type') {
      return (await schemas.current()).types.map(({ name, format }): vscode.CompletionItem => ({
        ...named(name),
        ...{ label: { label: name, description: format }, kind: TypeParameter, insertText: JSON.stringify(name) },
      }));
    }
    const { name: on, topology } = destinationOf(connection) ?? {};
    const queues = new Map<string | null, string[]>();
    for (const { address, name } of topology?.queues ?? []) queues.set(address, [...(queues.get(address) ?? []), name]);
    return (topology?.addresses ?? [])
      .filter(({ internal }) => !internal)
      .map(({ name, routingTypes }): vscode.CompletionItem => ({
        ...named(name),
        label: { label: withoutIcons(name), description: routingTypes.join(', ') },
        kind: Reference,
        insertText: JSON.stringify(name),
        detail: `On ${on}: ${listOf(queues.get(name) ?? []) || 'no queue'}`,
      }));
  };
  return vscode.languages.registerCompletionItemProvider(editable, { provideCompletionItems }, '"');
}
