import * as z from 'zod';
import type { Endpoint } from '../../model/connection/endpoint';
import { isKind, type Outcome, QueuescopeError, rethrowAfter, unexpectedReply, unwrap } from '../../base/errors';
import { inSlices } from '../../base/yielding';
import { chooseBroker } from '../../transport/jolokia/brokerChoice';
import type { JolokiaClient, JolokiaRequest } from '../../transport/jolokia/client';
import { type JolokiaLayout, openJolokia } from '../../transport/jolokia/discovery';
import { repeatingLists } from './listRepeat';
import {
  type Argument,
  type Attributes,
  type Management,
  missingResource,
  type ManagementRequest,
  type Resource,
} from './management';
import { type ListedType, keysOf, objectName, patternFor, resourceNamed } from './objectName';
import { objectSchema } from '../native';

const layout: JolokiaLayout = { paths: ['console/jolokia', 'jolokia'], pages: ['artemis', 'treeartemisJMX'] };

/** Its neighbour `HawtioDummyJMXSecurity` says yes to everything. */
const securityBean = 'hawtio:area=jmx,name=ArtemisJMXSecurity,type=security';

function asAttributes(value: unknown): Attributes {
  const attributes = objectSchema.safeParse(value);
  if (!attributes.success) throw unexpectedReply('The broker answered a read with no attributes.');
  return attributes.data;
}

class JolokiaManagement implements Management {
  constructor(
    private readonly jolokia: JolokiaClient,
    private readonly broker: string,
  ) {}

  /** A page as long as the agent's limit could not be told from one that was cut. */
  get mostRows(): number {
    return Math.max(1, this.jolokia.limits.maxCollectionSize - 1);
  }

  get mostBytes(): number {
    return this.jolokia.limits.maxCollectionSize;
  }

  async read(resource: Resource, attributes: readonly string[], signal: AbortSignal): Promise<Attributes> {
    return asAttributes(await this.one({ resource, attributes }, signal));
  }

  call(resource: Resource, signature: string, args: readonly Argument[], signal: AbortSignal): Promise<unknown> {
    return repeatingLists(signature, () => this.one({ resource, signature, args }, signal));
  }

  async batch(requests: readonly ManagementRequest[], signal: AbortSignal): Promise<Outcome<unknown>[]> {
    const outcomes = await this.jolokia.bulk(
      requests.map((request) => this.translate(request)),
      signal,
    );
    return outcomes.map((outcome, index) => {
      const request = requests[index];
      if (outcome.ok || !request || outcome.error.kind !== 'not-found') return outcome;
      return { ok: false, error: missingResource(request.resource, outcome.error) };
    });
  }

  /** A read by pattern silently omits what it may not or cannot read, so its result must be checked against a count. */
  async readAll(
    type: ListedType,
    attributes: readonly string[],
    signal: AbortSignal,
  ): ReturnType<Management['readAll']> {
    const byPattern = type === 'address' && attributes.length > 0 && (await this.readAddresses(attributes, signal));
    if (byPattern) return byPattern;
    const names = await this.jolokia.search(patternFor(this.broker, type), signal);
    const resources = names.sort().map((name) => resourceNamed(type, name));
    if (attributes.length === 0) return resources.map((resource) => ({ resource, attributes: {} }));
    const outcomes = await this.batch(
      resources.map((resource) => ({ resource, attributes })),
      signal,
    );
    return resources.flatMap((resource, index) => {
      const outcome = outcomes[index];
      const deletedMeanwhile = !outcome || (!outcome.ok && outcome.error.kind === 'not-found');
      return deletedMeanwhile ? [] : [{ resource, attributes: asAttributes(unwrap(outcome)) }];
    });
  }

  async mayCall(resource: Resource, signatures: readonly string[], signal: AbortSignal): Promise<boolean[] | null> {
    const questions = signatures.map((signature): JolokiaRequest => ({
      type: 'exec',
      mbean: securityBean,
      operation: 'canInvoke(java.lang.String,java.lang.String)',
      arguments: [objectName(this.broker, resource), signature.replace(/\(.*/, '')],
    }));
    try {
      const answers = (await this.jolokia.bulk(questions, signal)).map(unwrap);
      return z.array(z.boolean()).safeParse(answers).data ?? null;
    } catch (error) {
      if (isKind(error, 'not-found', 'unsupported', 'not-permitted', 'broker')) return null;
      throw error;
    }
  }

  /** Half the bytes of reading each by name. `undefined` where the answer is not provably whole. */
  private async readAddresses(attributes: readonly string[], signal: AbortSignal) {
    const [all, counted] = await this.jolokia.bulk(
      [
        { type: 'read', mbean: patternFor(this.broker, 'address'), attribute: attributes },
        { type: 'read', mbean: this.broker, attribute: ['AddressCount'] },
      ],
      signal,
    );
    if (!all?.ok || !counted?.ok) return undefined;
    const found = await inSlices(
      Object.entries(asAttributes(all.value)),
      ([name, value]) => [{ resource: resourceNamed('address', name), attributes: asAttributes(value) }],
      signal,
    );
    const whole = found.every((each) => attributes.every((attribute) => attribute in each.attributes));
    return whole && found.length === asAttributes(counted.value).AddressCount ? found : undefined;
  }

  close(): Promise<void> {
    return this.jolokia.close();
  }

  private async one(request: ManagementRequest, signal: AbortSignal): Promise<unknown> {
    const [outcome] = await this.batch([request], signal);
    return outcome && unwrap(outcome);
  }

  private translate(request: ManagementRequest): JolokiaRequest {
    const mbean = objectName(this.broker, request.resource);
    if ('signature' in request) {
      const { signature, args, member } = request;
      return { type: 'exec', mbean, operation: signature, arguments: args, path: member && `*/${member}` };
    }
    // With no names, Jolokia runs every getter, including those that read messages.
    if (request.attributes.length === 0) throw new QueuescopeError('internal', 'A read must name its attributes.');
    return { type: 'read', mbean, attribute: request.attributes };
  }
}

/** The JMX domain is configurable, and a colocated backup shares its primary's agent. */
async function findBroker(jolokia: JolokiaClient, wanted: string | undefined, signal: AbortSignal): Promise<string> {
  let names = await jolokia.search('org.apache.activemq.artemis:broker=*', signal);
  if (names.length === 0 || wanted !== undefined) names = await jolokia.search('*:broker=*', signal);
  if (names.length > 1 && wanted === undefined) {
    const reads = names.map((mbean): JolokiaRequest => ({ type: 'read', mbean, attribute: ['Active'] }));
    const states = await jolokia.bulk(reads, signal);
    const active = names.filter((_, index) => states[index]?.ok && asAttributes(states[index].value).Active === true);
    names = active.length > 0 ? active : names.slice(0, 1);
  }
  if (names.length === 0) {
    throw new QueuescopeError(
      'not-management',
      'Jolokia answers there, but shows no Artemis broker.',
      'The broker may still be starting. Otherwise check "kind" in the connection, and your role on the broker.',
    );
  }
  return chooseBroker(names, wanted, (name) => keysOf(name).get('broker') ?? name);
}

/** Resolves once the agent has taken the login and named its broker. */
export async function connectJolokia(endpoint: Endpoint, signal: AbortSignal): Promise<Management> {
  const jolokia = await openJolokia(endpoint, layout, signal);
  const broker = await findBroker(jolokia, endpoint.broker, signal).catch(rethrowAfter(() => void jolokia.close()));
  return new JolokiaManagement(jolokia, broker);
}
