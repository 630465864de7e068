import { adapterContract } from '../../../support/adapterContract.js';
import { startSolace } from '../../../support/solaceStandIn.js';
import { unpaced } from '../../../support/standInProduct.js';

async function fixture(collection, options) {
  const broker = await startSolace(options);
  const { spool } = broker;
  const find = (name) => spool[collection].get(name);
  let made = 0;
  return {
    connection: broker.connection(),
    options: unpaced,
    stop: broker.stop,
    oddNames: ['a/b', 'a,b=c', 'a"b', 'a\\b', 'a b', 'a#b', 'a%2Fb', 'a+b', '../a', 'очередь'],
    newQueue: (start) => spool.add(`${start}.${++made}`, {}, collection).name,
    send: (queue, messages) => spool.publish(find(queue), messages.length),
    depth: (queue) => find(queue).msgs.length,
    hold: (queue, unackedMsgCount) => spool.bind(find(queue), { unackedMsgCount }),
    isPaused: (queue) => !find(queue).data.egressEnabled,
    exists: (queue) => find(queue) !== undefined,
    subscribe: () => ({
      topic: 'orders/>',
      queue: spool.add('durable', { destinationTopic: 'orders/>' }, 'topicEndpoints').name,
    }),
  };
}

const offers = [
  'oddNames',
  'topics',
  'consumers',
  'browse',
  'purge',
  'delete',
  'move',
  'resubmit',
  'pause',
  'deleteQueue',
];
const lacks = ['listAddresses', 'listDiverts', 'listScheduled', 'listInFlight', 'listGroups', 'retry'];

adapterContract('the queues of a Solace stand-in', { offers, lacks, start: () => fixture('queues') });
adapterContract('the topic endpoints of a Solace stand-in that pages oddly', {
  offers,
  lacks,
  start: () => fixture('topicEndpoints', { oddPages: true, totals: false }),
});
