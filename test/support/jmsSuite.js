/** Whatever Queuescope does with a JMS message, the producer's own client must get what it gets from an untouched one. */
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { inspect, isDeepStrictEqual } from 'node:util';
import {
  browseWithJava,
  consumeWithJava,
  ownProperties,
  producersPart,
  rejectWithJava,
  sendWithJava,
} from './javaClient.js';
import { buildWorker } from './workerBundle.js';
import { assertReport, writingProduct } from './writes.js';

/** Past Artemis's 100 kB for a large message, and past the 131,072 bytes of one Core packet. */
const largeBytes = 140_000;
const noise = createHash('shake256', { outputLength: largeBytes }).update('noise').digest();
const awkward = 'nul \0, emoji 🙂, Привет';
const longText = `${awkward} and some more words. `.repeat(largeBytes / 40);

const scalars = {
  boolean: true,
  byte: { byte: -7 },
  short: { short: -300 },
  int: 7,
  smallLong: 7n,
  long: 2n ** 63n - 1n,
  float: { float: 0.1 },
  wholeDouble: { double: 2 },
  string: 'Привет',
  digits: '7',
  empty: '',
};
const items = { ...scalars, char: { char: 'Ж' }, bytes: Buffer.from([0, 128, 255]), nothing: null };
const headers = {
  type: 'OrderPlaced',
  correlationId: 'order-7',
  replyTo: { queue: 'jms.replies' },
  group: 'acme',
  groupSequence: 3,
  priority: 6,
  timeToLive: 3_600_000,
};

const bodiesOf = (text, bytes) => ({
  text: { text },
  bytes: { bytes },
  map: { map: { ...items, text: text.replace(/[\0🙂]/gu, ''), blob: bytes } },
  stream: { stream: [...Object.values(items), text, bytes] },
  object: { object: [text, 7n, bytes] },
});

const named = (size, bodies, more) =>
  Object.entries(bodies).map(([name, body]) => kind(`${size} ${name}`, { ...body, ...more }));

/** The property `kind` tells the messages of one queue apart. */
function kind(name, { compress = false, garbledOn = [], properties, ...message }) {
  const all = { ...scalars, ...properties, kind: name };
  return { name, compress, garbledOn, message: { ...headers, ...message, properties: all } };
}

const bare = 'text with no headers or properties';
const small = bodiesOf(awkward, Buffer.from([0, 1, 127, 128, 255]));
const compressible = {
  ...bodiesOf(longText, Buffer.alloc(270_000, 'abc')),
  // Artemis 2.44 zeroes the end of a long byte item as it takes in a compressed OpenWire stream.
  stream: { stream: [...Object.values(items), longText] },
};
const kinds = [
  ...named('small', small),
  ...named('large', bodiesOf(longText, noise)),
  ...named('compressed', compressible, { compress: true }),
  kind('compressed bytes that stay large', { bytes: noise, compress: true }),
  // The OpenWire client writes these strings as Java's modified UTF-8, and reads them as ordinary UTF-8.
  kind('NUL and emoji in a map and a property', { map: { awkward }, properties: { awkward }, garbledOn: ['openwire'] }),
  kind('null text', { text: null }),
  kind('empty text', { text: '' }),
  kind('JSON text', { text: '{ "total": 1.10,\r\n  "id": 9007199254740993 }' }),
  kind('empty bytes', { bytes: Buffer.alloc(0) }),
  kind('empty map', { map: {} }),
  kind('no body', {}),
  kind('text with a topic to reply to', { text: 'a', replyTo: { topic: 'jms.events' } }),
  kind('text that is not persistent', { text: 'a', durable: false }),
  { name: bare, compress: false, garbledOn: [], message: { text: 'a' } },
];

const nameOf = (seen) => seen.properties.kind ?? bare;
const byName = (messages) => new Map(messages.map((seen) => [nameOf(seen), seen]));

function contentOf(seen) {
  const { body, type, correlationId, replyTo, group, groupSequence, durable, priority } = seen;
  const properties = Object.entries(ownProperties(seen)).map(([name, value]) => [`property ${name}`, value]);
  const fields = { class: seen.class, body, type, correlationId, replyTo, group, groupSequence, durable, priority };
  return { ...fields, ...Object.fromEntries(properties) };
}

const identityOf = ({ messageId, timestamp, expiration }) => ({ messageId, timestamp, expiration });

/** Fails with a line for each field that differs, since a diff of large bodies would hide the rest. */
function assertSame(actual, expected) {
  const show = (value) => inspect(value, { maxStringLength: 60, breakLength: Infinity, compact: true });
  assert.deepEqual([...actual.keys()].sort(), [...expected.keys()].sort());
  const differences = [...expected].flatMap(([name, wanted]) => {
    const got = actual.get(name);
    return Object.keys({ ...wanted, ...got })
      .filter((field) => !isDeepStrictEqual(got[field], wanted[field]))
      .map((field) => `${name}: ${field} is ${show(got[field])}, not ${show(wanted[field])}`);
  });
  assert.ok(differences.length === 0, `\n${differences.join('\n')}`);
}

const mapValues = (map, change) => new Map([...map].map(([name, value]) => [name, change(value)]));
const allDone = (report, done) => assertReport(report, { status: 'completed', done });

async function editEach({ product, queue, target }, edit) {
  const problems = [];
  for (const ref of await product.refsOf(queue)) {
    const message = await product.run('openMessage', { queue, ref });
    const { status, items } = await product
      .write('editAndResend', { queue, ref, target, message: edit(message) })
      .catch((error) => ({ status: 'refused', items: [{ reason: error.message }] }));
    if (status !== 'completed')
      problems.push(`${nameOf({ properties: {}, ...message })}: ${status}: ${items[0]?.reason}`);
  }
  assert.deepEqual(problems, []);
  return target;
}

async function removeAndRestore({ broker, product, queue, count }, action, selection) {
  const removal = await product.write(action, { queue, ...selection });
  allDone(removal, count);
  await broker.waitForCount(queue, 0);
  allDone(await product.write('restore', { job: removal.id }), count);
  return queue;
}

const isEdited = ({ name }, { edited = /./ }) => edited.test(name);

/** Each `run` resolves to the queue where the messages then wait. `change` is what the action is meant to alter. */
const actions = {
  'a retry': {
    takes: ({ message }, { deadLettersArePersistent }) => message.durable !== false || !deadLettersArePersistent,
    async run({ broker, client, product, queue, dlq, count }) {
      await rejectWithJava(broker, client, queue, count);
      await broker.waitForCount(queue, 0);
      await broker.waitForCount(dlq, count);
      allDone(await product.write('retry', { queue: dlq, all: true }), count);
      await broker.waitForCount(dlq, 0);
      return queue;
    },
  },
  'a move': {
    async run({ broker, product, queue, target, count }) {
      allDone(await product.write('move', { queue, all: true, target }), count);
      await broker.waitForCount(queue, 0);
      return target;
    },
  },
  'a resubmit': {
    async run({ broker, product, queue, target, count }) {
      allDone(await product.write('resubmit', { queue, all: true, target }), count);
      assert.equal(await broker.count(queue), count);
      return target;
    },
  },
  'a delete and its restore, with id, time and expiry': {
    keepsIdentity: true,
    run: (cell) => removeAndRestore(cell, 'delete', { all: true }),
  },
  'a purge and its restore, with id, time and expiry': {
    keepsIdentity: true,
    run: (cell) => removeAndRestore(cell, 'purge'),
  },
  'an edit of a property and a resend': {
    takes: isEdited,
    run: (cell) => editEach(cell, (message) => ({ ...message, properties: { ...message.properties, attempt: 2 } })),
    change: (content) => ({ ...content, 'property attempt': 2 }),
  },
  'an edit of the text and a resend': {
    takes: (each, setup) => 'text' in each.message && isEdited(each, setup),
    run: (cell) => editEach(cell, (message) => ({ ...message, body: { text: `mended ${awkward}` } })),
    change: (content) => ({ ...content, body: `mended ${awkward}` }),
  },
  'an export and a send of the file': {
    async run({ product, queue, target, count }) {
      const file = `${queue}.messages.jsonl`;
      const { written, complete, reason } = await product.run('export', { queue, file });
      assert.deepEqual({ written, complete }, { written: count, complete: true }, reason);
      allDone(await product.write('send', { file, queue: target }), count);
      return target;
    },
  },
};

async function produce(broker, client, queue, chosen) {
  for (const compress of [false, true]) {
    const messages = chosen.filter((each) => each.compress === compress).map(({ message }) => message);
    if (messages.length > 0) await sendWithJava(broker, client, queue, messages, { compress });
  }
  await broker.waitForCount(queue, chosen.length);
}

async function consumeAll(broker, client, queue, count) {
  await broker.waitForCount(queue, count);
  return byName(await consumeWithJava(broker, client, queue, count));
}

function asSent({ text, bytes, map, stream, object, properties, ...rest }) {
  const bodies = Object.entries({ text, bytes, map, stream, object });
  const [name, body] = bodies.find(([, value]) => value !== undefined) ?? ['message', null];
  const { type = null, correlationId = null, replyTo = null, group = null, durable = true, priority = 4 } = rest;
  return { class: name, body, properties: { ...properties }, type, correlationId, replyTo, group, durable, priority };
}

/**
 * title, clients     `clients` are those of javaClient.js
 * start()            resolves to a running broker
 * urls(broker)       changes its entry for the connection file
 * queues(broker)     resolves to a new `{queue, dlq}`
 * edited             a pattern for the kinds of message to edit, since each edit is a job of its own
 * leftOut            by client, a pattern for the kinds of message that the broker itself mishandles
 * deadLettersArePersistent     where the broker discards a failed message that is not persistent
 */
export function jmsSuite(setup) {
  describe(`JMS messages on ${setup.title}`, () => {
    let broker, product;
    before(async () => {
      [broker] = await Promise.all([setup.start(), buildWorker()]);
      product = writingProduct({ connections: [broker.connection(setup.urls(broker))] });
    });
    after(() => product?.dispose());

    for (const client of setup.clients) {
      describe(`from the ${client} client`, () => {
        const sendable = kinds.filter(
          ({ compress, name }) => (!compress || client !== 'qpid') && !setup.leftOut?.[client]?.test(name),
        );
        let untouched;
        before(async () => {
          const queue = await broker.newQueue('untouched');
          await produce(broker, client, queue, sendable);
          untouched = await consumeAll(broker, client, queue, sendable.length);
        });

        it('arrive as they were sent when nothing touches them', () => {
          const sound = sendable.filter(({ garbledOn }) => !garbledOn.includes(client));
          const seen = sound.map(({ name }) => [name, producersPart(untouched.get(name))]);
          assertSame(new Map(seen), new Map(sound.map(({ name, message }) => [name, asSent(message)])));
        });

        for (const [title, action] of Object.entries(actions)) {
          it(`are the same after ${title}`, async () => {
            const { takes = () => true, change = (content) => content, keepsIdentity, run } = action;
            const chosen = sendable.filter((each) => takes(each, setup));
            const count = chosen.length;
            const [{ queue, dlq }, target] = [await setup.queues(broker), await broker.newQueue('target')];
            await produce(broker, client, queue, chosen);
            const originals = keepsIdentity && byName(await browseWithJava(broker, client, queue, count));

            const arrivedOn = await run({ broker, client, product, queue, dlq, target, count });

            const arrived = await consumeAll(broker, client, arrivedOn, count);
            const expected = (name) => ({
              ...change(contentOf(untouched.get(name))),
              ...(keepsIdentity && identityOf(originals.get(name))),
            });
            assertSame(
              mapValues(arrived, (seen) => ({ ...contentOf(seen), ...(keepsIdentity && identityOf(seen)) })),
              new Map(chosen.map(({ name }) => [name, expected(name)])),
            );
          });
        }
      });
    }
  });
}

/**
 * Sends every kind of message with `from.client`, has `carry(queue, target)` take them to the other broker, and holds what
 * `to.client` gets there to what was sent.
 */
export async function assertCarried(from, to, carry) {
  const clients = [from.client, to.client];
  const chosen = kinds.filter(
    ({ name, compress, garbledOn }) =>
      (!compress || from.client !== 'qpid') &&
      !garbledOn.some((each) => clients.includes(each)) &&
      !to.leftOut?.test(name),
  );
  const [queue, target] = [await from.broker.newQueue('here'), await to.broker.newQueue('there')];
  await produce(from.broker, from.client, queue, chosen);
  const originals = byName(await browseWithJava(from.broker, from.client, queue, chosen.length));
  allDone(await carry(queue, target), chosen.length);
  const times = ({ timestamp, expiration }) => ({ timestamp, expiration });
  const arrived = mapValues(await consumeAll(to.broker, to.client, target, chosen.length), (seen) => {
    // A Core message can hold no other id than one of its own kind.
    const { NATIVE_MESSAGE_ID: formerId, ...rest } = seen.properties;
    // JMS leaves these names to providers, which keep the headers of an AMQP message under them.
    const isHeader = (name) => from.client === 'qpid' && name.startsWith('JMS_AMQP_');
    const properties = Object.fromEntries(Object.entries(rest).filter(([name]) => !isHeader(name)));
    return { ...producersPart({ ...seen, properties }), ...times(seen), messageId: formerId ?? seen.messageId };
  });
  const expected = ({ name, message }) => {
    const original = originals.get(name);
    return [name, { ...asSent(message), ...times(original), messageId: original.messageId }];
  };
  assertSame(arrived, new Map(chosen.map(expected)));
  return queue;
}
