import type { DivertEditing } from '../../../../model/capabilities/administration';
import type { Divert } from '../../../../model/topology';
import { broker } from '../../management';
import type { ArtemisNode } from '../../node';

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

export function divertEditing({ management }: ArtemisNode): DivertEditing {
  const call = async (operation: string, argument: string, signal: AbortSignal) =>
    void (await management.call(broker, `${operation}(java.lang.String)`, [argument], signal));
  return {
    create: (divert, signal) => call('createDivert', configuration(divert), signal),
    update: (divert, signal) => call('updateDivert', configuration(divert), signal),
    delete: (divert, signal) => call('destroyDivert', divert.name, signal),
  };
}
