import type { BrokerKind } from './endpoint';

/** What a user must know of a kind of broker to connect to it. */
export interface KindFacts {
  title: string;
  /** What to say before it is chosen. */
  note: string;
  /** Whether the note is a warning. */
  untested?: true;
  managementPrompt: string;
  /** Its management address on a host, as it is installed. */
  managementUrl(host: string): string;
  /** `enough` where the AMQP address can serve alone, and `off` where a new broker does not listen on it. */
  amqp: 'enough' | 'off' | 'none';
  /** Asks for `vpn`. */
  vpnPrompt?: string;
}

export const kindFacts: Record<BrokerKind, KindFacts> = {
  artemis: {
    title: 'Apache Artemis',
    note: 'Also known as ActiveMQ Artemis. Through its web console, its AMQP port, or both.',
    managementPrompt: "Paste the address of the broker's web console, or leave it empty to use the AMQP port alone.",
    managementUrl: (host) => `http://${host}:8161/console`,
    amqp: 'enough',
  },
  classic: {
    title: 'ActiveMQ Classic',
    note: 'Through its web console. AMQP is optional.',
    managementPrompt: "Paste the address of the broker's web console, or its Jolokia URL.",
    managementUrl: (host) => `http://${host}:8161`,
    amqp: 'off',
  },
  solace: {
    title: 'Solace PubSub+',
    note: 'Written from its documentation. It has not been run against a real server.',
    untested: true,
    managementPrompt: "Paste the address of the broker's management API (SEMP).",
    managementUrl: (host) => `http://${host}:8080`,
    amqp: 'none',
    vpnPrompt: 'The message VPN. Leave it empty if your user sees only one.',
  },
  ftl: {
    title: 'TIBCO FTL',
    note: 'Written from its documentation. It has not been run against a real server.',
    untested: true,
    managementPrompt: 'Paste the address of the FTL server.',
    managementUrl: (host) => `http://${host}:8585`,
    amqp: 'none',
  },
};

export const defaultKind: BrokerKind = 'artemis';

/** The kinds that a bare AMQP address may lead to. */
export const amqpKinds: BrokerKind[] = ['artemis', 'classic'];
