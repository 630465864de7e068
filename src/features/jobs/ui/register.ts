import * as vscode from 'vscode';
import type { Workbench } from '../../../workbench/workbench';
import { sharedJobWatch } from '../../../workbench/writes/jobWatch';
import { sharedWriting } from '../../../workbench/writes/writing';
import { copiesPage } from './copiesPage';
import { addCopyCommands } from './copyCommands';
import { addJobCommands } from './jobCommands';
import { jobsPage } from './jobLists';
import { tellOfJobs } from './jobNews';
import { JobOffers } from './jobOffers';
import { jobPage } from './jobPage';
import { JobsView } from './jobsView';
import { watchPauses } from './leftPaused';

/** The screens of jobs and their safety copies. */
export function register(workbench: Workbench): vscode.Disposable {
  const { writes } = workbench.engine;
  const watch = workbench.get(sharedJobWatch);
  const writing = workbench.get(sharedWriting);
  const offers = new JobOffers(writes);

  workbench.panels.addPages(jobPage(writing, watch, offers), jobsPage(watch), copiesPage(watch, offers));
  addCopyCommands(workbench, writing, offers);
  return vscode.Disposable.from(
    new JobsView(watch, writes, offers, workbench.stubs),
    addJobCommands(workbench, writing, watch, offers),
    tellOfJobs(workbench, watch),
    watchPauses(workbench, writing, watch),
  );
}
