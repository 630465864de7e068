import assert from 'node:assert/strict';
import fc from 'fast-check';
import { connectionForLenses } from '../../../../src/model/connection/lensChoice.ts';
import { Configuration } from '../../../../src/features/code/discovery/configuration.ts';
import { linkQuery, longestLink, readLink } from '../../../../src/features/code/link.ts';
import { callerLimits } from '../../../../src/features/code/usages/callers.ts';
import { looksLikeMessaging } from '../../../../src/features/code/usages/calls.ts';
import { languageOf } from '../../../../src/features/code/usages/usage.ts';
import { findUsages } from '../../../../src/features/code/usages/findUsages.ts';
import { longestCall } from '../../../../src/features/code/usages/source.ts';
import { longestChain, longestName } from '../../../../src/features/code/usages/values.ts';
import { concerns, DestinationStates } from '../../../../src/features/code/usages/destinationState.ts';
import { usageLimits } from '../../../../src/features/code/usages/sourceFiles.ts';
import { lensesOf } from '../../../../src/features/code/ui/lensText.ts';
import { mostToolRows, tools } from '../../../../src/features/assistant/tools.ts';
import { memoryFiles } from '../../../support/memoryFiles.js';

async function usages(file, text, files = {}, environment = null) {
  const found = await memoryFiles(files).finder.inText(`/w/${file}`, text, environment);
  assert.ok(found.length === 0 || looksLikeMessaging(text, languageOf(file)), 'The file must load the product.');
  return found.map(({ role, name }) => `${role} ${name}`).join(', ');
}

const settings = {
  'src/main/resources/application.properties': `app.in=from.config
    mp.messaging.incoming.prices.connector=smallrye-amqp
    mp.messaging.outgoing.quotes.connector=smallrye-jms
    mp.messaging.outgoing.quotes.destination=\${app.in}.quotes
    mp.messaging.incoming.stream.connector=smallrye-kafka
    mp.messaging.incoming.auto.address=auto.address`,
  '.env': 'QUEUE=from.env',
  'appsettings.json': '{ /* mq */ "Mq": { "Queue": "from.json", }, "Bus": { "In": "bound" } }',
  'App.config': '<configuration><appSettings><add key="inbox" value="from.xml"/></appSettings></configuration>',
  'Startup.cs': 'services.Configure<BusOptions>(Configuration.GetSection("Bus"));',
  'Types.cs':
    'class BusOptions { public string In { get; set; } public string Out { get; set; } = "usual"; } class Names { const string A = "far"; }',
  'src/main/resources/jndi.properties': 'queue.inbox = bound.queue\ntopic.jms/news: bound.topic',
  'src/main/resources/one.properties': 'agreed=same\ndisputed=a',
  'src/main/resources/other.properties': 'agreed=same\ndisputed=b',
  'src/main/AppProperties.java': `@ConfigurationProperties(prefix = "app") class AppProperties {
    String in = "overridden"; String out = "usual"; void setOut(String out) { this.out = out; } }`,
  'src/main/Resources.java': `@JMSDestinationDefinition(name = Resources.ORDERS, interfaceName = "jakarta.jms.Queue", destinationName = "orders")
    class Resources { static final String ORDERS = "java:app/jms/Orders"; }`,
  'src/main/Components.java': `class Components { @Bean JmsComponent east() { return c; } @Bean(name = "west") AMQPComponent make() { return c; }
    void f() { context.addComponent("north", ActiveMQComponent.activeMQComponent()); context.addComponent("store", new FileComponent()); } }`,
  'src/main/resources/beans.xml': `<beans><bean id="south" class="org.apache.camel.component.jms.JmsComponent"/>
    <bean id="audit" class="org.apache.activemq.command.ActiveMQTopic"><constructor-arg value="audit.log"/></bean></beans>`,
  'src/main/shop-jms.xml': '<jms-queue name="Bills"><entry name="java:/jms/queue/bills"/></jms-queue>',
};

const cases = {
  'A.java': [
    ['@JmsListener(id = "x", selector = "a = \'(\'",\n destination = "a")', 'listens a'],
    ['@JmsListener(destination = "${app.in}") @SendTo("${none:b}")', 'listens from.config, sends b'],
    ['@JmsListener(destination = "${none}") @JmsListener(destination = "#{bean.name}")', ''],
    ['jmsTemplate.convertAndSend("a", x); jmsTemplate.receiveAndConvert("b");', 'sends a, listens b'],
    ['private JmsTemplate out; void f() { out.send("a", s -> s.createTextMessage("b")); }', 'sends a'],
    ['jmsTemplate.convertAndSend("orders");', ''],
    ['rabbitTemplate.convertAndSend("a", x); kafka.send("a", x); sqs.createQueue("a");', ''],
    ['jms.convertAndSend(new ActiveMQQueue("a"), x);', 'sends a, sends a'],
    ['Queue q = session.createQueue("a"); session.createConsumer(q); session.createTopic("b");', 'listens a, names b'],
    ['session.createProducer(session.createQueue("a::b"));', 'sends a::b'],
    [
      'from("jms:queue:a?concurrentConsumers=2").to("activemq:topic:{{app.in}}").to("log:a").toD("jms:${header.x}");',
      'listens a, sends from.config',
    ],
    [
      '@Incoming("prices") @Outgoing("quotes") @Incoming("stream") @Incoming("memory") @Incoming("auto")',
      'listens prices, sends from.config.quotes, listens auto.address',
    ],
    ['@Channel("quotes") Emitter<String> e;', 'sends from.config.quotes'],
    [
      'static final String P = "a.", Q = "z"; static final String N = P\n + "b"; @JmsListener(destination = N + ".c")',
      'listens a.b.c',
    ],
    ['@Value("${app.in}") private String name; void f() { jms.convertAndSend(this.name, x); }', 'sends from.config'],
    [
      'A(@ConfigProperty(name = "no", defaultValue = "d") String q) { this.q = q; } void f() { ctx.createQueue(q); }',
      'names d',
    ],
    ['void f() { String q = "a"; } void g(String q) { jms.convertAndSend(q, x); }', ''],
    ['String q = "a"; q = "b"; String r = "a"; r += x; jms.convertAndSend(q, x); jms.convertAndSend(r, x);', ''],
    ['jms.convertAndSend("a." + region, x); jms.convertAndSend("a".trim(), x); session.createTopic("a.#");', ''],
    [
      '// jms.convertAndSend("a", x)\n/* @JmsListener(destination = "a") */ log("jms.send(\\"a\\", x)"); String s = "orders";',
      '',
    ],
    ['char c = \'"\'; String u = "http://x"; jms.convertAndSend("a", x);', 'sends a'],
    [
      `@MessageDriven(activationConfig = { @ActivationConfigProperty(propertyName = "destinationType", propertyValue = "jakarta.jms.Queue"),
        @ActivationConfigProperty(propertyName = "destination", propertyValue = "a"),
        @ActivationConfigProperty(propertyName = "destinationLookup", propertyValue = Resources.ORDERS) })`,
      'listens a, listens orders',
    ],
    [
      '@MessageDriven(mappedName = "jms/unbound") @ActivationConfigProperty(propertyName = "destination", propertyValue = "java:/queue/unbound")',
      '',
    ],
    [
      'import jakarta.jms.*; @Resource(lookup = "java:/jms/queue/bills") Queue q; @Resource(name = "jms/factory") Object f; @Resource(lookup = "jms/unbound") Queue u;',
      'names Bills',
    ],
    [
      '@JMSDestinationDefinition(name = "java:comp/env/jms/A", destinationName = "a") class A { @Resource(name = "jms/A") Queue q; }',
      'declares a, names a',
    ],
    [
      'import javax.jms.*; Queue q = (Queue) ctx.lookup("inbox"); s.createProducer(q); ctx.lookup("jms/news"); ctx.lookup("dynamicQueues/d"); ctx.lookup("other");',
      'sends bound.queue, names bound.topic, names d',
    ],
    [
      'AppProperties app; void f() { jms.convertAndSend(app.getIn(), x); jms.convertAndSend(this.app.getOut(), x); jms.convertAndSend(app.getNone(), x); }',
      'sends from.config, sends usual',
    ],
    ['@JmsListener(destination = "#{@appProperties.in}")', 'listens from.config'],
    [
      '@ConfigurationProperties("app") class A { String in = "overridden"; Queue q() { return new ActiveMQQueue(in); } }',
      'names from.config',
    ],
    [
      'jms.convertAndSend(env.getProperty("app.in"), x); jms.convertAndSend(String.format("%s.b", "a"), x);',
      'sends from.config, sends a.b',
    ],
    [
      'enum Q { A("a"), B("b"); String id; } jms.convertAndSend(Q.B.getId(), x); jms.convertAndSend(Q.A.name(), x);',
      'sends b',
    ],
    [
      'SimpleJmsListenerEndpoint e; e.setDestination("a"); container.setDestinationName("b"); trip.setDestinationName("Paris"); trip.setDestination("Rome");',
      'listens a, listens b',
    ],
    [
      `from(Jms.messageDrivenChannelAdapter(factory()).id("x").destination("a")).transform(m -> Trip.builder().destination("Paris"))
        .handle(Jms.outboundGateway(f).requestDestination("b").replyDestination("c")).handle(Jms.outboundAdapter(f).destination("d"));`,
      'listens a, sends b, listens c, sends d',
    ],
    [
      'class A extends EndpointRouteBuilder { void f() { from(jms("queue:a").concurrentConsumers(2)).to(amqp("east", "topic:{{app.in}}")); } }',
      'listens a, sends from.config',
    ],
    [
      'class A extends RouteBuilder { void f() { from("east:a").to("west:topic:b", "north:c").to(InOnly, "south:d").to("store:e").to("unknown:f"); } }',
      'listens a, sends b, sends c, sends d',
    ],
    [
      'void f() { String q = "a"; jms.convertAndSend(q, x); } void g() { String q = "b"; jms.convertAndSend(q, x); }',
      'sends a, sends b',
    ],
    [
      'class A { void put(Map<K, V> m, String q) { jms.convertAndSend("p." + q, m); } void f() { put(m, "a"); put(m, "b"); put(m, x); cache.put(m, "c"); } }',
      'sends p.a, sends p.b',
    ],
    ['class A { void put(String q) { all.forEach(q -> jms.convertAndSend(q, m)); } void f() { put("a"); } }', ''],
    ['class A { void put(String q) { q = q + x; jms.convertAndSend(q, m); } void f() { put("a"); } }', ''],
    [
      'class A { String[] all = { "a", "b" }; void f() { for (String q : all) session.createQueue("p." + q); } void g(int n) { session.createTopic(all[n]); session.createTopic(all[0]); } }',
      'names p.a, names p.b, names a, names b',
    ],
    [
      'session.createQueue(props.getProperty("agreed")); session.createQueue(props.getProperty("disputed"));',
      'names same',
    ],
    ['void f() { for (int i = 0; i < 3; i++) session.createQueue("q" + i); }', ''],
  ],
  'A.kt': [
    ['@JmsListener(destination = "\\${app.in}")', 'listens from.config'],
    ['const val P = "a"\nval Q: String = "$P.b"\nfun f() { jms?.convertAndSend("${Q}.c", x) }', 'sends a.b.c'],
    [
      'class A(private val out: JmsTemplate, @Value("\\${app.in}") val q: String) { fun f() = out.convertAndSend(q, x) }',
      'sends from.config',
    ],
    ['fun f(id: String) { jms.convertAndSend("a.$id", x) }', ''],
  ],
  'a.ts': [
    ["c.open_receiver('a'); c.open_sender({ name: 'x', target: { address: `b` } });", 'listens a, sends b'],
    ["const address = 'a';\nconst options = { source: { address } };\nc.open_receiver(options);", 'listens a'],
    [
      "const Q = { in: 'a' } as const\nenum E { A = 'b', B = 'c' }\nc.open_sender(Q.in); c.open_sender(`${E.B}.d`)",
      'sends a, sends c.d',
    ],
    [
      "c.open_sender(process.env.QUEUE); c.open_sender(process.env.NONE ?? 'b'); c.open_sender(x || 'c')",
      'sends from.env, sends b',
    ],
    [
      "import { Connection } from 'rhea-promise'; await c.createAwaitableSender({ target: { address: 'a' } });",
      'sends a',
    ],
    ["serviceBus.createSender('a'); c.open_receiver({ source: { dynamic: true } }); c.open_sender();", ''],
    ["const q = 'a'; const f = (q) => c.open_sender(q);", ''],
    ["const r = /['`]/; c.open_sender('a')", 'sends a'],
    [
      "require('stompit'); const headers = { destination: '/queue/a' }; client.send(headers); client.subscribe({ destination: '/topic/b' }, f); res.send('c', 1);",
      'sends a, listens b',
    ],
    [
      "const { QUEUE = 'x', NONE: other = 'b' } = process.env; connection.createSender({ target: { address: QUEUE } }); c.open_sender(other);",
      'sends from.env, sends b',
    ],
    ["Stomp.over(new SockJS('/ws')); client.subscribe('/topic/a', f);", ''],
  ],
  'a.py': [
    [
      'c.create_receiver(conn, "a")\nc.create_sender(conn, target=\'b\')\nc.create_receiver("localhost:5672/c")',
      'listens a, sends b, listens c',
    ],
    ['c.create_sender("amqp://localhost:5672")\nc.create_sender(conn, None)\n# c.create_sender(conn, "a")', ''],
    [
      'P = "a"\nclass H:\n  def __init__(self):\n    self.q = f"{P}.b"\n  def f(self, e):\n    e.container.create_receiver(c, self.q)',
      'listens a.b',
    ],
    [
      'import stomp\nc.subscribe(destination="/queue/a", id=1)\nc.send("/topic/b", body)\nc.send(body="x", destination=os.getenv("NO", "c"))\nsock.send("d")',
      'listens a, sends b, sends c',
    ],
    [
      'class H:\n  def __init__(self, url, to="a"):\n    self.to = to\n  def f(self, c):\n    c.create_sender(conn, self.to)\nH(u)\nH(u, to="b")',
      'sends a, sends b',
    ],
    ['import stomp\ndef send(body, to):\n  conn.send(to, body)\nsend("hello", "/queue/a")', 'sends a'],
    [
      'class S(BaseSettings):\n  queue: str = "x"\n  out: str = "b"\ns = S()\nc.create_sender(k, s.queue)\nc.create_sender(k, s.out)',
      'sends from.env, sends b',
    ],
    [
      'ALL = ["a", "b"]\nfor q in ALL:\n  c.create_receiver(conn, q)\nfor q in more():\n  c.create_sender(conn, q)',
      'listens a, listens b',
    ],
    ['redis.subscribe("a")\n"""c.create_sender(conn, "a")"""', ''],
  ],
  'A.cs': [
    [
      'var d = await session.GetQueueAsync("a"); session.CreateProducer(d); SessionUtil.GetDestination(s, "topic://b");',
      'sends a, names b',
    ],
    [
      'const string Q = "a"; new SenderLink(s, "name", $"{Q}.b"); ReceiverLink r = new(s, "name", @"c");',
      'sends a.b, listens c',
    ],
    [
      'new ReceiverLink(s, "name", new Source() { Address = "a", Durable = 1 }, null); azure.GetQueue("b");',
      'listens a',
    ],
    [
      `c.CreateConsumerAsync("a", RoutingType.Anycast); c.CreateConsumerAsync("a", "b"); c.CreateProducerAsync(new ProducerConfiguration { Address = "c" });
        c.CreateConsumerAsync(new ConsumerConfiguration { Queue = "e", Address = "d" }); producer.SendAsync("f", RoutingType.Anycast, m); hub.SendAsync("g", m);`,
      'listens a, listens a::b, sends c, listens d::e, sends f',
    ],
    [
      's.AddActiveMq("x").AddConsumer("a", RoutingType.Multicast, "b", Handle).AddProducer<Sender>(nameof(Paid));',
      'listens a::b, sends Paid',
    ],
    [
      'session.GetQueue(_config["Mq:Queue"]); session.GetTopic(config.GetSection("Mq").GetValue<string>("No") ?? "b"); session.GetQueue(ConfigurationManager.AppSettings["inbox"]);',
      'names from.json, names b, names from.xml',
    ],
    [
      'A(IOptions<BusOptions> options) { session.GetQueue(options.Value.In); session.GetQueue(options.Value.Out); SessionUtil.GetQueue(session, Names.A); }',
      'names bound, names usual, names far',
    ],
  ],
  'context.xml': [
    [
      '<route><from uri="jms:a?x=1&amp;y=2"/><!-- <to uri="jms:b"/> --><to uri="log:c"/><camel:to uri=\'east:topic:{{app.in}}\'/></route>',
      'listens a, sends from.config',
    ],
    [
      `<bean id="in" class="org.apache.activemq.command.ActiveMQQueue"><constructor-arg><value>\${app.in}</value></constructor-arg></bean>
        <bean class="org.springframework.jms.listener.DefaultMessageListenerContainer"><property name="destination" ref="in"/></bean>
        <bean class="org.springframework.jms.core.JmsTemplate" p:defaultDestinationName="b"/><bean class="a.Trip" p:destinationName="Paris"/>`,
      'names from.config, listens from.config, names b',
    ],
    [
      `<beans xmlns:j="http://www.springframework.org/schema/jms" xmlns:i="http://www.springframework.org/schema/integration/jms">
        <j:listener-container><j:listener destination="a" response-destination="b"/></j:listener-container>
        <j:listener-container destination-resolver="r"><j:listener destination="unbound"/></j:listener-container>
        <i:outbound-gateway request-destination="audit" reply-destination-name="c"/><i:inbound-channel-adapter destination="noBean"/>`,
      'listens a, sends b, sends audit.log, listens c',
    ],
    [
      `<jms-destination><name>jms/A</name><destination-name>a</destination-name></jms-destination><activation-config-property>
        <activation-config-property-name>destinationLookup</activation-config-property-name><activation-config-property-value>jms/A</activation-config-property-value>`,
      'declares a, listens a',
    ],
    [
      '<jee:jndi-lookup id="q" jndi-name="java:comp/env/inbox"/><bean class="org.springframework.jms.core.JmsTemplate" p:defaultDestination-ref="q"/>',
      'names bound.queue, names bound.queue',
    ],
    ['<route><from uri="jms:b&#252;&#x63;her"/>', 'listens bücher'],
    ['<rabbit:queue name="a"/><mail><to uri="jms:b"/></mail>', ''],
  ],
  'orders.camel.yaml': [
    [
      `- route:
    from:
      uri: "jms:queue:a"
      steps:
        - to: "east:{{app.in}}"
        - to: { uri: "log:b" }
        - wireTap:
            uri: activemq
            parameters: { destinationType: topic, destinationName: c }
        # - to: jms:d`,
      'listens a, sends from.config, sends c',
    ],
    ['mail:\n  from: jms:a\n  to: jms:b', ''],
  ],
  'jndi.properties': [
    ['queue.in = a\r\n#queue.old = b\r\ntopic.news=c\r\nconnectionFactory.f=tcp://a:1', 'names a, names c'],
  ],
  'broker.xml': [
    [
      '<address name="a"><anycast><queue durable="true" name=\'b&amp;c\'/></anycast></address><!-- <queue name="d"/> -->',
      'declares a, declares b&c',
    ],
    [
      '<divert name="x"><forwarding-address>a</forwarding-address></divert><bridge><queue-name>b</queue-name><forwarding-address>c</forwarding-address></bridge>',
      'sends a, listens b',
    ],
    ['<address-setting match="a"><dead-letter-address> DLQ </dead-letter-address></address-setting>', 'sends DLQ'],
  ],
};

describe('queue names in code', () => {
  for (const [file, list] of Object.entries(cases)) {
    for (const [text, expected] of list) {
      it(`finds ${expected || 'nothing'} in ${text.replace(/\s+/g, ' ').slice(0, 60)}`, async () => {
        assert.equal(await usages(`src/main/${file}`, text, settings), expected);
      });
    }
  }

  it('follows a constant into the nearest file that declares it', async () => {
    const files = {
      'a/Queues.java': 'class Queues { static final String IN = Base.PREFIX + "in"; }',
      'a/Base.kt': 'object Base { const val PREFIX = "a." }',
      'b/Queues.java': 'class Queues { static final String IN = "b"; }',
      'web/config/queues.ts': "export const IN = 'ts';",
      'py/app/names.py': 'IN = "py"',
    };
    assert.equal(await usages('a/x/A.java', '@JmsListener(destination = Queues.IN)', files), 'listens a.in');
    assert.equal(
      await usages('b/A.java', 'import static b.Queues.*;\n@JmsListener(destination = IN)', files),
      'listens b',
    );
    assert.equal(await usages('c/A.java', '@JmsListener(destination = Queues.IN)', files), '');
    assert.equal(
      await usages('web/a.js', "import { IN as q } from './config/queues.js'; c.open_sender(q)", files),
      'sends ts',
    );
    assert.equal(await usages('py/a.py', 'import app.names as n\nc.create_sender(conn, n.IN)', files), 'sends py');
    assert.equal(await usages('py/a.py', 'from app import names\nc.create_sender(conn, names.IN)', files), 'sends py');
  });

  it('follows a parameter to the callers of that very class, and not into tests', async () => {
    const sender = 'class Sender { void send(String to) { jms.convertAndSend(to, x); } }';
    const calling = (name) =>
      `class Shop { Sender out; Mail mail; void f() { out.send("${name}"); mail.send("me"); } }`;
    const files = {
      'a/Sender.java': sender,
      'a/Shop.java': calling('a'),
      'a/test/ShopTest.java': calling('made.up'),
      'b/Sender.java': sender,
      'b/Shop.java': calling('b'),
    };
    assert.equal(await usages('a/Sender.java', sender, files), 'sends a');
    const calls = Array.from({ length: callerLimits.names + 1 }, (_, n) => `f('q${n}');`).join('');
    const many = await usages('a.js', `function f(to) { c.open_sender(to); f(to); } ${calls}`);
    assert.ok(many.split(',').length <= callerLimits.names);
  });

  it('follows a JNDI name as its binding changes, and knows the prefix that WildFly adds', async () => {
    const { finder, write } = memoryFiles({ 'a-jms.xml': '<jms-queue name="A" entries="java:/in queue/in"/>' });
    const found = async () =>
      (await finder.inText('/w/A.java', '@MessageDriven(mappedName = "queue/in")', null)).map(({ name, written }) => [
        name,
        written,
      ]);
    assert.deepEqual(await found(), [['A', 'jms.queue.A']]);
    write('a-jms.xml', '<jms-topic name="B" entries="queue/in"/>');
    assert.deepEqual(await found(), [['B', 'jms.topic.B']]);
    write('b-jms.xml', '<jms-topic name="C" entries="queue/in"/>');
    assert.deepEqual(await found(), []);
  });

  it("reads a placeholder in the file's own project, under the profile of the connection's environment", async () => {
    const files = {
      'a/src/main/resources/application.yml': 'q: base\nspring.profiles.active: mine',
      'a/src/main/resources/application-mine.yml': 'q: active',
      'a/src/main/resources/application-prod.yml': 'q: live',
      'a/src/test/resources/application.yml': 'q: test',
      'b/src/main/resources/application.yml': 'q: other',
    };
    const named = (file, environment) => usages(file, '@JmsListener(destination = "${q}")', files, environment);
    assert.equal(await named('a/src/main/java/A.java', 'development'), 'listens active');
    assert.equal(await named('a/src/main/java/A.java', 'production'), 'listens live');
    assert.equal(await named('b/src/main/java/A.java', 'production'), 'listens other');
  });

  it('never fails on code that is half typed', () => {
    const around = {
      configuration: new Configuration([]),
      module: () => undefined,
      users: () => [],
      defined: () => undefined,
    };
    const pieces = Object.values(cases).flatMap((list) => list.map(([text]) => text));
    const piece = fc
      .tuple(fc.constantFrom(...pieces), fc.nat(120), fc.nat(120))
      .map(([text, a, b]) => text.slice(a % 40, b));
    const language = fc.constantFrom('java', 'kotlin', 'script', 'python', 'csharp', 'broker', 'xml', 'jndi');
    const holds = (parts, language) => {
      const text = parts.join('');
      return findUsages(text, language, around).every(
        ({ name, start, end }) => name !== '' && start < end && end <= text.length,
      );
    };
    fc.assert(fc.property(fc.array(piece, { maxLength: 8 }), language, holds), { seed: 7, numRuns: 1000 });
  });

  it('gives up on a constant that goes round, runs on or grows, and on an endless call', async () => {
    const chain = (length) => Array.from({ length }, (_, n) => `const C${n + 1} = C${n};`).join('');
    const sent = (before, name) => usages('a.js', `${before} c.open_sender(${name})`);
    assert.equal(await sent('const A = B; const B = A;', 'A'), '');
    assert.equal(await sent(`const C0 = 'a'; ${chain(longestChain)}`, `C${longestChain - 1}`), 'sends a');
    assert.equal(await sent(`const C0 = 'a'; ${chain(longestChain)}`, `C${longestChain}`), '');
    assert.equal(await sent('', `'${'a'.repeat(longestName + 1)}'`), '');
    assert.equal(await sent('', `${' '.repeat(longestCall)}'a'`), '');
  });

  it('says so where a search of the workspace is not whole', async () => {
    const files = Object.fromEntries(
      Array.from({ length: usageLimits.files + 1 }, (_, n) => [`${n}.py`, n === 1 ? undefined : '']),
    );
    const { unread, listedAll } = await memoryFiles(files).finder.everywhere(
      null,
      () => undefined,
      new AbortController().signal,
    );
    assert.deepEqual({ unread, listedAll }, { unread: 1, listedAll: false });
  });

  it("counts whatever goes to a queue's address as a use of the queue", () => {
    const uses = (name) => concerns({ name, written: name }, { queue: 'audit', address: 'events' });
    assert.deepEqual(['audit', 'events', 'events::audit', 'events::other', 'other'].map(uses), [
      true,
      true,
      true,
      false,
      false,
    ]);
  });
});

describe('a lens', () => {
  const queue = (name, more) => ({
    name,
    address: name,
    messageCount: 2,
    consumerCount: 1,
    killed: 0,
    lastValueKey: null,
    ...more,
  });
  const queues = [
    queue('orders', { killed: 3 }),
    queue('held', { paused: true }),
    queue('blind', { messageCount: null }),
    queue('a', { address: 'events' }),
    queue('b', { address: 'events' }),
    queue('/queue/raw'),
  ];
  const addresses = { ok: true, value: ['orders', 'events', 'void'].map((name) => ({ name })) };
  const texts = (name, more = {}, snapshot = { queues, addresses }) => {
    const usage = { name, written: name, role: 'listens', ...more };
    return lensesOf(usage, new DestinationStates(snapshot).of(usage), 'shop')
      .map(({ text }) => text)
      .join(' | ');
  };

  it('gives the stats of a queue or of all the queues of an address', () => {
    assert.equal(texts('orders'), 'orders: 2 messages, 1 consumer, 3 dead-lettered | Diagnose');
    assert.equal(texts('events'), 'events: 2 queues, 4 messages, 2 consumers | Diagnose');
    assert.equal(texts('events::a'), 'events::a: 2 messages, 1 consumer | Diagnose');
    assert.equal(texts('raw', { written: '/queue/raw' }), 'raw: 2 messages, 1 consumer | Diagnose');
  });

  it('warns of a pause, a missing queue and an address with no queue', () => {
    assert.match(texts('held'), /Paused: Diagnose$/);
    assert.equal(texts('ordres'), 'ordres does not exist on shop. Did you mean orders?');
    assert.equal(texts('void'), 'void: 0 queues | No queue: Diagnose');
  });

  it('shows an unknown figure as a dash, and calls no name missing where addresses could not be read', () => {
    assert.match(texts('blind'), /— messages/);
    assert.match(texts('void', {}, { queues, addresses: { ok: false } }), /addresses cannot be read/);
  });

  it('shows production only once the user has chosen it as such', () => {
    const profile = (name, more) => ({ id: name, name, environment: null, production: false, policy: 'open', ...more });
    const [live, named, test] = [profile('live', { production: true }), profile('orders-prod'), profile('pre-prod')];
    const shown = (all, connection, production) =>
      connectionForLenses(all, connection === undefined ? undefined : { connection, production })?.name;
    assert.equal(shown([live, named]), undefined);
    assert.equal(shown([live, named, test]), 'pre-prod');
    assert.equal(shown([live, test], 'live', true), 'live');
    assert.equal(shown([live, test], 'live', false), 'pre-prod');
    assert.equal(shown([test], null), undefined);
  });
});

describe('a link', () => {
  it('keeps any name through the decoding that the editor does', () => {
    const name = fc.string({
      unit: fc.oneof(fc.constantFrom(...'%&+=#?/ .)2B6'), fc.string({ unit: 'grapheme', minLength: 1, maxLength: 1 })),
      minLength: 1,
    });
    const survives = (connection, queue) => {
      const read = readLink('/open', decodeURIComponent(linkQuery({ connection, queue })));
      assert.deepEqual([read.connection, read.queue], [connection, queue]);
    };
    fc.assert(fc.property(name, name, survives), { seed: 7 });
  });

  it('gives scope alone, and is refused where it is cut or too long', () => {
    assert.doesNotMatch(
      JSON.stringify(readLink('/open', 'connection=a&selector=b&amqpUrl=c&page=d')),
      /selector|amqpUrl|page/,
    );
    for (const [path, query] of [
      ['/purge', 'connection=a'],
      ['/open', 'queue=a'],
      ['/open', `connection=${'a'.repeat(longestLink)}`],
    ])
      assert.throws(() => readLink(path, query), /not a link/);
  });
});

describe('the tool that lists queues', () => {
  it('says so where it leaves queues out', () => {
    const rows = Array.from({ length: mostToolRows + 1 }, (_, n) => ({ name: `q${n}` }));
    const { answer } = tools.find(({ name }) => name === 'listQueues');
    const cut = answer({ rows, complete: true }, {});
    assert.deepEqual([cut.rows.length, cut.complete], [mostToolRows, false]);
    assert.match(cut.reason, /200 of 201/);
    assert.deepEqual(answer({ rows, complete: true }, { match: 'q20?' }), { rows: [{ name: 'q200' }], complete: true });
  });
});
