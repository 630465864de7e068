import { hostAndPort } from '../model/connection/address';
import { type Endpoint, hasClientCertificate } from '../model/connection/endpoint';
import { type ErrorKind, QueuescopeError, cancelled } from '../base/errors';
import { isSecure } from './messagingUrls';

interface Dial {
  url: URL;
  /** "host:port" */
  place: string;
  endpoint: Endpoint;
}

interface Failure {
  /** Tested against the codes and messages of the error and its causes. */
  sign: RegExp;
  kind: ErrorKind;
  explain: (dial: Dial) => [problem: string, nextStep: string];
}

const clientCertificate: Failure = {
  sign: /TLSV1_CERTIFICATE_REQUIRED|alert.(certificate|bad.certificate|unknown.ca|unsupported.certificate|decrypt.error|access.denied)/i,
  kind: 'certificate-client',
  explain: ({ place, endpoint }) =>
    hasClientCertificate(endpoint)
      ? [`${place} rejected the client certificate.`, 'Check that the broker trusts its issuer, and its dates.']
      : [`${place} requires a client certificate.`, 'Set "tls.cert" and "tls.key", or "tls.pfx", in the connection.'],
};

const failures: Failure[] = [
  {
    sign: /ECONNREFUSED/,
    kind: 'refused',
    explain: ({ place }) => [
      `The connection to ${place} was refused.`,
      'Check the port, and that the broker is running and listens on that address.',
    ],
  },
  {
    sign: /ENOTFOUND|EAI_AGAIN|EAI_FAIL/,
    kind: 'name-not-found',
    explain: ({ url }) => [`The host name ${url.hostname} was not found.`, 'Check its spelling, and your VPN.'],
  },
  {
    sign: /ETIMEDOUT|UND_ERR_\w+_TIMEOUT|TimeoutError/,
    kind: 'timeout',
    explain: ({ place, endpoint }) => [
      `${place} timed out: no answer in ${endpoint.timeoutMs / 1000} s.`,
      'Check your VPN and firewall. For a slow broker, raise the setting queuescope.timeoutSeconds.',
    ],
  },
  {
    sign: /CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/,
    kind: 'certificate-expired',
    explain: ({ place }) => [
      `The certificate of ${place} has expired, or is not valid yet.`,
      "Have it renewed, and check this machine's clock.",
    ],
  },
  {
    sign: /ERR_TLS_CERT_ALTNAME_INVALID|HOSTNAME_MISMATCH/,
    kind: 'certificate-host',
    explain: ({ place, url }) => [
      `The certificate of ${place} is not for the host name ${url.hostname}.`,
      'Use a name that the certificate lists.',
    ],
  },
  clientCertificate,
  {
    sign: /SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|CERT_(UNTRUSTED|SIGNATURE_FAILURE|REVOKED)|INVALID_(CA|PURPOSE)/,
    kind: 'certificate-trust',
    explain: ({ place }) => [
      `The certificate of ${place} is not trusted.`,
      'Set "tls.ca" in the connection to the certificate of the authority that issued it, or to a trust store.',
    ],
  },
  {
    // Electron's BoringSSL checks this, where OpenSSL and Java let it pass.
    sign: /KEY_USAGE_BIT_INCORRECT|ECC_CERT_NOT_FOR_SIGNING/,
    kind: 'certificate-trust',
    explain: ({ place }) => [
      `The key usage in the certificate of ${place} does not allow TLS.`,
      'Have it issued again with the usage digitalSignature.',
    ],
  },
  {
    sign: /alert.protocol.version|unsupported.protocol|NO_COMMON_SIGNATURE_ALGORITHMS/i,
    kind: 'unreachable',
    explain: ({ place }) => [
      `${place} shares no TLS version or signature algorithm with us.`,
      'Enable TLS 1.2 or 1.3 on that port, with an RSA or EC certificate.',
    ],
  },
  {
    sign: /alert.handshake.failure|HANDSHAKE_FAILURE_ON_CLIENT_HELLO/i,
    kind: 'certificate-client',
    explain: ({ place }) => [
      `${place} ended the TLS handshake. It wants a client certificate that it trusts, or shares no cipher with us.`,
      'Check "tls.cert" and "tls.key", or "tls.pfx", in the connection.',
    ],
  },
  {
    sign: /wrong.version.number|packet.length.too.long/i,
    kind: 'unreachable',
    explain: ({ place, url }) => [
      `${place} does not speak TLS.`,
      `Use ${url.protocol.replace('ssl:', 'tcp:').replace('s:', ':')}// or the broker's TLS port.`,
    ],
  },
  {
    sign: /HTTPParserError/,
    kind: 'not-management',
    explain: ({ place }) => [
      `${place} does not speak plain HTTP.`,
      "Use the port of the broker's console, not its messaging port, and https:// if it has TLS.",
    ],
  },
  {
    sign: /EHOSTUNREACH|ENETUNREACH|EHOSTDOWN|EADDRNOTAVAIL/,
    kind: 'unreachable',
    explain: ({ place }) => [`There is no route to ${place}.`, 'Check your network and VPN.'],
  },
  {
    sign: /ECONNRESET|EPIPE|UND_ERR_SOCKET/,
    kind: 'unreachable',
    explain: ({ place, url }) => [
      `${place} closed the connection before it had answered.`,
      isSecure(url)
        ? 'Check that the broker is running, that this port has TLS, and that it accepts your client certificate.'
        : `Check that the broker is running, and that this is the right port for ${url.protocol}// without TLS.`,
    ],
  },
];

function chainOf(error: unknown): NodeJS.ErrnoException[] {
  if (!(error instanceof Error)) return [];
  const inner: unknown[] = error instanceof AggregateError ? error.errors : [error.cause];
  return [error, ...inner.flatMap(chainOf)];
}

function otherFailure(reason: string): Omit<Failure, 'sign'> {
  return {
    kind: 'unreachable',
    explain: ({ place }) => [`${place} could not be reached (${reason}).`, 'Check the address in the connection.'],
  };
}

function explained(
  { kind, explain }: Omit<Failure, 'sign'>,
  cause: unknown,
  url: URL,
  endpoint: Endpoint,
): QueuescopeError {
  const [problem, nextStep] = explain({ url, place: hostAndPort(url), endpoint });
  const from = endpoint.dialledFrom ? ` It was dialled from ${endpoint.dialledFrom}.` : '';
  return new QueuescopeError(kind, problem + from, { nextStep, cause });
}

/** Says why a socket to `url` failed, and what to do next. An error named `TimeoutError` is a missed deadline. */
export function dialFailure(error: unknown, url: URL, endpoint: Endpoint): QueuescopeError {
  if (error instanceof QueuescopeError) return error;
  const chain = chainOf(error);
  const signs = chain.map(({ name, code, message }) => `${name} ${code} ${message}`).join('\n');
  const failure = failures.find(({ sign }) => sign.test(signs));
  if (!failure && chain[0]?.name === 'AbortError') return cancelled();
  return explained(failure ?? otherFailure(chain.at(-1)?.message ?? String(error)), error, url, endpoint);
}

/** For a server that asked for a client certificate and then turned us away. */
export function clientCertificateFailure(error: unknown, url: URL, endpoint: Endpoint): QueuescopeError {
  return explained(clientCertificate, error, url, endpoint);
}
