/**
 * AMQP with plain rhea, apart from the product's transport. Broker (broker.js) exposes all of it.
 * A message is rhea's object, a string (its body), or a Buffer (a whole encoded message, sent as it is).
 */
import { setTimeout as sleep } from 'node:timers/promises';
import rhea from 'rhea';

/** rhea's wrappers for typed values, such as `types.wrap_long(7)`. */
export const { types } = rhea;
/** A body of bytes. */
export const dataBody = (bytes) => rhea.message.data_section(Buffer.from(bytes));

const rawBytes = new WeakMap();
const { decode } = rhea.message;
rhea.message.decode = (buffer) => {
  const message = decode(buffer);
  rawBytes.set(message, Buffer.from(buffer));
  return message;
};

/** Opens a connection, and gives `until(executor)`: a promise that also fails with the connection or a link. */
function connect({ ports, user, password }) {
  const container = rhea.create_container();
  const options = { host: '127.0.0.1', port: ports.amqp, username: user, password, reconnect: false };
  const connection = container.connect(options);
  const failed = new Promise((_, reject) => {
    const fail = ({ error, sender, receiver }) => {
      const cause = (sender ?? receiver)?.error ?? error ?? connection.error;
      reject(new Error(`AMQP: ${cause?.description ?? cause?.message ?? 'disconnected'}`));
    };
    for (const event of ['disconnected', 'connection_error', 'sender_error', 'receiver_error'])
      container.on(event, fail);
    container.on('error', reject);
  });
  failed.catch(() => undefined);
  const until = (executor) => {
    let timer;
    const late = new Promise((_, reject) => (timer = setTimeout(reject, 300_000, new Error('AMQP: timed out'))));
    return Promise.race([new Promise(executor), failed, late]).finally(() => clearTimeout(timer));
  };
  const close = async () => {
    // Closing in the same turn would drop the settlements that rhea has yet to write.
    await new Promise(setImmediate);
    if (connection.is_open()) {
      await until((resolve) => connection.once('connection_close', resolve).close()).catch(() => undefined);
    }
    connection.socket?.destroy();
  };
  return { connection, until, close };
}

export async function send(broker, address, messages, { multicast = false } = {}) {
  const all = [messages].flat();
  if (all.length === 0) return;
  const { connection, until, close } = connect(broker);
  const sender = connection.open_sender({ target: { address, capabilities: [multicast ? 'topic' : 'queue'] } });
  let sent = 0;
  let accepted = 0;
  await until((resolve, reject) => {
    sender.on('sendable', () => {
      while (sent < all.length && sender.sendable()) {
        const message = all[sent++];
        if (Buffer.isBuffer(message)) sender.send(message, undefined, 0);
        else sender.send({ durable: true, ...(typeof message === 'string' ? { body: message } : message) });
      }
    });
    sender.on('accepted', () => ++accepted === all.length && resolve());
    sender.on('rejected', ({ delivery }) =>
      reject(new Error(`Rejected: ${delivery.remote_state?.error?.description}`)),
    );
  }).finally(close);
}

export async function attach(broker, address, { selector, browse = false } = {}) {
  const { connection, until, close } = connect(broker);
  const source = { address, capabilities: ['queue'] };
  if (selector) source.filter = rhea.filter.selector(selector);
  if (browse) source.distribution_mode = 'copy';
  const receiver = connection.open_receiver({ source, credit_window: 0, autoaccept: false });
  const messages = [];
  const deliveries = [];
  let arrived = () => undefined;
  receiver.on('message', ({ message, delivery }) => {
    messages.push(Object.defineProperty(message, 'raw', { value: rawBytes.get(message) }));
    deliveries.push(delivery);
    arrived();
  });
  const orClose = (promise) => promise.catch((error) => close().then(() => Promise.reject(error)));
  await orClose(until((resolve) => receiver.once('receiver_open', () => receiver.source?.address && resolve())));

  /** Waits for `count` more messages; with `drain`, only until the broker has no more. */
  const take = (count, { drain = false } = {}) => {
    // Artemis overlooks one drain in a few thousand.
    const askingAgain = drain ? setInterval(() => receiver.drain_credit(), 5000) : undefined;
    return orClose(
      until((resolve) => {
        const goal = messages.length + count;
        if (count === 0) return resolve();
        arrived = () => messages.length >= goal && resolve();
        receiver.removeAllListeners('receiver_drained').on('receiver_drained', resolve);
        receiver.drain = false;
        receiver.add_credit(count);
        if (drain) receiver.drain_credit();
      }),
    ).finally(() => clearInterval(askingAgain));
  };
  const settle = (outcome) => {
    for (const delivery of deliveries.splice(0)) delivery[outcome]();
  };
  return {
    messages,
    receiver,
    connection,
    take,
    accept: () => settle('accept'),
    reject: () => settle('reject'),
    close,
  };
}

export async function receive(broker, address, count, outcome, options) {
  const consumer = await attach(broker, address, options);
  // A session stalls at 2,048 unsettled deliveries.
  while (consumer.messages.length < count) {
    await consumer.take(Math.min(500, count - consumer.messages.length));
    consumer[outcome]();
  }
  await consumer.close();
  return consumer.messages;
}

export async function browse(broker, address, options) {
  const browser = await attach(broker, address, { ...options, browse: true });
  // A broker that is busy with a large or paged message can answer a drain with nothing, so it is asked twice.
  for (let emptyDrains = 0; emptyDrains < 2; browser.accept()) {
    if (emptyDrains > 0) await sleep(25);
    const before = browser.messages.length;
    await browser.take(500, { drain: true });
    emptyDrains = browser.messages.length > before ? 0 : emptyDrains + 1;
  }
  await browser.close();
  return browser.messages;
}
