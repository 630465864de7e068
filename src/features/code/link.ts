import { invalid } from '../../base/errors';

const keys = ['connection', 'node', 'scope', 'queue', 'address'] as const;

/** All that a link can say. `connection` is a name, since ids differ from one machine to the next. */
export type LinkTarget = Partial<Record<(typeof keys)[number], string>> & { connection: string };

export const longestLink = 4000;

/** The editor decodes a query once before it hands it over, so what would split the query is encoded twice. */
export function linkQuery(target: LinkTarget): string {
  const encoded = (value: string) =>
    encodeURIComponent(value.replace(/[%&+]/g, encodeURIComponent)).replace(
      /[!'()*]|\.$/g,
      (mark) => `%${mark.charCodeAt(0).toString(16)}`,
    );
  return keys.flatMap((key) => (target[key] === undefined ? [] : `${key}=${encoded(target[key])}`)).join('&');
}

/** Takes the path and the query as the editor gives them. Any other key in a link is ignored. */
export function readLink(path: string, query: string): LinkTarget {
  const given = new URLSearchParams(query.length > longestLink ? '' : query);
  const connection = given.get('connection');
  if (path.replace(/\/$/, '') !== '/open' || !connection) {
    throw invalid('This is not a link to a queue, an address or a broker.', 'Check that all of it was copied.');
  }
  return { ...Object.fromEntries(keys.map((key) => [key, given.get(key) || undefined])), connection };
}
