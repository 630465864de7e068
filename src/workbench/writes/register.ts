import type * as vscode from 'vscode';
import type { Workbench } from '../workbench';
import { formPage } from './formPage';
import { offerWrites } from './offers';
import { presentationOf } from './presentations';
import { addTreeMenus } from './treeMenus';
import { sharedWriting } from './writing';

/** The menus, buttons, questions and forms of every action, made from its declaration. */
export function register(workbench: Workbench): vscode.Disposable {
  const { panels, commands, engine } = workbench;
  const { pipeline } = engine.writes;
  const writing = workbench.get(sharedWriting);
  panels.addActions(offerWrites(writing));
  panels.addPages(formPage(writing, (name) => pipeline.action(name)));
  for (const action of pipeline.actions) commands.present(action, presentationOf(workbench, writing, action));
  return addTreeMenus(workbench);
}
