import { type BrokerKind, brokerKinds } from './endpoint';

/** The ports that carry whole messages. */
export interface MessagingFacts {
  /** What JMS clients speak at `brokerUrl`. */
  protocol: 'Core' | 'OpenWire';
  /** Whether such a port can serve with no management address. */
  enough: boolean;
  /** What to say where no port serves `protocol`. */
  withoutProtocol: string;
  /** What to say where no port serves AMQP, if anything needs it. */
  withoutAmqp?: string;
  brokerPrompt: string;
  amqpPrompt: string;
}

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
  /** Absent where it takes no `brokerUrl`. */
  messaging?: MessagingFacts;
  /** Where whole messages come over `amqpUrl` alone, with a login that management does not share. */
  clientPort?: { amqpPrompt: string; userPrompt: string; without: string };
  /** Asks for `vpn`. */
  vpnPrompt?: string;
}

export const kindFacts: Record<BrokerKind, KindFacts> = {
  artemis: {
    title: 'Apache Artemis',
    note: 'Also known as ActiveMQ Artemis. Through its console, a messaging port, or both.',
    managementPrompt: "Paste the address of the broker's web console, or leave it empty to use a messaging port alone.",
    managementUrl: (host) => `http://${host}:8161/console`,
    messaging: {
      protocol: 'Core',
      enough: true,
      withoutProtocol: 'Messages stored as Core need a "brokerUrl" whose port serves Core.',
      withoutAmqp: 'Messages stored as AMQP need an "amqpUrl".',
      brokerPrompt: 'The address that JMS clients use, which whole messages need. Leave it empty to go without.',
      amqpPrompt: 'The AMQP address, where AMQP has a port of its own.',
    },
  },
  classic: {
    title: 'ActiveMQ Classic',
    note: 'Through its web console, and OpenWire for whole messages.',
    managementPrompt: "Paste the address of the broker's web console, or its Jolokia URL.",
    managementUrl: (host) => `http://${host}:8161`,
    messaging: {
      protocol: 'OpenWire',
      enough: false,
      withoutProtocol:
        'Add "brokerUrl" to read whole messages, reach all of a deep queue, and send and restore what JMS consumers can read.',
      brokerPrompt: "The address that JMS clients use (OpenWire). Leave it empty to be offered the broker's own.",
      amqpPrompt: 'The AMQP address, if the broker has an AMQP connector.',
    },
  },
  solace: {
    title: 'Solace PubSub+',
    note: 'Written from its documentation. It has not been run against a real server.',
    untested: true,
    managementPrompt: "Paste the address of the broker's management API (SEMP).",
    managementUrl: (host) => `http://${host}:8080`,
    clientPort: {
      amqpPrompt:
        "The message VPN's AMQP address, which bodies and sending need. Leave it empty to be offered the broker's own.",
      userPrompt:
        'The client username for AMQP, which is not a management user. Leave it empty if clients need no password.',
      without: 'Bodies and sending need "amqpUrl" and a client login.',
    },
    vpnPrompt: 'The message VPN. Leave it empty if your user sees only one.',
  },
  ftl: {
    title: 'TIBCO FTL',
    note: 'Written from its documentation. It has not been run against a real server.',
    untested: true,
    managementPrompt: 'Paste the address of the FTL server.',
    managementUrl: (host) => `http://${host}:8585`,
  },
};

export const defaultKind: BrokerKind = 'artemis';

/** The kinds that a bare messaging address may lead to. */
export const messagingKinds = brokerKinds.filter((kind) => kindFacts[kind].messaging);
