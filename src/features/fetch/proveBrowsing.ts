import { done, failed } from '../../model/job';
import { defineAction } from '../../engine/writes/action';
import { fetchingOf, throughScratchQueue, withScratchQueue } from './scratch';

export const proveBrowsing = defineAction({
  ...throughScratchQueue,
  name: 'proveBrowsing',
  title: 'Prove Browsing…',
  description: 'Tries on a scratch queue whether the broker can browse, which exclusive queues then may be.',
  icon: 'verified',
  order: 300,
  group: '4_write@8',
  on: ['broker'],
  words: { label: 'Prove', verb: 'prove', done: 'proved' },
  arguments: {},
  storable: { anywhere: ['scratch'] },
  about: () => ({ queue: null }),
  unavailableReason: (context) => Promise.resolve(fetchingOf(context).unavailableReason('prove')),

  plan(context) {
    const fetching = fetchingOf(context);
    const { removal, ...run } = withScratchQueue(context, (job, scratch) =>
      job.attempt([0], async (signal) => {
        const why = await fetching.prove(scratch, signal);
        job.note(why ?? 'Exclusive queues can now be browsed too.');
        return why === null ? done : failed(why);
      }),
    );
    return Promise.resolve({
      ...run,
      title: 'Prove on a scratch queue that browsing consumes nothing',
      notes: [
        'This makes an exclusive queue, sends it one small message, and browses it. No other queue is touched.',
        removal,
        'The answer is remembered until the broker’s version or AMQP address changes.',
      ],
      items: [{ label: 'browsing' }],
    });
  },
});
