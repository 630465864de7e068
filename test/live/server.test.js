/** The read-only adapter contract, on a server that the user names. There is no default address. */
import { resolve } from 'node:path';
import { brokerKinds } from '../../src/model/connection/endpoint.ts';
import { readOnlyContract } from '../support/adapterContract.js';

const variable = (name) => process.env[`QUEUESCOPE_LIVE_${name}`] || undefined;
const [kind, managementUrl, token, ca] = ['KIND', 'URL', 'TOKEN', 'CA'].map(variable);

if (!managementUrl || !brokerKinds.includes(kind)) {
  throw new Error(
    `Set QUEUESCOPE_LIVE_URL to your server's management address, and QUEUESCOPE_LIVE_KIND to one of ${brokerKinds.join(', ')}. ` +
      'As needed, also set QUEUESCOPE_LIVE_USER and _PASSWORD, or _TOKEN, and _VPN and _CA.',
  );
}

const login = token ? { auth: 'bearer', password: token } : { user: variable('USER'), password: variable('PASSWORD') };
const connection = {
  name: 'live',
  kind,
  managementUrl,
  vpn: variable('VPN'),
  tls: ca && { ca: resolve(ca) },
  ...login,
};

readOnlyContract(`your ${kind} server`, { start: () => ({ connection }) });
