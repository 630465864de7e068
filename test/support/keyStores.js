/** Key stores and trust stores as the JDK's keytool writes them. */
import { compile, java, mustRun } from './javaClasses.js';

export const passwords = { store: 'store-secret', key: 'key-secret', trust: 'trust-secret' };

/** What keytool wrote before Java 8u301 and 11.0.12: 40-bit RC2 and triple DES. */
const legacy = '-Dkeystore.pkcs12.legacy=true';
const unprotected = '-Dkeystore.pkcs12.certProtectionAlgorithm=NONE -Dkeystore.pkcs12.macAlgorithm=NONE';

const typeOf = (file) => ({ jks: 'JKS', p12: 'PKCS12', jceks: 'JCEKS' })[file.split('.').at(-1)];
const all = `-keystore all.jks -storetype JKS -storepass ${passwords.store}`;
const pair = (alias, more) =>
  `-genkeypair ${all} -keypass ${passwords.store} -alias ${alias} -dname CN=${alias} ${more}`;
const exported = (alias) => `-exportcert ${all} -rfc -alias ${alias} -file ${alias}.pem`;
const copy = (alias, file, keyPassword = passwords.store) =>
  `-importkeystore -noprompt -srckeystore all.jks -srcstorepass ${passwords.store} -srcalias ${alias} -destkeystore ${file} ` +
  `-deststoretype ${typeOf(file)} -deststorepass ${passwords.store} -destkeypass ${keyPassword}`;
const trustStore = (file) => `-keystore ${file} -storetype ${typeOf(file)} -storepass ${passwords.trust}`;
const trust = (alias, file) => `-importcert -noprompt -alias ${alias} -file ${alias}.pem ${trustStore(file)}`;

/** `root` signs `issuer`, which signs `broker`, `app` (RSA) and `stranger` (EC). */
export async function writeKeyStores(folder) {
  const lines = [
    pair('root', '-keyalg RSA -keysize 2048 -ext bc:c'),
    pair('issuer', '-keyalg EC -signer root -ext bc:c'),
    pair('broker', '-keyalg EC -signer issuer -ext san=ip:127.0.0.1'),
    pair('app', '-keyalg RSA -keysize 2048 -signer issuer'),
    pair('stranger', '-keyalg EC -signer issuer'),
    ...['root', 'issuer', 'broker'].map(exported),
    copy('broker', 'broker.jks'),
    ...['app.jks', 'app.p12', 'app.jceks', 'two.jks'].map((file) => copy('app', file)),
    copy('app', 'own-password.jks', passwords.key),
    `${legacy} ${copy('app', 'legacy.p12')}`,
    ...['stranger.jks', 'two.jks'].map((file) => copy('stranger', file)),
    `${legacy} ${copy('stranger', 'stranger-legacy.p12')}`,
    ...['trust.jks', 'trust.p12', 'empty.jks', 'empty.p12'].map((file) => trust('root', file)),
    ...['empty.jks', 'empty.p12'].map((file) => `-delete -alias root ${trustStore(file)}`),
    `${legacy} ${trust('root', 'trust-legacy.p12')}`,
    `${unprotected} ${trust('root', 'trust-open.p12')}`,
    trust('issuer', 'trust-issuer.jks'),
    trust('broker', 'trust-broker.jks'),
    `-genkeypair -keyalg EC -dname CN=other -keypass ${passwords.trust} ${trustStore('unrelated.jks')}`,
  ];
  const open = '--add-opens=java.base/sun.security.tools.keytool=ALL-UNNAMED';
  await mustRun(
    await java(),
    [open, '-XX:TieredStopAtLevel=1', '-cp', await compile('Keytool', ''), 'Keytool', ...lines],
    folder,
  );
}
