import { createHash } from 'node:crypto';
import type { Endpoint } from '../../model/connection/endpoint';
import type { BrowseDamageLog } from '../../model/capabilities/browsing';
import { QueuescopeError } from '../../base/errors';
import type { BrokerIdentity } from '../../model/topology';
import { flagIn, nativeOf, textIn } from '../native';
import { type Connectors, readConnectors } from './connectors';
import { attributesOf, isMissing, type ClassicManagement, optionalAttributes, read } from './management';
import type { HeadCache } from './messages/headCache';
import type { Scheduler } from './scheduler';
import { requireSupported } from './versions';

export const product = 'ActiveMQ Classic';

/** What every part of the adapter knows about the broker that it speaks to. */
export interface ClassicNode {
  endpoint: Endpoint;
  management: ClassicManagement;
  scheduler: Scheduler;
  /** This field and the next hold the values last read. */
  identity: BrokerIdentity;
  connectors: Connectors;
  harm: BrowseDamageLog;
  /** The queues where a browser has been seen to leave no mark. */
  harmless: Set<string>;
  /** By queue, when the last message arrived that a walk has loaded, where memory stopped one. */
  reached: Map<string, number>;
  headCache: HeadCache;
}

export async function identify(
  management: ClassicManagement,
  signal: AbortSignal,
): Promise<Pick<ClassicNode, 'identity' | 'connectors'>> {
  const { broker } = management;
  // A broker that waits for the store's lock has no id yet, and fails the whole read that asks for it.
  const [always, started, transports] = await management.bulk(
    [
      read(broker, ['BrokerName', 'BrokerVersion', 'Slave', 'DataDirectory']),
      read(broker, ['BrokerId']),
      read(broker, ['TransportConnectors']),
    ],
    signal,
  );
  if (isMissing(always)) {
    throw new QueuescopeError(
      'unreachable',
      'The broker has stopped, or another has taken its port.',
      'Refresh to connect again.',
    );
  }
  const row = nativeOf({ ...attributesOf(always), ...optionalAttributes(started) });
  const name = textIn(row, 'BrokerName');
  // A generated id is new at each start but for the host's name, and a job must know its broker after a restart.
  const host = textIn(row, 'BrokerId')?.replace(/-\d+-\d+-\d+:\d+$/, '');
  const place = createHash('sha256').update(JSON.stringify([host, textIn(row, 'DataDirectory')]));
  const identity: BrokerIdentity = {
    id: `${name}-${place.digest('hex').slice(0, 12)}`,
    name,
    product,
    version: textIn(row, 'BrokerVersion') ?? 'unknown',
    role: flagIn(row, 'Slave') ? 'backup' : 'active',
  };
  requireSupported(identity);
  return { identity, connectors: readConnectors(optionalAttributes(transports).TransportConnectors) };
}
