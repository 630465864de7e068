import { camelUri, channel, protonAddress, springText, type ValueReading } from './readings';
import type { NamedDestination, Language, Role } from './usage';

/** One way in which code names a queue or address. */
export interface Pattern {
  languages: Language[];
  /** The functions, constructors and `@Annotations` that take the name. */
  calls: string[];
  role: Role;
  kind?: NamedDestination['kind'];
  /** For a call with a common name: what the file must mention, such as the library that it imports. */
  mentions?: RegExp;
  /** What it is called on must have a name, or be declared with a type, that matches. With `mentions`, either will do. */
  on?: RegExp;
  /** For a common name that only its argument tells apart: what a file shows before it is worth loading the product for. */
  sign?: RegExp;
  /** The positions that may hold the name. The first that the call has is taken. */
  at: number[];
  /** The named arguments and the keys of nested objects that may hold it. They go before a position. */
  keys?: string[];
  /** With fewer positional arguments, the first one is something else. */
  least?: number;
  read?: ValueReading;
}

const jvm: Language[] = ['java', 'kotlin'];
const jms = { languages: jvm, mentions: /\bjms\b/, on: /session|context|ctx|jms/i, at: [0] };
const template = { languages: jvm, on: /jms(?!Context|Producer)/i, at: [0] };
const camel = { languages: jvm, at: [0], keys: ['uri', 'value'], read: camelUri, sign: /camel|Route|ProducerTemplate|"(?:s?jms2?|activemq6?|amqp|artemis):|"\{\{/ };
const microProfile = { languages: jvm, at: [0], keys: ['value'], read: channel };
const rhea = { languages: ['script'], at: [0] } satisfies Partial<Pattern>;
const rheaPromise = { ...rhea, mentions: /['"]rhea-promise['"]/ };
const proton = { languages: ['python'], at: [1, 0], read: protonAddress } satisfies Partial<Pattern>;
const stomp = {
  languages: ['python'],
  mentions: /\bstomp\b/,
  at: [0],
  keys: ['destination'],
  least: 2,
} satisfies Partial<Pattern>;
const nms = { languages: ['csharp'], mentions: /\bNMS\b/, on: /session|context/i, at: [0] } satisfies Partial<Pattern>;
const netLite = {
  languages: ['csharp'],
  at: [2],
  keys: ['address', 'Address', 'source', 'target'],
} satisfies Partial<Pattern>;
const made = { languages: [...jvm, 'csharp'], role: 'names', at: [0] } satisfies Partial<Pattern>;

export const patterns: Pattern[] = [
  { languages: jvm, calls: ['@JmsListener'], role: 'listens', at: [], keys: ['destination'], read: springText },
  {
    languages: jvm,
    calls: ['@SendTo'],
    role: 'sends',
    mentions: /@JmsListener/,
    at: [0],
    keys: ['value'],
    read: springText,
  },
  {
    ...template,
    calls: ['send', 'convertAndSend', 'sendAndReceive', 'convertSendAndReceive'],
    role: 'sends',
    least: 2,
  },
  { ...template, calls: ['receive', 'receiveAndConvert'], role: 'listens' },
  { ...template, calls: ['receiveSelected', 'receiveSelectedAndConvert'], role: 'listens', least: 2 },
  { ...template, calls: ['setDefaultDestinationName', 'destination'], role: 'names' },
  { ...jms, calls: ['createQueue'], role: 'names', kind: 'queue' },
  { ...jms, calls: ['createTopic'], role: 'names', kind: 'address' },
  { ...made, calls: ['ActiveMQQueue', 'JmsQueue', 'NmsQueue'], kind: 'queue' },
  { ...made, calls: ['ActiveMQTopic', 'JmsTopic', 'NmsTopic'], kind: 'address' },

  { ...camel, calls: ['from', 'pollEnrich', '@Consume'], role: 'listens' },
  {
    ...camel,
    calls: ['to', 'toD', 'wireTap', 'enrich', 'deadLetterChannel', '@Produce', '@EndpointInject'],
    role: 'sends',
  },
  { ...camel, calls: ['sendBody', 'sendBodyAndHeader', 'sendBodyAndHeaders', 'requestBody'], role: 'sends', least: 2 },
  { ...microProfile, calls: ['@Incoming', '@Channel'], role: 'listens' },
  { ...microProfile, calls: ['@Outgoing', '@Channel'], role: 'sends' },

  { ...rhea, calls: ['open_receiver', 'attach_receiver'], role: 'listens', keys: ['source', 'address'] },
  { ...rhea, calls: ['open_sender', 'attach_sender'], role: 'sends', keys: ['target', 'address'] },
  { ...rheaPromise, calls: ['createReceiver'], role: 'listens', keys: ['source', 'address'] },
  { ...rheaPromise, calls: ['createSender', 'createAwaitableSender'], role: 'sends', keys: ['target', 'address'] },

  { ...proton, calls: ['create_receiver'], role: 'listens', keys: ['source', 'address'] },
  { ...proton, calls: ['create_sender'], role: 'sends', keys: ['target', 'address'] },
  { ...stomp, calls: ['subscribe'], role: 'listens', least: 1 },
  { ...stomp, calls: ['send'], role: 'sends' },

  { ...nms, calls: ['GetQueue', 'GetQueueAsync'], role: 'names', kind: 'queue' },
  { ...nms, calls: ['GetTopic', 'GetTopicAsync'], role: 'names', kind: 'address' },
  { ...nms, calls: ['GetDestination'], role: 'names', at: [1, 0] },
  { ...netLite, calls: ['ReceiverLink'], role: 'listens' },
  { ...netLite, calls: ['SenderLink'], role: 'sends' },
];
