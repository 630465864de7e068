import * as vscode from 'vscode';
import type { Trigger } from '../../../startup/trigger';
import { largestFileBytes } from '../discovery/fileKinds';
import { looksLikeMessaging } from '../usages/calls';
import { languageOf } from '../usages/usage';

/** A file that may name a queue gets a lens, if only one that offers to connect. */
export const trigger: Trigger = {
  document(document) {
    const language = document.uri.scheme === 'file' && languageOf(document.uri.path);
    const text = language ? document.getText() : '';
    if (!language || text.length > largestFileBytes || !looksLikeMessaging(text, language)) return false;
    return vscode.workspace.getConfiguration('queuescope', document).get('lenses') !== false;
  },
};
