import type { NamedDestination } from './usage';

/** `undefined` for a wildcard, a temporary destination, or text that is no name. */
export function destinationOf(text: string, kind: NamedDestination['kind']): NamedDestination | undefined {
  const [, slashed, scheme, rest = ''] =
    /^(?:\/(queue|topic)\/|(queue|topic):(?!:)(?:\/\/)?)?([^?]*)/s.exec(text) ?? [];
  const name = rest.trim();
  if (!name || /(^|\.)[*#>](\.|$)|\$\{|[\r\n,]|^\/?temp-(queue|topic)/.test(name)) return undefined;
  const said = slashed ?? scheme;
  return {
    name,
    written: slashed || text.includes('://') ? text : name,
    kind: said ? (said === 'topic' ? 'address' : 'queue') : kind,
  };
}
