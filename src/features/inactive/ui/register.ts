import * as vscode from 'vscode';
import type { Workbench } from '../../../workbench/workbench';
import { reportConfigProblems } from './configProblems';
import { inactivePage } from './inactivePage';
import { markTree, offerForecast } from './riskMarks';

/** The forecast of what a broker deletes by itself, Clean Up Inactive, and Problems in its configuration. */
export function register(workbench: Workbench): vscode.Disposable {
  const { panels, commands } = workbench;
  panels.addPages(inactivePage);
  panels.addActions(offerForecast);
  commands.present('forecastInactive', { opens: (call) => call.page('inactive') });
  commands.present('listInactive', { opens: (call) => call.page('inactive', { tab: 'clean-up' }) });
  return vscode.Disposable.from(markTree(workbench), reportConfigProblems());
}
