import assert from 'node:assert/strict';
import { readDeclarations } from '../../../../src/model/connection/declarations.ts';
import { Configuration, placeholderLimits } from '../../../../src/features/code/discovery/configuration.ts';
import { isGenerated } from '../../../../src/base/paths.ts';
import { yamlLimits } from '../../../../src/features/code/discovery/yamlSettings.ts';
import { ConnectionRegistry } from '../../../../src/engine/connections/registry.ts';
import { mostConfigFiles } from '../../../../src/features/code/discovery/configFiles.ts';
import { Discovery } from '../../../../src/features/code/discovery/discovery.ts';
import { memoryFiles } from '../../../support/memoryFiles.js';

function workspaceOf(files, connections = []) {
  const memory = memoryFiles(files);
  const registry = new ConnectionRegistry();
  registry.load({ personal: readDeclarations({ connections }, 'personal'), shared: [], refreshSeconds: 0 });
  const discovery = new Discovery(memory.configs, memory.workspace, registry, memory.log);
  const lines = async () =>
    (await discovery.offers()).map(({ name, kind, managementUrl, brokerUrl, amqpUrl, environment, origins }) =>
      [name, kind, managementUrl, brokerUrl, amqpUrl, environment, ...origins.map((origin) => discovery.where(origin))]
        .filter(Boolean)
        .join(' '),
    );
  return { ...memory, discovery, lines };
}

const found = (files, connections) => workspaceOf(files, connections).lines();
const first = async (files) => (await workspaceOf(files).discovery.offers())[0];
const spring = (url) => `spring:\n  artemis:\n    broker-url: ${url}\n`;
const compose = (image, ports, more = '') => `services:\n  mq:\n    image: ${image}\n    ports: ${ports}\n${more}`;

describe('discovery', () => {
  describe('in application settings', () => {
    it('finds a broker for each Spring profile, with production last', async () => {
      const yaml = `${spring('tcp://localhost:61616')}---\nspring.config.activate.on-profile: prod\n${spring('tcp://mq.example.com:61616?sslEnabled=true')}`;
      assert.deepEqual(
        await found({
          'application.yml': yaml,
          'application-stage.properties': 'spring.artemis.brokerUrl=tcp://s.example.com:5000',
        }),
        [
          'local artemis tcp://localhost:61616 development application.yml:3',
          'stage artemis tcp://s.example.com:5000 staging application-stage.properties:1',
          'prod artemis ssl://mq.example.com:61616 production application.yml:8',
        ],
      );
    });

    it('fills placeholders from other keys, from .env and from their defaults', async () => {
      const files = {
        'api/src/main/resources/application.yml': `${spring('tcp://${mq.host}:${MQ_PORT:61616}')}mq:\n  host: \${HOST:\${OTHER:localhost}}\n`,
        'api/src/main/resources/application-prod.yml': 'mq.host: mq1.example.com',
        '.env': 'export MQ_PORT="7000" # moved',
      };
      const urls = (await workspaceOf(files).discovery.offers()).map(({ brokerUrl }) => brokerUrl);
      assert.deepEqual(urls, ['tcp://localhost:7000', 'tcp://mq1.example.com:7000']);
    });

    it('guesses no address for a placeholder with no value, and says so in the log', async () => {
      const { lines, logged } = workspaceOf({ 'application.yml': spring('${PATH}') });
      assert.deepEqual(await lines(), []);
      assert.match(logged.join(), /application\.yml:3.*placeholder/);
    });

    for (const [what, text, expected] of [
      ['host and port', 'spring.artemis.host = mq\nspring.artemis.port : 5000', ['artemis tcp://mq:5000']],
      ["Spring's default address", 'spring.artemis.mode=native', ['artemis tcp://localhost:61616']],
      ['escapes and continued lines', 'spring.artemis.broker-url=tcp\\://m\\u0071\\\n   \\:1', ['artemis tcp://mq:1']],
      [
        'each host of a list',
        'spring.artemis.broker-url=(tcp://a:1,tcp://b:2)?ha=true',
        ['artemis tcp://a:1', 'artemis tcp://b:2'],
      ],
      ['an IPv6 host', 'spring.artemis.broker-url=tcp://[::1]:1', ['artemis tcp://[::1]:1']],
      [
        'Classic, whose port is not AMQP',
        'spring.activemq.broker-url=failover:(tcp://a:61616)',
        ['classic tcp://a:61616'],
      ],
      [
        'Quarkus profiles',
        '%dev.quarkus.artemis.url=tcp://a:1\n%prod.quarkus.artemis."x".url=tcp://b:2',
        ['artemis tcp://a:1', 'artemis tcp://b:2'],
      ],
      ["Classic's other transports", 'spring.activemq.broker-url=nio+ssl://a:1', ['classic ssl://a:1']],
      ['a key that says AMQP', 'app.amqp.url=tcp://a:1', ['undefined amqp://a:1']],
      ['Qpid JMS', 'quarkus.qpid-jms.url=amqps://a', ['undefined amqps://a:5671']],
      ['Reactive Messaging', 'amqp-host=a\namqp-port=7', ['undefined amqp://a:7']],
      ["a project's own key", 'app.jms.url=tcp://a:1', ['undefined tcp://a:1']],
      ['no embedded broker', 'spring.artemis.mode=embedded\nspring.activemq.broker-url=vm://localhost', []],
      ['no other product', 'spring.rabbitmq.addresses=amqp://a\nmqtt.broker=tcp://a:1883\ndb.url=tcp://a:9', []],
      [
        'no comment, and no impossible port',
        '#spring.artemis.broker-url=tcp://a:1\nquarkus.artemis.url=tcp://a:99999',
        [],
      ],
    ]) {
      it(`reads ${what}`, async () => {
        const offers = await workspaceOf({ 'application.properties': text }).discovery.offers();
        assert.deepEqual(
          offers.map(({ kind, brokerUrl, amqpUrl }) => `${kind} ${[brokerUrl, amqpUrl].filter(Boolean)}`),
          expected,
        );
      });
    }

    it("reads YAML that waits for Maven's filter, and leaves the settings of tests out", async () => {
      const files = {
        'src/main/resources/application.yml': `version: @project.version@\n${spring('tcp://a:1')}`,
        'src/test/resources/application.yml': spring('tcp://b:2'),
      };
      assert.deepEqual(await found(files), ['a artemis tcp://a:1 src/main/resources/application.yml:4']);
    });

    it('reads UTF-16 and any line ending, and says why it skips another encoding', async () => {
      const text = `# Büro\n${spring('tcp://a:1')}`;
      const forms = [
        Buffer.from(`\ufeff${text}`, 'utf16le'),
        text.replaceAll('\n', '\r'),
        `\ufeff${text.replaceAll('\n', '\r\n')}`,
      ];
      for (const form of forms)
        assert.deepEqual(await found({ 'application.yml': form }), ['a artemis tcp://a:1 application.yml:4']);
      const { lines, logged } = workspaceOf({ 'application.yml': Buffer.from(text, 'latin1') });
      assert.deepEqual(await lines(), []);
      assert.match(logged.join(), /Line 1 is not valid UTF-8 text\. Save the file with the encoding UTF-8/);
    });
  });

  describe('in .env', () => {
    it('takes a login out of the address', async () => {
      const { amqpUrl, user, password } = await first({ '.env': "AMQP_URL='amqp://me:p%40ss@localhost:5673/'" });
      assert.deepEqual([amqpUrl, user, password], ['amqp://localhost:5673', 'me', 'p@ss']);
    });

    it('puts a host, a port and a login together', async () => {
      const env = 'ARTEMIS_HOST=localhost\nARTEMIS_PORT=5\nARTEMIS_USER=u\nARTEMIS_PASSWORD=a#b';
      const { kind, brokerUrl, user, password } = await first({ '.env.example': env });
      assert.deepEqual([kind, brokerUrl, user, password], ['artemis', 'tcp://localhost:5', 'u', 'a#b']);
    });

    it("keeps no login of an application's for a broker on another machine", async () => {
      const offer = await first({ '.env.production': 'BROKER_URL=amqps://app:secret@mq.example.com' });
      assert.equal(offer.environment, 'production');
      assert.doesNotMatch(JSON.stringify(offer), /secret|"app"/);
    });
  });

  describe('in compose files', () => {
    for (const [what, ports, expected] of [
      ['short ports', '["18161:8161", 1616:61616/tcp]', 'http://localhost:18161 tcp://localhost:1616'],
      ['a host address', '["127.0.0.1:1:5672", "0.0.0.0:2:8161"]', 'http://localhost:2 amqp://127.0.0.1:1'],
      ['both messaging ports', '["1:5672", "2:61616"]', 'tcp://localhost:2 amqp://localhost:1'],
      ['a range', '["7000-7001:5671-5672"]', 'amqp://localhost:7001'],
      ['long ports', '[{target: 61616, published: "9"}, {target: 8161}]', 'tcp://localhost:9'],
      ['variables', '["${A:-5}:61616", "${B-6}:8161"]', 'http://localhost:6 tcp://localhost:5'],
    ]) {
      it(`reads ${what}`, async () => {
        const files = { 'compose.yaml': compose('apache/activemq-artemis:${TAG}', ports) };
        assert.deepEqual(await found(files), [`mq artemis ${expected} development compose.yaml:3`]);
      });
    }

    it('offers no broker whose port is not published, and no other product', async () => {
      for (const text of [compose('apache/artemis', '["61616"]'), compose('rabbitmq:4', '["5672:5672"]')])
        assert.deepEqual(await found({ 'compose.yml': text }), []);
    });

    it('reads anchors, an override file and the login of the image', async () => {
      const offer = await first({
        'compose.yml':
          'x-mq: &mq\n  image: apache/artemis\n  environment: [ARTEMIS_USER=u, "ARTEMIS_PASSWORD=a$$b$P"]\nservices:\n  mq:\n    <<: *mq\n',
        'compose.override.yml': 'services:\n  mq:\n    ports: ["1:61616"]\n',
        '.env': 'P=c',
      });
      assert.deepEqual(
        [offer.kind, offer.brokerUrl, offer.user, offer.password],
        ['artemis', 'tcp://localhost:1', 'u', 'a$bc'],
      );
    });

    it('makes one offer of a broker that several files name, by its port or by its service', async () => {
      const files = {
        'application.yml': spring('tcp://127.0.0.1:1616'),
        'application-docker.yml': spring('tcp://mq:61616'),
        'compose.yml': compose('apache/artemis', '["1616:61616", "8161:8161"]'),
        'etc/broker.xml': '<core><acceptor name="a">tcp://0.0.0.0:61616</acceptor></core>',
      };
      assert.deepEqual(await found(files), [
        'mq artemis http://localhost:8161 tcp://localhost:1616 development compose.yml:3 etc/broker.xml:1 application.yml:3 application-docker.yml:3',
      ]);
    });

    it('tells Classic from Artemis by its image, whichever client the application uses', async () => {
      const client = { 'application.properties': 'spring.activemq.broker-url=tcp://localhost:61616' };
      const kindWith = async (image) =>
        found({ ...client, 'compose.yml': compose(image, '["61616:61616", "8161:8161"]') });
      assert.match(
        (await kindWith('apache/activemq-classic')).join('\n'),
        /^mq classic http:\/\/localhost:8161 tcp:\/\/localhost:61616 development[^\n]*$/,
      );
      assert.match((await kindWith('apache/activemq-artemis')).join('\n'), /^mq artemis [^\n]*$/);
    });
  });

  describe('in code and in other files', () => {
    const deployment = (env) =>
      `kind: Deployment\nspec:\n  template:\n    spec:\n      containers:\n        - env: ${env}\n`;
    for (const [file, text, ...expected] of [
      [
        'A.java',
        'import org.apache.activemq.artemis.X; String H = "mq"; f = new ActiveMQConnectionFactory("tcp://" + H + ":7");',
        'mq artemis tcp://mq:7',
      ],
      [
        'B.java',
        'import org.apache.activemq.X; f = new ActiveMQConnectionFactory();',
        'local classic tcp://localhost:61616',
      ],
      ['C.java', '@Value("${mq.url:tcp://mq:61616}") String url; // "tcp://old:61616"', 'mq tcp://mq:61616'],
      ['D.java', 'String a = "tcp://db:9092", b = "amqp://mq"; import com.rabbitmq.client.ConnectionFactory;'],
      ['src/test/E.java', 'new JmsConnectionFactory("amqp://mq:1");'],
      [
        'A.cs',
        'using ActiveMQ.Artemis.Client; Endpoint.Create(host: "mq", port: 7, "u", "p");',
        'mq artemis amqp://mq:7',
      ],
      ['B.cs', 'new NMSConnectionFactory(new Uri("activemq:tcp://mq:7"));', 'mq tcp://mq:7'],
      ['a.js', "require('rhea').connect({ host: process.env.MQ ?? 'mq', port: 7 });", 'mq amqp://mq:7'],
      ['b.js', "require('rhea').connect({ host: process.argv[2], port: 7 });"],
      ['a.py', 'import proton\nc.connect("mq:7")', 'mq amqp://mq:7'],
      ['b.py', 'import stomp\nstomp.Connection([("mq", 61613)])', 'mq'],
      [
        'beans.xml',
        '<bean class="org.apache.activemq.ActiveMQConnectionFactory" p:brokerURL="tcp://mq:7"/>',
        'mq classic tcp://mq:7',
      ],
      [
        'jndi.properties',
        'java.naming.factory.initial=org.apache.activemq.artemis.jndi.Factory\nconnectionFactory.Main=tcp://mq:7',
        'mq artemis tcp://mq:7',
      ],
      [
        'appsettings.Staging.json',
        '{ "Artemis": { "Host": "mq", "Port": 5672 }, "RabbitMQ": { "Uri": "amqp://b" } }',
        'staging artemis amqp://mq:5672',
      ],
      [
        'compose.yml',
        'services:\n  app:\n    environment: [SPRING_ARTEMIS_BROKER_URL=tcp://mq:7]',
        'mq artemis tcp://mq:7',
      ],
      [
        'a.compose.yml',
        'services:\n  mq: { image: x }\n  app:\n    environment: { A_MQ: "tcp://mq:61616", B_MQ: "tcp://localhost:61616" }',
      ],
      [
        'app.yaml',
        deployment('[{ name: H, value: mq }, { name: BROKER_URL, value: "tcp://$(H):7" }]'),
        'mq tcp://mq:7',
      ],
      [
        'map.yaml',
        'kind: ConfigMap\ndata: { AMQP_URL: "amqp://mq:7" }\n---\nkind: Secret\nstringData: { AMQP_URL: "amqp://b" }',
        'mq amqp://mq:7',
      ],
    ]) {
      it(`finds ${expected[0] ?? 'nothing'} in ${file}`, async () => {
        const offers = await workspaceOf({ [file]: text }).discovery.offers();
        assert.deepEqual(
          offers.map(({ name, kind, brokerUrl, amqpUrl }) =>
            [name, kind, brokerUrl, amqpUrl].filter(Boolean).join(' '),
          ),
          expected,
        );
      });
    }

    it("keeps a login in code only for this machine, and never a cluster's", async () => {
      const connect = (host) => ({
        'a.js': `require('rhea').connect({ host: '${host}', username: 'u', password: 'secret' })`,
      });
      assert.equal((await first(connect('localhost'))).password, 'secret');
      assert.doesNotMatch(JSON.stringify(await first(connect('mq'))), /secret/);
      const offer = await first({
        'compose.yml': compose('apache/artemis', '["5672:5672"]'),
        'app.yaml': deployment('[{ name: AMQP_URL, value: "amqp://u:secret@mq:5672" }]'),
      });
      assert.deepEqual([offer.origins.length, offer.password], [2, undefined]);
    });

    it('follows code as it changes', async () => {
      const { lines, write } = workspaceOf({ 'A.java': '' });
      assert.deepEqual(await lines(), []);
      write('A.java', 'new JmsConnectionFactory("amqp://a:1");');
      assert.deepEqual(await lines(), ['a amqp://a:1 A.java:1']);
    });
  });

  it('gives each of several nodes its own name', async () => {
    const names = async (file, ...nodes) => {
      const url = `(${nodes.map((node) => `tcp://${node}`)})`;
      return (await workspaceOf({ [file]: spring(url) }).discovery.offers()).map(({ name }) => name);
    };
    assert.deepEqual(await names('application.yml', 'localhost:1', 'localhost:2'), ['local-1', 'local-2']);
    assert.deepEqual(await names('application-prod.yml', 'a.example:1', 'b.example:1'), ['prod-a', 'prod-b']);
    assert.deepEqual(await names('application.yml', 'mq.east:1', 'mq.west:1'), ['mq.east', 'mq.west']);
    assert.deepEqual(await names('application-x.yml', 'a:1', 'a:2', 'b:1'), ['x-a-1', 'x-a-2', 'x-b-1']);
  });

  describe("in a broker's own file", () => {
    it('takes the first acceptor that speaks each protocol', async () => {
      const xml = `<core>\n<!-- <acceptor>tcp://old:1</acceptor> -->\n<acceptor>tcp://0.0.0.0:2?protocols=STOMP</acceptor>
        <acceptor>\n tcp://\${host:0.0.0.0}:3?a=\${b}&amp;protocols=CORE,AMQP</acceptor>&more;</core>`;
      assert.deepEqual(await found({ 'broker.xml': xml }), [
        'local artemis tcp://localhost:3 amqp://localhost:3 development broker.xml:4',
      ]);
    });

    for (const [acceptors, expected] of [
      [['tcp://a:1?protocols=CORE'], ['tcp://a:1', undefined]],
      [['tcp://a:1?protocols=AMQP,OPENWIRE'], [undefined, 'amqp://a:1']],
      [['tcp://a:1?sslEnabled=true;enabledProtocols=TLSv1.3'], ['ssl://a:1', 'amqps://a:1']],
      [
        ['tcp://a:1?protocols=AMQP', 'tcp://a:2?protocols=CORE'],
        ['tcp://a:2', 'amqp://a:1'],
      ],
    ]) {
      it(`gives what ${acceptors.join(' and ')} allow`, async () => {
        const xml = `<core>${acceptors.map((url) => `<acceptor>${url}</acceptor>`).join('')}</core>`;
        const { brokerUrl, amqpUrl } = await first({ 'broker.xml': xml });
        assert.deepEqual([brokerUrl, amqpUrl], expected);
      });
    }

    it('knows Classic by its connectors, and keeps the path of its file', async () => {
      const connectors =
        '<transportConnector uri="stomp+nio://0.0.0.0:1"/><transportConnector uri="tcp://0.0.0.0:61616"/><transportConnector uri="amqp+nio://0.0.0.0:5672?a=1"/>';
      const { kind, brokerUrl, amqpUrl, configFile } = await first({
        'conf/activemq.xml': `<broker>${connectors}</broker>`,
      });
      assert.deepEqual(
        [kind, brokerUrl, amqpUrl, configFile],
        ['classic', 'tcp://localhost:61616', 'amqp://localhost:5672', '/w/conf/activemq.xml'],
      );
    });
  });

  it('skips a file that cannot be parsed, with a line in the log that quotes nothing of it', async () => {
    const { lines, logged } = workspaceOf({
      'a/application.yml': 'a:\n  password: "hunter2\n b: [',
      'b/broker.xml': '<core>\n<hunter2></core>',
      'c/application.yml': spring('tcp://a:1'),
    });
    assert.equal((await lines()).length, 1);
    assert.match(
      logged.join('\n'),
      /^Skipped a\/application\.yml\. Line \d is not valid YAML\.\nSkipped b\/broker\.xml\. Line 2 is not valid XML\.$/,
    );
  });

  it('offers no broker that already has a connection', async () => {
    const files = {
      'compose.yml': compose('apache/artemis', '["8161:8161", "1:5672"]'),
      'application.yml': spring('tcp://a:1'),
    };
    assert.deepEqual(await found(files, [{ name: 'x', managementUrl: 'http://127.0.0.1:8161/console' }]), [
      'a artemis tcp://a:1 application.yml:3',
    ]);
    assert.deepEqual(
      await found(files, [{ name: 'x', brokerUrl: 'failover:(tcp://a:1)', amqpUrl: 'amqp://localhost:1' }]),
      [],
    );
  });

  it('follows files as they change', async () => {
    const { lines, write } = workspaceOf({});
    assert.deepEqual(await lines(), []);
    for (const host of ['a', 'b']) {
      write('application.yml', spring(`tcp://${host}:1`));
      assert.match((await lines()).join(), new RegExp(`^${host} `));
    }
    write('application.yml');
    assert.deepEqual(await lines(), []);
  });

  it('leaves build output out, but not a package named like it', () => {
    assert.deepEqual(
      ['api/target/classes/application.yml', 'dist/src/a.js', 'src/main/java/adapter/out/A.java', 'bin/send.js'].map(
        isGenerated,
      ),
      [true, true, false, false],
    );
  });

  describe('past its limits', () => {
    it('skips YAML whose aliases multiply or never end', async () => {
      const levels = Math.ceil(Math.log10(yamlLimits.values));
      const laughs = Array.from({ length: levels }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(10)}]`);
      const { lines, logged } = workspaceOf({
        'a/compose.yml': ['a0: &a0 x', ...laughs].join('\n'),
        'b/compose.yml': 'a: &a [*a]',
      });
      assert.deepEqual(await lines(), []);
      assert.equal(logged.filter((line) => line.includes('too many values')).length, 2);
    });

    it('gives up on placeholders that go round, run on or grow', () => {
      const of = (pairs) =>
        new Configuration(Object.entries(pairs).map(([key, value]) => ({ key, value, profiles: [] })));
      const { lookups, length } = placeholderLimits;
      assert.equal(of({ a: '${b}', b: '${a}' }).get('a'), undefined);
      assert.equal(of({ a: 'x' }).fill('${a}'.repeat(lookups)).text.length, lookups);
      assert.equal(of({ a: 'x' }).fill('${a}'.repeat(lookups + 1)), undefined);
      assert.equal(of({ a: 'x'.repeat(length) }).fill('${a}x'), undefined);
    });

    it('says so where there are more files than it reads', async () => {
      const { configs, logged } = memoryFiles(
        Object.fromEntries(Array.from({ length: mostConfigFiles + 1 }, (_, n) => [`${n}/.env`, ''])),
      );
      assert.equal((await configs.all()).length, mostConfigFiles);
      assert.match(logged.join(), /Only the first 2,000/);
    });
  });
});
