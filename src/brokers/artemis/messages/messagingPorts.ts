import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { ServedPort } from '../../../model/capabilities/adapter';
import type { DialledPort, ScanProtocol } from '../../../model/capabilities/scanning';
import { isKind, type QueuescopeError, rethrowAfter, settle, unsafe, unsupported, unwrap } from '../../../base/errors';
import { AmqpConnection, type AmqpPool } from '../../../transport/amqp/connection';
import { CoreConnection, type CorePool } from '../../../transport/core/connection';
import { amqpUrlOf, brokerUrlOf } from '../../../transport/messagingUrls';
import { ConnectionPool } from '../../../transport/pool';
import { broker } from '../management';
import { type ArtemisNode } from '../node';
import { ownClientPrefix } from '../../../transport/ownClient';
import { type Acceptor, Prefixes, prefixesOf, probeAcceptor, readAcceptors } from '../prefixes';
import { readJsonReply } from './queueControl';

const clientsSchema = z.object({ data: z.array(z.record(z.string(), z.unknown())) });
type Client = z.infer<typeof clientsSchema>['data'][number];

/**
 * An acceptor neither answers nor closes for a protocol that it lacks. So a silent dial gets the first wait, then the
 * other protocol is tried, and then it gets the second.
 */
const [doubtAfterMs, lastChanceMs] = [500, 1500];

const keys = { core: 'brokerUrl', amqp: 'amqpUrl' } as const;
const labels = { core: 'Core', amqp: 'AMQP' } as const;

/** A node's AMQP and Core ports. Their connections are logged in, and verified to lead to that node. */
export class MessagingPorts {
  readonly amqp: AmqpPool;
  readonly core: CorePool;
  private served: Partial<Record<ScanProtocol, boolean>> = {};
  /** What the broker listed of each protocol's latest connection. */
  private readonly listed: Partial<Record<ScanProtocol, Client>> = {};
  private acceptors: Acceptor[] | null | undefined;
  private refusedLogin: QueuescopeError | null = null;

  constructor(private readonly node: ArtemisNode) {
    const answered = (protocol: ScanProtocol) => () => void (this.served[protocol] = true);
    this.amqp = new ConnectionPool(async (signal) => {
      const open = () => AmqpConnection.open(node.endpoint, ownClientPrefix, signal, answered('amqp'));
      const connection = await this.logIn(open);
      return this.proven(connection, connection.rhea.container_id, signal);
    });
    this.core = new ConnectionPool(async (signal) => {
      const open = () => CoreConnection.open(node.endpoint, ownClientPrefix, signal, answered('core'));
      return this.proven(await this.logIn(open), undefined, signal);
    });
  }

  /** Both protocols and the scan thread send one password, and brokers lock out a user who keeps failing. */
  async logIn<T>(dial: () => Promise<T>): Promise<T> {
    if (this.refusedLogin) throw this.refusedLogin;
    const outcome = await settle(dial());
    if (!outcome.ok && outcome.error.kind === 'login') this.refusedLogin = outcome.error;
    return unwrap(outcome);
  }

  get exist(): boolean {
    return amqpUrlOf(this.node.endpoint) !== undefined;
  }

  /**
   * `undefined` if only connecting can tell. A port that the connection names for the protocol is assumed to serve it.
   */
  knows(protocol: ScanProtocol): boolean | undefined {
    return this.exist && (this.node.endpoint[keys[protocol]] !== undefined || this.served[protocol]);
  }

  /** Rejects where the port answers in no protocol. */
  async serves(protocol: ScanProtocol, signal: AbortSignal): Promise<boolean> {
    const known = this.knows(protocol);
    if (known !== undefined) return known;
    const giveUp = new AbortController();
    const attempt = settle(this.visit(protocol, AbortSignal.any([signal, giveUp.signal])));
    const within = (ms: number) => Promise.race([attempt, sleep(ms, undefined, { ref: false })]);
    try {
      const early = await within(doubtAfterMs);
      if (early?.ok === false && !isKind(early.error, 'unreachable', 'unexpected-reply')) throw early.error;
      if (!this.served[protocol]) await this.visit(protocol === 'core' ? 'amqp' : 'core', signal);
      if (!this.served[protocol]) await within(lastChanceMs);
      if (signal.aborted || this.served[protocol]) {
        const outcome = await attempt;
        if (!outcome.ok) throw outcome.error;
      }
      return (this.served[protocol] ??= false);
    } finally {
      giveUp.abort();
    }
  }

  /** What the acceptor behind a protocol's port takes off names. Ask the result about no others than `names`. */
  async prefixes(protocol: ScanProtocol, names: readonly string[], signal: AbortSignal): Promise<Prefixes> {
    if (this.acceptors === undefined) this.acceptors = await readAcceptors(this.node, signal);
    const all = this.acceptors;
    if (!all) return new Prefixes(await this.probe(protocol, names, signal), keys[protocol]);
    const matters = all.some((acceptor) => prefixesOf(acceptor).length > 0);
    const port = matters ? await this.ownPort(protocol, signal) : undefined;
    const own = all.filter((acceptor) => String(acceptor.port) === port);
    return new Prefixes(own.length > 0 ? own : all, keys[protocol]);
  }

  /** Why messages cannot travel in a protocol that `serves` has denied. */
  lacking(protocol: ScanProtocol): QueuescopeError {
    const place = amqpUrlOf(this.node.endpoint)?.host;
    const other = labels[protocol === 'core' ? 'amqp' : 'core'];
    return place === undefined
      ? unsupported('Whole messages come over a messaging port, and this connection names none.', {
          suggests: 'testConnection',
          nextStep: 'Add "brokerUrl" or "amqpUrl" to it.',
        })
      : unsupported(
          `The port ${place} serves ${other}, but not ${labels[protocol]}.`,
          `Add "${keys[protocol]}" to the connection, with a port that serves ${labels[protocol]}.`,
        );
  }

  /** Logs in afresh, even after a refused login or a silence, so call it only for a user's action. */
  async check(signal: AbortSignal): Promise<ServedPort[]> {
    this.served = {};
    this.refusedLogin = null;
    await Promise.all([this.amqp.reset(), this.core.reset()]);
    const ports = new Map<string, ServedPort['protocols']>();
    const urls = { core: brokerUrlOf(this.node.endpoint), amqp: amqpUrlOf(this.node.endpoint) };
    // A port that was named for a protocol goes first, so that an error is about that one.
    const protocols: ScanProtocol[] = this.knows('core') ? ['core', 'amqp'] : ['amqp', 'core'];
    for (const protocol of protocols) {
      const place = urls[protocol]?.host;
      if (place === undefined || !(await this.serves(protocol, signal))) continue;
      await this.visit(protocol, signal);
      ports.set(place, [...(ports.get(place) ?? []), labels[protocol]].sort().reverse());
    }
    return [...ports].map(([place, protocols]) => ({ place, protocols }));
  }

  async close(): Promise<void> {
    await Promise.all([this.amqp.close(), this.core.close()]);
  }

  /** Only Core can ask what becomes of a name without creating it. */
  private async probe(protocol: ScanProtocol, names: readonly string[], signal: AbortSignal) {
    const { endpoint } = this.node;
    const isCorePort = protocol === 'core' || amqpUrlOf(endpoint)?.host === brokerUrlOf(endpoint)?.host;
    if (!isCorePort || !(await this.serves('core', signal))) return null;
    const connection = await this.core.take(signal);
    return probeAcceptor(connection, names, signal).finally(() => this.core.giveBack(connection));
  }

  /** The broker's end of a connection. Behind a proxy or a container it is not the port that we dial. */
  private async ownPort(protocol: ScanProtocol, signal: AbortSignal): Promise<string | undefined> {
    if (!this.listed[protocol] && (await this.serves(protocol, signal))) await this.visit(protocol, signal);
    const dialled = (protocol === 'core' ? brokerUrlOf : amqpUrlOf)(this.node.endpoint);
    return /:(\d+)$/.exec(String(this.listed[protocol]?.localAddress))?.[1] ?? dialled?.port;
  }

  private async findClient(
    list: string,
    field: string,
    value: string,
    signal: AbortSignal,
  ): Promise<Client | undefined> {
    const options = JSON.stringify({ field, operation: 'EQUALS', value });
    const reply = await this.node.management.call(
      broker,
      `${list}(java.lang.String,int,int)`,
      [options, 1, 200],
      signal,
    );
    return readJsonReply(clientsSchema, reply, 'list of clients').data.find((row) => row[field] === value);
  }

  private async visit(protocol: ScanProtocol, signal: AbortSignal): Promise<void> {
    if (protocol === 'core') this.core.giveBack(await this.core.take(signal));
    else this.amqp.giveBack(await this.amqp.take(signal));
  }

  private async proven<Connection extends AmqpConnection | CoreConnection>(
    connection: Connection,
    containerId: string | undefined,
    signal: AbortSignal,
  ): Promise<Connection> {
    const port = { clientId: connection.clientId, place: connection.place, containerId };
    await this.prove(port, signal).catch(rethrowAfter(() => connection.close()));
    return connection;
  }

  /**
   * If the port led to another broker, the checks made through management would not protect it, and a browse could
   * create a queue.
   */
  async prove(port: DialledPort, signal: AbortSignal): Promise<void> {
    // A new connection may follow a restart, with other acceptors.
    this.acceptors = undefined;
    if (await this.isListed(port, signal)) return;
    const { amqpUrl, brokerUrl } = this.node.endpoint;
    const key = brokerUrl && (!amqpUrl || port.containerId === undefined) ? 'brokerUrl' : 'amqpUrl';
    throw unsafe(
      `The port ${port.place} leads to another broker than the management address does.`,
      `Correct "${key}" or "managementUrl", so that both name one node.`,
    );
  }

  private async isListed(port: DialledPort, signal: AbortSignal): Promise<boolean> {
    const { identity, endpoint } = this.node;
    const lists = async (list: string, field: 'clientID' | 'id') => {
      const row = await this.findClient(list, field, port.clientId, signal);
      if (!row) return false;
      this.listed[port.containerId === undefined ? 'core' : 'amqp'] =
        field === 'id'
          ? await this.findClient('listConnections', 'connectionID', String(row.connectionID), signal)
          : row;
      return true;
    };
    try {
      // An older broker cannot find a Core connection by its client id, which is also the name of its session.
      return (
        (await lists('listConnections', 'clientID')) ||
        (port.containerId === undefined && (await lists('listSessions', 'id')))
      );
    } catch (error) {
      if (!isKind(error, 'not-permitted')) throw error;
      // A broker may give its node id as its container id, which is proof enough for a role that cannot list connections.
      if (port.containerId === identity.id) return true;
      if (port.containerId !== undefined || amqpUrlOf(endpoint)?.host !== port.place) throw error;
      await this.visit('amqp', signal);
      return true;
    }
  }
}
