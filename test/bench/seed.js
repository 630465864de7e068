import rhea from 'rhea';

export const needle = 'ORD-4471';
/** One message in this many holds the needle, in one letter case or another. */
const needleEvery = 10_000;

export const needlesIn = (count) => Math.floor(count / needleEvery);

const items = Array.from(
  { length: 30 },
  (_, n) => `{"sku":"SKU-${n * 37}","description":"Ordinary red door ${n}","qty":${n % 5}}`,
).join();

/** 1 KiB of JSON, full of near misses. */
export function orderBody(n) {
  const order =
    (n + 1) % needleEvery === 0
      ? [needle, needle.toLowerCase()][Math.floor(n / needleEvery) % 2]
      : `ORD-${5_000_000 + n}`;
  const tail = `","order":"${order}"}`;
  return `{"n":${n},"items":"${items.replaceAll('"', "'")}`.slice(0, 1024 - tail.length) + tail;
}

export const order = (n) => ({
  message_id: `order-${n}`,
  creation_time: new Date(),
  application_properties: { tenant: `tenant-${n % 20}`, attempt: rhea.types.wrap_int(n % 3) },
  body: orderBody(n),
});

/** Artemis pages addresses named paged.* from 5 MB. */
export const pagingSettings = `<address-setting match="paged.#">
  <max-size-bytes>5M</max-size-bytes><page-size-bytes>4M</page-size-bytes><address-full-policy>PAGE</address-full-policy>
</address-setting>`;

/** As the distribution has it: no policy entry for queues, and 70% of the heap for messages. No AMQP is needed. */
export const stockClassic = { policies: '', fullJit: true, heap: '3g', memoryLimit: '2150 mb', without: ['amqp'] };

export function connect({ ports, user, password }) {
  const options = {
    host: '127.0.0.1',
    port: ports.amqp,
    username: user,
    password,
    reconnect: false,
    tcp_no_delay: true,
  };
  return rhea.create_container().connect(options);
}

/** Creates a queue and sends it `make(0)`, `make(1)` and so on, without keeping them all in memory. */
export async function fill(broker, queue, count, make = order) {
  await broker.createQueue(queue);
  const connection = connect(broker);
  const sender = connection.open_sender({ target: { address: queue, capabilities: ['queue'] } });
  let [sent, accepted] = [0, 0];
  await new Promise((resolve, reject) => {
    connection.on('disconnected', () => reject(new Error(`The broker hung up after ${accepted} messages.`)));
    sender.on('rejected', () => reject(new Error('The broker rejected a message.')));
    sender.on('accepted', () => ++accepted === count && resolve());
    sender.on('sendable', () => {
      while (sent < count && sender.sendable()) sender.send(make(sent++));
    });
  });
  connection.close();
  await broker.waitForCount(queue, count);
  return queue;
}
