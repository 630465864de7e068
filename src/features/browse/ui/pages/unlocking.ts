import * as vscode from 'vscode';
import type { Button } from '../../../../model/panel/view';
import { publicScope } from '../../../../engine/reads/scope';
import type { PageContext } from '../../../../workbench/panels/page';

/** Buttons for the writes that get a body which browsing cannot. The proof is offered only where `why` names it. */
export async function unlockActions(
  page: PageContext<{ revision?: number }>,
  queue: string,
  { ref, why }: { ref?: string; why: string },
): Promise<Button[]> {
  const { engine, scope, state } = page;
  const ways = [
    { name: 'proveBrowsing', label: 'Prove Browsing', isApt: why.includes('Prove Browsing'), args: {} },
    { name: 'fetchBodies', label: 'Fetch Body', isApt: ref !== undefined, args: { queue, refs: [ref] } },
  ];
  const buttons = ways.map(async ({ name, label, isApt, args }) => {
    if (!isApt || (await engine.writes.pipeline.availability(name, scope, args.queue)).state !== 'available') return [];
    return page.action({ label: `${label}…` }, async () => {
      const { connection: connectionId, ...within } = publicScope(scope);
      await vscode.commands.executeCommand(`queuescope.${name}`, { connectionId, ...within, ...args });
      state.revision = (state.revision ?? 0) + 1;
    });
  });
  return (await Promise.all(buttons)).flat();
}
