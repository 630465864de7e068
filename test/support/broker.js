/**
 * A running Artemis, and a route to it that shares no code with the product. brokers.js makes these.
 *
 * Facts      version, name, managementUrl, amqpUrl, brokerUrl, ports {management, amqp, core, stomp, mqtt, openwire},
 *            user, password, viewer {user, password} (2.40: may read and retry), endpoint,
 *            connection(overrides), unique(prefix)
 * Jolokia    jolokia(request), and exec(signature, ...args) and read(attribute | attributes) on the broker itself,
 *            on address(name), on queue(name, {address, routingType}) and on mbean(objectName)
 * Set-up     createQueue(name, config), newQueue(prefix, config), createAddress, createDivert, addressSettings
 * Counts     count(queue), counts(queue), waitForCount(queue, n), consumers(queue)
 * AMQP       send, consume, reject, deadLetter, hold, browse, browseRaw (amqpClient.js says what a message is)
 * Others     sendCore, sendOpenWire (javaClient.js), sendStomp, sendMqtt (textProtocols.js), orphanConsumer
 *
 * A `queue` is a name. One that createQueue made is found on its address; for any other write `address::queue`.
 */
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import * as amqp from './amqpClient.js';
import { eventually } from './eventually.js';
import { sendWithJava } from './javaClient.js';
import { sendMqtt, sendStomp } from './textProtocols.js';

const quote = (name) => `"${name.replace(/[\\"*?]/g, '\\$&').replaceAll('\n', '\\n')}"`;

const text = 'java.lang.String';

/** The arguments of the call that sets address settings before 2.32, each with its type and usual value. */
const settingsByPosition = {
  deadLetterAddress: [text, 'DLQ'],
  expiryAddress: [text, 'ExpiryQueue'],
  expiryDelay: ['long', -1],
  defaultLastValueQueue: ['boolean', false],
  maxDeliveryAttempts: ['int', 1],
  maxSizeBytes: ['long', -1],
  pageSizeBytes: ['int', 10_485_760],
  pageCacheMaxSize: ['int', 5],
  redeliveryDelay: ['long', 0],
  redeliveryMultiplier: ['double', 1],
  maxRedeliveryDelay: ['long', 0],
  redistributionDelay: ['long', -1],
  sendToDLAOnNoRoute: ['boolean', false],
  addressFullMessagePolicy: [text, 'PAGE'],
  slowConsumerThreshold: ['long', -1],
  slowConsumerCheckPeriod: ['long', 5],
  slowConsumerPolicy: [text, 'NOTIFY'],
  autoCreateJmsQueues: ['boolean', true],
  autoDeleteJmsQueues: ['boolean', false],
  autoCreateJmsTopics: ['boolean', true],
  autoDeleteJmsTopics: ['boolean', false],
};

export const unique = (prefix = 'q') => `${prefix}.${randomBytes(4).toString('hex')}`;

export class Broker {
  #queues = new Map();
  unique = unique;

  constructor(record) {
    Object.assign(this, record);
    this.record = record;
    this.objectName = `org.apache.activemq.artemis:broker=${quote(this.name)}`;
  }

  /** Takes a release such as '2.32'. */
  isBefore(release) {
    return this.version.localeCompare(release, 'en', { numeric: true }) < 0;
  }

  /** The port of the broker's own protocol: Core on Artemis, OpenWire on Classic. */
  get brokerUrl() {
    const port = this.ports.core ?? this.ports.openwire;
    return port && `tcp://127.0.0.1:${port}`;
  }

  get endpoint() {
    const { managementUrl, amqpUrl, user, password } = this;
    const login = { user, password };
    return { kind: 'artemis', managementUrl, amqpUrl, login, amqpLogin: login, tls: {}, timeoutMs: 60_000 };
  }

  /** An entry for the connection file. */
  connection(overrides = {}) {
    const { name, managementUrl, amqpUrl, user, password } = this;
    return { name, managementUrl, amqpUrl, user, password, ...overrides };
  }

  /** The value of one Jolokia request. Numbers past 2^53 are rounded. */
  async jolokia(request) {
    const response = await fetch(`${this.managementUrl}/`, {
      method: 'POST',
      headers: {
        authorization: `Basic ${Buffer.from(`${this.user}:${this.password}`).toString('base64')}`,
        origin: this.origin ?? new URL(this.managementUrl).origin,
        'content-type': 'application/json',
        connection: 'close',
      },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(110_000),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`Jolokia: HTTP ${response.status} ${text}`);
    const reply = JSON.parse(text);
    if (reply.status !== 200) throw Object.assign(new Error(`Jolokia: ${reply.error}`), { status: reply.status });
    return reply.value;
  }

  mbean(mbean) {
    return {
      objectName: mbean,
      exec: (operation, ...args) => this.jolokia({ type: 'exec', mbean, operation, arguments: args }),
      read: (attribute) => this.jolokia({ type: 'read', mbean, attribute }),
      write: (attribute, value) => this.jolokia({ type: 'write', mbean, attribute, value }),
    };
  }

  exec(operation, ...args) {
    return this.mbean(this.objectName).exec(operation, ...args);
  }

  read(attribute) {
    return this.mbean(this.objectName).read(attribute);
  }

  address(name) {
    return this.mbean(`${this.objectName},component=addresses,address=${quote(name)}`);
  }

  #locate(queue) {
    const [address, name = address] = queue.split('::');
    return this.#queues.get(queue) ?? { name, address, routingType: 'anycast' };
  }

  #fqqn(queue) {
    const { address, name } = this.#locate(queue);
    return `${address}::${name}`;
  }

  queue(queue, where = {}) {
    const { name, address, routingType } = { ...this.#locate(queue), ...where };
    const keys = `subcomponent=queues,routing-type="${routingType.toLowerCase()}",queue=${quote(name)}`;
    return this.mbean(`${this.address(address).objectName},${keys}`);
  }

  /** `config` takes address, routingType, filter, and the broker's own keys, such as 'last-value'. Returns the name. */
  async createQueue(name, { address = name, routingType = 'anycast', filter, ...rest } = {}) {
    const config = { name, address, 'routing-type': routingType.toUpperCase(), 'filter-string': filter, durable: true };
    const json = JSON.stringify({ ...config, 'auto-create-address': true, ...rest });
    await this.exec('createQueue(java.lang.String,boolean)', json, false);
    this.#queues.set(name, { name, address, routingType });
    return name;
  }

  /** Creates a queue with a unique name, and returns that. */
  newQueue(prefix, config) {
    return this.createQueue(unique(prefix), config);
  }

  async createAddress(name, routingType = 'anycast') {
    await this.exec('createAddress(java.lang.String,java.lang.String)', name, routingType.toUpperCase());
    return name;
  }

  async createDivert({ name = unique('divert'), address, forwardingAddress, exclusive = false, filter, ...rest }) {
    const config = { name, 'routing-name': name, address, 'forwarding-address': forwardingAddress, exclusive };
    if (this.isBefore('2.38')) {
      const signature = `createDivert(${text},${text},${text},${text},boolean,${text},${text})`;
      await this.exec(signature, name, name, address, forwardingAddress, exclusive, filter ?? null, null);
    } else await this.exec(`createDivert(${text})`, JSON.stringify({ ...config, 'filter-string': filter, ...rest }));
    return name;
  }

  /** Replaces the settings of a match, such as `{deadLetterAddress: 'x'}`. */
  addressSettings(match, settings) {
    if (this.isBefore('2.32')) {
      const types = Object.values(settingsByPosition).map(([type]) => type);
      const values = Object.entries(settingsByPosition).map(([key, [, usual]]) => settings[key] ?? usual);
      return this.exec(`addAddressSettings(${text},${types})`, match, ...values);
    }
    return this.exec('addAddressSettings(java.lang.String,java.lang.String)', match, JSON.stringify(settings));
  }

  count(queue) {
    return this.queue(queue).read('MessageCount');
  }

  async counts(queue) {
    const attributes = {
      messages: 'MessageCount',
      delivering: 'DeliveringCount',
      scheduled: 'ScheduledCount',
      consumers: 'ConsumerCount',
      added: 'MessagesAdded',
      acknowledged: 'MessagesAcknowledged',
      killed: 'MessagesKilled',
      expired: 'MessagesExpired',
    };
    const values = await this.queue(queue).read(Object.values(attributes));
    return Object.fromEntries(Object.entries(attributes).map(([key, attribute]) => [key, values[attribute]]));
  }

  waitForCount(queue, expected) {
    return eventually(async () => assert.equal(await this.count(queue), expected, `messages in ${queue}`));
  }

  async consumers(queue) {
    return JSON.parse(await this.queue(queue).exec('listConsumersAsJSON()'));
  }

  /** Sends one message or an array, durable unless it says otherwise. A multicast address needs `{multicast: true}`. */
  send(address, messages, options) {
    return amqp.send(this, address, messages, options);
  }

  /** Takes and accepts exactly `count` messages. Each has its encoded bytes as `raw`. Options: selector. */
  consume(queue, count = 1, options) {
    return amqp.receive(this, this.#fqqn(queue), count, 'accept', options);
  }

  /** Takes and rejects exactly `count` messages, which sends them to the dead-letter address. */
  reject(queue, count = 1, options) {
    return amqp.receive(this, this.#fqqn(queue), count, 'reject', options);
  }

  /** Sends messages to an empty anycast queue and rejects them all. */
  async deadLetter(queue, messages) {
    await this.send(this.#locate(queue).address, messages);
    await this.reject(queue, [messages].flat().length);
    await this.waitForCount(queue, 0);
  }

  /** A consumer with `count` messages in flight: `{messages, take(n), accept(), reject(), close()}`. Close it. */
  async hold(queue, count = 0, options) {
    const consumer = await amqp.attach(this, this.#fqqn(queue), options);
    await consumer.take(count);
    return consumer;
  }

  browse(queue, options) {
    return amqp.browse(this, this.#fqqn(queue), options);
  }

  /** The encoded bytes of each message. */
  async browseRaw(queue, options) {
    return (await this.browse(queue, options)).map((message) => message.raw);
  }

  sendCore(address, messages, options) {
    return sendWithJava(this, 'core', address, messages, options);
  }

  sendOpenWire(address, messages, options) {
    return sendWithJava(this, 'openwire', address, messages, options);
  }

  sendStomp(address, messages, options) {
    return sendStomp(this, address, messages, options);
  }

  sendMqtt(topic, payloads) {
    return sendMqtt(this, topic, payloads);
  }

  /** As hold, but the broker has lost the consumer's connection and calls it Orphaned. Not on the distribution. */
  async orphanConsumer(queue, count = 0) {
    const before = new Set((await this.consumers(queue)).map((each) => each.sequentialId));
    const consumer = await this.hold(queue, count);
    const { connectionID } = (await this.consumers(queue)).find((each) => !before.has(each.sequentialId));
    await this.mbean('queuescope.test:name=Faults').exec('forgetConnection', connectionID);
    return { ...consumer, close: async () => void consumer.connection.socket.destroy(new Error('closed')) };
  }
}
