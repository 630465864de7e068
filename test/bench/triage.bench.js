// Whether triage finds twenty planted faults among 20,000 dead letters that Spring and Camel consumers made.
import { examine } from './triageScore.js';
import { plant } from './faultyShop.js';
import { benchmark, scaled } from './measure.js';
import { stockClassic } from './seed.js';

await benchmark(async ({ broker, classic, product, goal }) => {
  for (const [name, start, protocol, deadLetters] of [
    ['Artemis', () => broker({ heap: '3g', retention: false }), 'core', 'DLQ'],
    ['Classic', () => classic(stockClassic), 'openwire', 'ActiveMQ.DLQ'],
  ]) {
    const server = await start();
    const planted = await plant(server, { protocol, deadLetters, size: scaled(20_000), withOutages: true });
    const queuescope = product({ connections: [server.connection({ brokerUrl: server.brokerUrl })] });
    await examine(queuescope, deadLetters, planted, (what, ...rest) => goal(`${name}: ${what}`, ...rest));
  }
});
