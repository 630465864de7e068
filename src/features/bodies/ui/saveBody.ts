import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { cancelled, invalid, QueuescopeError, toQueuescopeError } from '../../../base/errors';
import type { Decoded } from '../../../model/body/decoded';
import { formatBytes } from '../../../base/text';
import { bodyBytes } from '../rendering';
import { confirm, inform } from '../../../workbench/prompts/notify';
import { bodyMarksOf, titleOf } from './marks';
import type { OpenBody } from './openBody';

/** Writes the body as it was sent, whatever view of it is open. */
export async function saveBody(open: OpenBody): Promise<void> {
  const { shown } = open;
  const { body } = shown.message;
  const marks = bodyMarksOf(shown);
  const detail = marks.map(({ sentence }) => sentence).join('\n');
  if (body.kind === 'none') throw invalid(`There is no body to save. ${detail}`.trim());
  const doubt = 'The saved file may differ from the body that was sent.';
  if (marks.length && !(await confirm(doubt, detail, 'Save Anyway'))) throw cancelled();
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const defaultUri = vscode.Uri.joinPath(folder, `${titleOf(shown)}.${extensionOf((await open.read()).decoded)}`);
  const target = await vscode.window.showSaveDialog({ title: 'Save Body As', defaultUri });
  if (!target) throw cancelled();
  const bytes = bodyBytes(body);
  try {
    await vscode.workspace.fs.writeFile(target, bytes);
  } catch (cause) {
    const problem = `Could not write ${target.fsPath}: ${toQueuescopeError(cause).message}`;
    throw new QueuescopeError('storage', problem, { cause });
  }
  const words = marks.map(({ word }) => ` (${word})`).join('');
  void inform(`Saved ${formatBytes(bytes.length)}${words} to ${vscode.workspace.asRelativePath(target)}.`);
}

function extensionOf({ format, packing, textFormat }: Decoded): string {
  if (packing) return packing === 'gzip' ? 'gz' : 'zz';
  return textFormat?.extension ?? (format === 'json' ? 'json' : format === 'java' ? 'ser' : 'bin');
}
