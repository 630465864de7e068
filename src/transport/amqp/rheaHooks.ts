/** Every use of rhea's private parts. Its version is pinned, and a test compares these hooks with its public API. */
import type { Socket } from 'node:net';
import type { Connection, Receiver } from 'rhea';
import { FrameSplitter, type TransferSink } from './frameSplitter';

interface PrivateConnection {
  input(bytes: Buffer): void;
  eof(): void;
  create_session(bufferSize: { incoming: number }): ReturnType<Connection['create_session']>;
  remote_channel_map: Record<number, object | undefined>;
}

interface PrivateReceiver {
  credit: number;
  delivery_count: number;
  session: { incoming: { next_transfer_id: number } };
}

/** Link credit and the socket bound what arrives, so the session's window of frames need not. */
const sessionWindow = 2 ** 30;

/** Stands between the socket and rhea, which then never sees the transfers of a tapped receiver. */
export class TransferTap {
  private readonly sinks = new WeakMap<object, TransferSink>();
  private readonly inner: PrivateConnection;

  /** Call it before the first byte arrives. */
  constructor(connection: Connection, socket: Socket, onError: (error: unknown) => void) {
    this.inner = connection as unknown as PrivateConnection;
    const splitter = new FrameSplitter({
      sinkOf: (channel) => {
        const session = this.inner.remote_channel_map[channel];
        return session && this.sinks.get(session);
      },
      other: (frame) => this.inner.input(frame),
    });
    socket.removeAllListeners('data');
    socket.on('data', (chunk: Buffer) => {
      try {
        splitter.push(chunk);
      } catch (error) {
        onError(error);
      }
    });
    // rhea stops its heartbeat timer on 'end' and 'error', and a destroyed socket emits neither.
    socket.once('close', () => this.inner.eof());
  }

  /** Opens a receiver on a session of its own, and does rhea's bookkeeping for its transfers. */
  openReceiver(options: Parameters<Connection['open_receiver']>[0], sink: TransferSink): Receiver {
    const session = this.inner.create_session({ incoming: sessionWindow });
    session.begin();
    const receiver = session.open_receiver(options);
    const books = receiver as unknown as PrivateReceiver;
    this.sinks.set(session, {
      transfer(payload, more, aborted) {
        books.session.incoming.next_transfer_id++;
        if (aborted || !more) {
          books.credit = Math.max(0, books.credit - 1);
          books.delivery_count++;
        }
        sink.transfer(payload, more, aborted);
      },
    });
    return receiver;
  }
}

interface PrivateSasl {
  on_sasl_mechanisms(frame: { performative: { sasl_server_mechanisms?: string | string[] } }): void;
}

/** rhea takes the first mechanism that both sides have. This lets `choose` see the broker's list and pick one. */
export function chooseMechanism(connection: Connection, choose: (offered: string[]) => string | undefined): void {
  const sasl = (connection as unknown as { sasl_transport: PrivateSasl }).sasl_transport;
  const start = sasl.on_sasl_mechanisms.bind(sasl);
  sasl.on_sasl_mechanisms = ({ performative }) => {
    const chosen = choose([performative.sasl_server_mechanisms ?? []].flat());
    if (chosen) start({ performative: { sasl_server_mechanisms: chosen } });
  };
}

export function creditOf(receiver: Receiver): number {
  return (receiver as unknown as PrivateReceiver).credit;
}
