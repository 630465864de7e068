import type { BrokerDriver } from '../../model/capabilities/adapter';
import { suggestBrokerUrl } from './connectorAddress';
import { ClassicForecasting } from './forecasting';
import { ClassicInventory } from './inventory';
import { connectManagement } from './management';
import { ClassicBrowsing } from './messages/browsing';
import { HeadCache } from './messages/headCache';
import { OpenWireBrowsing } from './messages/openWireBrowsing';
import { ClassicMonitoring } from './monitoring';
import { type ClassicNode, identify, product } from './node';
import { Scheduler } from './scheduler';
import { has } from './versions';
import { classicWrites } from './writes/brokerWrites';
import { rethrowAfter } from '../../base/errors';

export const classicDriver: BrokerDriver = {
  kind: 'classic',
  label: product,

  async connect(endpoint, harm, signal) {
    const management = await connectManagement(endpoint, signal);
    const known = await identify(management, signal).catch(rethrowAfter(() => management.close()));
    const node: ClassicNode = {
      endpoint,
      management,
      scheduler: new Scheduler(management, has(known.identity, 'jobDestinations')),
      harm,
      harmless: new Set(),
      reached: new Map(),
      headCache: new HeadCache(),
      ...known,
    };
    const inventory = new ClassicInventory(node);
    const browsing = new (endpoint.brokerUrl ? OpenWireBrowsing : ClassicBrowsing)(node);
    return {
      identify: async (signal) => Object.assign(node, await identify(management, signal)).identity,
      checkMessaging: (signal) => browsing.ports.check(signal),
      suggestBrokerUrl: (signal) => suggestBrokerUrl(node, signal),
      reads: {
        inventory,
        monitoring: new ClassicMonitoring(node),
        browsing,
        forecasting: new ClassicForecasting(node),
      },
      writes: classicWrites(browsing),
      close: async () => {
        await Promise.all([browsing.ports.close(), management.close()]);
      },
    };
  },
};
