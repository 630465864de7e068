import { notFound, QueuescopeError, unsupported } from '../../base/errors';
import { clip } from '../../base/text';
import { signsOf } from '../brokerSigns';

export interface JolokiaFailure {
  status: number;
  error_type?: string | null;
  error?: string | null;
}

export function isOriginRefusal({ status, error }: JolokiaFailure): boolean {
  return status === 403 && /^(\S+ : )?(Origin .* not allowed|Secure origin )/i.test(error ?? '');
}

export function originRefusal(origin: string): QueuescopeError {
  return new QueuescopeError(
    'origin',
    `The broker's Origin rule does not allow requests from ${origin}.`,
    'Set "origin" in the connection to a value that <allow-origin> in the broker\'s jolokia-access.xml permits, ' +
      'often "http://localhost".',
  );
}

/** Jolokia before 2.6 starts `error` with the exception's class, and later ones do not. */
export function jolokiaFailure(failure: JolokiaFailure): QueuescopeError {
  const text = clip((failure.error ?? `status ${failure.status}`).replace(/^([\w$.]+(Exception|Error) ?: )+/, ''), 600);
  const signs = signsOf(text, failure.error_type ?? '');
  const start = `${failure.error_type} ${failure.error?.slice(0, 200)}`;
  if (/AMQ\d{6}/.test(start) && failure.status !== 403 && !/SecurityException/.test(start)) {
    return new QueuescopeError('broker', `The broker answered: ${text}`, signs);
  }
  if (/^No access from client/.test(text)) {
    return new QueuescopeError(
      'allow-list',
      `Jolokia's allow-list does not admit this machine (${text}).`,
      "Have its address added under <remote> in the broker's jolokia-access.xml.",
    );
  }
  if (failure.status === 403 || /SecurityException/.test(start)) {
    return new QueuescopeError('not-permitted', `This is not permitted to your user on the broker (${text}).`, {
      nextStep: "Ask the broker's administrator for a role that allows it.",
      ...signs,
    });
  }
  if (/AttributeNotFound|NoSuchMethod|No (such )?(operation|attribute)|Invalid signature/i.test(start)) {
    return unsupported(`This version of the broker cannot do that (${text}).`, signs);
  }
  if (failure.status === 404) return notFound(`The broker has no such object (${text}).`, signs);
  return new QueuescopeError('broker', `The broker answered: ${text}`, signs);
}
