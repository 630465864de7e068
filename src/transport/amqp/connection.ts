import { randomUUID } from 'node:crypto';
import type net from 'node:net';
import type { Connection, ConnectionOptions, Container, EventContext } from 'rhea';
import type { Endpoint } from '../../model/connection/endpoint';
import { Emitter } from '../../base/emitter';
import { cancelled, isKind, QueuescopeError, settle, unsupported } from '../../base/errors';
import { dialFailure } from '../dialFailure';
import { socketTo } from '../messagingSocket';
import { amqpUrlOf, isSecure } from '../messagingUrls';
import type { ConnectionPool } from '../pool';
import { maxFrameSize } from './frameSplitter';
import { refusal } from './refusal';
import { chooseMechanism, TransferTap } from './rheaHooks';
import { type Mechanism, mechanismMismatch, usableMechanisms } from './sasl';
import { goodbyeMs, PortConnection } from '../portConnection';

export type AmqpPool = ConnectionPool<AmqpConnection>;

/** One logged-in AMQP connection. */
export class AmqpConnection extends PortConnection {
  readonly rhea: Connection;
  readonly tap: TransferTap;
  private readonly failed = new Emitter<QueuescopeError>();
  readonly onDidFail = this.failed.event;
  private offered: string[] = [];
  /** The first is the one in use. */
  private mechanisms: Mechanism[] = [];

  /**
   * Takes plain data only, so that a worker thread can call it. `onAnswer` is called once the port has answered in
   * AMQP.
   */
  static async open(
    endpoint: Endpoint,
    clientPrefix: string,
    signal: AbortSignal,
    onAnswer?: () => void,
  ): Promise<AmqpConnection> {
    const url = amqpUrlOf(endpoint);
    if (!url) {
      throw unsupported('This connection has no AMQP address.', 'Add "amqpUrl" to it.');
    }
    // Most connections list their queues over HTTP, and should not wait for this library.
    const { default: rhea } = await import('rhea');
    const dial = await socketTo(url, endpoint, signal);
    const logIn = async (refused?: Mechanism): Promise<AmqpConnection> => {
      const clientId = `${clientPrefix}${randomUUID()}`;
      const container = rhea.create_container({ id: clientId });
      const connection = new AmqpConnection(endpoint, url, clientId, container, dial, refused);
      connection.socket.once('data', (first: Buffer) => first.toString('latin1', 0, 4) === 'AMQP' && onAnswer?.());
      const outcome = await settle(connection.opened(signal));
      if (outcome.ok) return connection;
      // A certificate may only secure the line, on a port that takes passwords too.
      const [used, next] = connection.mechanisms;
      if (used === 'EXTERNAL' && next && isKind(outcome.error, 'certificate-client', 'login')) return logIn(used);
      throw outcome.error;
    };
    return logIn();
  }

  private constructor(
    endpoint: Endpoint,
    url: URL,
    readonly clientId: string,
    readonly container: Container,
    dial: () => net.Socket,
    refused: Mechanism | undefined,
  ) {
    super('AMQP', endpoint, url, dial());
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const port = Number(url.port);
    const login = endpoint.amqpLogin ?? endpoint.login;
    this.socket.on('error', (error) => this.destroy(dialFailure(error, url, endpoint)));
    this.socket.on('close', () => this.destroy(this.hungUp()));

    const mechanisms = container.sasl.client_mechanisms();
    if (login) mechanisms.enable_plain(login.user, login.password);
    mechanisms.enable_external();
    mechanisms.enable_anonymous('anonymous');
    container.on('error', (error: unknown) => this.destroy(this.garbled(error)));
    container.on('protocol_error', (error: unknown) => this.destroy(this.garbled(error)));
    container.on('disconnected', () => this.destroy(this.hungUp()));
    container.on('connection_error', ({ error }: EventContext) => this.destroy(this.turnedAway(error)));
    this.rhea = container.connect({
      host,
      port,
      reconnect: false,
      tcp_no_delay: true,
      max_frame_size: maxFrameSize,
      sasl_mechanisms: mechanisms,
      connect: (_port: number, _host: string, _options: unknown, ready: () => void) =>
        this.socket.once(isSecure(url) ? 'secureConnect' : 'connect', ready),
    } as ConnectionOptions);
    chooseMechanism(this.rhea, (offered) => {
      this.offered = offered;
      this.mechanisms = usableMechanisms(offered, endpoint).filter((mechanism) => mechanism !== refused);
      if (this.mechanisms.length === 0) this.destroy(this.notLoggedIn());
      return this.mechanisms[0];
    });
    this.tap = new TransferTap(this.rhea, this.socket, (error) => this.destroy(this.garbled(error)));
  }

  /** Waits for an event of rhea's. A time-out or a cancel ends the connection, whose state is then unknown. */
  until(source: NodeJS.EventEmitter, event: string, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      if (signal.aborted) this.destroy(cancelled());
      if (this.failure) return reject(this.failure);
      const timer = setTimeout(() => this.destroy(this.silent()), this.timeoutMs);
      const abort = () => this.destroy(cancelled());
      const finish = (failure?: QueuescopeError) => {
        clearTimeout(timer);
        watch.dispose();
        signal.removeEventListener('abort', abort);
        source.off(event, arrived);
        if (failure) reject(failure);
        else resolve();
      };
      const arrived = () => finish();
      const watch = this.onDidFail(finish);
      signal.addEventListener('abort', abort);
      source.on(event, arrived);
    });
  }

  destroy(reason: QueuescopeError): void {
    if (this.failure) return;
    this.failure = reason;
    this.socket.destroy();
    this.failed.fire(reason);
  }

  /** Sends a close frame first, since a broker logs a warning for a socket that just drops. */
  async close(): Promise<void> {
    if (this.failure) return;
    this.hold(false);
    this.rhea.close();
    await this.until(this.rhea, 'connection_close', AbortSignal.timeout(goodbyeMs)).catch(() => undefined);
    this.destroy(cancelled());
  }

  /** A broker that refuses a connection after SASL opens it first, and gives the reason as it closes it. */
  private async opened(signal: AbortSignal): Promise<void> {
    await this.until(this.rhea, 'connection_open', signal);
    if (this.rhea.properties?.['amqp:connection-establishment-failed'])
      await this.until(this.rhea, 'connection_close', signal);
    if (this.failure) throw this.failure;
  }

  private garbled(cause: unknown): QueuescopeError {
    const detail = cause instanceof Error ? cause.message : String(cause);
    return new QueuescopeError('unexpected-reply', `${this.place} did not answer in AMQP 1.0: ${detail}.`, {
      nextStep: 'Check the port in "amqpUrl", and whether it expects amqps.',
      cause,
    });
  }

  private turnedAway(error: unknown): QueuescopeError {
    const refused = refusal(error, this.place, 'the connection');
    return refused.kind === 'not-permitted' ? this.notLoggedIn(refused) : refused;
  }

  /** Only PLAIN sends the password, so no other failure says anything about it. */
  private notLoggedIn(refused?: QueuescopeError): QueuescopeError {
    if (this.mechanisms[0] === 'EXTERNAL' && !this.wantsPassword) return this.certificateRefused();
    if (this.mechanisms[0] === 'PLAIN' || this.wantsPassword) return this.loginRefused(refused);
    return mechanismMismatch(this.title, this.offered);
  }

  private get wantsPassword(): boolean {
    return this.offered.includes('PLAIN') && !(this.endpoint.amqpLogin ?? this.endpoint.login);
  }
}
