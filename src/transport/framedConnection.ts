import type net from 'node:net';
import type { Endpoint } from '../model/connection/endpoint';
import { cancelled, isKind, QueuescopeError, toQueuescopeError, unsupported } from '../base/errors';
import { Malformed } from './binary';
import { dialFailure } from './dialFailure';
import { FrameReader } from './frameReader';
import { socketTo } from './messagingSocket';
import { brokerUrlOf } from './messagingUrls';
import { PortConnection } from './portConnection';

/** What Core and OpenWire share: frames with a length in front. */
export abstract class FramedConnection extends PortConnection {
  private readonly waiters = new Set<() => void>();
  private heardAt = 0;
  private heartbeat: NodeJS.Timeout | undefined;

  /** Connects to `brokerUrl` and logs in. */
  protected static async dial<Connection extends FramedConnection>(
    endpoint: Endpoint,
    create: (url: URL, dial: () => net.Socket) => Connection,
    signal: AbortSignal,
  ): Promise<Connection> {
    const url = brokerUrlOf(endpoint);
    if (!url) throw unsupported('This connection has no "brokerUrl".');
    const connection = create(url, await socketTo(url, endpoint, signal));
    try {
      await connection.logIn(signal);
      return connection;
    } catch (error) {
      connection.destroy(cancelled());
      throw isKind(error, 'not-permitted') ? connection.loginRefused(toQueuescopeError(error)) : error;
    }
  }

  protected constructor(protocol: 'Core' | 'OpenWire', endpoint: Endpoint, url: URL, dial: () => net.Socket) {
    super(protocol, endpoint, url, dial());
    let isProgress = false;
    const frames = new FrameReader((frame) => {
      if (!this.failure && this.take(frame)) isProgress = true;
    });
    this.socket.on('error', (error) => this.destroy(dialFailure(error, url, endpoint)));
    this.socket.on('close', () => this.destroy(this.hungUp()));
    this.socket.on('data', (chunk: Buffer) => {
      isProgress = false;
      try {
        frames.push(chunk);
      } catch (error) {
        this.destroy(isKind(error, 'limit') ? toQueuescopeError(error) : this.garbled(error));
      }
      if (isProgress || frames.isWithinFrame) this.heardAt = Date.now();
      for (const wake of this.waiters) wake();
    });
  }

  protected abstract logIn(signal: AbortSignal): Promise<void>;

  /** Gives false for a frame that only shows that the broker is alive. What it throws ends the connection. */
  protected abstract take(frame: Buffer): boolean;

  /** Disconnects cleanly, since a broker logs a warning for a socket that just drops. */
  abstract close(): Promise<void>;

  /**
   * Resolves once `isReady` holds. A cancel, or silence for `patienceMs`, ends the connection, whose state is then
   * unknown. `onSilence` makes the error for the latter.
   */
  until(
    isReady: () => boolean,
    signal: AbortSignal,
    { patienceMs = this.timeoutMs, onSilence = () => this.silent() } = {},
  ): Promise<void> {
    if (signal.aborted) this.destroy(cancelled());
    return new Promise((resolve, reject) => {
      const began = Date.now();
      const abort = () => this.destroy(cancelled());
      const watch = () => {
        const left = Math.max(began, this.heardAt) + patienceMs - Date.now();
        if (left > 0) timer = setTimeout(watch, left);
        else this.destroy(onSilence());
      };
      let timer = setTimeout(watch, patienceMs);
      const look = () => {
        const isDone = !signal.aborted && isReady();
        if (!isDone && !this.failure) return;
        clearTimeout(timer);
        this.waiters.delete(look);
        signal.removeEventListener('abort', abort);
        if (!isDone && this.failure) reject(this.failure);
        else resolve();
      };
      this.waiters.add(look);
      signal.addEventListener('abort', abort);
      look();
    });
  }

  destroy(reason: QueuescopeError): void {
    if (this.failure) return;
    this.failure = reason;
    clearInterval(this.heartbeat);
    this.socket.destroy();
    for (const wake of this.waiters) wake();
  }

  /** Frames that are written in one turn of the event loop leave together. */
  protected write(frame: Uint8Array): void {
    if (this.failure) return;
    const length = Buffer.allocUnsafe(4);
    length.writeInt32BE(frame.length);
    this.socket.cork();
    this.socket.write(length);
    this.socket.write(frame);
    process.nextTick(() => this.socket.uncork());
  }

  protected beat(everyMs: number, frame: () => Uint8Array): void {
    if (!this.failure) this.heartbeat = setInterval(() => this.write(frame()), everyMs).unref();
  }

  private garbled(cause: unknown): QueuescopeError {
    const detail =
      cause instanceof RangeError
        ? 'a length runs past the end'
        : cause instanceof Malformed
          ? cause.detail
          : toQueuescopeError(cause).problem.replace(/\.$/, '');
    return new QueuescopeError('unexpected-reply', `${this.place} did not answer in ${this.protocol}: ${detail}.`, {
      suggests: 'testConnection',
      nextStep: 'Check the port in "brokerUrl", and whether it expects ssl://.',
      cause,
    });
  }
}
