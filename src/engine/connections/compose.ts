import type { BrokerDriver } from '../../model/capabilities/adapter';
import type { BrowseHarmLog } from '../../model/capabilities/browsing';
import type { ConnectionProfile } from '../../model/connection/profile';
import type { Caller } from '../host';
import { type Checkup, checkConnection } from './checkup';
import type { ConnectionHost } from './host';
import { ConnectionRegistry } from './registry';
import { Sessions } from './sessions';

export type { ConnectionHost };

export interface Connections {
  registry: ConnectionRegistry;
  sessions: Sessions;
  test(profile: ConnectionProfile, caller: Caller): Promise<Checkup>;
}

export function composeConnections(
  host: ConnectionHost,
  drivers: BrokerDriver[],
  harmOf: (connection: string) => BrowseHarmLog,
): Connections {
  const registry = new ConnectionRegistry(host.variables);
  const sessions = new Sessions(registry, host, drivers, harmOf);
  return { registry, sessions, test: (profile, caller) => checkConnection(sessions, profile, caller) };
}
