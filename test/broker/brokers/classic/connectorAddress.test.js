import assert from 'node:assert/strict';
import { classicDriver } from '../../../../src/brokers/classic/driver.ts';
import { sharedClassic } from '../../../support/classic.js';
import { connectionsFor } from '../../../support/connections.js';

const quiet = { signal: new AbortController().signal, interactive: false };

describe("Classic's connector list", () => {
  it('gives Test Connection the OpenWire address, which is not dialled', async () => {
    const broker = await sharedClassic();
    const entry = broker.connection({ name: 'it', amqpUrl: undefined, brokerUrl: undefined });
    const stack = connectionsFor({ connections: [entry] }, [classicDriver]);
    try {
      const before = await broker.read('TotalConnectionsCount');
      const { ok, nodes } = await stack.test(stack.registry.byName('it'), quiet);
      const { status, ports, suggestedBrokerUrl } = nodes[0].messaging;
      assert.deepEqual([ok, status, ports], [true, 'absent', []]);
      assert.equal(suggestedBrokerUrl, `tcp://127.0.0.1:${broker.ports.openwire}`);
      assert.equal(await broker.read('TotalConnectionsCount'), before);
    } finally {
      stack.dispose();
    }
  });
});
