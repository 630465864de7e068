import { once } from 'node:events';
import net from 'node:net';
import { emptyMessage } from '../../src/model/message/message.ts';
import { packets } from '../../src/transport/core/connection.ts';
import { toRecord } from '../../src/transport/core/message.ts';
import { writeHead, writeMessage } from '../../src/transport/core/record.ts';
import { CoreWriter } from '../../src/transport/core/values.ts';
import { FrameReader } from '../../src/transport/frameReader.ts';
import { longField } from '../../src/transport/jms.ts';

const packet = (type) => new CoreWriter().byte(type).long(10);
export const framed = (bytes) => Buffer.concat([new CoreWriter().int(bytes.length).done(), bytes]);
const done = (writer) => framed(writer.done());
const textRecord = (id, text) => ({
  ...toRecord({ ...emptyMessage(), body: { kind: 'text', text } }, 1),
  id: BigInt(id),
  userId: null,
});

/** What a broker sends to a consumer, as bytes for the socket. */
function deliveriesTo(consumer) {
  const deliver = (record) => done(writeMessage(packet(packets.message), record).long(consumer).int(0));
  const marker = {
    ...textRecord(0, ''),
    body: Buffer.alloc(0),
    properties: [longField('_hornetq.forced.delivery.seq', 0)],
  };
  return {
    text: (id, text = `m${id}`) => deliver(textRecord(id, text)),
    marker: deliver(marker),
    /** The head of a large message of bytes. */
    large: (id, size) =>
      done(
        writeHead(packet(packets.largeMessage).long(consumer).int(0).long(size), { ...textRecord(id, ''), type: 4 }),
      ),
    part: (text, continues) =>
      done(packet(packets.part).int(text.length).bytes(Buffer.from(text)).boolean(continues).long(consumer)),
    closed: done(packet(packets.consumerClosed).long(consumer)),
    get other() {
      return deliveriesTo(consumer + 1n);
    },
  };
}

/**
 * A loopback stand-in for a Core port, for what a real broker cannot be made to do on cue. It takes any login and has
 * the queue `q`. `peer.onPrompt(send, count, socket)` gives the buffers that answer a prompt, and `peer.heard` lists
 * the type of each packet that came.
 */
export async function startCorePeer() {
  const sockets = new Set();
  const server = net.createServer((socket) => {
    sockets.add(socket.setNoDelay().on('error', () => undefined));
    let [prompts, skip] = [0, 'ARTEMIS'.length];
    const frames = new FrameReader((frame) => {
      const type = frame.readInt8(0);
      peer.heard.push(type);
      if (type === packets.ping) socket.write(framed(frame));
      else if (type === packets.prompt) {
        const answer = peer.onPrompt(deliveriesTo(frame.readBigInt64BE(9)), prompts++, socket);
        if (answer) socket.write(Buffer.concat(answer));
      } else if (type === packets.queryQueue)
        socket.write(
          done(packet(packets.queueInfo).boolean(true).bytes(Buffer.alloc(16)).optionalSimpleString('q').int(0)),
        );
      else if (type !== packets.credit) socket.write(done(packet(packets.done)));
    });
    socket.on('data', (chunk) => {
      frames.push(chunk.subarray(skip));
      skip = Math.max(0, skip - chunk.length);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const peer = {
    endpoint: { kind: 'artemis', brokerUrl: `tcp://127.0.0.1:${server.address().port}`, tls: {}, timeoutMs: 60_000 },
    heard: [],
    onPrompt: (send) => [send.marker],
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
  return peer;
}
