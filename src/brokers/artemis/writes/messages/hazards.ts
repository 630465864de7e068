/** States of a source queue in which a write by id harms other messages, or the broker. */
import type { MessageOperation } from '../../../../model/capabilities/messageWrites';
import type { ArtemisNode } from '../../node';
import type { QueueFacts } from './queueFacts';
import { unsafe } from '../../../../base/errors';
import { has, releaseWith } from '../../versions';

export function refuseHazard(node: ArtemisNode, source: QueueFacts, { kind }: MessageOperation): void {
  const { name } = source.queue;
  const release = `Artemis ${node.identity.version}`;
  if (kind === 'dead-letter' && source.paging && !has(node, 'reachesEveryMessage')) {
    throw unsafe(
      `${name} is paging, and on ${release} dead-lettering a paged message hides those ahead of it until a restart.`,
      `Move the messages to the dead-letter queue instead. ${releaseWith('reachesEveryMessage')} can do it.`,
    );
  }
  if (kind === 'remove' && source.paging && has(node, 'reachesEveryMessage') && !has(node, 'removesWhilePaging')) {
    throw unsafe(
      `${name} is paging, and on ${release} deleting single messages from a paging queue can deadlock it.`,
      `Move them to another queue, or purge without a safety copy. ${releaseWith('removesWhilePaging')} can do it.`,
    );
  }
  // A message that fails during the step is scheduled for redelivery, and copying a scheduled one hides it.
  const redelivers = source.ConsumerCount > 0 && !source.Paused && source.settings.positive('redeliveryDelay');
  if (kind === 'copy' && has(node, 'reachesEveryMessage') && redelivers) {
    throw unsafe(
      `${name} has consumers and a redelivery delay, and on ${release} copying a message that waits for redelivery hides it until a restart.`,
      'Pause the queue first.',
    );
  }
}
