import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import tls from 'node:tls';
import type { TlsFiles } from '../model/connection/endpoint';
import { QueuescopeError } from '../base/errors';

async function read(files: TlsFiles, key: 'ca' | 'cert' | 'key' | 'pfx'): Promise<Buffer | undefined> {
  const path = files[key];
  if (path === undefined) return undefined;
  try {
    return await readFile(path);
  } catch (cause) {
    const why = (cause as NodeJS.ErrnoException).code === 'ENOENT' ? 'does not exist' : 'cannot be read';
    throw new QueuescopeError(key === 'ca' ? 'certificate-trust' : 'certificate-client', `The file ${path} ${why}.`, {
      nextStep: `Check "tls.${key}" in the connection.`,
      cause,
    });
  }
}

/** Node ignores a CA file that it cannot read, so it is checked here. Windows exports certificates as DER. */
function asPem(certificates: Buffer, path: string | undefined): string {
  try {
    const first = new X509Certificate(certificates);
    return certificates.includes('-----BEGIN') ? certificates.toString() : first.toString();
  } catch (cause) {
    throw new QueuescopeError('certificate-trust', `The file ${path} holds no certificate in PEM or DER form.`, {
      nextStep: 'From a Java trust store, export one with "keytool -exportcert -rfc".',
      cause,
    });
  }
}

/** Passing `ca` replaces Node's roots, so the usual ones are listed again. The system's can be had from Node 22.15. */
async function usualRoots(): Promise<string[]> {
  const { getCACertificates } = tls as { getCACertificates?: (store: string) => string[] };
  const extraPath = process.env.NODE_EXTRA_CA_CERTS;
  const extra = extraPath ? await readFile(extraPath, 'utf8').catch(() => '') : '';
  return [...tls.rootCertificates, ...(getCACertificates?.('system') ?? []), extra].filter(Boolean);
}

function clientFilesFailure(cause: unknown, files: TlsFiles): QueuescopeError {
  const text = String(cause);
  const failure = (problem: string, nextStep: string) =>
    new QueuescopeError('certificate-client', problem, { nextStep, cause });
  if (/mac verify|bad decrypt|interrupted or cancelled|bad password/i.test(text)) {
    return failure(
      `The passphrase of ${files.pfx ?? files.key ?? files.cert} is missing or wrong.`,
      'Use Sign In to enter it.',
    );
  }
  if (/key values mismatch/i.test(text)) {
    return failure(`The key ${files.key} does not belong to the certificate ${files.cert}.`, 'Check "tls.key".');
  }
  return failure(
    `The client certificate ${files.pfx ?? files.cert} cannot be used (${text.replace(/^Error: /, '')}).`,
    '"tls.cert" and "tls.key" take PEM files, and "tls.pfx" a PKCS#12 file encrypted with AES.',
  );
}

/** Options for `tls.connect` that trust the usual roots and the connection's CA, and present its client certificate. */
export async function tlsOptions(files: TlsFiles): Promise<tls.ConnectionOptions> {
  const own = await read(files, 'ca');
  const ca = [...(await usualRoots()), ...(own ? [asPem(own, files.ca)] : [])];
  const cert = await read(files, 'cert');
  const key = (await read(files, 'key')) ?? cert;
  const pfx = await read(files, 'pfx');
  try {
    // With no passphrase at all, OpenSSL would ask for one on the terminal.
    return { secureContext: tls.createSecureContext({ ca, cert, key, pfx, passphrase: files.passphrase ?? '' }) };
  } catch (cause) {
    throw clientFilesFailure(cause, files);
  }
}
