import type { Address, Queue } from '../topology';
import type { Badge } from './cells';

/** What needs attention in a queue or address, most pressing first. The tree and the pages show the same marks. */

export function queueMarks(queue: Queue): Badge[] {
  const unattended = queue.consumerCount === 0 && (queue.waitingCount ?? 0) > 0 && queue.lastValueKey === null;
  const marks: (Badge | false)[] = [
    queue.enabled === false && {
      label: 'Disabled',
      tone: 'error',
      icon: 'circle-slash',
      hint: 'It takes no new messages.',
    },
    queue.paused === true && {
      label: 'Paused',
      tone: 'warning',
      icon: 'debug-pause',
      hint: 'It takes messages and hands none out.',
    },
    unattended && {
      label: 'No consumer',
      tone: 'warning',
      icon: 'debug-disconnect',
      hint: 'Messages wait, and nobody is attached.',
    },
  ];
  return marks.filter((mark) => mark !== false);
}

export function addressMarks(address: Address): Badge[] {
  const marks: (Badge | false)[] = [
    address.blocked === true && {
      label: 'Blocked',
      tone: 'error',
      icon: 'circle-slash',
      hint: 'Its producers are held up.',
    },
    address.paused === true && {
      label: 'Paused',
      tone: 'warning',
      icon: 'debug-pause',
      hint: 'None of its queues hands messages out.',
    },
    address.paging === true && {
      label: 'Paging',
      tone: 'warning',
      icon: 'database',
      hint: 'It is over its memory limit. New messages go to disk, unless its settings drop or refuse them.',
    },
  ];
  return marks.filter((mark) => mark !== false);
}
