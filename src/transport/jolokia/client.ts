import * as z from 'zod';
import { hostAndPort } from '../../model/connection/address';
import { type Outcome, QueuescopeError, tryTo, unexpectedReply, unsupported, unwrap } from '../../base/errors';
import type { HttpClient, HttpReply } from '../http/client';
import { httpRefusal } from '../http/refusal';
import { parseJson } from '../json';
import { isOriginRefusal, jolokiaFailure, originRefusal } from './failure';
import { takeLongText } from './longText';
import { checkedReply, isRecord, isRendered, limitNames, limitsFrom, noLimits } from './replyLimits';

export type JolokiaRequest =
  | { type: 'version'; path?: string; config?: { ignoreErrors: true } }
  | { type: 'search'; mbean: string }
  | { type: 'read'; mbean: string; attribute: readonly string[] }
  /** One part of one attribute. */
  | { type: 'read'; mbean: string; attribute: string; path: string }
  /** A bigint argument is sent as a string, which Jolokia takes for a `long`. */
  | { type: 'exec'; mbean: string; operation: string; arguments: readonly unknown[]; path?: string };

const entrySchema = z
  .object({
    status: z.number(),
    value: z.unknown().optional(),
    error: z.string().nullish(),
    error_type: z.string().nullish(),
  })
  // Other web frameworks also answer with a status and an error, but name no Java exception.
  .refine((entry) => entry.status === 200 || typeof entry.error_type === 'string');
const replySchema = z.union([z.array(entrySchema), entrySchema]);
type ReplyEntry = z.infer<typeof entrySchema>;

/** Jolokia 2.6 escapes control characters with the six signs after 9 for hex digits, as in `\u001;` for ESC. */
function withSoundEscapes(text: string): string {
  if (!/\\u00[01][:-?]/.test(text)) return text;
  return text.replace(/\\\\|(\\u00[01])([:-?])/g, (escape, start?: string, digit?: string) =>
    start && digit ? start + (digit.charCodeAt(0) - 48).toString(16) : escape,
  );
}

function readReply(text: string): ReplyEntry | ReplyEntry[] | undefined {
  return replySchema.safeParse(tryTo(() => parseJson(text))).data;
}

/** One Jolokia agent, whichever broker it serves. */
export class JolokiaClient {
  /** Known once `learnLimits` has run. */
  limits = noLimits;

  constructor(
    private readonly http: HttpClient,
    readonly path: string,
    private readonly origin: string,
  ) {}

  async one(request: JolokiaRequest, signal: AbortSignal): Promise<unknown> {
    const [outcome] = await this.bulk([request], signal);
    return outcome && unwrap(outcome);
  }

  /** `version` is the agent's answer to that request, which lists its settings and may itself be cut. */
  async learnLimits(version: unknown, signal: AbortSignal): Promise<void> {
    const config =
      isRecord(version) && isRecord(version.config) ? { ...version.config } : await this.askForConfig(signal);
    const unseen = limitNames.filter((name) => !(name in config));
    const answers = await this.bulk(
      unseen.map((name) => ({ type: 'version', path: `config/${name}`, config: { ignoreErrors: true } })),
      signal,
    );
    for (const [at, name] of unseen.entries()) if (answers[at]?.ok) config[name] = answers[at].value;
    this.limits = limitsFrom(config);
  }

  /**
   * One round trip, run in order. Where the promise rejects, any number of the requests may have run.
   * An answer that reached one of the agent's limits is a `CutReply`.
   */
  async bulk(requests: readonly JolokiaRequest[], signal: AbortSignal): Promise<Outcome<unknown>[]> {
    if (requests.length === 0) return [];
    const reply = await this.post(requests, signal);
    const text = withSoundEscapes(reply.text);
    const long = await takeLongText(text, signal);
    const entries = readReply(long?.rest ?? text);
    if (!Array.isArray(entries)) throw this.failureOfAll(reply, entries);
    if (entries.length !== requests.length) {
      throw unexpectedReply(`Jolokia answered ${entries.length} of ${requests.length} requests.`);
    }
    return entries.map((entry, at) => {
      if (entry.status !== 200) return { ok: false, error: jolokiaFailure(entry) };
      // The bytes in a row of messages are a preview, which its reader marks as cut.
      const isRows = requests[at]?.type === 'exec' && requests[at].path === undefined;
      return checkedReply(long?.text ?? entry.value ?? null, this.limits, isRows ? 2 : Infinity);
    });
  }

  async search(pattern: string, signal: AbortSignal): Promise<string[]> {
    const names = z.array(z.string()).safeParse(await this.one({ type: 'search', mbean: pattern }, signal));
    if (!names.success) throw unexpectedReply('Jolokia answered a search with no list of names.');
    return names.data;
  }

  close(): Promise<void> {
    return this.http.close();
  }

  /** Every agent shows its settings, so only something in between can withhold them. */
  private async askForConfig(signal: AbortSignal): Promise<Record<string, unknown>> {
    const [answer] = await this.bulk([{ type: 'version', path: 'config', config: { ignoreErrors: true } }], signal);
    if (answer?.ok && isRecord(answer.value)) return answer.value;
    if (answer?.ok && isRendered(answer.value)) return {};
    throw unsupported(
      `Jolokia at ${hostAndPort(this.http.url)} does not show its limits on a reply, so a list that it has cut would pass for whole.`,
      'Have any gateway in front of it pass on "config" in the answer to a version request.',
    );
  }

  private post(requests: readonly JolokiaRequest[], signal: AbortSignal): Promise<HttpReply> {
    return this.http.send(
      {
        method: 'POST',
        // An echoed request would double the reply, and can hold a password.
        path: `${this.path}?includeRequest=false&includeStackTrace=false`,
        headers: { 'content-type': 'application/json; charset=utf-8', origin: this.origin },
        body: JSON.stringify(requests, (_, value: unknown) => (typeof value === 'bigint' ? String(value) : value)),
      },
      signal,
    );
  }

  private failureOfAll(reply: HttpReply, entry: ReplyEntry | undefined): QueuescopeError {
    const { status, text, headers } = reply;
    if (isOriginRefusal(entry ?? { status, error: text })) return originRefusal(this.origin);
    if (entry && entry.status !== 200 && status !== 401) return jolokiaFailure(entry);
    // Jolokia 2.6 answers a request that it cannot convert in plain text.
    if (status === 400 && /^[^<{]/.test(text)) return jolokiaFailure({ status, error: text });
    const target = typeof headers.location === 'string' ? `, a redirect to ${headers.location.split(/[?;]/)[0]}` : '';
    return (
      httpRefusal(reply, this.http) ??
      new QueuescopeError('not-management', `${hostAndPort(this.http.url)} did not answer as Jolokia does.`, {
        nextStep: `Check "managementUrl" in the connection: ${this.path} gave HTTP ${status}${target}.`,
        cause: `HTTP ${status}${target}`,
      })
    );
  }
}
