import * as z from 'zod';
import { type ErrorKind, QueuescopeError } from '../../base/errors';
import { signsOf } from '../brokerSigns';

const amqpError = z.object({ condition: z.string().nullish(), description: z.string().nullish() });

const kinds: Record<string, ErrorKind> = {
  'amqp:unauthorized-access': 'not-permitted',
  'amqp:not-found': 'not-found',
  'amqp:resource-deleted': 'not-found',
  'amqp:invalid-field': 'invalid-input',
  'amqp:resource-limit-exceeded': 'limit',
};

/** Translates the error with which a broker closed a link, session or connection into a `QueuescopeError`. */
export function refusal(error: unknown, place: string, what: string): QueuescopeError {
  const { condition, description } = amqpError.safeParse(error).data ?? {};
  const { code } = signsOf(description ?? '');
  // Artemis calls it an internal error when a role may not create a temporary queue, and gives that code second.
  const kind = kinds[condition ?? ''] ?? (description?.includes('AMQ119016') ? 'not-permitted' : 'broker');
  // A broker that rejects a selector quotes it, and errors reach the log.
  const reason = kind === 'invalid-input' ? 'it cannot read the selector' : (description ?? condition);
  return new QueuescopeError(kind, `The AMQP port ${place} ended ${what}${reason ? `: ${reason}` : ''}.`, {
    code,
    nextStep: kind === 'not-permitted' ? "Ask the broker's administrator for that permission." : undefined,
  });
}
