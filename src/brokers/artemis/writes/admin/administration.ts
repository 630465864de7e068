import type { Administration } from '../../../../model/capabilities/administration';
import { unsupported } from '../../../../base/errors';
import { toFilter } from '../../filter';
import { broker, queueResource, type Resource } from '../../management';
import { underManagementLock } from '../../messages/managementLock';
import type { ArtemisNode } from '../../node';
import { readList } from '../../pagedList';
import { nameProblem } from '../sending/linkTarget';
import { settingsEditing } from './addressSettings';
import { divertEditing } from './diverts';
import { whyNoChange } from './unavailable';
import { createQueue, queueEditing } from './queues';
import { rewinding } from './replay';

const text = 'java.lang.String';

export function artemisAdministration(node: ArtemisNode): Administration {
  const { management } = node;
  const call = async (...args: Parameters<typeof management.call>) => void (await management.call(...args));
  const address = (name: string): Resource => ({ type: 'address', name });
  const pause = (resource: Resource, paused: boolean, persist: boolean, signal: AbortSignal) =>
    paused ? call(resource, 'pause(boolean)', [persist], signal) : call(resource, 'resume()', [], signal);
  const types = (routingTypes: readonly string[]) => routingTypes.join(',').toUpperCase();

  return {
    unavailableReason: (change, queue, signal) => whyNoChange(node, change, queue, signal),
    setPaused: (queue, ...rest) => pause(queueResource(queue), ...rest),
    setEnabled: (queue, enabled, signal) => call(queueResource(queue), enabled ? 'enable()' : 'disable()', [], signal),
    setAddressPaused: ({ name }, ...rest) => pause(address(name), ...rest),
    setBlocked: ({ name }, blocked, signal) => call(address(name), blocked ? 'block()' : 'unblock()', [], signal),
    nameProblem,
    filterOf: toFilter,
    createQueue: (queue, signal) => createQueue(node, queue, signal),
    queues: queueEditing(node),
    addresses: {
      create: (name, routing, signal) => call(broker, `createAddress(${text},${text})`, [name, types(routing)], signal),
      update: (name, routing, signal) => call(broker, `updateAddress(${text},${text})`, [name, types(routing)], signal),
      delete: (name, signal) => call(broker, `deleteAddress(${text},boolean)`, [name, false], signal),
    },
    diverts: divertEditing(node),
    settings: settingsEditing(node),
    unpinGroup: (queue, group, signal) =>
      group === null
        ? call(queueResource(queue), 'resetAllGroups()', [], signal)
        : call(queueResource(queue), `resetGroup(${text})`, [group], signal),
    async closeConsumer({ session, id }, signal) {
      if (session === null) throw unsupported(`The broker names no session for consumer ${id}.`);
      await underManagementLock(management, signal, () =>
        call(broker, `closeConsumerWithID(${text},${text})`, [session, id], signal),
      );
    },
    closingCaveat: ({ protocol }) => closingCaveats[protocol?.toUpperCase() ?? ''] ?? null,
    connections: {
      async find(id, signal) {
        const [row] = await readList(management, 'Connections', { field: 'connectionID', value: id }, signal);
        if (!row) return null;
        return {
          id,
          clientId: row.text('clientID'),
          user: row.text('users'),
          remoteAddress: row.text('remoteAddress'),
        };
      },
      close: (id, signal) => call(broker, `closeConnectionWithID(${text})`, [id], signal),
    },
    rewinding: rewinding(node),
  };
}

const closingCaveats: Record<string, string> = {
  OPENWIRE: 'An OpenWire client loses its whole connection, with every other consumer and producer on it.',
  AMQP: 'Its AMQP client is told that the queue was deleted, although the queue stays.',
  CORE: 'Its Core client gets no error: it just receives nothing more.',
};
