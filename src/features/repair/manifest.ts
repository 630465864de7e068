import type { Manifest } from '../../engine/manifest';
import { cancelScheduled, deleteMessages } from './delete';
import { move, park } from './moves';
import { replayLocally } from './replayLocally';
import { restore } from './restore';
import { retry } from './retry';
import { deliverNow } from './scheduled';
import { deadLetter, expire, resubmit } from './transfers';
import { deleteQueue, deleteTopic, purge, purgeTopic } from './wholeQueues';

export const manifest = {
  actions: [
    ...[retry, park, move, resubmit, replayLocally, deadLetter, expire, deliverNow, cancelScheduled, deleteMessages],
    ...[purge, deleteQueue, purgeTopic, deleteTopic, restore],
  ],
} satisfies Manifest;
