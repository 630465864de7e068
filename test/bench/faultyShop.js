/** Has real Spring and Camel consumers make dead letters of the orders in plantedFaults.js. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { download } from '../../src/features/lab/downloads.ts';
import { smallJvm } from '../../src/features/lab/javaProcess.ts';
import { eventually } from '../support/eventually.js';
import { compile, java, never } from '../support/javaClasses.js';
import { sendWithJava } from '../support/javaClient.js';
import { root } from '../support/paths.js';
import { between, orderMessage, outages, traced, untraced } from './plantedFaults.js';

const artifacts = [
  'org.springframework:spring-jms:6.2.6',
  'org.springframework:spring-context:6.2.6',
  'org.apache.camel:camel-core:4.10.4',
  'org.apache.camel:camel-jms:4.10.4',
  'com.fasterxml.jackson.core:jackson-databind:2.18.3',
  'org.apache.activemq:artemis-jakarta-client:2.44.0',
  'org.apache.activemq:activemq-client:6.3.3',
  'org.slf4j:slf4j-simple:2.0.17',
];

export const sourceFile = 'src/main/java/com/acme/shop/FailingShop.java';

/** Puts the consumers' source in a workspace. Resolves to the line of each traced fault, by its name. */
export async function checkOut(folder) {
  const source = await readFile(path.join(root, 'test/support/java/FailingShop.java'), 'utf8');
  await mkdir(path.dirname(path.join(folder, sourceFile)), { recursive: true });
  await writeFile(path.join(folder, sourceFile), source);
  const lines = source.split('\n');
  return new Map(traced.map(({ name }) => [name, lines.findIndex((line) => line.endsWith(`// fault: ${name}`)) + 1]));
}

/** Runs the consumers until the dead-letter queue holds `total`. Resolves to what they printed, by order. */
async function consume(broker, protocol, deadLetters, total) {
  const libraries = await download('spring-and-camel', artifacts, never);
  const classPath = [path.join(libraries, '*'), await compile('FailingShop', libraries)].join(path.delimiter);
  const options = [...smallJvm, '-Dorg.slf4j.simpleLogger.defaultLogLevel=off', '-cp', classPath];
  const child = spawn(await java(), [...options, 'com.acme.shop.FailingShop'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(child, 'close');
  const thrown = new Map();
  createInterface({ input: child.stdout }).on('line', (line) => thrown.set(...line.split('\t')));
  child.stdin.write(`${[protocol, broker.brokerUrl, broker.user, broker.password, deadLetters].join('\n')}\n`);
  try {
    await eventually(
      async () => child.exitCode !== null || assert.equal(await broker.count(deadLetters), total),
      120_000 + total * 20,
    );
  } finally {
    child.stdin.end();
  }
  assert.deepEqual(await closed, [0, null]);
  return thrown;
}

/**
 * Makes about `size` dead letters of the twenty faults and, with `withOutages`, those of the outages too. Then it leaves
 * a backlog on each origin. Resolves to their `total`, to `faultOf` each order, and to what was `thrown` for it.
 */
export async function plant(broker, { protocol, deadLetters, size, withOutages = false }) {
  const faults = [...traced, ...untraced];
  const down = withOutages ? outages : [];
  const faultOf = new Map();
  async function send(queue, count, make) {
    for (let sent = 0; sent < count; sent += 1000) {
      await sendWithJava(broker, protocol, queue, Array.from({ length: Math.min(1000, count - sent) }, make));
    }
  }
  const doomed = (fault) => {
    const message = orderMessage({ ...fault, day: 3 });
    faultOf.set(message.correlationId, fault.name);
    return message;
  };

  const origins = [...new Set(faults.flatMap(({ queues }) => queues))];
  for (const queue of [...origins, ...outages.map((outage) => outage.queue)]) await broker.createQueue(queue);
  if (protocol === 'openwire') await broker.createQueue(deadLetters);
  for (const fault of faults) {
    const count = Math.max(10, Math.round((size * fault.share) / 1000 / fault.queues.length));
    for (const queue of fault.queues) await send(queue, count, () => doomed(fault));
  }
  for (const { queue, size: count } of down) await send(queue, count, () => doomed({ name: queue }));
  const thrown = await consume(broker, protocol, deadLetters, faultOf.size);

  // A backlog has met no consumer yet, so one order in fifty of it has the fault too.
  const backlog = Math.min(1000, Math.max(100, Math.round(size / 20)));
  for (const queue of origins) {
    const { spoil, encode } = faults.find(({ queues }) => queues.includes(queue));
    await send(queue, backlog, () => orderMessage({ day: 4, encode, spoil: between(1, 50) === 1 ? spoil : undefined }));
  }
  for (const { queue } of down) await send(queue, Math.ceil(backlog / 4), () => orderMessage({ day: 4 }));
  return { total: faultOf.size, faultOf, thrown };
}
