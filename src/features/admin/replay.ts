import { invalid, unsupported } from '../../base/errors';
import { done } from '../../model/job';
import { plural } from '../../base/text';
import { formatTime, parseTime } from '../../base/time';
import { nameArgument, queueArgument } from '../../engine/commands/command';
import { defineAction } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { onQueue, theQueue } from './declaration';

export const replay = defineAction({
  ...onQueue,
  name: 'replay',
  title: 'Replay Queue…',
  description: 'Empties a queue, and refills it from the replay log.',
  label: 'Replay…',
  icon: 'history',
  order: 260,
  group: '4_write@9',
  words: { label: 'Replay', verb: 'replay', done: 'started replaying' },
  storable: { anywhere: ['from'] },
  flag: 'manage',
  reason: 'always',
  arguments: {
    queue: queueArgument,
    from: nameArgument.optional().describe("The time to start from, as ISO 8601. Without it, the log's beginning."),
  },
  typedName: ({ queue }) => queue,
  offered: ({ replaying }) => replaying !== undefined,
  unavailableReason: ({ writes }, queue) => Promise.resolve(writes.replaying?.unavailableReason(queue) ?? null),
  form: () => [{ key: 'from', label: 'From', kind: 'time', hint: 'Blank for all that the log holds' }],

  async plan({ reads, writes: { replaying }, settings, signal }, { queue: name, from: since }) {
    if (!replaying) throw unsupported('This broker cannot replay.');
    const from = since === undefined ? null : parseTime(since);
    if (from !== null && from > Date.now()) throw invalid(`The time ${since} is in the future.`);
    const queue = await reads.inventory.queue(name, signal);
    const log = await replaying.log(signal);
    const held =
      queue.messageCount === null
        ? 'The broker does not say how many there are.'
        : `It holds ${plural(queue.messageCount, 'message')} now.`;
    return {
      title: `Delete all that is on ${theQueue(queue)}, and replay it from ${from === null ? 'the start of the log' : formatTime(from, settings.zone)}`,
      button: 'Delete and Replay',
      chosen: from === null ? 'all that is logged' : 'from a time',
      needs: [{ on: name, flag: 'delete', purpose: 'A replay, which first deletes every message,' }],
      notes: sentences(
        `A replay first deletes every message on ${name}. ${held} There is no undo.`,
        `It then gets what the replay log "${log}" holds for it. A message that is not in the log does not come back.`,
        queue.consumerCount !== 0 &&
          'Its consumers are unbound, and will get messages that they have already processed.',
      ),
      items: [{ label: theQueue(queue) }],
      async run(job) {
        await job.attempt([0], async (signal) => (await replaying.start(queue, log, from, signal), done));
        job.note('The broker goes on replaying by itself. The queue’s overview shows how far it is.');
      },
    };
  },
});
