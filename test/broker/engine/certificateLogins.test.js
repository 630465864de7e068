import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { download } from '../../../src/features/lab/downloads.ts';
import { AmqpConnection } from '../../../src/transport/amqp/connection.ts';
import { OpenWireConnection } from '../../../src/transport/openwire/connection.ts';
import { tlsOptions } from '../../../src/transport/tls.ts';
import { freePorts, sharedBroker, startBroker, unique } from '../../support/brokers.js';
import { startClassic } from '../../support/classic.js';
import { passwords, writeKeyStores } from '../../support/keyStores.js';
import { scratchFolder } from '../../support/paths.js';
import { productFor } from '../../support/product.js';
import { buildWorker } from '../../support/workerBundle.js';

const { signal } = new AbortController();
const app = { ca: 'trust.jks', pfx: 'app.jks', passphrase: passwords.store };
const stranger = { ...app, pfx: 'stranger.jks' };

const certificateLogin = (domain, module) => `${domain} {
  ${module}.TextFileCertificateLoginModule required
    org.apache.activemq.jaas.textfiledn.user="subjects.txt" org.apache.activemq.jaas.textfiledn.role="groups.txt"
    org.apache.activemq.jaas.textfiledn.group="groups.txt";
};`;

describe('certificates as Java teams keep them', () => {
  let folder, broker, ports;
  const products = [];
  const file = (name) => path.join(folder, name);

  before(async () => {
    folder = await scratchFolder('stores');
    await writeKeyStores(folder);
    writeFileSync(file('subjects.txt'), 'app=CN=app\n');
    writeFileSync(file('groups.txt'), 'amq=app\n');
    const jaas = 'org.apache.activemq.artemis.spi.core.security.jaas';
    const domains = `${certificateLogin('certificates', jaas)}
      activemq { ${jaas}.PropertiesLoginModule required
        org.apache.activemq.jaas.properties.user="users.txt" org.apache.activemq.jaas.properties.role="roles.txt"; };`;
    const files = ['subjects.txt', 'groups.txt', 'broker.jks', 'trust.jks'].map((name) => [
      `etc/${name}`,
      readFileSync(file(name)),
    ]);
    const stores = `keyStorePath=etc/broker.jks;keyStorePassword=${passwords.store};trustStorePath=etc/trust.jks;trustStorePassword=${passwords.trust}`;
    const acceptors = {
      external: 'securityDomain=certificates;saslMechanisms=EXTERNAL;wantClientAuth=true',
      either: 'securityDomain=certificates;saslMechanisms=PLAIN,EXTERNAL;needClientAuth=true',
      passwords: 'securityDomain=activemq;saslMechanisms=EXTERNAL,PLAIN;needClientAuth=true',
      scram: 'securityDomain=activemq;saslMechanisms=SCRAM-SHA-256,SCRAM-SHA-512',
    };
    const free = await freePorts(4);
    ports = Object.fromEntries(Object.keys(acceptors).map((name, at) => [name, free[at]]));
    broker = await startBroker({
      acceptors: Object.entries(acceptors)
        .map(
          ([name, options]) =>
            `<acceptor name="${name}">tcp://127.0.0.1:${ports[name]}?sslEnabled=true;${stores};${options}</acceptor>`,
        )
        .join(''),
      files: { ...Object.fromEntries(files), 'etc/login.config': domains },
    });
  });
  afterEach(() => products.splice(0).forEach((product) => product.dispose()));
  after(() => broker?.stop());

  /** The console's password is typed and saved, after the passphrases in `answers`. */
  function connect(port, tls, { answers = [], secrets, on = broker, ...more } = {}) {
    const entry = on.connection({
      amqpUrl: undefined,
      brokerUrl: `ssl://127.0.0.1:${port}`,
      password: undefined,
      tls,
      ...more,
    });
    const product = productFor({ connections: [entry] }, { folder, secrets, answers: [...answers, on.password] });
    products.push(product);
    const check = async () =>
      (await product.engine.connections.test(product.engine.registry.list()[0], { signal, interactive: true }))
        .nodes[0];
    return { ...product, check, messaging: async () => (await check()).messaging };
  }

  async function assertLogsIn(product) {
    const { management, messaging } = await product.check();
    assert.deepEqual(messaging.ports?.[0].protocols, ['Core', 'AMQP'], management.message + messaging.message);
  }

  describe('log in with', () => {
    for (const [what, tls] of Object.entries({
      'JKS stores': app,
      'PKCS#12 stores': { ...app, ca: 'trust.p12', caPassphrase: passwords.trust, pfx: 'app.p12' },
      'the ciphers of an old keytool': {
        ...app,
        ca: 'trust-legacy.p12',
        caPassphrase: passwords.trust,
        pfx: 'legacy.p12',
      },
      'a PKCS#12 trust store that has no password': { ...app, ca: 'trust-open.p12' },
      'a trust store that holds only an intermediate': { ...app, ca: 'trust-issuer.jks' },
      "a trust store that holds only the broker's certificate": { ...app, ca: 'trust-broker.jks' },
      'one of several keys': { ...app, pfx: 'two.jks', alias: 'App' },
      'one store as both': { ...app, ca: 'app.jks' },
    }))
      it(what, () => assertLogsIn(connect(ports.external, tls)));

    it('passwords for the trust store, the key store and its key, each asked for once', async () => {
      const tls = { ca: 'trust.p12', pfx: 'own-password.jks' };
      const first = connect(ports.external, tls, { answers: [passwords.trust, passwords.store, passwords.key] });
      await assertLogsIn(first);
      assert.deepEqual(first.asked.slice(0, 3), [
        `Passphrase of ${file('trust.p12')}`,
        `Passphrase of ${file('own-password.jks')}`,
        `Passphrase of the key "app" in ${file('own-password.jks')}`,
      ]);
      const second = connect(ports.external, tls, { secrets: first.secrets });
      await assertLogsIn(second);
      assert.deepEqual(second.asked, []);
      await second.engine.connections.forgetPassword(second.engine.registry.list()[0]);
      assert.equal(first.secrets.size, 0);
    });

    it('the password, where the certificate only secures the line', () =>
      assertLogsIn(connect(ports.passwords, { ...app, pfx: 'stranger-legacy.p12' })));

    it("the certificate, where the port takes passwords too but not the console's", () =>
      assertLogsIn(connect(ports.either, app)));
  });

  it("reads and sends as the certificate's user, beside a console password and with no console", async () => {
    const queue = await broker.newQueue('certified');
    await broker.send(queue, 'over AMQP');
    await broker.sendCore(queue, { text: 'over Core' });
    await buildWorker();
    const product = connect(ports.external, { ...app, pfx: 'legacy.p12' });
    await product.check();
    assert.equal((await product.run('export', { queue, file: 'both.messages.jsonl' })).written, 2);
    assert.equal((await product.run('send', { file: 'both.messages.jsonl', address: queue })).done, 2);
    const sessions = JSON.parse(
      await broker.exec('listSessions(java.lang.String,int,int)', '{"field":"","operation":"","value":""}', 1, 50),
    );
    assert.ok(sessions.data.some(({ validatedUser }) => validatedUser === 'app'));
    const alone = connect(ports.external, app, { managementUrl: undefined, user: undefined });
    assert.equal((await alone.run('count', { queue })).count, 4);
  });

  it('names the cause, and keeps the saved password, where a port takes no login of ours', async () => {
    for (const [port, tls, kind, message] of [
      [ports.scram, app, 'login-method', /offers only SASL SCRAM-SHA-256 and SCRAM-SHA-512/],
      [ports.external, { ca: app.ca }, 'certificate-client', /offers only SASL EXTERNAL.*"tls\.pfx"/],
      [ports.external, stranger, 'certificate-client', /refused the client certificate as a login/],
      [ports.either, { ca: app.ca }, 'certificate-client', /client certificate/],
      [ports.external, { ...app, ca: 'unrelated.jks' }, 'certificate-trust', /not trusted/],
    ]) {
      // With no console, this port alone decides what becomes of the password.
      const product = connect(port, tls, { managementUrl: undefined });
      const { management } = await product.check();
      assert.deepEqual([management.kind, product.secrets.size], [kind, 1], management.message);
      assert.match(management.message, message);
    }
  });

  it('drops a saved password that a port or the console has refused', async () => {
    const wrong = { answers: ['wrong'], user: unique('nobody') };
    const on = await sharedBroker('2.40');
    for (const product of [
      // Artemis remembers for a while that it has let a certificate in, whichever acceptor it came by.
      connect(ports.passwords, stranger, { ...wrong, managementUrl: undefined }),
      connect(ports.passwords, undefined, { ...wrong, on, brokerUrl: undefined }),
    ])
      assert.deepEqual([(await product.check()).management.kind, product.secrets.size], ['login', 0]);
  });

  it('says what is wrong with a store', async () => {
    writeFileSync(file('cut.jks'), readFileSync(file('trust.jks')).subarray(0, 300));
    writeFileSync(file('cut.p12'), readFileSync(file('app.p12')).subarray(0, 300));
    const { store: passphrase, trust: caPassphrase } = passwords;
    for (const [tls, message] of [
      [{ ca: 'trust.p12' }, /passphrase of .+trust\.p12 is missing or wrong.*"tls\.caPassphrase"/],
      [{ ca: 'trust.jks', caPassphrase: 'wrong' }, /passphrase of .+trust\.jks is missing or wrong/],
      [{ pfx: 'app.jks', passphrase: 'wrong' }, /passphrase of .+app\.jks is missing or wrong.*"tls\.passphrase"/],
      [{ pfx: 'legacy.p12', passphrase: 'wrong' }, /passphrase of .+legacy\.p12 is missing or wrong/],
      [{ pfx: 'own-password.jks', passphrase }, /the key "app" in .*"tls\.keyPassphrase"/],
      [{ ca: 'empty.jks' }, /holds no certificate/],
      [{ ca: 'empty.p12', caPassphrase }, /holds no certificate/],
      [{ pfx: 'trust.jks', passphrase: caPassphrase }, /holds no private key.*"tls\.ca"/],
      [{ pfx: 'trust.p12', passphrase: caPassphrase }, /holds no private key/],
      [{ pfx: 'two.jks', passphrase }, /several keys.*"tls\.alias" to one of: (app and stranger|stranger and app)/],
      [{ pfx: 'app.p12', passphrase, alias: 'other' }, /no key named "other"/],
      [{ pfx: 'app.jceks', passphrase }, /is a JCEKS store.*keytool -importkeystore/],
      [{ ca: 'app.jceks' }, /is a JCEKS store/],
      [{ ca: 'cut.jks' }, /JKS store .+ is damaged/],
      [{ pfx: 'cut.p12', passphrase }, /PKCS#12 store .+ is damaged/],
      [{ cert: 'app.jks' }, /is a JKS store.*"tls\.pfx"/],
      [{ pfx: 'root.pem' }, /neither a PKCS#12 nor a JKS/],
    ]) {
      const paths = ['ca', 'cert', 'pfx'].map((key) => [key, tls[key] && file(tls[key])]);
      await assert.rejects(tlsOptions({ ...tls, ...Object.fromEntries(paths) }), message);
    }
  });

  describe('on a Classic that goes by certificates, and whose Jolokia admits another machine alone', () => {
    let classic, secure;
    before(async () => {
      secure = await freePorts(2);
      writeFileSync(file('classic.config'), certificateLogin('certificates', 'org.apache.activemq.jaas'));
      const connectors = ['ssl', 'amqp+ssl'].map(
        (scheme, at) =>
          `<transportConnector name="tls${at}" uri="${scheme}://127.0.0.1:${secure[at]}?wantClientAuth=true"/>`,
      );
      const jaas = await download('classic-jaas', ['org.apache.activemq:activemq-jaas:6.1.6'], signal);
      classic = await startClassic({
        classPath: [path.join(jaas, '*')],
        without: ['amqp', 'stomp'],
        jolokiaPolicy: '<restrict><remote><host>192.0.2.1</host></remote></restrict>',
        jvmArgs: [`-Djava.security.auth.login.config=${file('classic.config')}`],
        xml: `<sslContext><sslContext keyStore="${file('broker.jks')}" keyStorePassword="${passwords.store}"
          trustStore="${file('trust.jks')}" trustStorePassword="${passwords.trust}"/></sslContext>`,
        edit: (xml) =>
          xml
            .replace(
              /<simpleAuthenticationPlugin [^>]*>/,
              '<jaasCertificateAuthenticationPlugin configuration="certificates"/>',
            )
            .replace('</transportConnectors>', `${connectors.join('')}$&`),
      });
    });
    after(() => classic?.stop());

    it('logs in over OpenWire and AMQP, and blames the certificate where it is missing or unknown', async () => {
      const logIn = async (Connection, { pfx }) => {
        const tls = { ca: file(app.ca), pfx: pfx && file(pfx), passphrase: app.passphrase };
        const urls = { brokerUrl: `ssl://127.0.0.1:${secure[0]}`, amqpUrl: `amqps://127.0.0.1:${secure[1]}` };
        await (await Connection.open({ ...classic.endpoint, ...urls, tls }, 'test-', signal)).close();
      };
      await logIn(OpenWireConnection, app);
      await logIn(AmqpConnection, app);
      await assert.rejects(logIn(OpenWireConnection, {}), {
        kind: 'certificate-client',
        message: /needs a client certificate/,
      });
      await assert.rejects(logIn(OpenWireConnection, stranger), {
        kind: 'certificate-client',
        message: /refused the client certificate/,
      });
    });

    it("names Jolokia's allow-list, and keeps the password", async () => {
      const product = connect(secure[0], app, { on: classic });
      const { kind, message } = (await product.check()).management;
      assert.deepEqual([kind, product.secrets.size], ['allow-list', 1], message);
      assert.match(message, /<remote> in the broker's jolokia-access\.xml/);
    });
  });
});
