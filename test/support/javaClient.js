/**
 * Sends with the real Core and OpenWire JMS clients, from one JVM that serves the whole test process.
 * A message is a string, or an object with at most one body:
 *
 *   {text}  {bytes: Buffer}  {map: {key: value}}  {stream: [value]}  {object: value | [value]}  {} (no body)
 *   {malformed: 'text' | 'map' | 'stream' | 'object'}    that Core type around bytes that are no such body
 *   {coreType: 0, bytes}                                 any Core type around exactly these bytes
 *
 * and any of properties, correlationId, type, replyTo, priority, durable, timeToLive, delay and noId.
 * A value is a string, a boolean, a number (int or double), a bigint (long), a Buffer, null, or one of
 * {byte}, {short}, {int}, {long}, {float}, {double} and {char}.
 * Options: multicast, compress, and largeAt (the size from which Core calls a message large: 100 kB).
 * Resolves to the JMSMessageID of each message.
 */
import { spawn } from 'node:child_process';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { download } from '../../src/lab/downloads.ts';
import { smallJvm } from '../../src/lab/javaProcess.ts';
import { compile, java, never } from './javaClasses.js';

const artifacts = [
  'org.apache.activemq:artemis-jakarta-client:2.44.0',
  'org.apache.activemq:activemq-client:6.3.3',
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
  const { bytes, map, stream, object, properties = {}, ...rest } = message;
  return {
    ...rest,
    bytes: bytes && Buffer.from(bytes).toString('base64'),
    map: map && typedEntries(map),
    stream: stream?.map(typed),
    object: object === undefined ? undefined : [object].flat().map(typed),
    objectIsList: Array.isArray(object),
    properties: typedEntries(properties),
  };
}

async function startSender() {
  const libraries = await download('jms-clients', artifacts, never);
  const classPath = [path.join(libraries, '*'), await compile('Sender', libraries)].join(path.delimiter);
  const child = spawn(
    await java(),
    [...smallJvm, '-Dorg.slf4j.simpleLogger.defaultLogLevel=off', '-cp', classPath, 'Sender'],
    {
      stdio: ['pipe', 'pipe', 'inherit'],
    },
  );
  const waiting = [];
  createInterface({ input: child.stdout }).on('line', (line) => {
    waiting.shift()(line);
    if (waiting.length === 0) child.stdout.unref();
  });
  child.stdout.on('close', () => waiting.splice(0).forEach((answer) => answer('The Java sender ended.')));
  // It ends with its input, so an idle one need not keep this process alive.
  child.unref();
  return (request) =>
    new Promise((resolve) => {
      waiting.push(resolve);
      child.stdout.ref();
      child.stdin.write(`${JSON.stringify(request)}\n`);
    });
}

let sender;

export async function sendWithJava({ ports, user, password }, protocol, address, messages, options = {}) {
  if (!ports[protocol]) throw new Error(`This broker does not speak ${protocol}.`);
  const ask = await (sender ??= startSender());
  const request = { protocol, port: ports[protocol], user, password, address, ...options };
  const answer = await ask({ ...request, messages: [messages].flat().map(describe) });
  if (!answer.startsWith('ok')) throw new Error(answer);
  return answer
    .split('\t')
    .slice(1)
    .map((id) => (id === 'null' ? null : id));
}
