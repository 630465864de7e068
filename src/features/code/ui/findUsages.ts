import * as vscode from 'vscode';
import { folderOf, largestFileBytes, nameOf } from '../discovery/fileKinds';
import { clip, formatBytes, formatCount, plural } from '../../../base/text';
import { completenessOf, coverageOf, whyPartial } from '../../../model/coverage';
import type { Role } from '../usages/usage';
import { concerns } from '../usages/destinationState';
import { usageLimits } from '../usages/sourceFiles';
import type { PlacedUsage, UsageFinder } from '../usages/usageFinder';
import type { Invocation } from '../../../workbench/commands/invocation';
import type { Workbench } from '../../../workbench/workbench';
import { pick } from '../../../workbench/prompts/ask';
import { inform } from '../../../workbench/prompts/notify';
import { withCancellableProgress } from '../../../workbench/prompts/progress';

const roles: Record<Role, { label: string; icon: string }> = {
  listens: { label: 'Listens', icon: 'arrow-down' },
  sends: { label: 'Sends', icon: 'arrow-up' },
  names: { label: 'Named', icon: 'symbol-string' },
  declares: { label: 'Declared', icon: 'settings-gear' },
};

const labelOf = (file: string) => vscode.workspace.asRelativePath(vscode.Uri.file(file));

function unsaved(file: string): string | undefined {
  return vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && uri.path === file)?.getText();
}

async function offer(name: string, usages: PlacedUsage[], files: number, gap: string | undefined): Promise<void> {
  if (usages.length === 0) {
    const reach = 'A name that is put together at run time is not found.';
    return void inform(`No use of ${name} was found in ${plural(files, 'source file')}. ${gap ?? reach}`);
  }
  const choices = usages.map((usage) => ({
    label: `${roles[usage.role].label} in ${nameOf(usage.file)}:${usage.line + 1}`,
    icon: roles[usage.role].icon,
    description: folderOf(labelOf(usage.file)),
    detail: clip(usage.code, 200),
    value: usage,
  }));
  const heading = {
    title: `${plural(usages.length, 'use')} of ${name}`,
    placeholder: gap ?? 'Which one do you want to open?',
  };
  const { file, line, character } = await pick(choices, heading);
  await vscode.window.showTextDocument(vscode.Uri.file(file), {
    selection: new vscode.Range(line, character, line, character),
  });
}

/** Find Usages: the code that sends to a queue or address, and listens on it. */
export function addFindUsages({ commands, engine }: Workbench, finder: UsageFinder): void {
  const targetOf = async (call: Invocation) => {
    const address = call.args.queue === undefined ? call.text('address') : undefined;
    if (address !== undefined) return { name: address, address };
    const queue = await call.queue();
    const scope = await call.scope();
    const seen = engine.reads.snapshots.peek(scope).snapshot?.queues.find(({ name }) => name === queue);
    return {
      name: queue,
      queue,
      address: (seen ?? (await engine.reads.stats.queue(scope, queue, call.caller))).address,
    };
  };

  commands.add('findUsages', async (call) => {
    const target = await targetOf(call);
    const { environment } = engine.reads.profile(await call.scope());
    const search = (signal: AbortSignal) => finder.everywhere(environment, unsaved, signal);
    const { usages, files, unread, listedAll } = await (call.quiet
      ? search(call.caller.signal)
      : withCancellableProgress(`Finding the uses of ${target.name}`, search));
    const order = Object.keys(roles);
    const own = usages
      .filter((usage) => concerns(usage, target))
      .sort((a, b) => order.indexOf(a.role) - order.indexOf(b.role));
    const coverage = coverageOf(
      !listedAll && `Only the first ${formatCount(usageLimits.files)} files were searched.`,
      unread > 0 &&
        `${plural(unread, 'file')} could not be read as UTF-8 or UTF-16 text, or had more than ${formatBytes(largestFileBytes)}.`,
    );
    if (!call.quiet) await offer(target.name, own, files, whyPartial(coverage) || undefined);
    const rows = own.map(({ file, line, role }) => ({ file: labelOf(file), line: line + 1, role }));
    return { rows, ...completenessOf(coverage) };
  });
}
