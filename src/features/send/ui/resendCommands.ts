import * as vscode from 'vscode';
import * as z from 'zod';
import { allows } from '../../../model/connection/access';
import { placeOf } from '../../../model/connection/writePolicy';
import { invalid, notFound } from '../../../base/errors';
import type { JobReport } from '../../../model/job';
import { bodyTab } from '../bodies/bodyTab';
import { chosenBy, editArguments } from '../bodies/editedCopy';
import { fixtureText } from '../files/fixture';
import { requireWhole } from '../../../model/message/message';
import { idText } from '../../../model/message/valueText';
import { scopeOf } from '../../../engine/commands/command';
import type { Invocation } from '../../../workbench/commands/invocation';
import type { EditorCommandName } from '../../../workbench/commands/names';
import { listed, queueChoice } from '../../../workbench/commands/pickers';
import type { Workbench } from '../../../workbench/workbench';
import { pick, type Choice } from '../../../workbench/prompts/ask';
import { messageOf, requireAvailable } from '../../../workbench/writes/presentations';
import type { Writing } from '../../../workbench/writes/writing';
import { askRef, readWhole } from '../../browse/ui';
import { Drafts, type ResendDraft } from './drafts';
import { registerBodyProblems, registerFieldCompletions } from './fieldHelp';
import { askReading } from './reading';

/** A table gives its ticked rows as `refs`. */
function takeOneRef({ args }: Invocation): void {
  const { refs } = args;
  delete args.refs;
  if (!Array.isArray(refs)) return;
  if (refs.length > 1) throw invalid('Edit and Resend takes one message at a time.');
  args.ref = refs[0];
}

async function edit({ engine }: Workbench, drafts: Drafts, call: Invocation): Promise<JobReport | undefined> {
  const [scope, queue, ref] = [await call.scope(), await call.queue(), await askRef(call, engine)];
  const { message, row, join } = await readWhole(call, engine, ref);
  requireWhole(message);
  const originWithin = async (maxAgeMs: number) => {
    const { queues } = await engine.reads.snapshots.read(scope, call.caller, maxAgeMs);
    return queues.find(({ name }) => name === row.origin?.queue)?.name;
  };
  // Only a fresh reading can say that a queue is gone.
  const failedIn = row.origin ? ((await originWithin(5000)) ?? (await originWithin(0))) : undefined;
  const profile = engine.registry.byId(scope.connection);
  const removable = join !== 'position' && allows(profile, queue, 'delete');
  // Where the queue that it failed in is gone, it goes to the address that it first had, which the file names.
  const args = { target: failedIn ?? (row.origin ? undefined : queue), removeOriginal: removable, ...call.args };
  const name = idText(message.messageId) ?? row.brokerId;
  const reader = await engine.schemas.reader(profile, queue, [message.body]);
  const given =
    z.object(editArguments).pick({ format: true, type: true, schema: true }).safeParse(call.args).data ?? {};
  const choice = (given.format ?? given.type) ? given : await askReading(reader, message, 'Edit and Resend');
  const decoded = reader.read(message, chosenBy(reader, choice));
  const tab = bodyTab(decoded);
  const headers = tab ? { ...message, body: { kind: 'none' } as const, bodyParts: undefined } : message;
  const text = fixtureText(headers, row.origin, { keepTimeToLive: true });
  const body = tab && { ...tab, reader, decoded };
  return drafts.open(name, text, body, { args: { ...args, ...choice }, place: placeOf(profile) });
}

/** Edit and resend: the body opens in a tab beside its headers, and the lenses above it send both. */
export function presentResend(workbench: Workbench, writing: Writing): vscode.Disposable {
  const { commands, engine } = workbench;
  const drafts = new Drafts();

  commands.present('editAndResend', {
    async ask(call) {
      const near = workbench.panels.activeRoute;
      takeOneRef(call);
      call.args.ref ??= await messageOf(near, call);
      await askRef(call, engine);
    },
    async around(call, run) {
      const isEdited = ['message', 'file', 'decoded', 'bodyText'].some((key) => call.args[key] !== undefined);
      if (isEdited) return writing.follow(call.args, run);
      await requireAvailable(workbench, 'editAndResend', call);
      return edit(workbench, drafts, call);
    },
  });

  const onDraft = (name: EditorCommandName, run: (draft: ResendDraft, call: Invocation, from: vscode.Uri) => unknown) =>
    commands.add(name, (call) => {
      const { uri = vscode.window.activeTextEditor?.document.uri } = call.args;
      const draft = drafts.of(uri instanceof vscode.Uri ? uri : undefined);
      if (draft && uri instanceof vscode.Uri) return run(draft, call, uri);
      throw notFound(
        'This editor holds no message that is being edited for a resend.',
        'Open a message, and choose Edit and Resend.',
      );
    });

  onDraft('resendDraft', async (draft) => {
    if (draft.busy) return undefined;
    draft.busy = true;
    try {
      const textOf = async (uri: vscode.Uri) => (await vscode.workspace.openTextDocument(uri)).getText();
      const args = {
        ...draft.args,
        message: await textOf(draft.uri),
        bodyText: draft.body && (await textOf(draft.body.uri)),
      };
      const report = await writing.follow({ ...draft.args }, (caller) => engine.api.run('editAndResend', args, caller));
      if (report) draft.settle(report);
      if (report?.status === 'completed' && !report.dryRun) await drafts.close(draft);
      return report;
    } finally {
      draft.busy = false;
      if (!drafts.of(draft.uri)) draft.settle(undefined);
    }
  });

  onDraft('changeDraftTarget', async (draft, call) => {
    const snapshot = engine.reads.snapshots.read(scopeOf(draft.args, engine.registry), call.caller, 5000);
    const everyQueue = 'every queue that the message is routed to';
    const choices = snapshot.then(({ queues }): Choice<string | undefined>[] => [
      { label: 'Its address', icon: 'mention', description: everyQueue, value: undefined },
      ...listed(queues).map((queue) => queueChoice(queue, queue.name)),
    ]);
    drafts.change(draft, { target: await pick(choices, { placeholder: 'Resend it to which queue?' }) });
  });

  onDraft('toggleDraftRemoval', (draft) => drafts.change(draft, { removeOriginal: !draft.args.removeOriginal }));

  onDraft('showDraftChanges', (draft, _, from) => {
    const { original, uri } = drafts.bodyAt(from) ?? draft;
    return vscode.commands.executeCommand('vscode.diff', original, uri, 'Original ↔ Edited');
  });

  return vscode.Disposable.from(drafts, registerFieldCompletions(engine, drafts), registerBodyProblems(drafts));
}
