/** Management requests and replies as AMQP messages, with the values and errors that Jolokia would give. */
import * as z from 'zod';
import { type Outcome, QueuescopeError, settle, tryTo, unexpectedReply, unsupported } from '../../base/errors';
import { clip } from '../../base/text';
import { inSlices } from '../../base/yielding';
import { signsOf } from '../../transport/brokerSigns';
import type { AmqpReply, AmqpRequest } from '../../transport/amqp/requester';
import { readOpenData } from '../../transport/javaOpenData';
import { parseJson } from '../../transport/json';
import { type Argument, missingResource, type Resource } from './management';

export const managementAddress = 'activemq.management';

const compositeKey = 'javax.management.openmbean.CompositeData';
const compositesSchema = z.strictObject({ [compositeKey]: z.array(z.string()) });

function resourceName(resource: Resource): string {
  return resource.type === 'broker' ? 'broker' : `${resource.type.replace('-', '')}.${resource.name}`;
}

export function attributeRequest(resource: Resource, attribute: string): AmqpRequest {
  return { properties: { _AMQ_ResourceName: resourceName(resource), _AMQ_Attribute: attribute }, body: '[]' };
}

/** The broker picks the overload by the JSON type of each argument, so a `long` must be bare digits. */
export function operationRequest(resource: Resource, signature: string, args: readonly Argument[]): AmqpRequest {
  const [operation = '', ...types] = signature.split(/[(,)]/);
  const json = args.map((argument, index) => {
    const digits = typeof argument === 'string' && types[index] === 'long' && /^-?\d+$/.test(argument);
    return typeof argument === 'bigint' || digits ? String(argument) : JSON.stringify(argument);
  });
  return {
    properties: { _AMQ_ResourceName: resourceName(resource), _AMQ_OperationName: operation },
    body: `[${json.join(',')}]`,
  };
}

export function outcomeOf(resource: Resource, reply: AmqpReply | undefined): Promise<Outcome<unknown>> {
  return settle(valueOf(resource, reply));
}

async function valueOf(resource: Resource, reply: AmqpReply | undefined): Promise<unknown> {
  // The broker gives an unrelated reason for this.
  if (reply === 'rejected')
    throw notPermitted(`it needs "send" and "manage" on the management address, usually ${managementAddress}`);
  const succeeded = reply?.properties._AMQ_OperationSucceeded;
  if (typeof succeeded !== 'boolean') throw unexpected();
  const value = elementOf(reply?.body);
  if (!succeeded) throw failure(resource, typeof value === 'string' ? value : 'it failed, and gave no reason');
  const composites = typeof value === 'object' ? compositesSchema.safeParse(value).data : undefined;
  if (!composites) return value;
  return inSlices(composites[compositeKey], (row) => [readOpenData(Buffer.from(row, 'base64'))]);
}

function elementOf(body: unknown): unknown {
  if (body === null || body === undefined) return null;
  const parsed = typeof body === 'string' && tryTo(() => parseJson(body));
  if (!Array.isArray(parsed)) throw unexpected();
  return parsed[0] ?? null;
}

function unexpected(): QueuescopeError {
  return unexpectedReply('The reply to a management request is not one that Artemis gives.');
}

export function notPermitted(detail: string): QueuescopeError {
  return new QueuescopeError(
    'not-permitted',
    `This is not permitted to your user on the broker (${detail}).`,
    'Ask the broker\'s administrator for a role that allows it, or add "managementUrl" to the connection.',
  );
}

/** The rest of the text can quote a name or a selector, so only its start says what happened. */
function failure(resource: Resource, reason: string): QueuescopeError {
  const text = clip(reason, 600);
  const code = /^AMQ(\d{6})/.exec(text)?.[1];
  if (code === '229067') return missingResource(resource);
  if (code === '229069') return unsupported(`This version of the broker cannot do that (${text}).`);
  if (code === '229032' || code === '229213') return notPermitted(text);
  return new QueuescopeError('broker', `The broker answered: ${text}`, signsOf(text));
}
