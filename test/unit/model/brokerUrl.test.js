import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { openWireAddress } from '../../../src/brokers/classic/connectorAddress.ts';
import { brokerUrlKey } from '../../../src/model/connection/brokerUrlKey.ts';
import { readConnectionFile } from '../../../src/model/connection/connectionFile.ts';
import { setInEntry } from '../../../src/model/connection/fileEdits.ts';
import { tidyUrl, urlProblem } from '../../../src/model/connection/urls.ts';
import { QueuescopeError } from '../../../src/base/errors.ts';
import { connectionsFor } from '../../support/connections.js';

const quiet = { signal: new AbortController().signal, interactive: false };
const interactive = { ...quiet, interactive: true };
const managementUrl = 'http://localhost:8161';
const problemsOf = (entry) =>
  readConnectionFile(Buffer.from(JSON.stringify({ connections: [{ name: 'a', ...entry }] }))).problems;

/** One connection over a driver that records its dials. `adapter` adds to what the driver gives. */
function setUp(entry, { adapter, ...options } = {}) {
  const dials = [];
  const connect = async (endpoint) => {
    dials.push(endpoint);
    const identify = async () => ({ id: 'one', product: 'Broker', version: '1', role: 'active' });
    return { identify, close: async () => undefined, ...adapter };
  };
  const drivers = ['artemis', 'classic', 'solace'].map((kind) => ({ kind, label: kind, connect }));
  const stack = connectionsFor({ connections: [{ name: 'a', ...entry }] }, drivers, undefined, options);
  const profile = stack.registry.byName('a');
  return {
    ...stack,
    profile,
    connection: stack.registry.connection(profile.id),
    endpoint: (caller = quiet) => stack.sessions.use(profile, undefined, caller, async ({ endpoint }) => endpoint),
    brokerUrls: async () => (await stack.sessions.nodes(profile, quiet), dials.map(({ brokerUrl }) => brokerUrl)),
    messaging: async () => (await stack.test(profile, quiet)).nodes[0].messaging,
  };
}
const mine = (entry) => ({ personal: { connections: [{ name: 'a', ...entry }] } });

describe('brokerUrl', () => {
  for (const [written, dialled] of [
    ['tcp://mq.test', 'tcp://mq.test:61616'],
    [' TCP://MQ.test:1/ ', 'tcp://mq.test:1'],
    ['ssl://[::1]', 'ssl://[::1]:61616'],
    ['tcp://my_mq:80?ha=true&retryInterval=1', 'tcp://my_mq:80'],
    ['tcp://mq:1?sslEnabled=true;enabledProtocols=TLSv1.2,TLSv1.3;trustStorePassword=a@b', 'ssl://mq:1'],
    ['tcp://mq:1?sslEnabled=false', 'tcp://mq:1'],
    ['nio://mq:1', 'tcp://mq:1'],
    ['nio+ssl://mq:1', 'ssl://mq:1'],
    ['auto://mq:1', 'tcp://mq:1'],
    ['auto+nio+ssl://mq:1', 'ssl://mq:1'],
    ['failover:(ssl://mq:1?soTimeout=5)?randomize=false', 'ssl://mq:1'],
    ['failover://(tcp://mq, tcp://mq:61616)', 'tcp://mq:61616'],
    ['failover:tcp://mq:1', 'tcp://mq:1'],
    ['(tcp://mq:1)?ha=true&sslEnabled=true', 'ssl://mq:1'],
  ]) {
    it(`is enough for Artemis as ${written}`, async () => {
      const { endpoint, profile } = setUp({ brokerUrl: written });
      const { brokerUrl, amqpUrl } = await endpoint();
      assert.deepEqual([brokerUrl, amqpUrl, profile.location], [dialled, undefined, dialled.slice(6)]);
      assert.equal(tidyUrl('brokerUrl', written), dialled);
    });
  }

  for (const [written, cause] of [
    ['failover:(tcp://a,tcp://b)?jms.password=hunter2', /lists 2 brokers.*"nodes"/],
    ['(tcp://a:1,tcp://a:2)?ha=true&password=hunter2', /lists 2 brokers/],
    ['tcp://a:1?ha=true#tcp://b:1', /lists 2 brokers/],
    ['tcp://me:hunter2@a:1', /Take the login out/],
    ['tcp://a:1?user=me&password=hunter2', /Take the login out/],
    ['amqps://a:5671', /goes in "amqpUrl"/],
    ['vm://0', /own JVM/],
    ['tcp://a:99999', /port from 1 to 65535/],
    ['tcp://a:6l616', /port from 1 to 65535/],
    ['a:61616', /must look like tcp:/],
    ['tcp://', /must look like tcp:/],
    ['tcp://a,b', /must look like tcp:/],
    ['stomp+nio://a:1', /must look like tcp:/],
    ['failover:(tcp://a,http://b)', /must look like tcp:/],
  ]) {
    it(`says what is wrong with ${written}, and shows no password`, () => {
      const { profile } = setUp({ brokerUrl: written });
      assert.equal(profile.policy, 'disabled');
      assert.match(profile.problem, cause);
      assert.doesNotMatch(JSON.stringify(profile), /hunter2/);
    });
  }

  it('is either refused or has a scheme, a host and a port, whatever is typed', () => {
    const parts = 'tcp:// ssl:// failover: ( ) , a [::1] [ : 1 ? @ # / % é sslEnabled=true'.split(' ');
    const typed = fc.array(fc.constantFrom(...parts), { maxLength: 8 }).map((each) => each.join(''));
    const holds = (text) => {
      const url = tidyUrl('brokerUrl', text);
      if (!urlProblem('brokerUrl', url)) assert.match(url, /^(tcp|ssl):\/\/[\w.:[\]-]+:\d+$/);
    };
    fc.assert(fc.property(typed, holds), { seed: 1, numRuns: 3000 });
  });

  it('gains a scheme and loses a login in the wizard', () => {
    assert.equal(tidyUrl('brokerUrl', 'mq.test'), 'tcp://mq.test:61616');
    assert.equal(tidyUrl('brokerUrl', 'ssl://me:secret@mq.test:1?password=secret'), 'ssl://mq.test:1');
  });

  it('does not stand alone on Classic', () => {
    assert.match(problemsOf({ kind: 'classic', brokerUrl: 'tcp://a' })[0].message, /needs a "managementUrl"\. /);
  });

  it('is ignored on Solace and FTL, with a warning', async () => {
    const entry = { managementUrl, brokerUrl: 'tcp://a', nodes: [{ managementUrl, brokerUrl: 'tcp://b' }] };
    for (const kind of ['solace', 'ftl']) {
      assert.deepEqual(
        problemsOf({ ...entry, kind }).map(({ severity, message }) => [severity, /takes no "brokerUrl"/.test(message)]),
        Array(2).fill(['warning', true]),
      );
    }
    assert.deepEqual(await setUp({ ...entry, kind: 'solace' }).brokerUrls(), [undefined]);
  });

  it('is suggested for the keys that people write in its place', () => {
    for (const key of ['brokerURL', 'broker-url', 'openwireUrl'])
      assert.match(problemsOf({ managementUrl, [key]: 'tcp://a' })[0].message, /Did you mean "brokerUrl"/);
  });

  it('serves, from the top level, its own node or else each node that has none', async () => {
    const nodes = ['http://localhost:1', { managementUrl: 'http://localhost:2', brokerUrl: 'nio://localhost:20' }];
    const brokerUrl = 'tcp://localhost:10';
    assert.deepEqual(await setUp({ nodes, brokerUrl }).brokerUrls(), [brokerUrl, 'tcp://localhost:20']);
    assert.deepEqual(await setUp({ managementUrl, nodes, brokerUrl }).brokerUrls(), [
      brokerUrl,
      undefined,
      'tcp://localhost:20',
    ]);
  });

  it('is overridden by a personal entry, and dropped with a personal list of nodes', async () => {
    const shared = { managementUrl, brokerUrl: 'tcp://localhost:1' };
    assert.deepEqual(await setUp(shared, mine({ brokerUrl: 'ssl://localhost:2' })).brokerUrls(), ['ssl://localhost:2']);
    assert.deepEqual(await setUp(shared, mine({ nodes: ['http://localhost:3'] })).brokerUrls(), [undefined]);
  });

  it('lets a personal restriction bind the same port under another key and spelling', () => {
    const personal = mine({ name: 'b', brokerUrl: 'failover:(tcp://127.0.0.1)', readOnly: true });
    assert.equal(setUp({ amqpUrl: 'amqp://localhost:61616' }, personal).profile.policy, 'read-only');
    assert.equal(setUp({ amqpUrl: 'amqp://localhost:61617' }, personal).profile.policy, 'open');
  });

  it('expands variables, and asks before one goes toward another machine', async () => {
    const options = { variables: { HOST: 'mq.test' }, answers: [true] };
    const { endpoint, asked, profile } = setUp({ brokerUrl: 'tcp://${env:HOST}?trustStorePassword=x' }, options);
    await assert.rejects(endpoint(), /needs your consent/);
    assert.equal((await endpoint(interactive)).brokerUrl, 'tcp://mq.test:61616');
    assert.deepEqual(asked, ['Send the environment variable HOST to mq.test?']);
    assert.equal(profile.location, 'tcp://${env:HOST}');
  });

  it('names a variable that gives no single address', async () => {
    const { endpoint } = setUp({ brokerUrl: '${env:MQ}' }, { variables: { MQ: '(tcp://a,tcp://b)' } });
    await assert.rejects(endpoint(), /env:MQ\} gives no usable address.*lists 2 brokers/);
  });

  it('asks before a personal password goes to a host that the workspace chose', async () => {
    const { endpoint } = setUp({ managementUrl, brokerUrl: 'tcp://theirs.test' }, mine({ user: 'u', password: 'p' }));
    await assert.rejects(endpoint(), /personal connection "a" to theirs\.test\./);
  });

  it('takes the messaging login', async () => {
    const entry = { managementUrl, brokerUrl: 'tcp://localhost', user: 'web', password: 'w', amqpUser: 'app' };
    const { endpoint, asked } = setUp(entry, { answers: ['secret'] });
    assert.deepEqual((await endpoint(interactive)).amqpLogin, { user: 'app', password: 'secret' });
    assert.deepEqual(asked, ['Password of "app" at localhost:61616']);
  });

  it('leaves the saved password of a connection without it under its key, and asks again once it is added', async () => {
    const binding = '["management",["amqp:/localhost:5672","http:/localhost:8161"],"u",null,null,null,null]';
    const key = `login.${createHash('sha256').update(binding).digest('hex')}`;
    const secrets = new Map([[key, '{"version":1,"user":"u","password":"saved"}']]);
    const entry = { managementUrl, amqpUrl: 'tcp://localhost', user: 'u' };
    assert.equal((await setUp(entry, { secrets }).endpoint()).login.password, 'saved');
    await assert.rejects(
      setUp({ ...entry, brokerUrl: 'tcp://localhost' }, { secrets }).endpoint(),
      /needs the password/,
    );
  });

  describe('in Test Connection', () => {
    const serving = (...lists) => ({
      checkMessaging: async () => lists.map((protocols, n) => ({ place: `mq:${n + 1}`, protocols })),
    });
    for (const [kind, lists, status, message] of [
      ['artemis', [['Core', 'AMQP']], 'ok', /^logged in\. mq:1 serves Core and AMQP\.$/],
      ['artemis', [['Core'], ['AMQP']], 'ok', /mq:1 serves Core\. mq:2 serves AMQP\.$/],
      ['artemis', [['AMQP']], 'ok', /serves AMQP\. Messages stored as Core need a "brokerUrl"/],
      ['artemis', [['Core']], 'ok', /serves Core\. Messages stored as AMQP need an "amqpUrl"/],
      ['artemis', [], 'absent', /^not set up\. Add "brokerUrl" or "amqpUrl"/],
      ['classic', [['OpenWire']], 'ok', /mq:1 serves OpenWire\.$/],
      ['classic', [['AMQP']], 'ok', /serves AMQP\. Add "brokerUrl" to read whole messages/],
      ['classic', [], 'absent', /^not set up\. Add "brokerUrl" to/],
    ]) {
      it(`says what ${kind} serves and lacks with ${JSON.stringify(lists)}`, async () => {
        const check = await setUp({ kind, managementUrl }, { adapter: serving(...lists) }).messaging();
        assert.match(check.message, message);
        assert.deepEqual([check.status, check.ports.map(({ protocols }) => protocols)], [status, lists]);
      });
    }

    it('suggests an address only where there is none, and does not fail for want of one', async () => {
      const check = (more, suggestBrokerUrl) =>
        setUp({ kind: 'classic', managementUrl, ...more }, { adapter: { ...serving(), suggestBrokerUrl } }).messaging();
      const own = async () => 'tcp://localhost:1';
      assert.equal((await check({}, own)).suggestedBrokerUrl, 'tcp://localhost:1');
      assert.equal((await check({ brokerUrl: 'tcp://localhost:2' }, own)).suggestedBrokerUrl, undefined);
      const refused = await check({}, () => Promise.reject(new QueuescopeError('not-permitted', 'No.')));
      assert.deepEqual([refused.status, refused.suggestedBrokerUrl], ['absent', undefined]);
    });
  });

  describe("from Classic's connector list", () => {
    const both = ['ssl://box:2', 'nio://box:1'];
    for (const [what, uris, web, expected] of [
      ["takes the console's host", ['tcp://3f2a9c:1?maximumConnections=9'], 'http://mq.test:8161', 'tcp://mq.test:1'],
      ['drops the options', ['auto+ssl://0.0.0.0:1?keyStorePassword=x'], 'http://[::1]:8161', 'ssl://[::1]:1'],
      ['prefers TLS where the console has it', both.toReversed(), 'https://mq.test', 'ssl://mq.test:2'],
      ['prefers no TLS where the console has none', both, 'http://mq.test', 'tcp://mq.test:1'],
      ['skips other protocols', ['amqp://a:1', 'stomp+nio://a:2', 'ws://a:3', 'vm://a', null], 'http://a', null],
      ["skips another machine's loopback", ['tcp://localhost:1'], 'http://mq.test', null],
    ]) {
      it(what, () => assert.equal(openWireAddress(uris, web), expected));
    }

    it('goes beside the management URL that is in effect', () => {
      const keyOf = (entry, options, node = null) => brokerUrlKey(setUp(entry, options).connection, node);
      const top = (source) => ({ source, key: ['brokerUrl'] });
      assert.deepEqual(keyOf({ managementUrl }, mine({ user: 'me' })), top('shared'));
      assert.deepEqual(keyOf({ managementUrl }, mine({ managementUrl: 'http://localhost:1' })), top('personal'));
      const listed = { managementUrl, nodes: ['http://localhost:1'] };
      assert.deepEqual(keyOf(listed, {}, 'localhost:8161'), top('shared'));
      assert.deepEqual(keyOf(listed, {}, 'localhost:1').key, ['nodes', 0, 'brokerUrl']);
      assert.equal(keyOf({ managementUrl: '${env:MQ}' }), undefined);
    });

    it('is written into a node that was a URL alone', () => {
      const text = JSON.stringify({ connections: [{ name: 'a', nodes: ['http://a', 'http://b'] }] });
      const edited = setInEntry(text, { name: 'a', index: 0 }, ['nodes', 1, 'brokerUrl'], 'tcp://b:1');
      assert.deepEqual(parse(edited).connections[0].nodes, [
        'http://a',
        { managementUrl: 'http://b', brokerUrl: 'tcp://b:1' },
      ]);
    });
  });
});
