/** What the tests of writes share. Everything here that checks an outcome asks the broker, not the product. */
import assert from 'node:assert/strict';
import { sharedBroker } from './brokers.js';
import { productFor } from './product.js';

/** Messages with the ids and bodies m0, m1 and so on, and their number as the property `n`. */
export const numbered = (count, more = () => ({}), from = 0) =>
  Array.from({ length: count }, (_, offset) => {
    const n = from + offset;
    return { message_id: `m${n}`, body: `m${n}`, application_properties: { n }, ...more(n) };
  });

export const names = (count, from = 0) => numbered(count, undefined, from).map(({ body }) => body);

export const scheduledFor = (ms) => ({ message_annotations: { 'x-opt-delivery-time': Date.now() + ms } });

export const bodies = async (broker, queue) => (await broker.browse(queue)).map(({ body }) => body);

/** A queue with a dead-letter queue and an expiry queue of its own. */
export async function failingQueue(broker, { prefix = 'orders', dlqPrefix = 'failed', settings, ...config } = {}) {
  const [queue, dlq, expired] = await Promise.all([
    broker.newQueue(prefix, config),
    broker.newQueue(dlqPrefix),
    broker.newQueue('expired'),
  ]);
  await broker.addressSettings(config.address ?? queue, {
    deadLetterAddress: dlq,
    expiryAddress: expired,
    ...settings,
  });
  return { queue, dlq, expired };
}

/** Fails the messages on a new queue. */
export async function withDeadLetters(broker, messages, options) {
  const queues = await failingQueue(broker, options);
  if (messages.length <= 100) await broker.deadLetter(queues.queue, messages);
  else {
    await broker.send(queues.queue, messages);
    await broker.queue(queues.queue).exec('sendMessagesToDeadLetterAddress(java.lang.String)', '');
  }
  await broker.waitForCount(queues.dlq, messages.length);
  return queues;
}

export async function filledQueue(broker, messages, config) {
  const queue = await broker.newQueue('source', config);
  await broker.send(config?.address ?? queue, messages);
  return queue;
}

/** A queue that keeps about a hundred of its messages in memory. */
export async function pagingQueue(broker, count, settings) {
  const limits = { maxSizeBytes: 50_000, pageSizeBytes: 20_000, maxReadPageMessages: 100, prefetchPageMessages: 100 };
  const queues = await failingQueue(broker, { settings: { ...limits, ...settings } });
  const messages = numbered(count);
  // As paging starts, the first page can overtake messages that are still being journalled. So those go one by one.
  await broker.send(queues.queue, messages.splice(0, 100));
  while (!(await broker.address(queues.queue).read('Paging'))) {
    assert.ok(messages.length > 0, 'The address never started to page.');
    await broker.send(queues.queue, messages.shift());
  }
  await broker.send(queues.queue, messages);
  assert.deepEqual(await bodies(broker, queues.queue), names(count));
  return queues;
}

/** Holds a report to these values, with 0 for each count that is not named, and to its own sum. */
export function assertReport(report, expected) {
  const wanted = { done: 0, skipped: 0, failed: 0, unknown: 0, pending: 0, ...expected };
  const actual = Object.fromEntries(Object.keys(wanted).map((key) => [key, report[key]]));
  assert.deepEqual(actual, wanted, JSON.stringify({ ...actual, notes: report.notes, first: report.items[0] }));
  assertAddsUp(report);
}

export function assertAddsUp({ planned, done, skipped, failed, unknown, pending }) {
  assert.equal(done + skipped + failed + unknown + pending, planned);
}

/** `write` is `run` with a reason, `modal` is the text of the last confirmation, and `refsOf` browses. */
export function writingProduct(file, options) {
  const product = productFor(file, options);
  return Object.assign(product, {
    write: (name, args, how) => product.run(name, { reason: 'a test', ...args }, how),
    modal: () => `${product.confirmations.at(-1).message}\n${product.confirmations.at(-1).detail}`,
    refsOf: async (queue, args) =>
      (await product.run('browse', { queue, limit: 1000, ...args })).rows.map(({ ref }) => ref),
    /** The write must fail with this message before any confirmation. */
    async refuses(name, args, message) {
      const before = product.confirmations.length;
      await assert.rejects(product.write(name, args), message);
      assert.equal(product.confirmations.length, before, 'it was refused only after the confirmation');
    },
    /** As `write`, with the last button of the confirmation. */
    async insist(name, args) {
      const { onConfirm } = product;
      product.onConfirm = ({ buttons }) => buttons.at(-1);
      return product.write(name, args).finally(() => (product.onConfirm = onConfirm));
    },
    /** Runs `meanwhile` while the next confirmation is open, and then goes on. */
    whileConfirming(meanwhile) {
      const { onConfirm } = product;
      product.onConfirm = async (confirmation) => {
        product.onConfirm = onConfirm;
        await meanwhile(confirmation);
        return onConfirm(confirmation);
      };
    },
  });
}

/** Call it in a `describe`. Each test gets the shared broker and a product of its own. */
export function writingOn(version, ready) {
  let product;
  beforeEach(async () => {
    const broker = await sharedBroker(version);
    product = writingProduct({ connections: [broker.connection()] });
    ready(broker, product);
  });
  afterEach(() => product?.dispose());
}
