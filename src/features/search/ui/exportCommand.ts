import * as vscode from 'vscode';
import { cancelled } from '../../../base/errors';
import { formatCount, plural } from '../../../base/text';
import type { ExportResult } from '../exports';
import type { ScreenCaller } from '../commands';
import type { Presentation } from '../../../workbench/commands/commands';
import type { Invocation } from '../../../workbench/commands/invocation';
import { inform, warn } from '../../../workbench/prompts/notify';
import { withCancellableProgress } from '../../../workbench/prompts/progress';

export async function askExportFile(queue: string): Promise<string> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri;
  const safeName = queue.replace(/[^\p{L}\p{N}._-]+/gu, '-').replace(/^\.+/, '');
  const name = `${safeName.slice(0, 100)}.messages.jsonl`;
  const defaultUri = folder && vscode.Uri.joinPath(folder, name);
  const file = await vscode.window.showSaveDialog({ title: 'Export Messages', saveLabel: 'Export', defaultUri });
  if (!file) throw cancelled();
  return file.fsPath;
}

async function tell({ written, reason, masked, file, complete }: ExportResult): Promise<void> {
  const sentences = [
    `Exported ${plural(written, 'message')} to ${vscode.workspace.asRelativePath(file)}${complete ? '.' : ', which is not the whole.'}`,
    reason,
    masked > 0 && `Masked values keep ${formatCount(masked)} of them from being sent again.`,
  ];
  const show = reason || masked > 0 ? warn : inform;
  if (await show(sentences.filter(Boolean).join(' '), 'Open'))
    await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file));
}

export function exportPresentation(): Presentation {
  const picked = new WeakSet<Invocation>();
  return {
    async ask(call) {
      const queue = await call.queue('queue', 'Export which queue?');
      await call.ask('file', () => (picked.add(call), askExportFile(queue)));
    },
    around: (call, run) =>
      withCancellableProgress(`Exporting ${call.text('queue')}`, (signal, report) => {
        const onProgress = (written: number, total: number | null) => {
          if (total) report(`${formatCount(written)} of ${plural(total, 'message')}`, written / total);
          else report(plural(written, 'message'));
        };
        const caller: ScreenCaller = { signal, interactive: true, picked: picked.has(call), onProgress };
        return run(caller);
      }),
    show: (_call, result) => void (result && tell(result as ExportResult)),
  };
}
