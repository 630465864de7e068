import { flagsFor } from '../../../model/connection/access';
import { accessFlags } from '../../../model/connection/profile';
import { queueArguments, queueId } from '../../../model/queueScope';
import type { Queue } from '../../../model/topology';
import { type ColumnOf, gridOf } from '../../../model/view/cells';
import { lateCountCell } from '../../../model/view/lists';
import type { Block } from '../../../model/panel/view';
import { listed } from '../../../workbench/commands/pickers';
import type { ActionInput, Drawing } from '../../../workbench/panels/page';
import { note } from '../../../workbench/panels/parts';
import type { ShownCounts } from '../../../workbench/panels/shownCounts';
import { queuesText } from './draft';
import type { SearchSession } from './session';

/** A size costs the broker a read for each queue, so only the deepest get one. */
const mostSized = 200;

async function sizesOf(page: Drawing, queues: readonly Queue[]): Promise<Map<string, number | null>> {
  const deepest = queues.filter(({ messageCount }) => messageCount !== 0).slice(0, mostSized);
  const details = await page.engine.reads.stats.queueDetails(page.scope, deepest, page.caller).catch(() => []);
  return new Map(deepest.map((queue, at) => [queueId(queue), details[at]?.size ?? null]));
}

/** The queues to choose from, deepest first, before there are results to show. */
export async function queueTable(page: Drawing, session: SearchSession, counts: ShownCounts): Promise<Block[]> {
  const snapshot = await counts.snapshot(page);
  const now = listed(snapshot.queues);
  const signs = now.map(({ name, messageCount, consumerCount }) => [name, messageCount, consumerCount]);
  const { value, reread } = await page.track('queues', { subject: 'List', signs }, async () => {
    const all = now.toSorted((a, b) => (b.messageCount ?? 0) - (a.messageCount ?? 0));
    return { queues: all, sizes: await sizesOf(page, all) };
  });
  const { sizes } = value;
  // Counts that come late fill in, and the rows keep their places.
  const counted = new Map(counts.fill(page, snapshot, now).queues.map((queue) => [queueId(queue), queue]));
  const queues = value.queues.map((queue) =>
    queue.countsSign === undefined ? queue : (counted.get(queueId(queue)) ?? queue),
  );
  const { profile } = page;
  const sizeOf = (queue: Queue) => (queue.messageCount === 0 ? 0 : (sizes.get(queueId(queue)) ?? null));
  const columns: ColumnOf<Queue>[] = [
    { label: 'Queue', width: 24, cell: ({ name, scope }) => (scope === undefined ? name : `${name} in ${scope}`) },
    { label: 'Messages', format: 'count', cell: (queue) => lateCountCell(queue, queue.messageCount) },
    { label: 'Size', format: 'bytes', cell: sizeOf },
    { label: 'Consumers', format: 'count', cell: (queue) => lateCountCell(queue, queue.consumerCount) },
    {
      label: 'Access',
      hint: 'What the connection allows. Searching payloads and properties needs "content".',
      width: 14,
      cell: ({ name }) => {
        const flags = flagsFor(profile, name);
        return flags.length === accessFlags.length ? { value: 'all', tone: 'muted' } : flags.join(', ') || 'none';
      },
    },
  ];
  const choose = ({ rows }: ActionInput) => {
    session.draft = { ...session.draft, queues: queuesText(rows.map((id) => queueArguments(id).queue)) };
  };
  return [
    note('Type what to look for and press Enter. To narrow the search, name queues above or pick them here.'),
    {
      type: 'table',
      id: 'Queues',
      ...gridOf(columns, queues, queueId),
      empty: 'This broker has no queues.',
      actions: reread,
      open: page.action({ label: 'Use This Queue' }, choose),
      selectionActions: [page.action({ label: 'Use These Queues' }, choose)],
    },
  ];
}
