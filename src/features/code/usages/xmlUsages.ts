import { usageOf } from './destination';
import { argumentsOf, childOf, elementsOf, propertyOf, referenceOf, type XmlElement, type XmlText } from './elements';
import { jndiKey, readings, type Reading, type ReadingContext, type ReadingName } from './readings';
import type { Role, Usage } from './usage';

interface Place {
  at: XmlText | undefined;
  role: Role;
  kind?: Usage['kind'];
  read?: ReadingName;
  /** The keys by which others refer to it. */
  defines?: string[];
  /** What the server puts before the name. */
  prefix?: string;
}

const textOf = (element: XmlElement, attribute: string) => element.attributes.get(attribute)?.text ?? '';
const kindIn = (text: string) => (/topic/i.test(text) ? 'address' : 'queue');

function camel(element: XmlElement): Place[] {
  const { name, attributes } = element;
  const role = /^(?:from|poll|pollEnrich)$/.test(name) ? 'listens' : name === 'endpoint' ? 'names' : 'sends';
  const takesUri = role !== 'sends' || /^(?:to|toD|wireTap|enrich|inOnly|inOut)$/.test(name);
  const inExpression = /^(?:enrich|pollEnrich|recipientList)$/.test(name);
  const at = takesUri ? attributes.get('uri') : attributes.get('deadLetterUri');
  return [{ at: at ?? (inExpression ? childOf(element, 'constant')?.content : undefined), role, read: 'camel' }];
}

function springBean(bean: XmlElement): Place[] {
  const type = textOf(bean, 'class');
  const defines = ['id', 'name'].map((key) => `bean:${textOf(bean, key)}`);
  if (/\.(?:ActiveMQ|Jms)(?:Queue|Topic)$/.test(type)) {
    const at = argumentsOf(bean)[0] ?? propertyOf(bean, 'physicalName');
    return [{ at, role: 'names', kind: kindIn(type), defines }];
  }
  if (!/\.jms\./.test(type)) return [];
  const role = /Container|PollingSource/.test(type) ? 'listens' : 'names';
  const kind = propertyOf(bean, 'pubSubDomain')?.text === 'true' ? 'address' : undefined;
  return ['destination', 'defaultDestination'].flatMap((key): Place[] => [
    { at: referenceOf(bean, 'destinationResolver') ? undefined : propertyOf(bean, `${key}Name`), role, kind },
    { at: referenceOf(bean, key), role, read: 'bean' },
  ]);
}

/** With a resolver of its own, a container's destinations are names of beans or in JNDI. */
function springListener({ name, attributes, parent }: XmlElement): Place[] {
  if (name !== 'listener' || !parent) return [];
  const kind = kindIn(textOf(parent, 'destination-type'));
  const reads: ReadingName[] = parent.attributes.has('destination-resolver') ? ['bean', 'jndi'] : ['spring'];
  return reads.flatMap((read): Place[] => [
    { at: attributes.get('destination'), role: 'listens', kind, read },
    { at: attributes.get('response-destination'), role: 'sends', read },
  ]);
}

function springIntegration(element: XmlElement): Place[] {
  const { name, attributes } = element;
  const [forth, back]: [Role, Role] = name.startsWith('outbound') ? ['sends', 'listens'] : ['listens', 'sends'];
  return [...attributes].flatMap(([key, at]): Place[] => {
    const [, reply, what, byName] =
      /^(?:request-|((?:default-)?reply-))?(destination|queue|topic)(-name)?$/.exec(key) ?? [];
    if (!what || (byName && attributes.has('destination-resolver'))) return [];
    const role = name.endsWith('channel') ? 'names' : reply ? back : forth;
    const kind = what === 'topic' || (!reply && textOf(element, 'pub-sub-domain') === 'true') ? 'address' : undefined;
    return [{ at, role, kind, read: byName ? 'spring' : 'bean' }];
  });
}

/** The deployment descriptors of Jakarta EE, and those of WildFly, GlassFish and Tomcat. */
function resources(element: XmlElement): Place[] {
  const { name, attributes, children } = element;
  const child = (key: string) => childOf(element, key)?.content;
  const declared = (at: XmlText | undefined, type: string, names: (string | undefined)[]): Place => ({
    at,
    role: 'declares',
    kind: kindIn(type),
    defines: names.flatMap((each) => (each ? [jndiKey(each)] : [])),
  });
  switch (name) {
    case 'activation-config-property': {
      const key = child('activation-config-property-name')?.text;
      const read = key === 'destination' ? 'activation' : key === 'destinationLookup' && 'jndi';
      return read ? [{ at: child('activation-config-property-value'), role: 'listens', read }] : [];
    }
    case 'jms-destination':
      return [declared(child('destination-name'), child('interface-name')?.text ?? '', [child('name')?.text])];
    case 'jms-queue':
    case 'jms-topic': {
      const entries = [...textOf(element, 'entries').split(/\s+/), ...children.map((each) => textOf(each, 'name'))];
      return [{ ...declared(attributes.get('name'), name, entries), prefix: `${name.replace('-', '.')}.` }];
    }
    case 'admin-object-resource': {
      const at = propertyOf(element, 'Name') ?? propertyOf(element, 'PhysicalName');
      return [declared(at, textOf(element, 'res-type'), [textOf(element, 'jndi-name')])];
    }
    case 'Resource':
      return [declared(attributes.get('physicalName'), textOf(element, 'type'), [textOf(element, 'name')])];
    case 'queue':
    case 'topic':
      return [
        {
          at: attributes.get('physicalName'),
          role: 'names',
          kind: kindIn(name),
          defines: [`bean:${textOf(element, 'id')}`],
        },
      ];
    default:
      return [];
  }
}

function jndiNameOf(element: XmlElement): XmlText | undefined {
  if (element.name === 'jndi-lookup') return element.attributes.get('jndi-name');
  return textOf(element, 'class').endsWith('.JndiObjectFactoryBean') ? propertyOf(element, 'jndiName') : undefined;
}

function placesOf(element: XmlElement): Place[] {
  const at = jndiNameOf(element);
  if (at) return [{ at, role: 'names', read: 'jndi' }];
  if (element.name === 'bean') return springBean(element);
  if (/integration\/jms$|^int-jms$/.test(element.namespace)) return springIntegration(element);
  if (/schema\/jms$|^jms$/.test(element.namespace)) return springListener(element);
  return [...camel(element), ...resources(element)];
}

function read(
  { at, role, read = 'spring', prefix }: Place,
  context: Omit<ReadingContext, 'role'>,
): Reading | undefined {
  const value = at && readings[read]({ text: at.text }, { ...context, role });
  return value && prefix ? { ...value, written: prefix + value.text } : value;
}

/** The names in Camel's routes, Spring's beans and deployment descriptors. */
export function usagesInXml(text: string, context: Omit<ReadingContext, 'role'>): Usage[] {
  return elementsOf(text)
    .flatMap(placesOf)
    .flatMap((place) => (place.at ? usageOf(read(place, context), { ...place, ...place.at }) : []));
}

/** The beans and JNDI names that stand for a destination, and Camel's components for JMS. */
export function definitionsInXml(text: string, context: Omit<ReadingContext, 'role'>): [string, Reading][] {
  return elementsOf(text).flatMap((element): [string, Reading][] => {
    if (/(?:Jms|Sjms2?|ActiveMQ|AMQP)Component$/.test(textOf(element, 'class') || textOf(element, 'type')))
      return [[`component:${textOf(element, 'id') || textOf(element, 'name')}`, { text: '' }]];
    const lookedUp = jndiNameOf(element);
    if (lookedUp) return [[`bean:${textOf(element, 'id')}`, { text: jndiKey(lookedUp.text) }]];
    return placesOf(element).flatMap((place) => {
      const value = place.defines && read(place, context);
      const scheme = place.kind === 'address' ? 'topic' : 'queue';
      return value
        ? (place.defines ?? []).map((key): [string, Reading] => [key, { ...value, text: `${scheme}:${value.text}` }])
        : [];
    });
  });
}
