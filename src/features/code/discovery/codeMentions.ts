import type { BrokerKind } from '../../../model/connection/endpoint';
import { Callers } from '../usages/callers';
import { argumentsOf, elementsOf, propertyOf } from '../usages/elements';
import type { SourceFile, SourceRange } from '../usages/source';
import { Values } from '../usages/values';
import type { Surroundings } from '../usages/surroundings';
import type { Configuration } from './configuration';
import { lineFinder } from './lines';
import { mentionAt, otherProducts, socketsIn, stompPort, type BrokerMention, type Socket } from './mention';

/** A client that is given a host and a port. `at` is the position of the host, which the port follows. */
interface Client {
  library: RegExp;
  call: RegExp;
  scheme: string;
  at?: number;
  /** Whether it connects to this machine when it is given no host. */
  local?: boolean;
}

const clients: Client[] = [
  { library: /Artemis\.(?:Core\.)?Client|AddActiveMq/, call: /\bEndpoint\.Create\(/g, scheme: 'amqp', at: 0 },
  { library: /\busing Amqp\b/, call: /\bnew Address\(/g, scheme: 'amqp', at: 0 },
  {
    library: /['"]rhea(?:-promise)?['"]/,
    call: /\.connect\(|\bnew Connection\(|\.createConnection\(/g,
    scheme: 'amqp',
    local: true,
  },
  { library: /['"]stompit['"]/, call: /\.connect\(|\bConnectFailover\(\s*\[/g, scheme: 'stomp', local: true },
  { library: /stomp-client|stompjs/, call: /\bnew Stomp\w*\(|\.overTCP\(/g, scheme: 'stomp', at: 0 },
  {
    library: /\bstomp\b/,
    call: /\b(?:Stomp)?Connection(?:1[012])?\(\s*(?:\w+\s*=\s*)?\[\s*\(/g,
    scheme: 'stomp',
    at: 0,
  },
];

const factory =
  /\b(?:(?:ActiveMQ|Jms|Nms|NMS)\w*ConnectionFactory|setBroker(?:URL|Url)|setRemoteURI|createServerLocator)\s*\(/g;
const protonCall = /\b(?:connect|BlockingConnection|create_sender|create_receiver)\(/g;
const amqp10 = /rhea|proton|qpid|\busing Amqp\b|NMS|artemis|activemq/i;
const amqp09 = /rabbit|amqplib|\bpika\b|aio_pika|kombu|celery/i;
const urlStart = /^['"`]+(?:\\?\$\{[^:}]+:)?(?:activemq:)?(?:failover:)?\(?(?:tcp|ssl|nio|amqps?|stomp):\/\//;

/** What a file shows if it may name a broker. */
export const brokerSign =
  /(?:tcp|ssl|nio|amqps?|stomp):\/\/|ConnectionFactory|Endpoint\.Create|\busing Amqp\b|['"]rhea|stomp|\bproton\b/;

function kindIn(text: string): BrokerKind | undefined {
  return /activemq\.artemis|apache\.artemis|AddActiveMq\(/i.test(text)
    ? 'artemis'
    : /org\.apache\.activemq\.|NMS\.ActiveMQ/.test(text)
      ? 'classic'
      : undefined;
}

/** The brokers that code connects to: by a URL, wherever that is written, or by a host and a port. */
export function codeMentions(source: SourceFile, around: Surroundings): BrokerMention[] {
  const { text, code, file } = source;
  const values = new Values(source, { ...around, numbers: true });
  const callers = new Callers();
  const textsOf = (span: SourceRange | undefined) =>
    span ? callers.valuesOf(values, span).map(({ text }) => text) : [];
  const calls = (pattern: RegExp) =>
    [...code.matchAll(pattern)].map(({ 0: head, index }) => ({ index, members: source.members(index + head.length) }));
  const found: { socket: Socket; index: number }[] = [];
  const add = (url: string, index: number, login?: Partial<Socket>) =>
    found.push(...socketsIn(url).map((socket) => ({ socket: { ...socket, ...login }, index })));

  for (const { index } of code.matchAll(/"_{6,}"/g)) {
    if (!urlStart.test(text.slice(index, index + 200))) continue;
    const prefix = /[fr$@]{0,2}$/.exec(code.slice(Math.max(0, index - 2), index))?.[0] ?? '';
    for (const url of textsOf(source.expressionAt(index - prefix.length)))
      add(around.configuration.fill(url)?.text ?? '', index);
  }
  // Such a URL alone may be a database's, or that of a broker for AMQP 0-9-1 or MQTT.
  const speaksAmqp = amqp10.test(text) || (!amqp09.test(text) && /jms|camel/i.test(text));
  const hasFactory = /activemq/i.test(text) && text.includes('ConnectionFactory');
  const isBroker = ({ amqp, port }: Socket) =>
    amqp ? speaksAmqp : port === stompPort || /^616\d[6-9]$/.test(port) || (hasFactory && !/^[18]883$/.test(port));
  found.splice(0, found.length, ...found.filter(({ socket }) => isBroker(socket)));

  for (const { index, members } of calls(factory)) {
    for (const url of members.flatMap(({ value }) => textsOf(value))) add(url, index);
    const isUsual = members.length === 0 && !/[bB]roker(?:URL|Ur[il])|ConnectionFactory\((?!\))/.test(code);
    const isMade = /new\s+$/.test(code.slice(Math.max(0, index - 10), index)) && code.startsWith('ActiveMQ', index);
    if (isUsual && isMade) add('tcp://localhost:61616', index);
  }
  const usual = code.search(/\bActiveMQConnection(?:Factory)?\.DEFAULT_BROKER_(?:BIND_)?URL\b/);
  if (usual >= 0) add('tcp://localhost:61616', usual);
  const usualStomp = code.search(/\bstomp\.Connection(?:1[012])?\(\)/);
  if (usualStomp >= 0) add('stomp://localhost', usualStomp);
  if (source.language === 'python' && /\bproton\b/.test(text)) {
    for (const { index, members } of calls(protonCall))
      for (const url of textsOf(members[0]?.value))
        add(/^(?:[^/]+:\d+|localhost)(?:\/|$)/.test(url) ? `amqp://${url}` : url, index);
  }

  for (const { call, scheme, at, local } of clients.filter(({ library }) => library.test(text))) {
    const secure = scheme === 'amqp' && /Scheme\.Amqps|transport['"]?: *['"](?:tls|ssl)/.test(text) ? 's' : '';
    for (const { index, members: given } of calls(call)) {
      const first = given[0]?.value;
      const object = first && (values.definition(source.codeOf(first).replace(/^this\./, '')) ?? first);
      const isObject = object && code[object.start] === '{';
      const members = isObject ? source.members(object.start + 1) : given;
      const member = (position: number, ...keys: string[]) =>
        members.find(({ name, value }) => keys.includes(name ?? (isObject ? source.codeOf(value) : '')))?.value ??
        (isObject || at === undefined || members[at + position]?.name ? undefined : members[at + position]?.value);
      const [host, port] = [member(0, 'host', 'hostname'), member(1, 'port')];
      const [user, password] = [member(2, 'user', 'username'), member(3, 'password')].map(
        (span) => span && values.of(span)?.text,
      );
      const hosts = host ? textsOf(host) : local && isObject && port ? ['localhost'] : [];
      const ports = port ? textsOf(port).map((each) => `:${each}`) : [''];
      if (hosts.length > 1 && ports.length > 1) continue;
      for (const each of hosts)
        for (const end of ports) {
          if (each.includes('://')) add(each, index);
          else add(`${scheme}${secure}://${each}${end}`, index, { user, password });
        }
    }
  }
  const [lineAt, kind] = [lineFinder(text), kindIn(text)];
  return found
    .filter(({ socket }) => !otherProducts.test(socket.host))
    .map(({ socket, index }) => mentionAt(socket, kind, { file, line: lineAt(index) }));
}

/** The connection factories among Spring's beans and a server's resources. */
export function xmlMentions(text: string, file: string, configuration: Configuration): BrokerMention[] {
  const lineAt = lineFinder(text);
  return elementsOf(text).flatMap((element) => {
    const type = ['class', 'type'].map((key) => element.attributes.get(key)?.text).join();
    const urls = [
      ...['brokerURL', 'brokerUrl', 'remoteURI', 'ServerUrl'].flatMap((key) => propertyOf(element, key) ?? []),
      ...(/(?:ActiveMQ|\.Jms)\w*ConnectionFactory/.test(type) ? argumentsOf(element) : []),
    ];
    return urls.flatMap((url) =>
      socketsIn(configuration.fill(url.text)?.text ?? '')
        .filter(({ host }) => !otherProducts.test(host))
        .map((socket) => mentionAt(socket, kindIn(type), { file, line: lineAt(url.start) })),
    );
  });
}
