import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir, rm, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { startLab } from '../../../../src/features/lab/lab.ts';
import { Broker } from '../../../support/broker.js';
import { ClassicBroker } from '../../../support/classic.js';
import { eventually } from '../../../support/eventually.js';
import { java, never } from '../../../support/javaClasses.js';
import { browseWithJava } from '../../../support/javaClient.js';
import { root, scratchFolder } from '../../../support/paths.js';
import { productFor } from '../../../support/product.js';
import { commandLineOf } from '../../../support/processes.js';
import { buildWorker } from '../../../support/workerBundle.js';

const quiet = () => undefined;
function routeTo({ brokerUrl, ...connection }, Route = Broker) {
  const [amqp, jms] = [connection.amqpUrl, brokerUrl].map((url) => Number(new URL(url).port));
  return new Route({ ...connection, name: 'shop', ports: { amqp, core: jms, openwire: jms } });
}

/** The count of each cause that the sample workspace can place or mark, with its line or its marker. */
async function causesIn(lab, queue) {
  await buildWorker();
  const product = productFor({ connections: [lab.connection] }, { folder: path.join(root, 'sample') });
  const { failures } = await product.run('triage', { queue }).finally(() => product.dispose());
  return failures.flatMap(({ count, location, marker }) => {
    if (location) return `${count} ${path.basename(location.file)}:${location.line}`;
    return marker ? `${count} ${marker.field} = ${marker.value}` : [];
  });
}
const causes = ['62 Gateway.java:132', '31 $.currency = CHF', '9 Gateway.java:95', '3 PaymentListener.java:38'];

describe('the lab', () => {
  let lab;
  let broker;
  before(async () => {
    lab = await startLab(never, quiet);
    broker = routeTo(lab.connection);
  });
  after(() => lab?.stop());

  it('is Artemis 2.57 with counters and retention on', async () => {
    assert.deepEqual(await broker.read(['Version', 'MessageCounterEnabled']), {
      Version: '2.57.0',
      MessageCounterEnabled: true,
    });
    const target = await broker.newQueue('replayed');
    await broker.exec('replay(java.lang.String,java.lang.String,java.lang.String)', 'errors', target, null);
    await broker.waitForCount(target, 3);
  });

  it('wants its password, and keeps it out of the process list', async () => {
    const stranger = routeTo({ ...lab.connection, user: 'stranger', password: 'wrong' });
    await assert.rejects(stranger.read('Version'), /401/);
    await assert.rejects(stranger.send('orders', 'x'), /AMQP/);
    const line = commandLineOf(lab.pid);
    assert.match(line, /jolokia/);
    assert.ok(!line.includes(lab.connection.password));
  });

  it('moves large orders with one divert and copies the rest with another', async () => {
    assert.deepEqual(
      await Promise.all(['orders', 'orders.audit', 'orders.review'].map((queue) => broker.count(queue))),
      [247, 247, 13],
    );
  });

  it('has unrouted sends', async () => {
    assert.equal(await broker.address('shop.returns').read('UnRoutedMessageCount'), 7);
  });

  it('feeds the dead-letter queue from four addresses', async () => {
    const origins = await broker
      .queue('DLQ')
      .exec('countMessages(java.lang.String,java.lang.String)', null, '_AMQ_ORIG_ADDRESS');
    assert.deepEqual(JSON.parse(origins), { payments: 74, refunds: 31, shipping: 6, emails: 4 });
  });

  it('has dead letters of three lines of the sample, and of one marker', async () => {
    assert.deepEqual(await causesIn(lab, 'DLQ'), causes);
  });

  it('holds messages that are stored as Core, among its dead letters too', async () => {
    const protocols = async (queue) => (await broker.queue(queue).exec('browse()')).map(({ protocol }) => protocol);
    assert.deepEqual(await protocols('shipping'), Array(18).fill('CORE'));
    assert.deepEqual(await protocols('DLQ'), [
      ...Array(14).fill('AMQP'),
      ...Array(6).fill('CORE'),
      ...Array(95).fill('AMQP'),
    ]);
    const [{ body }] = await browseWithJava(broker, 'core', 'inventory', 1);
    assert.deepEqual(Object.keys(body).sort(), ['orderId', 'quantity', 'sku']);
  });

  it('has scheduled, in-flight and expired messages', async () => {
    assert.equal((await broker.counts('emails')).scheduled, 8);
    assert.equal((await broker.counts('payments')).delivering, 3);
    await broker.waitForCount('ExpiryQueue', 3);
  });

  it('has a consumer whose selector matches nothing', async () => {
    const { messages, consumers, delivering } = await broker.counts('shipping');
    assert.deepEqual({ messages, consumers, delivering }, { messages: 18, consumers: 1, delivering: 0 });
  });

  it('has message groups, and a paused, a disabled and a last-value queue', async () => {
    assert.equal(await broker.queue('inventory').read('GroupCount'), 6);
    assert.deepEqual(await broker.queue('invoices').read(['Paused', 'MessageCount']), {
      Paused: true,
      MessageCount: 15,
    });
    assert.equal(await broker.queue('orders.legacy').read('Enabled'), false);
    await broker.waitForCount('prices', 6);
  });

  it('holds JSON, XML, gzip, bytes and a stack trace', async () => {
    const first = async (queue) => (await broker.browse(queue))[0].body;
    assert.equal(JSON.parse(await first('orders')).orderId, 'ORD-10001');
    assert.match(await first('shipping'), /^<\?xml.*<\/shipment>$/);
    assert.equal(JSON.parse(gunzipSync((await first('invoices')).content)).invoice, 'INV-7001');
    assert.equal((await first('warehouse.scans')).content[0], 0xca);
    assert.match(await first('errors'), /\nCaused by: /);
  });

  it('holds Protobuf and a Java object, which the sample workspace reads with no set-up', async () => {
    const product = productFor({ connections: [lab.connection] }, { folder: path.join(root, 'sample') });
    const first = async (queue) =>
      product.run('decodeBody', { queue, ref: (await product.run('browse', { queue })).rows[0].ref });
    try {
      const parcel = await first('warehouse.parcels');
      assert.deepEqual([parcel.type, parcel.certain], ['shop.warehouse.ParcelPacked', true]);
      assert.deepEqual(
        [parcel.value.tracking_number, parcel.value.items[0]],
        ['340434161094042558', { sku: 'KTL-220', quantity: 2 }],
      );
      const { type, value } = await first('warehouse.restocks');
      assert.deepEqual(
        [type, value.sku, value.neededBy],
        ['com.example.shop.warehouse.Restock', 'KTL-220', '2027-03-01'],
      );
    } finally {
      product.dispose();
    }
  });

  it('keeps traffic moving after a user closes one of its consumers', async () => {
    const [{ sessionID, sequentialId }] = await broker.consumers('payments');
    assert.ok(
      await broker.exec('closeConsumerWithID(java.lang.String,java.lang.String)', sessionID, String(sequentialId)),
    );
    for (const queue of [
      broker.queue('checkout'),
      broker.queue('shop.events::events.analytics', { routingType: 'multicast' }),
    ]) {
      const before = await queue.read('MessagesAcknowledged');
      await eventually(async () => assert.ok((await queue.read('MessagesAcknowledged')) > before));
    }
  });

  it('starts afresh at the same address', async () => {
    await broker.queue('DLQ').exec('removeAllMessages()');
    await lab.stop();
    await assert.rejects(broker.read('Version'), /fetch failed/);
    lab = await startLab(never, quiet, lab.connection);
    assert.equal(await broker.count('DLQ'), 115);
  });
});

describe('the lab with ActiveMQ Classic', () => {
  let lab;
  let broker;
  before(async () => {
    lab = await startLab(never, quiet, undefined, 'classic');
    broker = routeTo(lab.connection, ClassicBroker);
  });
  after(() => lab?.stop());

  it('has stock OpenWire and AMQP connectors', async () => {
    const uris = Object.values(await broker.read('TransportConnectors'));
    assert.deepEqual(uris.map((uri) => uri.replace(/\/\/[\w.-]+:\d+$/, '')).sort(), ['amqp:', 'tcp:']);
  });

  it('has dead letters of the same causes', async () => {
    assert.deepEqual(await causesIn(lab, 'ActiveMQ.DLQ'), causes);
  });

  it('holds what a JMS consumer reads as text and maps, among its dead letters too', async () => {
    const first = async (queue) => (await browseWithJava(broker, 'openwire', queue, 1))[0];
    const [order, reservation, failed] = [await first('orders'), await first('inventory'), await first('ActiveMQ.DLQ')];
    assert.deepEqual([order.class, reservation.class, failed.class], ['text', 'map', 'text']);
    assert.deepEqual([order.type, order.properties.items], ['OrderPlaced', 2]);
    assert.deepEqual(
      await Promise.all(['orders', 'ActiveMQ.DLQ', 'emails'].map((queue) => broker.count(queue))),
      [520, 111, 0],
    );
  });
});

describe('starting the lab', () => {
  const original = { ...process.env };
  let folder;
  beforeEach(async () => (folder = await scratchFolder('lab')));
  afterEach(async () => {
    for (const key of Object.keys(process.env)) if (!(key in original)) delete process.env[key];
    Object.assign(process.env, original);
    await rm(folder, { recursive: true, force: true });
  });
  const onlyPrograms = () =>
    Object.assign(process.env, { PATH: folder, JAVA_HOME: '', MAVEN_HOME: '', QUEUESCOPE_CACHE: folder });

  it('says what to install without Java, or with an old one', async () => {
    onlyPrograms();
    await assert.rejects(startLab(never, quiet), /needs Java, and none was found\. Install Java 17/);
    await writeFile(path.join(folder, 'java'), '#!/bin/sh\necho \'java version "1.8.0_402"\' >&2\n', { mode: 0o755 });
    await assert.rejects(startLab(never, quiet), /is Java 8\. Install Java 17/);
  });

  it('says what to install without Maven', async () => {
    await symlink(await java(), path.join(folder, 'java'));
    onlyPrograms();
    await assert.rejects(startLab(never, quiet), /Install Apache Maven/);
  });

  for (const step of ['Downloading', 'Starting', 'Filling']) {
    it(`leaves nothing behind when cancelled while ${step.toLowerCase()}`, async () => {
      process.env[step === 'Downloading' ? 'QUEUESCOPE_CACHE' : 'TMPDIR'] = folder;
      const controller = new AbortController();
      const progress = (message) => message.startsWith(step) && setTimeout(() => controller.abort(), 50);
      await assert.rejects(startLab(controller.signal, progress), { kind: 'cancelled' });
      assert.deepEqual(await readdir(folder), []);
    });
  }

  it('ends the broker and removes its data when the owning process is killed', async () => {
    const script = `const { startLab } = await import('./src/features/lab/lab.ts');
      console.log((await startLab(new AbortController().signal, () => {})).pid + '');`;
    const options = { cwd: root, env: { ...process.env, TMPDIR: folder }, stdio: ['ignore', 'pipe', 'inherit'] };
    const owner = spawn(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], options);
    const pid = String((await once(owner.stdout, 'data'))[0]).trim();
    const data = (await readdir(folder)).find((name) => name.startsWith('queuescope-lab-'));
    owner.kill('SIGKILL');
    await eventually(() => {
      assert.equal(commandLineOf(pid), '');
      assert.ok(!existsSync(path.join(folder, data)));
    });
  });
});
