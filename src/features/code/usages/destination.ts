import type { Reading } from './readings';
import type { NamedDestination, Usage } from './usage';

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

/** A list, of one usage or of none. */
export function usageOf(
  value: Reading | undefined,
  { role, kind, start, end }: Pick<Usage, 'role' | 'start' | 'end'> & Partial<Pick<Usage, 'kind'>>,
): Usage[] {
  const found = value && destinationOf(value.text, kind);
  if (!found) return [];
  // Spreading the objects would take a tenth of a scan's time.
  const written = value.written ?? found.written;
  return [{ name: found.name, written, kind: found.kind, start, end, role, source: value.source }];
}
