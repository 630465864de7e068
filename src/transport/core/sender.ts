import type { SendOutcome, SendResult } from '../../model/capabilities/sending';
import { overLimit, settle } from '../../base/errors';
import { numberNamed } from '../jms';
import { creditWaitMs, heldBack, inBatches, leading, slowestUpload, withGrace } from '../sendPacing';
import { type CoreConnection, packets, partBytes } from './connection';
import { largeSize } from './message';
import { type CoreRecord, readRecord, writeHead, writeMessage } from './record';

const batch = { count: 500, bytes: 1024 * 1024 };
/** From 2.57 the broker drops the connection, without an error, for a longer packet. */
const mostPacketBytes = 128 * 1024 - 64;

/** Whether the head of an encoded message can be sent. Its body goes in parts. */
export function fitsPacket(raw: Uint8Array): boolean {
  return raw.length <= mostPacketBytes || raw.length - readRecord(raw).body.length <= mostPacketBytes;
}

/** Sends messages that all have `address`, in order. It never rejects. */
export function sendCore(
  connection: CoreConnection,
  address: string,
  records: readonly CoreRecord[],
  signal: AbortSignal,
): Promise<SendResult> {
  return inBatches(records, signal, async (from) => {
    const some = leading(records, from, batch, ({ body }) => body.length + 512);
    const bytes = some.reduce((sum, { body }) => sum + body.length + 512, 0);
    const room = await settle(awaitRoom(connection, address, bytes, signal));
    if (!room.ok) return { outcomes: [], failure: room.error };
    const slots = some.map((record) => post(connection, record));
    const isAnswered = () => slots.every(({ reply }) => reply !== undefined);
    const patienceMs = connection.timeoutMs + bytes / slowestUpload;
    const waited = await settle(withGrace(signal, (late) => connection.until(isAnswered, late, { patienceMs })));
    const failure = waited.ok ? null : waited.error;
    const outcomes = slots.map(({ reply }): SendOutcome => {
      if (!reply) return { status: 'unknown', reason: failure?.problem ?? '' };
      return reply.ok ? { status: 'accepted' } : { status: 'rejected', reason: reply.error.problem };
    });
    return { outcomes, failure };
  });
}

/** A full or blocked address stops only the producers that ask first. */
async function awaitRoom(connection: CoreConnection, address: string, bytes: number, signal: AbortSignal) {
  let answer: number | undefined;
  connection.onPacket = (type) => {
    if (type === packets.maySend || type === packets.mayNotSend) answer = type;
  };
  connection.post(connection.packet(packets.askToSend).int(Math.min(bytes, batch.bytes)).simpleString(address));
  const patienceMs = Math.min(creditWaitMs, connection.timeoutMs);
  const onSilence = () => heldBack(address, patienceMs);
  await connection.until(() => answer !== undefined, signal, { patienceMs, onSilence });
  if (answer === packets.maySend) return;
  throw overLimit(`The address ${address} is full, and refuses what is sent.`);
}

function post(connection: CoreConnection, record: CoreRecord): ReturnType<CoreConnection['ask']> {
  const { body, properties } = record;
  const whole = body.length < partBytes && writeMessage(connection.packet(packets.send), record);
  if (whole && whole.done().length < mostPacketBytes) return connection.ask(whole.boolean(true).long(0));
  const head = writeHead(connection.packet(packets.sendLarge), record);
  const headBytes = head.done().length;
  if (headBytes > mostPacketBytes) {
    const error = overLimit('Its properties take more than the 128 KiB that a Core packet holds.');
    return { reply: { ok: false, error } };
  }
  connection.post(head);
  for (let at = 0; ; at += partBytes) {
    const part = body.subarray(at, at + partBytes);
    const continues = at + partBytes < body.length;
    const packet = connection.packet(packets.sendPart).int(part.length).bytes(part).boolean(continues);
    if (continues) connection.post(packet.boolean(false).long(0));
    // This size replaces the property, which for a compressed body is not the number of bytes that were sent.
    else
      return connection.ask(
        packet
          .long(numberNamed(properties, largeSize) ?? body.length)
          .boolean(true)
          .long(0),
      );
  }
}
