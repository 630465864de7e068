import * as z from 'zod';
import type { Endpoint } from '../../model/connection/endpoint';
import { type Outcome, QueuescopeError, rethrowAfter, unexpectedReply, unwrap, notPermitted } from '../../base/errors';
import type { Unavailable } from '../../model/capabilities/unavailable';
import { RequestPace } from '../../transport/http/pace';
import { chooseBroker } from '../../transport/jolokia/brokerChoice';
import type { JolokiaClient, JolokiaRequest } from '../../transport/jolokia/client';
import { type JolokiaLayout, openJolokia } from '../../transport/jolokia/discovery';
import { objectSchema } from '../native';
import { readApart } from '../readApart';
import { type DestinationType, encodeName } from './names';

const layout: JolokiaLayout = { paths: ['api/jolokia', 'jolokia'], pages: ['admin', 'api', 'index.html'] };

/** A refusal is forgotten after this long, in case an administrator has lifted it. */
const refusalLifeMs = 10 * 60_000;

/** From 6.3 the distribution's web server answers 429 to a client that makes over 100 requests a second. */
export const mostRequestsPerSecond = 80;

export type MBeanAttributes = Record<string, unknown>;
export type ManagementAnswer = Outcome<unknown> | undefined;

export const read = (mbean: string, attribute: readonly string[]): JolokiaRequest => ({
  type: 'read',
  mbean,
  attribute,
});

/** Every overload is spelt out, since Jolokia refuses a bare name that has several. `S` stands for a string. */
export function exec(mbean: string, signature: string, ...args: unknown[]): JolokiaRequest & { type: 'exec' } {
  return { type: 'exec', mbean, operation: signature.replace(/\bS\b/g, 'java.lang.String'), arguments: args };
}

export function systemProperty(name: string): JolokiaRequest {
  return { type: 'read', mbean: 'java.lang:type=Runtime', attribute: 'SystemProperties', path: name };
}

export function valueOf<T>(answer: ManagementAnswer, schema: z.ZodType<T>, what: string): T {
  const parsed = schema.safeParse(answer && unwrap(answer));
  if (parsed.success) return parsed.data;
  throw unexpectedReply(`The broker's ${what} is not in the form that ActiveMQ Classic gives.`);
}

export function attributesOf(answer: ManagementAnswer): MBeanAttributes {
  return valueOf(answer, objectSchema, 'answer to a read');
}

/** For what only some versions have, or some roles may read. */
export function optionalAttributes(answer: ManagementAnswer): MBeanAttributes {
  return (answer?.ok && objectSchema.safeParse(answer.value).data) || {};
}

/** Where all that a pattern matched has gone before it is read, as short-lived consumers do, Jolokia misses the attributes. */
export function isMissing(answer: ManagementAnswer): boolean {
  if (answer?.ok !== false) return false;
  return answer.error.kind === 'not-found' || answer.error.fault === 'objects-gone';
}

/** The answer to a read by pattern, each with its `objectName`. A pattern that matches nothing is answered with 404. */
export function matchesOf(answer: ManagementAnswer): MBeanAttributes[] {
  if (isMissing(answer)) return [];
  const all = valueOf(answer, z.record(z.string(), objectSchema), 'list');
  return Object.entries(all).map(([objectName, attributes]) => ({ ...attributes, objectName }));
}

/** The MBeans of one broker. It remembers which operations were refused, since nothing tells that beforehand. */
export class ClassicManagement {
  private readonly refusals = new Map<string, number>();
  private readonly pace = new RequestPace(mostRequestsPerSecond);

  constructor(
    private readonly jolokia: JolokiaClient,
    /** The broker's own object name, which starts every other. */
    readonly broker: string,
  ) {}

  destination(type: DestinationType, name: string): string {
    return `${this.broker},destinationType=${type},destinationName=${encodeName(name)}`;
  }

  /** A pattern for every destination of a type. With a trailing `,*` it would match their consumers too. */
  every(type: DestinationType): string {
    return `${this.broker},destinationType=${type},destinationName=*`;
  }

  /** One round trip, run in order. Where the promise rejects, any number of the requests may have run. */
  async bulk(requests: readonly JolokiaRequest[], signal: AbortSignal): Promise<Outcome<unknown>[]> {
    const answers = await this.send(requests, signal);
    for (const [index, request] of requests.entries()) {
      const answer = answers[index];
      if (answer?.ok === false && answer.error.kind === 'unsupported')
        answers[index] = (await this.readApart(request, signal)) ?? answer;
    }
    requests.forEach((request, index) => {
      const answer = answers[index];
      if (request.type !== 'exec' || answer?.ok !== false || answer.error.kind !== 'not-permitted') return;
      this.refusals.set(request.operation.replace(/\(.*/, ''), Date.now());
    });
    return answers;
  }

  async one(request: JolokiaRequest, signal: AbortSignal): Promise<unknown> {
    const [answer] = await this.bulk([request], signal);
    return answer && unwrap(answer);
  }

  /** Why an operation is known to be refused, or `null`. */
  refusalOf(operation: string): Unavailable | null {
    if (Date.now() - (this.refusals.get(operation) ?? 0) > refusalLifeMs) return null;
    return notPermitted(
      `This is not permitted: the broker refused the operation ${operation}. Its jolokia-access.xml or your role must allow it.`,
    );
  }

  close(): Promise<void> {
    return this.jolokia.close();
  }

  private send(requests: readonly JolokiaRequest[], signal: AbortSignal): Promise<Outcome<unknown>[]> {
    const send = () => this.jolokia.bulk(requests, signal);
    return this.jolokia.path.endsWith('/api/jolokia/') ? this.pace.run(send, signal) : send();
  }

  private async readApart(request: JolokiaRequest, signal: AbortSignal): Promise<ManagementAnswer> {
    if (request.type !== 'read' || typeof request.attribute === 'string' || request.mbean.includes('*'))
      return undefined;
    return readApart(request.attribute, (lists) =>
      this.send(
        lists.map((names) => read(request.mbean, names)),
        signal,
      ),
    );
  }
}

/** The JMX domain is configurable, and each broker of an agent may have its own. */
async function findBroker(jolokia: JolokiaClient, wanted: string | undefined, signal: AbortSignal): Promise<string> {
  const names = await jolokia.search('*:type=Broker,brokerName=*', signal);
  if (names.length === 0) {
    throw new QueuescopeError(
      'not-management',
      'Jolokia answers there, but shows no ActiveMQ Classic broker.',
      'The broker may still be starting, or have useJmx="false". Otherwise check "kind" in the connection.',
    );
  }
  return chooseBroker(names, wanted && encodeName(wanted), (name) => /brokerName=([^,]*)/.exec(name)?.[1] ?? name);
}

/** Resolves once the agent has taken the login and named its broker. */
export async function connectManagement(endpoint: Endpoint, signal: AbortSignal): Promise<ClassicManagement> {
  const jolokia = await openJolokia(endpoint, layout, signal);
  const broker = await findBroker(jolokia, endpoint.broker, signal).catch(rethrowAfter(() => void jolokia.close()));
  return new ClassicManagement(jolokia, broker);
}
