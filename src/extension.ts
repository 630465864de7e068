import type * as vscode from 'vscode';
import { loadInTurn } from './base/loading';
import { triggers } from './features/triggers';
import { Stubs } from './startup/stubs';
import { hasOwnTabs, loadWhenNeeded } from './startup/whenNeeded';

/** Runs in every window, so it only registers stubs. The product loads when one is used, or a trigger asks for it. */
export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const stubs: Stubs = new Stubs(context, async () => {
    // The last imports the others. Loading those first keeps each step short.
    const [, , , , { startProduct }] = await loadInTurn([
      () => import('./model/job'),
      () => import('./model/connection/connectionFile'),
      () => import('./engine/createEngine'),
      () => import('./features/manifests'),
      () => import('./product'),
    ]);
    await startProduct(context, stubs);
  });
  context.subscriptions.push(stubs, loadWhenNeeded(context, stubs, triggers));
  // The editor asks for the content of a restored tab as soon as this returns.
  if (hasOwnTabs()) await stubs.load();
}
