import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import tls from 'node:tls';
import { QueuescopeError, toQueuescopeError, tryTo } from '../base/errors';
import { identityIn, type TlsFiles, trustedIn } from '../base/tlsFiles';

function isRoot(pem: string): boolean {
  const certificate = tryTo(() => new X509Certificate(pem));
  return certificate !== undefined && certificate.subject === certificate.issuer;
}

/** Passing `ca` replaces Node's roots, so the usual ones are listed again. The system's can be had from Node 22.15. */
async function usualRoots(rootsOnly: boolean): Promise<string[]> {
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  const extraPath = process.env.NODE_EXTRA_CA_CERTS;
  const extra = extraPath ? await readFile(extraPath, 'utf8').catch(() => '') : '';
  const system = (getCACertificates?.('system') ?? []).filter((pem) => !rootsOnly || isRoot(pem));
  return [...tls.rootCertificates, ...system, extra].filter(Boolean);
}

/** Options for `tls.connect` that trust the usual roots and the connection's CA, and present its client certificate. */
export async function tlsOptions(files: TlsFiles, maxVersion?: tls.SecureVersion): Promise<tls.ConnectionOptions> {
  const own = await trustedIn(files);
  const identity = await identityIn(files);
  // Java trusts every entry of a trust store, which may be an intermediate or the broker's own certificate. The
  // intermediates that the system merely keeps must not become trusted with it.
  const allowPartialTrustChain = own.isStore && !own.pem.every(isRoot);
  const ca = [...(await usualRoots(allowPartialTrustChain)), ...own.pem];
  try {
    return { secureContext: tls.createSecureContext({ ca, allowPartialTrustChain, maxVersion, ...identity }) };
  } catch (cause) {
    const problem = `The client certificate ${files.pfx ?? files.cert} cannot be used (${toQueuescopeError(cause).problem}).`;
    throw new QueuescopeError('certificate-client', problem, {
      nextStep: 'Use one with an RSA key of at least 2048 bits, or an EC key.',
      cause,
    });
  }
}

/**
 * Whether a server turns away a client that has no certificate. Under TLS 1.2 it must do so within the handshake, so
 * this sends nothing else.
 */
export async function demandsCertificate(url: URL, files: TlsFiles, timeoutMs: number): Promise<boolean> {
  const { secureContext } = await tlsOptions({ ca: files.ca, caPassphrase: files.caPassphrase }, 'TLSv1.2');
  const socket = tls.connect({ ...placeOf(url), secureContext });
  return once(socket, 'secureConnect', { signal: AbortSignal.timeout(timeoutMs) })
    .then(
      () => false,
      (error: NodeJS.ErrnoException) =>
        /ECONNRESET|EPIPE|HANDSHAKE_FAILURE|BAD_CERTIFICATE/.test(`${error.code} ${error.message}`),
    )
    .finally(() => socket.on('error', () => undefined).destroy());
}

/** Where `url` leads. An address is no server name. */
export function placeOf(url: URL): { host: string; port: number; servername: string | undefined } {
  const host = url.hostname.replace(/^\[|\]$/g, '');
  return { host, port: Number(url.port || 443), servername: isIP(host) ? undefined : host };
}
