import type { BrokerDriver } from '../../model/capabilities/adapter';
import type { Endpoint } from '../../model/connection/endpoint';
import type { BrokerIdentity } from '../../model/topology';
import { connectAmqpManagement } from './amqpManagement';
import { Fields } from './fields';
import { ArtemisForecasting } from './forecasting';
import { connectJolokia } from './jolokiaManagement';
import { broker, type Management } from './management';
import { ArtemisBrowsing } from './messages/browsing';
import { ArtemisMonitoring } from './monitoring';
import type { ArtemisNode } from './node';
import { InventoryWithoutOwn } from './ownQueues';
import { ArtemisTailing } from './tail/tailing';
import { artemisWrites } from './writes/brokerWrites';
import { rethrowAfter } from '../../base/errors';
import { readFigures } from './figures';
import { requireSupported } from './versions';

const product = 'Apache Artemis';

/** Jolokia where the connection has its address, since that also reaches a backup and knows what a role may do. */
export function connectManagement(endpoint: Endpoint, signal: AbortSignal): Promise<Management> {
  return endpoint.managementUrl ? connectJolokia(endpoint, signal) : connectAmqpManagement(endpoint, signal);
}

/** The version comes first, since it says what else can be asked for. */
async function identify(management: Management, signal: AbortSignal, known?: string): Promise<BrokerIdentity> {
  const version = known ?? new Fields(await management.read(broker, ['Version'], signal)).required('Version');
  const node = { management, identity: { version } };
  requireSupported(node);
  const row = await readFigures(node, broker, ['NodeID', 'Name', 'Version', 'Active'], signal);
  if (row.required('Version') !== version) return identify(management, signal, row.required('Version'));
  return {
    // A backup has no id until it has met its primary.
    id: row.text('NodeID') ?? '',
    name: row.text('Name'),
    product,
    version,
    role: row.flag('Active') ? 'active' : 'backup',
  };
}

export const artemisDriver: BrokerDriver = {
  kind: 'artemis',
  label: product,

  async connect(endpoint, harm, signal) {
    const management = await connectManagement(endpoint, signal);
    const identity = await identify(management, signal).catch(rethrowAfter(() => management.close()));
    const node: ArtemisNode = { endpoint, management, harm, holdsMalformed: new Set(), identity };
    const browsing = new ArtemisBrowsing(node);
    const stats = { inventory: new InventoryWithoutOwn(node), monitoring: new ArtemisMonitoring(node) };
    return {
      identify: async (signal) => (node.identity = await identify(management, signal, node.identity.version)),
      checkMessaging: (signal) => browsing.ports.check(signal),
      reads: { ...stats, browsing, forecasting: new ArtemisForecasting(node, stats) },
      writes: artemisWrites(node, browsing),
      tailing: new ArtemisTailing(node, browsing.ports),
      close: async () => {
        await Promise.all([browsing.ports.close(), management.close()]);
      },
    };
  },
};
