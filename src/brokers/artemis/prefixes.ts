/**
 * An acceptor takes its `anycastPrefix` or `multicastPrefix` off a name, once, and routes by it. A queue that was
 * declared with such a name is therefore reached by putting a prefix before it. Its bare name would create another.
 */
import * as z from 'zod';
import { type QueuescopeError, recover, unsafe } from '../../base/errors';
import type { QueueKey, RoutingType } from '../../model/topology';
import type { CoreConnection } from '../../transport/core/connection';
import { prefixTakenOff } from '../../transport/core/queueQuery';
import { jsonReply } from './fields';
import { broker } from './management';
import type { ArtemisNode } from './node';
import { hasAttribute } from './versions';

const parameters = z.record(z.string(), z.unknown());
export type Acceptor = z.infer<typeof parameters>;

/** `null` where this role, version or agent does not show them. */
export function readAcceptors(node: ArtemisNode, signal: AbortSignal): Promise<Acceptor[] | null> {
  return askForAcceptors(node, signal).catch(recover(null, 'not-permitted', 'unsupported', 'limit'));
}

/**
 * Stands in for the acceptor behind a Core connection, for these names alone. That tells no routing type, so it may
 * or may not have each prefix that is found, and no name with one is used. `null` where the broker does not say.
 */
export async function probeAcceptor(
  connection: CoreConnection,
  names: readonly string[],
  signal: AbortSignal,
): Promise<Acceptor[] | null> {
  const found = await Promise.all([...new Set(names)].map((name) => prefixTakenOff(connection, name, signal)));
  return found.includes(null) ? null : [{}, { anycastPrefix: found.join(',') }];
}

async function askForAcceptors(node: ArtemisNode, signal: AbortSignal): Promise<Acceptor[] | null> {
  const { management, endpoint } = node;
  // An acceptor's own attribute leaves out its passwords, but only Jolokia can list the acceptors by name.
  if (endpoint.managementUrl) {
    const all = await management.readAll('acceptor', ['Parameters'], signal);
    return all.length > 0 ? all.map(({ attributes }) => parameters.parse(attributes.Parameters)) : null;
  }
  if (!hasAttribute(node, 'broker', 'AcceptorsAsJSON')) return null;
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

export const namesOf = ({ name, address }: QueueKey): string[] => [name, address ?? name];

export class Prefixes {
  /** `acceptors` are all that may be the one behind a port. With `null`, any name may have a prefix. */
  constructor(
    private readonly acceptors: readonly Acceptor[] | null,
    private readonly key: 'amqpUrl' | 'brokerUrl',
  ) {}

  mayAlter(name: string): boolean {
    return !this.acceptors || this.on(name) !== undefined;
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
    if (!this.mayAlter(name) && !this.mayAlter(home)) return `${home}::${name}`;
    // In `address::queue` the broker takes the prefix off for some of its look-ups, and not for others.
    const alone = home === name && routingType === 'anycast' ? this.escaped(name, () => true) : undefined;
    if (alone !== undefined) return alone;
    return this.refusal(`AMQP messages are not read whole from ${name}`, this.on(home) ? home : name);
  }

  refusal(what: string, name: string): QueuescopeError {
    if (!this.acceptors) {
      return unsafe(
        `${what}: the broker does not show whether the port takes a prefix off names, which would create another queue.`,
        'Use a "managementUrl" and a role that may read the acceptors, or one port that serves both Core and AMQP.',
      );
    }
    return unsafe(
      `${what}: the port's anycastPrefix or multicastPrefix could take "${this.on(name)}" off ${name}, and create another queue.`,
      `Set "${this.key}" in the connection to a port without that prefix, and let your role read the acceptors.`,
    );
  }

  /** The prefix that would be taken off a name. */
  private on(name: string): string | undefined {
    return this.acceptors?.flatMap(prefixesOf).find(({ prefix }) => name.startsWith(prefix))?.prefix;
  }

  private escaped(name: string, fits: (type: RoutingType) => boolean): string | undefined {
    if (!this.mayAlter(name)) return name;
    const all = this.acceptors?.map(prefixesOf) ?? [];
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
