import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { endpointKinds, toQueue } from '../../src/brokers/solace/endpoints.ts';
import { readReply } from '../../src/brokers/solace/replies.ts';
import { root } from '../support/paths.js';
import { everyExchange } from '../support/solaceStandIn.js';
import { jsonFilesIn, textOf } from './data.js';
import { judge, specifications } from './sempSpecification.js';
// These run first, and every exchange that they cause is judged.
import '../unit/brokers/solace/solaceBodies.test.js';
import '../unit/brokers/solace/solaceBodyWrites.test.js';
import '../unit/brokers/solace/solaceContract.test.js';
import '../unit/brokers/solace/solaceReads.test.js';
import '../unit/brokers/solace/solaceWrites.test.js';

const onBoth = (...operations) =>
  ['Queue', 'TopicEndpoint'].flatMap((kind) => operations.map((each) => each.replace('*', `MsgVpn${kind}`)));

const used = [
  ...['getBroker', 'getAboutApi', 'getAboutUserMsgVpns', 'getMsgVpns', 'getMsgVpn'].map((each) => `monitor ${each}`),
  ...['monitor getMsgVpnReplayLogs', 'monitor getMsgVpnQueueSubscriptions', 'action doAboutUserLogout'],
  ...['monitor getMsgVpnClients', 'config createMsgVpnQueue'],
  ...onBoth('monitor get*s', 'monitor get*', 'monitor get*Msgs', 'monitor get*Msg', 'monitor get*TxFlows'),
  ...onBoth('action do*DeleteMsgs', 'action do*MsgDelete', 'action do*StartReplay', 'config update*', 'config delete*'),
  ...onBoth('action do*CopyMsgFromQueue', 'action do*CopyMsgFromTopicEndpoint'),
];

describe('the Solace adapter and its stand-in, against the specification', () => {
  it('make only requests and replies that it describes, and between them cover every operation in use', () => {
    const verdicts = everyExchange.flat().map(judge);
    assert.deepEqual([...new Set(verdicts.flatMap(({ faults }) => faults))], []);
    assert.deepEqual([...new Set(verdicts.map(({ id }) => id))].sort(), used.sort());
    console.log(`      ${verdicts.length} exchanges, ${used.length} operations`);
  });

  it('would be caught in a wrong path, parameter, selection, body or reply', () => {
    const queue = '/SEMP/v2/monitor/msgVpns/v/queues/q';
    for (const [exchange, fault] of [
      [{ method: 'GET', path: `${queue}/b` }, /no operation/],
      [{ method: 'GET', path: queue, query: 'count=5' }, /takes no count/],
      [{ method: 'GET', path: queue, query: 'select=bindCount' }, /cannot be selected/],
      [{ method: 'PUT', path: `${queue.replace('monitor', 'action')}/deleteMsgs` }, /body is not/],
      [{ method: 'PATCH', path: queue.replace('monitor', 'config'), body: { egressEnabled: 'no' } }, /boolean/],
      [
        { method: 'GET', path: queue, reply: { status: 200, body: { data: { depth: 1 } } } },
        /meta is missing.*depth is unknown/,
      ],
    ]) {
      assert.match(judge(exchange).faults.join(), fault);
    }
  });

  it('read only fields that it has', () => {
    const { definitions } = specifications.monitor;
    const objects =
      /^(MsgVpn((Queue|TopicEndpoint)(Msg|TxFlow|Subscription)?|ReplayLog|Client)?|About(Api|UserMsgVpn)|Broker)$/;
    const fields = Object.entries(definitions).flatMap(([name, { properties }]) =>
      objects.test(name) ? Object.keys(properties) : [],
    );
    const folder = join(root, 'src/brokers/solace');
    const source = readdirSync(folder, { recursive: true })
      .filter((file) => file.endsWith('.ts'))
      .map((file) => readFileSync(join(folder, file), 'utf8'))
      .join('');
    const reads = /(?:In\([\w.?]+, |\['[A-Z][^']*', |(?:name|quota)Key: )'([a-z]\w+)'|native\??\.(\w+)/g;
    const keys = new Set([...source.matchAll(reads)].map(([, quoted, dotted]) => quoted ?? dotted));
    assert.ok(keys.size > 60, `${keys.size}`);
    assert.deepEqual(
      [...keys].filter((key) => !fields.includes(key)),
      [],
    );
  });
});

describe('replies recorded from Solace brokers', () => {
  const expectations = {
    'clients-last-page-empty.json': (read) =>
      assert.deepEqual(read(), { rows: [], given: [], total: null, cursor: null }),
    'clients-page-with-cursor.json': (read, raw) => {
      assert.deepEqual([read().rows.length, read().cursor], [raw.data.length, raw.meta.paging.cursorQuery]);
      const linkOnly = { meta: { paging: { nextPageUri: raw.meta.paging.nextPageUri } } };
      assert.equal(readReply(200, JSON.stringify(linkOnly)).cursor, raw.meta.paging.cursorQuery);
    },
    'error-11-invalid-parameter.json': (read) =>
      assert.throws(read, { kind: 'invalid-input', message: /HTTP 400, INVALID_PARAMETER \(11\)/ }),
    'error-6-not-found.json': (read) => assert.throws(read, { kind: 'not-found' }),
    'msgVpns-2019.json': (read, raw) =>
      assert.deepEqual(
        read().rows.map((row) => [row.msgVpnName, row.state]),
        raw.data.map((row) => [row.msgVpnName, row.state]),
      ),
    'queues-2019-nested.json': (read, raw) =>
      assert.deepEqual(
        read()
          .rows.map((row) => toQueue(endpointKinds.queue, row))
          .map(({ name, messageCount, consumerCount, added, native }) => [
            name,
            messageCount,
            consumerCount,
            added,
            native.averageRxByteRate,
          ]),
        raw.data.map(({ queueName, counter, rate }) => [
          queueName,
          null,
          null,
          counter.spooledMsgCount,
          rate.averageRxByteRate,
        ]),
      ),
  };

  it('are all accounted for', () => assert.deepEqual(jsonFilesIn('solace/replies'), Object.keys(expectations).sort()));

  for (const [file, expect] of Object.entries(expectations)) {
    it(`are read as they were meant: ${file}`, () => {
      const text = textOf(`solace/replies/${file}`);
      const raw = JSON.parse(text);
      expect(() => readReply(raw.meta.responseCode, text), raw);
    });
  }
});
