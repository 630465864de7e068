import * as vscode from 'vscode';
import { formatBytes, listOf } from '../../../base/text';
import { gridOf, type ColumnOf } from '../../../model/view/cells';
import type { SafetyCopy } from '../../../engine/copies/safetyCopies';
import type { ActionLook, Page } from '../../../workbench/panels/page';
import { readCopies } from '../records';
import { restoredShare, type CopyState } from './copyState';
import { onRow, recordPage } from './jobLists';
import type { JobOffers } from './jobOffers';
import type { JobWatch } from '../../../workbench/writes/jobWatch';
import type { CommandName } from '../../../workbench/commands/names';

type CopyRow = SafetyCopy & { copyState: CopyState | undefined };

function stateOf({ copyState }: CopyRow): string | null {
  if (!copyState) return null;
  if (copyState.latestRestore) return copyState.taken > 0 ? restoredShare(copyState) : 'Restored';
  return copyState.restorable ? 'Can be restored' : 'Nothing is missing';
}

const columns: ColumnOf<CopyRow>[] = [
  { label: 'Taken', format: 'time', cell: (copy) => Date.parse(copy.createdAt) },
  { label: 'Queue', width: 20, cell: (copy) => listOf(copy.queues) },
  { label: 'Connection', width: 10, cell: (copy) => copy.connection },
  { label: 'Messages', format: 'count', cell: (copy) => copy.messages },
  { label: 'State', width: 14, cell: stateOf },
  { label: 'Size', format: 'bytes', cell: (copy) => copy.bytes },
  { label: 'Kept until', format: 'time', cell: (copy) => Date.parse(copy.expiresAt) },
];

export function copiesPage(watch: JobWatch, offers: JobOffers): Page {
  return recordPage('copies', 'Safety Copies', watch, async (page) => {
    const { copies } = page.engine.writes;
    const copied = watch.jobs.filter(({ safetyCopy }) => safetyCopy);
    const listed = await readCopies(page.engine.writes, page.caller);
    const known = await offers.of(copied, watch.jobs, listed);
    const all = listed.map((copy) => ({
      ...copy,
      copyState: known.find(({ job }) => job.id === copy.job)?.copyState,
    }));
    const used = all.reduce((sum, { bytes }) => sum + bytes, 0);
    const limits = page.action({ label: 'Change the Limits', icon: 'gear', look: 'icon' }, () =>
      vscode.commands.executeCommand('workbench.action.openSettings', 'queuescope.safetyCopies'),
    );
    const text = `${formatBytes(used)} of ${formatBytes(copies.mostBytes)} used. A copy is kept until its date, unless you discard it.`;
    const only = all.filter(({ copyState }) => copyState?.restorable).map(({ job }) => job);
    const onRestorable = (look: ActionLook, name: CommandName) => ({ ...onRow(page, look, name), only });
    return [
      { type: 'toolbar', text, actions: [limits] },
      {
        type: 'table',
        id: 'Safety copies',
        empty: 'There is no safety copy. One is kept before messages are removed, so that they can be restored.',
        open: onRow(page, { label: 'Open the Job' }, 'readJob'),
        rowActions: [
          onRestorable({ label: 'Restore…', icon: 'discard', look: 'icon' }, 'restore'),
          onRestorable({ label: 'Restore To…', icon: 'arrow-right', look: 'menu' }, 'restoreTo'),
          onRow(page, { label: 'Export…', icon: 'export', look: 'menu' }, 'exportSafetyCopy'),
          onRow(page, { label: 'Discard Copy…', icon: 'trash', look: 'menu', destructive: true }, 'discardSafetyCopy'),
        ],
        ...gridOf(columns, all, ({ job }) => job),
      },
    ];
  });
}
