import { unexpectedReply } from '../../base/errors';

/** The largest frame that we tell a broker it may send. */
export const maxFrameSize = 1024 * 1024;

export interface TransferSink {
  /** `payload` is a view of the socket's buffer. `aborted` withdraws the earlier frames of the same message. */
  transfer(payload: Buffer, more: boolean, aborted: boolean): void;
}

export interface FrameRoutes {
  /** The receiver of a channel's transfers. Without one, transfers go to `other` like any frame. */
  sinkOf(channel: number): TransferSink | undefined;
  /** One whole frame, or a protocol header. */
  other(frame: Buffer): void;
}

const protocolHeader = 0x414d5150;
const headerSize = 8;
const transferCode = 0x14;
const transferSymbol = 'amqp:transfer:list';
const moreField = 5;
const abortedField = 9;
const fixedWidths = [0, 1, 2, 4, 8, 16];

/** Cuts a byte stream into AMQP frames, and slices the payload out of transfers without decoding or copying it. */
export class FrameSplitter {
  private held: Buffer[] = [];
  private heldBytes = 0;
  /** How many bytes it takes to finish the held frame, or to learn its size. */
  private needed = 0;
  private greeted = false;

  constructor(private readonly routes: FrameRoutes) {}

  push(chunk: Buffer): void {
    let at = 0;
    while (this.heldBytes > 0) {
      const part = chunk.subarray(at, at + this.needed - this.heldBytes);
      at += part.length;
      this.held.push(part);
      this.heldBytes += part.length;
      if (this.heldBytes < this.needed) return;
      const joined = Buffer.concat(this.held, this.heldBytes);
      this.held = [];
      this.heldBytes = 0;
      this.split(joined, 0);
    }
    this.split(chunk, at);
  }

  private split(buffer: Buffer, from: number): void {
    for (let at = from; at < buffer.length;) {
      const left = buffer.length - at;
      const size = left < headerSize ? headerSize : this.sizeAt(buffer, at);
      if (left < size) {
        this.held = [buffer.subarray(at)];
        this.heldBytes = left;
        this.needed = size;
        return;
      }
      this.route(buffer, at, at + size);
      at += size;
    }
  }

  private sizeAt(buffer: Buffer, at: number): number {
    const size = buffer.readUInt32BE(at);
    if (size === protocolHeader) {
      this.greeted = true;
      return headerSize;
    }
    if (!this.greeted) throw unexpectedReply('its first bytes are not an AMQP header');
    if (size < headerSize || size > maxFrameSize) {
      throw unexpectedReply(`it announced a frame of ${size} bytes`);
    }
    return size;
  }

  private route(buffer: Buffer, start: number, end: number): void {
    const isAmqpFrame = end - start > headerSize && buffer[start + 5] === 0;
    const sink = isAmqpFrame ? this.routes.sinkOf(buffer.readUInt16BE(start + 6)) : undefined;
    const descriptor = start + buffer.readUInt8(start + 4) * 4 + 1;
    if (!sink || !isTransfer(buffer, descriptor)) return this.routes.other(buffer.subarray(start, end));

    const list = skip(buffer, descriptor);
    const payload = skip(buffer, list);
    if (payload > end) throw unexpectedReply('a transfer runs past its frame');
    const short = buffer[list] === 0xc0;
    let more = false;
    let aborted = false;
    for (let field = 0, at = list + (short ? 3 : 9); at < payload; field++, at = skip(buffer, at)) {
      if (field === moreField) more = isTrue(buffer, at);
      else if (field === abortedField) aborted = isTrue(buffer, at);
    }
    sink.transfer(buffer.subarray(payload, end), more, aborted);
  }
}

function isTransfer(buffer: Buffer, at: number): boolean {
  switch (buffer[at]) {
    case 0x53:
      return buffer[at + 1] === transferCode;
    case 0x80:
      return at + 9 <= buffer.length && buffer.readBigUInt64BE(at + 1) === BigInt(transferCode);
    default:
      return buffer.toString('latin1', at + (buffer[at] === 0xa3 ? 2 : 5), skip(buffer, at)) === transferSymbol;
  }
}

function isTrue(buffer: Buffer, at: number): boolean {
  return buffer[at] === 0x41 || (buffer[at] === 0x56 && buffer[at + 1] === 1);
}

/**
 * Where the value that starts at `at` ends, which for damaged bytes may be past the end of the buffer.
 * The high half of an AMQP type code gives its width.
 */
export function skip(buffer: Buffer, at: number): number {
  for (let pending = 1; pending > 0; pending--) {
    const code = buffer[at++];
    if (code === undefined) return at;
    const category = code >> 4;
    if (code === 0) pending += 2;
    else if (category < 0xa) at += fixedWidths[category - 4] ?? 0;
    else if (category % 2 === 0) at += 1 + (buffer[at] ?? 0);
    else at += 4 + (at + 4 <= buffer.length ? buffer.readUInt32BE(at) : 0);
  }
  return at;
}
