/** A call by id that sees only the messages in memory. A job goes on as the broker reads pages into the room at the head. */
import type { MessageOperation, StepResult } from '../../../../model/capabilities/messageWrites';
import { untried } from '../../../../model/job';
import type { ArtemisNode } from '../../node';
import { has, releaseWith } from '../../versions';
import type { QueueFacts } from './queueFacts';

export function reachesHeadOnly(node: ArtemisNode, source: QueueFacts, { kind }: MessageOperation): boolean {
  return source.paging && (kind === 'expire' || !has(node, 'reachesEveryMessage'));
}

function remedy(node: ArtemisNode, { kind }: MessageOperation): string {
  const release = releaseWith('reachesEveryMessage');
  if (kind !== 'expire') return `${release} reaches`;
  return `${has(node, 'reachesEveryMessage') ? 'A' : `From ${release}, a`} move to the expiry queue reaches`;
}

export function headOnlyNote(node: ArtemisNode, source: QueueFacts, operation: MessageOperation): string {
  const rounds = source.Paused
    ? 'While it is paused, no more come within reach.'
    : 'The job goes on as that empties, and a few may change places.';
  return [
    `${source.queue.name} is paging, and the broker reaches only the messages at its head.`,
    operation.kind !== 'copy' && rounds,
    operation.kind !== 'copy' &&
      !source.Paused &&
      source.ConsumerCount > 0 &&
      'It lifts its own pause for a moment each time, and consumers may then take some.',
    `Any behind messages that stay are left. ${remedy(node, operation)} them all.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Resume tries it again. */
export function outOfReach(node: ArtemisNode, operation: MessageOperation): StepResult {
  const state = 'it is paged to disk behind other messages or a pause, or it has left the queue';
  const reason = `not done: ${state}. Resume the job once those have gone and the queue runs. ${remedy(node, operation)} them all`;
  return { ...untried(reason), outOfReach: true };
}
