import * as vscode from 'vscode';
import { cancelled } from '../../../base/errors';
import type { Arguments } from '../../../workbench/commands/invocation';
import type { Workbench } from '../../../workbench/workbench';
import { askDestination, askOnce, destinationIn } from './sendDestination';
import { pick } from '../../../workbench/prompts/ask';
import { requireAvailable } from '../../../workbench/writes/presentations';
import type { Writing } from '../../../workbench/writes/writing';
import { openForm } from '../../../workbench/writes/openForm';
import { askQueueOrAddress } from '../../../workbench/commands/queueOrAddress';

const mostFiles = 500;

async function pickMessageFile(): Promise<vscode.Uri> {
  const glob = '**/*.{message.json,messages.jsonl}';
  const found = await vscode.workspace.findFiles(glob, '**/node_modules/**', mostFiles + 1);
  const choices = found
    .slice(0, mostFiles)
    .map((uri) => ({ label: vscode.workspace.asRelativePath(uri), icon: 'mail', value: uri }))
    .sort((a, b) => a.label.localeCompare(b.label));
  const browse = { label: 'Browse…', icon: 'folder-opened', value: undefined };
  const title = 'Send which message file?';
  const placeholder = found.length > mostFiles ? `${title} Only ${mostFiles} are listed: Browse… has the rest.` : title;
  const picked =
    found.length > 0 ? await pick<vscode.Uri | undefined>([...choices, browse], { placeholder }) : undefined;
  if (picked) return picked;
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  const filters = { 'Message file': ['json', 'jsonl'] };
  const [file] = (await vscode.window.showOpenDialog({ title, defaultUri, filters })) ?? [];
  if (!file) throw cancelled();
  return file;
}

export function presentSend(workbench: Workbench, writing: Writing): void {
  workbench.commands.present('send', {
    ask: (call) => call.scope(),
    async around(call, run) {
      const file = call.text('file');
      const isSettled = ['queue', 'address', 'toOrigin', 'dryRun'].some((key) => call.args[key]);
      if (file !== undefined && !isSettled) await askOnce(() => askDestination(call, workbench.engine, { file }));
      if (call.args.message !== undefined || file !== undefined) return writing.follow(call.args, run);
      await askQueueOrAddress(call, workbench.engine, 'Send to which queue or address?');
      await requireAvailable(workbench, 'send', call);
      return openForm(workbench.panels, 'send', 'send', call);
    },
  });

  workbench.commands.add('sendFile', async (call) => {
    const file = await askOnce(async () => {
      await requireAvailable(workbench, 'send', call);
      const { fsPath } = await pickMessageFile();
      await askDestination(call, workbench.engine, { file: fsPath, picked: true });
      return fsPath;
    });
    const scope = await call.scope();
    // The user chose it, so it may lie outside the workspace, which no argument of a command can claim.
    const args: Arguments = { ...destinationIn(call), file, picked: true };
    return writing.follow(args, (caller) => workbench.engine.writes.pipeline.run('send', scope, args, caller));
  });
}
