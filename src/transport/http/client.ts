import { setMaxListeners } from 'node:events';
import { StringDecoder } from 'node:string_decoder';
import { hostAndPort } from '../../model/connection/address';
import type { Endpoint } from '../../model/connection/endpoint';
import { cancelled, isKind, overLimit, QueuescopeError } from '../../base/errors';
import { formatBytes } from '../../base/text';
import { clientCertificateFailure, dialFailure } from '../dialFailure';
import { demandsCertificate } from '../tls';
import { type HttpRoute, routeTo } from './route';

export interface HttpRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** The path and query. The request always goes to the client's own host. */
  path: string;
  headers?: Record<string, string>;
  body?: string;
}

export interface HttpReply {
  status: number;
  /** By lower-case name. */
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

const defaultMaxReplyBytes = 128 * 1024 ** 2;
const probeMs = 3000;

/**
 * Jolokia's agent holds a reply's body back until its head is acknowledged, which TCP delays by 40 ms on a connection
 * that has been used before. Where that keeps happening, a near server gets a new connection for each request.
 */
const stall = { leastMs: 30, mostBytes: 16 * 1024, enough: 2, fading: 0.2, nearMs: 15 };

function authorizationOf({ login, auth }: Endpoint): string | undefined {
  if (!login) return undefined;
  if (auth !== 'bearer') return `Basic ${Buffer.from(`${login.user}:${login.password}`).toString('base64')}`;
  return `Bearer ${login.password.trim().replace(/^Bearer +/i, '')}`;
}

/**
 * HTTP to one host, with the endpoint's login, certificates and proxy. Each request is sent once: there is no retry,
 * and a redirect is returned rather than followed, so the login never reaches another host.
 */
export class HttpClient {
  private closing = false;
  private everAnswered = false;
  private stalls = 0;
  private quickestMs = Infinity;

  private constructor(
    readonly url: URL,
    readonly endpoint: Endpoint,
    private readonly route: HttpRoute,
    private readonly maxReplyBytes: number,
  ) {}

  static async open(url: URL, endpoint: Endpoint, maxReplyBytes = defaultMaxReplyBytes): Promise<HttpClient> {
    return new HttpClient(url, endpoint, await routeTo(url, endpoint), maxReplyBytes);
  }

  /** Resolves whatever the status is. */
  async send(outgoing: HttpRequest, signal: AbortSignal): Promise<HttpReply> {
    if (signal.aborted) throw cancelled();
    const stop = new AbortController();
    const cancel = () => stop.abort(cancelled());
    const timer = setTimeout(() => stop.abort(new DOMException('', 'TimeoutError')), this.endpoint.timeoutMs);
    // One reading may have a request under way for each of many stores.
    setMaxListeners(0, signal);
    signal.addEventListener('abort', cancel);
    // undici heeds an abort only once it has a socket, which a stalled handshake never gives it.
    const stopped = new Promise<never>((_, reject) => {
      stop.signal.addEventListener('abort', () => reject(stop.signal.reason as Error));
    });
    try {
      return await Promise.race([this.exchange(outgoing, stop.signal), stopped]);
    } catch (error) {
      throw await this.explain(error);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', cancel);
    }
  }

  /** Lets the requests under way end first, since one of them may be a write. */
  async close(): Promise<void> {
    if (this.closing) return;
    this.closing = true;
    await this.route.dispatcher.close();
  }

  private async exchange({ method, path, headers, body }: HttpRequest, signal: AbortSignal): Promise<HttpReply> {
    const { protocol } = this.url;
    const isStalling = this.stalls >= stall.enough;
    const sentAt = performance.now();
    const { origin, pathname, search } = new URL(`${this.url.origin}/${path.replace(/^\//, '')}`);
    const reply = await this.route.dispatcher.request({
      origin,
      path: pathname + search,
      method,
      headers: { 'user-agent': 'Queuescope', authorization: authorizationOf(this.endpoint), ...headers },
      body,
      signal,
      idempotent: false,
      reset: (isStalling && this.quickestMs < stall.nearMs && protocol === 'http:' && !this.route.proxy) || undefined,
    });
    const headAt = performance.now();
    this.everAnswered = true;
    const decoder = new StringDecoder();
    let text = '';
    let size = 0;
    for await (const chunk of reply.body as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > this.maxReplyBytes) {
        const problem = `The reply from ${hostAndPort(this.url)} is larger than ${formatBytes(this.maxReplyBytes)}.`;
        throw overLimit(problem, 'Ask for less at a time.');
      }
      text += decoder.write(chunk);
    }
    this.quickestMs = Math.min(this.quickestMs, headAt - sentAt);
    const hasStalled = size < stall.mostBytes && performance.now() - headAt > stall.leastMs;
    if (!isStalling) this.stalls = Math.max(0, this.stalls + (hasStalled ? 1 : -stall.fading));
    if (reply.statusCode === 407) throw this.proxyRefusal('407');
    // A Jolokia agent that goes by certificates alone answers 401 with no way to send a password, or a bare 403.
    // A console's 403 for a wrong password has headers of its own.
    const bare =
      size === 0 && Object.keys(reply.headers).every((name) => /^(date|content-length|connection)$/.test(name));
    const wantsCertificate = bare
      ? protocol === 'https:' && [401, 403].includes(reply.statusCode)
      : this.route.certificateRequested && reply.statusCode === 401 && !reply.headers['www-authenticate'];
    if (wantsCertificate) {
      throw clientCertificateFailure(undefined, this.url, this.endpoint);
    }
    return { status: reply.statusCode, headers: reply.headers, text: text + decoder.end() };
  }

  private async explain(error: unknown): Promise<QueuescopeError> {
    const failure = dialFailure(error, this.url, this.endpoint);
    const { proxy, certificateRequested } = this.route;
    // Under TLS 1.3 a server judges the client's certificate after the handshake, and many then hang up with no alert.
    if (failure.kind === 'unreachable' && certificateRequested !== undefined && !this.everAnswered) {
      const { tls, timeoutMs } = this.endpoint;
      if (certificateRequested || (await demandsCertificate(this.url, tls, Math.min(timeoutMs, probeMs))))
        return clientCertificateFailure(error, this.url, this.endpoint);
    }
    if (!proxy || error instanceof QueuescopeError) return failure;
    const status = /Proxy (?:response|Authentication Required) \((\d+)\)/.exec(String(error))?.[1];
    if (status) return this.proxyRefusal(status);
    if (!isKind(failure, 'refused', 'name-not-found')) return failure;
    const { kind, problem } = dialFailure(error, proxy, this.endpoint);
    return new QueuescopeError(kind, `The proxy cannot be reached. ${problem}`, {
      nextStep: `Check the setting http.proxy, or add ${this.url.hostname} to http.noProxy.`,
      cause: error,
    });
  }

  private proxyRefusal(status: string): QueuescopeError {
    return new QueuescopeError(
      'unreachable',
      `The proxy would not connect to ${hostAndPort(this.url)} (HTTP ${status}).`,
      `Check the settings http.proxy and http.proxyAuthorization, or add ${this.url.hostname} to http.noProxy.`,
    );
  }
}
