import type { TlsFiles } from '../../base/tlsFiles';

export const brokerKinds = ['artemis', 'classic', 'solace', 'ftl'] as const;
export type BrokerKind = (typeof brokerKinds)[number];

export interface Login {
  user: string;
  password: string;
}

export interface ProxySettings {
  url: string;
  noProxy: string[];
  authorization?: string;
}

/** All that it takes to dial one broker node. Plain data, so that it can cross to a worker thread. */
export interface Endpoint {
  kind: BrokerKind;
  managementUrl?: string;
  amqpUrl?: string;
  /** `tcp://host:port` or `ssl://host:port`: Core on Artemis, OpenWire on Classic. It takes `amqpLogin`. */
  brokerUrl?: string;
  origin?: string;
  /** The broker's name, where its Jolokia agent serves several. */
  broker?: string;
  vpn?: string;
  /** Artemis shows neither of these to a client that does not know them. */
  wildcards?: { delimiter?: string; anyWords?: string; singleWord?: string };
  managementAddress?: string;
  /** An absolute path. */
  configFile?: string;
  /** With `bearer`, the login's password is a token and its user is not sent. */
  auth?: 'basic' | 'bearer';
  login?: Login;
  amqpLogin?: Login;
  tls: TlsFiles;
  proxy?: ProxySettings;
  /** The machine that dials, where that is not the one the user sits at. */
  dialledFrom?: string;
  /** How long one request may go unanswered. */
  timeoutMs: number;
}

export const hasClientCertificate = ({ tls }: Endpoint): boolean => Boolean(tls.cert ?? tls.pfx);

/** The `cause` of a `login` error from a management API, which tells it from one on the messaging port. */
export const managementLogin = 'management login';
