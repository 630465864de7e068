import { QueuescopeError } from '../../base/errors';
import type { Resource } from './management';

/** As the JDK's `ObjectName.quote`. An unescaped `*` or `?` would run an operation on every MBean that it matches. */
export function quote(value: string): string {
  return `"${value.replace(/[\\"*?]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}

/** Sticky, since a search from every position would take quadratic time on a long name that is malformed. */
const keyAndValue = /([^=,]+)=(?:"([^"\\]*(?:\\.[^"\\]*)*)"|([^,]*))(?:,|$)/gsy;

/** The keys of an object name, unquoted. Their order varies between replies. */
export function keysOf(name: string): Map<string, string> {
  const pairs = name.slice(name.indexOf(':') + 1).matchAll(keyAndValue);
  const unquote = (text: string) => text.replace(/\\(.)/gs, (_, escaped: string) => (escaped === 'n' ? '\n' : escaped));
  return new Map([...pairs].map(([, key = '', quoted, bare]) => [key, bare ?? unquote(quoted ?? '')]));
}

/** `broker` is the broker's own object name, which starts every other. */
export function objectName(broker: string, resource: Resource): string {
  const address = (name: string) => `${broker},component=addresses,address=${quote(name)}`;
  switch (resource.type) {
    case 'broker':
      return broker;
    case 'address':
      return address(resource.name);
    case 'divert':
      return `${address(resource.address)},subcomponent=diverts,divert=${quote(resource.name)}`;
    case 'queue': {
      if (resource.address === null || resource.routingType === null) {
        throw new QueuescopeError('internal', `The address and routing type of "${resource.name}" are not known.`);
      }
      const keys = `routing-type=${quote(resource.routingType.toLowerCase())},queue=${quote(resource.name)}`;
      return `${address(resource.address)},subcomponent=queues,${keys}`;
    }
    default:
      return `${broker},component=${resource.type}s,name=${quote(resource.name)}`;
  }
}

export type ListedType = Exclude<Resource['type'], 'broker'>;

/** Matches every resource of a type. Never for an operation. */
export function patternFor(broker: string, type: ListedType): string {
  if (type === 'address') return `${broker},component=addresses,address=*`;
  if (type === 'queue' || type === 'divert') return `${broker},component=addresses,subcomponent=${type}s,*`;
  return `${broker},component=${type}s,name=*`;
}

export function resourceNamed(type: ListedType, name: string): Resource {
  const keys = keysOf(name);
  const key = (wanted: string) => keys.get(wanted) ?? '';
  if (type === 'address') return { type, name: key('address') };
  if (type === 'divert') return { type, name: key('divert'), address: key('address') };
  if (type !== 'queue') return { type, name: key('name') };
  const routingType = key('routing-type') === 'multicast' ? 'multicast' : 'anycast';
  return { type, name: key('queue'), address: key('address'), routingType };
}
