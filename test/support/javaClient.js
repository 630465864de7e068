/**
 * The real JMS clients, in one JVM that serves the whole test process. `client` is 'core', 'openwire' or 'qpid'.
 *
 *   sendWithJava(broker, client, address, messages, options)     resolves to the JMSMessageID of each message
 *   consumeWithJava(broker, client, queue, count, options)       takes exactly `count`, and resolves to what it saw
 *   browseWithJava(broker, client, queue, count, options)        the same through a QueueBrowser, which leaves them
 *   rejectWithJava(broker, client, queue, count, options)        fails that many, which makes dead letters of them
 *   deadLetterWithJava(broker, client, queue, messages, options) sends to an empty queue and fails them all
 *
 * The last two resolve to the ids, and suit thousands of messages. Classic discards what is not persistent.
 * Options of a send: multicast, compress (not Qpid; Core compresses only large messages), and largeAt (the size from
 * which Core calls a message large: 100 kB). Of the others: selector, and timeoutMs (the wait for each message).
 *
 * A message to send is a string, or an object with at most one body:
 *
 *   {text}  {bytes: Buffer}  {map: {key: value}}  {stream: [value]}  {object: value | [value]}  {} (no body)
 *   {malformed: 'text' | 'map' | 'stream' | 'object'}    that Core type around bytes that are no such body
 *   {coreType: 0, bytes}                                 any Core type around exactly these bytes
 *
 * and any of properties, correlationId, type, replyTo (a queue's name, {queue} or {topic}), group, groupSequence,
 * priority, durable, timeToLive, delay (not OpenWire) and noId.
 * A value is a string, a boolean, a number (int or double), a bigint (long), a Buffer, null, or one of
 * {byte}, {short}, {int}, {long}, {float}, {double} and {char}.
 *
 * A message that was seen is {class, body, properties, type, correlationId, replyTo, group, groupSequence, durable,
 * priority, messageId, timestamp, expiration, redelivered}, with null for what it lacks.
 *
 *   class      'text', 'bytes', 'map', 'stream', 'object' or 'message'
 *   body       as it would be sent, or {unreadable: the client's exception}
 *   replyTo    {queue}, {topic}, {temporaryQueue} or {temporaryTopic}
 *   values     an int is a number and a long a bigint. The other numbers and a char are wrapped, such as {double: 1.5}
 *
 * `properties` holds all that the client lists. `ownProperties(message)` leaves out the broker's stamps, and
 * `producersPart(message)` also the ids and times.
 */
import { spawn } from 'node:child_process';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { download } from '../../src/features/lab/downloads.ts';
import { smallJvm } from '../../src/features/lab/javaProcess.ts';
import { compile, java, never } from './javaClasses.js';

const artifacts = [
  'org.apache.activemq:artemis-jakarta-client:2.44.0',
  // Named here so that its Netty wins over Qpid's older one.
  'org.apache.activemq:artemis-core-client:2.44.0',
  'org.apache.activemq:activemq-client:6.3.3',
  'org.apache.qpid:qpid-jms-client:2.7.0',
  'org.slf4j:slf4j-simple:2.0.17',
];

function typed(value) {
  if (value === null) return ['null', ''];
  if (Buffer.isBuffer(value)) return ['bytes', value.toString('base64')];
  if (typeof value === 'object') return Object.entries(value)[0].map(String);
  if (typeof value === 'number') return [(value | 0) === value ? 'int' : 'double', String(value)];
  return [typeof value === 'bigint' ? 'long' : typeof value, String(value)];
}

const typedEntries = (object) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, typed(value)]));

function describe(message) {
  if (typeof message === 'string') return describe({ text: message });
  if (message.malformed) {
    const { malformed, ...rest } = message;
    const coreType = { object: 2, text: 3, map: 5, stream: 6 }[malformed];
    return describe({ coreType, bytes: Buffer.from('this is not a body of that type'), ...rest });
  }
  const { bytes, map, stream, object, replyTo, properties = {}, ...rest } = message;
  return {
    ...rest,
    bytes: bytes && Buffer.from(bytes).toString('base64'),
    map: map && typedEntries(map),
    stream: stream?.map(typed),
    object: object === undefined ? undefined : [object].flat().map(typed),
    replyTo: typeof replyTo === 'string' ? { queue: replyTo } : replyTo,
    objectIsList: Array.isArray(object),
    properties: typedEntries(properties),
  };
}

const wrappedNumbers = ['byte', 'short', 'float', 'double'];
const plainEntries = (object) => Object.fromEntries(Object.entries(object).map(([key, each]) => [key, plain(each)]));

function plain([type, value]) {
  if (type === 'null') return null;
  if (type === 'string') return value;
  if (type === 'boolean') return value === 'true';
  if (type === 'int') return Number(value);
  if (type === 'long') return BigInt(value);
  if (type === 'bytes') return Buffer.from(value, 'base64');
  if (type === 'list') return value.map(plain);
  if (type === 'map') return plainEntries(value);
  return { [type]: wrappedNumbers.includes(type) ? Number(value) : value };
}

const seen = (message) => ({ ...message, body: plain(message.body), properties: plainEntries(message.properties) });

const stamp = /^(_AMQ_.*|__AMQ_CID|JMSXDeliveryCount|dlqDeliveryFailureCause|originalExpiration)$/;

export const ownProperties = ({ properties }) =>
  Object.fromEntries(Object.entries(properties).filter(([name]) => !stamp.test(name)));

/** What a producer chose, less the sequence in a group, which one client reads as 0 and another as null when unset. */
export function producersPart(message) {
  const { body, type, correlationId, replyTo, group, durable, priority } = message;
  const properties = Object.fromEntries(
    Object.entries(ownProperties(message)).filter(([name]) => !name.startsWith('JMSXGroup')),
  );
  return { class: message.class, body, properties, type, correlationId, replyTo, group, durable, priority };
}

/** The class path of test/support/java/NAME.java and the three clients. */
export async function jmsClassPath(name) {
  const libraries = await download('jms-clients', artifacts, never);
  return [path.join(libraries, '*'), await compile(name, libraries)].join(path.delimiter);
}

async function startJvm() {
  const options = [...smallJvm, '-Dorg.slf4j.simpleLogger.defaultLogLevel=off', '-cp', await jmsClassPath('JmsClient')];
  const child = spawn(await java(), [...options, 'JmsClient'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const waiting = [];
  createInterface({ input: child.stdout }).on('line', (line) => {
    waiting.shift()(JSON.parse(line));
    if (waiting.length === 0) child.stdout.unref();
  });
  child.stdout.on('close', () => waiting.splice(0).forEach((answer) => answer({ error: 'The Java client ended.' })));
  // It ends with its input, so an idle one need not keep this process alive.
  child.unref();
  return (request) =>
    new Promise((resolve) => {
      waiting.push(resolve);
      child.stdout.ref();
      child.stdin.write(`${JSON.stringify(request)}\n`);
    });
}

let jvm;

async function ask({ ports, user, password }, protocol, request) {
  const port = ports[protocol === 'qpid' ? 'amqp' : protocol];
  if (!port) throw new Error(`This broker has no port for the ${protocol} client.`);
  const answer = await (jvm ??= startJvm());
  const { result, error, trace } = await answer({ protocol, port, user, password, timeoutMs: 20_000, ...request });
  if (error) throw Object.assign(new Error(error), trace && { stack: trace });
  return result;
}

export function sendWithJava(broker, client, address, messages, options) {
  return ask(broker, client, { action: 'send', address, ...options, messages: [messages].flat().map(describe) });
}

export async function consumeWithJava(broker, client, queue, count = 1, options) {
  return (await ask(broker, client, { action: 'consume', queue, count, ...options })).map(seen);
}

export async function browseWithJava(broker, client, queue, count = 1, options) {
  return (await ask(broker, client, { action: 'browse', queue, count, ...options })).map(seen);
}

export function rejectWithJava(broker, client, queue, count = 1, options) {
  return ask(broker, client, { action: 'reject', queue, count, ...options });
}

export async function deadLetterWithJava(broker, client, queue, messages, options) {
  const ids = await sendWithJava(broker, client, queue, messages, options);
  await rejectWithJava(broker, client, queue, ids.length);
  await broker.waitForCount(queue, 0);
  return ids;
}
