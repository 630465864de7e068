/** The least that a Core browser can do, at protocol version 131. It shares no code with the product. */
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';

const types = {
  error: 20,
  createSession: 30,
  sessionCreated: 31,
  createConsumer: 40,
  queueInfo: 242,
  closeSession: 69,
  done: 21,
  credit: 70,
  message: 75,
};
const [loginChannel, sessionChannel, consumer] = [1, 10, 0];
const windowBytes = 2 * 1024 * 1024;

const flag = (value) => Buffer.of(value ? 1 : 0);
const absent = flag(false);

function int(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
}

const long = (value) => Buffer.concat([int(0), int(value)]);
const name = (text) => Buffer.concat([int(text.length * 2), Buffer.from(text, 'utf16le')]);

/** For ASCII of up to 4,094 characters. */
function string(text) {
  const short = text.length < 9;
  const units = short ? [Buffer.from(text, 'utf16le').swap16()] : [int(text.length).subarray(2), Buffer.from(text)];
  return Buffer.concat([int(text.length), ...units]);
}

function packet(type, channel, ...fields) {
  const rest = Buffer.concat([Buffer.of(type), long(channel), ...fields]);
  return Buffer.concat([int(rest.length), rest]);
}

function login({ user, password }) {
  const session = [string(randomUUID()), long(sessionChannel), int(131)];
  const credentials = [user, password].flatMap((text) => [flag(true), string(text)]);
  const [chunkBytes, xa, autoCommit, noConfirmations, preAcknowledge] = [
    int(102_400),
    flag(false),
    flag(true),
    int(-1),
    flag(false),
  ];
  const settings = [chunkBytes, xa, autoCommit, autoCommit, noConfirmations, preAcknowledge, absent];
  return packet(types.createSession, loginChannel, ...session, ...credentials, ...settings);
}

/** The limit over Core: it grants credit and counts message packets, and looks at no message. */
export async function bareCoreSocket(broker, queue, count) {
  const socket = connect({ host: '127.0.0.1', port: broker.ports.core, noDelay: true, timeout: 30_000 });
  const send = (type, ...fields) => socket.write(packet(type, sessionChannel, ...fields));
  const grant = (bytes) => send(types.credit, long(consumer), int(bytes));
  let [seen, owed, skip, rest] = [0, 0, 0, Buffer.alloc(0)];
  await new Promise((resolve, reject) => {
    const stop = (why) => reject(new Error(`${why} after ${seen} of ${count} messages.`));
    const replies = {
      [types.sessionCreated]: () => {
        const [browseOnly, replyWanted, priority] = [flag(true), flag(true), int(0)];
        send(types.createConsumer, long(consumer), name(queue), absent, browseOnly, replyWanted, priority);
      },
      [types.queueInfo]: () => grant(windowBytes),
      [types.done]: resolve,
      [types.error]: () => stop('The broker answered with an error'),
    };
    socket.on('error', reject).on('timeout', () => stop('The broker fell silent'));
    socket.on('close', () => stop('The broker hung up'));
    socket.on('data', (data) => {
      const chunk = rest.length > 0 ? Buffer.concat([rest, data]) : data;
      let at = skip;
      for (let length; at + 5 <= chunk.length; at += length) {
        length = 4 + chunk.readInt32BE(at);
        if (chunk[at + 4] !== types.message) replies[chunk[at + 4]]?.();
        else {
          owed += length;
          if (++seen === count) send(types.closeSession);
        }
      }
      [skip, rest] = [Math.max(0, at - chunk.length), chunk.subarray(at)];
      if (owed < windowBytes / 2 || seen >= count) return;
      grant(owed);
      owed = 0;
    });
    socket.write(Buffer.concat([Buffer.from('ARTEMIS'), login(broker)]));
  }).finally(() => socket.destroy());
  assert.equal(seen, count);
}
