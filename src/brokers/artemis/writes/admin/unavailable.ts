import type { Change } from '../../../../model/capabilities/administration';
import type { Queue } from '../../../../model/topology';
import type { Unavailable } from '../../../../model/capabilities/unavailable';
import { broker, queueResource } from '../../management';
import { since, type ArtemisNode } from '../../node';
import { roleProblem } from '../role';

/** The first 2.x release that makes each change safely. */
const firstRelease: Partial<Record<Change, number>> = {
  rewind: 19,
  block: 20,
  unblock: 20,
  editAddressSettings: 32,
  createDivert: 38,
  editDivert: 38,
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
  const first = firstRelease[change];
  if (first && !since(node, first))
    return `This needs Artemis 2.${first} or later, and the broker runs ${node.identity.version}.`;
  const [ofQueue, ofBroker] = [onQueue[change], onBroker[change]];
  if (ofQueue && queue) return roleProblem(node.management, queueResource(queue), ofQueue, signal);
  return ofBroker ? roleProblem(node.management, broker, ofBroker, signal) : null;
}
