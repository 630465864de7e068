import type net from 'node:net';
import { TLSSocket } from 'node:tls';
import { type Endpoint, hasClientCertificate } from '../model/connection/endpoint';
import { QueuescopeError } from '../base/errors';

/** How long to wait for the broker to acknowledge a disconnect. */
export const goodbyeMs = 1000;

/** One socket to a messaging port. It never reconnects, so after its first failure it is of no further use. */
export abstract class PortConnection {
  /** `host:port`, for messages. */
  readonly place: string;
  failure: QueuescopeError | null = null;

  protected constructor(
    protected readonly protocol: 'AMQP' | 'Core' | 'OpenWire',
    protected readonly endpoint: Endpoint,
    url: URL,
    protected readonly socket: net.Socket,
  ) {
    this.place = url.host;
  }

  get timeoutMs(): number {
    return this.endpoint.timeoutMs;
  }

  /** `host:port` with its protocol, to start a sentence. */
  get title(): string {
    return `The ${this.protocol} port ${this.place}`;
  }

  /** Pauses or resumes reading, which applies back-pressure to the broker. */
  hold(held: boolean): void {
    if (held) this.socket.pause();
    else this.socket.resume();
  }

  silent(): QueuescopeError {
    const from = this.endpoint.dialledFrom ? `, dialled from ${this.endpoint.dialledFrom},` : '';
    const problem = this.socket.connecting
      ? 'did not accept a connection'
      : 'accepted the connection but did not answer';
    const nextStep =
      this.protocol === 'AMQP'
        ? 'Check that "amqpUrl" names an AMQP acceptor, and whether that expects amqps.'
        : `Check that "brokerUrl" names a port that serves ${this.protocol}, and whether that expects ssl://.`;
    const suggests = this.protocol === 'AMQP' ? undefined : 'testConnection';
    const within = `within ${this.timeoutMs / 1000} s`;
    return new QueuescopeError('timeout', `${this.title}${from} ${problem} ${within}.`, { nextStep, suggests });
  }

  protected hungUp(): QueuescopeError {
    const secure = this.protocol === 'AMQP' ? 'amqps' : 'ssl://';
    const nextStep = `Check that the broker is running, that this port speaks ${this.protocol}, and whether it expects ${secure}.`;
    return new QueuescopeError('unreachable', `${this.title} closed the connection.`, nextStep);
  }

  /** `refusal` is the broker's answer to the login. */
  protected loginRefused(refusal?: QueuescopeError): QueuescopeError {
    const said = refusal?.problem ?? '';
    // Classic has taken the password by then, and balks at an advisory topic.
    if (refusal && said.includes('is not authorized to')) return refusal;
    if (/without SSL certificate|client certificate/.test(said)) return this.certificateRefused();
    const user = (this.endpoint.amqpLogin ?? this.endpoint.login)?.user;
    const who = user === undefined ? 'a login without a user' : `the login of ${user}`;
    const nextStep = `Use Sign In to try again. Where ${this.protocol === 'AMQP' ? 'AMQP' : 'messaging'} has users of its own, set "amqpUser".`;
    // Artemis does not say which of the two it went by.
    const certificate =
      this.socket instanceof TLSSocket ? ' Where the certificate is the login, check "tls" instead.' : '';
    return new QueuescopeError('login', `${this.title} refused ${who}.`, { nextStep: nextStep + certificate });
  }

  protected certificateRefused(): QueuescopeError {
    const [problem, nextStep] = hasClientCertificate(this.endpoint)
      ? ['refused the client certificate as a login', "Have its subject added to the broker's certificate users."]
      : ['needs a client certificate as the login', 'Set "tls.pfx", or "tls.cert" and "tls.key", in the connection.'];
    return new QueuescopeError('certificate-client', `${this.title} ${problem}.`, nextStep);
  }
}
