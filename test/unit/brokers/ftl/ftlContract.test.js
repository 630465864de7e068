import { adapterContract } from '../../../support/adapterContract.js';
import { startFtl } from '../../../support/ftlStandIn.js';

async function fixture(options) {
  const server = await startFtl(options);
  const find = (queue) => server.durables.find(({ name }) => name === queue);
  let made = 0;
  return {
    connection: server.connection(),
    stop: server.stop,
    newQueue: (start) => server.add(`Q:${start}.${++made}`).name,
    send: (queue, messages) => void (find(queue).pending += messages.length),
    depth: (queue) => find(queue).pending,
    hold: (queue, count) => server.subscribe(find(queue), count),
    exists: (queue) => find(queue) !== undefined,
    subscribe: () => ({ topic: 'orders.new', queue: server.add('orders.new', { name: 'billing' }).name }),
  };
}

const offers = ['oddNames', 'topics', 'consumers', 'purge', 'deleteQueue'];
const lacks = [
  'listDiverts',
  'browse',
  'count',
  'listScheduled',
  'listInFlight',
  'listGroups',
  'pause',
  'delete',
  'retry',
];

adapterContract('an FTL stand-in', { offers, lacks, start: () => fixture() });
adapterContract('an FTL stand-in that answers as 6.x does', { offers, lacks, start: () => fixture({ old: true }) });
