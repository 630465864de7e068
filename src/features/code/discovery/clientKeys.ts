import type { BrokerKind } from '../../../model/connection/endpoint';
import { activeProfiles, Configuration } from './configuration';
import { kindOf } from './fileKinds';
import { relaxed, type Setting } from './setting';
import { mentionAt, otherProducts, socketsIn, stompPort, type BrokerMention, type Skip } from './mention';

/** The keys under which one client library is told of its broker. Each key follows the prefix. */
interface Client {
  prefix: string;
  kind?: BrokerKind;
  urls: string[];
  user: string;
  /** Where it connects when only its other keys are set. */
  usual?: string;
}

const clients: Client[] = [
  { prefix: 'spring.artemis.', kind: 'artemis', urls: ['broker-url'], user: 'user', usual: 'tcp://localhost:61616' },
  { prefix: 'spring.activemq.', kind: 'classic', urls: ['broker-url'], user: 'user', usual: 'tcp://localhost:61616' },
  { prefix: 'quarkus.artemis.', kind: 'artemis', urls: ['url'], user: 'username' },
  { prefix: 'quarkus.qpid-jms.', urls: ['url'], user: 'username' },
  { prefix: 'amqphub.amqp10jms.', urls: ['remote-url'], user: 'username' },
  { prefix: 'camel.component.activemq.', kind: 'classic', urls: ['broker-url'], user: 'username' },
  { prefix: 'mp.messaging.connector.smallrye-amqp.', urls: [], user: 'username', usual: 'amqp://localhost:5672' },
  { prefix: 'amqp-', urls: [], user: 'username', usual: 'amqp://localhost:5672' },
];

const brokerWords = /artemis|amq|jms|broker|stomp|connectionfactory|naming\.provider|(^|[^a-z])mq([^a-z]|$)/i;

function fromClient(client: Client, configuration: Configuration, skip: Skip): BrokerMention[] {
  const find = (key: string) => configuration.find(client.prefix + key);
  const get = (key: string) => configuration.get(client.prefix + key)?.text || undefined;
  const url = client.urls.map(find).find(Boolean);
  const parts = ['host', 'port'].flatMap((key) => find(key) ?? []);
  const origin = url ?? (client.usual && (parts[0] ?? find('mode') ?? find(client.user)));
  if (!origin || /embedded/i.test(get('mode') ?? '') || get('in-memory') === 'true') return [];
  const unknown = (url ? [url] : parts).find(({ key }) => !configuration.get(key));
  if (unknown) return (skip(unknown, `${unknown.key} has a placeholder that no file gives a value.`), []);

  const usual = socketsIn(client.usual ?? '')[0];
  const scheme = get('use-ssl') === 'true' ? 'amqps' : usual?.amqp ? 'amqp' : 'tcp';
  const address = url
    ? (configuration.get(url.key)?.text ?? '')
    : `${scheme}://${get('host') ?? usual?.host}:${get('port') ?? usual?.port}`;
  const sockets = socketsIn(address).filter(({ host }) => client.kind ?? !otherProducts.test(host));
  if (sockets.length === 0) skip(origin, `${origin.key} is not the network address of a broker that can be shown.`);
  return sockets.map((socket) => ({
    ...mentionAt(socket, client.kind, origin),
    user: get(client.user) ?? socket.user,
    password: get('password') ?? socket.password,
  }));
}

/** A key of the project's own, such as `BROKER_URL`, with its login in the keys beside it. */
function fromOwnKey(setting: Setting, configuration: Configuration): BrokerMention[] {
  const { key } = setting;
  const [, stem = '', last = ''] = /^(.*?)[._-]?((?:broker[._-]?)?ur[il]|host(?:name)?|)$/i.exec(key) ?? [];
  const stems = [key.replace(/[._-]?ur[il]$/i, ''), stem].filter(Boolean);
  const beside = (...names: string[]) =>
    stems.flatMap((each) => names.map((name) => configuration.get(`${each}.${name}`)?.text)).find(Boolean);
  const value = configuration.get(key)?.text;
  if (!value || otherProducts.test(key)) return [];
  const isJndi = /^(?:java\.naming\.|connectionFactory\.)/i.test(key);
  const product = isJndi ? (configuration.get('java.naming.factory.initial')?.text ?? '') : key;
  const kind = /artemis/i.test(product) ? 'artemis' : /active_?mq/i.test(product) ? 'classic' : undefined;
  const port = beside('port');
  const isBroker = /artemis|active_?mq|amqp$|stomp$/i.test(stem) || /^6161[36]$/.test(port ?? '');
  const isHost = /^host/i.test(last) && isBroker && !value.includes('/');
  const scheme = /amqp/i.test(stem) || port === '5672' ? 'amqp' : /stomp/i.test(stem) ? 'stomp' : 'tcp';
  const address = isHost ? `${scheme}://${[value, (!value.includes(':') && port) || []].flat().join(':')}` : value;
  return socketsIn(address)
    .filter(({ host }) => !otherProducts.test(host))
    .filter(
      ({ amqp, port }) =>
        amqp || port === '61616' || port === stompPort || (brokerWords.test(key) && !/^[18]883$|^8161$/.test(port)),
    )
    .map((socket) => ({
      ...mentionAt(
        /amqp/i.test(key)
          ? { ...socket, amqp: true, jms: false }
          : /stomp/i.test(key)
            ? { ...socket, jms: false }
            : socket,
        kind,
        setting,
      ),
      user: socket.user ?? beside('user', 'username'),
      password: socket.password ?? beside('password', 'pass'),
    }));
}

export function mentionsUnder(configuration: Configuration, skip: Skip): BrokerMention[] {
  const all = configuration.all();
  const named = all.flatMap(({ key }) => /^(quarkus\.artemis\.[^.]+\.)url$/.exec(key)?.[1] ?? []);
  const known = [
    ...clients,
    ...named.map((prefix): Client => ({ prefix, kind: 'artemis', urls: ['url'], user: 'username' })),
  ];
  const urlKeys = known.flatMap(({ prefix, urls }) => urls.map((url) => relaxed(prefix + url)));
  const own = all.filter(
    ({ key, value }) => !urlKeys.includes(relaxed(key)) && /:\/\/|host(name)?$/i.test(value + key),
  );
  return [
    ...known.flatMap((client) => fromClient(client, configuration, skip)),
    ...own.flatMap((setting) => fromOwnKey(setting, configuration)),
  ];
}

/** What one project connects to with no profile, and then what each profile adds. */
export function clientMentions(settings: Setting[], skip: Skip): BrokerMention[] {
  const base = mentionsUnder(new Configuration(settings), skip);
  const profiles = new Set([...activeProfiles(settings), ...settings.flatMap(({ profiles }) => profiles)]);
  const usual = new Set(base.map(({ places }) => places.join()));
  const added = [...profiles].flatMap((profile) =>
    mentionsUnder(new Configuration(settings, [profile]), skip)
      .filter(({ places }) => !usual.has(places.join()))
      .map((mention) => ({ ...mention, profile })),
  );
  // An .env file overrides the address that the team committed, which is still worth offering.
  const committed = settings.filter(({ file }) => kindOf(file)?.kind === 'application');
  const overridden = mentionsUnder(new Configuration(committed), () => undefined).filter(
    ({ origin }) => !base.some((each) => each.origin.file === origin.file && each.origin.line === origin.line),
  );
  return [...base, ...added, ...overridden];
}
