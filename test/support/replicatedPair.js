import assert from 'node:assert/strict';
import { eventually, freePorts, startBroker } from './brokers.js';

/** A primary and its replicating backup, in sync. `nodes` is for a connection, with the backup first. Call `stop()`. */
export async function startReplicatedPair() {
  const ports = await freePorts(2);
  const start = (role, own, other) =>
    startBroker({
      name: role,
      password: 'shared-by-both',
      ports: { amqp: own },
      retention: false,
      core: { 'cluster-user': 'cluster', 'cluster-password': 'cluster-secret' },
      xml: `<ha-policy><replication><${role}>${role === 'backup' ? '<vote-retries>1</vote-retries>' : ''}</${role}></replication></ha-policy>
        <connectors><connector name="own">tcp://127.0.0.1:${own}</connector><connector name="other">tcp://127.0.0.1:${other}</connector></connectors>
        <cluster-connections><cluster-connection name="pair"><connector-ref>own</connector-ref>
          <static-connectors><connector-ref>other</connector-ref></static-connectors></cluster-connection></cluster-connections>`,
    });
  const [primary, backup] = await Promise.all([start('primary', ...ports), start('backup', ...ports.toReversed())]);
  await eventually(async () => assert.equal(await backup.read('ReplicaSync'), true));
  const nodes = [backup, primary].map(({ name, managementUrl, amqpUrl }) => ({ name, managementUrl, amqpUrl }));
  return { primary, backup, nodes, stop: () => Promise.all([primary.stop(), backup.stop()]) };
}
