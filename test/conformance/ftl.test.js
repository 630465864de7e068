import assert from 'node:assert/strict';
import { toConsumers, toDurable, toQueue } from '../../src/brokers/ftl/durables.ts';
import { layout } from '../../src/brokers/ftl/layout.ts';
import * as replies from '../../src/brokers/ftl/replies.ts';
import { sheetOf } from '../../src/brokers/ftl/sheets.ts';
import { rich } from '../../src/model/view/cells.ts';
import { startFtl } from '../support/ftlStandIn.js';
import { basicLogin } from '../support/standIn.js';
import { jsonFilesIn, textOf } from './data.js';

const example = (file) => JSON.parse(textOf(`ftl/${file}`));

function checkDurable(row, raw, list) {
  const durable = toDurable(row, { cluster: 'c', store: 's' });
  const queue = toQueue(durable, 's');
  const subscribers = raw.subscribers ?? raw.clients;
  assert.deepEqual(
    [
      queue.name,
      queue.address,
      queue.messageCount,
      queue.consumerCount,
      layout.lists.find((each) => each.holds(queue)).id,
    ],
    [
      raw.name,
      raw.destination ?? null,
      raw.unacked_message_count ?? raw.message_count,
      subscribers?.length ?? null,
      list,
    ],
  );
  assert.deepEqual(
    toConsumers(durable, queue).map(({ inFlight, native }) => [inFlight, native.last_send]),
    (subscribers ?? []).map((each) => [each.num_unacked, each.last_send ?? each.last_sent]),
  );
  return queue;
}

const inList = (list) => (raw) => checkDurable(replies.durablesSchema.parse(raw)[0], raw.durables[0], list);
const alone = (raw) => checkDurable(replies.durableSchema.parse(raw), raw, 'durables');

describe('the examples in FTL’s manual', () => {
  const expectations = {
    'clusters-6.2.json': (raw) => assert.deepEqual(replies.clustersSchema.parse(raw), raw.clusters),
    'durable-shared-6.1.json': alone,
    'durable-with-subscribers-6.1.fragment.json': alone,
    'durables-6.4.json': inList('durables'),
    'durables-6.5.json': inList('durables'),
    'quorum-6.3.json': (raw) => {
      const { held, native, missing } = replies.quorumSchema.parse(raw);
      assert.deepEqual(
        [held, native.leader, native.min_member_count, missing],
        [true, raw.leader, raw.min_member_count, []],
      );
    },
    'stores-6.5.json': (raw) =>
      assert.deepEqual(
        replies.storesSchema.parse(raw).map(({ native }) => native),
        raw.stores,
      ),
    'topics-7.3.json': (raw) => {
      const { stats, groups } = sheetOf(inList('topics')(raw));
      const facts = [...stats, ...groups.flatMap((group) => group.facts)];
      // The example has no list of subscribers, and an empty byte limit. Every other field finds its value.
      assert.deepEqual(
        facts.filter(({ cell }) => rich(cell).value === null).map(({ label }) => label),
        ['Subscribers', 'Byte limit'],
      );
    },
  };

  it('are all accounted for', () => assert.deepEqual(jsonFilesIn('ftl'), Object.keys(expectations).sort()));

  for (const [file, expect] of Object.entries(expectations)) {
    it(`are read as they were meant: ${file}`, () => void expect(example(file)));
  }

  it('have the fields and types that the stand-in gives', async () => {
    const server = await startFtl();
    const shapeOf = (object) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, typeof value]));
    const headers = { authorization: basicLogin(server.connection()) };
    try {
      server.add('orders.new', { name: 'billing' });
      for (const [path, file, key] of [
        ['topics', 'topics-7.3.json', 'durables'],
        ['clusters', 'clusters-6.2.json', 'clusters'],
        ['clusters/main/stores', 'stores-6.5.json', 'stores'],
        ['clusters/main/quorum', 'quorum-6.3.json'],
      ]) {
        const reply = await (await fetch(`${server.url}/api/v1/persistence/${path}`, { headers })).json();
        const first = (body) => (key ? body[key][0] : body);
        assert.deepEqual(shapeOf(first(reply)), shapeOf(first(example(file))), path);
      }
    } finally {
      server.stop();
    }
  });
});
