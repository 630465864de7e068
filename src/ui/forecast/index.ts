import * as vscode from 'vscode';
import type { Ui } from '../feature';

export const registerForecast: (ui: Ui) => vscode.Disposable = () => vscode.Disposable.from();
