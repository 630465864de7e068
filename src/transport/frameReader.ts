import { overLimit, type QueuescopeError, unexpectedReply } from '../base/errors';
import { formatBytes } from '../base/text';
import { mostMessageBytes } from './wireForm';

/** No greeting is longer, whereas the first bytes of another protocol read as a far greater length. */
const mostFirstFrameBytes = 64 * 1024;

/** Cuts a byte stream into frames that each start with their length as an int. A frame comes without that. */
export class FrameReader {
  private prefix: Buffer = Buffer.alloc(0);
  private open: Buffer | null = null;
  private filled = 0;
  private greeted = false;

  /** A frame may be a view of the socket's buffer. */
  constructor(private readonly onFrame: (frame: Buffer) => void) {}

  get isWithinFrame(): boolean {
    return this.open !== null;
  }

  push(data: Buffer): void {
    const chunk = this.prefix.length > 0 ? Buffer.concat([this.prefix, data]) : data;
    let at = 0;
    if (this.open) {
      const frame = this.open;
      at = chunk.copy(frame, this.filled);
      this.filled += at;
      if (this.filled < frame.length) return;
      this.open = null;
      this.onFrame(frame);
    }
    while (at + 4 <= chunk.length) {
      const length = this.checked(chunk.readInt32BE(at));
      const start = at + 4;
      at = Math.min(chunk.length, start + length);
      if (at - start === length) this.onFrame(chunk.subarray(start, at));
      else this.filled = chunk.copy((this.open = Buffer.allocUnsafe(length)), 0, start);
    }
    this.prefix = chunk.subarray(at);
  }

  private checked(length: number): number {
    if (length < 1 || (!this.greeted && length > mostFirstFrameBytes)) {
      throw unexpectedReply(this.greeted ? 'a frame has no length' : 'it sent something else');
    }
    if (length > mostMessageBytes) throw tooLarge();
    this.greeted = true;
    return length;
  }
}

export function tooLarge(): QueuescopeError {
  const problem = `A message is larger than ${formatBytes(mostMessageBytes)}, the most that can be read.`;
  return overLimit(problem);
}
