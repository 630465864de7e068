import { unsafe } from '../../../base/errors';
import type { Endpoint } from '../../../model/connection/endpoint';
import { AmqpConnection, type AmqpPool } from '../../../transport/amqp/connection';
import { amqpUrlOf } from '../../../transport/messagingUrls';
import { ownClientPrefix } from '../../../transport/ownClient';
import { ConnectionPool } from '../../../transport/pool';
import { lookFor } from '../../afterWrite';
import { flagIn, numberIn, textIn, type Native } from '../../native';
import { readVpn, type Vpn } from '../vpn';

/** Without this prefix, an address may be taken for a topic. */
export const addressOf = (queue: string): string => `queue://${queue}`;

/** The AMQP port of a message VPN. No link is attached before SEMP has shown our client in that VPN. */
export class ClientPort {
  readonly pool: AmqpPool = new ConnectionPool((signal) => this.dial(signal));
  /** The client username that the broker last took us for. */
  username: string | null = null;
  private readonly endpoint: Endpoint;

  /** `undefined` where the connection has no `amqpUrl`. */
  static of(vpn: Vpn, endpoint: Endpoint): ClientPort | undefined {
    const url = amqpUrlOf(endpoint);
    return url && new ClientPort(vpn, endpoint, url.host);
  }

  private constructor(
    private readonly vpn: Vpn,
    { login, amqpLogin, ...endpoint }: Endpoint,
    readonly place: string,
  ) {
    // Management users are not client usernames, so their password or token never goes to this port.
    this.endpoint = { ...endpoint, amqpLogin: amqpLogin === login ? undefined : amqpLogin };
  }

  async use<T>(signal: AbortSignal, work: (connection: AmqpConnection) => Promise<T>): Promise<T> {
    const connection = await this.pool.take(signal);
    return work(connection).finally(() => this.pool.giveBack(connection));
  }

  /** Each VPN has ports of its own, and a bind in another one could create a queue there. */
  private async dial(signal: AbortSignal): Promise<AmqpConnection> {
    const startedAt = performance.now();
    const connection = await AmqpConnection.open(this.endpoint, ownClientPrefix, signal);
    try {
      const client = await lookFor(async () => {
        const where = `uptime<${Math.ceil((performance.now() - startedAt) / 1000) + 5}`;
        return this.oursAmong(await this.vpn.semp.all([...this.vpn.path, 'clients'], signal, { where }), connection);
      });
      if (!client) {
        throw unsafe(
          `The AMQP port ${this.place} took the login, but SEMP shows no such client in the message VPN ${this.vpn.name}.`,
          'Each message VPN has an AMQP port of its own: check "amqpUrl".',
        );
      }
      this.username = textIn(client, 'clientUsername');
      return connection;
    } catch (error) {
      await connection.close();
      throw error;
    }
  }

  /** How a broker names an AMQP client is not documented, so one that has just come with our username will do. */
  private oursAmong(recent: Native[], { clientId }: AmqpConnection): Native | undefined {
    const user = this.endpoint.amqpLogin?.user.toLowerCase();
    const hasOurUser = (client: Native) =>
      [textIn(client, 'originalClientUsername'), textIn(client, 'clientUsername')].some(
        (name) => user === undefined || name?.toLowerCase() === user,
      );
    return recent.find((client) => textIn(client, 'clientName')?.includes(clientId)) ?? recent.find(hasOurUser);
  }
}

/** The VPN's own AMQP port on the host of its management, with TLS where that is on. */
export async function suggestAmqpUrl(vpn: Vpn, management: URL, signal: AbortSignal): Promise<string | null> {
  const native = await readVpn(vpn, signal);
  const ports = [
    ['amqps', numberIn(native, 'serviceAmqpTlsListenPort'), flagIn(native, 'serviceAmqpTlsUp')],
    ['amqp', numberIn(native, 'serviceAmqpPlainTextListenPort'), flagIn(native, 'serviceAmqpPlainTextUp')],
  ] as const;
  const [scheme, port] = ports.find(([, port, isUp]) => port && isUp) ?? [];
  return scheme ? `${scheme}://${management.hostname}:${port}` : null;
}
