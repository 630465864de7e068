/** The least of STOMP 1.2 and MQTT 3.1.1 that the tests need. */
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';

/** Writes each step's bytes, then waits until its `done` accepts what came back. */
async function converse(port, steps) {
  const socket = net.connect(port, '127.0.0.1');
  socket.setTimeout(60_000, () => socket.destroy(new Error('The broker did not answer.')));
  const replies = socket[Symbol.asyncIterator]();
  try {
    for (const [bytes, done] of steps) {
      socket.write(bytes);
      for (let reply = Buffer.alloc(0); !done(reply);) {
        const { value } = await replies.next();
        if (!value) throw new Error(`The broker hung up: ${reply}`);
        reply = Buffer.concat([reply, value]);
      }
    }
  } finally {
    socket.destroy();
  }
}

function frame(command, headers, body = '') {
  const escape = (text) => String(text).replaceAll('\\', '\\\\').replaceAll(':', '\\c').replaceAll('\n', '\\n');
  const lines = Object.entries(headers).map(([key, value]) => `${escape(key)}:${escape(value)}\n`);
  const bytes = Buffer.concat([`${command}\n${lines.join('')}\n`, body, '\0'].map((part) => Buffer.from(part)));
  const done = (reply) => {
    if (reply.toString().trimStart().startsWith('ERROR')) throw new Error(`STOMP: ${reply}`);
    return reply.includes(0);
  };
  return [bytes, done];
}

/** A message is a string (stored as text), a Buffer (stored as bytes) or `{body, headers}`. */
export function sendStomp({ ports, user, password }, destination, messages, { multicast = false } = {}) {
  const sends = [messages].flat().map((message, receipt) => {
    const { body, headers } = typeof message === 'string' || Buffer.isBuffer(message) ? { body: message } : message;
    const routing = { destination, 'destination-type': multicast ? 'MULTICAST' : 'ANYCAST', persistent: true, receipt };
    return frame(
      'SEND',
      { ...routing, ...(Buffer.isBuffer(body) && { 'content-length': body.length }), ...headers },
      body,
    );
  });
  const login = frame('CONNECT', { 'accept-version': '1.2', host: 'localhost', login: user, passcode: password });
  return converse(ports.stomp, [login, ...sends, frame('DISCONNECT', { receipt: 'end' })]);
}

/**
 * A STOMP connection that stays open. `ask(command, headers, body)` resolves at the broker's receipt, and `messages`
 * gathers the headers of each text that is delivered. Close it.
 */
export async function stompSession({ ports, user, password }) {
  const socket = net.connect(ports.stomp, '127.0.0.1').setEncoding('utf8');
  const [messages, waiting] = [[], []];
  let rest = '';
  socket.on('data', (text) => {
    const frames = (rest + text).split('\0');
    rest = frames.pop();
    for (const each of frames) {
      const [command, ...lines] = each.trimStart().split('\n\n')[0].split('\n');
      const headers = Object.fromEntries(
        lines.map((line) => line.split(':').map((part) => part.replaceAll('\\c', ':'))),
      );
      if (command === 'MESSAGE') messages.push(headers);
      else waiting.shift()?.(command === 'ERROR' && new Error(`STOMP: ${headers.message}`));
    }
  });
  const ask = (command, headers, body) =>
    new Promise((resolve, reject) => {
      waiting.push((error) => (error ? reject(error) : resolve()));
      socket.write(frame(command, { ...headers, ...(command !== 'CONNECT' && { receipt: 'r' }) }, body)[0]);
    });
  await ask('CONNECT', { 'accept-version': '1.2', host: 'localhost', login: user, passcode: password });
  return { ask, messages, close: () => ask('DISCONNECT').finally(() => socket.destroy()) };
}

function packet(type, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const length = [];
  for (let rest = body.length; length.length === 0 || rest > 0; rest >>= 7)
    length.push((rest & 127) | (rest > 127 ? 128 : 0));
  return Buffer.concat([Buffer.from([type, ...length]), body]);
}

function sized(text) {
  const bytes = Buffer.from(text);
  return Buffer.concat([Buffer.from([bytes.length >> 8, bytes.length & 255]), bytes]);
}

const mqttLogin = ({ user, password }) =>
  packet(0x10, sized('MQTT'), [4, 0xc2, 0, 60], sized(randomUUID()), sized(user), sized(password));

/** A subscriber at QoS 0. `received()` is all that the broker has sent it, as text. Close it. */
export async function subscribeMqtt(broker, filter) {
  const socket = net.connect(broker.ports.mqtt, '127.0.0.1').setEncoding('latin1');
  let received = '';
  socket.on('data', (text) => (received += text));
  for (const bytes of [mqttLogin(broker), packet(0x82, [0, 1], sized(filter), [0])]) {
    socket.write(bytes);
    await once(socket, 'data');
  }
  return { received: () => received, close: () => void socket.end(packet(0xe0)) };
}

/** Publishes strings or Buffers at QoS 1. The topic `a/b` is the multicast address `a.b`. */
export function sendMqtt(broker, topic, payloads) {
  const accepted = (reply) => {
    if (reply[3]) throw new Error(`MQTT: login refused with code ${reply[3]}`);
    return reply.length >= 4;
  };
  const sends = [payloads]
    .flat()
    .map((payload) => [packet(0x32, sized(topic), [0, 1], payload), (reply) => reply.length >= 4]);
  return converse(broker.ports.mqtt, [[mqttLogin(broker), accepted], ...sends]);
}
