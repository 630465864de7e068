/** The broker answers nothing to an early delivery, whether or not it found the message, so its list must tell. */
import type { PreparedStep } from '../../../../model/capabilities/messageWrites';
import { failed, skipped } from '../../../../model/job';
import type { MessageRow } from '../../../../model/message/message';
import { listScheduled } from '../../messages/heldMessages';
import { QueueControl } from '../../messages/queueControl';
import type { ArtemisNode } from '../../node';
import { callById, exceptSettled, signatures } from './byId';
import type { QueueFacts } from './queueFacts';

/** The list comes whole. Beyond this length it is read only where the count does not add up. */
const longList = 5000;

export async function deliverNowStep(
  node: ArtemisNode,
  { queue, ScheduledCount }: QueueFacts,
  rows: readonly MessageRow[],
  signal: AbortSignal,
): Promise<PreparedStep> {
  const ids = async (control: QueueControl) => new Set((await listScheduled(control)).map(({ row }) => row.brokerId));
  const before = ScheduledCount > longList ? null : await ids(new QueueControl(node, queue, signal));
  const settled = rows.map(({ brokerId }) =>
    before?.has(brokerId) === false ? skipped('it was no longer scheduled') : null,
  );
  return {
    count: rows.length,
    send: (signal) =>
      exceptSettled(rows, settled, async (open) => {
        const results = await callById(node, queue, { signature: signatures['deliver-now'], rows: open }, signal);
        const control = new QueueControl(node, queue, signal);
        if (!before && (await control.state()).ScheduledCount === ScheduledCount - open.length) return results;
        const after = await ids(control);
        const stayed = failed('it is still scheduled, or scheduled again because a consumer failed it');
        return results.map((result, index) => (after.has(open[index]?.brokerId ?? '') ? stayed : result));
      }),
  };
}
