import assert from 'node:assert/strict';
import { drivers } from '../../../src/brokers/drivers.ts';
import { connectionsFor } from '../../support/connections.js';
import { serve } from '../../support/httpServers.js';

const interactive = { signal: new AbortController().signal, interactive: true };
const page = (reason) => `<html><body><h2>HTTP ERROR 403 ${reason}</h2></body></html>`;

/** Status, headers and body; then the kind of error, and its words. */
const replies = {
  'a wrong password': [401, { 'www-authenticate': 'Basic realm="mq"' }, '', 'login', /password is wrong/],
  "hawtio's wrong password": [403, { 'hawtio-forbidden-reason': 'NONE' }, '', 'login', /password is wrong/],
  'an allow-list': [403, {}, page('Forbidden'), 'allow-list', /allow-list/],
  'a missing role': [403, {}, page('!role'), 'not-permitted', /lacks the role/],
  'a rate limit': [429, { 'retry-after': 3 }, '', 'rate-limit', /limits requests.*Wait 3 s/],
  "a gateway's Windows login": [401, { 'www-authenticate': ['Negotiate', 'NTLM'] }, '', 'login-method', /by Negotiate/],
  "a proxy's own login": [407, {}, '', 'unreachable', /proxy would not connect/],
  'a gateway with nothing behind it': [503, {}, '', undefined, /503/],
};

describe('a saved password', () => {
  let server, reply;
  before(async () => (server = await serve((_, response) => response.writeHead(reply[0], reply[1]).end(reply[2]))));
  after(() => server.close());

  async function attempt(entry) {
    const connections = [{ name: 'it', managementUrl: server.url, user: 'u', ...entry }];
    const stack = connectionsFor({ connections }, drivers, undefined, { answers: ['secret'] });
    const { nodes } = await stack.test(stack.registry.byName('it'), interactive).finally(stack.dispose);
    return { ...nodes[0].management, saved: stack.secrets.size, asked: stack.asked };
  }

  for (const [what, each] of Object.entries(replies)) {
    const [kind, message] = each.slice(3);
    it(`${kind === 'login' ? 'goes' : 'stays'} at ${what}, on every kind of broker`, async () => {
      reply = each;
      for (const broker of ['artemis', 'classic', 'solace', 'ftl']) {
        const found = await attempt({ kind: broker });
        assert.deepEqual(
          [found.kind, found.saved],
          [kind ?? found.kind, kind === 'login' ? 0 : 1],
          `${broker}: ${found.message}`,
        );
        assert.match(found.message, message);
      }
    });
  }

  it("is not asked for by Classic's allow-list, which is named with its file", async () => {
    reply = replies['an allow-list'];
    const { message, asked } = await attempt({ kind: 'classic', user: undefined });
    assert.match(message, /5\.19\.7.*conf\/jetty\.xml/);
    assert.deepEqual(asked, []);
  });
});
