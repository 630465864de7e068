import assert from 'node:assert/strict';
import { sharedBroker, unique } from '../../support/brokers.js';
import { panelsFor } from '../../support/panels.js';
import { searchingProducts } from '../../support/searching.js';
import { scheduledFor } from '../../support/writes.js';

describe('the columns of a list of messages', () => {
  const productOn = searchingProducts();
  let screens, queue, address;

  before(async () => {
    const broker = await sharedBroker();
    address = unique('events');
    queue = await broker.newQueue('audit', { address });
    const later = {
      body: 'later',
      application_properties: { _AMQ_mine: 1, tenant: 'acme' },
      ...scheduledFor(3_600_000),
    };
    await broker.send(address, ['needle', later]);
    screens = await panelsFor(productOn(broker.connection()));
  });
  after(() => screens.dispose());

  function columnIn({ blocks }, name) {
    const { columns, rows } = blocks.find(({ type }) => type === 'table');
    const at = columns.findIndex(({ label }) => label === name);
    return { hidden: columns[at].hidden, cells: rows.map(({ cells }) => cells[at]) };
  }

  it('offer all the properties of a scheduled message, the producer’s first', async () => {
    const page = screens.open({ page: 'queue', queue, tab: 'scheduled' });
    await page.shows((view) => assert.match(columnIn(view, 'Properties').cells[0], /^tenant=acme, _AMQ_mine=1/));
  });

  it('show a hit’s destination where that is not its queue', async () => {
    const page = screens.open({ page: 'search' });
    await page.shows(() => {});
    page.press('Search', { values: { term: 'needle', queues: queue } });
    await page.shows((view) => assert.deepEqual(columnIn(view, 'Destination'), { hidden: false, cells: [address] }));
  });
});
