import { isDeepStrictEqual } from 'node:util';
import { type Endpoint, hasClientCertificate } from '../../model/connection/endpoint';
import { QueuescopeError } from '../../base/errors';
import { clip, listOf } from '../../base/text';

export type Mechanism = 'EXTERNAL' | 'PLAIN' | 'ANONYMOUS';

/**
 * Those of the offered SASL mechanisms that the endpoint can use, best first. A certificate goes before the console's
 * password, which messaging may not know, and after a password that was given for messaging.
 */
export function usableMechanisms(offered: readonly string[], endpoint: Endpoint): Mechanism[] {
  const { login, amqpLogin = login } = endpoint;
  const byCertificate: Mechanism[] = hasClientCertificate(endpoint) ? ['EXTERNAL'] : [];
  const ours: Mechanism[] = !amqpLogin
    ? [...byCertificate, 'ANONYMOUS']
    : isDeepStrictEqual(amqpLogin, login)
      ? [...byCertificate, 'PLAIN']
      : ['PLAIN', ...byCertificate];
  // Someone who has a login becomes a guest only where everybody is one.
  return offered.join() === 'ANONYMOUS' ? ['ANONYMOUS'] : ours.filter((mechanism) => offered.includes(mechanism));
}

/** For a port that offers nothing by which the endpoint could log in, even with a password. `title` starts a sentence. */
export function mechanismMismatch(title: string, offered: readonly string[]): QueuescopeError {
  const problem = `${title} offers only SASL ${clip(listOf([...offered]), 200)}`;
  return offered.includes('EXTERNAL')
    ? new QueuescopeError(
        'certificate-client',
        `${problem}, and so needs a client certificate as the login.`,
        'Use amqps://, and set "tls.pfx", or "tls.cert" and "tls.key", in the connection.',
      )
    : new QueuescopeError(
        'login-method',
        `${problem}, and Queuescope logs in by PLAIN or EXTERNAL.`,
        'Use a port that offers one of those. On Artemis, saslMechanisms on the acceptor lists them.',
      );
}
