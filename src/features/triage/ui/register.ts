import * as vscode from 'vscode';
import { withCancellableProgress } from '../../../workbench/prompts/progress';
import { diagnosisService, deadLettersOf } from '../../diagnosis';
import type { Workbench } from '../../../workbench/workbench';
import { failurePage } from './failurePage';
import { offerFailures } from './failuresTab';

export function register({ commands, panels, engine }: Workbench): void {
  panels.addPages(failurePage);
  panels.addActions(offerFailures);
  commands.present('triage', {
    ask: (call) => call.queue('queue', 'Triage which queue?'),
    // The tab shows the progress, and has the Cancel button.
    async around(call, run) {
      const { route } = await call.page('queue', { queue: call.text('queue'), tab: 'failures' });
      const result = run({ signal: new AbortController().signal, interactive: true });
      panels.open(route);
      return result;
    },
  });
  commands.add('triageFrom', async (call) => {
    const [scope, queue] = [await call.scope(), await call.queue()];
    const { findings } = await withCancellableProgress('Finding its dead letters', (signal) =>
      engine.get(diagnosisService).diagnose(scope, { queue }, { signal, interactive: true }),
    );
    const [held] = findings.flatMap((finding) => deadLettersOf(finding) ?? []);
    // The diagnosis says what became of them.
    if (!held) return panels.open(await call.route('diagnosis', { queue }));
    const home = { connection: scope.connection, node: held.node ?? scope.node };
    const selector = held.from && (await engine.reads.messages.failedIn(home, held.from, call.caller));
    await vscode.commands.executeCommand('queuescope.triage', {
      connectionId: home.connection,
      node: home.node,
      queue: held.queue,
      selector,
    });
  });
}
