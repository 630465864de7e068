import type { ReadingName } from './readings';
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
  /** What the file must show in any case. */
  sign?: RegExp;
  /** The positions that may hold the name. The first that the call has is taken. */
  at: number[];
  /** The named arguments and the keys of nested objects that may hold it. They go before a position. */
  keys?: string[];
  /** With fewer positional arguments, the first one is something else. */
  least?: number;
  /** Every positional argument that is text may be a name. */
  each?: boolean;
  /** The positions and keys that may hold a queue of the address. */
  queue?: Pick<Pattern, 'at' | 'keys'>;
  /** What the call's other arguments must show. */
  beside?: RegExp;
  /** It must be a step after one of Spring Integration's `Jms.…()`. */
  inFlow?: boolean;
  /** By name, so that the start-up code, which needs this table, does not load the readings. */
  read?: ReadingName;
}

const jvm: Language[] = ['java', 'kotlin'];
const jms = { languages: jvm, mentions: /\bjms\b/, on: /session|context|ctx|jms/i, at: [0] };
const template = { languages: jvm, on: /jms(?!Context|Producer)/i, at: [0] };
const spring = {
  languages: jvm,
  sign: /\bjms\b|Jms|MessageListenerContainer/,
  at: [0],
  read: 'spring',
} satisfies Partial<Pattern>;
const jndi = {
  languages: jvm,
  sign: /\bjms\b|\bQueue\b.*ookup\(|dynamic(?:Queues|Topics)/,
  at: [],
  read: 'jndi',
} satisfies Partial<Pattern>;
const activation = {
  ...jndi,
  sign: undefined,
  calls: ['@ActivationConfigProperty'],
  role: 'listens',
  keys: ['propertyValue'],
} satisfies Partial<Pattern>;
const core = { languages: jvm, sign: /artemis\.api\.core/, at: [0] };
const camel = {
  languages: jvm,
  at: [0],
  keys: ['uri', 'value'],
  read: 'camel',
  sign: /camel|Route|(?:Producer|Consumer)Template|"(?:s?jms2?|activemq6?|amqp|artemis):|"\{\{/,
} satisfies Partial<Pattern>;
const microProfile = { languages: jvm, at: [0], keys: ['value'], read: 'channel' } satisfies Partial<Pattern>;
const rhea = { languages: ['script'], at: [0] } satisfies Partial<Pattern>;
/** Azure's clients have these calls too, on no connection or session. */
const rheaPromise = {
  ...rhea,
  sign: /rhea-promise|\b(?:source|target):/,
  mentions: /rhea-promise/,
  on: /conn|session/i,
};
const proton = { languages: ['python'], at: [1, 0], read: 'proton' } satisfies Partial<Pattern>;
const stomp = {
  languages: ['python'],
  sign: /\bstomp\b/,
  on: /conn|client|stomp|mq|broker|^c\d?$/i,
  at: [0],
  keys: ['destination'],
  least: 2,
} satisfies Partial<Pattern>;
/** A connection that another file made is known by the named argument. */
const stompElsewhere = { ...stomp, sign: /\bstomp\b|\bdestination ?=/, on: /conn|stomp|mq/i, at: [] };
/** In a browser, STOMP mostly leads to the application's own server, so the file must show a broker's client or port. */
const nodeStomp = {
  languages: ['script'],
  sign: /stompit|stomp-client|\.overTCP\b|\b6161[34]\b/,
  on: /^(?!.*(?:redis|mqtt|socket|http|kafka|^ws)).*(?:client|stomp|conn|channel|mq)/i,
  at: [0],
  keys: ['destination'],
} satisfies Partial<Pattern>;
const artemisNet = {
  languages: ['csharp'],
  sign: /Artemis\.(?:Core\.)?Client|\bRoutingType\.|AddActiveMq/,
  at: [0],
  keys: ['address', 'Address', 'configuration', 'QueueName'],
} satisfies Partial<Pattern>;
const nms = {
  languages: ['csharp'],
  mentions: /\bNMS\b/,
  on: /session|context/i,
  at: [],
  each: true,
} satisfies Partial<Pattern>;
const netLite = {
  languages: ['csharp'],
  at: [2],
  keys: ['address', 'Address', 'source', 'target'],
} satisfies Partial<Pattern>;
const made = { languages: [...jvm, 'csharp'], role: 'names', at: [0] } satisfies Partial<Pattern>;

export const patterns: Pattern[] = [
  { languages: jvm, calls: ['@JmsListener'], role: 'listens', at: [], keys: ['destination'], read: 'spring' },
  {
    languages: jvm,
    calls: ['@SendTo'],
    role: 'sends',
    mentions: /@JmsListener/,
    at: [0],
    keys: ['value'],
    read: 'spring',
  },
  {
    ...template,
    calls: ['send', 'convertAndSend', 'sendAndReceive', 'convertSendAndReceive'],
    role: 'sends',
    least: 2,
  },
  { ...template, calls: ['receive', 'receiveAndConvert'], role: 'listens' },
  { ...template, calls: ['receiveSelected', 'receiveSelectedAndConvert'], role: 'listens', least: 2 },
  { ...template, calls: ['browse'], role: 'names', least: 2 },
  { ...template, calls: ['browseSelected'], role: 'names', least: 3 },
  { ...template, calls: ['destination'], role: 'names' },
  { ...spring, calls: ['destination'], role: 'names', inFlow: true },
  { ...spring, calls: ['setDefaultDestinationName'], role: 'names' },
  { ...spring, calls: ['setDestinationName'], role: 'names', on: /container|jms/i },
  { ...spring, calls: ['setDestination'], role: 'listens', sign: /JmsListenerEndpoint/, on: /endpoint/i },
  { ...spring, calls: ['requestDestination', 'setRequestDestinationName'], role: 'sends' },
  { ...spring, calls: ['replyDestination', 'setReplyDestinationName'], role: 'listens' },
  {
    ...spring,
    calls: ['defaultReplyQueueName', 'setDefaultReplyQueueName', 'setDefaultResponseQueueName'],
    role: 'sends',
    kind: 'queue',
  },
  {
    ...spring,
    calls: ['defaultReplyTopicName', 'setDefaultReplyTopicName', 'setDefaultResponseTopicName'],
    role: 'sends',
    kind: 'address',
  },
  { ...spring, calls: ['forQueue'], role: 'sends', kind: 'queue', on: /JmsResponse/, at: [1] },
  { ...spring, calls: ['forTopic'], role: 'sends', kind: 'address', on: /JmsResponse/, at: [1] },

  { ...activation, beside: /"destination"/, read: 'activation' },
  { ...activation, beside: /"destinationLookup"/ },
  { ...jndi, sign: undefined, calls: ['@MessageDriven'], role: 'listens', keys: ['mappedName'] },
  { ...jndi, calls: ['@Resource'], role: 'names', keys: ['lookup', 'mappedName', 'name'] },
  { ...jndi, calls: ['lookup', 'doLookup'], role: 'names', at: [0] },
  { languages: jvm, calls: ['@JMSDestinationDefinition'], role: 'declares', at: [], keys: ['destinationName'] },
  { ...core, calls: ['createProducer'], role: 'sends' },
  { ...core, calls: ['createConsumer'], role: 'listens' },
  { ...core, calls: ['QueueConfiguration'], role: 'declares', kind: 'queue' },
  { ...jms, calls: ['createQueue'], role: 'names', kind: 'queue' },
  { ...jms, calls: ['createTopic'], role: 'names', kind: 'address' },
  { ...made, calls: ['ActiveMQQueue', 'JmsQueue', 'NmsQueue'], kind: 'queue' },
  { ...made, calls: ['ActiveMQTopic', 'JmsTopic', 'NmsTopic'], kind: 'address' },

  { ...camel, calls: ['from', 'poll', 'pollEnrich', 'receiveBody', 'receiveBodyNoWait', '@Consume'], role: 'listens' },
  { ...camel, calls: ['to', 'inOnly', 'inOut'], role: 'sends', each: true },
  {
    ...camel,
    calls: ['toD', 'wireTap', 'enrich', 'deadLetterChannel', '@Produce', '@EndpointInject'],
    role: 'sends',
  },
  {
    ...camel,
    calls: [
      'sendBody',
      'sendBodyAndHeader',
      'sendBodyAndHeaders',
      'requestBody',
      'requestBodyAndHeader',
      'requestBodyAndHeaders',
      'asyncSendBody',
      'asyncRequestBody',
    ],
    role: 'sends',
    least: 2,
  },
  { ...camel, calls: ['endpoint', 'getEndpoint'], role: 'names' },
  {
    languages: jvm,
    calls: ['jms', 'sjms', 'sjms2', 'activemq', 'activemq6', 'amqp'],
    role: 'names',
    sign: /Endpoint(?:Route)?Builder|builder\.endpoint/,
    at: [1, 0],
    read: 'camelPath',
  },
  { ...microProfile, calls: ['@Incoming', '@Channel'], role: 'listens' },
  { ...microProfile, calls: ['@Outgoing', '@Channel'], role: 'sends' },

  { ...rhea, calls: ['open_receiver', 'attach_receiver'], role: 'listens', keys: ['source', 'address'] },
  { ...rhea, calls: ['open_sender', 'attach_sender'], role: 'sends', keys: ['target', 'address'] },
  { ...rheaPromise, calls: ['createReceiver'], role: 'listens', keys: ['source', 'address'] },
  { ...rheaPromise, calls: ['createSender', 'createAwaitableSender'], role: 'sends', keys: ['target', 'address'] },
  { ...nodeStomp, calls: ['subscribe'], role: 'listens' },
  { ...nodeStomp, calls: ['send', 'publish'], role: 'sends', beside: /,|destination|^\s*[\w.]*[hH]eader/ },

  { ...proton, calls: ['create_receiver'], role: 'listens', keys: ['source', 'address'] },
  { ...proton, calls: ['create_sender'], role: 'sends', keys: ['target', 'address'] },
  { ...stomp, calls: ['subscribe'], role: 'listens', least: 1 },
  { ...stomp, calls: ['send'], role: 'sends' },
  { ...stompElsewhere, calls: ['subscribe'], role: 'listens' },
  { ...stompElsewhere, calls: ['send'], role: 'sends' },

  { ...nms, calls: ['GetQueue', 'GetQueueAsync'], role: 'names', kind: 'queue' },
  { ...nms, calls: ['GetTopic', 'GetTopicAsync'], role: 'names', kind: 'address' },
  { ...nms, calls: ['GetDestination'], role: 'names' },
  { ...netLite, calls: ['ReceiverLink'], role: 'listens' },
  { ...netLite, calls: ['SenderLink'], role: 'sends' },
  {
    ...artemisNet,
    calls: ['CreateConsumerAsync', 'AddSharedConsumer', 'AddSharedDurableConsumer'],
    role: 'listens',
    queue: { at: [1, 0], keys: ['queue', 'Queue'] },
  },
  {
    ...artemisNet,
    calls: ['AddConsumer'],
    role: 'listens',
    beside: /[rR]outingType/,
    queue: { at: [2], keys: ['queue'] },
  },
  {
    ...artemisNet,
    calls: ['CreateQueueAsync', 'DeclareQueueAsync'],
    role: 'declares',
    queue: { at: [0], keys: ['Name'] },
  },
  { ...artemisNet, calls: ['CreateAddressAsync', 'DeclareAddressAsync'], role: 'declares', kind: 'address' },
  { ...artemisNet, calls: ['CreateProducerAsync', 'AddProducer'], role: 'sends' },
  { ...artemisNet, calls: ['SendAsync'], role: 'sends', on: /producer|requestReply/i, least: 2 },
];
