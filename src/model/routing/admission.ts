import { boundTo, splitAddress } from './bindings';
import type { Topology, Verdict } from './route';
import { verdict, type RoutedArrival, type QueueBinding } from './verdicts';

export interface Admission {
  verdict: Verdict;
  /** The queue that the send would create. */
  creates?: QueueBinding;
  /** Set if the producer's protocol decides whether the queue is created. */
  ifCreated?: Verdict;
}

/** Whether an address accepts a message, and what the broker creates for it. */
export function admit(topology: Topology, { message, routingType }: RoutedArrival, forwarded: boolean): Admission {
  const { address: name, queue: named } = splitAddress(message.address);
  const address = topology.addresses.find((each) => each.name === name);
  const settings = topology.settings.get(name);
  const queues = boundTo(name, topology.queues);
  const accepted = verdict('takes', forwarded ? 'The message is forwarded here.' : 'The message is sent here.');
  const refused = (cause: string) => ({ verdict: verdict('drops', `The broker refuses the send: ${cause}.`) });

  if (address?.blocked && !forwarded) {
    return { verdict: verdict('may-take', 'Its producers are blocked, so the send waits until they are unblocked.') };
  }
  // The broker creates only for a message that has a routing type, and after a divert only where no queue is bound.
  if (routingType === null || (forwarded && address && queues.length > 0)) {
    const unknown = !address && !forwarded;
    return {
      verdict: unknown ? verdict('unpredictable', 'It does not exist, and its settings are unknown.') : accepted,
    };
  }

  const wanted = named ?? name;
  const namesake = topology.queues.find((queue) => queue.name === wanted);
  const lacksType = !address?.routingTypes.includes(routingType);
  const hasQueue = queues.some((queue) => queue.address === name);
  const lacksQueue = !namesake && (named !== null || (routingType === 'anycast' && !hasQueue));
  const creates = lacksQueue ? { name: wanted, address: name, routingType, filter: null } : undefined;
  if (forwarded) {
    const allowed = settings?.createsQueues && (!lacksType || settings.createsAddresses);
    const ifCreated = verdict('may-take', 'A send over Core creates it behind a divert, but one over AMQP does not.');
    return allowed ? { verdict: accepted, creates, ifCreated } : { verdict: accepted };
  }
  if (named === null && routingType === 'anycast' && namesake?.routingType === 'multicast') {
    return refused(`the message is anycast, and the queue ${wanted} is multicast`);
  }
  if (!lacksType && !lacksQueue) return { verdict: accepted };
  if (!settings) {
    return { verdict: verdict('unpredictable', 'The send needs something created, and the settings are unknown.') };
  }
  if (lacksType && !settings.createsAddresses) {
    return refused(`the address ${address ? `is not ${routingType}` : 'does not exist'}, and auto-creation is off`);
  }
  if (lacksQueue && !settings.createsQueues) return refused(`there is no queue ${wanted}, and auto-creation is off`);
  const created = address
    ? `The send makes the address ${routingType} as well.`
    : `The send creates the address, as ${routingType}.`;
  return {
    verdict: lacksType ? verdict('takes', created) : accepted,
    creates,
  };
}
