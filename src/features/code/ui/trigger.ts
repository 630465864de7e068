import * as vscode from 'vscode';
import type { Trigger } from '../../../startup/trigger';
import { largestFileBytes } from '../discovery/fileKinds';
import { looksLikeMessaging } from '../usages/calls';
import { languageOf } from '../usages/usage';

/** A file that may name a queue gets a lens, if only one that offers to connect. */
export const trigger: Trigger = {
  document(document) {
    const language = document.uri.scheme === 'file' && languageOf(document.uri.path);
    if (!language || vscode.workspace.getConfiguration('queuescope', document).get('lenses') === false) return false;
    const text = document.getText();
    return text.length <= largestFileBytes && looksLikeMessaging(text, language);
  },
};
