// A case-insensitive search of every field of 100,000 messages of 1 KiB, held in the broker's memory.
import assert from 'node:assert/strict';
import { bareSocket, jmsClient, ours, plainRhea } from './contestants.js';
import { bareCoreSocket } from './coreSocket.js';
import { benchmark, count, describe, measure, note, race, scaled } from './measure.js';
import { fill, needlesIn } from './seed.js';

const size = scaled(100_000);

await benchmark(async ({ broker, product, goal }) => {
  const artemis = await broker({ fullJit: true, heap: '3g', retention: false });
  const queuescope = product({ connections: [artemis.connection({ brokerUrl: artemis.brokerUrl })] });
  const core = await jmsClient(artemis, 'core');
  await fill(artemis, 'amqp', size);

  note(`${count(size)} messages sent over AMQP`);
  const bare = () => bareSocket(artemis, 'amqp', size);
  for (let n = 0; n < 3; n++) await bare();
  const first = await measure(() => ours(queuescope, 'amqp', size));
  note(describe('our first search, with a new thread', first));
  const close = await race(
    { 'bare socket': bare, ours: () => ours(queuescope, 'amqp', size) },
    { rounds: 9, warmUps: 2 },
  );
  goal('Search, against a bare AMQP socket', close.ours.ms / close['bare socket'].ms, { atMost: 1.4, unit: 'x' });

  const peers = await race(
    {
      ours: () => ours(queuescope, 'amqp', size),
      'plain rhea': () => plainRhea(artemis, 'amqp', size),
      'JMS QueueBrowser': () => core.search('amqp', size),
    },
    { rounds: 3, warmUps: 2 },
  );
  for (const peer of ['plain rhea', 'JMS QueueBrowser']) {
    goal(`Search speed, against ${peer}`, peers[peer].ms / peers.ours.ms, { atLeast: 3, unit: 'x' });
  }

  const search = (args, hits) => async () =>
    assert.equal((await queuescope.run('search', { queues: ['amqp'], ...args })).hits.length, hits);
  const others = await race(
    {
      'a number': search({ term: '44710000' }, 0),
      'a regular expression': search({ term: 'ord-447\\d"', mode: 'regex' }, needlesIn(size)),
      'a JSON path': search({ term: '$.order = ORD-4471', mode: 'jsonPath' }, needlesIn(size)),
      'a term in every message, to the limit of results': search({ term: 'sku' }, Math.min(size, 10_000)),
    },
    { rounds: 1, warmUps: 0 },
  );

  await artemis.queue('amqp').exec('removeAllMessages()');
  await core.fill('core', size);
  note(`${count(size)} messages sent by a Core client`);
  const overCore = await race(
    {
      'bare Core socket': () => bareCoreSocket(artemis, 'core', size),
      ours: () => ours(queuescope, 'core', size),
      'JMS QueueBrowser': () => core.search('core', size),
    },
    { rounds: 9, warmUps: 3 },
  );
  goal('Search of Core messages, against a bare Core socket', overCore.ours.ms / overCore['bare Core socket'].ms, {
    atMost: 1.3,
    unit: 'x',
  });
  goal('Search speed on Core messages, against JMS QueueBrowser', overCore['JMS QueueBrowser'].ms / overCore.ours.ms, {
    atLeast: 1.5,
    unit: 'x',
  });
  const blocked = [first, close.ours, overCore.ours, ...Object.values(others)].map(({ blockedMs }) => blockedMs);
  goal('Longest block of the host by a search', Math.max(...blocked), { atMost: 100, unit: 'ms' });
});
