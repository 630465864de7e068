/** Turns a connection's certificate files, in whichever form they come, into what Node's TLS takes. */
import { createHash, createPrivateKey, X509Certificate } from 'node:crypto';
import { createSecureContext, type SecureContextOptions } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { QueuescopeError, toQueuescopeError, tryTo } from './errors';
import type { KeyStore } from './keyStore';
import { readFile } from './patientFiles';
import { listOf } from './text';
import { decodeTextFile } from './textFile';

export const passphraseKeys = ['caPassphrase', 'passphrase', 'keyPassphrase'] as const;
export type PassphraseKey = (typeof passphraseKeys)[number];
export type Passphrases = Partial<Record<PassphraseKey, string>>;

/** Absolute paths. */
export interface TlsFiles extends Passphrases {
  ca?: string;
  cert?: string;
  key?: string;
  pfx?: string;
  /** Which key of `pfx`. */
  alias?: string;
}

type FileKey = 'ca' | 'cert' | 'key' | 'pfx';

/** A passphrase is missing or wrong. `what` is the file or key that it should open. */
export class Locked extends QueuescopeError {
  constructor(
    readonly key: PassphraseKey,
    readonly what: string,
  ) {
    super(
      key === 'caPassphrase' ? 'certificate-trust' : 'certificate-client',
      `The passphrase of ${what} is missing or wrong.`,
      {
        nextStep: `Correct "tls.${key}", or leave it out to be asked.`,
      },
    );
  }
}

function fault(key: FileKey, problem: string, nextStep: string, cause?: unknown): QueuescopeError {
  return new QueuescopeError(key === 'ca' ? 'certificate-trust' : 'certificate-client', problem, { nextStep, cause });
}

async function read(key: FileKey, path: string): Promise<Buffer> {
  const bytes = await readFile(path).catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === 'ENOENT' ? 'does not exist' : 'cannot be read';
    throw fault(key, `The file ${path} ${why}.`, `Check "tls.${key}" in the connection.`, cause);
  });
  if (bytes.length === 0) throw fault(key, `The file ${path} is empty.`, `Check "tls.${key}" in the connection.`);
  return bytes;
}

/** Java goes by a store's first bytes too, and its name may end in anything. */
function storeType(bytes: Buffer): 'JKS' | 'JCEKS' | 'PKCS#12' | undefined {
  const start = bytes.toString('hex', 0, 12);
  if (start.startsWith('feedfeed')) return 'JKS';
  if (start.startsWith('cececece')) return 'JCEKS';
  // A sequence that starts with the version 3.
  return /^30([0-7].|80|81..|82.{4}|83.{6}|84.{8})020103/.test(start) ? 'PKCS#12' : undefined;
}

/** OpenSSL takes neither UTF-16, which PowerShell writes, nor the indentation of a block that was copied out of YAML. */
function pemIn(bytes: Buffer): string | undefined {
  const text = tryTo(() => decodeTextFile(bytes)) ?? bytes.toString('latin1');
  return text.includes('-----BEGIN') ? text.replace(/\r\n?/g, '\n').replace(/^[ \t]+/gm, '') : undefined;
}

/** Deriving a store's keys takes a good part of a second, and every dial needs them. */
const opened = new LRUCache<string, { store: KeyStore | undefined }>({ max: 16 });

/** Gives `undefined` for a wrong password. */
async function openStore(key: FileKey, path: string, bytes: Buffer, password = ''): Promise<KeyStore | undefined> {
  const type = storeType(bytes);
  if (type === 'JCEKS') {
    const convert = 'Convert it with "keytool -importkeystore -srcstoretype JCEKS -deststoretype PKCS12".';
    throw fault(key, `The file ${path} is a JCEKS store, which is not supported.`, convert);
  }
  const id = createHash('sha256').update(bytes).update(password).digest('hex');
  const known = opened.get(id);
  if (known) return known.store;
  const { readJks, readPkcs12 } = await import('./keyStore');
  try {
    const store = (type === 'JKS' ? readJks : readPkcs12)(bytes, password);
    opened.set(id, { store });
    return store;
  } catch (cause) {
    const why = toQueuescopeError(cause).problem.replace(/\.$/, '');
    const nextStep = 'See whether "keytool -list" reads it. A build or Git damages a store that it treats as text.';
    throw fault(
      key,
      `The ${type} store ${path} is damaged, or of a form that is not supported (${why}).`,
      nextStep,
      cause,
    );
  }
}

/** The certificates of `ca`, as PEM. Node ignores what it cannot read there, so they are checked here. */
export async function trustedIn({ ca: path, caPassphrase }: TlsFiles): Promise<{ pem: string[]; isStore: boolean }> {
  if (path === undefined) return { pem: [], isStore: false };
  const bytes = await read('ca', path);
  if (storeType(bytes)) {
    const store = await openStore('ca', path, bytes, caPassphrase);
    if (!store) throw new Locked('caPassphrase', path);
    if (store.certificates.length > 0) return { pem: store.certificates, isStore: true };
    throw fault('ca', `The trust store ${path} holds no certificate.`, 'Add one with "keytool -importcert".');
  }
  const pem = pemIn(bytes);
  const first = tryTo(() => new X509Certificate(pem ?? bytes));
  if (first) return { pem: [pem ?? first.toString()], isStore: false };
  const forms = '"tls.ca" takes PEM, DER, or a JKS or PKCS#12 trust store.';
  throw fault('ca', `The file ${path} holds no certificate that can be read.`, forms);
}

async function identityInStore(path: string, files: TlsFiles): Promise<SecureContextOptions> {
  const { alias, passphrase = '', keyPassphrase } = files;
  const bytes = await read('pfx', path);
  // Node is quicker where it knows the store's ciphers.
  if (alias === undefined && tryTo(() => createSecureContext({ pfx: bytes, passphrase })))
    return { pfx: bytes, passphrase };
  if (!storeType(bytes)) {
    const nextStep = 'Give PEM files as "tls.cert" and "tls.key".';
    throw fault('pfx', `The file ${path} is neither a PKCS#12 nor a JKS store.`, nextStep);
  }
  const store = await openStore('pfx', path, bytes, passphrase);
  if (!store) throw new Locked('passphrase', path);
  const keys = store.keys.filter(({ chain }) => chain.length > 0);
  if (keys.length === 0) {
    throw fault(
      'pfx',
      `The key store ${path} holds no private key with a certificate.`,
      'A trust store goes in "tls.ca".',
    );
  }
  // keytool ignores the case of an alias.
  const [chosen, other] = keys.filter((key) => alias === undefined || key.alias.toLowerCase() === alias.toLowerCase());
  if (!chosen || other) {
    const problem = `The key store ${path} holds ${chosen ? 'several keys' : `no key named "${alias}"`}.`;
    throw fault('pfx', problem, `Set "tls.alias" to one of: ${listOf(keys.map((key) => key.alias))}.`);
  }
  const key = chosen.open(keyPassphrase ?? passphrase);
  if (key !== undefined) return { key, cert: chosen.chain.join('') };
  if (passphrase === '' && keyPassphrase === undefined) throw new Locked('passphrase', path);
  throw new Locked('keyPassphrase', `the key "${chosen.alias}" in ${path}`);
}

async function pemFile(key: 'cert' | 'key', path: string): Promise<string> {
  const bytes = await read(key, path);
  const type = storeType(bytes);
  if (type) throw fault(key, `The file ${path} is a ${type} store.`, 'Give it as "tls.pfx".');
  const pem = pemIn(bytes);
  if (pem) return pem;
  throw fault(key, `The file ${path} is not PEM.`, '"tls.cert" and "tls.key" take PEM, and "tls.pfx" a key store.');
}

/** The client certificate and its key. OpenSSL and Electron's BoringSSL word faults differently, so no text of theirs decides. */
export async function identityIn(files: TlsFiles): Promise<SecureContextOptions> {
  if (files.pfx !== undefined) return identityInStore(files.pfx, files);
  if (files.cert === undefined) return {};
  // With no passphrase at all, OpenSSL would ask for one on the terminal.
  const { key: keyPath = files.cert, passphrase = '' } = files;
  const [cert, key] = [await pemFile('cert', files.cert), await pemFile('key', keyPath)];
  const leaf = tryTo(() => new X509Certificate(cert));
  if (!leaf) throw fault('cert', `The file ${files.cert} holds no certificate that can be read.`, 'Check "tls.cert".');
  const secret = tryTo(() => createPrivateKey({ key, passphrase }));
  if (!secret && key.includes('ENCRYPTED')) throw new Locked('passphrase', keyPath);
  if (!secret) throw fault('key', `The file ${keyPath} holds no private key that can be read.`, 'Check "tls.key".');
  if (leaf.checkPrivateKey(secret)) return { cert, key, passphrase };
  throw fault('key', `The key ${keyPath} does not belong to the certificate ${files.cert}.`, 'Check "tls.key".');
}
