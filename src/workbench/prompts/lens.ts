import * as vscode from 'vscode';
import { withoutIcons } from './plainText';

/** With no command, it is a line of text. */
export type Lens = Partial<vscode.Command> & { icon: string; title: string };

export function lensOf({ icon, title, command = '', ...rest }: Lens, range = new vscode.Range(0, 0, 0, 0)) {
  return new vscode.CodeLens(range, { ...rest, command, title: `$(${icon})\u00a0${withoutIcons(title)}` });
}
