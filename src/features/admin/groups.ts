import { accessRefusal } from '../../model/connection/access';
import { notFound } from '../../base/errors';
import { plural } from '../../base/text';
import { nameArgument, queueArgument } from '../../engine/commands/command';
import { sentences } from '../../engine/writes/confirmation';
import { singleStep } from '../../engine/writes/steps';
import { defineChange, onQueue } from './declaration';

export const unpinGroup = defineChange({
  ...onQueue,
  name: 'unpinGroup',
  title: 'Unpin Every Message Group',
  description: 'Lets one group, or all, pick a new consumer.',
  label: 'Unpin Every Group',
  icon: 'pinned',
  order: 270,
  group: '4_write@5',
  buttonAt: { groups: true, groupRows: 'Unpin' },
  words: { label: 'Unpin', verb: 'unpin', done: 'unpinned' },
  arguments: {
    queue: queueArgument,
    group: nameArgument.optional().describe("The group's id. Without it, every group."),
  },
  uses: (administration) => administration.unpinGroup?.bind(administration),
  async plan({ reads, session, signal }, { queue: name, group }, unpin) {
    // Checked here, since whether a group exists is already content.
    const refusal = group === undefined ? null : accessRefusal(session.profile, name, 'content', 'Naming a group');
    if (refusal) throw refusal;
    const queue = await reads.inventory.queue(name, signal);
    const pinned = async (signal: AbortSignal) => {
      const all = (await reads.browsing?.groups?.(queue, signal)) ?? [];
      return all.filter((each) => group === undefined || each.group === group);
    };
    const before = await pinned(signal);
    if (before.length === 0) {
      throw notFound(`${group === undefined ? 'No group is' : 'That group is not'} pinned on ${name}.`);
    }
    let stayed = 0;
    const step = singleStep({
      label: group === undefined ? 'every group' : 'one group',
      write: (signal) => unpin(queue, group ?? null, signal),
      async verify(signal) {
        const held = new Map(before.map((each) => [each.group, each.consumer]));
        stayed = (await pinned(signal)).filter((each) => held.get(each.group) === each.consumer).length;
        const { waitingCount, added } = await reads.inventory.queue(name, signal);
        const idle = queue.waitingCount === 0 && waitingCount === 0 && added === queue.added;
        return stayed > 0 && idle ? `the broker took the request, but still lists ${plural(stayed, 'group')}` : null;
      },
    });
    return {
      title: `Unpin ${group === undefined ? `every message group (${before.length})` : 'one message group'} of ${name}`,
      chosen: group === undefined ? 'all groups' : 'one group',
      notes: sentences(
        group !== undefined && `The group ${group} is pinned to consumer ${before[0]?.consumer ?? '(unknown)'}.`,
        "A group's next message picks a consumer afresh, and the rest of the group follows it. Nothing is lost, but what is in flight stays where it is, so a group can be worked on out of order.",
      ),
      items: step.items,
      async run(job) {
        await step.run(job);
        const same = 'then had the same consumer as before, which a next message may have picked again.';
        if (stayed > 0) job.note(`${plural(stayed, 'group')} ${same}`);
      },
    };
  },
});
