import { compact } from '../../base/compact';
import type { Address, Queue } from '../topology';
import type { Badge, Tone } from './cells';

const mark = (label: string, tone: Tone, icon: string, hint: string): Badge => ({ label, tone, icon, hint });

/** What needs attention in a queue or address, most pressing first. The tree and the pages show the same marks. */

export function queueMarks(queue: Queue): Badge[] {
  return compact(
    queue.enabled === false && mark('Disabled', 'error', 'circle-slash', 'It takes no new messages.'),
    queue.paused === true && mark('Paused', 'warning', 'debug-pause', 'It takes messages and hands none out.'),
    backlogMark(queue),
  );
}

/** Dead letters, expired messages and last values are meant to stay, so nobody is missing where they do. */
function backlogMark({ keeps, waitingCount, consumerCount, stalledMs, paused, lastValueKey }: Queue): Badge | false {
  if (keeps === 'dead letters')
    return !!waitingCount && mark('Dead letters', 'error', 'report', 'These messages failed on other queues.');
  if (keeps) return !!waitingCount && mark('Expired', 'muted', 'history', 'These messages expired on other queues.');
  if (lastValueKey !== null) return false;
  if (consumerCount === 0)
    return (
      !!waitingCount && mark('No consumer', 'warning', 'debug-disconnect', 'Messages wait, and nobody is attached.')
    );
  if (stalledMs === undefined || paused) return false;
  return mark('Not draining', 'warning', 'graph-line', 'Its consumers are not working the backlog off.');
}

export function addressMarks(address: Address): Badge[] {
  const paging = 'It is over its memory limit. New messages go to disk, unless its settings drop or refuse them.';
  return [
    address.blocked === true && mark('Blocked', 'error', 'circle-slash', 'Its producers are held up.'),
    address.paused === true && mark('Paused', 'warning', 'debug-pause', 'None of its queues hands messages out.'),
    address.paging === true && mark('Paging', 'warning', 'database', paging),
  ].filter((each) => each !== false);
}
