import { clip, plural } from '../../../base/text';
import { type Queue, sumOf } from '../../../model/topology';
import type { Usage } from '../usages/usage';
import type { Badge, Route } from '../../../model/view/cells';
import { addressMarks, queueMarks } from '../../../model/view/marks';
import type { DestinationState } from '../usages/destinationState';

export interface Lens {
  /** A codicon's name. */
  icon?: string;
  text: string;
  hint?: string;
  /** A page, or the name of a command that takes the connection. */
  opens: Route | string;
  /** For a command. */
  args?: object;
}

const counted = (count: number | null, what: string) => (count === null ? `— ${what}s` : plural(count, what));

function sum(queues: Queue[], key: 'messageCount' | 'consumerCount' | 'killed'): number | null {
  return sumOf(queues.map((queue) => queue[key]));
}

function stats(queues: Queue[]): string[] {
  const killed = sum(queues, 'killed');
  return [
    counted(sum(queues, 'messageCount'), 'message'),
    counted(sum(queues, 'consumerCount'), 'consumer'),
    ...(killed ? [plural(killed, 'dead-lettered', 'dead-lettered')] : []),
  ];
}

/** What needs attention, most pressing first. */
export function marksOf(state: DestinationState): Badge[] {
  if (state.is === 'queue') {
    const ofAddress = state.address ? addressMarks(state.address) : [];
    return [
      ...queueMarks(state.queue),
      ...ofAddress.map((mark) => ({ ...mark, label: `Address ${mark.label.toLowerCase()}` })),
    ];
  }
  if (state.is !== 'address') return [];
  const hint = 'No queue is bound to this address, so no queue of its own keeps what is sent to it.';
  const unbound: Badge[] = state.queues.length === 0 ? [{ label: 'No queue', tone: 'warning', hint }] : [];
  return [...addressMarks(state.address), ...unbound];
}

/** The lenses above one name: its counts, which open it, and then Diagnose with any warning. */
export function lensesOf({ name, role }: Usage, state: DestinationState, connection: string): Lens[] {
  const short = clip(name, 60);
  if (state.is === 'unknown')
    return [{ icon: 'question', text: `${short}: not a queue, and addresses cannot be read`, opens: 'listAddresses' }];
  if (state.is === 'missing') {
    const guess = state.nearest === undefined ? '' : `. Did you mean ${clip(state.nearest, 60)}?`;
    const text = `${short} does not exist on ${connection}${guess}`;
    return [{ icon: 'warning', text, hint: 'List the queues that exist', opens: 'listQueues' }];
  }

  const [page, subject, parts] =
    state.is === 'queue'
      ? ['queue', { queue: state.queue.name, scope: state.queue.scope }, stats([state.queue])]
      : [
          'address',
          { address: state.address.name },
          [plural(state.queues.length, 'queue'), ...(state.queues.length > 0 ? stats(state.queues) : [])],
        ];
  const open: Lens = {
    text: `${short}: ${parts.join(', ')}`,
    hint: `Open the ${page} on ${connection}`,
    opens: { page, ...subject },
  };
  // A broker's own file lists every queue, and many of those rightly have no consumer.
  const [mark] = marksOf(state).filter(
    ({ label, tone }) => tone !== 'muted' && (role !== 'declares' || label !== 'No consumer'),
  );
  if (role === 'declares' && !mark) return [open];
  // What is sent passes the diverts and filters of an address before it reaches a queue.
  const sentTo = role === 'sends' && state.is === 'queue' && state.address?.name === state.queue.name;
  const diagnosis = { page: 'diagnosis', ...(sentTo ? { address: state.address?.name } : subject) };
  const question = role === 'sends' ? 'Find out where its messages go' : 'Find out why messages wait, or do not arrive';
  return [
    open,
    {
      icon: mark && 'warning',
      text: mark ? `${mark.label}: Diagnose` : 'Diagnose',
      hint: mark?.hint ?? question,
      opens: diagnosis,
    },
  ];
}

/** Leads from a listener to the causes of its dead letters. */
export function failuresLens({ name, scope }: Queue): Lens {
  return {
    text: 'Failures',
    hint: 'Group its dead letters by cause',
    opens: 'triageFrom',
    args: { queue: name, scope },
  };
}
