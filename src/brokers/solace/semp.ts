import { hostAndPort, proxyPrefix } from '../../model/connection/address';
import { overLimit, QueuescopeError, settle, unexpectedReply, unsafe } from '../../base/errors';
import { formatCount } from '../../base/text';
import type { HttpClient, HttpReply, HttpRequest } from '../../transport/http/client';
import type { RequestPace } from '../../transport/http/pace';
import { httpRefusal } from '../../transport/http/refusal';
import { segment } from '../../transport/http/segment';
import type { Native } from '../native';
import { readReply, type SempPage } from './replies';

export type SempPath = readonly string[];

interface Call {
  method: HttpRequest['method'];
  api: 'monitor' | 'action' | 'config';
  path: SempPath;
  query?: Record<string, string | undefined>;
  body?: object;
}

interface Narrowing {
  /** One condition, such as `uptime<5`. */
  where?: string;
}

/** The most that SEMP gives at once. */
const pageSize = 100;
export const mostPages = 20_000;
const logoutMs = 2000;

/** SEMP v2 on one host. No write is ever sent twice. */
export class Semp {
  /** A broker has few sessions, and starts one for each Basic login that comes without its cookie. */
  private readonly cookies = new Map<string, string>();

  constructor(
    private readonly http: HttpClient,
    readonly pace: RequestPace,
  ) {}

  async one(path: SempPath, signal: AbortSignal, select?: string): Promise<Native> {
    const [row] = (await this.send({ method: 'GET', api: 'monitor', path, query: { select } }, signal)).rows ?? [];
    if (row) return row;
    throw unexpectedReply(`The broker answered HTTP 200 for ${path.join('/')}, with no data.`);
  }

  /** An object with every field, as the broker gave it. */
  async asGiven(path: SempPath, signal: AbortSignal): Promise<Record<string, unknown>> {
    return (await this.send({ method: 'GET', api: 'monitor', path }, signal)).given[0] ?? {};
  }

  /** A page may be short or empty while more follow: only the lack of a cursor ends a list. */
  async *pages(
    path: SempPath,
    signal: AbortSignal,
    { where }: Narrowing = {},
  ): AsyncIterable<SempPage & { rows: Native[] }> {
    const used = new Set<string>();
    for (let cursor: string | undefined; ;) {
      const query = { count: String(pageSize), where, cursor };
      const page = await this.send({ method: 'GET', api: 'monitor', path, query }, signal);
      yield { ...page, rows: page.rows ?? [] };
      if (page.cursor === null) return;
      if (used.has(page.cursor)) {
        throw unexpectedReply(`The broker's list of ${path.at(-1)} goes round in a circle.`);
      }
      if (used.add((cursor = page.cursor)).size >= mostPages) {
        throw overLimit(`The list of ${path.at(-1)} has more than ${formatCount(mostPages)} pages.`);
      }
    }
  }

  async all(path: SempPath, signal: AbortSignal, narrowing?: Narrowing): Promise<Native[]> {
    const rows: Native[] = [];
    for await (const page of this.pages(path, signal, narrowing)) rows.push(...page.rows);
    return rows;
  }

  async act(path: SempPath, body: object, signal: AbortSignal): Promise<void> {
    await this.send({ method: 'PUT', api: 'action', path, body }, signal);
  }

  async create(collection: SempPath, object: object, signal: AbortSignal): Promise<void> {
    await this.send({ method: 'POST', api: 'config', path: collection, body: object }, signal);
  }

  /** A PUT would reset every attribute that it left out. */
  async configure(path: SempPath, changes: object, signal: AbortSignal): Promise<void> {
    await this.send({ method: 'PATCH', api: 'config', path, body: changes }, signal);
  }

  async delete(path: SempPath, signal: AbortSignal): Promise<void> {
    await this.send({ method: 'DELETE', api: 'config', path }, signal);
  }

  async close(): Promise<void> {
    if (this.cookies.size > 0) await settle(this.act(['about', 'user', 'logout'], {}, AbortSignal.timeout(logoutMs)));
    this.cookies.clear();
    await this.http.close();
  }

  private async send(call: Call, signal: AbortSignal): Promise<SempPage> {
    const hadSession = this.cookies.size > 0;
    let reply = await this.exchange(call, signal);
    if (reply.status === 401) {
      this.cookies.clear();
      // A session expires while the password is still good.
      if (hadSession && call.method === 'GET') reply = await this.exchange(call, signal);
      else if (hadSession) throw unsafe('The session with the broker had expired (HTTP 401).');
    }
    const { status } = reply;
    const refusal = status === 401 || status === 429 ? httpRefusal(reply, this.http) : undefined;
    if (refusal) throw refusal;
    const answered = `${hostAndPort(this.http.url)} answered HTTP ${status}`;
    if (status === 529) {
      const advice = 'All of its management sessions are in use. Wait for one to expire, or log in with a token.';
      throw new QueuescopeError('rate-limit', `${answered}.`, advice);
    }
    const page = readReply(status, reply.text);
    if (page) return page;
    throw httpRefusal(reply, this.http) ?? unexpectedReply(`${answered}, and not in SEMP's form.`);
  }

  private async exchange({ method, api, path, query = {}, body }: Call, signal: AbortSignal): Promise<HttpReply> {
    // The commas of a `select` must stay as they are.
    const parameters = Object.entries(query).flatMap(([key, value]) =>
      value === undefined ? [] : `${key}=${key === 'select' ? value : encodeURIComponent(value)}`,
    );
    const resource = [...proxyPrefix(this.http.url), 'SEMP/v2', api, path.map(segment).join('/')].join('/');
    const reply = await this.pace.run(() => {
      const cookie = [...this.cookies].map((pair) => pair.join('=')).join('; ');
      const headers = {
        accept: 'application/json',
        ...(cookie && { cookie }),
        ...(body && { 'content-type': 'application/json' }),
      };
      const target = parameters.length > 0 ? `${resource}?${parameters.join('&')}` : resource;
      return this.http.send({ method, path: target, headers, body: body && JSON.stringify(body) }, signal);
    }, signal);
    for (const line of [reply.headers['set-cookie'] ?? []].flat()) {
      const [, name, value] = /^\s*([^=;]+)=([^;]*)/.exec(line) ?? [];
      if (name && value) this.cookies.set(name, value);
      else if (name) this.cookies.delete(name);
    }
    return reply;
  }
}
