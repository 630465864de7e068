import { consumersOf, isOrphaned } from '../../../model/routing/consumers';
import { checkSelector } from '../../../model/selector/check';
import { formatCount, listOf, plural } from '../../../base/text';
import type { Consumer, Queue } from '../../../model/topology';
import type { Remedy } from '../../../engine/writes/remedy';
import { addressRule, collectsDeadLetters, messagesOf, queueRule, type DiagnosisRule } from './evidence';
import { testedNames } from './filterWords';

/** A consumer that holds messages and has done nothing for this long is stuck, not busy. */
const stuckAfterMs = 5 * 60_000;

const waiting = ({ waitingCount }: Queue) => (waitingCount ? `, with ${plural(waitingCount, 'message')} waiting` : '');

function close({ id, queue }: Consumer): Remedy {
  return { label: `Close consumer ${id}`, command: 'closeConsumer', arguments: { queue, consumer: id } };
}

/** Why a message that is in a queue does not leave it. */
export const deliveryRules: DiagnosisRule[] = [
  addressRule('address-paused', (name, { address }) =>
    address?.paused
      ? { severity: 'problem', message: `The address ${name} is paused: its queues take messages but hand none out.` }
      : undefined,
  ),

  queueRule('queue-paused', (queue, { address }) => {
    if (!queue.paused) return undefined;
    // Resuming the queue does nothing while its address is paused.
    const byAddress = address?.paused && address.name === queue.address;
    return {
      severity: 'problem',
      message: `${queue.name} is paused${byAddress ? ' with its address' : ''} and hands nothing out${waiting(queue)}.`,
      remedy: byAddress ? null : { label: 'Resume', command: 'resume', arguments: { queue: queue.name } },
    };
  }),

  queueRule('scheduled', ({ name, scheduledCount }) =>
    scheduledCount
      ? {
          severity: 'note',
          message: `${name} holds ${plural(scheduledCount, 'message')} for a later delivery time, which a browse does not list.`,
          link: { screen: 'queue', queue: name, tab: 'scheduled' },
          remedy: { label: 'Deliver now', command: 'deliverNow', arguments: { queue: name, all: true } },
        }
      : undefined,
  ),

  queueRule('held-in-flight', ({ name, scope, deliveringCount }, { consumers, overview, broker }) => {
    if (deliveringCount === null || deliveringCount <= 0) return undefined;
    const holders = consumersOf(name, consumers ?? [], scope)
      .filter((consumer) => consumer.inFlight)
      .sort((a, b) => (b.inFlight ?? 0) - (a.inFlight ?? 0));
    const idleMs = ({ lastDeliveredAt, lastAcknowledgedAt }: Consumer) =>
      overview?.now && lastDeliveredAt ? overview.now - Math.max(lastDeliveredAt, lastAcknowledgedAt ?? 0) : 0;
    const stuck = holders.find((consumer) => idleMs(consumer) >= stuckAfterMs);
    const by = listOf(
      holders.map((consumer) => `consumer ${consumer.id} holds ${formatCount(consumer.inFlight)}`),
      3,
    );
    const idle =
      stuck &&
      `; consumer ${stuck.id} has acknowledged nothing for ${plural(Math.floor(idleMs(stuck) / 60_000), 'minute')}`;
    const culprit = stuck ?? holders[0];
    return {
      severity: stuck ? 'problem' : 'note',
      message: `${name} has ${plural(deliveringCount, 'message')} delivered and not yet acknowledged${by && ` (${by})`}${idle ?? ''}.`,
      link: broker.has.inFlight
        ? { screen: 'queue', queue: name, tab: 'in-flight' }
        : { screen: 'consumers', queue: name },
      remedy: culprit ? close(culprit) : null,
      rests: culprit && { consumer: culprit.id },
    };
  }),

  queueRule('group-pinned', ({ name }, { groupCounts }) => {
    const count = groupCounts.get(name);
    if (!count) return undefined;
    return {
      severity: 'note',
      message: `${name} has ${plural(count, 'message group')} pinned, and a group's messages wait for its own consumer.`,
      link: { screen: 'queue', queue: name, tab: 'groups' },
      remedy: { label: 'Unpin every group', command: 'unpinGroup', arguments: { queue: name } },
    };
  }),

  queueRule('no-consumer', (queue, evidence) => {
    if (queue.consumerCount !== 0 || (queue.forwardsOnly && !queue.waitingCount)) return undefined;
    const discards = queue.purgeOnNoConsumers ? ', and is set to discard every message while it has none' : '';
    const link = { screen: 'consumers', queue: queue.name } as const;
    if (!discards && collectsDeadLetters(queue, evidence))
      return { severity: 'note', message: `${queue.name} has no consumer, as is usual for a dead-letter queue.`, link };
    return {
      severity: queue.waitingCount || discards ? 'problem' : 'note',
      message: `${queue.name} has no consumer${discards || waiting(queue)}.`,
      link: queue.waitingCount && evidence.broker.has.browsing ? messagesOf(queue.name) : link,
    };
  }),

  queueRule('consumer-orphaned', ({ name }, { consumers }) =>
    consumersOf(name, consumers ?? [])
      .filter(isOrphaned)
      .map((consumer) => ({
        severity: 'problem',
        message: `Consumer ${consumer.id} of ${name} is orphaned: its connection is gone, yet it keeps its place${
          consumer.inFlight ? ` and ${plural(consumer.inFlight, 'message')}` : ''
        }.`,
        link: { screen: 'consumers', queue: name },
        remedy: close(consumer),
        rests: { consumer: consumer.id },
      })),
  ),

  queueRule('consumer-starved', ({ name, paused }, { fullPages, consumers }) => {
    const page = fullPages?.get(name);
    if (!page || paused) return undefined;
    const { setting, size, offered, behind, starved } = page;
    const served = consumersOf(name, consumers ?? []).some(({ id }) => !starved.includes(id));
    return starved.map((id) => ({
      severity: served ? 'note' : 'problem',
      message:
        `Consumer ${id} has a selector, and takes none of the first ${plural(offered, 'message')} waiting in ${name}. ` +
        `With a ${setting} of ${formatCount(size)} the broker offers no more until those leave, so any match among the other ${formatCount(behind)} cannot reach it. ` +
        `Consume or move the first ones, or raise ${setting}.`,
      rests: { consumer: id },
      link: { screen: 'consumers', queue: name },
    }));
  }),

  queueRule('selector-matches-nothing', ({ name, scope, waitingCount }, evidence) => {
    if (!waitingCount) return undefined;
    const all = consumersOf(name, evidence.consumers ?? [], scope);
    const idle = all.filter((consumer) => evidence.selectorMatches.get(consumer.id) === 0);
    const served = all.some((consumer) => !idle.includes(consumer) && !isOrphaned(consumer));
    return idle.map(({ id, selector }) => {
      const mistaken = checkSelector(selector ?? '').some((problem) => problem.severity === 'error');
      return {
        severity: served ? 'note' : 'problem',
        message:
          `Consumer ${id} has a selector${testedNames(selector ?? '')} that matches none of the ` +
          `${plural(waitingCount, 'message')} waiting in ${name}${mistaken ? ', and seems to have a mistake in it' : ''}.`,
        rests: { consumer: id },
        link: { screen: 'consumers', queue: name },
      };
    });
  }),
];
