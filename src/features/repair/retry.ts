/** A retry is a move to the one queue where each message failed. Routing it anew would reach every subscriber. */
import * as z from 'zod';
import type { Assessment } from '../../model/capabilities/messageWrites';
import { invalid, isKind, toQueuescopeError } from '../../base/errors';
import { accessRefusal } from '../../model/connection/access';
import { formatCount, listOf } from '../../base/text';
import type { Queue } from '../../model/topology';
import { needsOn } from '../../engine/writes/action';
import { sentences } from '../../engine/writes/confirmation';
import { watchReturns } from './returns';
import { copyAsPrecaution } from './copying';
import { assign, defineMessageAction } from './declaration';
import { howMany, isLive, nameOf } from './entry';
import { byTarget, originPropertyArgument, refusalByProperty, suggestionOf } from './origins';
import { reconcileDeparture } from './reconcile';
import { retryInSteps, stepNotes, usualRatePerSecond } from './retrySteps';
import { SentMessages } from './sent';
import { stepThrough } from './stepping';
import { sendingTo } from './transfers';

const mostTargetsNamed = 10;
const purpose = 'Retrying by a property';

export const retry = defineMessageAction({
  name: 'retry',
  title: 'Retry Messages…',
  description: 'Returns dead letters to where they failed.',
  icon: 'debug-restart',
  order: 20,
  group: '1_waiting@1',
  buttonAt: { matching: true, failure: true, message: true, messageRows: true },
  needsOrigin: true,
  takes: 'move',
  kind: 'retry',
  words: { label: 'Retry', verb: 'retry', done: 'retried' },
  arguments: {
    inSteps: z
      .boolean()
      .optional()
      .describe(
        `One message, then 20, then the rest at \`ratePerSecond\` or ${usualRatePerSecond} a second, while none comes back.`,
      ),
    ...originPropertyArgument,
  },
  storable: ['inSteps', 'originProperty'],
  withDefaults: (args) => (args.inSteps ? { ...args, ratePerSecond: args.ratePerSecond ?? usualRatePerSecond } : args),
  keepsProperty: ({ originProperty }) => originProperty,
  flag: 'resubmit',
  reason: 'guarded',
  reconcile: reconcileDeparture('moved'),
  check({ session }, queue, { originProperty, selector, at }) {
    if (!originProperty) return Promise.resolve();
    const refusal =
      refusalByProperty({ selector, at }) ?? accessRefusal(session.profile, queue.name, 'content', purpose);
    return refusal ? Promise.reject(refusal) : Promise.resolve();
  },
  async intend(context, queue, { entries }, { ratePerSecond, inSteps, originProperty, dryRun }) {
    const { groups, suggested } = await byTarget(context, queue, entries, originProperty);
    const suggestion = suggested && suggestionOf(suggested);
    if (suggestion && groups.size === 0 && !dryRun && !context.pinned && !context.round) {
      const problem = originProperty
        ? `${originProperty} names no queue to go back to on`
        : 'The broker recorded no origin to go back to for';
      throw invalid(`${problem} these messages of ${queue.name}.`, suggestion);
    }
    const notes: string[] = [];
    const counts = new Map<Queue, number>();
    const reached: Queue[] = [];
    let precaution: Assessment | undefined;
    for (const [target, own] of groups) {
      try {
        const assessment = await assign(context, queue, own, {
          kind: 'move',
          target,
          retry: true,
          byProperty: originProperty !== undefined,
        });
        notes.push(...assessment.notes);
        reached.push(target, ...assessment.destinations);
        if (assessment.safetyCopy) precaution ??= assessment;
        counts.set(target, own.filter(isLive).length);
      } catch (error) {
        if (!isKind(error, 'unsafe')) throw error;
        for (const entry of own) entry.skip = toQueuescopeError(error).problem.replace(/\.$/, '');
      }
    }
    const shares = [...counts]
      .sort((a, b) => b[1] - a[1])
      .map(([{ name }, count]) => `${formatCount(count)} to ${name}`);
    const targets = [...counts.keys()];
    const stepped = { source: queue, targets, entries, originProperty };
    const { needs = [], destinations } = sendingTo(reached, 'Retrying messages');
    return {
      title: `Retry ${howMany(context, entries)} from ${nameOf(queue)}${inSteps ? ' in steps' : ''}`,
      button: inSteps ? 'Retry in Steps' : undefined,
      notes: sentences(
        counts.size > 0 &&
          (originProperty
            ? `Each goes to the queue that its sender named in ${originProperty}: ${listOf(shares, Infinity)}.`
            : `Each goes back to the one queue where it failed: ${listOf(shares, mostTargetsNamed)}.`),
        suggestion && `Some have no queue to go back to. ${suggestion}`,
        ...(inSteps ? await stepNotes(context, stepped) : []),
        ...new Set(notes),
        precaution?.safetyCopy,
      ),
      destinations,
      needs: [...needs, ...needsOn(originProperty ? [queue.name] : [], 'content', purpose)],
      ...((inSteps || originProperty) && { request: { inSteps, originProperty } }),
      async run(job) {
        const byStep = precaution?.stepsHaveContents;
        const keeping = precaution && (await copyAsPrecaution(context, job, { queue, entries, byStep }));
        if (inSteps) return retryInSteps(context, job, stepped, keeping);
        const sent = new SentMessages(originProperty);
        const how = { isPaced: ratePerSecond !== undefined, signal: job.signal };
        const watch = watchReturns(context, queue, targets, sent, how);
        await stepThrough(context, job, entries, { ...keeping, watch, onDone: sent.add });
      },
    };
  },
});
