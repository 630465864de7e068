import * as z from 'zod';
import { hostAndPort, proxyPrefix } from '../../model/connection/address';
import { type ErrorKind, QueuescopeError, tryTo, unexpectedReply, unsafe } from '../../base/errors';
import { clip } from '../../base/text';
import type { HttpClient, HttpReply } from '../../transport/http/client';
import { httpRefusal } from '../../transport/http/refusal';
import { segment } from '../../transport/http/segment';
import { parseJson } from '../../transport/json';

export interface StoreKey {
  cluster: string;
  store: string;
}

type DurableCommand = 'purge_durables' | 'rewind_durables' | 'delete_durables';

const errorSchema = z.object({
  message: z.string().optional().catch(undefined),
  details: z.array(z.string()).optional().catch(undefined),
});

const kinds: Record<number, ErrorKind> = {
  400: 'invalid-input',
  403: 'not-permitted',
  404: 'not-found',
  405: 'unsupported',
  409: 'unsafe',
  501: 'unsupported',
};

function jsonOf({ text }: HttpReply): unknown {
  return tryTo(() => parseJson(text));
}

export function durablesPath({ cluster, store }: StoreKey): string[] {
  return ['clusters', cluster, 'stores', store, 'durables'];
}

/** The live state of an FTL server's persistence. Nothing here can reach `realm/`, which edits its configuration. */
export class WebApi {
  constructor(private readonly http: HttpClient) {}

  async get<T>(path: readonly string[], schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    const reply = await this.send('GET', path, signal);
    const parsed = schema.safeParse(jsonOf(reply));
    if (parsed.success) return parsed.data;
    const problem = `${this.answered(reply, path)}, but not in a form that FTL's manual describes.`;
    throw unexpectedReply(problem, { cause: parsed.error });
  }

  /**
   * The only write call. Purging one durable by its URL differs from purging its whole store by one path segment alone,
   * so these commands take the name in the body, and exactly one.
   */
  async command(
    { name, ...store }: StoreKey & { name: string },
    cmd: DurableCommand,
    signal: AbortSignal,
  ): Promise<void> {
    if (name.trim() === '') throw unsafe('A durable with a blank name cannot be addressed.');
    await this.send('POST', durablesPath(store), signal, JSON.stringify({ cmd, args: [{ names: [name] }] }));
  }

  close(): Promise<void> {
    return this.http.close();
  }

  private async send(method: 'GET' | 'POST', path: readonly string[], signal: AbortSignal, body?: string) {
    const { http } = this;
    const whole = [...proxyPrefix(http.url), 'api/v1/persistence', ...path.map(segment)].join('/');
    const headers = { accept: 'application/json', ...(body && { 'content-type': 'application/json' }) };
    const reply = await http.send({ method, path: whole, headers, body }, signal);
    const { status } = reply;
    if (status >= 200 && status < 300) return reply;
    // Every user may read, so a 403 for that, and not in FTL's form, comes from something in front of it.
    const isGate = status === 403 && (!http.endpoint.login || (method === 'GET' && jsonOf(reply) === undefined));
    const refusal = status === 401 || status === 429 || isGate ? httpRefusal(reply, http) : undefined;
    if (refusal) throw refusal;
    const { message, details = [] } = errorSchema.safeParse(jsonOf(reply)).data ?? {};
    const said = clip([message, ...details].filter(Boolean).join('; '), 300).replace(/\.$/, '');
    const forbidden =
      status === 403 ? 'This login is not permitted to do that: it needs the group ftl-admin.' : undefined;
    // A fault in the middle of a command does not show that nothing was done.
    const kind = kinds[status] ?? (method === 'GET' ? 'broker' : 'unexpected-reply');
    throw new QueuescopeError(kind, `${this.answered(reply, path)}${said && `: ${said}`}.`, forbidden);
  }

  private answered({ status }: HttpReply, path: readonly string[]): string {
    return `${hostAndPort(this.http.url)} answered HTTP ${status} for persistence/${path.join('/')}`;
  }
}
