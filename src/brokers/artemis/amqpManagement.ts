import * as z from 'zod';
import type { Endpoint } from '../../model/connection/endpoint';
import { type Outcome, QueuescopeError, rethrowAfter, unexpectedReply, unsupported, unwrap } from '../../base/errors';
import type { AmqpReply, AmqpRequest } from '../../transport/amqp/requester';
import { attributeRequest, operationRequest, outcomeOf } from './amqpManagementCodec';
import { ManagementLine } from './amqpManagementLine';
import { Fields, fieldsSchema } from './fields';
import { repeatingLists } from './listRepeat';
import {
  type Argument,
  type Attributes,
  broker,
  type Management,
  type ManagementRequest,
  type Resource,
} from './management';
import type { ListedType } from './objectName';

const nameLists: Partial<Record<ListedType, string>> = {
  address: 'AddressNames',
  queue: 'QueueNames',
  divert: 'DivertNames',
  bridge: 'BridgeNames',
  'cluster-connection': 'ClusterConnectionNames',
};

/** The attributes that complete a `Resource`. Requests here need its name alone. */
const locating: Partial<Record<ListedType, string[]>> = { queue: ['Address', 'RoutingType'], divert: ['Address'] };

function located(type: ListedType, name: string, row = new Fields({})): Resource {
  if (type === 'divert') return { type, name, address: row.text('Address') ?? '' };
  if (type !== 'queue') return { type, name };
  const routingType = row.text('RoutingType') === 'MULTICAST' ? 'multicast' : 'anycast';
  return { type, name, address: row.text('Address'), routingType };
}

function messagesFor(request: ManagementRequest): AmqpRequest[] {
  if ('signature' in request) return [operationRequest(request.resource, request.signature, request.args)];
  if (request.attributes.length === 0) throw new QueuescopeError('internal', 'A read must name its attributes.');
  return request.attributes.map((attribute) => attributeRequest(request.resource, attribute));
}

class AmqpManagement implements Management {
  /** Each row is 7 kB here, and the broker builds the whole reply in its heap. */
  readonly mostRows = 1000;

  constructor(private readonly line: ManagementLine) {}

  get replyQueue(): string | undefined {
    return this.line.replyQueue;
  }

  async read(resource: Resource, attributes: readonly string[], signal: AbortSignal): Promise<Attributes> {
    return fieldsSchema.parse(await this.one({ resource, attributes }, signal)).values;
  }

  call(resource: Resource, signature: string, args: readonly Argument[], signal: AbortSignal): Promise<unknown> {
    return repeatingLists(signature, () => this.one({ resource, signature, args }, signal));
  }

  async batch(requests: readonly ManagementRequest[], signal: AbortSignal): Promise<Outcome<unknown>[]> {
    if (requests.length === 0) return [];
    const replies = await this.line.exchange(requests.flatMap(messagesFor), signal);
    const outcomes: Outcome<unknown>[] = [];
    let at = 0;
    for (const request of requests) {
      const { resource } = request;
      if ('signature' in request) outcomes.push(await outcomeOf(resource, replies[at++]));
      else {
        const own = replies.slice(at, (at += request.attributes.length));
        outcomes.push(await this.attributesFrom(resource, request.attributes, own, signal));
      }
    }
    return outcomes;
  }

  async readAll(
    type: ListedType,
    attributes: readonly string[],
    signal: AbortSignal,
  ): ReturnType<Management['readAll']> {
    const list = nameLists[type];
    if (!list) throw unsupported(`The broker has no list of each ${type}'s name.`);
    const names = z
      .array(z.string())
      .safeParse((await this.read(broker, [list], signal))[list])
      .data?.sort();
    if (!names) throw unexpectedReply(`The broker's ${list} is not a list of names.`);
    const wanted = [...new Set([...attributes, ...(locating[type] ?? [])])];
    if (wanted.length === 0) return names.map((name) => ({ resource: located(type, name), attributes: {} }));
    const requests = names.map((name) => ({ resource: located(type, name), attributes: wanted }));
    const outcomes = await this.batch(requests, signal);
    return names.flatMap((name, index) => {
      const outcome = outcomes[index];
      const deletedMeanwhile = !outcome || (!outcome.ok && outcome.error.kind === 'not-found');
      if (deletedMeanwhile) return [];
      const row = fieldsSchema.parse(unwrap(outcome));
      const asked = Object.fromEntries(attributes.map((attribute) => [attribute, row.values[attribute]]));
      return [{ resource: located(type, name, row), attributes: asked }];
    });
  }

  /** Only the console can say beforehand what a role may do. */
  mayCall(): Promise<null> {
    return Promise.resolve(null);
  }

  close(): Promise<void> {
    return this.line.close();
  }

  private async one(request: ManagementRequest, signal: AbortSignal): Promise<unknown> {
    const [outcome] = await this.batch([request], signal);
    return outcome && unwrap(outcome);
  }

  private async attributesFrom(
    resource: Resource,
    names: readonly string[],
    replies: AmqpReply[],
    signal: AbortSignal,
  ): Promise<Outcome<Attributes>> {
    const value: Attributes = {};
    for (const [index, name] of names.entries()) {
      let outcome = await outcomeOf(resource, replies[index]);
      if (!outcome.ok && outcome.error.kind === 'broker') outcome = await this.byGetter(resource, name, signal);
      if (!outcome.ok) return outcome;
      value[name] = outcome.value;
    }
    return { ok: true, value };
  }

  /** A failed attribute read gives no cause, but calling the attribute's getter does. */
  private async byGetter(resource: Resource, attribute: string, signal: AbortSignal): Promise<Outcome<unknown>> {
    const ask = async (prefix: string) => {
      const [reply] = await this.line.exchange([operationRequest(resource, `${prefix}${attribute}()`, [])], signal);
      return outcomeOf(resource, reply);
    };
    const outcome = await ask('get');
    return outcome.ok || outcome.error.kind !== 'unsupported' ? outcome : ask('is');
  }
}

/** Resolves once the broker has taken the login and answered a management request. */
export async function connectAmqpManagement(endpoint: Endpoint, signal: AbortSignal): Promise<Management> {
  const line = new ManagementLine(endpoint);
  await line.open(signal).catch(rethrowAfter(() => void line.close()));
  return new AmqpManagement(line);
}
