import * as vscode from 'vscode';
import type { Job } from '../../../core/jobs/report';
import type { Route } from '../../../core/view/cells';
import type { Panels } from '../../panels/panels';

export function jobRoute({ id, connectionId, node }: Job): Route {
  return { page: 'job', job: id, connection: connectionId, node: node ?? undefined };
}

/** Beside the page that started it, but never in a third column. */
export function openJob(panels: Panels, job: Job): void {
  panels.open(jobRoute(job), { beside: vscode.window.tabGroups.activeTabGroup.viewColumn === vscode.ViewColumn.One });
}
