import * as vscode from 'vscode';
import type { Trigger } from '../../../startup/trigger';

const pattern = '**/*.{message.json,messages.jsonl}';

/** On disk, not yet saved, or a draft that is being edited for a resend. A diff's old side has another scheme. */
export const editable: vscode.DocumentFilter[] = ['file', 'untitled', 'queuescope-draft'].map((scheme) => ({
  scheme,
  pattern,
}));
export const onDisk: vscode.DocumentFilter = { scheme: 'file', pattern };

export const trigger: Trigger = { document: (document) => vscode.languages.match(editable, document) > 0 };
