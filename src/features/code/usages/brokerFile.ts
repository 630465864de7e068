import { Configuration } from '../discovery/configuration';
import { destinationOf } from './destination';
import { unescaped } from './elements';
import type { Usage } from './usage';

const noProperties = new Configuration([]);

const attribute = (tag: string, name: string) =>
  new RegExp(String.raw`<(?:\w+:)?${tag}\s(?:[^<>]{0,1000}?\s)?${name}\s*=\s*(?:"([^"<]*)"|'([^'<]*)')`, 'dg');
const content = (tags: string) => new RegExp(String.raw`<(?:${tags})>([^<]*)</`, 'dg');

const places: [RegExp, Usage['kind'], Usage['role']][] = [
  [attribute('queue', '(?:name|physicalName)'), 'queue', 'declares'],
  [attribute('address', 'name'), 'address', 'declares'],
  [attribute('topic', 'physicalName'), 'address', 'declares'],
  [content('forwarding-address|dead-letter-address|expiry-address'), undefined, 'sends'],
  [content('queue-name'), 'queue', 'listens'],
];

/** The names in a broker's own file. No parser reads it, since it is not well-formed while it is being typed. */
export function usagesInBrokerFile(text: string): Usage[] {
  // What a bridge forwards to is on another broker.
  const elsewhere = /<!--[^]*?(?:-->|$)|<forwarding-address>[^<]*(?=(?:(?!<\/?divert)[^]){0,2000}?<\/bridge>)/g;
  const code = text.replace(elsewhere, (part) => ' '.repeat(part.length));
  return places.flatMap(([pattern, kind, role]) =>
    [...code.matchAll(pattern)].flatMap(({ indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? indices?.[2] ?? [];
      const written = unescaped(text.slice(start, end));
      const destination = destinationOf(noProperties.fill(written.trim())?.text ?? '', kind);
      return destination ? [{ ...destination, role, start, end }] : [];
    }),
  );
}
