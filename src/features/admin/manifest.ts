import type { Manifest } from '../../engine/manifest';
import { createAddress, deleteAddress, editAddress } from './addresses';
import { editAddressSettings } from './addressSettings';
import { block, pauseAddress, resumeAddress, unblock } from './addressState';
import { closeConnection, closeConsumer } from './consumers';
import { createDivert, deleteDivert, editDivert } from './diverts';
import { unpinGroup } from './groups';
import { createQueue, editQueue } from './queues';
import { disable, enable, pause, resume } from './queueState';
import { replay } from './replay';
import { rewind } from './rewind';
import { rewindTopic } from './rewindTopic';

export const manifest = {
  actions: [
    ...[pause, resume, disable, enable, createQueue, editQueue, unpinGroup, rewind, rewindTopic, replay],
    ...[createAddress, editAddress, deleteAddress, pauseAddress, resumeAddress, block, unblock, editAddressSettings],
    ...[createDivert, editDivert, deleteDivert, closeConsumer, closeConnection],
  ],
} satisfies Manifest;
