import { isMap, isScalar, parseAllDocuments, visit, type Scalar } from 'yaml';
import { usageOf } from './destination';
import { readings, type ReadingContext } from './readings';
import type { Role, Usage } from './usage';

const roles: [RegExp, Role][] = [
  [/^(?:from|poll|poll-?enrich)$/i, 'listens'],
  [/^(?:to|to-?d|wire-?tap|enrich|in-?only|in-?out|dead-?letter-?uri)$/i, 'sends'],
];

function scalarIn(node: unknown, ...keys: string[]): Scalar | undefined {
  return keys.map((key): unknown => (isMap(node) ? node.get(key, true) : undefined)).find(isScalar);
}

/** The endpoints of Camel's YAML routes. One may be a URI, or a component with its `parameters`. */
export function usagesInYaml(text: string, context: Omit<ReadingContext, 'role'>): Usage[] {
  const found: Usage[] = [];
  const options = { schema: 'failsafe', uniqueKeys: false, prettyErrors: false };
  for (const document of parseAllDocuments(text.replace(/\r(?!\n)/g, '\n'), options)) {
    visit(document, {
      Pair(_, { key, value }) {
        const role = isScalar(key) && roles.find(([pattern]) => pattern.test(String(key.value)))?.[1];
        const uri = isScalar(value) ? value : scalarIn(value, 'uri');
        if (!role || !uri) return;
        const parameters: unknown = isMap(value) ? value.get('parameters') : undefined;
        const name = scalarIn(parameters, 'destinationName', 'destination-name');
        const type = scalarIn(parameters, 'destinationType', 'destination-type')?.toString() ?? 'queue';
        const component = uri
          .toString()
          .replace(/^kamelet:jms-(?:pooled-)?a(?:pache|mqp).*/, 'jms')
          .replace(/:$/, '');
        const whole =
          name && !component.includes(':') ? `${component}:${type.toLowerCase()}:${name.toString()}` : undefined;
        const [start = 0, end = 0] = (whole ? name : uri)?.range ?? [];
        found.push(
          ...usageOf(readings.camel({ text: whole ?? uri.toString() }, { ...context, role }), { role, start, end }),
        );
      },
    });
  }
  return found;
}
