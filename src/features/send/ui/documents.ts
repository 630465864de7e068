import * as vscode from 'vscode';
import { outlineOf, type Outline, type JsonRange } from '../files/outline';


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
