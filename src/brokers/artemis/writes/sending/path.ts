/** What lies between a sender and one queue: its filter, the diverts of its address, and a wildcard in that address. */
import type { Message } from '../../../../model/message/message';
import { addressMatches, boundTo, isWildcard } from '../../../../model/routing/bindings';
import { evaluateFilter } from '../../../../model/selector/evaluate';
import type { Divert, QueueKey } from '../../../../model/topology';
import { Fields } from '../../fields';
import { ArtemisInventory } from '../../inventory';
import { queueResource } from '../../management';
import type { MessagingPorts } from '../../messages/messagingPorts';
import type { ArtemisNode } from '../../node';
import { has } from '../../versions';
import { isOutOfReach } from './linkTarget';

export const expires = ({ expiration, timeToLive }: Pick<Message, 'expiration' | 'timeToLive'>): boolean =>
  Boolean(expiration || timeToLive);

const prefix = "the acceptor's prefix";

export class SendPath {
  private readonly address: string;

  private constructor(
    private readonly node: ArtemisNode,
    private readonly queue: QueueKey,
    private readonly filter: string | null,
    private readonly diverts: readonly Divert[],
    /** Set for a queue on a wildcard address: those that feed it, and to which a send creates nothing. */
    private readonly feeders: ReadonlySet<string> | null,
    /** Whether the acceptor's prefix keeps an AMQP send from naming the queue. */
    private readonly isPrefixed: boolean,
  ) {
    this.address = queue.address ?? queue.name;
  }

  /** Without `pastFilter`, the queue's filter is left to do its work. */
  static async to(
    node: ArtemisNode,
    ports: MessagingPorts,
    queue: QueueKey,
    pastFilter: boolean,
    signal: AbortSignal,
  ): Promise<SendPath> {
    const inventory = new ArtemisInventory(node);
    const address = queue.address ?? queue.name;
    const state = pastFilter ? await node.management.read(queueResource(queue), ['Filter'], signal) : {};
    const filter = new Fields(state).text('Filter');
    // The list of queues is what shows the broker's syntax.
    if (inventory.wildcards(address).assumed) await inventory.queues(signal);
    const syntax = inventory.wildcards(address);
    const isWild = isWildcard(address, syntax);
    const feeders = (isWild ? await inventory.addresses(signal) : []).filter(
      ({ name, routingTypes, queueCount }) =>
        !isWildcard(name, syntax) &&
        !/\?|::/.test(name) &&
        addressMatches(address, name, syntax) &&
        routingTypes.includes(queue.routingType ?? 'multicast') &&
        (queue.routingType !== 'anycast' || Boolean(queueCount)),
    );
    const names = isWild ? new Set(feeders.map(({ name }) => name)) : null;
    const isPrefixed = await isOutOfReach(node, await ports.prefixes('amqp', [queue.name], signal), queue, signal);
    return new SendPath(node, queue, filter, await inventory.diverts(signal), names, isPrefixed);
  }

  /** Why some messages may not reach the queue directly, or `null`. */
  barrier(sentTo: string | null, overCore: boolean): string | null {
    const via = this.via(sentTo);
    if (via === null) return `the wildcard in the address of ${this.queue.name}`;
    if (this.isPrefixed && !overCore) return prefix;
    const divert = this.divertsOn(via, overCore).find(({ filter }) => filter === null);
    return divert ? `the divert ${divert.name}` : null;
  }

  /** Whether a message that was sent to this address could have to take the detour. */
  mayHinder(sentTo: string | null, overCore: boolean): boolean {
    const via = this.via(sentTo);
    const meetsFilter = !overCore && has(this.node, 'sendMeetsFilter') && Boolean(this.filter);
    return via === null || meetsFilter || (this.isPrefixed && !overCore) || this.divertsOn(via, overCore).length > 0;
  }

  /** What may stand in the way of some, or `null`. */
  get hindrance(): string | null {
    if (this.feeders) return `the wildcard in the address of ${this.queue.name}`;
    const diverts = this.divertsOn(this.address, false).map(({ name }) => `the divert ${name}`);
    const filter = this.filter && has(this.node, 'sendMeetsFilter') ? [`the filter of ${this.queue.name}`] : [];
    return [...diverts, ...filter, ...(this.isPrefixed ? [prefix] : [])].join(' or ') || null;
  }

  /**
   * The address by which this message reaches the queue alone, or `null` if it must go through a scratch queue. That
   * detour would clear its expiry, so our own evaluation of a filter is trusted only for a message that has one.
   */
  direct(message: Message, overCore: boolean): string | null {
    const via = this.via(message.address);
    if (via === null || (this.isPrefixed && !overCore)) return null;
    const verdict = (filter: string | null) =>
      filter === null ? true : expires(message) ? evaluateFilter(filter, { ...message, address: via }).matches : null;
    const passesFilter = overCore || !has(this.node, 'sendMeetsFilter') || verdict(this.filter) === true;
    return passesFilter && this.divertsOn(via, overCore).every(({ filter }) => verdict(filter) === false) ? via : null;
  }

  /** The broker takes no send to a wildcard. A consumer there goes by the address that a message was sent to. */
  private via(sentTo: string | null): string | null {
    if (!this.feeders) return this.address;
    return sentTo !== null && this.feeders.has(sentTo) ? sentTo : null;
  }

  private divertsOn(address: string, overCore: boolean): Divert[] {
    const passesCopying = overCore || !has(this.node, 'sendMeetsDiverts');
    return boundTo(address, this.diverts).filter(({ effect }) => effect === 'moves' || !passesCopying);
  }
}
