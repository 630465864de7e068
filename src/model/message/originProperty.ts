/** An application that makes its own dead letters, as Camel's dead letter channel does, names their queue in a property. */
import { tryTo } from '../../base/errors';
import { groupBy } from '../../base/groupBy';
import { type Field, isBrokersOwn, type MessageRow } from './message';

/** `jms://queue:orders?x=y`, `activemq:orders`, `queue://orders`, but not `jakarta.jms.JMSException: text`. */
const endpoint = /^(?<scheme>[a-z][\w+.-]*):(?![:\s])(?:\/\/)?(?<path>[^?]*)(?<options>\?)?/i;
/** A Camel component can have any name. Under one that does not tell, only `queue:` shows that a queue is meant. */
const queueScheme = /jms|activemq|artemis|amq|qpid|^queue$/i;
const tellingName = /(orig|source|fail|from).*(endpoint|queue|destination|address)|^CamelToEndpoint$/i;

/** The names that a property's value may stand for, likeliest first. A topic or a bean is none. */
export function queuesNamedBy(field: Field | undefined): string[] {
  if (field?.value.type !== 'string' && field?.value.type !== 'symbol') return [];
  const text = field.value.value.trim();
  const { scheme = '', path = '', options } = endpoint.exec(text)?.groups ?? {};
  const isQueue = path.startsWith('queue:') || (queueScheme.test(scheme) && !/^(topic|temp[\w-]*):/.test(path));
  const name = path.replace(/^queue:(\/\/)?/, '');
  const inEndpoint = isQueue && (options || !field.cut) ? [name, tryTo(() => decodeURIComponent(name)) ?? name] : [];
  const asWritten = field.cut ? [] : [text];
  // Artemis's clients name one queue of an address as ADDRESS::QUEUE.
  const unqualified = (scheme ? inEndpoint : asWritten).map((each) => each.replace(/^.*::/, ''));
  return [...new Set([...asWritten, ...inEndpoint, ...unqualified])].filter(Boolean);
}

export function propertyOf({ properties }: Pick<MessageRow, 'properties'>, name: string): Field | undefined {
  return properties.find((field) => field.name === name);
}

/**
 * The property that names a queue on most of these messages of `queue`, unless the broker recorded where one came from.
 * Only a plain name is suggested, since the sender chose it and it may be stored.
 */
export function suggestedOriginProperty(
  rows: readonly Pick<MessageRow, 'properties' | 'origin'>[],
  queue: string,
  exists: (name: string) => boolean = () => true,
): string | undefined {
  const isCandidate = (field: Field) => {
    const { name, value } = field;
    if (value.type !== 'string' && value.type !== 'symbol') return false;
    if (!tellingName.test(name) && !endpoint.test(value.value)) return false;
    if (!/^[A-Za-z_][\w.-]{0,63}$/.test(name) || isBrokersOwn(name) || /reply/i.test(name)) return false;
    const names = queuesNamedBy(field);
    const isEndpoint = value.type === 'string' && endpoint.test(value.value) && names.length > 1;
    return (isEndpoint || tellingName.test(name)) && !names.includes(queue) && names.some(exists);
  };
  if (rows.some(({ origin }) => (origin?.queue ?? queue) !== queue)) return undefined;
  const candidates = rows.flatMap(({ properties }) => properties.filter(isCandidate));
  // Camel's "to" endpoint is the last one that the message was sent to, which need not be where it failed.
  const rank = ([name, fields]: [string, Field[]]) => fields.length - (name === 'CamelToEndpoint' ? 0.5 : 0);
  return [...groupBy(candidates, ({ name }) => name)].sort((a, b) => rank(b) - rank(a))[0]?.[0];
}
