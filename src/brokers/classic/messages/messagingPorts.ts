import type { ServedPort } from '../../../model/capabilities/adapter';
import { unsafe } from '../../../base/errors';
import { AmqpConnection, type AmqpPool } from '../../../transport/amqp/connection';
import { OpenWireConnection, type OpenWirePool } from '../../../transport/openwire/connection';
import { ownClientPrefix } from '../../../transport/ownClient';
import { ConnectionPool } from '../../../transport/pool';
import { readConnections, rowsOf } from '../inventory';
import type { ClassicNode } from '../node';
import { hiddenConnections } from '../suppressed';

export interface Reader {
  node: ClassicNode;
  ports: ClassicPorts;
}

/** A broker's AMQP and OpenWire ports. Their connections are logged in, and verified to lead to that broker. */
export class ClassicPorts {
  readonly amqp: AmqpPool;
  readonly openWire: OpenWirePool;

  constructor(private readonly node: ClassicNode) {
    this.amqp = new ConnectionPool(async (signal) =>
      this.proven(await AmqpConnection.open(node.endpoint, ownClientPrefix, signal), 'amqpUrl', signal),
    );
    this.openWire = new ConnectionPool(async (signal) =>
      this.proven(await OpenWireConnection.open(node.endpoint, ownClientPrefix, signal), 'brokerUrl', signal),
    );
  }

  /** Logs in afresh, even after a refused login, so call it only for a user's action. */
  async check(signal: AbortSignal): Promise<ServedPort[]> {
    const { brokerUrl, amqpUrl } = this.node.endpoint;
    const ports = new Map<string, ServedPort['protocols']>();
    const visit = async <Connection extends AmqpConnection | OpenWireConnection>(
      pool: ConnectionPool<Connection>,
      protocol: 'OpenWire' | 'AMQP',
    ) => {
      await pool.reset();
      const connection = await pool.take(signal);
      pool.giveBack(connection);
      ports.set(connection.place, [...(ports.get(connection.place) ?? []), protocol]);
    };
    if (brokerUrl) await visit(this.openWire, 'OpenWire');
    if (amqpUrl) await visit(this.amqp, 'AMQP');
    return [...ports].map(([place, protocols]) => ({ place, protocols }));
  }

  async close(): Promise<void> {
    await Promise.all([this.amqp.close(), this.openWire.close()]);
  }

  private async proven<Connection extends AmqpConnection | OpenWireConnection>(
    connection: Connection,
    key: string,
    signal: AbortSignal,
  ): Promise<Connection> {
    const { management } = this.node;
    try {
      const [answer] = await management.bulk([readConnections(management, ['ClientId'], connection.clientId)], signal);
      if (rowsOf(answer).length > 0) return connection;
      const hidden = await hiddenConnections(this.node, signal);
      if (hidden && connection instanceof AmqpConnection) {
        throw unsafe(
          `The broker's suppressMBean hides its connections, so nothing shows that the port ${connection.place} leads to it.`,
          'Use "brokerUrl" in place of "amqpUrl".',
        );
      }
      if (hidden && connection instanceof OpenWireConnection && hidden.brokerId === (await connection.brokerId(signal)))
        return connection;
      const problem = `The broker that management speaks for does not list the connection to the port ${connection.place}, so that may lead to another broker.`;
      throw unsafe(problem, `Correct "${key}" or "managementUrl", so that both name one broker.`);
    } catch (error) {
      await connection.close();
      throw error;
    }
  }
}
