import type { BrokerDriver } from '../../model/capabilities/adapter';
import { hostAndPort, placeOf } from '../../model/connection/address';
import { invalid, isKind, QueuescopeError, toQueuescopeError } from '../../base/errors';
import type { BrokerIdentity } from '../../model/topology';
import { HttpClient } from '../../transport/http/client';
import { textIn } from '../native';
import { part } from './clusters';
import { ftlInventory } from './inventory';
import { ftlMonitoring } from './monitoring';
import { clustersSchema, serversSchema } from './replies';
import { WebApi } from './webApi';
import { ftlWrites } from './writes';

const product = 'TIBCO FTL';

/** Doubles as the proof that this is an FTL server. */
async function versionOf(api: WebApi, signal: AbortSignal): Promise<string> {
  const [first] = await api.get(['clusters'], clustersSchema, signal);
  const servers = first && (await part(api.get(['clusters', first.name, 'servers'], serversSchema, signal)));
  const version = servers?.ok ? textIn(servers.value[0], 'version') : null;
  return /\d+(\.\d+)+/.exec(version ?? '')?.[0] ?? '(version unknown)';
}

export const ftlDriver: BrokerDriver = {
  kind: 'ftl',
  label: product,

  async connect(endpoint, _harm, signal) {
    if (!endpoint.managementUrl) throw invalid('An FTL connection needs "managementUrl".');
    const url = new URL(endpoint.managementUrl);
    const api = new WebApi(await HttpClient.open(url, endpoint));
    const version = await versionOf(api, signal).catch(async (cause: unknown) => {
      await api.close();
      if (!isKind(cause, 'not-found', 'unexpected-reply', 'unsupported', 'invalid-input')) throw cause;
      const problem = `No FTL web API was found at ${hostAndPort(url)}. ${toQueuescopeError(cause).problem}`;
      throw new QueuescopeError('not-management', problem, {
        nextStep: 'Give the address of an FTL server of version 6 or later.',
        cause,
      });
    });
    // The web API gives a server no id, so its address has to do.
    const identity: BrokerIdentity = { id: placeOf(url.href), name: null, product, version, role: 'active' };
    return {
      identify: async (signal) => (await api.get(['clusters'], clustersSchema, signal), identity),
      reads: { inventory: ftlInventory(api), monitoring: ftlMonitoring(api) },
      writes: ftlWrites(api),
      close: () => api.close(),
    };
  },
};
