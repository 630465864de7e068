import * as vscode from 'vscode';
import { toQueuescopeError } from '../../core/errors';
import type { Ui } from '../feature';
import { auditPage } from './audit/auditPage';
import { formPage } from './forms/formPage';
import { presentSend } from './forms/sendCommands';
import { sendPage } from './forms/sendPage';
import { addJobCommands } from './jobs/jobCommands';
import { copiesPage, jobsPage } from './jobs/jobLists';
import { jobPage } from './jobs/jobPage';
import { JobsView } from './jobs/jobsView';
import { JobWatch } from './jobs/jobWatch';
import { offerWrites } from './offers';
import { presentWrites } from './presentations';
import { presentResend } from './resend/resendCommands';
import { addTreeMenus } from './treeMenus';
import { Writing } from './writing';

/** The screens for changing a broker: menus and buttons, forms, jobs, safety copies and the audit trail. */
export function registerWrites(ui: Ui): vscode.Disposable {
  const { panels, log } = ui;
  const { writes } = ui.services;
  const watch = new JobWatch(writes, (error) => log.warn(`Listing the jobs: ${toQueuescopeError(error).message}`));
  const writing = new Writing(ui, watch);

  panels.addActions(offerWrites(writing));
  panels.addPages(
    formPage(writing, (name) => writes.operations.action(name)),
    sendPage(writing),
    jobPage(writing, watch),
    jobsPage(watch),
    copiesPage,
    auditPage,
  );
  presentWrites(ui, writing);
  presentSend(ui, writing);
  return vscode.Disposable.from(
    writing,
    watch,
    new JobsView(watch, writes),
    presentResend(ui, writing),
    addJobCommands(ui, writing, watch),
    addTreeMenus(ui),
  );
}
