/** Ways to search a queue that `fill` has seeded. Each checks its own count. Only `ours` shares code with the product. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { java } from '../support/javaClasses.js';
import { jmsClassPath } from '../support/javaClient.js';
import { connect, needle, needlesIn, orderBody } from './seed.js';

export async function ours(product, queue, count) {
  const { hits, scanned, complete } = await product.run('search', {
    queues: [queue],
    term: needle,
    maxScanned: 10_000_000,
  });
  assert.deepEqual([hits.length, scanned, complete], [needlesIn(count), count, true]);
}

async function browser(broker, queue, window) {
  const connection = connect(broker);
  const session = connection.create_session({ incoming: window });
  session.begin();
  const source = { address: `${queue}::${queue}`, distribution_mode: 'copy', capabilities: ['queue'] };
  const receiver = session.open_receiver({ source, credit_window: 0, autoaccept: false, snd_settle_mode: 1 });
  await once(receiver, 'receiver_open');
  return { connection, receiver };
}

/** The limit over AMQP: it grants credit and counts transfer frames, and looks at no message. */
export async function bareSocket(broker, queue, count) {
  const { connection, receiver } = await browser(broker, queue, 2 ** 30);
  const { socket } = connection;
  const [rheaReads] = socket.listeners('data');
  let [seen, skip, rest] = [0, 0, Buffer.alloc(0)];
  await new Promise((resolve) => {
    socket.removeAllListeners('data').on('data', (data) => {
      const chunk = rest.length > 0 ? Buffer.concat([rest, data]) : data;
      let at = skip;
      for (; at + 11 <= chunk.length; at += chunk.readUInt32BE(at)) {
        if (chunk.readUInt32BE(at) === 8 || chunk[at + 10] !== 0x14) continue;
        receiver.session.incoming.next_transfer_id++;
        receiver.delivery_count++;
        receiver.credit--;
        if (++seen % 500 === 0) receiver.add_credit(500);
      }
      [skip, rest] = [Math.max(0, at - chunk.length), chunk.subarray(at)];
      if (seen >= count && skip === 0) resolve();
    });
    receiver.add_credit(1000);
  });
  assert.equal(seen, count);
  socket.removeAllListeners('data').on('data', rheaReads);
  connection.close();
}

export async function plainRhea(broker, queue, count) {
  const { connection, receiver } = await browser(broker, queue, 2048);
  const lower = needle.toLowerCase();
  let [seen, hits] = [0, 0];
  await new Promise((resolve) => {
    receiver.on('message', ({ message, delivery }) => {
      delivery.accept();
      if (message.body.toLowerCase().includes(lower)) hits++;
      if (++seen === count) resolve();
      else if (seen % 500 === 0) receiver.add_credit(500);
    });
    receiver.add_credit(1000);
  });
  assert.equal(hits, needlesIn(count));
  connection.close();
}

/** One JVM with the 'core' or 'openwire' JMS client, which stays warm from call to call and ends with this process. */
export async function jmsClient(broker, protocol) {
  const options = ['-Dorg.slf4j.simpleLogger.defaultLogLevel=off', '-cp', await jmsClassPath('BrowserBench')];
  const child = spawn(await java(), [...options, 'BrowserBench'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ask = async (lines) => (child.stdin.write(`${lines.join('\n')}\n`), (await answers.next()).value);
  assert.equal(await ask([protocol, broker.brokerUrl, broker.user, broker.password]), 'ready');
  return {
    /** Creates the queue. The bodies go a few at a time, so that seeding leaves this process small. */
    async fill(queue, count) {
      await broker.createQueue(queue);
      for (let from = 0; from < count; from += 2000) {
        const bodies = Array.from({ length: Math.min(2000, count - from) }, (_, n) => orderBody(from + n));
        assert.equal(await ask(['send', queue, bodies.length, ...bodies]), 'sent');
      }
      await broker.waitForCount(queue, count);
    },
    async search(queue, count) {
      assert.equal(await ask(['browse', queue, count, needle.toLowerCase()]), `${count} ${needlesIn(count)}`);
    },
  };
}
