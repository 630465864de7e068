import type { Address, Queue } from '../topology';
import type { Badge, Tone } from './cells';

const mark = (label: string, tone: Tone, icon: string, hint: string): Badge => ({ label, tone, icon, hint });

/** What needs attention in a queue or address, most pressing first. The tree and the pages show the same marks. */

export function queueMarks(queue: Queue): Badge[] {
  const unattended = queue.consumerCount === 0 && (queue.waitingCount ?? 0) > 0 && queue.lastValueKey === null;
  return [
    queue.enabled === false && mark('Disabled', 'error', 'circle-slash', 'It takes no new messages.'),
    queue.paused === true && mark('Paused', 'warning', 'debug-pause', 'It takes messages and hands none out.'),
    unattended && mark('No consumer', 'warning', 'debug-disconnect', 'Messages wait, and nobody is attached.'),
  ].filter((each) => each !== false);
}

export function addressMarks(address: Address): Badge[] {
  const paging = 'It is over its memory limit. New messages go to disk, unless its settings drop or refuse them.';
  return [
    address.blocked === true && mark('Blocked', 'error', 'circle-slash', 'Its producers are held up.'),
    address.paused === true && mark('Paused', 'warning', 'debug-pause', 'None of its queues hands messages out.'),
    address.paging === true && mark('Paging', 'warning', 'database', paging),
  ].filter((each) => each !== false);
}
