import { exposureRefusal } from '../../model/connection/writePolicy';
import { invalid, unsafe } from '../../base/errors';
import { done, unknown } from '../../model/job';
import { boundTo } from '../../model/routing/bindings';
import { listOf, plural } from '../../base/text';
import { formatTime, parseTime } from '../../base/time';
import type { Queue } from '../../model/topology';
import { nameArgument, queueArgument } from '../../engine/commands/command';
import type { ActionContext } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { defineChange, effectsOf, onQueue, theQueue } from './declaration';
import { diverts, queuesUnder, soon } from '../../engine/writes/lookups';

/** What is brought back is routed again, so it can be dropped or taken elsewhere on its way in. */
async function receptiveQueue(context: ActionContext, name: string, signal: AbortSignal): Promise<Queue> {
  const queue = await context.reads.inventory.queue(name, signal);
  const forwarders = boundTo(queue.address ?? name, await diverts(context, signal)).map((divert) => divert.name);
  const refusal = (why: string, nextStep?: string) => unsafe(`${name} cannot be rewound: ${why}.`, nextStep);
  if (queue.enabled === false) throw refusal('it is disabled, and would drop every message');
  if (queue.purgeOnNoConsumers && !queue.consumerCount) throw refusal('it keeps nothing while it has no consumer');
  if (forwarders.length > 0)
    throw refusal(`the divert ${listOf(forwarders)} would send the messages to other queues a second time`);
  // A broker with effects of its own replaces what waits.
  if (queue.messageCount && !effectsOf(context, 'rewind', queue)) {
    const holds = `it holds ${plural(queue.messageCount, 'message')}, which would come a second time`;
    throw refusal(holds, 'Let its consumers finish, or purge it first.');
  }
  return queue;
}

export const rewind = defineChange({
  ...onQueue,
  name: 'rewind',
  title: 'Rewind Queue…',
  description: 'Delivers retained messages again.',
  label: 'Rewind {Queue}…',
  icon: 'history',
  order: 250,
  group: '4_write@6',
  fits: ({ queue }) => queue?.unit === undefined,
  withoutNoun: { name: 'rewindDestination', title: 'Rewind…' },
  words: { label: 'Rewind', verb: 'rewind', done: 'rewound' },
  reason: 'always',
  storable: { anywhere: ['from'] },
  arguments: {
    queue: queueArgument,
    from: nameArgument
      .optional()
      .describe('The time to start from, as ISO 8601. Without it, the oldest that is retained.'),
  },
  uses: ({ rewinding }) => rewinding,
  form: ({ writes }) =>
    writes.administration?.rewinding?.wholeOnly
      ? []
      : [{ key: 'from', label: 'From', kind: 'time', hint: 'Blank for all that is retained' }],
  async plan(context, { queue: name, from: since }, rewinding) {
    const from = since === undefined ? null : parseTime(since);
    if (from !== null && rewinding.wholeOnly) {
      throw invalid(`${context.session.identity.product} cannot rewind to a time.`, 'Leave out "from".');
    }
    if (from !== null && from > Date.now()) throw invalid(`The time ${since} is in the future.`);
    const queue = await receptiveQueue(context, name, context.signal);
    await rewinding.check(queue, context.signal);
    const effects = effectsOf(context, 'rewind', queue);
    const shares = !effects && queue.routingType === 'anycast';
    const neighbours = shares ? await queuesUnder(context, queue.address ?? name) : [];
    const sharers = neighbours.map((other) => other.name).filter((other) => other !== name);
    const exposure = sharers.map((other) => exposureRefusal(context.session.profile, other, name)).find(Boolean);
    if (exposure) throw exposure;
    return {
      title: `Rewind ${theQueue(queue)} to ${from === null ? 'the oldest retained message' : formatTime(from, context.settings.zone)}`,
      chosen: from === null ? 'all that is retained' : 'from a time',
      notes:
        effects ??
        sentences(
          ...rewinding.caveats(queue, from),
          'No other queue gets anything, and it cannot be cancelled or undone.',
          sharers.length > 0 && `It also gets the messages that went to ${listOf(sharers)}.`,
          (queue.ringSize !== null || queue.lastValueKey !== null) &&
            'On this kind of queue, old messages can displace those that arrive meanwhile.',
        ),
      items: [{ label: theQueue(queue) }],
      async run(job) {
        await job.turn(1);
        const before = await receptiveQueue(context, name, job.signal);
        let grown: number | null = null;
        await job.attempt([0], async (signal) => {
          await rewinding.rewind(queue, from, signal);
          // A broker with effects of its own verifies its rewind itself.
          if (effects) return done;
          try {
            // The counter trails the call, so it is read until it stands still.
            await soon(async () => {
              const [last, { added }] = [grown, await context.reads.inventory.queue(name, signal)];
              grown = added === null || before.added === null ? null : added - before.added;
              return grown === last ? null : 'still growing';
            }, 1000);
            return done;
          } catch {
            return unknown('the broker took the request, but the queue could not be read afterwards');
          }
        });
        if (grown === 0) job.note('The queue took no message: nothing retained matched.');
        else if (grown !== null)
          job.note(`The queue took ${plural(grown, 'message')} meanwhile, those of its producers included.`);
      },
    };
  },
});
