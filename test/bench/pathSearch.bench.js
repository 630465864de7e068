// Searches by a JSON path and for text, and a count by a path, in 100,000 orders of ten items, as JSON of 1 KiB and as Protobuf.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import protobuf from 'protobufjs';
import rhea from 'rhea';
import { bareSocket } from './contestants.js';
import { benchmark, count, note, race, scaled } from './measure.js';
import { fill, needle, needlesIn, order } from './seed.js';

const size = scaled(100_000);

const others = Array.from({ length: 198 }, (_, n) => {
  const types = ['string', 'int64', 'double', 'bool', 'Item'];
  const fields = [1, 2, 3, 4, 5].map(
    (number) => `${types[Math.floor(n / 5 ** (number % 4)) % 5]} f${number} = ${number};`,
  );
  return `message Other${n} { ${fields.join(' ')} }`;
});
const proto = `syntax = "proto3"; package shop;
  enum Status { NEW = 0; PAID = 1; }
  message Item { string sku = 1; string description = 2; int32 quantity = 3; double price = 4; }
  message Order { string orderId = 1; int64 total = 2; Status status = 3; string customer = 4; repeated Item items = 5; }
  ${others.join('\n')}`;
const Order = protobuf.parse(proto).root.lookupType('shop.Order');

const orderOf = (n) => ({
  orderId: (n + 1) % 10_000 === 0 ? `${needle}/${n}` : `ORD-${5_000_000 + n}`,
  total: (n + 1) % 10_000 === 0 ? 1_000_001 : n % 1000,
  status: n % 3 ? 'PAID' : 'NEW',
  customer: `Customer number ${n % 997}`,
  items: Array.from({ length: 10 }, (_, item) => ({
    sku: `SKU-${(n + item * 37) % 5000}`,
    description: `An ordinary red door, model ${item}`,
    quantity: 1 + (item % 5),
    price: 19.99 + item,
  })),
});
const bodies = {
  JSON: (n) => JSON.stringify(orderOf(n)),
  Protobuf: (n) => rhea.message.data_section(Buffer.from(Order.encode(Order.fromObject(orderOf(n))).finish())),
};

await benchmark(async ({ broker, product, goal }) => {
  const artemis = await broker({ fullJit: true, heap: '3g', retention: false });
  const queuescope = product({ connections: [artemis.connection()] });
  writeFileSync(path.join(queuescope.folder, 'shop.proto'), proto);
  for (const [queue, body] of Object.entries(bodies)) {
    await fill(artemis, queue, size, (n) => ({ ...order(n), body: body(n) }));
    note(`${count(size)} ${queue} bodies, with 200 types in the workspace and no hint`);
    const search =
      (term, found = needlesIn(size)) =>
      async () => {
        const { hits, scanned, complete } = await queuescope.run('search', { queues: [queue], term });
        assert.deepEqual([hits.length, scanned, complete], [found, size, true]);
      };
    const { bare, ...ours } = await race(
      {
        bare: () => bareSocket(artemis, queue, size),
        path: search('$.total > 1000000'),
        text: search('ord-4471'),
        word: search('refund', 0),
      },
      { rounds: 7, warmUps: 2 },
    );
    goal(`Search of ${queue} by a path, against a bare socket`, ours.path.ms / bare.ms, { atMost: 3, unit: 'x' });
    // A text search had this goal before it could read fields.
    if (queue === 'JSON')
      goal(`Search of ${queue} for text, against a bare socket`, ours.text.ms / bare.ms, { atMost: 1.4, unit: 'x' });
    // One word may be an enum's symbol, so each binary body is checked against the types.
    goal(`Search of ${queue} for one word, against a bare socket`, ours.word.ms / bare.ms, {
      atMost: queue === 'JSON' ? 1.4 : 3,
      unit: 'x',
    });
    const counting = async () => {
      const { groups, complete } = await queuescope.run('count', { queue, groupBy: '$.orderId' });
      assert.deepEqual([groups.length, complete], [size, true]);
    };
    const { counted } = await race({ counted: counting }, { rounds: 3, warmUps: 0 });
    goal(`Longest block by a count of ${queue} with a group for each message`, counted.blockedMs, {
      atMost: 100,
      unit: 'ms',
    });
    await artemis.queue(queue).exec('removeAllMessages()');
  }
});
