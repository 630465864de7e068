import * as vscode from 'vscode';
import type { Ui } from '../feature';

export const registerWrites: (ui: Ui) => vscode.Disposable = () => vscode.Disposable.from();
