import * as z from 'zod';
import type { DialledPort } from '../../../core/capabilities/scanning';
import { isKind, QueuescopeError } from '../../../core/errors';
import { AmqpConnection } from '../../../transport/amqp/connection';
import { broker } from '../management';
import { type ArtemisNode, ownClientPrefix } from '../node';
import { readJsonReply } from './queueControl';

const connectionsSchema = z.object({ data: z.array(z.object({ clientID: z.string().nullish() })) });

/** Logs in to the AMQP port, and proves that it leads to the broker that management speaks for. */
export async function dialSameBroker(node: ArtemisNode, signal: AbortSignal): Promise<AmqpConnection> {
  const connection = await AmqpConnection.open(node.endpoint, ownClientPrefix, signal);
  try {
    const { clientId, place } = connection;
    await proveSameBroker(node, { clientId, place, containerId: connection.rhea.container_id }, signal);
    return connection;
  } catch (error) {
    await connection.close();
    throw error;
  }
}

/** On any other broker, management's checks would hold nothing back, and a browse could create a queue. */
export async function proveSameBroker(node: ArtemisNode, port: DialledPort, signal: AbortSignal): Promise<void> {
  if (await isListed(node, port, signal)) return;
  throw new QueuescopeError(
    'unsafe',
    `The AMQP port ${port.place} leads to another broker than the management address does.`,
    { nextStep: 'Correct "amqpUrl" or "managementUrl", so that both name one node.' },
  );
}

async function isListed(node: ArtemisNode, port: DialledPort, signal: AbortSignal): Promise<boolean> {
  const options = JSON.stringify({ field: 'clientID', operation: 'EQUALS', value: port.clientId });
  try {
    const reply = await node.management.call(
      broker,
      'listConnections(java.lang.String,int,int)',
      [options, 1, 200],
      signal,
    );
    const { data } = readJsonReply(connectionsSchema, reply, 'list of connections');
    return data.some(({ clientID }) => clientID === port.clientId);
  } catch (error) {
    // A broker may give its node id as its container id, which is proof enough for a role that cannot list connections.
    if (isKind(error, 'not-permitted') && port.containerId === node.identity.id) return true;
    throw error;
  }
}
