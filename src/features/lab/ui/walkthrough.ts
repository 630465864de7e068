import * as vscode from 'vscode';
import type { Workbench } from '../../../workbench/workbench';
import { outerLabVariable } from '../kinds';
import { runningLab } from '../walkthrough';

/** Get Started, and the buttons of its steps. */
export function addWalkthrough({ commands, context, panels, engine }: Workbench): void {
  commands.add('getStarted', async () => {
    const open = () =>
      vscode.commands.executeCommand('workbench.action.openWalkthrough', `${context.extension.id}#start`);
    // The first opening in a window only makes the editor load the walkthroughs of extensions (VS Code 1.114).
    await open();
    await open();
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
