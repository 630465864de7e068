import type { Action } from '../../engine/writes/action';
import type { ActionParts } from '../../engine/writes/actionParts';
import { deleteMessages } from './delete';
import { move, park } from './moves';
import { restore } from './restore';
import { retry } from './retry';
import { cancelScheduled, deliverNow } from './scheduled';
import { deadLetter, expire, resubmit } from './transfers';
import { wholeQueueActions } from './wholeQueues';

export function messageActions(parts: ActionParts): Action[] {
  const { copies } = parts;
  return [
    ...[retry(copies), park(copies), move(copies), resubmit, deadLetter, expire],
    ...[deliverNow, cancelScheduled(copies), deleteMessages(copies)],
    ...wholeQueueActions(copies),
    restore(parts),
  ];
}
