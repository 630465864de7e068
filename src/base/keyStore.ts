/** Reads JKS and PKCS#12 in JavaScript, since Node knows no JKS, no trust store, and not every cipher that keytool has used. */
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { decrypt, parseJks } from 'jks-js';
import forge from 'node-forge';

export interface StoredKey {
  alias: string;
  /** As PEM, the key's own certificate first. */
  chain: string[];
  /** The key as PEM, or `undefined` where this is not its password. */
  open(password: string): string | undefined;
}

export interface KeyStore {
  /** As PEM, with those of the keys. */
  certificates: string[];
  keys: StoredKey[];
}

const pemOf = (der: Buffer) => new X509Certificate(der).toString();
const bytesOf = (value: forge.asn1.Asn1) => Buffer.from(forge.asn1.toDer(value).getBytes(), 'binary');

/** Both libraries tell a wrong password from other faults only by their text. */
function unlessRefused<T>(refusal: RegExp, read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (refusal.test(String(error))) return undefined;
    throw error;
  }
}

/** Gives `undefined` for a wrong password. That of a JKS guards no secret, so an empty one is not checked, as in Java. */
export function readJks(bytes: Buffer, password: string): KeyStore | undefined {
  const entries = unlessRefused(/Password verification failed/, () => parseJks(bytes, password));
  if (!entries) return undefined;
  const store: KeyStore = { certificates: [], keys: [] };
  for (const entry of entries) {
    const chain = ('cert' in entry ? [entry.cert] : entry.chain).map(({ value }) => pemOf(value));
    store.certificates.push(...chain);
    if ('cert' in entry) continue;
    const open = (own: string) => unlessRefused(/Cannot recover key/, () => decrypt(entry.protectedPrivateKey, own));
    store.keys.push({ alias: entry.alias, chain, open });
  }
  return store;
}

/** PKCS#12 lists certificates in no order, so each one's issuer is looked for. */
function chainFrom(leaf: X509Certificate | undefined, all: X509Certificate[]): string[] {
  const chain = new Set(leaf && [leaf]);
  for (const last of chain) chain.add(all.find((each) => last.checkIssued(each)) ?? last);
  return [...chain].map(String);
}

/** Gives `undefined` for a wrong password. */
export function readPkcs12(bytes: Buffer, password: string): KeyStore | undefined {
  const { asn1, pkcs12, pki } = forge;
  const outer = asn1.fromDer(bytes.toString('binary'));
  const content = unlessRefused(/Invalid password/, () => pkcs12.pkcs12FromAsn1(outer, password));
  if (!content) return undefined;
  const bags = content.safeContents.flatMap(({ safeBags }) => safeBags);
  // The library parses RSA, and leaves the rest as it found them.
  const certificates = bags
    .filter(({ type }) => type === pki.oids.certBag)
    .map((bag) => new X509Certificate(bytesOf(bag.cert ? pki.certificateToAsn1(bag.cert) : bag.asn1)));
  const keys = bags
    .filter(({ type }) => type !== pki.oids.certBag)
    .map((bag, index): StoredKey => {
      const key = pki.privateKeyInfoToPem(bag.key ? pki.wrapRsaPrivateKey(pki.privateKeyToAsn1(bag.key)) : bag.asn1);
      const leaf = certificates.find((each) => each.checkPrivateKey(createPrivateKey(key)));
      const { friendlyName = [] } = bag.attributes as { friendlyName?: string[] };
      return { alias: friendlyName[0] ?? String(index + 1), chain: chainFrom(leaf, certificates), open: () => key };
    });
  return { certificates: certificates.map(String), keys };
}
