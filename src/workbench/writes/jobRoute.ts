import * as vscode from 'vscode';
import type { Job } from '../../model/job';
import type { Route } from '../../model/view/cells';
import type { Panels } from '../panels/panels';

export function jobRoute({ id, connectionId, node }: Job): Route {
  return { page: 'job', job: id, connection: connectionId, node: node ?? undefined };
}

/**
 * Beside the page that started it, but never in a third column. It takes the focus, which a modal leaves nowhere,
 * unless the user is likely to go on typing where they are.
 */
export function openJob(panels: Panels, job: Job, { focus = true } = {}): void {
  const beside = vscode.window.tabGroups.activeTabGroup.viewColumn === vscode.ViewColumn.One;
  if (beside) panels.open(jobRoute(job), { beside });
  if (focus || !beside) panels.open(jobRoute(job));
}
