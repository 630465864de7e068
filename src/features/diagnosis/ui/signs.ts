import { known, type Snapshot } from '../../../engine/reads/snapshots';
import type { DiagnosisTarget, Finding } from '../finding';

/** The figures that a diagnosis rests on, as text. Once they differ, it may no longer hold. */
export function signsOf(snapshot: Snapshot, target: DiagnosisTarget, findings: readonly Finding[]): string {
  const linked = findings.flatMap(({ link }) => ('queue' in link ? link.queue : []));
  const isOwn = ({ name, address }: Snapshot['queues'][number]) =>
    'queue' in target ? name === target.queue : address === target.address;
  const address = 'address' in target ? target.address : snapshot.queues.find(isOwn)?.address;
  const queues = snapshot.queues
    .filter((queue) => isOwn(queue) || linked.includes(queue.name))
    .map(({ name, waitingCount, deliveringCount, scheduledCount, consumerCount, killed, expired, ...state }) =>
      [
        name,
        waitingCount,
        deliveringCount,
        scheduledCount,
        consumerCount,
        killed,
        expired,
        state.paused,
        state.enabled,
        state.filter,
      ].join(),
    );
  const { paused, unroutedCount } = known(snapshot.addresses).find(({ name }) => name === address) ?? {};
  const diverts = known(snapshot.diverts).filter((divert) => divert.address === address);
  return JSON.stringify([queues.sort(), paused, unroutedCount, diverts.map(({ name }) => name).sort()]);
}
