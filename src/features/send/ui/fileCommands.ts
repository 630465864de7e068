import * as vscode from 'vscode';
import { cancelled, invalid } from '../../../base/errors';
import type { JobReport } from '../../../model/job';
import { openJob } from '../../../workbench/writes/writing';
import { memberSpan } from '../files/outline';
import { maskedBodyRefusal, parseMessageText } from '../../../model/message/readMessage';
import { splitAddress } from '../../../model/routing/bindings';
import { formatCount, plural } from '../../../base/text';
import { mostRepeats } from '../send';
import type { Invocation } from '../../../workbench/commands/invocation';
import type { Workbench } from '../../../workbench/workbench';
import type { LensConnection } from '../../../workbench/lensConnection';
import { askText } from '../../../workbench/prompts/ask';
import { confirm, inform, warn } from '../../../workbench/prompts/notify';
import { withCancellableProgress } from '../../../workbench/prompts/progress';
import { onDisk } from './trigger';
import { outlineFor, rangeOf } from './documents';
import { askDestination, askOnce, destinationIn } from './sendDestination';

/** Send, Send N Times and Preview Route, for the file in the editor. */
export function addSendCommands(workbench: Workbench, connection: LensConnection): void {
  const { commands, engine, panels } = workbench;
  let lastRepeat = '10';

  const scopeOf = (call: Invocation) => {
    if (call.args.connection === undefined) call.args.connectionId ??= connection.profile?.id;
    return call.scope();
  };

  async function send(call: Invocation, askRepeat?: () => Promise<number>) {
    const prepare = async () => {
      const document = await documentOf(call);
      await scopeOf(call);
      const repeat = await askRepeat?.();
      if (!call.quiet) await offerStandIns(document);
      // What is on screen is what goes. Auto Save may be rewriting the file at this moment.
      const shown = document.isDirty || outlineFor(document).whole ? document.getText() : undefined;
      const picked = vscode.window.visibleTextEditors.some((editor) => editor.document === document);
      const input = { file: document.uri.fsPath, picked, shown };
      if (!call.quiet) await askDestination(call, engine, input, repeat);
      return { ...input, repeat, ...destinationIn(call) };
    };
    const prepared = await (call.quiet ? prepare() : askOnce(prepare));
    const scope = await call.scope();
    const { policy, requireChangeReference } = engine.registry.byId(scope.connection);
    // With nothing more to ask, a notification tells the outcome and no panel takes the place of the file.
    const quiet = call.quiet || (policy === 'open' && !requireChangeReference);
    const args = { ...prepared, quiet };
    const run = (signal: AbortSignal) => engine.writes.pipeline.run('send', scope, args, { ...call.caller, signal });
    const report = await (quiet ? withCancellableProgress('Sending', run) : run(call.caller.signal));
    if (report && quiet && !call.quiet) void tell(workbench, report);
    return report;
  }

  commands.add('sendOpenFile', (call) => send(call));

  commands.add('sendOpenFileRepeatedly', (call) => send(call, () => askTimes(call)));

  async function askTimes(call: Invocation): Promise<number> {
    const times = (text: string) => (/^\d[\d,_ ]*$/.test(text.trim()) ? Number(text.replace(/\D/g, '')) : 0);
    const range = `Give a whole number from 1 to ${formatCount(mostRepeats)}.`;
    lastRepeat = await askText({
      title: `Send to ${engine.registry.byId((await scopeOf(call)).connection).name}`,
      prompt: 'How many times? With "template": true, ${index}, ${uuid} and ${now} differ in each message.',
      value: lastRepeat,
      validate: (text) => (times(text) >= 1 && times(text) <= mostRepeats ? undefined : range),
    });
    return times(lastRepeat);
  }

  commands.add('previewOpenFile', async (call) => {
    const document = await documentOf(call);
    const { messages } = outlineFor(document);
    const editor = vscode.window.visibleTextEditors.find((each) => each.document === document);
    const lineEnd = editor ? document.offsetAt(document.lineAt(editor.selection.active).range.end) : 0;
    const record = messages.filter(({ offset }) => offset <= lineEnd).at(-1) ?? messages[0];
    if (!record) throw invalid('The file holds no message.');
    const name = vscode.workspace.asRelativePath(document.uri);
    const named = parseMessageText(record.text, { name, line: document.positionAt(record.offset).line + 1 }).address;
    await scopeOf(call);
    const { address } = splitAddress(named ?? (await call.address('address', 'Preview it for which address?')));
    const seed = { asking: true, message: record.text };
    panels.open(await call.route('address', { address, tab: 'route' }), { seed, beside: true });
  });
}

async function documentOf({ args: { uri } }: Invocation): Promise<vscode.TextDocument> {
  const document =
    uri instanceof vscode.Uri ? await vscode.workspace.openTextDocument(uri) : vscode.window.activeTextEditor?.document;
  if (document && vscode.languages.match(onDisk, document) > 0) return document;
  throw invalid('No saved message file is open.', 'Open a file whose name ends in .message.json or .messages.jsonl.');
}

/** A fixture is masked by default, so its first send asks rather than fails. */
async function offerStandIns(document: vscode.TextDocument): Promise<void> {
  const masked = () => outlineFor(document).messages.filter(({ message }) => message?.incomplete === 'masked');
  if (masked().length === 0 || !outlineFor(document).whole) return;
  const [refusal] = masked().flatMap(({ message }) => (message && maskedBodyRefusal(message)) ?? []);
  if (refusal) throw refusal;
  const question = 'Some values in this file are masked. Accept them as stand-ins, and send it?';
  const detail = 'Its "incomplete" mark is dropped, and consumers get the masks as they are written.';
  if (!(await confirm(question, detail, 'Accept and Send'))) throw cancelled();
  const edit = new vscode.WorkspaceEdit();
  for (const span of masked().flatMap((record) => memberSpan(record, 'incomplete') ?? [])) {
    edit.delete(document.uri, rangeOf(document, span));
  }
  await vscode.workspace.applyEdit(edit);
}

async function tell({ panels }: Workbench, report: JobReport): Promise<void> {
  const { done, planned, connection, notes, items } = report;
  const whole = report.status === 'completed';
  const count = whole ? plural(done, 'message') : `${formatCount(done)} of ${plural(planned ?? 0, 'message')}`;
  const reason = whole ? undefined : items[0]?.reason;
  const text = [`Sent ${count} to ${connection}.`, ...notes, reason && `The first problem: ${reason}.`];
  if (await (whole ? inform : warn)(text.filter(Boolean).join(' '), 'Show Report')) openJob(panels, report);
}
