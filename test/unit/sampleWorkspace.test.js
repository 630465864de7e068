import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { connectionsFor } from '../support/connections.js';
import { root } from '../support/paths.js';

describe('the sample workspace', () => {
  it('reaches the lab through its variables, without a question', async () => {
    const variables = {
      SHOP_MANAGEMENT_URL: 'http://127.0.0.1:40001/jolokia',
      SHOP_AMQP_URL: 'amqp://127.0.0.1:40002',
      SHOP_USER: 'lab',
      SHOP_PASSWORD: 'generated',
    };
    const dialled = [];
    const connect = async (endpoint) => {
      dialled.push(endpoint);
      throw new Error('Dialled.');
    };
    const file = await readFile(path.join(root, 'sample/.vscode/queuescope.json'), 'utf8');
    const stack = connectionsFor(file, [{ kind: 'artemis', connect }], undefined, { variables });
    const caller = { signal: new AbortController().signal, interactive: true };
    await assert.rejects(stack.sessions.use(stack.registry.byName('shop'), undefined, caller, assert.fail), /Dialled/);
    await stack.dispose();

    const [{ managementUrl, amqpUrl, login }] = dialled;
    assert.deepEqual([managementUrl, amqpUrl, login.user, login.password], Object.values(variables));
    assert.deepEqual(stack.asked, []);
  });
});
