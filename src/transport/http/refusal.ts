import { hostAndPort } from '../../model/connection/address';
import { type Endpoint, managementLogin } from '../../model/connection/endpoint';
import { notPermitted, QueuescopeError } from '../../base/errors';
import type { HttpClient, HttpReply } from './client';

function loginRefusal(place: string, status: number, { login, auth }: Endpoint): QueuescopeError {
  // hawtio answers 403 alike to a wrong password and to a user without its role.
  const role = status === 403 ? ', or the user lacks a role that may use the console' : '';
  const problem = !login
    ? 'needs a login'
    : auth === 'bearer'
      ? `refused the token (HTTP ${status}): it is wrong, or it has expired`
      : `refused the login of "${login.user}": the user name or password is wrong${role}`;
  return new QueuescopeError('login', `${place} ${problem}.`, {
    nextStep: 'Use Sign In to try again.',
    cause: managementLogin,
  });
}

/** A web server that takes Basic logins answers a wrong password with 401. Only hawtio, which says so, uses 403. */
function forbidden(place: string, { headers, text }: HttpReply, endpoint: Endpoint): QueuescopeError {
  const { login, kind, dialledFrom = 'this machine' } = endpoint;
  if (headers['hawtio-forbidden-reason'] === 'NONE' || (!login && kind !== 'classic'))
    return loginRefusal(place, 403, endpoint);
  // Jetty's words for a user who has logged in, and lacks the role.
  if (login && /!role|!authorized/.test(text)) {
    const role = kind === 'classic' ? ' From Classic 5.19.7, conf/jetty.xml keeps Jolokia for administrators.' : '';
    return notPermitted(
      `${place} took the login of "${login.user}", who lacks the role for its management API.`,
      `Ask the broker's administrator for that role.${role}`,
    );
  }
  return new QueuescopeError(
    'allow-list',
    `${place} answered HTTP 403 without judging a password: an allow-list probably keeps ${dialledFrom} out.`,
    kind === 'classic'
      ? 'From 5.19.7 and 6.2.6, Classic admits only its own machine: have this address added in conf/jetty.xml, or use a tunnel.'
      : 'Check your VPN, and the rules of any proxy or gateway on the way.',
  );
}

/**
 * What a status means on any management API, or `undefined` where the API's own reply must say. An error of the kind
 * `login` costs the user the saved password, so it is only for a reply that has judged it.
 */
export function httpRefusal(reply: HttpReply, { url, endpoint }: HttpClient): QueuescopeError | undefined {
  const { status, headers } = reply;
  const place = hostAndPort(url);
  if (status === 401) {
    const schemes = [headers['www-authenticate'] ?? []].flat().join(', ');
    // Windows' own logins, which a gateway may demand.
    if (!/^(Negotiate|NTLM|Digest)\b/i.test(schemes) || /\b(Basic|Bearer)\b/i.test(schemes))
      return loginRefusal(place, status, endpoint);
    return new QueuescopeError(
      'login-method',
      `${place} asks for a login by ${schemes.split(/[ ,]/)[0]}, which is not supported.`,
      'Use an address that takes HTTP Basic logins.',
    );
  }
  if (status === 403) return forbidden(place, reply, endpoint);
  if (status === 429) {
    const wait = /^\d+$/.test(String(headers['retry-after'])) ? `${String(headers['retry-after'])} s` : 'a moment';
    return new QueuescopeError(
      'rate-limit',
      `${place} answered HTTP 429: it or a proxy limits requests, or holds off a user after failed logins.`,
      `Wait ${wait}, and try again.`,
    );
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
