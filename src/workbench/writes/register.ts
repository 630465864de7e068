import type * as vscode from 'vscode';
import type { Workbench } from '../workbench';
import { formPage } from './formPage';
import { offerWrites } from './offers';
import { presentWrites } from './presentations';
import { addTreeMenus } from './treeMenus';
import { sharedWriting } from './writing';

/** The menus, buttons, questions and forms of every action, made from its declaration. */
export function register(workbench: Workbench): vscode.Disposable {
  const { panels, engine } = workbench;
  const writing = workbench.get(sharedWriting);
  panels.addActions(offerWrites(writing));
  panels.addPages(formPage(writing, (name) => engine.writes.pipeline.action(name)));
  presentWrites(workbench, writing);
  return addTreeMenus(workbench);
}
