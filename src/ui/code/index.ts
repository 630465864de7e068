import * as vscode from 'vscode';
import type { Ui } from '../feature';
import { lensConnectionOf } from '../lenses/lensConnection';
import { registerLensStatus } from '../lenses/statusBar';

export function registerCode(ui: Ui): vscode.Disposable {
  return vscode.Disposable.from(registerLensStatus(ui, lensConnectionOf(ui)));
}
