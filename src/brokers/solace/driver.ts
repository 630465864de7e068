import type { BrokerAdapter, BrokerDriver, ServedPort } from '../../model/capabilities/adapter';
import type { BrowseDamageLog } from '../../model/capabilities/browsing';
import type { Endpoint } from '../../model/connection/endpoint';
import { hostAndPort, placeOf } from '../../model/connection/address';
import { invalid, isKind, QueuescopeError, rethrowAfter, settle, toQueuescopeError } from '../../base/errors';
import type { BrokerIdentity } from '../../model/topology';
import { HttpClient } from '../../transport/http/client';
import { RequestPace } from '../../transport/http/pace';
import { textIn } from '../native';
import { Bodies } from './bodies/bodies';
import { ClientPort, suggestAmqpUrl } from './bodies/clientPort';
import type { Verdict } from './bodies/copyLink';
import { solaceBrowsing } from './browsing';
import { solaceInventory } from './inventory';
import { solaceMonitoring } from './monitoring';
import { Semp } from './semp';
import { openVpn, readVpn, type Vpn } from './vpn';
import { solaceWrites } from './writes';

const product = 'Solace PubSub+';

/** Solace's own guidance, since the broker sets no limit and management competes with messaging. */
export const mostRequestsPerSecond = 10;

async function sempVersionOf(semp: Semp, url: URL, signal: AbortSignal): Promise<string> {
  try {
    return textIn(await semp.one(['about', 'api'], signal), 'sempVersion') ?? '2';
  } catch (cause) {
    if (!isKind(cause, 'unexpected-reply', 'not-found', 'unsupported')) throw cause;
    const problem = `No SEMP v2 API was found at ${hostAndPort(url)}. ${toQueuescopeError(cause).problem}`;
    throw new QueuescopeError('not-management', problem, {
      nextStep: 'Give the management port, which is usually 8080, or 943 with https on Solace Cloud.',
      cause,
    });
  }
}

/** An upgrade or another port may change whether a link browses, so the verdict belongs to both. */
function bodiesOf(vpn: Vpn, endpoint: Endpoint, log: BrowseDamageLog, broker: { id: string; version: string }) {
  const port = ClientPort.of(vpn, endpoint);
  if (!port) return undefined;
  const key = [broker.id, port.place, broker.version].join(' ');
  const verdict: Verdict = { get: () => log.verdictOn(key), set: (found) => log.recordVerdict(key, found) };
  return new Bodies({ vpn, port, verdict });
}

async function adapterOn(
  semp: Semp,
  url: URL,
  endpoint: Endpoint,
  log: BrowseDamageLog,
  signal: AbortSignal,
): Promise<BrokerAdapter> {
  const sempVersion = await sempVersionOf(semp, url, signal);
  const vpn = await openVpn(semp, endpoint.vpn, sempVersion, signal);
  // A login that is confined to one message VPN may not read this.
  const broker = await settle(semp.one([], signal, 'version'));
  const version = (broker.ok ? textIn(broker.value, 'version') : null) ?? `(SEMP ${sempVersion})`;
  // SEMP v2 gives a broker no id, so its address has to do.
  const id = `${placeOf(url.href)}/${vpn.name}`;
  const identify = async (signal: AbortSignal): Promise<BrokerIdentity> => {
    const { state } = await readVpn(vpn, signal, 'msgVpnName,state');
    return { id, name: vpn.name, product, version, role: state === 'standby' ? 'backup' : 'active' };
  };
  const bodies = bodiesOf(vpn, endpoint, log, { id, version });
  const port = bodies?.parts.port;
  return {
    identify,
    reads: {
      inventory: solaceInventory(vpn),
      monitoring: solaceMonitoring(vpn),
      browsing: solaceBrowsing(vpn, bodies),
    },
    writes: solaceWrites(vpn, bodies),
    suggestAmqpUrl: (signal) => suggestAmqpUrl(vpn, url, signal),
    async checkMessaging(signal) {
      await port?.pool.reset();
      return port?.use(signal, ({ place }) => Promise.resolve<ServedPort[]>([{ place, protocols: ['AMQP'] }])) ?? [];
    },
    async close() {
      bodies?.known.clear();
      await Promise.all([port?.pool.close(), semp.close()]);
    },
  };
}

export function solaceDriver(requestsPerSecond = mostRequestsPerSecond): BrokerDriver {
  /** Connections to several message VPNs of one broker share its allowance. */
  const paces = new Map<string, RequestPace>();
  return {
    kind: 'solace',
    label: product,

    async connect(endpoint, log, signal) {
      if (!endpoint.managementUrl) throw invalid('A Solace connection needs "managementUrl".');
      const url = new URL(endpoint.managementUrl);
      const pace = paces.get(placeOf(url.href)) ?? new RequestPace(requestsPerSecond);
      paces.set(placeOf(url.href), pace);
      const semp = new Semp(await HttpClient.open(url, endpoint), pace);
      return adapterOn(semp, url, endpoint, log, signal).catch(rethrowAfter(() => semp.close()));
    },
  };
}
