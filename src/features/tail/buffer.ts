export const tailLimits = { messages: 1000, bytes: 32 * 1024 ** 2, messageBytes: 4 * 1024 ** 2, tails: 8 };

export interface TailedMessage {
  /** Counts from 1 in each tail. */
  number: number;
  time: number;
  bytes: Uint8Array;
  /** More than `bytes` holds, where the message was too large to keep. */
  size: number;
}

/** The latest arrivals, oldest first, within a count and a size. */
export class TailBuffer {
  arrivals: TailedMessage[] = [];
  dropped = 0;
  private bytes = 0;

  add(arrival: TailedMessage): void {
    this.arrivals.push(arrival);
    this.bytes += arrival.bytes.length;
    while (this.arrivals.length > tailLimits.messages || this.bytes > tailLimits.bytes) {
      this.bytes -= this.arrivals.shift()?.bytes.length ?? 0;
      this.dropped++;
    }
  }

  /** Takes in all that another buffer holds, and what that has dropped. */
  absorb(other: TailBuffer): void {
    this.dropped += other.dropped;
    for (const arrival of other.arrivals) this.add(arrival);
  }
}
