/** Throwaway X.509 certificates. Node can sign but not issue them, so the few DER structures are written here. */
import { X509Certificate, generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { java, mustRun } from './javaClasses.js';

const hex = (digits) => Buffer.from(digits, 'hex');

function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const size = body.length;
  const length = size < 128 ? [size] : size < 256 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

const sequence = (...parts) => der(0x30, ...parts);
const commonName = (name) => sequence(der(0x31, sequence(hex('0603550403'), der(0x0c, name))));
const inDays = (days) => der(0x17, new Date(Date.now() + days * 864e5).toISOString().replace(/^\d\d|[-:T]|\.\d+/g, ''));
const ecdsaWithSha256 = sequence(hex('06082a8648ce3d040302'));
const isAuthority = sequence(hex('0603551d13'), hex('0101ff'), der(0x04, sequence(hex('0101ff'))));

function altNames(hosts) {
  const names = hosts.map((host) => (/^[\d.]+$/.test(host) ? der(0x87, host.split('.').map(Number)) : der(0x82, host)));
  return sequence(hex('0603551d11'), der(0x04, sequence(...names)));
}

/** Writes NAME.pem, and for all but an authority NAME.key. With no `issuer` it is an authority. */
export function certificate(folder, name, { issuer, hosts = ['127.0.0.1', 'localhost'], days = 2 } = {}) {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const content = sequence(
    der(0xa0, hex('020102')),
    der(0x02, [1], randomBytes(8)),
    ecdsaWithSha256,
    commonName(issuer?.name ?? name),
    sequence(inDays(-10), inDays(days)),
    commonName(name),
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(issuer ? altNames(hosts) : isAuthority)),
  );
  const signature = der(0x03, [0], sign('sha256', content, issuer?.privateKey ?? privateKey));
  const cert = new X509Certificate(sequence(content, ecdsaWithSha256, signature)).toString();
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const file = (extension) => path.join(folder, `${name}.${extension}`);
  writeFileSync(file('pem'), cert);
  if (issuer) {
    writeFileSync(file('key'), key);
    writeFileSync(file('der'), privateKey.export({ type: 'pkcs8', format: 'der' }));
  }
  return { name, privateKey, cert, key, file };
}

/** Writes NAME.p12 for each: a key store, or for an authority a trust store. */
export async function packPkcs12(folder, passphrase, certificates) {
  const source = fileURLToPath(new URL('java/Pkcs12.java', import.meta.url));
  await mustRun(await java(), [source, passphrase, ...certificates.map(({ name }) => name)], folder);
}
