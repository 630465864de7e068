import type { Configuration, Filled } from '../discovery/configuration';
import type { Role } from './usage';

export interface Reading extends Filled {
  /** Another name that the broker may have it under. */
  written?: string;
}

export interface ReadingContext {
  configuration: Configuration;
  role: Role;
  /** What the project defines under a key such as `bean:orders`. */
  defined: (key: string) => Reading | undefined;
  /** A property of a Spring bean, as in `#{shopProperties.orders}`. */
  property?(bean: string, path: string[]): Filled | undefined;
}

/** Turns the text of an argument into the name that the broker sees, or `undefined` where it is for something else. */
type ValueReading = (value: Filled, context: ReadingContext) => Reading | undefined;

function filled(text: string, value: Filled, configuration: Configuration): Filled | undefined {
  const result = configuration.fill(text);
  return result && { text: result.text, source: value.source ?? result.source };
}

/** Spring takes `${placeholders}`, and `#{expressions}`, of which only the simplest can be worked out here. */
const spring: ValueReading = (value, context) => {
  const [, quoted, bean, path = ''] = /^#\{\s*(?:'([^']*)'|@?(\w+)\.([\w.()]+))\s*\}$/.exec(value.text) ?? [];
  if (bean) return context.property?.(bean, path.replaceAll('()', '').split('.'));
  const text = quoted ?? value.text;
  return text.includes('#{') ? undefined : filled(text, value, context.configuration);
};

/** `topic:prices?selector=…`, with `{{placeholders}}`. Camel works `${expressions}` out for each message. */
function camelText(value: Filled, configuration: Configuration): Filled | undefined {
  const uri = value.text.replace(/\?.*/s, '');
  return uri.includes('${')
    ? undefined
    : filled(uri.replaceAll('{{', '${').replaceAll('}}', '}'), value, configuration);
}

const camelPath: ValueReading = (value, { configuration }) => {
  const result = camelText(value, configuration);
  const [, kind = 'queue', name] = /^(?:\/\/)?(?:(queue|topic):(?:\/\/)?)?([^?]*)/.exec(result?.text ?? '') ?? [];
  return name && !/^temp[-:]/.test(name) ? { ...result, text: `${kind}:${name}` } : undefined;
};

const jmsSchemes = /^(?:s?jms2?|activemq6?|amqp|artemis)$/;
/** These spare a search of the project for a component of that name. */
const otherSchemes = /^(?:direct|seda|log|mock|file|timer|bean|https?|rest|sql|kafka|kamelet|platform-http)$/;

const camel: ValueReading = (value, context) => {
  const result = camelText(value, context.configuration);
  const [, scheme, path = ''] = /^([\w-]+):(.*)/s.exec(result?.text ?? '') ?? [];
  if (!scheme || otherSchemes.test(scheme)) return undefined;
  return jmsSchemes.test(scheme) || context.defined(`component:${scheme}`)
    ? camelPath({ ...result, text: path }, context)
    : undefined;
};

/** One key for the spellings of a JNDI name. */
export const jndiKey = (name: string): string =>
  `jndi:${name.trim().replace(/^(?:java:)?\/?(?:comp\/env\/|jboss\/exported\/)?/, '')}`;

/** A JNDI name says nothing of the name on the broker, so it counts only where the project binds it. */
const jndi: ValueReading = ({ text }, context) => {
  const [, kind, name] = /^dynamic(Queue|Topic)s\/(.+)/.exec(text) ?? [];
  if (kind) return { text: `${kind.toLowerCase()}:${name}` };
  if (/factory|jdbc|ejb/i.test(text)) return undefined;
  // The application may load its JNDI settings from a file of any name.
  const { configuration } = context;
  const own = configuration.find('java.naming.factory.initial')?.file;
  const [bound] = ['queue', 'topic'].flatMap((each) => {
    const source = configuration.find(`${each}.${text}`);
    return source?.key === `${each}.${text}` && source.file === own
      ? [{ text: `${each}:${source.value}`, source }]
      : [];
  });
  return context.defined(jndiKey(text)) ?? bound;
};

/** A resource adapter takes `destination` as a JNDI name, or as the broker's own. */
const activation: ValueReading = (value, context) =>
  jndi(value, context) ?? (/[:/]/.test(value.text) ? undefined : spring(value, context));

/** A MicroProfile channel leads to a broker only through a connector, and may have another name there. */
const channel: ValueReading = ({ text: name }, { configuration, role }) => {
  const prefix = `mp.messaging.${role === 'listens' ? 'incoming' : 'outgoing'}.${name}.`;
  const connector = configuration.get(`${prefix}connector`)?.text;
  const key = ['address', 'destination'].map((each) => prefix + each).find((each) => configuration.find(each));
  if (connector === undefined ? !key : !/amqp|jms/.test(connector)) return undefined;
  return key ? configuration.get(key) : { text: name };
};

/** Proton takes an address after a connection, or in one URL with it: `localhost:5672/orders`. */
const proton: ValueReading = (value) => {
  const [, path] = /^(?:amqps?:\/\/[^/]+|[^/]+:\d+|localhost)(?:\/(.*))?$/.exec(value.text) ?? [undefined, value.text];
  return path ? { ...value, text: path } : undefined;
};

/** A bean is a destination, or is looked up in JNDI. */
const bean: ValueReading = ({ text }, context) => {
  const found = context.defined(`bean:${text}`);
  return found?.text.startsWith('jndi:') ? context.defined(found.text) : found;
};

export const readings = { spring, camel, camelPath, jndi, activation, channel, proton, bean };
export type ReadingName = keyof typeof readings;
