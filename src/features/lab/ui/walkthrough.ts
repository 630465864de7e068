import * as vscode from 'vscode';
import type { Workbench } from '../../../workbench/workbench';
import { outerLabVariable } from '../kinds';
import { runningLab, walkthrough } from '../walkthrough';

/** Get Started, and the buttons of its steps. */
export function addWalkthrough({ commands, context, panels, engine }: Workbench): void {
  let isLoaded = false;
  commands.add('getStarted', async () => {
    const category = `${context.extension.id}#${walkthrough.id}`;
    await vscode.commands.executeCommand('workbench.action.openWalkthrough', category);
    if (isLoaded) return;
    isLoaded = true;
    // The first opening in a window may only make the editor load the walkthroughs of extensions (VS Code 1.114).
    // Naming a step keeps one that did open from being drawn anew, which would drop a click.
    await vscode.commands.executeCommand('workbench.action.openWalkthrough', { category, step: 'lab' });
  });

  // The steps invite a retry, so they must never land on one of the user's own brokers.
  commands.add('showInLab', async (call) => {
    const lab = () => runningLab(engine.registry.list(), engine.host.variables[outerLabVariable]);
    if (!lab()) await vscode.commands.executeCommand('queuescope.startLab');
    const { connection, deadLetters } = lab() ?? {};
    const queue = call.args.deadLetters ? deadLetters : call.text('queue');
    if (!connection) return;
    if (call.args.triage)
      await vscode.commands.executeCommand('queuescope.triage', { connectionId: connection, queue });
    else panels.open({ page: call.text('page') ?? 'queue', connection, queue, tab: call.text('tab') });
  });
}
