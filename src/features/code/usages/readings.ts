import type { Configuration, Filled } from '../discovery/configuration';
import type { Role } from './usage';

/** Turns the text of an argument into the name that the broker sees, or `undefined` where it is for something else. */
export type ValueReading = (value: Filled, context: { configuration: Configuration; role: Role }) => Filled | undefined;

function filled(text: string, value: Filled, configuration: Configuration): Filled | undefined {
  const result = configuration.fill(text);
  return result && { text: result.text, source: value.source ?? result.source };
}

/** Spring's annotations take `${placeholders}`, and `#{expressions}` that only the running application can work out. */
export const springText: ValueReading = (value, { configuration }) =>
  value.text.includes('#{') ? undefined : filled(value.text, value, configuration);

/** `jms:topic:prices?selector=…`, with `{{placeholders}}`. Camel works `${expressions}` out for each message. */
export const camelUri: ValueReading = (value, { configuration }) => {
  if (value.text.split('?')[0]?.includes('${')) return undefined;
  const uri = value.text.replace(/\?.*/s, '').replaceAll('{{', '${').replaceAll('}}', '}');
  const result = filled(uri, value, configuration);
  const [, kind = 'queue', name] =
    /^(?:s?jms2?|activemq6?|amqp|artemis):(?:\/\/)?(?:(queue|topic):(?:\/\/)?)?([^?]+)/.exec(result?.text ?? '') ?? [];
  return name && !/^temp[-:]/.test(name) ? { ...result, text: `${kind}:${name}` } : undefined;
};

/** A MicroProfile channel leads to a broker only through a connector, and may have another name there. */
export const channel: ValueReading = ({ text: name }, { configuration, role }) => {
  const prefix = `mp.messaging.${role === 'listens' ? 'incoming' : 'outgoing'}.${name}.`;
  const connector = configuration.get(`${prefix}connector`)?.text;
  const key = ['address', 'destination'].map((each) => prefix + each).find((each) => configuration.find(each));
  if (connector === undefined ? !key : !/amqp|jms/.test(connector)) return undefined;
  return key ? configuration.get(key) : { text: name };
};

/** Proton takes an address after a connection, or in one URL with it: `localhost:5672/orders`. */
export const protonAddress: ValueReading = (value) => {
  const [, path] = /^(?:amqps?:\/\/[^/]+|[^/]+:\d+|localhost)(?:\/(.*))?$/.exec(value.text) ?? [undefined, value.text];
  return path ? { ...value, text: path } : undefined;
};
