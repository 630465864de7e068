import assert from 'node:assert/strict';
import { editorStartMs, eventually, sharedEditor } from '../../support/editor.js';
import { startFtl } from '../../support/ftlStandIn.js';
import { inspect, openTab, pageTitled, shows, tableRows } from '../../support/pages.js';
import { clientLogin } from '../../support/solaceAmqp.js';
import { startSolace } from '../../support/solaceStandIn.js';

describe('the screens of brokers of another shape', () => {
  let editor, server;
  const run = (command, args) =>
    editor.command(`queuescope.${command}`, { connection: server.connection().name, ...args });
  const headings = async (page) =>
    (await page.getByRole('columnheader').allInnerTexts()).map((text) => text.trim()).filter(Boolean);
  const labelled = (page, labels) => shows(page, ...labels.split(', ').map((label) => new RegExp(label, 'i')));

  async function rowMenu(page, text) {
    await page.locator('.rows [role=row]', { hasText: text }).first().click({ button: 'right' });
    await page.getByRole('menuitem').first().waitFor();
    return (await page.getByRole('menuitem').allInnerTexts()).map((item) => item.replace(/\s+/g, ' ').trim());
  }

  function connectTo(start) {
    before(async function () {
      this.timeout(editorStartMs);
      [editor, server] = await Promise.all([sharedEditor(), start()]);
      await editor.reset();
      await editor.writeConnections({ connections: [server.connection(server.settings)] });
      // The connection before it may have had the same name.
      await editor.command('queuescope.reloadConnections');
      await editor.openView();
    });
    beforeEach(() => editor.reset());
    after(async () => {
      await editor?.writeConnections({ connections: [] });
      server?.stop();
    });
  }

  describe('on an FTL stand-in', () => {
    let billing, jobs;
    connectTo(async () => {
      const ftl = await startFtl({ clusters: { main: ['sales', 'audit'] } });
      const busy = { inbound_messages_per_sec: 42, outbound_messages_per_sec: 38.5, outbound_message_count: 9100 };
      billing = ftl.add('orders.new', { name: 'billing', pending: 1250, retained: 300, retention_time: 3600, ...busy });
      ftl.subscribe(ftl.add('orders.new', { name: 'shipping', pending: 4, retention_time: 3600, ...busy }), 4);
      ftl.add('quotes.*', { name: '_ephm_4f2a', type: 'last-value', pending: 18 });
      ftl.add('orders.paid', { name: 'billing', store: 'audit', pending: 7 });
      jobs = ftl.add('Q:jobs', { pending: 31, ...busy });
      ftl.add('M:prices', { pending: 512, ...busy });
      return ftl;
    });

    it('shows clusters, stores and destinations in the tree', async () => {
      await editor.row(/^main, 3 of 3 servers/).waitFor();
      await editor.expand(/^orders\.new/, /^orders\.paid/);
      await editor.row(/^shipping, 4 · .*1 subscriber/).waitFor();
      await editor.screenshot('ftl tree');
      const onMap = await editor.contextMenu(/^M:prices/);
      assert.deepEqual(
        onMap.filter((item) => /Purge|Delete|Rewind|Pause/.test(item)),
        ['Purge', 'Delete'],
      );
      await editor.contextMenu(/^M:prices/, 'Purge');
      await editor.input('Why?', 'Stale prices');
      assert.match(await editor.modal('Cancel'), /from the map M:prices/);
      await editor.clickRow(/^billing, 7/);
      await shows(await pageTitled(editor, 'billing'), /orders\.paid/, /audit/);
    });

    it('lists topics, queues and maps with every column and action', async () => {
      await run('openBroker');
      const page = await pageTitled(editor, 'ftl');
      await inspect(editor, 'ftl overview', page);
      const traffic = ['Name', 'Pending Msgs', 'Pending Size', 'Subscribers', 'Msg/s In', 'Msg/s Out', 'Store'];
      const each = (noun, ...verbs) => verbs.map((verb) => `${verb} ${noun}`);
      for (const [tab, columns, row, actions] of [
        [
          'Topics',
          [...traffic, 'Durable'],
          'shipping',
          [...each('Durable', 'Purge', 'Delete', 'Rewind'), ...each('Topic', 'Rewind', 'Purge', 'Delete')],
        ],
        ['Queues', traffic, 'Q:jobs', each('Queue', 'Purge', 'Delete', 'Rewind')],
        [
          'Maps',
          ['Name', 'Total Keys', 'Total Size', 'Keys In/s', 'Keys Out/s', 'Store'],
          'M:prices',
          each('Map', 'Purge', 'Delete'),
        ],
      ]) {
        await openTab(page, tab);
        await eventually(async () => assert.deepEqual((await headings(page)).slice(0, columns.length), columns));
        await inspect(editor, `ftl ${tab}`, page);
        const items = await rowMenu(page, row);
        await editor.screenshot(`ftl ${tab} menu`);
        await editor.page.keyboard.press('Escape');
        for (const action of actions)
          assert.ok(
            items.some((item) => item.startsWith(action)),
            `${action} in ${items}`,
          );
      }
      for (const tab of ['Stores', 'Clusters', 'Servers']) {
        await openTab(page, tab);
        await shows(page, /main-1/);
        await inspect(editor, `ftl ${tab}`, page);
      }
    });

    const shared =
      'Total Message Count, Total Message Size, Pending Message Count, Pending Message Size, Last Sub Remove Time, Inbound Message Count, Inbound Message Size, Outbound Message Count, Outbound Message Size, Browsers, Total Redeliveries, Template';
    for (const [kind, queue, labels] of [
      ['durable', 'shipping', `${shared}, Swapped Messages, Swapped Message Size, Expiration Count, Durable Type`],
      ['queue', 'Q:jobs', `${shared}, Swap Message Count, Swap Message Size, Expired Messages`],
      [
        'map',
        'M:prices',
        'Key Count 512|512 Key Count, Total Size, Swapped Key Count, Swapped Bytes, Last Sub Remove Time, Inbound Key Count, Inbound Byte Count, Outbound Key Count, Outbound Byte Count, Expiration Count, Template',
      ],
    ]) {
      it(`shows every field of a ${kind}`, async () => {
        await run('openQueue', { queue });
        const page = await pageTitled(editor, queue);
        await labelled(page, labels);
        await inspect(editor, `ftl ${kind}`, page);
      });
    }

    it('purges from a topic’s page the one durable that was picked, of two with its name', async () => {
      await run('openAddress', { address: 'orders.new' });
      const page = await pageTitled(editor, 'orders.new');
      await inspect(editor, 'ftl topic', page);
      await rowMenu(page, 'billing');
      await page.getByRole('menuitem', { name: /^Purge Durable/ }).click();
      await editor.input(/reason/i, 'stale');
      assert.match(await editor.modal(), /1,250 messages[^]*sales[^]*no undo/);
      await editor.screenshot('ftl purge');
      await editor.modal(/^Purge/);
      await eventually(() => assert.equal(billing.pending, 0));
      assert.deepEqual([server.writes().length, jobs.pending], [1, 31]);
    });

    it('shows a lost quorum, and no list as empty', async () => {
      server.lost = ['main'];
      await run('refresh');
      await editor.row(/^main, 1 of 3 servers · no quorum/).waitFor();
      await run('listQueues');
      const page = await pageTitled(editor, 'ftl');
      await shows(page, /has lost its quorum/, /This list is unavailable/);
      await inspect(editor, 'ftl quorum', page);
    });
  });

  describe('on a Solace stand-in', () => {
    let dead, orders;
    connectTo(async () => {
      const solace = await startSolace({ vpns: { shop: 'up', default: 'down' }, counts: ['msgs'] });
      const { spool } = solace;
      solace.settings = { refreshSeconds: 30, access: [{ queues: 'payments*', allow: ['browse'] }] };
      orders = spool.add('orders/new', { rxMsgRate: 12, txMsgRate: 9, maxRedeliveryCount: 3 });
      orders.subscriptions.push({ subscriptionTopic: 'shop/orders/*/new', createdByManagement: true });
      spool.publish(orders, 130, { attachmentSize: 24_000 });
      spool.bind(orders, { unackedMsgCount: 5, ackedMsgCount: 8200, selector: "region = 'eu'" });
      spool.publish((dead = spool.add('#DEAD_MSG_QUEUE')), 3, { redeliveryCount: 3, undelivered: false });
      spool.publish(spool.add('payments', { ingressEnabled: false }), 2);
      spool.bind(spool.add('audit', { destinationTopic: 'shop/>' }, 'topicEndpoints'));
      solace.fault(/payments\/txFlows/, { reply: { status: 503, body: '' } });
      return solace;
    });

    it('lists queues with counts, spool usage and access, and a dash for a count that fails', async () => {
      await editor.row(/^orders\/new, 130 · .*1 consumer/).waitFor();
      await run('openBroker');
      const page = await pageTitled(editor, 'solace');
      await inspect(editor, 'solace overview', page);
      await openTab(page, 'Queues');
      const rows = await eventually(async () => {
        const shown = await tableRows(page);
        assert.equal(shown.length, 3);
        return Object.fromEntries(shown.map(([name, ...cells]) => [name, cells]));
      });
      assert.deepEqual(
        [rows['orders/new'].slice(0, 3), rows.payments.slice(0, 3)],
        [
          ['130', '2.98', '1'],
          ['2', '< 0.01', '—'],
        ],
      );
      assert.ok(rows.payments.includes('browse'));
      await inspect(editor, 'solace queues', page);
      for (const [tab, text] of [
        ['Topic endpoints', /shop\/>/],
        ['Message VPNs', /default down/],
      ]) {
        await openTab(page, tab);
        await shows(page, text);
        await inspect(editor, `solace ${tab}`, page);
      }
    });

    it('shows a queue’s messages, configuration, flows and subscriptions, and says that there are no bodies', async () => {
      await editor.clickRow(/^orders\/new, /);
      const page = await pageTitled(editor, 'orders/new');
      await shows(page, /no bodies/, /9007199254740993/, /Redeliveries/, /of 130/);
      await inspect(editor, 'solace messages', page);
      for (const [tab, text] of [
        ['Overview', /#DEAD_MSG_QUEUE/],
        ['Consumers', /region = 'eu'/],
        ['Subscriptions', /shop\/orders/],
        ['Messages', /rmid1/],
      ]) {
        await openTab(page, tab);
        await shows(page, text);
        await inspect(editor, `solace queue ${tab}`, page);
      }
      await page.locator('.rows [role=row]').first().click();
      const message = await editor.webview({ selector: 'h1:has-text("rmid1")' });
      await shows(message, /no bodies/, /DMQ eligible/i);
      await inspect(editor, 'solace message', message);
    });

    it('asks the broker once for a command and the page that it opens', async () => {
      const asked = () => server.exchanges.filter(({ path }) => path.endsWith('/queues/orders%2Fnew/msgs')).length;
      const requestsOf = async (args, drawn) => {
        const before = asked();
        await run('browse', { queue: 'orders/new', ...args });
        await drawn?.();
        return asked() - before;
      };
      const showing = (text) => async () => shows(await pageTitled(editor, 'orders/new'), text);
      const alone = await requestsOf({ quiet: true });
      assert.ok(alone > 0);
      assert.equal(await requestsOf({}, showing(/of 130/)), alone);
    });

    it('searches a queue from its row, by id alone', async () => {
      await run('listQueues');
      const list = await pageTitled(editor, 'solace');
      await rowMenu(list, 'orders/new');
      await editor.screenshot('solace queue menu');
      await list.getByRole('menuitem', { name: /^Search/ }).click();
      const page = await pageTitled(editor, 'Search');
      await shows(page, /no bodies/);
      await page.getByRole('textbox', { name: /^Search message/ }).fill('9007199254740994');
      await editor.page.keyboard.press('Enter');
      await shows(page, /00000002/, /130/);
      await inspect(editor, 'solace search', page);
    });

    it('moves dead messages as a job', async () => {
      const report = run('move', {
        queue: '#DEAD_MSG_QUEUE',
        all: true,
        limit: 2,
        target: 'orders/new',
        reason: 'fixed',
      });
      assert.match(await editor.modal(), /Move 2 messages[^]*copied, and deleted once/);
      await editor.screenshot('solace move');
      await editor.modal(/^Move/);
      assert.deepEqual([(await report).status, dead.msgs.length, orders.msgs.length], ['completed', 1, 132]);
      await editor.screenshot('solace job');
    });

    it('warns before a replay, from the tree', async () => {
      await editor.contextMenu(/^orders\/new, /, /^Replay/);
      await editor.input(/From/, '');
      await editor.input(/reason/i, 'lost');
      assert.match(await editor.modal(), /first deletes every message/);
      await editor.screenshot('solace replay');
      await editor.modal('Cancel');
      assert.equal(orders.data.replayStartCount, 0);
    });
  });

  describe('on a Solace stand-in with an AMQP port', () => {
    connectTo(async () => {
      const solace = await startSolace({ amqp: {} });
      solace.settings = { amqpUrl: undefined, amqpUser: undefined, amqpPassword: undefined };
      const queue = solace.spool.add('orders/failed');
      for (const n of [1, 2, 3]) {
        const ids = { message_id: `order-${n}`, correlation_id: `cart-${n}`, to: 'topic://shop/orders/eu' };
        const body = JSON.stringify({ order: 1040 + n, sku: 'A-17', total: 19.9 * n });
        solace.spool.put(queue, { ...ids, durable: true, application_properties: { tenant: 'acme' }, body });
      }
      return solace;
    });

    it('takes the port from SEMP, and then fetches, proves and searches', async () => {
      await run('testConnection');
      const offer = editor.page.getByRole('button', { name: `Use ${server.amqp.url}` });
      await offer.waitFor();
      await editor.screenshot('solace port offer');
      await offer.click();
      await editor.input('client username', clientLogin.amqpUser);
      await editor.input('Password of "reader"', clientLogin.amqpPassword);
      await editor.page
        .getByText(/serves AMQP/)
        .first()
        .waitFor();

      await run('browse', { queue: 'orders/failed' });
      const list = await pageTitled(editor, 'orders/failed');
      await shows(list, /is exclusive/);
      await inspect(editor, 'solace unproved', list);
      await list.locator('.rows [role=row]').first().click();
      const message = await editor.webview({ selector: 'text=DMQ eligible' });
      await inspect(editor, 'solace unread message', message);
      await message.getByRole('button', { name: 'Fetch Body…' }).click();
      assert.match(await editor.modal(), /Fetch 1 message[^]*scratch queue/);
      await editor.screenshot('solace fetch');
      await editor.modal(/^Fetch/);
      await shows(message, /1041/, /cart-1/);
      await inspect(editor, 'solace body', message);

      await editor.reset();
      const proof = run('proveBrowsing');
      await editor.modal(/^Prove/);
      assert.equal((await proof).status, 'completed');
      await run('search', { queues: ['orders/failed'], term: 'A-17' });
      const search = await pageTitled(editor, 'Search');
      await shows(search, /1043/);
      await inspect(editor, 'solace payload search', search);
    });
  });
});
