import type { Rewinding } from '../../../../model/capabilities/administration';
import { settle, unsafe, unsupported } from '../../../../base/errors';
import { broker } from '../../management';
import { underManagementLock } from '../../messages/managementLock';
import type { ArtemisNode } from '../../node';
import { targetProblem } from '../sending/linkTarget';

const signature = 'replay(java.lang.String,java.lang.String,java.lang.String)';

export function rewinding({ management }: ArtemisNode): Rewinding {
  const replay = (args: (string | null)[], signal: AbortSignal) =>
    underManagementLock(management, signal, () => management.call(broker, signature, args, signal));
  return {
    caveats: (queue, from) => [
      `It brings back the durable messages that were sent to the address ${queue.address}, acknowledged or not, with new ids.`,
      'The broker gives no count beforehand.',
      'A message that reached the address again, as by a restore or a retry, can come once for each time.',
      ...(from === null ? [] : ["The time is the producer's own timestamp, so a message without one is left out."]),
    ],

    /** No attribute tells. The broker looks for its retention journal before it notices that no address is given. */
    async check(queue, signal) {
      if (targetProblem({ queue })) {
        throw unsafe(`${queue.name} cannot be rewound: the broker would misread its name.`);
      }
      const probe = await settle(replay([null, null, '1 = 0'], signal));
      if (probe.ok) return;
      if (probe.error.code === 'AMQ229239') {
        throw unsupported(
          'This broker retains no acknowledged messages, so there is nothing to rewind.',
          'Add <journal-retention-directory> to its broker.xml and restart it. Retention starts from then.',
        );
      }
      if (probe.error.kind !== 'broker') throw probe.error;
    },

    // The broker's own time window picks journal files, not messages. A bare address as target would reach every subscriber.
    async rewind({ name, address }, from, signal) {
      const filter = from === null ? null : `AMQTimestamp >= ${from}`;
      await replay([address ?? name, `${address ?? name}::${name}`, filter], signal);
    },
  };
}
