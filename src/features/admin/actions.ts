import type { Action } from '../../engine/writes/action';
import { createAddress, deleteAddress, editAddress } from './addresses';
import { editAddressSettings } from './addressSettings';
import { block, pauseAddress, resumeAddress, unblock } from './addressState';
import { closeConnection, closeConsumer } from './consumers';
import { createDivert, deleteDivert, editDivert } from './diverts';
import { unpinGroup } from './groups';
import { createQueue, editQueue } from './queues';
import { disable, enable, pause, resume } from './queueState';
import { rewind } from './rewind';

export const adminActions: Action[] = [
  ...[pause, resume, disable, enable, createQueue, editQueue, rewind, unpinGroup],
  ...[createAddress, editAddress, deleteAddress, pauseAddress, resumeAddress, block, unblock, editAddressSettings],
  ...[createDivert, editDivert, deleteDivert, closeConsumer, closeConnection],
];
