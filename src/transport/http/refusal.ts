import { hostAndPort } from '../../model/connection/address';
import { managementLogin } from '../../model/connection/endpoint';
import { QueuescopeError } from '../../base/errors';
import type { HttpClient, HttpReply } from './client';

const signIn = 'Use Sign In to try again.';

/** What a status means on any management API, or `undefined` where the API's own reply must say. */
export function httpRefusal(
  { status, headers }: HttpReply,
  { url, endpoint }: HttpClient,
): QueuescopeError | undefined {
  const place = hostAndPort(url);
  const user = endpoint.login?.user;
  if (status === 401 || status === 403) {
    if (user === undefined)
      return new QueuescopeError('login', `${place} needs a login.`, { nextStep: signIn, cause: managementLogin });
    if (endpoint.auth === 'bearer') {
      const problem = `${place} refused the token (HTTP ${status}): it is wrong, or it has expired.`;
      return new QueuescopeError('login', problem, { nextStep: signIn, cause: managementLogin });
    }
    // hawtio answers 403 alike to a wrong password and to a user without its role.
    const role = status === 403 ? ', or the user lacks a role that may use the console' : '';
    const problem = `${place} refused the login of "${user}": the user name or password is wrong${role}.`;
    return new QueuescopeError('login', problem, { nextStep: signIn, cause: managementLogin });
  }
  if (status === 429) {
    const wait = /^\d+$/.test(String(headers['retry-after'])) ? `${String(headers['retry-after'])} s` : 'a moment';
    return new QueuescopeError('login', `${place} is holding off this login after too many attempts.`, {
      nextStep: `Wait ${wait}. ${signIn}`,
      cause: managementLogin,
    });
  }
  if (status >= 502 && status <= 504) {
    return new QueuescopeError(
      'unreachable',
      `${place} answered HTTP ${status}: the broker behind it is not available.`,
      'Check that the broker is running.',
    );
  }
  return undefined;
}
