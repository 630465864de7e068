import * as vscode from 'vscode';
import { toQueuescopeError } from '../../../base/errors';
import type { Ui } from '../../../workbench/feature';
import { auditPage } from '../../audit/ui/auditPage';
import { formPage } from '../../../workbench/writes/formPage';
import { presentSend } from '../../send/ui/sendCommands';
import { sendPage } from '../../send/ui/sendPage';
import { copiesPage } from './copiesPage';
import { addCopyCommands } from './copyCommands';
import { addJobCommands } from './jobCommands';
import { jobsPage } from './jobLists';
import { JobOffers } from './jobOffers';
import { jobPage } from './jobPage';
import { JobsView } from './jobsView';
import { JobWatch } from '../../../workbench/writes/jobWatch';
import { watchPauses } from './leftPaused';
import { offerWrites } from '../../../workbench/writes/offers';
import { presentWrites } from '../../../workbench/writes/presentations';
import { presentResend } from '../../send/ui/resendCommands';
import { addTreeMenus } from '../../../workbench/writes/treeMenus';
import { Writing } from '../../../workbench/writes/writing';

/** The screens for changing a broker: menus and buttons, forms, jobs, safety copies and the audit trail. */
export function registerWrites(ui: Ui): vscode.Disposable {
  const { panels, log } = ui;
  const { writes } = ui.engine;
  const watch = new JobWatch(writes, (error) => log.warn(`Listing the jobs: ${toQueuescopeError(error).message}`));
  const writing = new Writing(ui, watch);
  const offers = new JobOffers(writes);

  panels.addActions(offerWrites(writing));
  panels.addPages(
    formPage(writing, (name) => writes.pipeline.action(name)),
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
