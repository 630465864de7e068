import * as vscode from 'vscode';
import type { Ui } from '../feature';

export const registerCode: (ui: Ui) => vscode.Disposable = () => vscode.Disposable.from();
