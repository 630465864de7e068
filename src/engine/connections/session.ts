import type { QueuescopeError } from '../../base/errors';
import type { BrokerAdapter } from '../../model/capabilities/adapter';
import type { Endpoint } from '../../model/connection/endpoint';
import type { ConnectionProfile } from '../../model/connection/profile';
import type { BrokerIdentity } from '../../model/topology';

/** A session with no way to write. */
export interface ReadSession {
  profile: ConnectionProfile;
  node: string | null;
  identity: BrokerIdentity;
  adapter: Omit<BrokerAdapter, 'writes' | 'close'>;
  endpoint: Endpoint;
}

export interface BrokerSession extends ReadSession {
  adapter: BrokerAdapter;
}

export interface NodeState {
  name: string | null;
  location: string;
  identity: BrokerIdentity | null;
  error: QueuescopeError | null;
}
