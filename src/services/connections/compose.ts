import type { BrokerDriver } from '../../core/capabilities/adapter';
import type { BrowseHarmLog } from '../../core/capabilities/browsing';
import type { ConnectionProfile } from '../../core/connection/profile';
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
