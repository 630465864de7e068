import type { BrowseDamageLog } from '../../model/capabilities/browsing';
import type { Endpoint } from '../../model/connection/endpoint';
import type { BrokerIdentity } from '../../model/topology';
import { ownClientPrefix } from '../../transport/ownClient';
import type { Management } from './management';

/** What every part of the adapter knows about the node that it speaks to. */
export interface ArtemisNode {
  endpoint: Endpoint;
  management: Management;
  /** The identity as it was last read. */
  identity: BrokerIdentity;
  harm: BrowseDamageLog;
  /** The queues where a listing has met a malformed Core message. */
  holdsMalformed: Set<string>;
}

/** The client id prefix of a connection whose only consumer is on its own reply queue. */
export const managementClientPrefix = `${ownClientPrefix}management-`;
