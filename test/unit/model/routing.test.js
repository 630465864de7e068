import assert from 'node:assert/strict';
import { layout } from '../../../src/brokers/artemis/layout.ts';
import { diagnose } from '../../../src/features/diagnosis/rules/diagnose.ts';
import { emptyMessage } from '../../../src/model/message/message.ts';
import { addressMatches } from '../../../src/model/routing/bindings.ts';
import { toRoutedMessage } from '../../../src/model/routing/routedMessage.ts';
import { nodesOf, previewRoute, routeMap } from '../../../src/model/routing/routeMap.ts';
import { whole, isWhole } from '../../../src/model/coverage.ts';

const queue = (name, fields) => ({
  name,
  address: name,
  routingType: 'anycast',
  filter: null,
  enabled: true,
  messageCount: 0,
  ...fields,
});
const consumer = (id, fields) => ({ id, queue: 'a', selector: null, status: 'OK', browser: false, ...fields });
const divert = (address, forwardingAddress, fields) => ({
  name: `${address}>${forwardingAddress}`,
  address,
  forwardingAddress,
  effect: 'copies',
  filter: null,
  transformer: null,
  routingName: null,
  routingType: 'strip',
  ...fields,
});

function topology({ queues = [], diverts = [], consumers = [] }) {
  const names = [...new Set([...queues, ...diverts].map(({ address }) => address))];
  const addresses = names.map((name) => ({ name, routingTypes: ['anycast'] }));
  return { queues, diverts, consumers, addresses, settings: new Map(names.map((name) => [name, {}])) };
}

const preview = (parts, fields) =>
  previewRoute(topology(parts), toRoutedMessage({ ...emptyMessage(), ...fields }, 'a'));
const outcomes = ({ root }, kind) =>
  Object.fromEntries(nodesOf(root).flatMap((node) => (node.kind === kind ? [[node.name, node.verdict.outcome]] : [])));

describe('routes', () => {
  it('match wildcards by whole words', () => {
    const matching = (pattern) =>
      ['a', 'a.b', 'a.b.c', 'ab', 'b.c'].filter((address) => addressMatches(pattern, address));
    assert.deepEqual(matching('a.#'), ['a', 'a.b', 'a.b.c']);
    assert.deepEqual(matching('*.*'), ['a.b', 'b.c']);
    assert.deepEqual(matching('#.c'), ['a.b.c', 'b.c']);
    assert.deepEqual(matching('a*'), []);
  });

  it('end at a loop of diverts, and call it unpredictable', () => {
    const parts = { queues: [queue('a'), queue('b')], diverts: [divert('a', 'b'), divert('b', 'a')] };
    assert.equal(nodesOf(routeMap(topology(parts), 'a')).length, 7);
    const result = preview(parts);
    assert.equal(isWhole(result), false);
    assert.ok(nodesOf(result.root).some(({ verdict }) => /loop/.test(verdict.reason)));
  });

  it('stay small where diverts fork and join forty times', () => {
    const step = (index) => (index === 0 ? 'a' : `s${index}`);
    const diverts = Array.from({ length: 40 }, (_, index) =>
      divert(step(index), `${step(index + 1)},${step(index + 1)}`),
    );
    assert.ok(nodesOf(routeMap(topology({ diverts }), 'a')).length < 200);
    const result = preview({ diverts, queues: [queue('a')] });
    assert.ok(nodesOf(result.root).length < 2000);
    assert.equal(isWhole(result), false);
  });

  it('keep both ends open where a moving divert cannot be tested', () => {
    const diverts = [divert('a', 'b', { effect: 'moves', filter: 'AMQTimestamp > 5' })];
    const parts = { queues: [queue('a'), queue('b')], diverts };
    assert.deepEqual(outcomes(preview(parts), 'queue'), { a: 'unpredictable', b: 'unpredictable' });
    assert.deepEqual(outcomes(preview(parts, { timestamp: 6 }), 'queue'), { a: 'drops', b: 'takes' });
  });

  it('say which consumers could get the message, leaving out browsers', () => {
    const consumers = [
      consumer('picky', { selector: "k = 'x'" }),
      consumer('gone', { status: 'Orphaned' }),
      consumer('looking', { browser: true }),
      consumer('one'),
    ];
    const judged = (...more) =>
      outcomes(preview({ queues: [queue('a')], consumers: [...consumers, ...more] }), 'consumer');
    assert.deepEqual(judged(), { picky: 'drops', gone: 'drops', one: 'takes' });
    assert.deepEqual(judged(consumer('two')), { picky: 'drops', gone: 'drops', one: 'may-take', two: 'may-take' });
  });

  it('do not test a filter on a value that may be masked', () => {
    const properties = [{ name: 'k', value: { type: 'string', value: '***' } }];
    const result = preview({ queues: [queue('a', { filter: "k = 'x'" })] }, { properties, incomplete: 'masked' });
    assert.deepEqual(outcomes(result, 'queue'), { a: 'unpredictable' });
  });
});

describe('findings that take long or a whole broker to bring about', () => {
  const target = { queue: 'a' };
  function findings(queueFields, fields) {
    const evidence = {
      target,
      addressName: 'a',
      address: { name: 'a', blocked: false, unroutedCount: 0 },
      queues: [queue('a', { consumerCount: 1, deliveringCount: 0, ...queueFields })],
      diverts: [],
      consumers: [],
      settings: new Map([['a', { whenFull: 'block' }]]),
      broker: { has: { inFlight: true }, layout },
      groupCounts: new Map(),
      selectorMatches: new Map(),
      deadLetters: new Map(),
      ...fields,
    };
    const report = diagnose(target, [{ node: null, evidence }], whole);
    return report.findings.map(({ code, severity, link }) => [code, severity, link.screen]);
  }

  it("make messages in flight a problem after five idle minutes by the broker's clock", () => {
    const consumers = [consumer('7', { inFlight: 1, lastDeliveredAt: 1000, lastAcknowledgedAt: null })];
    const after = (ms) => findings({ deliveringCount: 1 }, { consumers, overview: { now: 1000 + ms, resources: [] } });
    assert.deepEqual(after(299_000), [['held-in-flight', 'note', 'queue']]);
    assert.deepEqual(after(300_000), [['held-in-flight', 'problem', 'queue']]);
  });

  for (const kind of ['disk', 'memory']) {
    it(`blame the broker's ${kind} from its limit on`, () => {
      const at = (used, limit) => findings({}, { overview: { resources: [{ kind, used, limit }] } });
      assert.deepEqual([at(89, 90), at(95, null)], [[], []]);
      assert.deepEqual(at(90, 90), [['producers-blocked', 'problem', 'overview']]);
    });
  }
});
