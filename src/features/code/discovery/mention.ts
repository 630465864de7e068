import type { BrokerKind } from '../../../model/connection/endpoint';
import type { FileLine } from '../../../model/connection/foundBroker';
import { tryTo } from '../../../base/errors';

/** One mention of a broker in one file. */
export interface BrokerMention {
  /** `undefined` where the file shows only that some broker listens there. */
  kind: BrokerKind | undefined;
  /** A file that sets a broker up knows it better than one that connects to it. */
  by: 'container' | 'broker' | 'client';
  host: string;
  managementUrl?: string;
  brokerUrl?: string;
  amqpUrl?: string;
  /** Every "host:port" under which other files may know it. */
  places: string[];
  /** The ports on which it listens inside its container, published or not. */
  innerPorts?: string[];
  user?: string;
  password?: string;
  configFile?: string;
  origin: FileLine;
  /** The profile or service that it belongs to. */
  profile?: string;
  service?: string;
  /** Its host is a name inside a compose network, which helps only to know a broker that is offered anyway. */
  inner?: boolean;
}

/** Says in the log why a mention of a broker is not offered. It must quote no value. */
export type Skip = (origin: FileLine, why: string) => void;

export interface Socket {
  host: string;
  port: string;
  secure: boolean;
  /** Whether the address says that it speaks AMQP. */
  amqp: boolean;
  /** Whether it is one that a Core or OpenWire client takes. */
  jms: boolean;
  user?: string;
  password?: string;
}

/** A broker that listens everywhere is reached on this machine. */
export function reachable(host: string): string {
  return /^(|0\.0\.0\.0|\[?::\]?)$/.test(host) ? 'localhost' : host.toLowerCase();
}

export function placeAt(host: string, port: string): string {
  return `${/^(127\.0\.0\.1|\[::1\]|host\.docker\.internal)$/.test(host) ? 'localhost' : host}:${port}`;
}

export function amqpUrlOf({ host, port, secure }: Pick<Socket, 'host' | 'port' | 'secure'>): string {
  return `${secure ? 'amqps' : 'amqp'}://${host}:${port}`;
}

export function brokerUrlOf({ host, port, secure }: Pick<Socket, 'host' | 'port' | 'secure'>): string {
  return `${secure ? 'ssl' : 'tcp'}://${host}:${port}`;
}

export function mentionAt(socket: Socket, kind: BrokerKind | undefined, { file, line }: FileLine): BrokerMention {
  return {
    kind,
    by: 'client',
    host: socket.host,
    brokerUrl: socket.jms ? brokerUrlOf(socket) : undefined,
    amqpUrl: socket.amqp ? amqpUrlOf(socket) : undefined,
    places: [placeAt(socket.host, socket.port)],
    user: socket.user,
    password: socket.password,
    origin: { file, line },
  };
}

export const stompPort = '61613';

/** Others speak `amqp://` or listen on `tcp://` too. */
export const otherProducts = /rabbit|cloudamqp|celery|kafka|mqtt|redis|servicebus|service_bus|eventhub|solace|lavin/i;

function decoded(text: string | undefined): string | undefined {
  return text && (tryTo(() => decodeURIComponent(text)) ?? text);
}

const socketPattern =
  /(?<![\w+])((?:auto|amqps?|tcp|ssl|nio|stomp)(?:\+(?:nio|ssl))*):\/\/(?:([^\s:/]*)(?::([^\s/]*))?@)?(\[[\da-f:]+\]|[\w.-]+)(?::(\d+))?(?=$|[\s/?;,)#])/gi;

/** Each socket in a client's or an acceptor's URL, which may list several: `failover:(tcp://a:61616,tcp://b:61616)`. */
export function socketsIn(url: string): Socket[] {
  return [...url.matchAll(socketPattern)].flatMap(([, written = '', user, password, host = '', given]) => {
    const scheme = written.toLowerCase();
    const secure = /amqps|ssl/.test(scheme) || /[?&;]sslEnabled=true/i.test(url);
    const stomp = scheme.startsWith('stomp') || (scheme === 'tcp' && given === stompPort);
    const amqp = /^(amqp|auto)/.test(scheme);
    const jms = !scheme.startsWith('amqp') && !stomp;
    const port = given ?? (stomp ? stompPort : amqp ? (secure ? '5671' : '5672') : '61616');
    const socket = { host: reachable(host), port, secure, amqp, jms, user: decoded(user), password: decoded(password) };
    return Number(port) > 0 && URL.canParse(amqpUrlOf(socket)) ? [socket] : [];
  });
}
