import { consumersOf } from '../../../model/routing/consumers';
import { clip, formatCount, listOf, plural } from '../../../base/text';
import type { Queue } from '../../../model/topology';
import { cellText } from '../../../model/view/cellText';
import { known, type Snapshot } from '../../../engine/reads/snapshots';
import type { DestinationState } from '../usages/destinationState';
import { marksOf } from './lensText';

type Fact = [label: string, text: string];

const unless = (absent: unknown, ...fact: Fact): Fact[] => (absent ? [] : [fact]);

function queueFacts(queue: Queue, { consumers, rates }: Snapshot): Fact[] {
  const { name, waitingCount, deliveringCount, scheduledCount, killed, expired, address, filter } = queue;
  const attached = consumersOf(name, known(consumers)).map(({ id, clientId, remoteAddress, selector }) =>
    [clientId ?? remoteAddress ?? id, selector && `with the selector ${clip(selector, 120)}`].filter(Boolean).join(' '),
  );
  const rate = rates.get(name);
  const perSecond = (way: 'in' | 'out') => `${cellText(rate?.[way] ?? null, 'rate', 'utc')} ${way}`;
  const lost = [killed && `${formatCount(killed)} dead-lettered`, expired && `${formatCount(expired)} expired`].filter(
    Boolean,
  );
  return [
    [
      'Messages',
      `${formatCount(waitingCount)} waiting, ${formatCount(deliveringCount)} in flight, ${formatCount(scheduledCount)} scheduled`,
    ],
    ['Consumers', attached.length > 0 ? listOf(attached, 3) : formatCount(queue.consumerCount)],
    ...unless(!rate, 'Rate', `${perSecond('in')}, ${perSecond('out')}`),
    ...unless(lost.length === 0, 'Since the broker started', lost.join(', ')),
    ...unless(address === null || address === name, 'Address', address ?? ''),
    ...unless(filter === null, 'Filter', clip(filter ?? '', 200)),
  ];
}

function divertFacts(address: string | null, { diverts }: Snapshot): Fact[] {
  const own = known(diverts).filter((divert) => divert.address === address);
  const texts = own.map(
    ({ effect, forwardingAddress, filter }) =>
      `${effect} to ${forwardingAddress}${filter ? ` where ${clip(filter, 120)}` : ''}`,
  );
  return unless(own.length === 0, 'Diverts', listOf(texts, 3));
}

/** What a hover says beyond the lens. All of it is plain text. */
export function factsOf(state: DestinationState, snapshot: Snapshot): Fact[] {
  const marks = marksOf(state).map(({ label, hint = '' }): Fact => [label, hint]);
  if (state.is === 'queue')
    return [...marks, ...queueFacts(state.queue, snapshot), ...divertFacts(state.queue.address, snapshot)];
  if (state.is === 'address') {
    const { address, queues } = state;
    const depths = queues.map(({ name, messageCount }) => `${name} (${formatCount(messageCount)})`);
    return [
      ...marks,
      ...unless(queues.length === 0, 'Queues', listOf(depths, 8)),
      ...unless(
        !address.unroutedCount,
        'Since the broker started',
        `${plural(address.unroutedCount ?? 0, 'send')} unrouted`,
      ),
      ...divertFacts(address.name, snapshot),
    ];
  }
  if (state.is === 'missing')
    return [
      [
        'Not found',
        'No queue or address has this name. The broker may create it at the first use, if it is set up to.',
      ],
    ];
  return [['Not a queue', snapshot.addresses.ok ? '' : snapshot.addresses.error.message]];
}
