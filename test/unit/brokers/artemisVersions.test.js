/** Releases that cannot be downloaded, played by an agent that knows a few attributes. */
import assert from 'node:assert/strict';
import { json } from 'node:stream/consumers';
import { serve } from '../../support/httpServers.js';
import { productFor } from '../../support/product.js';

async function withAgent(attributes, work) {
  const asked = [];
  const answer = ({ type, attribute }) => {
    if (type === 'version') return { status: 200, value: { agent: '1.7.0', protocol: '7.2', config: {}, info: {} } };
    if (type === 'search') return { status: 200, value: ['org.apache.activemq.artemis:broker="old"'] };
    const names = [attribute].flat();
    asked.push(...names);
    const missing = names.find((name) => !(name in attributes));
    return missing
      ? {
          status: 404,
          error_type: 'javax.management.AttributeNotFoundException',
          error: `No such attribute: ${missing}`,
        }
      : { status: 200, value: Object.fromEntries(names.map((name) => [name, attributes[name]])) };
  };
  const agent = await serve(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : { type: 'version' };
    response.end(JSON.stringify(Array.isArray(body) ? body.map(answer) : answer(body)));
  });
  const product = productFor({
    connections: [{ name: 'old', managementUrl: `${agent.url}/jolokia`, user: 'u', password: 'p' }],
  });
  try {
    await work(product, asked);
  } finally {
    product.dispose();
    agent.close();
  }
}

describe('the version of an Artemis', () => {
  it('is read first, and an older broker is told the minimum', () =>
    withAgent({ Version: '2.10.1' }, async (product, asked) => {
      await assert.rejects(product.run('listQueues'), {
        kind: 'unsupported',
        message: /needs Artemis 2\.19 or later, and this broker runs 2\.10\.1/,
      });
      assert.deepEqual([...new Set(asked)], ['Version']);
    }));

  it("costs one figure where a vendor's build lacks an attribute that its number promises", () => {
    const attributes = { Version: '2.33.0.vendor-00003', NodeID: 'n', Active: true, UptimeMillis: 7, GlobalMaxSize: 9 };
    return withAgent(attributes, async ({ engine, scope, caller }) => {
      const { uptimeMs, now, resources } = await engine.reads.stats.overview(scope, caller);
      assert.deepEqual([uptimeMs, now, resources[0].limit, resources[0].used], [7, null, 9, null]);
    });
  });
});
