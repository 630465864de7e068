/** The read-only adapter contract, on a server that the user names. There is no default address. */
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { brokerKinds } from '../../src/model/connection/endpoint.ts';
import { readOnlyContract } from '../support/adapterContract.js';
import { bodyRoutes } from '../support/bodyRoutes.js';
import { productFor } from '../support/product.js';

const variable = (name) => process.env[`QUEUESCOPE_LIVE_${name}`] || undefined;
const [kind, managementUrl, token, ca] = ['KIND', 'URL', 'TOKEN', 'CA'].map(variable);

if (!managementUrl || !brokerKinds.includes(kind)) {
  throw new Error(
    `Set QUEUESCOPE_LIVE_URL to your server's management address, and QUEUESCOPE_LIVE_KIND to one of ${brokerKinds.join(', ')}. ` +
      'As needed, also set QUEUESCOPE_LIVE_USER and _PASSWORD, or _TOKEN, and _VPN and _CA. For Solace’s bodies, set _AMQP_URL, _AMQP_USER and _AMQP_PASSWORD.',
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

if (kind === 'solace') {
  describe('the bodies on your solace server', () => {
    it('are had by these routes', async function () {
      this.timeout(300_000);
      const [amqpUrl, amqpUser, amqpPassword] = ['AMQP_URL', 'AMQP_USER', 'AMQP_PASSWORD'].map(variable);
      const writes = variable('SCRATCH') === '1';
      const product = productFor({
        connections: [{ ...connection, amqpUrl, amqpUser, amqpPassword, readOnly: !writes }],
      });
      const scratchQueues = async () =>
        (await product.engine.reads.stats.queues(product.scope, product.caller))
          .map(({ name }) => name)
          .filter((name) => name.startsWith('queuescope.scratch.'));
      try {
        const before = await scratchQueues();
        for (const line of await bodyRoutes(product, { writes })) console.log(`      ${line}`);
        assert.deepEqual(await scratchQueues(), before);
      } finally {
        product.dispose();
      }
    });
  });
}
