import type { DivertEditing } from '../../../../model/capabilities/administration';
import type { Divert } from '../../../../model/topology';
import { broker } from '../../management';
import type { ArtemisNode } from '../../node';
import { has } from '../../versions';

/** An update clears what it leaves out, so every key goes each time. */
function configuration(divert: Divert): string {
  return JSON.stringify({
    name: divert.name,
    'routing-name': divert.routingName ?? divert.name,
    address: divert.address,
    'forwarding-address': divert.forwardingAddress,
    exclusive: divert.effect === 'moves',
    'filter-string': divert.filter ?? undefined,
    'routing-type': (divert.routingType ?? 'strip').toUpperCase(),
  });
}

const text = 'java.lang.String';
const createByPosition = `createDivert(${text},${text},${text},${text},boolean,${text},${text},${text})`;

export function divertEditing(node: ArtemisNode): DivertEditing {
  const { management } = node;
  const call = async (operation: string, argument: string, signal: AbortSignal) =>
    void (await management.call(broker, `${operation}(java.lang.String)`, [argument], signal));
  return {
    async create(divert, signal) {
      if (has(node, 'divertAsJson')) return call('createDivert', configuration(divert), signal);
      const { name, routingName, address, forwardingAddress, effect, filter, routingType } = divert;
      const type = (routingType ?? 'strip').toUpperCase();
      const args = [name, routingName ?? name, address, forwardingAddress, effect === 'moves', filter, null, type];
      await management.call(broker, createByPosition, args, signal);
    },
    update: (divert, signal) => call('updateDivert', configuration(divert), signal),
    delete: (divert, signal) => call('destroyDivert', divert.name, signal),
  };
}
