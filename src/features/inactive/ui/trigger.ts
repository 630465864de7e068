import type * as vscode from 'vscode';
import type { Trigger } from '../../../startup/trigger';

/** Every problem is about one of these, so any other file is spared the parsing. */
const bearsOnRemoval = /gcInactiveDestinations|inactiveTime?outBeforeGC/;

export function isXml({ languageId, uri }: vscode.TextDocument): boolean {
  return (
    (languageId === 'xml' || uri.path.endsWith('.xml')) && uri.scheme !== 'git' && !uri.scheme.startsWith('queuescope')
  );
}

export const mayHaveProblems = (document: vscode.TextDocument): boolean =>
  isXml(document) && bearsOnRemoval.test(document.getText());

export const trigger: Trigger = { document: mayHaveProblems };
