/**
 * Has the command line of the Artemis distribution write its two kinds of XML. test/samples/artemis-tool holds what
 * `writeExports` wrote for `toolMessages`; call it again after a change to those.
 */
import path from 'node:path';
import { smallJvm } from '../../src/features/lab/javaProcess.ts';
import { startBroker } from './brokers.js';
import { unpack } from './distribution.js';
import { java, mustRun } from './javaClasses.js';
import { rejectWithJava, sendWithJava } from './javaClient.js';

/** Core calls a message large from this size on, which keeps the samples small. */
const largeAt = 2000;
const counting = (length) => Buffer.from(Array.from({ length }, (_, at) => (at * 7) % 251));

/** In the form that `sendWithJava` takes. */
export const toolMessages = [
  {
    text: ' {"name": "Zoë 😀", "note": "<a> & b"}\n  second line\n',
    properties: {
      tenant: 'a "b" <c> & d',
      lines: 'one\ttwo\nthree',
      empty: '',
      nothing: null,
      rush: true,
      tiny: { byte: -7 },
      small: { short: 300 },
      quantity: 7,
      account: 9007199254740993n,
      share: { float: 0.1 },
      total: { double: 1e21 },
    },
    correlationId: 'c-7',
    type: 'Order',
    replyTo: 'replies',
    group: 'acme',
    groupSequence: 3,
    priority: 7,
  },
  { text: 'windows\r\nlines\r\n' },
  { text: '<message><body><![CDATA[a < b]]></body> \u0001</message>' },
  { text: 'QUJD' },
  { text: '' },
  { bytes: counting(300) },
  { map: { name: 'Zoë', count: 7n, raw: Buffer.of(1, 2) } },
  { stream: ['one', 2, true] },
  { object: ['a', 'b'] },
  {},
  { text: 'Zoë 😀 '.repeat(250) },
  { bytes: counting(2500) },
];

/**
 * Writes journal.xml with `artemis data exp`, and consumer.xml with `artemis consumer --data`. That command fails at
 * most large bodies, so the last two messages have a file each: consumer-large.xml is whole, and consumer-cut.xml not.
 */
export async function writeExports(folder) {
  const broker = await startBroker({ version: '2.40' });
  try {
    const home = await unpack('artemis', '2.40.0');
    const boot = ['-cp', path.join(home, 'lib/artemis-boot.jar'), 'org.apache.activemq.artemis.boot.Artemis'];
    const places = [`-Dartemis.home=${home}`, `-Dartemis.instance=${broker.folder}`];
    const artemis = async (...args) => mustRun(await java(), [...smallJvm, ...places, ...boot, ...args]);
    for (const queue of ['taken', 'orders']) {
      await broker.createQueue(queue);
      await sendWithJava(broker, 'core', queue, toolMessages, { largeAt });
    }
    const consume = (count, file) =>
      artemis(
        ...['consumer', '--url', `tcp://127.0.0.1:${broker.ports.core}`, '--destination', 'queue://taken'],
        ...['--user', broker.user, '--password', broker.password, '--message-count', String(count)],
        ...['--data', path.join(folder, file)],
      );
    await consume(toolMessages.length - 2, 'consumer.xml');
    await consume(1, 'consumer-large.xml');
    await consume(1, 'consumer-cut.xml');
    for (const name of ['billing', 'shipping'])
      await broker.createQueue(name, { address: 'events', routingType: 'multicast' });
    await sendWithJava(broker, 'core', 'events', 'for both', { multicast: true });
    await broker.createQueue('payments');
    await sendWithJava(broker, 'core', 'payments', 'failed');
    await rejectWithJava(broker, 'core', 'payments');
    await broker.waitForCount('DLQ', 1);
    await broker.shutDown();
    await artemis('data', 'exp', '--output', path.join(folder, 'journal.xml'));
  } finally {
    await broker.stop();
  }
}
