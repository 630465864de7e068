import type { Change } from '../../../../model/capabilities/administration';
import type { Queue } from '../../../../model/topology';
import type { Unavailable } from '../../../../model/capabilities/unavailable';
import { broker, queueResource } from '../../management';
import type { ArtemisNode } from '../../node';
import { roleProblem } from '../role';
import { whyLacking, type Trait } from '../../versions';

const needs: Partial<Record<Change, Trait>> = {
  block: 'block',
  unblock: 'block',
  editAddressSettings: 'editAddressSettings',
  editDivert: 'divertAsJson',
};

const onQueue: Partial<Record<Change, string>> = {
  pause: 'pause',
  resume: 'resume',
  disable: 'disable',
  enable: 'enable',
  unpinGroup: 'resetGroup',
};

const onBroker: Partial<Record<Change, string>> = {
  rewind: 'replay',
  createQueue: 'createQueue',
  editQueue: 'updateQueue',
  createAddress: 'createAddress',
  editAddress: 'updateAddress',
  deleteAddress: 'deleteAddress',
  createDivert: 'createDivert',
  editDivert: 'updateDivert',
  deleteDivert: 'destroyDivert',
  editAddressSettings: 'addAddressSettings',
  closeConsumer: 'closeConsumerWithID',
  closeConnection: 'closeConnectionWithID',
};

export async function whyNoChange(
  node: ArtemisNode,
  change: Change,
  queue: Queue | undefined,
  signal: AbortSignal,
): Promise<Unavailable | null> {
  const tooOld = whyLacking(node, needs[change]);
  if (tooOld) return tooOld;
  const [ofQueue, ofBroker] = [onQueue[change], onBroker[change]];
  if (ofQueue && queue) return roleProblem(node.management, queueResource(queue), ofQueue, signal);
  return ofBroker ? roleProblem(node.management, broker, ofBroker, signal) : null;
}
