import type { Sending, SendTarget } from '../capabilities/sending';
import { didYouMean, nearest } from '../../base/suggest';
import { notFound, type QueuescopeError, unsafe } from '../../base/errors';
import type { OutgoingMessage } from '../message/message';
import { listOf } from '../../base/text';
import { isWhole } from '../coverage';
import type { Queue, RoutingType } from '../topology';
import { boundTo, forwardedTo, splitAddress } from './bindings';
import type { RouteNode, RouteSettings, Topology } from './route';
import { toRoutedMessage } from './routedMessage';
import { nodesOf, previewRoute, routeMap } from './routeMap';

/** What only an adapter knows. */
export type SendRules = Pick<Sending, 'targetProblem' | 'routingTypeOf' | 'reachesQueueAlone'>;

/** Where one message goes, as the broker was wired when the routes were read. */
export interface SendRoute {
  target: SendTarget;
  /** The kind of queue that it is for, or `null` for both. */
  routingType: RoutingType | null;
  /** Every queue that could take it. */
  queues: Queue[];
  /** The queues that are certain to take it. */
  sure: Queue[];
  /** Whether one of `queues` is bound to take it. */
  certain: boolean;
  /** Why nothing would take it, or `null`. It holds none of the message's values. */
  nowhere: string | null;
  /** The `routeDoubt` of its address. */
  doubt?: string;
}

/** The part of a node's wiring that a message sent to one address can meet. */
interface Branch {
  topology: Topology;
  /** Whether the message itself has a say in where it goes. */
  filtered: boolean;
  known: Map<string, SendRoute>;
}

/** Predicts routes for many messages from one reading of a node. */
export class Routes {
  private readonly branches = new Map<string, Branch>();

  constructor(
    readonly topology: Topology,
    private readonly sending: SendRules,
    /** Another member may take a message that no queue of this node does. */
    readonly clustered: boolean,
  ) {}

  /** Whether two messages to this address can go different ways. Throws where nothing can be sent there. */
  dependsOnMessage(address: string): boolean {
    return this.branch(address).filtered;
  }

  of(message: OutgoingMessage): SendRoute {
    const routed = toRoutedMessage(message);
    const branch = this.branch(routed.address);
    const isAlone = splitAddress(routed.address).queue === null ? undefined : this.sending.reachesQueueAlone?.(message);
    const key = `${message.routingType} ${this.sending.routingTypeOf(message)} ${isAlone}`;
    const known = branch.filtered ? undefined : branch.known.get(key);
    if (known) return known;

    const target = this.targetOf(routed.address, message);
    const routingType = 'queue' in target ? target.queue.routingType : target.routingType;
    // Nothing is filled in on the way, so only the time of expiry is still open.
    const undecided = message.timeToLive ? (['expiration'] as const) : [];
    const diverts = branch.topology.diverts.filter(({ effect }) => !isAlone || effect === 'moves');
    const preview = previewRoute(
      { ...branch.topology, diverts },
      { ...routed, routingType, undecided: [...undecided] },
    );
    const bound = branch.topology.queues.some((queue) => queue.address === preview.root.name);
    if (!bound && routingType !== 'multicast') {
      throw unsafe(
        `No queue is bound to the address ${preview.root.name}.`,
        'Create one first: the broker would refuse the send, or create a queue unasked.',
      );
    }
    const nodes = nodesOf(preview.root).filter(({ kind }) => kind === 'queue');
    const queues = branch.topology.queues.filter(({ name }) => preview.queues.includes(name));
    // A node of the map names its queue without a scope, so queues with the same name are certain to get a message only
    // as a group.
    const sure = queues.filter(({ name }) => {
      const takes = nodes.filter((box) => box.name === name).map(({ verdict }) => verdict?.outcome === 'takes');
      return queues.filter((each) => each.name === name).length > 1 ? !takes.includes(false) : takes.includes(true);
    });
    const losesTurns = branch.topology.queues.some((queue) => queue.enabled === false || queue.purgeOnNoConsumers);
    const lost = queues.length === 0 && isWhole(preview) && !this.clustered;
    if (isAlone !== undefined && 'queue' in target && queues.some(({ name }) => name !== target.queue.name)) {
      const others = queues.map(({ name }) => name).filter((name) => name !== target.queue.name);
      const verb = others.length === queues.length ? 'would' : 'might';
      const problem = isAlone
        ? `it ${verb} not reach ${target.queue.name}, only ${listOf(others)}`
        : `it could reach ${listOf(others)}, and only a message with no time to live can get past that`;
      throw unsafe(
        `Because of a divert, ${problem}.`,
        `Send it to the address ${preview.root.name}, or remove the divert.`,
      );
    }
    const route = {
      ...{ target, routingType, queues, sure },
      certain: sure.length > 0 || (queues.length > 0 && isWhole(preview) && !losesTurns),
      nowhere: lost ? whyNowhere(preview.root, target) : null,
      doubt: branch.topology.addresses.find(({ name }) => name === preview.root.name)?.routeDoubt,
    };
    branch.known.set(key, route);
    return route;
  }

  /** A routing type left over from an earlier queue is overridden by the address's own. */
  private targetOf(name: string, message: OutgoingMessage): SendTarget {
    const { address, queue } = splitAddress(name);
    if (queue !== null) return { queue: this.requireQueue(address, queue) };
    const types = this.topology.addresses.find((each) => each.name === address)?.routingTypes ?? [];
    if (message.routingType && !types.includes(message.routingType)) {
      const problem = `The message is ${message.routingType}, and the address ${address} is not.`;
      throw unsafe(problem, 'Change or remove its "routingType".');
    }
    const marked = this.sending.routingTypeOf(message);
    const only = types.length === 1 ? types[0] : undefined;
    return { address, routingType: only ?? marked };
  }

  private requireQueue(address: string, name: string): Queue {
    const queue = this.topology.queues.find((each) => each.name === name && (each.address ?? name) === address);
    if (queue) return queue;
    throw notFound(`The address ${address} has no queue ${name}.`);
  }

  private branch(name: string): Branch {
    let branch = this.branches.get(name);
    if (branch) return branch;
    const { address, queue } = splitAddress(name);
    const unavailableReason = this.sending.targetProblem(
      queue === null ? { address, routingType: null } : { queue: this.requireQueue(address, queue) },
    );
    if (unavailableReason) throw unavailableReason;
    const found = this.topology.addresses.find((each) => each.name === address);
    if (!found) throw missingAddress(address, this.topology);
    if (found.blocked) {
      throw unsafe(`The producers of ${address} are blocked, so it would take nothing.`, 'Unblock it first.');
    }
    const nodes = nodesOf(routeMap(this.topology, address));
    const met = new Set(nodes.map((node) => node.name));
    const pick = <T extends { name: string }>(all: readonly T[]) => all.filter((each) => met.has(each.name));
    const { addresses, queues, diverts } = this.topology;
    const named = pick(queues);
    const bound = new Set(nodes.flatMap((node) => (node.kind === 'address' ? boundTo(node.name, named) : [])));
    const topology = {
      ...this.topology,
      addresses: pick(addresses),
      queues: [...new Set([...named.filter((each) => bound.has(each)), ...forwardedTo(found, named)])],
      diverts: pick(diverts),
    };
    const filtered = [...nodes, ...(found.forwards ?? [])].some(({ filter }) => filter);
    branch = { topology, filtered, known: new Map() };
    this.branches.set(name, branch);
    return branch;
  }
}

/** The broker would create it, and a typo would leave a stray address behind. */
function missingAddress(name: string, { addresses, queues }: Topology): QueuescopeError {
  const home = queues.find((queue) => queue.name === name)?.address;
  const near = nearest(
    name,
    addresses.map((each) => each.name),
  );
  return notFound(
    `The address ${name} does not exist on this broker.`,
    home
      ? `${name} is a queue on the address ${home}. To reach it alone, send to ${home}::${name}.`
      : didYouMean(near).trim() || 'Create it first: a send creates nothing.',
  );
}

function whyNowhere(root: RouteNode, target: SendTarget): string {
  const named = 'queue' in target ? target.queue.name : null;
  const refusers = root.children.filter(({ kind, name }) => kind === 'queue' && (named ?? name) === name);
  const [only] = refusers;
  const reason = root.verdict?.outcome === 'drops' ? root.verdict.reason : only?.verdict?.reason;
  const cause = !only
    ? `none is bound to ${root.name}`
    : refusers.length > 1 || !reason
      ? `every queue on ${root.name} turns it away`
      : `${only.name}: ${reason.charAt(0).toLowerCase()}${reason.slice(1, -1)}`;
  return `no queue would take it (${cause})`;
}

const plainSettings: RouteSettings = {
  ...{ deadLetterAddress: null, expiryAddress: null, deadLettersUnrouted: false },
  ...{ createsAddresses: false, createsQueues: false, defaultRoutingType: 'anycast' },
};

/**
 * A topology from lists alone, in which no setting creates or rescues anything.
 * Where a broker has no addresses, a queue is sent to by its name, and a subscription by its topic.
 */
export function plainTopology(
  listed: readonly Queue[],
  { addresses, diverts = [] }: Partial<Pick<Topology, 'addresses' | 'diverts'>> = {},
): Topology {
  const queues = listed.map((queue) => ({ ...queue, address: queue.address ?? queue.name }));
  const types = new Map<string, Set<RoutingType>>();
  for (const { address, routingType } of queues) {
    types.set(address, (types.get(address) ?? new Set<RoutingType>()).add(routingType ?? 'anycast'));
  }
  const unknown = { queueCount: null, routedCount: null, unroutedCount: null, size: null, limitPercent: null };
  const plain = { ...unknown, paging: null, paused: null, blocked: null, internal: false };
  addresses ??= [...types].map(([name, each]) => ({ ...plain, name, routingTypes: [...each] }));
  const settings = new Map(addresses.map(({ name }) => [name, plainSettings]));
  return { addresses, queues, diverts, settings, consumers: [], unroutedIncludesDropped: false };
}
