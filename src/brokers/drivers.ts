import { loadInTurn } from '../base/loading';
import type { BrokerDriver } from '../model/capabilities/adapter';
import type { BrokerKind } from '../model/connection/endpoint';

/** An adapter takes about as long to load as the engine, so each waits for its first connection. */
function onFirstUse(kind: BrokerKind, label: string, load: () => Promise<BrokerDriver>): BrokerDriver {
  let driver: Promise<BrokerDriver> | undefined;
  const loadAll = async () => (await loadInTurn([() => import('../transport/http/client'), load]))[1];
  return {
    kind,
    label,
    connect: async (...dial) => (await (driver ??= loadAll())).connect(...dial),
    dialect: async () => (await import('./dialects')).dialects[kind],
  };
}

export const drivers: BrokerDriver[] = [
  {
    ...onFirstUse('artemis', 'Apache Artemis', async () => (await import('./artemis/driver')).artemisDriver),
    carries: true,
  },
  {
    ...onFirstUse('classic', 'ActiveMQ Classic', async () => (await import('./classic/driver')).classicDriver),
    carries: true,
  },
  onFirstUse('solace', 'Solace PubSub+', async () => (await import('./solace/driver')).solaceDriver()),
  onFirstUse('ftl', 'TIBCO FTL', async () => (await import('./ftl/driver')).ftlDriver),
];
