import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { isGzip } from '../../../base/bytes';
import { bodyPreview } from '../../../model/body/snippet';
import { cancelled, invalid, QueuescopeError, toQueuescopeError } from '../../../base/errors';
import type { Message } from '../../../model/message/message';
import { formatBytes } from '../../../base/text';
import { formatOf } from '../formats';
import { bodyBytes } from '../rendering';
import type { ShownMessage } from '../../../engine/reads/shown';
import { confirm, inform } from '../../../workbench/prompts/notify';
import { bodyMarksOf, titleOf } from './marks';

/** Writes the body as it was sent, whatever view of it is open. */
export async function saveBody(shown: ShownMessage): Promise<void> {
  const { body } = shown.message;
  const marks = bodyMarksOf(shown);
  const detail = marks.map(({ sentence }) => sentence).join('\n');
  if (body.kind === 'none') throw invalid(`There is no body to save. ${detail}`.trim());
  const doubt = 'The saved file may differ from the body that was sent.';
  if (marks.length && !(await confirm(doubt, detail, 'Save Anyway'))) throw cancelled();
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const defaultUri = vscode.Uri.joinPath(folder, `${titleOf(shown)}.${extensionOf(shown.message)}`);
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

function extensionOf({ body, contentType }: Message): string {
  if (body.kind === 'object') return 'ser';
  if (body.kind === 'bytes' && isGzip(body.bytes)) return 'gz';
  const { text, language } = bodyPreview(body, 2000, { contentType });
  if (language === 'hex') return 'bin';
  return language === 'json' ? 'json' : formatOf({ bytes: null, text, contentType, cut: true }).extension;
}
