import { isKind, notFound, type QueuescopeError, settle } from '../../base/errors';
import { done } from '../../model/job';
import { plural } from '../../base/text';
import { addressArgument } from '../../engine/commands/command';
import { defineAction, type PlannedItem } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { theQueue } from './declaration';
import { manageNeeds } from '../../engine/writes/lookups';

const mostListed = 8;

/** For a broker where a rewind is each subscription's own. */
export const rewindTopic = defineAction({
  name: 'rewindTopic',
  title: 'Rewind Topic…',
  description: 'Rewinds every subscription of a topic.',
  icon: 'history',
  order: 460,
  group: '4_write@9',
  onTopic: true,
  on: ['address'],
  words: { label: 'Rewind Topic', verb: 'rewind', done: 'rewound' },
  flag: 'manage',
  reason: 'always',
  arguments: { address: addressArgument },
  about: ({ address }) => ({ queue: null, subject: address }),
  offered: ({ administration }) => administration?.rewinding?.wholeOnly === true,

  async plan({ reads, writes, scope, signal }, { address }) {
    const rewinding = writes.administration?.rewinding;
    const all = await reads.inventory.queues(signal);
    const queues = all.filter((queue) => queue.address === address && (scope ?? queue.scope) === queue.scope);
    if (!rewinding || queues.length === 0) {
      throw notFound(`No subscription to the topic ${address} exists on this broker.`);
    }
    const refusals: (QueuescopeError | undefined)[] = [];
    for (const queue of queues) {
      const checked = await settle(rewinding.check(queue, signal));
      // One that can never be rewound is left out. One that a client still uses stops the whole topic.
      if (!checked.ok && (queue.consumerCount || !isKind(checked.error, 'unsupported'))) throw checked.error;
      refusals.push(checked.ok ? undefined : checked.error);
    }
    const chosen = queues.filter((_, index) => !refusals[index]);
    if (refusals[0] && chosen.length === 0) throw refusals[0];
    const lines = queues.map((queue, index) => refusals[index]?.problem ?? rewinding.caveats(queue, null)[0]);
    return {
      title: `Rewind ${plural(chosen.length, 'subscription')} of the topic ${address}`,
      needs: manageNeeds(chosen, 'Rewinding its topic'),
      notes: sentences(
        ...lines.slice(0, mostListed),
        lines.length > mostListed && `It has ${plural(lines.length - mostListed, 'more subscription')}.`,
        'There is no undo.',
      ),
      items: queues.map((queue, index): PlannedItem => ({ label: theQueue(queue), skip: refusals[index]?.problem })),
      async run(job) {
        for (const [index, queue] of queues.entries()) {
          if (!refusals[index])
            await job.attempt([index], async (signal) => (await rewinding.rewind(queue, null, signal), done));
        }
      },
    };
  },
});
