import * as vscode from 'vscode';
import { outlineOf, type Outline, type JsonRange } from '../files/outline';

const pattern = '**/*.{message.json,messages.jsonl}';

/** On disk, not yet saved, or a draft that is being edited for a resend. A diff's old side has another scheme. */
export const editable: vscode.DocumentFilter[] = ['file', 'untitled', 'queuescope-draft'].map((scheme) => ({
  scheme,
  pattern,
}));
export const onDisk: vscode.DocumentFilter = { scheme: 'file', pattern };

export function holdsLines({ uri }: vscode.TextDocument): boolean {
  return uri.path.endsWith('.jsonl');
}

const outlines = new WeakMap<vscode.TextDocument, { version: number; outline: Outline }>();

export function outlineFor(document: vscode.TextDocument): Outline {
  const known = outlines.get(document);
  if (known?.version === document.version) return known.outline;
  const outline = outlineOf(document.getText(), holdsLines(document));
  outlines.set(document, { version: document.version, outline });
  return outline;
}

export function rangeOf(document: vscode.TextDocument, { offset, length }: JsonRange): vscode.Range {
  return new vscode.Range(document.positionAt(offset), document.positionAt(offset + length));
}
