/**
 * An acceptor takes its `anycastPrefix` or `multicastPrefix` off a name, once, and routes by it. A queue that was
 * declared with such a name is therefore reached by putting a prefix before it. Its bare name would create another.
 */
import * as z from 'zod';
import { type QueuescopeError, recover, unsafe } from '../../base/errors';
import type { QueueKey, RoutingType } from '../../model/topology';
import { jsonReply } from './fields';
import { broker } from './management';
import type { ArtemisNode } from './node';
import { hasAttribute } from './versions';

const parameters = z.record(z.string(), z.unknown());
export type Acceptor = z.infer<typeof parameters>;

/** Those that the broker's manual gives as examples, for a role that may not read the acceptors. */
const usualAcceptors = [
  {},
  { anycastPrefix: 'jms.queue.,/queue/,queue/', multicastPrefix: 'jms.topic.,/topic/,topic/' },
];

export function readAcceptors(node: ArtemisNode, signal: AbortSignal): Promise<Acceptor[]> {
  return askForAcceptors(node, signal).catch(recover(usualAcceptors, 'not-permitted', 'unsupported', 'limit'));
}

async function askForAcceptors(node: ArtemisNode, signal: AbortSignal): Promise<Acceptor[]> {
  const { management, endpoint } = node;
  // An acceptor's own attribute leaves out its passwords, but only Jolokia can list the acceptors by name.
  if (endpoint.managementUrl) {
    const all = await management.readAll('acceptor', ['Parameters'], signal);
    return all.length > 0 ? all.map(({ attributes }) => parameters.parse(attributes.Parameters)) : usualAcceptors;
  }
  if (!hasAttribute(node, 'broker', 'AcceptorsAsJSON')) return usualAcceptors;
  const { AcceptorsAsJSON: reply } = await management.read(broker, ['AcceptorsAsJSON'], signal);
  const listed = jsonReply(
    reply,
    z.array(z.object({ params: parameters, extraProps: parameters })),
    'list of acceptors',
  );
  return listed.map(({ params, extraProps }) => ({ ...params, ...extraProps }));
}

export function prefixesOf(acceptor: Acceptor): { prefix: string; type: RoutingType }[] {
  return (['anycast', 'multicast'] as const).flatMap((type) => {
    const list = acceptor[`${type}Prefix`];
    return typeof list === 'string' ? list.split(',').flatMap((prefix) => (prefix ? { prefix, type } : [])) : [];
  });
}

export class Prefixes {
  /** `acceptors` are all that may be the one behind a port. */
  constructor(
    private readonly acceptors: readonly Acceptor[],
    private readonly key: 'amqpUrl' | 'brokerUrl',
  ) {}

  /** The prefix that would be taken off a name. */
  on(name: string): string | undefined {
    return this.acceptors.flatMap(prefixesOf).find(({ prefix }) => name.startsWith(prefix))?.prefix;
  }

  /** What to call an address, so that a send reaches it as this type. Throws where nothing does. */
  forSend(address: string, type: RoutingType | null): string {
    const name = this.escaped(address, (each) => each === type);
    if (name === undefined) throw this.refusal(`Nothing is sent to ${address}`, address);
    return name;
  }

  /** The AMQP source for one queue, or why there is none. A bare address would pick any of its queues, or subscribe to it. */
  sourceOf({ name, address, routingType }: QueueKey): string | QueuescopeError {
    const home = address ?? name;
    if (this.on(name) === undefined && this.on(home) === undefined) return `${home}::${name}`;
    // In `address::queue` the broker takes the prefix off for some of its look-ups, and not for others.
    const alone = home === name && routingType === 'anycast' ? this.escaped(name, () => true) : undefined;
    if (alone !== undefined) return alone;
    return this.refusal(`AMQP messages are not read whole from ${name}`, this.on(home) ? home : name);
  }

  refusal(what: string, name: string): QueuescopeError {
    return unsafe(
      `${what}: the port's anycastPrefix or multicastPrefix could take "${this.on(name)}" off ${name}, and create another queue.`,
      `Set "${this.key}" in the connection to a port without that prefix, and let your role read the acceptors.`,
    );
  }

  private escaped(name: string, fits: (type: RoutingType) => boolean): string | undefined {
    if (this.on(name) === undefined) return name;
    const all = this.acceptors.map(prefixesOf);
    // Where two prefixes start a name, the broker takes either.
    const isSure = (prefix: string) =>
      all.every((own) => {
        const [only, other] = own.filter((each) => (prefix + name).startsWith(each.prefix));
        return only?.prefix === prefix && fits(only.type) && !other;
      });
    const found = all.flat().find(({ prefix }) => isSure(prefix));
    return found && found.prefix + name;
  }
}
