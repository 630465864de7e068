import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { shopLayout } from '../../../../src/features/lab/shopLayout.ts';
import * as failed from '../../../../src/features/lab/shopFailures.ts';
import { runningLab } from '../../../../src/features/lab/walkthrough.ts';
import { connectionsFor } from '../../../support/connections.js';
import { memoryFiles } from '../../../support/memoryFiles.js';
import { root } from '../../../support/paths.js';

const files = Object.fromEntries(
  readdirSync(path.join(root, 'sample'), { recursive: true })
    .filter((file) => /^(src|messages).*\./.test(file))
    .map((file) => [file.replaceAll('\\', '/'), readFileSync(path.join(root, 'sample', file), 'utf8')]),
);

describe('the sample workspace', () => {
  it("has the lines that the lab's stack traces name", () => {
    const linesOf = (make) =>
      [...make(1).application_properties.stackTrace.matchAll(/at (com\.example[\w.]+)\.\w+\(\w+\.java:(\d+)\)/g)]
        .map(([, type, line]) => files[`src/main/java/${type.replaceAll('.', '/')}.java`].split('\n')[line - 1])
        .join('\n');
    assert.match(
      linesOf(failed.timedOutPayment),
      /^.*throw new GatewayException.*\n.*gateway\.authorise.*\n.*getResponseCode.*$/,
    );
    assert.match(linesOf(failed.unroundedPayment), /^.*longValueExact.*\n.*minorUnits.*\n.*gateway\.authorise.*$/);
    assert.match(linesOf(failed.unreadablePayment), /^.*json\.readValue.*$/);
  });

  it("names the lab's queues, but for its one deliberate slip", async () => {
    const { usages } = await memoryFiles(files).finder.everywhere(null, () => undefined, new AbortController().signal);
    const addresses = [
      ...Object.values(files)
        .join()
        .matchAll(/"address": "(.+?)"/g),
    ].map(([, name]) => name);
    const names = [...usages.map(({ name }) => name), ...addresses];
    assert.deepEqual([usages.length, addresses.length], [8, 4]);
    assert.deepEqual(
      names.filter((name) => !shopLayout.addresses.includes(`name="${name}"`)),
      ['inventroy'],
    );
  });

  it('reaches the lab through its variables, without a question, and is the lab of the walkthrough', async () => {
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
    const profiles = stack.registry.list();
    assert.deepEqual(runningLab(profiles, '${env:SHOP_MANAGEMENT_URL}'), {
      connection: profiles[0].id,
      deadLetters: 'DLQ',
    });
    assert.equal(runningLab(profiles, undefined), undefined);
    await stack.dispose();

    const [{ managementUrl, amqpUrl, login }] = dialled;
    assert.deepEqual([managementUrl, amqpUrl, login.user, login.password], Object.values(variables));
    assert.deepEqual(stack.asked, []);
  });
});
