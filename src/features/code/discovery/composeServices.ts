import type { BrokerKind } from '../../../model/connection/endpoint';
import { isLoopback } from '../../../model/connection/address';
import { mentionsUnder } from './clientKeys';
import { Configuration } from './configuration';
import type { Setting } from './setting';
import { amqpUrlOf, brokerUrlOf, placeAt, reachable, stompPort, type BrokerMention, type Skip } from './mention';

interface Product {
  kind: BrokerKind;
  /** Tested on the image's name without its registry's host or its tag. */
  image: RegExp;
  /** The variables of each image that hold a user and a password. */
  logins: [string, string][];
}

const products: Product[] = [
  {
    kind: 'artemis',
    image: /artemis|amq-broker|arkmq/,
    logins: [
      ['ARTEMIS_USER', 'ARTEMIS_PASSWORD'],
      ['ARTEMIS_USERNAME', 'ARTEMIS_PASSWORD'],
      ['AMQ_USER', 'AMQ_PASSWORD'],
    ],
  },
  {
    kind: 'classic',
    image: /activemq/,
    logins: [
      ['ACTIVEMQ_WEB_USER', 'ACTIVEMQ_WEB_PASSWORD'],
      ['ACTIVEMQ_ADMIN_LOGIN', 'ACTIVEMQ_ADMIN_PASSWORD'],
      ['ACTIVEMQ_WEBADMIN_USERNAME', 'ACTIVEMQ_WEBADMIN_PASSWORD'],
    ],
  },
];

const consolePort = '8161';
const jmsPort = '61616';
const amqpPort = '5672';
const brokerPorts = [consolePort, jmsPort, amqpPort, stompPort];

interface Published {
  host: string;
  port: string;
}

/** Where a port of the container is published, by one entry such as "127.0.0.1:6000-6001:5671-5672/tcp". */
function publishedBy(entry: string, inner: string): Published | undefined {
  const [, host = '', outer, first, last = first] =
    /^(?:(\[[\da-f:]+\]|[\d.]*):)?(\d+)(?:-\d+)?:(\d+)(?:-(\d+))?(?:\/tcp)?$/i.exec(entry.replace(/\s/g, '')) ?? [];
  const [step, port] = [Number(inner) - Number(first), Number(outer)];
  const fits = step >= 0 && Number(inner) <= Number(last) && port > 0 && port + step <= 65_535;
  const found = { host: reachable(host), port: String(port + step) };
  return fits && URL.canParse(`http://${found.host}`) ? found : undefined;
}

/** A service's settings with their variables filled in, and its environment in one spelling. */
function filled(settings: Setting[], variables: Configuration): Setting[] {
  return settings.flatMap((setting) => {
    const { key, value } = setting;
    const braced = value.replace(/\$(?:\$|([A-Za-z_]\w*))/g, (_, bare?: string) => (bare ? `\${${bare}}` : '\0'));
    const text = variables.fill(braced)?.text.replaceAll('\0', '$');
    const [, variable, assigned] = (/^environment\[/.test(key) && /^([^=]+)=(.*)$/s.exec(text ?? '')) || [];
    return text === undefined
      ? []
      : [{ ...setting, key: variable ? `environment.${variable}` : key, value: assigned ?? text }];
  });
}

/** The brokers that the environment of a container names. Its `localhost` is not this machine. */
export function environmentMentions(variables: Setting[], skip: Skip): BrokerMention[] {
  return mentionsUnder(new Configuration(variables), skip).filter(({ host }) => !isLoopback(new URL(`http://${host}`)));
}

function fromService(name: string, settings: Setting[], variables: Configuration, skip: Skip): BrokerMention[] {
  const values = new Map(filled(settings, variables).map(({ key, value }) => [key, value]));
  const image = settings.find(({ key }) => key === 'image');
  const origin = image ?? settings[0];
  // A tag may be a variable with no value, and what is built from a folder has only its name to go by.
  const named = (values.get('image') ?? image?.value ?? `${name} ${values.get('build') ?? ''}`).toLowerCase();
  const repository = named.replace(/^[^/]*[.:][^/]*\//, '').replace(/[:@].*/, '');
  const product = products.find(({ image }) => image.test(repository));
  if (!origin || /exporter|operator|init/.test(repository)) return [];

  const entries = [...values].flatMap(([key, value]) => {
    const long = /^(ports\[\d+\])\.target$/.exec(key)?.[1];
    if (long) return [`${values.get(`${long}.host_ip`) ?? ''}:${values.get(`${long}.published`)}:${value}`];
    return /^ports\[\d+\]$/.test(key) ? [value] : [];
  });
  const published = (inner: string): Published | undefined =>
    values.get('network_mode') === 'host' && product
      ? { host: 'localhost', port: inner }
      : entries.map((entry) => publishedBy(entry, inner)).find(Boolean);
  if (!product && !published(jmsPort)) return [];
  const sockets = brokerPorts.flatMap((inner) => published(inner) ?? []);
  const [first] = sockets;
  if (!first) return (skip(origin, `The service ${name} publishes none of the broker's ports at a fixed number.`), []);

  const [web, jms, amqp] = [consolePort, jmsPort, amqpPort].map(published);
  const [user, password] =
    product?.logins.map((keys) => keys.map((key) => values.get(`environment.${key}`))).find(([user]) => user) ?? [];
  const aliases = [name, values.get('container_name'), values.get('hostname')].flatMap((each) => each ?? []);
  return [
    {
      kind: product?.kind,
      by: 'container',
      host: first.host,
      managementUrl: web && `http://${web.host}:${web.port}`,
      brokerUrl: jms && brokerUrlOf({ ...jms, secure: false }),
      amqpUrl: amqp && amqpUrlOf({ ...amqp, secure: false }),
      places: [
        ...sockets.map(({ host, port }) => placeAt(host, port)),
        ...aliases.flatMap((alias) => brokerPorts.map((port) => placeAt(alias.toLowerCase(), port))),
      ],
      innerPorts: brokerPorts,
      user,
      password,
      origin: { file: origin.file, line: origin.line },
      service: name,
    },
  ];
}

/** The brokers of a compose file, at their published ports, and those that its applications are given. `variables` are those of the `.env` beside it. */
export function composeMentions(settings: Setting[], variables: Configuration, skip: Skip): BrokerMention[] {
  const services = new Map<string, Setting[]>();
  const isService =
    /^services\.(.+?)\.((?:image|build|ports|environment|network_mode|container_name|hostname)(?:[.[].*)?)$/;
  for (const setting of settings) {
    const [, name, key] = isService.exec(setting.key) ?? [];
    if (name && key) services.set(name, [...(services.get(name) ?? []), { ...setting, key }]);
  }
  const inner = [...services].flatMap(([name, own]) => [
    name,
    ...own.flatMap(({ key, value }) => (key === 'container_name' || key === 'hostname' ? [value] : [])),
  ]);
  return [...services].flatMap(([name, own]) => {
    const brokers = fromService(name, own, variables, skip);
    if (brokers.length > 0) return brokers;
    const environment = filled(own, variables)
      .filter(({ key }) => key.startsWith('environment.'))
      .map((setting) => ({ ...setting, key: setting.key.slice('environment.'.length) }));
    return environmentMentions(environment, skip).map((mention) => ({
      ...mention,
      inner: inner.some((each) => each.toLowerCase() === mention.host),
    }));
  });
}
