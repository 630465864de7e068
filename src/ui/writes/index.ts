import * as vscode from 'vscode';
import { toQueuescopeError } from '../../core/errors';
import type { Ui } from '../feature';
import { auditPage } from './audit/auditPage';
import { formPage } from './forms/formPage';
import { presentSend } from './forms/sendCommands';
import { sendPage } from './forms/sendPage';
import { copiesPage } from './jobs/copiesPage';
import { addCopyCommands } from './jobs/copyCommands';
import { addJobCommands } from './jobs/jobCommands';
import { jobsPage } from './jobs/jobLists';
import { JobOffers } from './jobs/jobOffers';
import { jobPage } from './jobs/jobPage';
import { JobsView } from './jobs/jobsView';
import { JobWatch } from './jobs/jobWatch';
import { watchPauses } from './jobs/leftPaused';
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
  const offers = new JobOffers(writes);

  panels.addActions(offerWrites(writing));
  panels.addPages(
    formPage(writing, (name) => writes.operations.action(name)),
    sendPage(writing),
    jobPage(writing, watch, offers),
    jobsPage(watch),
    copiesPage(watch, offers),
    auditPage,
  );
  presentWrites(ui, writing);
  presentSend(ui, writing);
  addCopyCommands(ui, writing, offers);
  return vscode.Disposable.from(
    writing,
    watch,
    new JobsView(watch, writes, offers),
    presentResend(ui, writing),
    addJobCommands(ui, writing, watch, offers),
    watchPauses(ui, writing, watch),
    addTreeMenus(ui),
  );
}
