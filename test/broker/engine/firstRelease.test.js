/**
 * test/samples/first-release holds what the first release wrote for the messages below, in a folder for each broker and
 * producer: an export, and the job and safety copy of a purge.
 */
import assert from 'node:assert/strict';
import { copyFileSync, cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sharedBroker } from '../../support/brokers.js';
import { sharedClassic } from '../../support/classic.js';
import { consumeWithJava, producersPart } from '../../support/javaClient.js';
import { root } from '../../support/paths.js';
import { assertReport, writingProduct } from '../../support/writes.js';

const samples = join(root, 'test/samples/first-release');

const bodies = {
  text: 'Привет 🙂',
  bytes: Buffer.from([0, 1, 128, 255]),
  map: { sku: 'A-1', quantity: 7, total: 2n ** 62n, price: { double: 2 }, blob: Buffer.from([0, 255]) },
  stream: ['A-1', 7, 7n, true, { float: 0.5 }],
  object: ['A-1', 7n],
  message: null,
};
const sent = Object.entries(bodies).map(([name, body]) => ({
  class: name,
  body,
  properties: { tenant: 'acme', quantity: 7, account: 7n, price: { double: 2 }, rush: true },
  type: 'OrderPlaced',
  correlationId: 'order-7',
  replyTo: { queue: 'jms.replies' },
  group: 'acme',
  durable: true,
  priority: 6,
}));

const brokers = {
  artemis: {
    start: () => sharedBroker('2.57'),
    urls: ({ amqpUrl }) => ({ amqpUrl, brokerUrl: undefined }),
    remove: (broker, queue) => broker.exec('destroyQueue(java.lang.String)', queue),
    clients: ['core', 'qpid'],
  },
  classic: {
    start: sharedClassic,
    urls: ({ brokerUrl }) => ({ brokerUrl, amqpUrl: undefined }),
    remove: (broker, queue) => broker.exec('removeQueue(java.lang.String)', queue),
    clients: ['openwire', 'qpid'],
  },
};

/**
 * The samples are in AMQP's form. Where Artemis stores that and converts it for a Core consumer, it adds properties
 * of its own, and turns no body into no bytes.
 */
function withoutConversion(seen) {
  if (!('JMS_AMQP_ORIGINAL_ENCODING' in seen.properties)) return seen;
  const own = Object.entries(seen.properties).filter(([name]) => !/^(JMS_AMQP_|NATIVE_MESSAGE_ID$)/.test(name));
  const isEmpty = seen.class === 'bytes' && seen.body.length === 0;
  return { ...seen, ...(isEmpty && { class: 'message', body: null }), properties: Object.fromEntries(own) };
}

function rewrite(file, change) {
  writeFileSync(file, JSON.stringify(change(JSON.parse(readFileSync(file, 'utf8')))));
}

for (const [kind, { start, urls, remove, clients }] of Object.entries(brokers)) {
  for (const client of clients) {
    describe(`what the first release kept of the ${client} client's messages on ${kind}`, () => {
      const [sample, queue] = [join(samples, `${kind}-${client}`), `first.release.${client}`];
      let broker, product;
      before(async () => (broker = await start()));
      beforeEach(async () => {
        const connections = [broker.connection({ name: 'shop', ...urls(broker) })];
        product = writingProduct({ connections }, { settings: { 'safetyCopies.maxDays': 100_000 } });
        await broker.createQueue(queue);
      });
      afterEach(async () => {
        product.dispose();
        await remove(broker, queue);
      });

      async function assertArrival(report) {
        assertReport(report, { status: 'completed', done: sent.length });
        await broker.waitForCount(queue, sent.length);
        const arrived = await consumeWithJava(broker, client, queue, sent.length);
        assert.deepEqual((client === 'core' ? arrived.map(withoutConversion) : arrived).map(producersPart), sent);
      }

      function sendExportOf(folder, args) {
        copyFileSync(join(folder, 'export.messages.jsonl'), join(product.folder, 'export.messages.jsonl'));
        return product.write('send', { file: 'export.messages.jsonl', ...args });
      }

      /** A copy goes back only to the connection and broker that it names, so it takes the names of a job run here. */
      async function installSafetyCopy() {
        const { id } = await product.write('pause', { queue });
        await product.write('resume', { queue });
        const { job: local } = JSON.parse(readFileSync(join(product.storage, 'jobs', id, 'job.json'), 'utf8'));
        const { connectionId } = local;
        const [job] = readdirSync(join(sample, 'storage/jobs'));
        cpSync(join(sample, 'storage'), product.storage, { recursive: true });
        rewrite(join(product.storage, 'copies', job, 'copy.json'), (copy) => ({ ...copy, connectionId }));
        rewrite(join(product.storage, 'jobs', job, 'job.json'), (stored) => ({
          ...stored,
          job: { ...stored.job, connectionId, broker: local.broker },
        }));
        return job;
      }

      it('sends the export, and that client reads every kind of body', async () => {
        await assertArrival(await sendExportOf(sample));
      });

      it('restores the safety copy, and that client reads every kind of body', async () => {
        await assertArrival(await product.write('restore', { job: await installSafetyCopy() }));
      });

      if (client === 'openwire') {
        it('sends an export of Core messages from Artemis, and that client reads every kind of body', async () => {
          await assertArrival(await sendExportOf(join(samples, 'artemis-core'), { queue }));
        });
      }
    });
  }
}
