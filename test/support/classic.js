/**
 * A real ActiveMQ Classic for tests, and a route to it that shares no code with the product.
 *
 *   const broker = await sharedClassic();      or startClassic(options), which must be stopped
 *
 * Facts      name, managementUrl, amqpUrl, brokerUrl, ports {management, amqp, openwire, stomp}, user, password,
 *            configFile, endpoint, connection(overrides), unique(prefix)
 * Jolokia    jolokia(request), and exec and read on the broker itself, on queue(name), topic(name) and mbean(objectName)
 * Set-up     createQueue(name), newQueue(prefix), createTopic(name), subscribe(topic, clientId, name, selector)
 * Counts     count(queue), waitForCount(queue, n), queueNames(), topicNames(), rows(queue)
 * Messages   send, consume, reject, deadLetter, hold, holdTopic, browse, browseRaw, sendOpenWire, sendStomp: as in broker.js
 *
 * Logins and the scheduler are on. A rejected message goes to ActiveMQ.DLQ, or to DLQ.NAME from a queue named own.*.
 * Queues named deep.* may be browsed to 5,000 messages, and all others to the default 400.
 */
import { randomBytes } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import {
  activemqXml,
  classicArguments,
  classicReady,
  classicVersion,
  downloadClassic,
  writeClassic,
} from '../../src/features/lab/embeddedClassic.ts';
import { freePorts } from '../../src/features/lab/freePorts.ts';
import { JavaProcess } from '../../src/features/lab/javaProcess.ts';
import * as amqp from './amqpClient.js';
import { Broker } from './broker.js';
import { java, never, quickBrokerJvm } from './javaClasses.js';
import { scratchFolder } from './paths.js';

const escapes = { '=': '&amp;', '*': '&ast;', '?': '&qe;' };
const encode = (name) => name.replace(/[:,'"=*?]/g, (character) => escapes[character] ?? '_');

export const usualPolicies = `<policyEntry queue=">"/>
  <policyEntry queue="deep.>" maxBrowsePageSize="5000"/>
  <policyEntry queue="own.>"><deadLetterStrategy>
    <individualDeadLetterStrategy queuePrefix="DLQ."/>
  </deadLetterStrategy></policyEntry>`;

export class ClassicBroker extends Broker {
  constructor(record) {
    super(record);
    this.objectName = `org.apache.activemq:type=Broker,brokerName=${this.name}`;
  }

  get endpoint() {
    return { ...super.endpoint, kind: 'classic', configFile: this.configFile };
  }

  connection(overrides = {}) {
    return super.connection({ kind: 'classic', ...overrides });
  }

  /** Many requests in one round trip, whose answers are not read. */
  async jolokiaBulk(requests) {
    const authorization = `Basic ${Buffer.from(`${this.user}:${this.password}`).toString('base64')}`;
    const headers = { authorization, origin: new URL(this.managementUrl).origin, 'content-type': 'application/json' };
    await (await fetch(`${this.managementUrl}/`, { method: 'POST', headers, body: JSON.stringify(requests) })).text();
  }

  queue(name) {
    return this.mbean(`${this.objectName},destinationType=Queue,destinationName=${encode(name)}`);
  }

  topic(name) {
    return this.mbean(`${this.objectName},destinationType=Topic,destinationName=${encode(name)}`);
  }

  async createQueue(name) {
    await this.exec('addQueue(java.lang.String)', name);
    return name;
  }

  async createTopic(name) {
    await this.exec('addTopic(java.lang.String)', name);
    return name;
  }

  /** An offline durable subscription. Resolves to its MBean. */
  async subscribe(topic, clientId, name, selector = null) {
    const signature = `createDurableSubscriber(${Array(4).fill('java.lang.String')})`;
    return this.mbean((await this.exec(signature, clientId, name, topic, selector)).objectName);
  }

  async #names(type) {
    const pattern = `${this.objectName},destinationType=${type},destinationName=*`;
    const all = await this.mbean(pattern)
      .read(['Name'])
      .catch((error) => (error.status === 404 ? {} : Promise.reject(error)));
    return Object.values(all)
      .map(({ Name }) => Name)
      .sort();
  }

  queueNames() {
    return this.#names('Queue');
  }

  topicNames() {
    return this.#names('Topic');
  }

  count(queue) {
    return this.queue(queue).read('QueueSize');
  }

  /** What management lists, as it words it. */
  rows(queue) {
    return this.queue(queue).exec('browse()');
  }

  send(address, messages, { multicast = false } = {}) {
    return amqp.send(this, `${multicast ? 'topic' : 'queue'}://${address}`, messages, { multicast });
  }

  async deadLetter(queue, messages) {
    await this.send(queue, messages);
    await this.reject(queue, [messages].flat().length);
    await this.waitForCount(queue, 0);
  }

  consume(queue, count = 1, options) {
    return amqp.receive(this, `queue://${queue}`, count, 'accept', options);
  }

  reject(queue, count = 1, options) {
    return amqp.receive(this, `queue://${queue}`, count, 'reject', options);
  }

  async hold(queue, count = 0, options) {
    const consumer = await amqp.attach(this, `queue://${queue}`, options);
    await consumer.take(count);
    return consumer;
  }

  /** A subscriber that is not durable. Close it. */
  holdTopic(topic) {
    return amqp.attach(this, `topic://${topic}`);
  }

  browse(queue, options) {
    return amqp.browse(this, `queue://${queue}`, options);
  }
}

function withMemoryLimit(xml, limit) {
  if (!limit) return xml;
  const element = /<memoryUsage [^>]*\/>/;
  if (!element.test(xml)) throw new Error('This activemq.xml has no memory limit to replace.');
  return xml.replace(element, `<memoryUsage limit="${limit}"/>`);
}

/**
 * A broker of the test's own, which also has stop(), restart() and log().
 * Options: name, attributes (of <broker>), policies (<policyEntry> elements), xml (more children of <broker>),
 * jvmArgs, jolokia (agent options), classPath (more entries), jolokiaPolicy (the text of a jolokia-access.xml), memoryLimit (such as '64 mb'), without (connectors to
 * leave out, of 'amqp', 'openwire' and 'stomp'), edit (from the text of activemq.xml to another), and for benchmarks fullJit and heap (such as '2g').
 */
export async function startClassic(options = {}) {
  const { name = 'classic', policies = usualPolicies, jolokiaPolicy, jvmArgs = [], without = [] } = options;
  const served = ['openwire', 'amqp', 'stomp'].filter((protocol) => !without.includes(protocol));
  const [management, ...free] = await freePorts(1 + served.length);
  const ports = Object.fromEntries(served.map((protocol, index) => [protocol, free[index]]));
  const schemes = Object.fromEntries(served.map((each) => [each === 'openwire' ? 'tcp' : each, ports[each]]));
  const login = { user: 'admin', password: `pw${randomBytes(12).toString('hex')}` };
  const libraries = await downloadClassic(never);
  const folder = await scratchFolder('classic');
  const xml = withMemoryLimit(
    activemqXml({ ...options, ...login, name, policies, ports: schemes }),
    options.memoryLimit,
  );
  const policy = jolokiaPolicy && { policyLocation: 'file:etc/policy.xml' };
  const configFile = await writeClassic(folder, options.edit?.(xml) ?? xml, {
    port: management,
    ...login,
    ...policy,
    ...options.jolokia,
  });
  if (policy) await writeFile(path.join(folder, 'etc/policy.xml'), jolokiaPolicy);
  let running;
  const broker = new ClassicBroker({
    version: classicVersion,
    name,
    managementUrl: `http://127.0.0.1:${management}/jolokia`,
    amqpUrl: ports.amqp && `amqp://127.0.0.1:${ports.amqp}`,
    ports: { management, ...ports },
    configFile,
    ...login,
  });
  Object.assign(broker, {
    folder,
    log: () => readFile(running.logFile, 'utf8'),
    stop: () => running.discard(),
    async restart() {
      await running?.end('SIGTERM');
      running = new JavaProcess(
        await java(),
        [
          ...(options.fullJit ? [] : quickBrokerJvm),
          `-Xmx${options.heap ?? '1g'}`,
          ...jvmArgs,
          ...classicArguments(libraries).map((word, at, all) =>
            all[at - 1] === '-cp' ? [word, ...(options.classPath ?? [])].join(path.delimiter) : word,
          ),
        ],
        folder,
      );
      await running.waitForLog(classicReady, never);
    },
  });
  await broker.restart();
  return broker;
}

let shared;

/** One that the other tests of this process use too: work on unique names. It starts on first use. */
export const sharedClassic = () => (shared ??= startClassic());
