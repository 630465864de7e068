/**
 * What every adapter promises, held through the product's own commands.
 *
 *   adapterContract('Artemis 2.57', { offers, lacks, start });     plants queues and messages of its own
 *   readOnlyContract('your server', { start });                    changes nothing, so it suits any server
 *
 * `offers` lists what to test. `lacks` lists commands that this kind of broker must refuse as unsupported.
 * `start()` resolves to a fixture, which reaches the broker by a route that shares no code with the product.
 *
 * Offer         The fixture then has
 * (always)      connection       an entry for the connection file
 *               options, stop()  optional: for productFor, and to end what start() began
 *               argsFor(queue)   optional: more arguments for commands on that queue, such as its scope
 *               newQueue(start)  creates a queue with a unique name that starts so, and resolves to that name
 *               send(queue, messages)   may resolve to the ids that the broker gave them in place of theirs
 *               depth(queue)     waiting, scheduled and in flight together
 * oddNames      oddNames         optional: starts of names that the broker allows, in place of the usual ones
 * addresses     (a queue's address is in listAddresses)
 * diverts       divert(from, to, {moves, filter})    resolves to its name
 * topics        subscribe()      a durable subscription; resolves to {topic, queue}
 * consumers     hold(queue, count, {selector})       a consumer with that many in flight; resolves to {close()}
 * browse        (rows and counts)
 * bodies        texts(queue)     the text bodies of the waiting messages, in order
 * selectors, grouping, scheduled, inFlight, groups   (send honours the keys below)
 * scheduled     hidesDueTimes    optional: true where the broker does not list them
 * origins       deadLetters(messages)   resolves to {queue, origin}: a new dead-letter queue, and where they failed
 * a write's name: send, purge, delete, move, resubmit, retry, deliverNow, editAndResend, restore, closeConsumer, and
 *   send        sendAs           optional: the "protocol" that a message must name
 *   pause       isPaused(queue)
 *   deleteQueue exists(queue)
 *
 * A message is {id, text or bytes, properties?, group?, delay?}. A property is a string, a boolean or an int.
 */
import { readContract } from './adapterContractReads.js';
import { readOnlyTests } from './adapterContractReadOnly.js';
import { writeContract } from './adapterContractWrites.js';
import { productFor } from './product.js';

/** `fixture` and `product` are there once the suite's `before` has run. */
function stage({ start, offers = [], lacks = [] }) {
  const on = {
    lacks,
    offers: (...wanted) => wanted.every((offer) => offers.includes(offer)),
    run: (name, args = {}, product = on.product) =>
      product.run(name, { ...(args.queue && on.fixture.argsFor?.(args.queue)), ...args }),
    rows: async (name, args) => (await on.run(name, args)).rows,
    productWith: (changes) =>
      productFor({ connections: [{ ...on.fixture.connection, ...changes }] }, on.fixture.options),
    /** A new queue that holds `messages`, or that many numbered ones. */
    async plant(messages, start = 'contract') {
      const queue = await on.fixture.newQueue(start);
      const numbered = (_, n) => ({ id: `m${n}`, text: `body ${n}`, properties: { n, kind: n % 3 ? 'b' : 'a' } });
      const sent = Array.isArray(messages) ? messages : Array.from({ length: messages }, numbered);
      const given = sent.length > 0 ? await on.fixture.send(queue, sent) : undefined;
      return {
        queue,
        ids: Array.isArray(given) ? given : sent.map(({ id }) => id),
        texts: sent.map(({ text }) => text),
      };
    },
  };
  before(async () => {
    on.fixture = await start();
    on.product = on.productWith({});
  });
  after(async () => {
    on.product?.dispose();
    await on.fixture?.stop?.();
  });
  return on;
}

export function adapterContract(title, declaration) {
  describe(`the adapter contract on ${title}`, () => {
    const on = stage(declaration);
    describe('reads', () => readContract(on));
    describe('writes', () => writeContract(on));
    describe('whatever the broker holds', () => {
      let queues;
      before(async () => (queues = [(await on.plant(3)).queue, (await on.plant(0)).queue]));
      readOnlyTests(on, () => queues);
    });
  });
}

/** Its fixture needs only `connection`. The connection is opened read-only, and no body is read. */
export function readOnlyContract(title, { start, lacks }) {
  describe(`the read-only adapter contract on ${title}`, () => {
    const readOnly = async () => {
      const fixture = await start();
      return { ...fixture, connection: { ...fixture.connection, readOnly: true } };
    };
    readOnlyTests(stage({ start: readOnly, lacks }));
  });
}
