import type { OpenWireConnection } from './connection';
import { type MessageKey, type OpenWireRecord, recordOf, toDestination } from './record';
import { asStruct, struct, types, type WireReader } from './wire';

/** Both may be views of a larger buffer: copy what is kept for long. */
export interface Delivery {
  raw: Buffer;
  record: OpenWireRecord;
}

export interface BrowseOptions {
  /** Qualified: `queue://orders`. The broker creates one that is missing. */
  destination: string;
  selector?: string;
  /** The browser is closed as soon as this many have come, which alone stops the broker from loading more. */
  limit?: number;
  /** Consumes the messages, which is only for a temporary queue of our own. Such a read never ends by itself. */
  consumes?: boolean;
}

const usualPrefetch = 1000;
const bufferBytes = 16 * 1024 * 1024;
const rangeAck = 2;

/**
 * Yields the messages of a queue in order, in batches. The end looks the same whether the browse was complete or the
 * broker cut it short.
 */
export async function* browseOpenWire(
  connection: OpenWireConnection,
  reading: BrowseOptions,
  signal: AbortSignal,
): AsyncGenerator<Delivery[], void> {
  const browser = new Browser(connection, reading);
  try {
    await browser.attach(signal);
    for (let batch = await browser.next(signal); batch; batch = await browser.next(signal)) yield batch;
  } finally {
    await browser.detach(signal);
  }
}

class Browser {
  private readonly number;
  private readonly id;
  private readonly prefetch: number;
  private batch: Delivery[] = [];
  private batchBytes = 0;
  private seen = 0;
  private unacknowledged: MessageKey[] = [];
  private ended = false;
  private removal: ReturnType<OpenWireConnection['ask']> | undefined;

  constructor(
    private readonly connection: OpenWireConnection,
    private readonly reading: BrowseOptions,
  ) {
    this.number = BigInt(connection.nextNumber());
    this.id = struct(types.consumerId, connection.id, 1, this.number);
    this.prefetch = Math.min(usualPrefetch, reading.limit ?? Infinity);
  }

  attach(signal: AbortSignal): Promise<void> {
    const { destination, selector = null, consumes = false } = this.reading;
    this.connection.onDispatch = (reader) => this.take(reader);
    // Dispatch is asynchronous, so that a slow reader never holds up the queue's own thread.
    const fields = [this.id, !consumes, toDestination(destination), this.prefetch, 0, true, selector];
    return this.connection.call(signal, types.consumerInfo, ...fields);
  }

  async next(signal: AbortSignal): Promise<Delivery[] | null> {
    await this.connection.until(() => this.ended || this.batch.length > 0, signal);
    const { batch } = this;
    [this.batch, this.batchBytes] = [[], 0];
    this.connection.hold(false);
    this.acknowledge();
    return batch.length > 0 ? batch : null;
  }

  /** The messages already read stay valid even if the connection fails now. */
  async detach(signal: AbortSignal): Promise<void> {
    const removal = this.close();
    this.connection.hold(false);
    await this.connection.until(() => removal.refusal !== undefined, signal).catch(() => undefined);
  }

  private close() {
    this.ended = true;
    return (this.removal ??= this.connection.ask(types.remove, this.id, -1));
  }

  /**
   * A browser's acknowledgement removes nothing. Without it delivery stops, and the end marker needs a prefetch slot
   * too.
   */
  private acknowledge(): void {
    const { unacknowledged: all } = this;
    const [first, last] = [all[0], all.at(-1)];
    if (this.ended || !first || !last || all.length < this.prefetch / 2) return;
    const idOf = (key: MessageKey) =>
      struct(types.messageId, null, struct(types.producerId, key.connection, key.producer, key.session), key.sequence);
    const destination = toDestination(this.reading.destination);
    this.connection.post(types.ack, destination, null, this.id, rangeAck, idOf(first), idOf(last), all.length);
    this.unacknowledged = [];
  }

  private take(reader: WireReader): void {
    if (asStruct(reader.field('o'))?.fields[2] !== this.number || this.ended) return;
    reader.field('o');
    if (!reader.boolean()) return void this.close();
    const start = reader.at;
    const record = recordOf(reader);
    this.batch.push({ raw: reader.buffer.subarray(start, reader.at), record });
    this.unacknowledged.push(record.key);
    this.batchBytes += reader.at - start;
    if (++this.seen === this.reading.limit) this.close();
    // Prefetch counts messages, so it alone cannot stop a run of large ones.
    else if (this.batchBytes > bufferBytes) this.connection.hold(true);
  }
}
