// Searching persistent messages of 1 KiB that an OpenWire client sent to ActiveMQ Classic.
import { jmsClient, ours } from './contestants.js';
import { benchmark, count, note, race, scaled } from './measure.js';
import { stockClassic } from './seed.js';
import { tenfold } from './tenfold.js';

const [size, tenth] = [scaled(20_000), scaled(2000)];

await benchmark(async ({ classic, product, goal }) => {
  const broker = await classic(stockClassic);
  const queuescope = product({ connections: [broker.connection({ brokerUrl: broker.brokerUrl })] });
  const openWire = await jmsClient(broker, 'openwire');
  const search = (queue, total) => () => ours(queuescope, queue, total);

  await openWire.fill('orders', size);
  await openWire.fill('few', tenth);
  note(`${count(size)} messages, and a tenth of them`);
  await tenfold(goal, 'Search on Classic', { small: search('few', tenth), large: search('orders', size) });

  const times = await race(
    { 'JMS QueueBrowser': () => openWire.search('orders', size), ours: search('orders', size) },
    { rounds: 9, warmUps: 3 },
  );
  goal('Search on Classic, against JMS QueueBrowser', times.ours.ms / times['JMS QueueBrowser'].ms, {
    atMost: 1,
    unit: 'x',
  });
});
