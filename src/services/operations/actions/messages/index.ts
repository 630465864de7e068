import type { Action } from '../../action';
import type { ActionParts } from '../parts';
import { deleteMessages } from './delete';
import { restore } from './restore';
import { retry } from './retry';
import { cancelScheduled, deliverNow } from './scheduled';
import { deadLetter, expire, move, resubmit } from './transfers';
import { wholeQueueActions } from './wholeQueues';

export function messageActions(parts: ActionParts): Action[] {
  const { copies } = parts;
  return [
    ...[retry(copies), move(copies), resubmit, deadLetter, expire, deliverNow, cancelScheduled, deleteMessages(copies)],
    ...wholeQueueActions(copies),
    restore(parts),
  ];
}
